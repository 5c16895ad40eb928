"""PSE-HMM: four states, whose emissions are the insert sizes and orientations of the pairs over each bin.

A pair is ordinary, stretched or everted. Each state mixes the three in shares of its own, which hold for the whole
genome; the mean and variance of the stretched and of the everted inserts belong to the bin.
"""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from cnvlet.shared.arrays import Array
from cnvlet.shared.jit import kernel
from cnvlet.shared.segment.hmm import Chain, Posterior, forward_backward, normalise_rows

STATES = DIPLOID, HETEROZYGOUS, HOMOZYGOUS, DUPLICATED = range(4)
ORDINARY, STRETCHED, EVERTED = range(3)
# The paper's starting shares. Its zeros would never move under EM, and one stray pair would rule a state out.
FIRST_SHARES = normalise_rows(np.array([[1, 0, 0], [0.5, 0.5, 0], [0, 1, 0], [0.5, 0, 0.5]]) + 1e-3)
# The starting values count as this many pairs, and this many CNVs, where the data have few.
PRIOR_PAIRS, PRIOR_CNVS = 200, 10
BASES_BETWEEN_CNVS, CNV_LENGTH = 100_000, 3000
MOST_ITERATIONS, TOLERANCE = 10, 1e-4
FURTHEST_ORDINARY, LEAST_LOG_DENSITY = 12, -460.0  # In standard deviations; and to keep odds finite.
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
    def before_fitting(cls, bin_size: int) -> PseModel:
        """A CNV is entered from the diploid state and left to it."""
        matrix = np.eye(len(STATES))
        matrix[DIPLOID, 1:] = min(bin_size / BASES_BETWEEN_CNVS, 0.01) / 3
        matrix[1:, DIPLOID] = min(bin_size / CNV_LENGTH, 0.3)
        return cls(FIRST_SHARES, normalise_rows(matrix)[None])

    def fitted(self, training: Sequence[Pairs]) -> PseModel:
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
        return fit.chain(self)


class LocalFit:
    """The position-specific Gaussians: one for each bin and kind of abnormal pair that occur together."""

    def __init__(self, pairs: Pairs) -> None:
        self._pairs = pairs
        self._group = 2 * pairs.bin + (pairs.kind == EVERTED)
        as_ordinary = np.exp(-0.5 * np.minimum(pairs.excess / pairs.sd, FURTHEST_ORDINARY) ** 2) / pairs.sd
        is_near = (pairs.kind == STRETCHED) & (pairs.excess < FURTHEST_ORDINARY * pairs.sd)
        self._as_ordinary = as_ordinary * is_near / np.sqrt(2 * np.pi)
        self._refit(np.ones(len(pairs.bin)))

    def chain(self, model: PseModel) -> Chain:
        pairs = self._pairs
        # An ordinary pair's density is the same in every state, and is left out.
        log_emissions = np.outer(pairs.ordinary, np.log(model.shares[:, ORDINARY]))
        _add_abnormal(pairs.bin, pairs.kind, self._log_abnormal, self._as_ordinary, model.shares, log_emissions)
        steps = np.zeros(len(log_emissions), np.uint8)
        return Chain(log_emissions.astype(np.float32), steps, model.transitions[0, DIPLOID])

    def improve(self, model: PseModel) -> tuple[Posterior, Array]:
        """One step of EM. Also returns the pairs expected of each state and kind."""
        pairs, posterior = self._pairs, forward_backward(self.chain(model), model.transitions)
        densities = self._log_abnormal, self._as_ordinary
        weights, counts = _share_out(pairs.bin, pairs.kind, *densities, model.shares, posterior.states)
        counts[:, ORDINARY] += pairs.ordinary @ posterior.states
        self._refit(weights + 1e-9)
        return posterior, counts

    def _refit(self, weights: Array) -> None:
        self._log_abnormal = _local_densities(self._group, self._pairs.excess, self._pairs.sd, weights)


@kernel
def _local_densities(group: Array, excess: Array, sd: Array, weights: Array) -> Array:
    """Each pair's log density under the Gaussian of its group."""
    sums = np.zeros((group.max() + 1 if len(group) else 0, 3))
    for pair in range(len(group)):
        sums[group[pair], 0] += weights[pair]
        sums[group[pair], 1] += weights[pair] * excess[pair]
    for pair in range(len(group)):
        sums[group[pair], 2] += weights[pair] * (excess[pair] - sums[group[pair], 1] / sums[group[pair], 0]) ** 2
    densities, last_variance, log_scale = np.empty(len(group)), np.zeros(len(sums)), np.empty(len(sums))
    for pair in range(len(group)):
        own = group[pair]
        members, total, squares = sums[own, 0], sums[own, 1], sums[own, 2]
        # The library's own variance counts as one more pair, so that a lone pair does not fit itself perfectly.
        variance = max((squares + sd[pair] ** 2) / (members + 1), sd[pair] ** 2)
        if variance != last_variance[own]:
            last_variance[own], log_scale[own] = variance, np.log(2 * np.pi * variance)
        densities[pair] = max(
            -0.5 * ((excess[pair] - total / members) ** 2 / variance + log_scale[own]), LEAST_LOG_DENSITY
        )
    return densities


@kernel
def _add_abnormal(bins: Array, kind: Array, log_abnormal: Array, ordinary: Array, shares: Array, scores: Array) -> None:
    log_shares = np.log(shares)
    for pair in range(len(bins)):
        # Most pairs are far too long to be ordinary.
        odds = ordinary[pair] * np.exp(-log_abnormal[pair]) if ordinary[pair] else 0.0
        for state in range(len(shares)):
            own = shares[state, kind[pair]]
            mixed = np.log(own + shares[state, ORDINARY] * odds) if odds else log_shares[state, kind[pair]]
            scores[bins[pair], state] += log_abnormal[pair] + mixed


@kernel
def _share_out(
    bins: Array, kind: Array, log_abnormal: Array, ordinary: Array, shares: Array, posterior: Array
) -> tuple[Array, Array]:
    """The probability that each pair is truly abnormal, and how many pairs each state has of each kind."""
    weights, counts = np.zeros(len(bins)), np.zeros(shares.shape)
    for pair in range(len(bins)):
        odds = ordinary[pair] * np.exp(-log_abnormal[pair]) if ordinary[pair] else 0.0
        for state in range(len(shares)):
            own, in_state = shares[state, kind[pair]], posterior[bins[pair], state]
            abnormal = in_state * own / (own + shares[state, ORDINARY] * odds) if odds else in_state
            weights[pair] += abnormal
            counts[state, kind[pair]] += abnormal
            counts[state, ORDINARY] += in_state - abnormal
    return weights, counts
