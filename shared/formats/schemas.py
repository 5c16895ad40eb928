"""The columns of the big tables. docs/formats.md says what each one means."""

from enum import IntEnum
from typing import Any

import numpy as np

FLANK_BASES = 32
PANEL_DEPTH = "panel-depth"
# Facts in headers: who the samples of a table of several are; and that its rows are capture targets, not bins.
SAMPLES, TARGETS = "samples", "targets"
TEXT: np.dtype[Any] = np.dtypes.StringDType()


class Kind(IntEnum):
    """What is abnormal about a row of evidence."""

    STRETCHED = 0
    EVERTED = 1
    SAME_STRAND = 2
    SPLIT = 3
    DELETION = 4
    INSERTION = 5
    CLIP = 6


class Sides(IntEnum):
    """Which way the aligned bases lie from a row's start and from its end: `+` to the left, `-` to the right."""

    PLUS_PLUS = 0
    PLUS_MINUS = 1
    MINUS_PLUS = 2
    MINUS_MINUS = 3
    PLUS = 4
    MINUS = 5


# Columns that are words in the file and small numbers in memory.
LABELS = {
    "kind": [kind.name.lower() for kind in Kind],
    "type": ["DEL", "DUP"],
    "sides": ["++", "+-", "-+", "--", "+", "-"],
}

_PLACE = [("start", "u4"), ("end", "u4")]
COUNTS = np.dtype([*_PLACE, ("count", "u4"), ("mapq", "u1"), ("low_share", "f4")])
INSERTS = np.dtype([("pairs", "u4"), ("insert_shift", "i2"), ("insert_sd", "u2")])
NORMALISED = np.dtype([("gc", "f4"), ("copies", "u1"), ("expected", "f4")])
MAP = np.dtype([*_PLACE, ("paralog_set", "u4"), ("reverse", "u1")])
ALLELES = np.dtype([*_PLACE, ("ref_count", "u4"), ("alt_count", "u4")])
SEGMENTS = np.dtype(
    [*_PLACE, ("bins", "u4"), ("count", "u8"), ("expected", "f8"), ("copies", "u1")]
    + [(name, "f4") for name in ("log2", "log2_se", "normal_log2", "p_value", "mappability")]
)
FITTED = np.dtype(
    [("cn", "i4"), ("cn_estimate", "f4"), ("minor_cn", "i4"), ("loh", "i1"), ("mosaic_fraction", "f4"), ("snvs", "u4"),
     ("minor_fraction", "f4")]
)  # fmt: skip
# The verdicts of a purity fit. With the last, there are no copy numbers.
DECIDED, AMBIGUOUS, GIVEN, NO_SIGNAL = "decided", "ambiguous", "given", "no signal"
# These may be missing, which in memory is NaN or -1.
MAY_BE_MISSING = {"normal_log2", "cn", "cn_estimate", "minor_cn", "loh", "mosaic_fraction", "minor_fraction"}
MAY_BE_MISSING |= {"usual_cn", "expected_cn", "plain_cn", "far_cn"}
MAY_BE_NEGATIVE = {"log2", "normal_log2", "depth_1", "depth_2", "depth_3"}
# What one sample shows at one site. Each `depth_` is the log likelihood of that many copies' change, against none.
READING = np.dtype(
    [("usual_cn", "i2"), ("expected_cn", "i2"), ("plain_cn", "i2"), ("far_cn", "i2")]
    + [(name, "f4") for name in ("cn_estimate", "mosaic_fraction", "depth_1", "depth_2", "depth_3")]
    + [("support", "f4"), ("support_per_copy", "f4"), ("clean", "u1")]
    + [("pairs", "u4"), ("splits", "u4"), ("clips", "u4")]
)
STARTS = np.dtype([*_PLACE, ("reverse", "u1"), ("mapq", "u1"), ("library", "u2")])
EVIDENCE = np.dtype(
    [
        *_PLACE,
        ("kind", "u1"),
        ("sides", "u1"),
        ("start_mapq", "u1"),
        ("end_mapq", "u1"),
        ("library", "u2"),
        ("fragment", "u4"),
        ("anchored", "u4"),
        ("gap", "i4"),
        ("gap_bases", f"S{FLANK_BASES}"),
        ("anchor_bases", f"S{FLANK_BASES}"),
    ]
)
# What only some steps read.
AROUND_SITES = "around_sites"  # A header's fact: the bins are patches of the genome, too short to show a background.
PAIR_COLUMNS, BASES_COLUMNS = INSERTS.names or (), ("gap_bases", "anchor_bases")


def types_of(*records: np.dtype[np.void]) -> dict[str, np.dtype[np.generic]]:
    return {name: record[name] for record in records for name in record.names or ()}


REQUIRED = {
    "counts": types_of(COUNTS),
    "depth": types_of(COUNTS, NORMALISED),
    "map": types_of(MAP),
    "alleles": types_of(ALLELES),
    "segments": types_of(SEGMENTS),
    "readings": types_of(np.dtype([*_PLACE, ("type", "u1"), ("sample", "u4")]), READING),
    "panel": types_of(np.dtype(_PLACE)),
    PANEL_DEPTH: types_of(np.dtype(_PLACE)),
    "starts": types_of(STARTS),
    "evidence": types_of(EVIDENCE),
}
_SHARES = np.dtype([("gc", "f4"), ("mappability", "f4")])
_OPTIONAL = {"counts": types_of(INSERTS, _SHARES), "depth": types_of(INSERTS, _SHARES), "segments": types_of(FITTED)}
_OPTIONAL |= dict.fromkeys(
    ("panel", PANEL_DEPTH), types_of(np.dtype([("count", "u4"), ("variance", "f4")]), NORMALISED)
)


def column_type(kind: str, name: str) -> np.dtype[np.generic]:
    """`count.2` is the second library's or sample's `count`. Columns that we do not know are text, and pass through."""
    known = _OPTIONAL.get(kind, {}) | REQUIRED[kind]
    stem, _, library = name.partition(".")
    return known.get(stem if library.isdigit() else name, TEXT)
