"""PSE-HMM: four states, whose emissions are the insert sizes and orientations of the pairs over each bin.

A pair is ordinary, stretched or everted. Each state mixes the three in shares of its own, which hold for the whole
genome; the mean and variance of the stretched and of the everted inserts belong to the bin.
"""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from cnvlet.shared.arrays import Array
from cnvlet.shared.segment.hmm import Chain, Posterior, forward_backward, normalise_rows

STATES = DIPLOID, HETEROZYGOUS, HOMOZYGOUS, DUPLICATED = range(4)
ORDINARY, STRETCHED, EVERTED = range(3)
# The paper's starting shares. Its zeros would never move under EM, and one stray pair would rule a state out.
FIRST_SHARES = normalise_rows(np.array([[1, 0, 0], [0.5, 0.5, 0], [0, 1, 0], [0.5, 0, 0.5]]) + 1e-3)
# The starting values count as this many pairs, and this many CNVs, where the data have few.
PRIOR_PAIRS, PRIOR_CNVS = 200, 10
BASES_BETWEEN_CNVS, CNV_LENGTH = 100_000, 3000
MOST_ITERATIONS, TOLERANCE = 10, 1e-4
LOCAL_ITERATIONS = 2


@dataclass(frozen=True)
class Pairs:
    """The pairs over some consecutive bins. An abnormal pair is listed once for each bin that it spans."""

    ordinary: Array  # How many, for each bin.
    bin: Array
    kind: Array
    excess: Array  # Its apparent insert less its library's mean.
    sd: Array  # Its library's.


@dataclass(frozen=True)
class PseModel:
    shares: Array  # [state, kind of pair]
    transitions: Array  # [1, from, to]

    @classmethod
    def before_fitting(cls, bin_size: int) -> "PseModel":
        """A CNV is entered from the diploid state and left to it."""
        matrix = np.eye(len(STATES))
        matrix[DIPLOID, 1:] = min(bin_size / BASES_BETWEEN_CNVS, 0.01) / 3
        matrix[1:, DIPLOID] = min(bin_size / CNV_LENGTH, 0.3)
        return cls(FIRST_SHARES, normalise_rows(matrix)[None])

    def fitted(self, training: Sequence[Pairs]) -> "PseModel":
        """By EM, from this model's values."""
        prior_moves = PRIOR_CNVS * self.transitions / (1 - np.diagonal(self.transitions[0]))[:, None]
        model, last, fits = self, -np.inf, [LocalFit(pairs) for pairs in training]
        for _ in range(MOST_ITERATIONS if fits else 0):
            posteriors, counts = zip(*(fit.improve(model) for fit in fits), strict=True)
            model = PseModel(
                normalise_rows(np.sum(counts, axis=0) + PRIOR_PAIRS * self.shares),
                normalise_rows(np.sum([own.transition_counts for own in posteriors], axis=0) + prior_moves),
            )
            total = sum(own.log_likelihood for own in posteriors)
            if total - last < TOLERANCE * sum(len(pairs.ordinary) for pairs in training):
                break
            last = total
        return model

    def chain_of(self, pairs: Pairs) -> Chain:
        """With the bins' own means and variances fitted."""
        fit = LocalFit(pairs)
        for _ in range(LOCAL_ITERATIONS):
            fit.improve(self)
        return fit.chain(self)[0]


class LocalFit:
    """The position-specific Gaussians: one for each bin and kind of abnormal pair that occur together."""

    def __init__(self, pairs: Pairs) -> None:
        self._pairs = pairs
        self._group = np.unique(2 * pairs.bin + (pairs.kind == EVERTED), return_inverse=True)[1]
        self._as_ordinary = _density(pairs.excess, 0, pairs.sd**2) * (pairs.kind == STRETCHED)
        self._refit(np.ones(len(pairs.bin)))

    def chain(self, model: PseModel) -> tuple[Chain, Array]:
        """And, for each abnormal pair and state, the probability that it is truly abnormal."""
        pairs = self._pairs
        abnormal = model.shares[:, pairs.kind].T * self._as_abnormal[:, None]
        total = abnormal + model.shares[:, ORDINARY] * self._as_ordinary[:, None]
        # An ordinary pair's density is the same in every state, and is left out.
        log_emissions = np.outer(pairs.ordinary, np.log(model.shares[:, ORDINARY]))
        for state in STATES:
            log_emissions[:, state] += np.bincount(pairs.bin, np.log(total[:, state]), len(log_emissions))
        steps = np.zeros(len(log_emissions), np.uint8)
        return Chain(log_emissions.astype(np.float32), steps, model.transitions[0, DIPLOID]), abnormal / total

    def improve(self, model: PseModel) -> tuple[Posterior, Array]:
        """One step of EM. Also returns the pairs expected of each state and kind."""
        pairs, (chain, is_abnormal) = self._pairs, self.chain(model)
        posterior = forward_backward(chain, model.transitions)
        in_state = posterior.states[pairs.bin]
        abnormal = in_state * is_abnormal
        counts = [pairs.ordinary @ posterior.states + (in_state - abnormal).sum(axis=0)]
        counts += [abnormal[pairs.kind == kind].sum(axis=0) for kind in (STRETCHED, EVERTED)]
        self._refit(abnormal.sum(axis=1) + 1e-9)
        return posterior, np.column_stack(counts)

    def _refit(self, weights: Array) -> None:
        def totals(values: Array) -> Array:
            return np.bincount(self._group, weights * values)[self._group]

        excess, members = self._pairs.excess, totals(np.ones(len(weights)))
        mean = totals(excess) / members
        # The library's own variance counts as one more pair, so that a lone pair does not fit itself perfectly.
        variance = (totals((excess - mean) ** 2) + self._pairs.sd**2) / (members + 1)
        self._as_abnormal = np.maximum(_density(excess, mean, np.maximum(variance, self._pairs.sd**2)), 1e-200)


def _density(values: Array, mean: Array | float, variance: Array) -> Array:
    density: Array = np.exp(-((values - mean) ** 2) / (2 * variance)) / np.sqrt(2 * np.pi * variance)
    return density
