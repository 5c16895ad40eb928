"""Purity and ploidy: the pair under which a tumour's segments lie nearest to whole, and likely, copy numbers."""

from dataclasses import dataclass

import numpy as np
from scipy.ndimage import maximum_filter
from scipy.special import logsumexp

from cnvlet.shared.arrays import Array
from cnvlet.shared.jit import helper, kernel
from cnvlet.shared.tumor.allele_model import FRACTIONS

PURITIES = np.arange(1, 201) / 200
BASELINES = np.arange(0.8, 6.5, 0.02)  # The tumour's copies at a log2 ratio of zero.
MOST_COPIES = 12
# Rough shares of a tumour genome at each copy number: near diploid, near triploid, and after genome doubling.
COPY_PRIORS = np.array(
    [
        [0.05, 17, 60, 14, 5, 1.5, 0.8, 0.4, 0.3, 0.2, 0.2, 0.2, 0.2],
        [0.05, 5, 33, 38, 15, 5, 2, 0.8, 0.4, 0.3, 0.2, 0.2, 0.2],
        [0.05, 1, 18, 20, 42, 10, 5, 1.5, 1.2, 0.4, 0.3, 0.2, 0.2],
    ]
)
COPY_PRIORS /= COPY_PRIORS.sum(axis=1, keepdims=True)
KIND_PRIORS = np.log([0.6, 0.1, 0.3])
RATIO_SD = 0.012  # Even the longest segment's ratio is this uncertain.
# Subclonal segments and artefacts fit no whole number.
MISFIT_DENSITY = 0.1
# No tumour lives without any copy of this many bases, or of this share of its genome, and none has fewer than none.
LONGEST_EMPTY, MOST_EMPTY, IMPOSSIBLE = 15_000_000, 0.04, 1e-8
MISFIT_ALLELES = 0.01
# Segments are evidence by their length, as if the genome were this many independent pieces, and none more than a few.
PIECES, MOST_PIECES = 50, 4
MOST_SEGMENTS = 300


@dataclass(frozen=True)
class Evidence:
    """A row for each segment."""

    ratio: Array
    ratio_sd: Array
    copies: Array  # In normal cells.
    length: Array  # Well-mapped bases.
    allele_likelihoods: Array  # [segment, fraction]; zeros if it has too few SNVs.

    def rows(self, chosen: Array) -> Evidence:
        return Evidence(*(values[chosen] for values in vars(self).values()))


@dataclass(frozen=True)
class Solution:
    purity: float
    baseline: float
    ploidy: float
    log_score: float


def tumor_copies(evidence: Evidence, purity: float, baseline: float) -> Array:
    """Per tumour cell, not rounded."""
    copies: Array = evidence.copies * (evidence.ratio * (purity * baseline / 2 + 1 - purity) - (1 - purity)) / purity
    return copies


def mean_ploidy(evidence: Evidence, purity: Array | float, baseline: Array | float) -> Array:
    mean_ratio = np.average(np.minimum(evidence.ratio, 4), weights=evidence.length)
    return np.asarray(2 * (mean_ratio * (purity * baseline / 2 + 1 - purity) - (1 - purity)) / purity)


def score_grid(evidence: Evidence, purities: Array) -> Array:
    """Log scores as [kind of tumour, purity, baseline]."""
    longest = evidence.rows(np.argsort(-evidence.length, kind="stable")[:MOST_SEGMENTS])
    weights = np.minimum(PIECES * longest.length / evidence.length.sum(), MOST_PIECES)
    is_vital = longest.length > min(LONGEST_EMPTY, MOST_EMPTY * evidence.length.sum())
    likelihoods = np.exp(longest.allele_likelihoods)
    scores = _score_grid(longest.ratio, _total_sd(longest), likelihoods, weights, is_vital, purities, BASELINES)
    return scores + KIND_PRIORS[:, None, None]


def local_optima(evidence: Evidence, scores: Array, purities: Array) -> list[Solution]:
    """The best first."""
    total = logsumexp(scores, axis=0)
    peaks = np.argwhere((total == maximum_filter(total, (21, 21), mode="nearest")) & np.isfinite(total))
    solutions = [
        Solution(
            float(purities[row]), float(BASELINES[column]),
            float(mean_ploidy(evidence, purities[row], BASELINES[column])),
            float(total[row, column]),
        )
        for row, column in peaks
    ]  # fmt: skip
    return sorted(solutions, key=lambda solution: -solution.log_score)


def minor_copies(evidence: Evidence, copies: Array, purity: float) -> Array:
    """The likeliest copies of the rarer allele, or -1 where the SNVs cannot tell."""
    minor = np.arange(max(int(copies.max(initial=0)), 0) // 2 + 2).clip(None, MOST_COPIES)
    fraction = (purity * minor + 1 - purity) / np.maximum(purity * copies + 2 * (1 - purity), 1e-9)[:, None]
    steps = np.rint(fraction.clip(0, 0.5) / FRACTIONS[1]).astype(np.intp)
    scores = np.take_along_axis(evidence.allele_likelihoods, steps, axis=1)
    scores[minor > copies[:, None] // 2] = -np.inf
    second, best = np.sort(scores, axis=1)[:, -2:].T
    is_known = (best - second > 2) & (evidence.copies == 2)
    return np.where(is_known | (copies <= 1), scores.argmax(axis=1), -1)


def _total_sd(evidence: Evidence) -> Array:
    sd: Array = np.hypot(evidence.ratio_sd, RATIO_SD * np.maximum(evidence.ratio, 1))
    return sd


@helper
def _allele_fit(likelihoods: Array, segment: int, copies: int, purity: float) -> float:
    """Averaged over the ways to split the copies. An even split, or nearly, is the commonest."""
    total = weights = 0.0
    for minor in range(copies // 2 + 1):
        weight = 1.0 if minor == copies // 2 else 0.5 if copies == 2 or minor else 0.25
        fraction = (purity * minor + 1 - purity) / max(purity * copies + 2 * (1 - purity), 1e-9)
        total += weight * likelihoods[segment, int(min(fraction, 0.5) / 0.5 * (likelihoods.shape[1] - 1) + 0.5)]
        weights += weight
    return total / weights + MISFIT_ALLELES


@kernel
def _score_grid(
    ratio: Array, sd: Array, likelihoods: Array, weights: Array, is_vital: Array, purities: Array, baselines: Array
) -> Array:
    kinds = len(COPY_PRIORS)
    scores, density = np.zeros((kinds, len(purities), len(baselines))), np.empty(kinds)
    alleles = np.empty(MOST_COPIES + 1)
    for row, purity in enumerate(purities):
        for segment in range(len(ratio)):
            for copies in range(MOST_COPIES + 1):
                alleles[copies] = _allele_fit(likelihoods, segment, copies, purity)
            misfit = MISFIT_DENSITY * likelihoods[segment].mean()
            for column, baseline in enumerate(baselines):
                scale = purity * baseline + 2 * (1 - purity)
                for kind in range(kinds):
                    density[kind] = misfit
                for copies in range(MOST_COPIES + 1):
                    z = (ratio[segment] - (purity * copies + 2 * (1 - purity)) / scale) / sd[segment]
                    if abs(z) < 6:
                        fit = np.exp(-z * z / 2) / (sd[segment] * np.sqrt(2 * np.pi)) * alleles[copies]
                        for kind in range(kinds):
                            density[kind] += COPY_PRIORS[kind, copies] * fit
                most_copies = ((ratio[segment] + 3 * sd[segment]) * scale - 2 * (1 - purity)) / purity
                is_impossible = most_copies < (0.5 if is_vital[segment] else -0.2)
                cost = np.log(IMPOSSIBLE) * is_impossible * max(weights[segment], 1.0 * is_vital[segment])
                for kind in range(kinds):
                    scores[kind, row, column] += weights[segment] * np.log(density[kind]) + cost
    return scores
