"""Mappability tracks that users already have: BED, bedGraph or bigWig."""

import os
from collections import defaultdict
from collections.abc import Iterator

import numpy as np
import pyBigWig

from cnvlet.shared.arrays import Array
from cnvlet.shared.errors import InputError
from cnvlet.shared.formats.bed import is_comment, merge_intervals, parse_interval, split_fields
from cnvlet.shared.formats.inputs import numbered_lines

BIGWIG = b"\x26\xfc\x8f\x88"
# The CRG tracks give 1/n for a read that maps to n places.
UNIQUE_ABOVE = 0.5
PIECE = 1 << 22


def read_mappable(path: str) -> tuple[dict[str, Array], dict[str, int]]:
    """The uniquely mappable intervals of each contig, and the contig lengths if the file states them."""
    with open(path, "rb") as stream:
        is_bigwig = stream.read(4) == BIGWIG
    lengths: dict[str, int] = {}
    found: dict[str, list[tuple[int, int]]] = defaultdict(list)
    for contig, start, end, value in _bigwig_rows(path, lengths) if is_bigwig else _text_rows(path):
        if value > UNIQUE_ABOVE:
            own = found[contig]
            own.append((own.pop()[0] if own and own[-1][1] == start else start, end))
    if not found:
        raise InputError(f"{path}: it marks nothing as uniquely mappable. Give a track with values from 0 to 1.")
    return {contig: np.array(merge_intervals(own), np.int64) for contig, own in found.items()}, lengths


def _text_rows(path: str) -> Iterator[tuple[str, int, int, float]]:
    for number, line in numbered_lines(path):
        if not is_comment(line):
            fields = split_fields(line)
            is_graph = len(fields) == 4 and fields[3].replace("e-", "").replace(".", "", 1).isdigit()
            yield *parse_interval(path, number, fields), float(fields[3]) if is_graph else 1.0


def _bigwig_rows(path: str, lengths: dict[str, int]) -> Iterator[tuple[str, int, int, float]]:
    try:
        with pyBigWig.open(os.path.abspath(path)) as track:
            lengths.update(track.chroms())
            for contig, length in lengths.items():
                for at in range(0, length, PIECE):
                    for start, end, value in track.intervals(contig, at, min(at + PIECE, length)) or ():
                        yield contig, start, end, value
    except RuntimeError as error:
        raise InputError(f"{path}: this bigWig is damaged or cut short. Copy it again.") from error
