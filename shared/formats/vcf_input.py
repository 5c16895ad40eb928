"""The deletions and duplications in another program's VCF or BCF."""

import re
from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import partial
from typing import Any
from urllib.parse import unquote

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
    OTHER_TYPES,
    PASS,
    Call,
    CallSet,
)
from cnvlet.shared.formats.calls_table import report_others
from cnvlet.shared.formats.cells import LARGEST_NUMBER
from cnvlet.shared.formats.facts import MOST_EXPECTED_COPIES
from cnvlet.shared.formats.header import Header
from cnvlet.shared.formats.inputs import display_name
from cnvlet.shared.formats.vcf_files import open_variants, stated_lengths, unreadable_vcf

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
_COPIES = re.compile(r"<CN(\d{1,4})>")
_END = re.compile(r"(?:[^\t]*\t){7}(?:[^\t]*;)?END=([^;\s]*)")


class _BadRecord(Exception):
    """With the cause and the remedy."""


def read_sites(path: str, plain: str) -> CallSet:
    """`plain` is the file at `path`, from `plain_copy`."""
    calls, others, done = list[Call](), 0, 0
    with open_variants(path, plain) as file:
        samples = tuple(file.header.samples)
        lengths = stated_lengths(file.header)
        # Before 4.4, INFO's CN may well be a sample's total.
        has_allele_copies = file.header.version >= "VCFv4.4"
        try:
            for record in file:
                own = _calls_of(record, samples, has_allele_copies)
                calls += own
                others, done = others + (not own), done + 1
        except _BadRecord as problem:
            raise InputError(f"{display_name(path)}, record at {record.chrom}:{record.pos}: {problem}") from None
        except (OSError, ValueError, TypeError, IndexError) as error:
            raise unreadable_vcf(path, f", record {done + 1}") from error
    report_others(path, others)
    return CallSet(Header("calls", samples[0] if len(samples) == 1 else ""), calls, lengths, samples)


@dataclass(slots=True)
class _Allele:
    record: pysam.VariantRecord
    info: dict[str, Any]
    number: int  # As in GT.
    count: int  # Of the record's ALTs.
    text: str

    def own(self, key: str, width: int = 1) -> tuple[Any, ...]:
        """From 4.4 on, a key has values for each ALT."""
        values = _as_tuple(self.info.get(key))
        is_shared = len(values) != width * self.count
        return values if is_shared else values[(self.number - 1) * width : self.number * width]

    @property
    def is_symbolic(self) -> bool:
        return self.text.startswith("<")

    def copies(self, is_in_info: bool) -> float | None:
        """Those on a chromosome with this allele, if it states them."""
        if stated := _COPIES.fullmatch(self.text):
            return int(stated[1])
        return _amount(self.own("CN")) if is_in_info and self.text == "<CNV>" else None

    def deleted_bases(self) -> tuple[int, int] | None:
        """What a spelt-out allele leaves out, if it changes nothing else but its first base."""
        if not self.text.isalpha() or len(self.text) >= len(self.record.ref or ""):
            return None
        ref, alt = (self.record.ref or "").upper(), self.text.upper()
        kept = next((place for place, base in enumerate(alt) if base != ref[place]), len(alt))
        # At the start of a contig, the base that pads an allele comes after the event.
        if not kept and not (self.record.pos == 1 and ref.endswith(alt)):
            kept = 1
        start = self.record.start + kept
        return (start, start + len(ref) - len(alt)) if ref.endswith(alt[kept:]) else None

    def kind(self, copies: float | None) -> str | None:
        if copies is not None:
            return None if copies == 1 else DEL if copies < 1 else DUP
        named = self.text.upper().strip("<>").split(":") if self.is_symbolic else [""]
        if named[0] in (DEL, DUP):
            return named[0]
        if named[0] in (*OTHER_TYPES, "*", "NON_REF") or named == [EITHER, "TR"] or self.text == "*":
            return None
        if (span := self.deleted_bases()) and span[1] - span[0] >= SHORTEST_CNV:
            return DEL
        stated = str(next(iter(self.own("SVTYPE")), None) or named[0]).upper().split(":")[0]
        return stated if stated in (DEL, DUP, EITHER) else None

    def span(self) -> tuple[int, int] | None:
        start, length = self.record.pos, _numbers(self.own("SVLEN"))
        by_length = start + abs(round(length[0])) if len(length) == 1 and length[0] else None
        if deleted := self.deleted_bases():
            return deleted
        # pysam hides END, and its `stop` is the furthest of END and every SVLEN, if the header declares them.
        found = _END.match(str(self.record))
        end = int(found[1]) if found and found[1].isdecimal() else None
        if not self.is_symbolic:
            end = end or self.record.stop
            return (start, end) if end > start else None
        if by_length and (end is None or end <= start or len(_as_tuple(self.info["SVLEN"])) > 1):
            return start, by_length
        if end is None or end < max(start, 1):
            raise _BadRecord(f"{self.text} has no SVLEN, and no END from POS to {LARGEST_NUMBER:,}. Give it one.")
        return min(start, end - 1), end


def _calls_of(record: pysam.VariantRecord, samples: tuple[str, ...], has_allele_copies: bool) -> list[Call]:
    alts, info = record.alts or ("",), dict(record.info)
    alleles = [_Allele(record, info, number, len(alts), alt) for number, alt in enumerate(alts, 1)]
    copies = [1, *(allele.copies(has_allele_copies) for allele in alleles)]
    sites = {allele.number: site for allele in alleles if (site := _site_of(allele, copies[allele.number]))}
    fields = {name: dict(record.samples[place]) for place, name in enumerate(samples)} if sites else {}
    calls = [call for number, site in sites.items() for call in _of_carriers(site, number, copies, fields)]
    if len(sites) < 2:
        return calls
    # Two alleles of one sample may be the same event.
    return list({(call.sample, call.type, call.start, call.end, call.filter): call for call in calls}.values())


def _site_of(allele: _Allele, copies: float | None) -> Call | None:
    record, info = allele.record, allele.info
    if not (kind := allele.kind(copies)) or not (span := allele.span()):
        return None
    if span[1] > LARGEST_NUMBER:
        raise _BadRecord(f"it ends past {LARGEST_NUMBER:,}, the most that cnvlet takes. Correct it.")
    # Depth callers often give neither an interval nor IMPRECISE, and are not exact for that.
    is_spelt_out = allele.deleted_bases() is not None
    has_junction = is_spelt_out or not _JUNCTION_KEYS.isdisjoint([*info, *record.format])
    claim = next(iter(allele.own("SVCLAIM")), BY_JUNCTION if has_junction else None)
    exact = (0, 0) if has_junction and "IMPRECISE" not in info else None
    start_ci, end_ci = (_offsets(allele, key if key in info else f"{key}95") or exact for key in ("CIPOS", "CIEND"))
    if start_ci == end_ci == (0, 0) and info.get("SR") == 0 and not (is_spelt_out or info.get("SC") or info.get("WR")):
        start_ci = end_ci = None  # dysgu writes zeros where it has only pairs.
    qual = _numbers(record.qual)
    return Call(
        record.chrom, *span, kind, qual=max(round(qual[0], 1), 0) if qual else None,
        filter=_decoded(";".join(map(str, record.filter))) or PASS, start_ci=start_ci, end_ci=end_ci,
        claim=claim if claim in (BY_DEPTH, BY_JUNCTION, BY_BOTH) else None, extra={"id": record.id or MISSING},
    )  # fmt: skip


def _offsets(allele: _Allele, key: str) -> tuple[int, int] | None:
    """dysgu gives one number, the reach to either side."""
    given = allele.own(key, 2)
    ends = [*given] if {*map(type, given)} == {int} else [round(end) for end in _numbers(given)]
    ends += [-ends[0]] if len(given) == len(ends) == 1 else []
    return (min(0, *ends), max(0, *ends)) if ends else None


def _of_carriers(site: Call, allele: int, copies: list[float | None], samples: dict[str, dict[str, Any]]) -> list[Call]:
    """A call for each carrier. A site without one is kept once, and does not pass if its samples deny it."""
    calls, is_denied = [], False
    for name, fields in samples.items():
        call, genotype = _of_sample(site, name, fields), fields.get("GT", ())
        is_called = bool(genotype) and None not in genotype
        expected = call.expected_cn if call.expected_cn is not None else len(genotype) if is_called else 2
        is_summed = is_called and copies[allele] is not None and all(copies[own] is not None for own in genotype)
        if is_summed and call.cn is None:
            call = replace(call, cn=round(sum(copies[own] for own in genotype)), expected_cn=expected)
        by_copies = None if call.cn in (None, expected) else DEL if (call.cn or 0) < expected else DUP
        if site.type == EITHER:
            calls += [replace(call, type=by_copies)] if by_copies else []
        elif is_summed or (
            call.cn == expected and len({*genotype} - {0, None}) > 1
        ):  # A loss on one chromosome and a gain on the other may cancel.
            calls += [call] * (allele in genotype and by_copies == site.type)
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
        if key in fields and (value := _amount(fields[key])) is not None
    }
    if numbers.get("expected_cn", 0) > MOST_EXPECTED_COPIES:
        raise _BadRecord(f"ECN is over {MOST_EXPECTED_COPIES:,}, the most that cnvlet takes. Correct it.")
    verdict = fields.get("FT")
    if site.filter == PASS and verdict and (verdict := ";".join(filter(None, _as_tuple(verdict)))) not in ("", MISSING):
        numbers["filter"] = _decoded(verdict)
    return replace(site, sample=name, **numbers)


def _as_tuple(value: Any) -> tuple[Any, ...]:
    return value if isinstance(value, tuple) else () if value is None else (value,)


def _numbers(value: Any) -> list[float]:
    """A key that the header does not declare comes as text."""
    numbers = []
    for own in _as_tuple(value):
        try:
            numbers.append(float(own))
        except TypeError, ValueError:
            continue
    return [own for own in numbers if abs(own) <= LARGEST_NUMBER]


def _amount(value: Any) -> float | None:
    if type(value) is int:
        return value if value >= 0 else None
    numbers = _numbers(value)
    return numbers[0] if len(_as_tuple(value)) == len(numbers) == 1 and numbers[0] >= 0 else None


def _decoded(text: str) -> str:
    return " ".join(unquote(text).split()) if "%" in text else text
