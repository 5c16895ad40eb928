"""BIC-seq's segmentation: neighbouring bins are merged, the best merge first, while the BIC falls.

A tournament tree over the positions holds each candidate merge's change in BIC, which makes it O(n log n).
"""

from dataclasses import dataclass

import numpy as np

from cnvlet.shared.arrays import Array
from cnvlet.shared.jit import helper, kernel

LONGEST_RUN = 6
FAN = 8  # One cache line of the tree.
SCALES = 32
POLISHING_ROUNDS, EDGE_REACH = 3, 1000


@dataclass(frozen=True)
class Penalty:
    per_segment: float  # The paper's lambda * log(N).
    # [lane, scale]: what a lane's loss of likelihood is divided by, if the shortest piece has 2 ** scale bins.
    dispersion: Array


def merge_bins(observed: Array, expected: Array, penalty: Penalty, firsts: Array | None = None) -> Array:
    """The first bin of each segment. `observed` and `expected` are [bin, lane]; `firsts` is where to start from."""
    totals = np.empty((len(observed if firsts is None else firsts), observed.shape[1], 2))
    for place, reads in enumerate((observed, expected)):
        totals[:, :, place] = reads if firsts is None else np.add.reduceat(reads, firsts, dtype=np.float64)
    firsts = (
        np.arange(len(observed) + 1, dtype=np.int32)
        if firsts is None
        else np.append(firsts, len(observed)).astype(np.int32)
    )
    width = 2
    while width <= LONGEST_RUN:
        kept = _merge_runs(totals, firsts, width, penalty.per_segment, 1 / penalty.dispersion)
        if len(kept) < len(totals):
            totals, firsts = totals[kept], np.append(firsts[kept], firsts[-1])
            width = 3 if width == 2 else 2
        else:
            width += 1
    return firsts[:-1]


def polish(observed: Array, expected: Array, penalty: Penalty, firsts: Array) -> Array:
    """A greedy merge is never undone, so early ones lose edges or leave them astray.

    Offer each segment a new edge, move every edge to its best place, and merge again.
    """
    weights = 1 / penalty.dispersion[:, 0]
    for _ in range(POLISHING_ROUNDS):
        cuts = _best_cuts(observed, expected, np.append(firsts, len(observed)), penalty.per_segment, weights)
        firsts = np.union1d(firsts, cuts)
        totals = np.stack([np.add.reduceat(reads, firsts, dtype=np.float64) for reads in (observed, expected)], axis=2)
        firsts = np.append(firsts, len(observed))
        _move_edges(observed, expected, totals, firsts, weights)
        firsts = merge_bins(observed, expected, penalty, firsts[:-1])
    return firsts


@kernel
def _best_cuts(observed: Array, expected: Array, firsts: Array, least: float, weights: Array) -> Array:
    """Where each segment's two parts differ most, by chi-square, if they differ enough; else its own start."""
    cuts, left = firsts[:-1].copy(), np.empty((observed.shape[1], 2))
    for segment in range(len(cuts)):
        first, stop, best = firsts[segment], firsts[segment + 1], least
        reads, means = np.zeros(len(left)), np.zeros(len(left))
        for place in range(first, stop):
            for lane in range(len(left)):
                reads[lane] += observed[place, lane]
                means[lane] += expected[place, lane]
        left[:] = 0
        for place in range(first, stop - 1):
            score = 0.0
            for lane in range(len(left)):
                left[lane, 0] += observed[place, lane]
                left[lane, 1] += expected[place, lane]
                share = left[lane, 1] / means[lane]
                if 0 < share < 1:
                    excess = left[lane, 0] - share * reads[lane]
                    score += weights[lane] * excess**2 / (2 * (reads[lane] + 1) * share * (1 - share))
            if score > best:
                best, cuts[segment] = score, place + 1
    return cuts


@kernel
def _move_edges(observed: Array, expected: Array, totals: Array, firsts: Array, weights: Array) -> None:
    lanes = observed.shape[1]
    left, best_left = np.empty((lanes, 2)), np.empty((lanes, 2))
    for edge in range(1, len(firsts) - 1):
        best_fit, was = -np.inf, firsts[edge]
        for step, last in (
            (-1, max(firsts[edge - 1] + 1, was - EDGE_REACH)),
            (1, min(firsts[edge + 1] - 1, was + EDGE_REACH)),
        ):
            for lane in range(lanes):
                left[lane, 0], left[lane, 1] = totals[edge - 1, lane, 0], totals[edge - 1, lane, 1]
            for place in range(was, last + step, step):
                fit = 0.0
                for lane in range(lanes):
                    if place != was:
                        left[lane, 0] += step * observed[place - (step > 0), lane]
                        left[lane, 1] += step * expected[place - (step > 0), lane]
                    reads = totals[edge - 1, lane, 0] + totals[edge, lane, 0] - left[lane, 0]
                    means = totals[edge - 1, lane, 1] + totals[edge, lane, 1] - left[lane, 1]
                    fit += weights[lane] * (_fit(left[lane, 0], left[lane, 1]) + _fit(reads, means))
                if fit > best_fit:
                    best_fit, firsts[edge] = fit, place
                    for lane in range(lanes):
                        best_left[lane, 0], best_left[lane, 1] = left[lane, 0], left[lane, 1]
        for lane in range(lanes):
            for kind in range(2):
                totals[edge, lane, kind] += totals[edge - 1, lane, kind] - best_left[lane, kind]


@helper
def _fit(observed: float, expected: float) -> float:
    """The binomial log likelihood of equation 2, at its best p."""
    if observed <= 0 or expected <= 0:
        return 0.0
    total = observed + expected
    fit: float = observed * np.log(observed / total) + expected * np.log(expected / total)
    return fit


@kernel
def _merge_runs(totals: Array, firsts: Array, width: int, per_segment: float, weights: Array) -> Array:
    """Merge runs of `width` segments into the first of each, in place. Returns the segments that remain."""
    count, lanes = totals.shape[0], totals.shape[1]
    following, preceding = np.arange(1, count + 1, dtype=np.int32), np.arange(-1, count, dtype=np.int32)
    fits = np.empty((count, lanes))
    for segment in range(count):
        for lane in range(lanes):
            fits[segment, lane] = _fit(totals[segment, lane, 0], totals[segment, lane, 1])

    def change_in_bic(segment: int) -> float:
        last, shortest = segment, 1 << 31
        for _ in range(width):
            if last == count:
                return np.inf
            shortest, last = min(shortest, firsts[following[last]] - firsts[last]), following[last]
        scale = 0
        while shortest >> scale + 1:
            scale += 1
        loss = 0.0
        for lane in range(lanes):
            observed = expected = apart = 0.0
            member = segment
            while member != last:
                observed, expected = observed + totals[member, lane, 0], expected + totals[member, lane, 1]
                apart, member = apart + fits[member, lane], following[member]
            loss += 2 * (apart - _fit(observed, expected)) * weights[lane, scale]
        return loss - (width - 1) * per_segment

    levels = [0, (count + FAN - 1) // FAN * FAN]
    while levels[-1] - levels[-2] > FAN:
        levels.append(levels[-1] + ((levels[-1] - levels[-2]) // FAN + FAN - 1) // FAN * FAN)
    offsets, tree = np.array(levels), np.full(levels[-1], np.inf)
    top = len(offsets) - 2

    def least_of(first: int) -> int:
        best, value = first, tree[first]
        for node in range(first + 1, first + FAN):
            best, value = (node, tree[node]) if tree[node] < value else (best, value)
        return best

    def renew(leaf: int, value: float) -> None:
        tree[leaf] = value
        for level in range(top):
            leaf //= FAN
            least = tree[least_of(offsets[level] + leaf * FAN)]
            if tree[offsets[level + 1] + leaf] == least:
                break
            tree[offsets[level + 1] + leaf] = least

    for segment in range(count):
        tree[segment] = change_in_bic(segment)
    for level in range(top):
        for group in range((offsets[level + 1] - offsets[level]) // FAN):
            tree[offsets[level + 1] + group] = tree[least_of(offsets[level] + group * FAN)]

    remaining = count
    while count and tree[least_of(offsets[top])] < 0:
        segment = 0
        for level in range(top, -1, -1):
            segment = least_of(offsets[level] + segment * FAN) - offsets[level]
        for _ in range(width - 1):
            member = following[segment]
            for lane in range(lanes):
                totals[segment, lane, 0] += totals[member, lane, 0]
                totals[segment, lane, 1] += totals[member, lane, 1]
            following[segment], preceding[following[member]] = following[member], segment
            renew(member, np.inf)
            remaining -= 1
        for lane in range(lanes):
            fits[segment, lane] = _fit(totals[segment, lane, 0], totals[segment, lane, 1])
        for _ in range(width):
            if segment >= 0:
                renew(segment, change_in_bic(segment))
                segment = preceding[segment]

    kept, segment = np.empty(remaining, np.int32), 0
    for place in range(remaining):
        kept[place], segment = segment, following[segment]
    return kept
