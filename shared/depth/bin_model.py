"""BIC-seq2's refinement: smooth curves through what a first model leaves of each bin's dependence on its sequence."""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np
from scipy.ndimage import median_filter

from cnvlet.shared.arrays import SD_PER_MAD, Array, divide, runs
from cnvlet.shared.depth.sequence import WIDE_GC
from cnvlet.shared.depth.splines import Spline, fit_poisson

STEPS = 200  # Covariates are shares, and are tabulated this finely.
GRID = np.arange(STEPS + 1) / STEPS
ROUNDS = 5
READS_PER_BLOCK = 300
FEWEST_BLOCKS_PER_LEVEL = 31
# Wide covariates change slowly, so neighbouring bins tell little apart about them.
WIDE_DISPERSION = 5
MOST_SDS = 3.5
LOWEST_LEVEL = 0.15


@dataclass(frozen=True)
class BinModel:
    factors: dict[str, Array]  # For each covariate, at each value of GRID.

    def factor(self, covariates: Mapping[str, Array]) -> Array:
        product: Array = np.prod([factors[_step(covariates[name])] for name, factors in self.factors.items()], axis=0)
        return product


def fit_bin_models(
    counts: Array, expected: Array, covariates: Mapping[str, Array], parts: Array, neighbourhood: float
) -> tuple[list[BinModel], Array]:
    """A model for each row of `counts` and `expected` ([lane, bin]), and which bins were fit for the purpose.

    A bin's copy number is unknown, in a tumour most of all, so its neighbours in the same one of `parts` stand in:
    as many as make up the share `neighbourhood` of all bins.
    """
    steps = {name: _step(values) for name, values in covariates.items()}
    factors = [{name: np.ones(len(GRID)) for name in covariates} for _ in counts]
    fitted = expected * (counts.sum(axis=1) / expected.sum(axis=1))[:, None]
    first = next(iter(covariates))
    for lane, scale in enumerate(counts.sum(axis=1) / expected.sum(axis=1)):
        factors[lane][first] *= scale
    for round_number in range(ROUNDS):
        level, dispersion = _local_level(
            counts.sum(axis=0), fitted.sum(axis=0), parts, neighbourhood, is_rough=round_number == 0
        )
        kept = level > 0
        for lane, own in enumerate(factors):
            for name, step in steps.items() if counts[lane].any() else ():  # A header may declare an unused library.
                without = fitted[lane] / own[name][step]
                reads, exposure = (np.bincount(step, row * kept, len(GRID)) for row in (counts[lane], without * level))
                own[name] = _smooth_ratio(reads, exposure, dispersion * (WIDE_DISPERSION if name in WIDE_GC else 1))
                fitted[lane] = without * own[name][step]
    return [BinModel(own) for own in factors], level


def _step(values: Array) -> Array:
    return np.asarray(np.rint(values * STEPS), np.intp).clip(0, STEPS)


def _smooth_ratio(reads: Array, exposure: Array, dispersion: float) -> Array:
    seen = exposure > 0
    spline = Spline(*np.quantile(GRID, [1e-4, 1 - 1e-4], weights=exposure, method="inverted_cdf"))
    basis = spline.basis(GRID)
    coefficients = fit_poisson(
        basis[seen], reads[seen], exposure[seen], spline.roughness(), np.zeros(spline.size), dispersion
    )
    ratio: Array = np.exp(basis @ coefficients)
    return ratio


def _local_level(
    counts: Array, fitted: Array, parts: Array, neighbourhood: float, is_rough: bool
) -> tuple[Array, float]:
    """Each bin's depth relative to the typical, or zero where a short CNV departs from it; and the dispersion."""
    size = int(np.clip(READS_PER_BLOCK / np.median(fitted), 1, max(len(counts) // 200, 1)))
    blocks = [np.arange(first, stop, size) for first, stop in runs(parts)]
    firsts = np.concatenate(blocks)
    reads, means = np.add.reduceat(counts, firsts), np.add.reduceat(fitted, firsts)
    window = max(int(len(firsts) * neighbourhood), FEWEST_BLOCKS_PER_LEVEL) | 1
    ratios = np.split(divide(reads, means), np.cumsum([len(own) for own in blocks])[:-1])
    level = np.concatenate(
        [
            median_filter(own, window, mode="mirror") if len(own) > window else np.full(len(own), np.median(own))
            for own in ratios
        ]
    )
    typical = np.median(level[level > 0])
    z = divide(reads - level * means, np.sqrt(level * means))
    is_kept = level > LOWEST_LEVEL * typical
    sd = max(SD_PER_MAD * float(np.median(np.abs(z[is_kept]))), 1.0)
    # Before any curve is fitted, the extremes of GC content look like CNVs.
    is_kept &= z < 3 * MOST_SDS * sd if is_rough else np.abs(z) < MOST_SDS * sd
    return np.repeat(level * is_kept / typical, np.diff(firsts, append=len(counts))), sd**2
