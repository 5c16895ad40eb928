"""VCF and BCF from other programs: structural variants, and heterozygous SNVs."""

import math
import os
import shutil
import tempfile
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import replace
from functools import partial
from typing import Any

import pysam

from cnvlet.shared.errors import InputError
from cnvlet.shared.formats.calls import (
    BY_BOTH,
    BY_DEPTH,
    BY_JUNCTION,
    DEL,
    DUP,
    MISSING,
    NO_CARRIER,
    PASS,
    Call,
    CallSet,
    report_others,
)
from cnvlet.shared.formats.header import Header
from cnvlet.shared.formats.inputs import display_name, open_bytes

VCF_STARTS = b"##fileformat=VCF", b"BCF"
EITHER = "CNV"
SHORTEST_CNV = 50
_JUNCTION_KEYS = frozenset(("PE", "PR", "SR", "SU"))
_FORMAT_FIELDS: dict[str, tuple[str, Callable[[Any], Any]]] = {
    "CN": ("cn", round),
    "ECN": ("expected_cn", round),
    **dict.fromkeys(("PE", "DV"), ("pairs", round)),
    **dict.fromkeys(("SR", "RV"), ("splits", round)),
    "CR": ("clips", round),
    "CNF": ("cn_estimate", partial(round, ndigits=2)),
    "MF": ("mosaic_fraction", partial(round, ndigits=2)),
}


def read_sites(path: str, plain: str) -> CallSet:
    """`plain` is the file at `path`, from `as_plain_file`."""
    calls, others = [], 0
    with open_variants(path, plain) as file:
        samples = tuple(file.header.samples)
        lengths = stated_lengths(file.header)
        for record in file:
            own = _calls_of(record, samples)
            calls += own
            others += not own
    report_others(path, others)
    return CallSet(Header("calls", samples[0] if len(samples) == 1 else ""), calls, lengths, samples)


def stated_lengths(header: pysam.VariantHeader) -> dict[str, int]:
    return {str(name): contig.length for name, contig in header.contigs.items() if contig.length}


def _calls_of(record: pysam.VariantRecord, samples: tuple[str, ...]) -> list[Call]:
    calls = []
    for allele, alt in enumerate(record.alts or ("",), 1):
        if site := _site_of(record, alt):
            calls += _of_carriers(site, allele, {name: dict(record.samples[name]) for name in samples})
    return calls


def _site_of(record: pysam.VariantRecord, alt: str) -> Call | None:
    info = dict(record.info)
    is_spelt_out = len(alt) == 1 and alt in "ACGTN" and len(record.ref or "") > SHORTEST_CNV
    kind = DEL if is_spelt_out else alt.strip("<>").split(":")[0]
    kind = kind if kind in (DEL, DUP) else str(info.get("SVTYPE") or kind).split(":")[0]
    if kind not in (DEL, DUP, EITHER) or record.stop <= record.pos:
        return None
    # Depth callers often give neither an interval nor IMPRECISE, and are not exact for that.
    has_junction = is_spelt_out or not _JUNCTION_KEYS.isdisjoint([*info, *record.format])
    claim = info.get("SVCLAIM", BY_JUNCTION if has_junction else None)
    exact = (0, 0) if has_junction and "IMPRECISE" not in info else None
    start_ci, end_ci = (_offsets(info.get(key, info.get(f"{key}95"))) or exact for key in ("CIPOS", "CIEND"))
    if start_ci == end_ci == (0, 0) and info.get("SR") == 0 and not (is_spelt_out or info.get("SC") or info.get("WR")):
        start_ci = end_ci = None  # dysgu writes zeros where it has only pairs.
    return Call(
        record.chrom, record.pos, record.stop, kind, qual=record.qual and max(round(record.qual, 1), 0),
        filter=";".join(map(str, record.filter)) or PASS, start_ci=start_ci, end_ci=end_ci,
        claim=claim if claim in (BY_DEPTH, BY_JUNCTION, BY_BOTH) else None, extra={"id": record.id or "."},
    )  # fmt: skip


def _offsets(interval: Any) -> tuple[int, int] | None:
    """dysgu gives one number, the reach to either side."""
    ends = (
        [-interval, interval] if isinstance(interval, int) else [end for end in interval or () if isinstance(end, int)]
    )
    return (min(0, *ends), max(0, *ends)) if ends else None


def _of_carriers(site: Call, allele: int, samples: dict[str, dict[str, Any]]) -> list[Call]:
    """A call for each carrier. A site without one is kept once, and does not pass if its samples deny it."""
    calls, is_denied = [], False
    for name, fields in samples.items():
        call, genotype = _of_sample(site, name, fields), fields.get("GT", ())
        is_called = bool(genotype) and None not in genotype
        expected = call.expected_cn if call.expected_cn is not None else len(genotype) if is_called else 2
        by_copies = None if call.cn in (None, expected) else DEL if (call.cn or 0) < expected else DUP
        if site.type == EITHER:
            calls += [replace(call, type=by_copies)] if by_copies and allele == 1 else []
        elif allele in genotype and is_called and site.type == DEL and call.cn is None:
            calls.append(replace(call, cn=max(expected - genotype.count(allele), 0), expected_cn=expected))
        elif allele in genotype or (not is_called and by_copies == site.type):
            calls.append(call)
        is_denied |= 0 in genotype or is_called or call.cn is not None
    if calls or site.type == EITHER:
        return calls
    site = replace(site, filter=NO_CARRIER) if is_denied else site
    return [_of_sample(site, name, samples[name]) for name in list(samples)[:1]] or [site]


def _of_sample(site: Call, name: str, fields: dict[str, Any]) -> Call:
    numbers: dict[str, Any] = {
        column: convert(value)
        for key, (column, convert) in _FORMAT_FIELDS.items()
        if isinstance(value := fields.get(key), int | float) and 0 <= value < math.inf
    }
    if site.filter == PASS and isinstance(verdict := fields.get("FT"), str) and verdict not in ("", MISSING):
        numbers["filter"] = verdict
    return replace(site, sample=name, **numbers)


@contextmanager
def as_plain_file(path: str) -> Iterator[str]:
    """htslib wants a file that it can open more than once, which a pipe is not."""
    with tempfile.TemporaryDirectory(prefix="cnvlet-") as scratch:
        plain = os.path.join(scratch, "input")
        with open_bytes(path) as source, open(plain, "wb") as copy:
            copy.write(source.read(3).removeprefix(b"\xef\xbb\xbf"))
            shutil.copyfileobj(source, copy, 1 << 20)
        yield plain


@contextmanager
def open_variants(path: str, plain: str) -> Iterator[pysam.VariantFile]:
    pysam.set_verbosity(0)
    try:
        with pysam.VariantFile(plain) as file:
            yield file
    except (OSError, ValueError, TypeError) as error:
        raise unreadable_vcf(path) from error


def unreadable_vcf(path: str) -> InputError:
    return InputError(f"{display_name(path)}: this is no valid VCF or BCF. `bcftools view` shows where it goes wrong.")
