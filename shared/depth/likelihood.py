"""What depth says about the copy number of intervals, and about where a change in it lies."""

from dataclasses import dataclass

import numpy as np

from cnvlet.shared.arrays import Array, divide
from cnvlet.shared.depth.noise import Noise
from cnvlet.shared.depth.profile import Profile
from cnvlet.shared.jit import helper, kernel

# Mismapped reads keep a place with no copies from being quite empty.
STRAY_COPIES = 0.04
STRAY_SD = 0.06
# Real depth has heavier tails than a normal distribution.
DEGREES_OF_FREEDOM = 12
COST_OF_EXTRA_COPY = 0.7  # In log odds: changes of one copy are the commonest.
COST_OF_MOSAIC, LEAST_MOSAIC_CHANGE, SHORTEST_MOSAIC = 4.0, 0.3, 100_000
READS_TO_ROUND = 150  # Per copy.
# A long interval is measured in this many parts, so that a CNV inside it does not move its copy number.
PARTS, READS_PER_PART = 9, 500
EDGE_DOUBT = 3.0  # Edges within this log likelihood of the best lie in its confidence interval.
MOST_PER_BIN = 4.0


@dataclass(frozen=True)
class Depths:
    """Weighted totals for each of some intervals."""

    reads: Array
    per_copy: Array
    outside: Array  # Reads from beyond the interval in the bins that it only partly covers: they add noise.
    length: Array
    mappability: Array
    noise: Noise

    @property
    def copies(self) -> Array:
        return divide(np.maximum(self.reads, 0), self.per_copy, np.nan)

    def z_score(self, copies: Array) -> Array:
        return self._against(copies)[0]

    def log_likelihood(self, copies: Array) -> Array:
        """Student's t, up to a constant."""
        z, variance = self._against(copies)
        log_likelihood: Array = -0.5 * (
            (DEGREES_OF_FREEDOM + 1) * np.log1p(z**2 / DEGREES_OF_FREEDOM) + np.log(variance)
        )
        return log_likelihood

    def _against(self, copies: Array) -> tuple[Array, Array]:
        """The z score and its variance on the square-root scale, where that of counts is steady."""
        mean = np.maximum(copies, STRAY_COPIES) * self.per_copy
        distance = np.sqrt(np.maximum(self.reads + self.outside, 0) + 0.375) - np.sqrt(mean + self.outside + 0.375)
        variance = self.noise.dispersion(self.length, mean) / 4
        variance += (copies == 0) * (STRAY_SD * self.per_copy) ** 2 / (4 * (mean + self.outside + 0.375))
        return distance / np.sqrt(variance), variance

    def best_change(self, baseline: Array, is_gain: Array, favour_more: Array | float = 0.0) -> tuple[Array, Array]:
        """The likeliest copy number above or below `baseline`, and its log odds against the baseline.

        `favour_more` is other evidence, as log odds, that the change is of more than one copy.
        """
        sign = np.where(is_gain, 1, -1)
        change = np.nan_to_num((self.copies - baseline) * sign)
        steps = np.stack([np.floor(change), np.ceil(change), np.ones(len(change)), np.full(len(change), 2)])
        # With many reads, the nearest whole number is surer than the tails of any distribution.
        steps = np.where(self.per_copy >= READS_TO_ROUND, change.round(), steps)
        steps = steps.clip(1, np.where(is_gain, np.inf, np.maximum(baseline, 1)))
        options = np.maximum(baseline + sign * steps, 0)
        odds = self.log_likelihood(options) - COST_OF_EXTRA_COPY * np.log2(steps)
        best = np.argmax(odds + favour_more * (steps > 1), axis=0), np.arange(len(change))
        as_mosaic = np.where(
            (change >= LEAST_MOSAIC_CHANGE) & (self.length >= SHORTEST_MOSAIC),
            self.log_likelihood(np.nan_to_num(self.copies)) - COST_OF_MOSAIC,
            -np.inf,
        )
        log_odds = np.maximum(odds[best], as_mosaic) - self.log_likelihood(baseline)
        # Far on the wrong side, heavy tails would favour whichever copy number is the noisier.
        log_odds = np.where(change < 0, np.minimum(log_odds, 0), log_odds)
        return options[best].astype(np.int64), np.where(options[best] == baseline, -np.inf, log_odds)


class DepthMeter:
    def __init__(self, profile: Profile, noise: Noise) -> None:
        self.profile, self.noise = profile, noise
        self._totals = _running_totals(profile.start, profile.end, profile.count, profile.per_copy, profile.weight)
        self._running_per_copy = self._totals[:, 1].copy()

    def measure(self, starts: Array, ends: Array, around: Array) -> Depths:
        """`around` is the copy number beside each interval."""
        depths = self._totals_of(starts, ends, around)
        long = np.flatnonzero(depths.per_copy >= PARTS * READS_PER_PART)
        if len(long):
            first, last = self.profile.bin_at(starts[long]), self.profile.bin_at(ends[long] - 1) + 1
            cuts = np.linspace(self._totals[first, 1], self._totals[last, 1], PARTS + 1)
            reads, per_copy = np.diff(self._totals[np.searchsorted(self._running_per_copy, cuts), :2], axis=0).T
            copies = divide(reads, per_copy, np.nan)
            # np.nanquantile takes the rows one by one.
            median = np.take_along_axis(np.sort(copies), ((per_copy > 0).sum(axis=1, keepdims=True) - 1) // 2, axis=1)
            is_usual = np.abs(copies - median) <= 0.3 + 0.1 * copies
            usual = (reads * is_usual).sum(axis=1) / (per_copy * is_usual).sum(axis=1)
            depths.reads[long] = np.where(is_usual.all(axis=1), depths.reads[long], usual * depths.per_copy[long])
        return depths

    def _totals_of(self, starts: Array, ends: Array, around: Array) -> Depths:
        profile = self.profile
        first, last = profile.bin_at(starts), profile.bin_at(ends - 1)
        whole = self._totals[np.maximum(last, first + 1)] - self._totals[first + 1]
        reads, per_copy, length, trusted = np.ascontiguousarray(whole.T)
        outside = np.zeros(len(starts))
        for row, is_new in ((first, True), (last, last > first)):
            start, end, weight = profile.start[row].astype(np.int64), profile.end[row], profile.weight[row]
            inside = (np.minimum(ends, end) - np.maximum(starts, start)).clip(0, None) * is_new
            share, expected = inside / (end - start), weight * profile.per_copy[row]
            # A bin counts by the share of it that is inside, less the reads expected of the rest.
            reads += share * (weight * profile.count[row] - (1 - share) * expected * around)
            per_copy += share**2 * expected
            outside += share**2 * (1 - share) * expected * around
            length += inside
            trusted += weight * inside
        return Depths(reads, per_copy, outside, length, divide(trusted, length), self.noise)


def best_edges(profile: Profile, edges: Array, reach: Array, left: Array, right: Array, dispersion: float) -> Array:
    """For changes from `left` to `right` copies near bins `edges`: rows of the best, lowest and highest such bin."""
    bounds = np.column_stack([edges, np.maximum(edges - reach[:, 0], 0), np.minimum(edges + reach[:, 1], len(profile))])
    levels = np.maximum(np.column_stack([left, right]).astype(np.float64), STRAY_COPIES)
    return _best_edges(profile.count, profile.per_copy, profile.weight, bounds.astype(np.int64), levels, dispersion)


@kernel
def _running_totals(start: Array, end: Array, count: Array, per_copy: Array, weight: Array) -> Array:
    totals = np.zeros((len(start) + 1, 4))
    for row in range(len(start)):
        length = end[row] - start[row]
        totals[row + 1, 0] = totals[row, 0] + weight[row] * count[row]
        totals[row + 1, 1] = totals[row, 1] + weight[row] * per_copy[row]
        totals[row + 1, 2] = totals[row, 2] + length
        totals[row + 1, 3] = totals[row, 3] + weight[row] * length
    return totals


@helper
def poisson_score(count: float, per_copy: float, copies: float, log_copies: float) -> float:
    """The part of a Poisson log likelihood that depends on the copy number."""
    return count * log_copies - per_copy * copies


@kernel
def _best_edges(count: Array, per_copy: Array, weight: Array, bounds: Array, levels: Array, dispersion: float) -> Array:
    found = np.empty((len(bounds), 3), np.int64)
    for edge in range(len(bounds)):
        best, first, stop = bounds[edge, 0], bounds[edge, 1], bounds[edge, 2]
        left, right = levels[edge, 0], levels[edge, 1]
        scores = np.zeros(stop - first + 1)
        for row in range(first, stop):
            for_left = poisson_score(count[row], per_copy[row], left - right, np.log(left / right)) / dispersion
            scores[row - first + 1] = scores[row - first] + weight[row] * min(
                max(for_left, -MOST_PER_BIN), MOST_PER_BIN
            )
        for row in range(first, stop + 1):
            best = row if scores[row - first] > scores[best - first] else best
        low = high = best
        for row in range(first, stop + 1):
            if scores[row - first] > scores[best - first] - EDGE_DOUBT:
                low, high = min(low, row), max(high, row)
        found[edge, 0], found[edge, 1], found[edge, 2] = best, low, high
    return found
