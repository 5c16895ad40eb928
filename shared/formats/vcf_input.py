"""VCF and BCF from other programs: structural variants, and heterozygous SNVs."""

import logging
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
    NO_CARRIER,
    PASS,
    Call,
    CallSet,
    parse_calls,
)
from cnvlet.shared.formats.header import Header
from cnvlet.shared.formats.inputs import display_name, numbered_lines, open_bytes

log = logging.getLogger(__name__)

VCF_STARTS = b"##fileformat=VCF", b"BCF"
_FORMAT_FIELDS: dict[str, tuple[str, Callable[[Any], Any]]] = {
    "CN": ("cn", round),
    "ECN": ("expected_cn", round),
    "CNF": ("cn_estimate", partial(round, ndigits=2)),
    "MF": ("mosaic_fraction", partial(round, ndigits=2)),
}


def read_calls(path: str) -> CallSet:
    """A calls table, a BED of deletions and duplications, or a VCF or BCF."""
    with as_plain_file(path) as plain:
        with open(plain, "rb") as stream:
            start = stream.read(32)
        if not start and path == "-":
            raise InputError("standard input is empty. Check that the program before this one finished.")
        if start.startswith(VCF_STARTS):
            return _read_sites(path, plain)
        return parse_calls(path, numbered_lines(plain, shown_as=path))


def _read_sites(path: str, plain: str) -> CallSet:
    calls, others = [], 0
    with open_variants(path, plain) as file:
        samples = list(file.header.samples)
        for record in file:
            if site := _site_of(record):
                calls += _of_carriers(site, {name: dict(record.samples[name]) for name in samples})
            else:
                others += 1
    if others:
        log.info("%s: left out %d records that are neither deletions nor duplications", display_name(path), others)
    return CallSet(Header("calls", samples[0] if len(samples) == 1 else ""), calls)


def _site_of(record: pysam.VariantRecord) -> Call | None:
    info = dict(record.info)
    kind, claim = str(info.get("SVTYPE") or (record.alts or ("",))[0].strip("<>")).split(":")[0], info.get("SVCLAIM")
    if kind not in (DEL, DUP) or record.stop <= record.pos:
        return None
    start_ci, end_ci = ((min(0, *info.get(key, ()), 0), max(0, *info.get(key, ()), 0)) for key in ("CIPOS", "CIEND"))
    return Call(
        record.chrom, record.pos, record.stop, kind, qual=record.qual and max(round(record.qual, 1), 0),
        filter=";".join(map(str, record.filter)) or PASS, start_ci=start_ci, end_ci=end_ci,
        claim=claim if claim in (BY_DEPTH, BY_JUNCTION, BY_BOTH) else None, extra={"id": record.id or "."},
    )  # fmt: skip


def _of_carriers(site: Call, samples: dict[str, dict[str, Any]]) -> list[Call]:
    """A call for each carrier. A site without one is kept once, and does not pass if its genotypes deny it."""
    carriers = [name for name, fields in samples.items() if any(fields.get("GT", ()))]
    if not carriers and any(0 in fields.get("GT", ()) for fields in samples.values()):
        site = replace(site, filter=NO_CARRIER)
    calls = []
    for name in carriers or list(samples)[:1]:
        numbers: dict[str, Any] = {
            column: convert(value)
            for key, (column, convert) in _FORMAT_FIELDS.items()
            if isinstance(value := samples[name].get(key), int | float) and value >= 0
        }
        calls.append(replace(site, sample=name, **numbers))
    return calls or [site]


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
