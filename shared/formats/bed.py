"""BED files as users have them: with track lines, comments, a heading, spaces for tabs, in any order."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass

import numpy as np

from cnvlet.shared.arrays import Array
from cnvlet.shared.errors import InputError
from cnvlet.shared.formats.cells import (
    LARGEST_NUMBER,
    MOST_TITLE_ROWS,
    PLACE,
    PLACE_SPELLINGS,
    contig_problem,
    is_comment,
    split_cells,
    usual_names,
    whole_number,
    without_padding,
)
from cnvlet.shared.formats.inputs import display_name, line_error, numbered_lines

type Regions = dict[str, list[tuple[int, int]]]
type Lines = Iterable[tuple[int, str]]


@dataclass(frozen=True)
class Heading:
    line: int
    names: list[str]  # With the place first.
    order: list[int] | None  # Where the file has each of them, if that is elsewhere.
    label_at: int
    is_comment: bool

    @classmethod
    def of(cls, number: int, line: str) -> Heading | None:
        cells = without_padding(split_cells(line))
        names, is_marked = usual_names(cells, PLACE_SPELLINGS), is_comment(line)
        # A remark may name the columns too, but has no tabs.
        if {*PLACE} <= {*names} and ("\t" in line or not is_marked):
            order = [names.index(name) for name in PLACE]
        elif len(cells) > 2 and "start" in cells[1].lower() and any(own in cells[2].lower() for own in ("end", "stop")):
            order = [0, 1, 2]
        else:
            return None
        order += [place for place in range(len(cells)) if place not in order[:3]]
        names = [*PLACE, *(cells[place] for place in order[3:])]
        labels = usual_names(names, {"name": ("gene", "gene_name", "symbol")})
        label_at = labels.index("name") if "name" in labels else 3
        return cls(number, names, None if order == sorted(order) else order, label_at, is_marked)

    def arranged(self, path: str, number: int, cells: list[str]) -> list[str]:
        # R writes row names without a heading of their own, which shifts every column.
        if not self.is_comment and any(cells[len(self.names) :]):
            raise line_error(path, number, "the row has more cells than the heading. Give each column a heading.")
        if self.order is None:
            return cells
        return [cells[place] if place < len(cells) else "" for place in self.order] + cells[len(self.order) :]


type Row = tuple[int, list[str], Heading | None]


def bed_rows(path: str, lines: Lines) -> Iterator[Row]:
    """Each row's line, its cells with the place first, and the heading above it. A heading may have a title."""
    heading: Heading | None = None
    titles: list[Row] | None = []
    for number, line in lines:
        if ("tart" in line or "TART" in line) and (found := Heading.of(number, line)):
            heading, titles = found, None
        elif not is_comment(line):
            cells = split_cells(line)
            if titles is not None:
                if len(titles) < MOST_TITLE_ROWS and not _has_numbers(cells):
                    titles.append((number, cells, None))
                    continue
                yield from titles
                titles = None
            if heading and (heading.order or len(cells) > len(heading.names)):
                cells = heading.arranged(path, number, cells)
            yield number, cells, heading
    yield from titles or ()


def _has_numbers(cells: list[str]) -> bool:
    return len(cells) > 2 and cells[1][:1].isdigit() and cells[2][:1].isdigit()


def label_of(cells: list[str], heading: Heading | None) -> str:
    place = heading.label_at if heading else 3
    return " ".join(cells[place].split()) if place < len(cells) else ""


def parse_interval(path: str, number: int, cells: list[str]) -> tuple[str, int, int]:
    try:
        start, end = int(cells[1]), int(cells[2])
        is_plain = 0 <= start <= end <= LARGEST_NUMBER
    except IndexError, ValueError:
        is_plain = False
    if not is_plain:
        start, end = _bounds(path, number, cells)
    if problem := contig_problem(cells[0]):
        raise line_error(path, number, problem)
    return cells[0], start, end


def _bounds(path: str, number: int, cells: list[str]) -> tuple[int, int]:
    if len(cells) < 3 or not any(own.lstrip("-")[:1].isdigit() for own in cells[1:3]):
        problem = f"expected a contig, a start and an end, but found {' '.join(cells[:3])[:60]!r}."
        raise line_error(path, number, f"{problem} Separate them with tabs, and start a remark with #.")
    bounds = []
    for name, text in zip(PLACE[1:], cells[1:3], strict=True):
        try:
            bounds.append(whole_number(text))
        except ValueError as remedy:
            raise line_error(path, number, f"the {name} is {text[:40]!r}. {remedy}") from None
    start, end = bounds
    if start > end:
        raise line_error(path, number, f"{start}-{end} is no interval. The start must lie between 0 and the end.")
    return start, end


def read_regions(path: str) -> Regions:
    """Sorted intervals per contig, with those that overlap or touch merged."""
    regions = defaultdict(list)
    for number, cells, _ in bed_rows(path, numbered_lines(path)):
        contig, start, end = parse_interval(path, number, cells)
        if start < end:
            regions[contig].append((start, end))
    if not regions:
        raise InputError(f"{display_name(path)}: it holds no regions. Give a BED file with at least one.")
    return {contig: merge_intervals(intervals) for contig, intervals in regions.items()}


def merge_intervals(intervals: Iterable[tuple[int, int]]) -> list[tuple[int, int]]:
    merged: list[tuple[int, int]] = []
    for start, end in sorted(intervals):
        if merged and start <= merged[-1][1]:
            merged[-1] = (merged[-1][0], max(merged[-1][1], end))
        else:
            merged.append((start, end))
    return merged


def is_inside(positions: Array, intervals: list[tuple[int, int]] | Array) -> Array:
    """`intervals` are sorted and disjoint."""
    inside: Array = np.searchsorted(np.ravel(intervals), positions, side="right") & 1 == 1
    return inside
