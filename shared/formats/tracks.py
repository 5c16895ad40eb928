"""Mappability tracks that users already have: BED, bedGraph or bigWig."""

import io
import os
import re
from collections import defaultdict
from collections.abc import Iterator

import numpy as np
import pyBigWig

from cnvlet.shared.arrays import Array
from cnvlet.shared.errors import InputError
from cnvlet.shared.formats.bed import bed_rows, merge_intervals, parse_interval
from cnvlet.shared.formats.cells import NO_VALUE
from cnvlet.shared.formats.inputs import Text, line_error, start_of

BIGWIG = b"\x26\xfc\x8f\x88"
# The CRG tracks give 1/n for a read that maps to n places.
UNIQUE_ABOVE = 0.5
PIECE = 1 << 22


def read_mappable(path: str, stream: io.BufferedReader) -> tuple[dict[str, Array], dict[str, int]]:
    """The uniquely mappable intervals of each contig, and the contig lengths if the file states them."""
    is_bigwig = start_of(stream).startswith(BIGWIG)
    lengths: dict[str, int] = {}
    found: dict[str, list[tuple[int, int]]] = defaultdict(list)
    for contig, start, end, value in _bigwig_rows(path, lengths) if is_bigwig else _text_rows(path, stream):
        if value > UNIQUE_ABOVE:
            own = found[contig]
            own.append((own.pop()[0] if own and own[-1][1] == start else start, end))
    if not found:
        raise InputError(f"{path}: it marks nothing as uniquely mappable. Give a track with values from 0 to 1.")
    return {contig: np.array(merge_intervals(own), np.int64) for contig, own in found.items()}, lengths


def _text_rows(path: str, stream: io.BufferedReader) -> Iterator[tuple[str, int, int, float]]:
    for number, cells, _ in bed_rows(path, Text(path, stream).lines()):
        is_graph = len(cells) > 3 and not any(cells[4:])
        yield *parse_interval(path, number, cells), _value(path, number, cells[3]) if is_graph else 1.0


def _value(path: str, number: int, text: str) -> float:
    """A bedGraph's value, or 1 for the name of a BED's region."""
    try:
        return float(text)
    except ValueError:
        if re.fullmatch(r"[\d,]+%?", text):
            raise line_error(path, number, f"the value is '{text[:30]}'. Write it with a decimal point.") from None
        return float(text in ("", ".") or text.upper() not in NO_VALUE)


def _bigwig_rows(path: str, lengths: dict[str, int]) -> Iterator[tuple[str, int, int, float]]:
    if not os.path.isfile(path):
        raise InputError(f"{path}: a bigWig cannot be read from a pipe. Give the file.")
    try:
        with pyBigWig.open(os.path.abspath(path)) as track:
            lengths.update(track.chroms())
            for contig, length in lengths.items():
                for at in range(0, length, PIECE):
                    for start, end, value in track.intervals(contig, at, min(at + PIECE, length)) or ():
                        yield contig, start, end, value
    except RuntimeError as error:
        raise InputError(f"{path}: this bigWig is damaged or cut short. Copy it again.") from error
