"""BED files as users have them: with track lines, comments, spaces for tabs, in any order."""

import csv
import re
from collections import defaultdict
from collections.abc import Iterable
from typing import TypeAlias

import numpy as np

from cnvlet.shared.arrays import Array
from cnvlet.shared.errors import InputError
from cnvlet.shared.formats.inputs import display_name, line_error, numbered_lines

Regions: TypeAlias = dict[str, list[tuple[int, int]]]
_COMMENT = re.compile(r'[\s"]*#|\s*(track|browser)(\s|$)|[\s,;]*$')
# A quoted first cell, or three cells parted by commas or semicolons.
_FROM_SPREADSHEET = re.compile(r'"[^"]*"([\t,;])|[^\s,;:]*([,;])[^\s,;]*\2[^\t]*$')


def is_comment(line: str) -> bool:
    return _COMMENT.match(line) is not None


def split_fields(line: str) -> list[str]:
    fields = line.split("\t")
    is_tabbed = (len(fields) > 3 and fields[1]) or line.strip().count("\t") >= 2
    if (line[0] == '"' or not is_tabbed) and (saved := _FROM_SPREADSHEET.match(line)):
        fields = next(csv.reader([line], delimiter=saved[1] or saved[2]))
    elif not is_tabbed:
        return line.split()
    return list(map(str.strip, fields))


def parse_interval(path: str, number: int, fields: list[str]) -> tuple[str, int, int]:
    try:
        contig, start, end = fields[0], int(fields[1]), int(fields[2])
    except (IndexError, ValueError):
        found = " ".join(fields[:3])[:60]
        problem = f"expected a contig, a start and an end, but found '{found}'."
        raise line_error(path, number, f"{problem} Separate them with tabs, and start a heading with #.") from None
    if not 0 <= start <= end:
        raise line_error(path, number, f"{start}-{end} is no interval. The start must lie between 0 and the end.")
    return contig, start, end


def read_regions(path: str) -> Regions:
    """Sorted intervals per contig, with those that overlap or touch merged."""
    regions = defaultdict(list)
    for number, line in numbered_lines(path):
        if not is_comment(line):
            contig, start, end = parse_interval(path, number, split_fields(line))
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
