"""Capture targets, from vendors' BED files and from interval lists."""

import re
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from cnvlet.shared.arrays import Array
from cnvlet.shared.errors import InputError
from cnvlet.shared.formats.bed import Lines, bed_rows, label_of, parse_interval
from cnvlet.shared.formats.calls import MISSING
from cnvlet.shared.formats.cells import is_comment, split_cells, without_padding
from cnvlet.shared.formats.inputs import display_name, line_error, numbered_lines
from cnvlet.shared.formats.schemas import TEXT

Labelled = tuple[int, int, str]
# Not if a start and an end follow: then it is a contig that was cut from another.
_REGION = re.compile(r'\s*"?([^\s"]+):([\d,]+)-(\d+(?:,\d{3})*)"?(?![\s,;]+\d+[\s,;]+\d+\b)(?:[\s,;]+(.*))?')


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
    def of(cls, intervals: Mapping[str, Sequence[Labelled]], contigs: dict[str, int]) -> Targets:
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
    for number, cells, heading in bed_rows(path, _as_bed(path, lengths)):
        contig, start, end = parse_interval(path, number, cells)
        if cells[3:4] in (["+"], ["-"]) and len(without_padding(cells)) == 5:
            problem = "this looks like an interval list without its @ header, so its starts may be 0- or 1-based."
            raise line_error(path, number, f"{problem} Restore the header, or give a BED with names in column 4.")
        if start >= end:
            raise line_error(path, number, "the target has no length. BED starts are 0-based: correct or remove it.")
        intervals.setdefault(contig, []).append((start, end, label_of(cells, heading)))
    if not intervals:
        raise InputError(f"{display_name(path)}: it holds no targets. Give a BED file or an interval list.")
    return intervals, lengths


def _as_bed(path: str, lengths: dict[str, int]) -> Lines:
    """The lines, with the 1-based forms rewritten."""
    is_interval_list = False
    for number, line in numbered_lines(path):
        if line.startswith("@"):
            is_interval_list = True
            tags = dict(re.findall(r"\s(SN|LN):(\S+)", line)) if line.startswith("@SQ") else {}
            if "SN" in tags and re.fullmatch(r"\d{1,18}", tags.get("LN", "")):
                lengths[tags["SN"]] = int(tags["LN"])
            continue
        if is_comment(line):
            cells = None
        elif ":" in line and (region := _REGION.fullmatch(line)):
            name = (region[4] or "").split("\t")[0].strip('",; ')
            cells = [region[1], region[2].replace(",", ""), region[3].replace(",", ""), "+", name]
        else:
            cells = split_cells(line) if is_interval_list else None
        if cells:
            contig, first, end = parse_interval(path, number, cells)
            line = f"{contig}\t{max(first - 1, 0)}\t{end}\t{''.join(cells[4:5])}"
        yield number, line
