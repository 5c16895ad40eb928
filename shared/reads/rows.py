"""One contig's evidence, in the terms that junctions are described in.

A junction joins the sequence left of `plus` to the sequence right of `minus`. If `plus` is the smaller, what lies
between them is deleted; if it is the larger, that is duplicated in tandem.
"""

from dataclasses import dataclass

import numpy as np

from cnvlet.shared.arrays import Array
from cnvlet.shared.formats.bed import is_inside
from cnvlet.shared.formats.header import Library
from cnvlet.shared.formats.schemas import BASES_COLUMNS, EVIDENCE, FLANK_BASES, Kind, Sides, types_of
from cnvlet.shared.formats.table import Table
from cnvlet.shared.reads.inserts import CONFIDENT_MAPQ

Intervals = list[tuple[int, int]]

TRUSTED_MAPQ = 30
LEAST_WEIGHT = 0.2
SHORTEST_REPEATED_INSERT = 16

# Reads that cross a junction. `plus` and `minus` may both slide right by up to `homology`.
CROSSING = np.dtype(
    [("plus", "i8"), ("minus", "i8"), ("homology", "i8"), ("inserted", "i8"), ("fragment", "u4"), ("weight", "f8")]
)
# Pairs that straddle one. Their reads stop short of it, by between `least_gap` and `most_gap` together.
PAIR = np.dtype(
    [
        ("plus", "i8"),
        ("minus", "i8"),
        ("usual_gap", "i8"),
        ("least_gap", "i8"),
        ("most_gap", "i8"),
        ("sd", "f8"),
        ("is_placed", "?"),  # Both reads map with confidence.
        ("is_far", "?"),  # Far enough beyond the library's limit that the limit did not select it.
        ("fragment", "u4"),
        ("weight", "f8"),
    ]
)


@dataclass(frozen=True)
class Clips:
    """Sorted by side and then position."""

    position: Array
    is_minus: Array
    fragment: Array
    weight: Array
    clipped: Array  # [clip, base], as ASCII; zero where unknown.
    anchor: Array


@dataclass(frozen=True)
class Rows:
    crossings: Array
    pairs: Array
    clips: Clips


class _Abnormal:
    """Rows with an end in one of the `ignored` intervals are left out, and those without one in the `wanted`."""

    def __init__(self, evidence: Table, contig: str, ignored: Intervals, wanted: Intervals | None) -> None:
        names = [name for name in types_of(EVIDENCE) if name not in BASES_COLUMNS]
        self.columns = table = dict(zip(names, evidence.read(contig, *names), strict=True))
        self._libraries, sides = evidence.header.libraries, table["sides"]
        self.is_kept = ~(is_inside(table["start"], ignored) | is_inside(table["end"], ignored))
        if wanted is not None:
            self.is_kept &= is_inside(table["start"], wanted) | is_inside(table["end"], wanted)
        self.is_in_line = self.is_kept & ((sides == Sides.PLUS_MINUS) | (sides == Sides.MINUS_PLUS))

    def select(self, rows: Array) -> dict[str, Array]:
        part = {name: values[rows].astype(np.int64) for name, values in self.columns.items()}
        is_loss = part["sides"] == Sides.PLUS_MINUS
        part["plus"], part["minus"] = np.where(is_loss, (part["start"], part["end"]), (part["end"], part["start"]))
        trust = np.minimum(np.stack([part["start_mapq"], part["end_mapq"]]) / TRUSTED_MAPQ, 1)
        # One well-placed end is worth much, since the other is often in the repeat that caused the CNV.
        part["weight"] = np.maximum(trust.max(axis=0) * (0.5 + 0.5 * trust.min(axis=0)), LEAST_WEIGHT)
        return part

    def pairs(self) -> Array:
        rows = np.flatnonzero(self.is_in_line & (self.columns["kind"] <= Kind.EVERTED))
        return _pairs(self.select(rows), self._libraries)


def load_pairs(evidence: Table, contig: str, ignored: Intervals) -> Array:
    return _Abnormal(evidence, contig, ignored, None).pairs()


def load_rows(evidence: Table, contig: str, ignored: Intervals, wanted: Intervals | None = None) -> Rows:
    abnormal = _Abnormal(evidence, contig, ignored, wanted)
    table, select, is_kept = abnormal.columns, abnormal.select, abnormal.is_kept
    kind, sides = table["kind"], table["sides"]

    def bases(rows: Array) -> list[Array]:
        columns = (evidence.read(contig, name)[0][rows] for name in BASES_COLUMNS)
        return [column.view(np.uint8).reshape(-1, FLANK_BASES) for column in columns]

    inserts = np.flatnonzero(is_kept & (kind == Kind.INSERTION))
    clips = np.flatnonzero(is_kept & (kind == Kind.CLIP))
    clips = clips[np.argsort(sides[clips], kind="stable")]
    gap_bases, anchor_bases = bases(np.concatenate([inserts, clips]))
    split = len(inserts)
    is_copy = _repeats_what_follows(gap_bases[:split], anchor_bases[:split])
    return Rows(
        np.concatenate(
            [
                _crossings(
                    select(np.flatnonzero(abnormal.is_in_line & ((kind == Kind.SPLIT) | (kind == Kind.DELETION))))
                ),
                _crossings(_as_duplications(select(inserts[is_copy]))),
            ]
        ),
        abnormal.pairs(),
        Clips(
            table["start"][clips].astype(np.int64),
            sides[clips] == Sides.MINUS,
            table["fragment"][clips],
            np.maximum(np.minimum(table["start_mapq"][clips] / TRUSTED_MAPQ, 1), LEAST_WEIGHT),
            gap_bases[split:],
            anchor_bases[split:],
        ),
    )


def _crossings(part: dict[str, Array]) -> Array:
    rows = np.empty(len(part["gap"]), CROSSING)
    rows["homology"], rows["inserted"] = np.maximum(-part["gap"], 0), np.maximum(part["gap"], 0)
    rows["plus"], rows["minus"] = part["plus"] - rows["homology"], part["minus"]
    rows["fragment"], rows["weight"] = part["fragment"], part["weight"]
    return rows


def _repeats_what_follows(inserted: Array, following: Array) -> Array:
    known = (inserted != 0) & (following != 0)
    differing = (known & (inserted != following)).sum(axis=1)
    is_copy: Array = (known.sum(axis=1) >= SHORTEST_REPEATED_INSERT) & (differing <= 0.1 * known.sum(axis=1))
    return is_copy


def _as_duplications(part: dict[str, Array]) -> dict[str, Array]:
    """Aligners report a short tandem duplication as an insertion before its first copy."""
    return part | {"plus": part["start"] + part["gap"], "minus": part["start"], "gap": np.zeros_like(part["gap"])}


def _pairs(part: dict[str, Array], libraries: tuple[Library, ...]) -> Array:
    sizes = np.array([(0, 0, 0), *((lib.insert_median, lib.insert_sd, lib.insert_limit) for lib in libraries)])
    median, sd, limit = sizes[np.where(part["library"] < len(sizes), part["library"], 0)].T
    sd = np.maximum(sd, 1)
    rows = np.empty(len(median), PAIR)
    rows["plus"], rows["minus"], rows["fragment"], rows["sd"] = part["plus"], part["minus"], part["fragment"], sd
    rows["usual_gap"] = median - part["anchored"]
    rows["least_gap"], rows["most_gap"] = rows["usual_gap"] - 4 * sd, limit + sd - part["anchored"]
    # Near the library's range, most such pairs are ordinary long fragments, or short ones with a clipped read.
    insert = part["minus"] - part["plus"] + part["anchored"]
    beyond = np.maximum(insert - limit, np.minimum(median - 3 * sd, part["anchored"] / 2) - insert) / sd
    surprise = np.clip(0.2 + 0.25 * beyond, 0.2, 1)
    rows["is_placed"] = np.minimum(part["start_mapq"], part["end_mapq"]) >= CONFIDENT_MAPQ
    rows["weight"], rows["is_far"] = part["weight"] * surprise, surprise > 0.7
    return rows[np.flatnonzero(median)]
