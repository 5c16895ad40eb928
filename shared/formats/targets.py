"""Capture targets, from vendors' BED files and from interval lists."""

import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from cnvlet.shared.arrays import Array
from cnvlet.shared.errors import InputError
from cnvlet.shared.formats.bed import is_comment, parse_interval, split_fields
from cnvlet.shared.formats.calls import MISSING
from cnvlet.shared.formats.inputs import display_name, line_error, numbered_lines
from cnvlet.shared.formats.schemas import TEXT

Labelled = tuple[int, int, str]
_REGION = re.compile(r"(\S+):([\d,]+)-([\d,]+)")


@dataclass(frozen=True)
class Targets:
    """Sorted, and apart from each other."""

    contigs: dict[str, int]
    rows: dict[str, slice]
    start: Array
    end: Array
    name: Array
    gc: Array | None = None
    are_lengths_known: bool = True  # A count matrix does not give them.

    def __len__(self) -> int:
        return len(self.start)

    @classmethod
    def of(cls, intervals: Mapping[str, Sequence[Labelled]], contigs: dict[str, int]) -> "Targets":
        on_contig = {contig: merge_labelled(intervals[contig]) for contig in contigs if intervals.get(contig)}
        start, end, name = zip(*(row for own in on_contig.values() for row in own), strict=True)
        rows = row_ranges({contig: len(own) for contig, own in on_contig.items()})
        return cls(contigs, rows, np.array(start, np.int64), np.array(end, np.int64), np.array(name, TEXT))

    @cached_property
    def contig_numbers(self) -> Array:
        return np.repeat(np.arange(len(self.rows)), [rows.stop - rows.start for rows in self.rows.values()])

    def is_on(self, contig: str | None) -> Array:
        is_on = np.zeros(len(self), bool)
        is_on[self.rows.get(contig or "", slice(0))] = True
        return is_on

    def under(self, contig: str, start: int, end: int) -> tuple[int, int]:
        """The first row that overlaps the interval, and the one after the last."""
        rows = self.rows.get(contig, slice(0, 0))
        first, stop = np.searchsorted(self.end[rows], start, "right"), np.searchsorted(self.start[rows], end)
        return rows.start + int(first), rows.start + int(stop)

    def contig_of(self, row: int) -> str:
        return self._names[int(self.contig_numbers[row])]

    @cached_property
    def _names(self) -> list[str]:
        return list(self.rows)

    @property
    def stated_lengths(self) -> dict[str, int]:
        """Where they are not known, any position may lie on the contig."""
        return self.contigs if self.are_lengths_known else dict.fromkeys(self.contigs, 2**31)


def row_ranges(sizes: Mapping[str, int]) -> dict[str, slice]:
    stops = np.cumsum(list(sizes.values())).tolist()
    return {contig: slice(stop - size, stop) for (contig, size), stop in zip(sizes.items(), stops, strict=True)}


def merge_labelled(intervals: Iterable[Labelled]) -> list[Labelled]:
    """Those that overlap become one. Those that merely touch stay apart."""
    merged: list[tuple[int, int, list[str]]] = []
    for start, end, name in sorted(intervals):
        if merged and start < merged[-1][1]:
            merged[-1] = (merged[-1][0], max(merged[-1][1], end), [*merged[-1][2], name])
        else:
            merged.append((start, end, [name]))
    return [(start, end, joined_labels(names)) for start, end, names in merged]


def joined_labels(names: Iterable[str]) -> str:
    return (
        ",".join(dict.fromkeys(own for name in names for own in name.split(",") if own not in ("", MISSING))) or MISSING
    )


def read_targets(path: str) -> tuple[dict[str, list[Labelled]], dict[str, int]]:
    """The intervals on each contig, and the contig lengths that an interval list states."""
    intervals: dict[str, list[Labelled]] = {}
    lengths: dict[str, int] = {}
    for number, contig, start, end, name in _rows(path, lengths):
        if start >= end:
            raise line_error(path, number, "the target has no length. BED starts are 0-based: correct or remove it.")
        intervals.setdefault(contig, []).append((start, end, " ".join(name.strip('"').split())))
    if not intervals:
        raise InputError(f"{display_name(path)}: it holds no targets. Give a BED file or an interval list.")
    return intervals, lengths


def _rows(path: str, lengths: dict[str, int]) -> Iterator[tuple[int, str, int, int, str]]:
    is_interval_list, is_first = False, True
    for number, line in numbered_lines(path):
        if line.startswith("@"):
            is_interval_list = True
            if stated := re.match(r"@SQ\s.*?SN:(\S+).*?\sLN:(\d+)", line):
                lengths[stated[1]] = int(stated[2])
            continue
        if is_comment(line):
            continue
        fields = split_fields(line)
        is_heading = is_first and len(fields) > 2 and "start" in fields[1].lower()
        is_first = False
        if is_heading:
            continue
        if region := _REGION.fullmatch(fields[0]):
            fields = [region[1], region[2].replace(",", ""), region[3].replace(",", ""), *fields[1:]]
        contig, start, end = parse_interval(path, number, fields)
        if fields[3:4] in (["+"], ["-"]) and len(fields) == 5 and not is_interval_list:
            problem = "this looks like an interval list without its @ header, so its starts may be 0- or 1-based."
            raise line_error(path, number, f"{problem} Restore the header, or give a BED with names in column 4.")
        name = "".join(fields[4:5] if is_interval_list and not region else fields[3:4])
        yield number, contig, max(start - bool(region or is_interval_list), 0), end, name
