"""ERDS's paired HMM: the copy number of each bin, from its depth and its heterozygous SNVs."""

from collections.abc import Mapping

import numpy as np

from cnvlet.shared.arrays import Array
from cnvlet.shared.depth.likelihood import STRAY_COPIES, poisson_score
from cnvlet.shared.depth.profile import Profile
from cnvlet.shared.jit import kernel
from cnvlet.shared.segment.hmm import Chain, baum_welch, normalise_rows, viterbi
from cnvlet.shared.segment.sample_depth import SampleDepth

HIGHEST_STATE = 6  # It stands for that many copies or more.
# Where Baum-Welch starts, and what holds it where data are few.
BASES_BETWEEN_CNVS = 500_000
CNV_LENGTH = 5000
PRIOR_CNVS = 20
MOST_ITERATIONS = 5
MOST_PER_BIN = 6.0  # In log likelihood, so that one odd bin cannot start or break a call.
MOST_SNVS_PER_BIN = 2  # More in one bin are a sign of mismapped reads, not of two copies.


class ErdsModel:
    """One transition matrix serves each background copy number, which is that matrix's normal state."""

    def __init__(self, depth: SampleDepth, het_snvs: Mapping[str, Array]) -> None:
        self._depth, self._het_snvs = depth, het_snvs
        expected = depth.table.header.facts["expected_copies"]
        self._states = max(HIGHEST_STATE, max([expected["ploidy"], *expected["contigs"].values()]) + 4) + 1
        self._first_matrices = self._matrices_before_fitting()
        self.matrices = self._first_matrices
        if depth.stretches:
            chains = [self.chain(stretch) for stretch in depth.stretches]
            self.matrices = baum_welch(chains, self.matrices, self._reestimate, MOST_ITERATIONS, tolerance=1e-4)

    def copy_numbers(self, profile: Profile) -> Array:
        """The likeliest state of each bin. The highest state stands for any background above it."""
        path = viterbi(self.chain(profile), self.matrices)
        return np.where(path == self._states - 1, np.maximum(path, profile.background), path)

    def chain(self, profile: Profile) -> Chain:
        positions = self._het_snvs.get(profile.contig, np.empty((0, 3), np.int64))[:, 0]
        rows = profile.bin_at(positions)
        rows = rows[(profile.start[rows] <= positions) & (positions < profile.end[rows])]
        snvs = np.bincount(rows, minlength=len(profile))
        if not self._depth.as_published:
            snvs = np.minimum(snvs, MOST_SNVS_PER_BIN * max(self._depth.bin_size // 200, 1))
        normal = np.minimum(profile.background, self._states - 1)
        log_emissions = np.empty((len(profile), self._states), np.float32)
        limit = np.inf if self._depth.as_published else MOST_PER_BIN * max(self._depth.bin_size / 200, 1) ** 0.5
        _emit(
            profile.count,
            profile.per_copy,
            profile.weight,
            snvs,
            normal,
            self._depth.dispersion(profile),
            limit,
            log_emissions,
        )
        return Chain(log_emissions, normal, self._first_matrices[normal[0], normal[0]])

    def _matrices_before_fitting(self) -> Array:
        enter = min(self._depth.bin_size / BASES_BETWEEN_CNVS, 1e-3)
        leave = min(self._depth.bin_size / CNV_LENGTH, 0.2)
        states = np.arange(self._states)
        matrices = np.empty((self._states,) * 3)
        for normal, matrix in enumerate(matrices):
            matrix[:] = enter * 0.3 ** np.abs(states - normal)
            matrix[:, normal] = leave
            np.fill_diagonal(matrix, 1)
        return normalise_rows(matrices)

    def _reestimate(self, counts: Array) -> Array:
        leaving = 1 - np.diagonal(self._first_matrices, axis1=1, axis2=2)[..., None]
        prior_cnvs = 1e-6 if self._depth.as_published else PRIOR_CNVS
        return normalise_rows(counts + prior_cnvs * self._first_matrices / leaving)


@kernel
def _emit(
    count: Array,
    per_copy: Array,
    weight: Array,
    snvs: Array,
    normal: Array,
    dispersion: float,
    limit: float,
    log_emissions: Array,
) -> None:
    states = log_emissions.shape[1]
    levels, log_levels, scores = np.empty(states), np.empty(states), np.empty(states)
    for state in range(states):
        levels[state] = max(state, STRAY_COPIES)
        log_levels[state] = np.log(levels[state])
    for row in range(len(count)):
        best, power = -np.inf, weight[row] / dispersion
        reads = min(count[row], per_copy[row] * (states + 1))  # The last state is open-ended.
        for state in range(states):
            scores[state] = power * poisson_score(reads, per_copy[row], levels[state], log_levels[state])
            best = max(best, scores[state])
        for state in range(states):
            log_emissions[row, state] = max(scores[state] - best, -limit)
        if snvs[row]:
            # The paper's 10 ** (copies - 3 - SNVs) against about 1/10 for the other states.
            for state in range(min(2, normal[row])):
                log_emissions[row, state] += weight[row] * np.log(10.0) * (state - 2 - snvs[row] + (normal[row] < 2))
