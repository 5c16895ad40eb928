"""CANOES's HMM over capture targets: deleted, normal or duplicated."""

import math
from dataclasses import dataclass
from itertools import pairwise

import numpy as np

from cnvlet.shared.arrays import Array, true_runs
from cnvlet.shared.formats.targets import Targets
from cnvlet.shared.jit import helper, kernel
from cnvlet.shared.segment.hmm import Chain, forward_backward, probability_within, viterbi

DELETED, NORMAL, DUPLICATED = range(3)
MEAN_DISTANCE = 70_000
PUBLISHED_RATE, PUBLISHED_LEAVING, PUBLISHED_FIRST = 1e-8, 1 / 6, 0.00375
# A person has a few hundred CNVs that touch an exon, the common ones included, and many of them touch only one.
RATE, LEAVING = 1e-3, 0.3
PUBLISHED_EMPTY_MEAN = 0.2
EMPTY_SHARE = 0.015  # Of the usual reads, where there is no copy; with as large an sd.
RATIO_SD = 0.04  # Capture does not follow the copy number exactly.
SHARE_OF_TWO_COPIES = 0.05  # Of the changes in either direction.
MOST_COPIES, MOST_TIMES_EXPECTED = 6, 3  # The highest candidate is the larger of the two.
LEAST_RATIO_FOR_MORE = 1000  # The paper's likelihood ratio for a change of more than one copy.
LEAST_SHOWN = 0.1


@dataclass(frozen=True)
class TargetDepth:
    """One sample, with a value for each target. Where nothing is expected, it is not assessed."""

    count: Array
    expected: Array
    variance: Array
    copies: Array
    # The variance per expected read that comes of counting, and so follows the copies; the rest follows their square.
    counting: float = math.inf
    # The variance is only estimated. That widens the tails, as in Student's t with this many degrees of freedom.
    freedom: float = math.inf


class Decoding:
    """Rows are those of the assessed targets alone; `kept` gives their rows among all."""

    def __init__(self, targets: Targets, depth: TargetDepth, as_published: bool) -> None:
        self.kept = kept = np.flatnonzero(depth.expected > 0)
        self._as_published, self._noise = as_published, (float(depth.counting), float(depth.freedom), as_published)
        self.columns = np.stack([own[kept] for own in (depth.count, depth.expected, depth.variance, depth.copies)], 1)
        self.columns = self.columns.astype(np.float64)
        self.is_first = np.diff(targets.contig_numbers[kept], prepend=-1) != 0
        distance = np.where(self.is_first, np.inf, np.diff(targets.start[kept], prepend=0))
        rate, leaving = (PUBLISHED_RATE, PUBLISHED_LEAVING) if as_published else (RATE, LEAVING)
        self._matrices = transitions(distance, rate, leaving)
        first = PUBLISHED_FIRST if as_published else rate
        initial = np.array([first, 1 - 2 * first, first])
        self._chain = Chain(_emissions(self.columns, *self._noise), np.arange(len(kept)), initial)
        self._posterior = forward_backward(self._chain, self._matrices, keep_backward=True)
        self.states = self._posterior.states

    def events(self) -> list[tuple[int, int, int]]:
        """Each one's first row, the row after its last, and its state."""
        if self._as_published:
            path = viterbi(self._chain, self._matrices)
            found = [(*span, state) for state in (DELETED, DUPLICATED) for span in self._runs(path == state)]
        else:
            # The likeliest path would hide the doubtful events, which users may still want to see.
            found = []
            for state in (DELETED, DUPLICATED):
                own = self.states[:, state]
                floor = np.ones(len(own))
                for first, stop in self._runs(own >= LEAST_SHOWN):
                    floor[first:stop] = max(own[first:stop].max() / 2, LEAST_SHOWN)
                found += [(*span, state) for span in self._runs(own >= floor)]
        return sorted(found)

    def _runs(self, is_wanted: Array) -> list[tuple[int, int]]:
        """None goes on from one contig to the next."""
        spans: list[tuple[int, int]] = []
        for first, stop in true_runs(is_wanted):
            edges = [first, *(first + 1 + np.flatnonzero(self.is_first[first + 1 : stop])).tolist(), stop]
            spans += pairwise(edges)
        return spans

    def some_and_none(self, spans: Array, states: Array) -> tuple[Array, Array]:
        """The probabilities behind SQ and NQ: that some target of each span has the state, and that none has."""
        is_other = np.arange(3) != states[:, None]
        only_normal = np.broadcast_to(np.arange(3) == NORMAL, is_other.shape)
        none, no_opposite, all_normal = (
            probability_within(self._chain, self._matrices, self._posterior, spans, allowed)
            for allowed in (is_other, is_other[:, ::-1], only_normal)
        )
        return no_opposite - all_normal, none

    def copy_numbers(self, spans: Array, states: Array) -> tuple[Array, Array]:
        """Each span's likeliest copy number in its state's direction, and the probability that it is another."""
        expected = self.columns[spans[:, 0], 3].astype(np.int64)
        highest = np.maximum(MOST_TIMES_EXPECTED * expected, MOST_COPIES)
        scores = np.full((len(spans), highest.max(initial=MOST_COPIES) + 1), -np.inf)
        _score_copies(self.columns, np.ascontiguousarray(spans), highest, scores, *self._noise)
        steps = (np.arange(scores.shape[1]) - expected[:, None]) * (states[:, None] - NORMAL)
        scores = np.where(steps > 0, scores - np.log(LEAST_RATIO_FOR_MORE) * (steps > 1), -1e300)
        best = scores.argmax(axis=1)
        return best, 1 - np.exp(scores.max(axis=1) - np.logaddexp.reduce(scores, axis=1))


def transitions(distance: Array, rate: float, leaving: float) -> Array:
    """The further apart two targets are, the more the second forgets the first's state."""
    fresh = np.array([rate, 1 - 2 * rate, rate])
    near = np.array([[1 - leaving, leaving, 0], fresh, [0, leaving, 1 - leaving]])
    return np.asarray(np.exp(-distance / MEAN_DISTANCE)[:, None, None] * (near - fresh) + fresh)


@helper
def _log_likelihood(row: Array, copies: float, counting: float, freedom: float, as_published: bool) -> float:
    """Negative binomial, without the term of the count alone."""
    count, expected, variance, ratio = float(row[0]), float(row[1]), float(row[2]), copies / float(row[3])
    if not copies and as_published:
        return count * math.log(PUBLISHED_EMPTY_MEAN) - PUBLISHED_EMPTY_MEAN
    by_counting = min(counting * expected, variance)
    if not copies:
        mean = EMPTY_SHARE * expected + PUBLISHED_EMPTY_MEAN
        variance = by_counting / expected * mean + mean**2
    else:
        mean, doubt = ratio * expected, 0.0 if as_published or ratio == 1 else RATIO_SD * expected
        variance = by_counting * ratio + (variance - by_counting) * ratio**2 + doubt**2
    size = mean**2 / max(variance - mean, 0.0099 * mean)
    of_size, of_count = math.log(size / (size + mean)), math.log(mean / (size + mean))
    score = math.lgamma(count + size) - math.lgamma(size) + size * of_size + count * of_count
    if freedom == math.inf:
        return score
    best = size * math.log(size / (size + count)) + (count * math.log(count / (size + count)) if count else 0.0)
    deviance = max(2 * (best - size * of_size - count * of_count), 0.0)
    return score + deviance / 2 - (freedom + 1) / 2 * math.log1p(deviance / freedom)


@kernel
def _emissions(columns: Array, counting: float, freedom: float, as_published: bool) -> Array:
    scores = np.empty((len(columns), 3))
    for target in range(len(columns)):
        row = columns[target]
        for state in range(3):
            step = state - NORMAL
            score = _log_likelihood(row, row[3] + step, counting, freedom, as_published)
            # A change of several copies matters only to a count that is past the first.
            if not as_published and row[3] + 2 * step >= 0 and (row[0] * row[3] / row[1] - row[3]) * step > 1:
                nearest = np.rint(row[0] * row[3] / row[1])
                copies = max(row[3] + 2, nearest) if step > 0 else min(row[3] - 2, nearest)
                further = _log_likelihood(row, copies, counting, freedom, as_published)
                score = np.logaddexp(score, further + math.log(SHARE_OF_TWO_COPIES))
            scores[target, state] = score
    return scores


@kernel
def _score_copies(
    columns: Array, spans: Array, highest: Array, scores: Array, counting: float, freedom: float, as_published: bool
) -> None:
    """Fill in `scores`, which is [span, copies], up to each span's `highest`."""
    for span in range(len(spans)):
        rows, top = columns[spans[span, 0] : spans[span, 1]], highest[span]
        # Except as published, the highest stands for any more too.
        most = top if as_published else max(top, np.median(rows[:, 0] * rows[:, 3] / rows[:, 1]))
        scores[span, : top + 1] = 0
        for row in rows:
            for copies in range(top + 1):
                own = float(copies if copies < top else most)
                scores[span, copies] += _log_likelihood(row, own, counting, freedom, as_published)
