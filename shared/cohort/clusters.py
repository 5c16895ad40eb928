"""Grouping the calls that describe one event, around the one whose breakpoints are best."""

import math
from collections.abc import Sequence

import numpy as np

from cnvlet.shared.arrays import Array
from cnvlet.shared.formats.calls import DUP, PASS, Call
from cnvlet.shared.jit import kernel

UNKNOWN = np.iinfo(np.int32).max
SAME_LENGTH, SAME_LENGTH_SHARE = 200, 0.02  # In a repeat, aligners differ by about this much.
# What ranks a call. A cohort has millions, too many to keep as objects.
RANKED = np.dtype(
    [
        ("contig", "i4"), ("is_gain", "?"), ("start", "i8"), ("end", "i8"),
        ("has_failed", "?"), ("priority", "i4"), ("doubt", "i4"),
    ]
)  # fmt: skip


def ranked(calls: Sequence[Call], contig_numbers: dict[str, int], priority: int) -> Array:
    """New contigs are added to `contig_numbers`."""
    rows = [
        (
            contig_numbers.setdefault(call.chrom, len(contig_numbers)), call.type == DUP, call.start, call.end,
            call.filter != PASS, priority, _doubt(call),
        )
        for call in calls
    ]  # fmt: skip
    return np.array(rows, RANKED)


def _doubt(call: Call) -> int:
    """The width of both confidence intervals. Homology at a junction that is known to the base is no doubt."""
    if call.start_ci is None or call.end_ci is None:
        return UNKNOWN
    return 0 if call.is_precise else min(call.start_ci[1] - call.start_ci[0] + call.end_ci[1] - call.end_ci[0], UNKNOWN)


def clusters(calls: Array, overlap: float, part_alleles: bool = False) -> list[Array]:
    """The numbers of each cluster's calls, the best first. All overlap that one, so clusters do not chain.

    With `part_alleles`, two calls that are known to the base and differ in length stay apart.
    """
    kinds = 2 * calls["contig"] + calls["is_gain"]
    found: list[Array] = []
    for numbers in _split_by(kinds, np.arange(len(calls))):
        numbers = numbers[np.lexsort((calls["end"][numbers], calls["start"][numbers]))]
        own = calls[numbers]
        starts, ends = own["start"].copy(), own["end"].copy()
        place = np.cumsum((np.diff(starts, prepend=-1) != 0) | (np.diff(ends, prepend=-1) != 0))
        votes = np.bincount(place)[place]
        best_first = np.lexsort((-votes, own["doubt"], own["has_failed"], own["priority"]))
        leaders = _leaders(starts, ends, (own["doubt"] == 0) & part_alleles, best_first, overlap)
        found += _split_by(leaders[best_first], numbers[best_first])
    return found


def _split_by(keys: Array, values: Array) -> list[Array]:
    order = np.argsort(keys, kind="stable")
    return np.split(values[order], np.flatnonzero(np.diff(keys[order])) + 1) if len(keys) else []


@kernel
def _leaders(starts: Array, ends: Array, is_exact: Array, best_first: Array, overlap: float) -> Array:
    """Each call follows the better-ranked leader that it overlaps most or, if none is close enough, leads."""
    leaders = np.arange(len(starts))
    best_share = np.zeros(len(starts))
    is_settled = np.zeros(len(starts), np.bool_)
    for call in best_first:
        is_settled[call] = True
        if leaders[call] != call:
            continue
        start, end = starts[call], ends[call]
        other = np.searchsorted(starts, end - math.ceil((end - start) / overlap))
        while other < len(starts) and starts[other] < end:
            share = (min(end, ends[other]) - max(start, starts[other])) / max(end - start, ends[other] - starts[other])
            difference = abs(end - start - ends[other] + starts[other])
            if is_exact[call] and is_exact[other] and difference > SAME_LENGTH + SAME_LENGTH_SHARE * (end - start):
                share = 0.0
            if share >= overlap and share > best_share[other] and not is_settled[other]:
                leaders[other], best_share[other] = call, share
            other += 1
    return leaders
