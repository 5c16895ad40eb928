"""What chance alone does to a segment's ratio: the dispersion at each scale, and the paper's permutation test."""

import math
from collections.abc import Sequence

import numpy as np

from cnvlet.shared.arrays import SD_PER_MAD, Array, block_sums, divide
from cnvlet.shared.segment.bic import SCALES

FEWEST_DIFFERENCES = 150
FEWEST_READS = 10  # In a window; with fewer, differences are too coarse to measure.
UNMEASURED = 2.0  # That of read pairs counted as two reads.
PERMUTATIONS, MOST_DRAWN = 1000, 1024
OUTLIER_WINDOW, OUTLIER_SDS = 5, 3.5
LEAST_GROWTH, FASTEST_GROWTH = 1.3, 2.2
MOST_LOPSIDED = 4.6  # Upper over lower quartile, which for a normal distribution is 3.6.
# A lone bin this far from its neighbours is no artefact: by the first factor if it is this long, else by the second.
REAL_FACTOR_IF_LONG, LONG_BIN, REAL_FACTOR = 2.3, 50_000, 8
SEED = 1
PSEUDO_COUNT = 0.5


def dispersion_by_scale(stretches: Sequence[tuple[Array, Array]]) -> Array:
    """Variance over mean of 2 ** scale bins, from stretches of observed and expected reads.

    Differences between neighbouring windows are used, because in a tumour no level is known to be the normal one.
    """
    dispersion = np.full(SCALES, np.nan)
    for scale in range(SCALES):
        z, sizes = [np.empty(0)], [np.empty(0)]
        for observed, expected in stretches:
            whole = len(observed) >> scale << scale
            if whole >> scale >= 2:
                reads, means = block_sums(observed[:whole], 1 << scale), block_sums(expected[:whole], 1 << scale)
                both, share = reads[:-1] + reads[1:], means[:-1] / (means[:-1] + means[1:])
                z.append(((reads[:-1] - both * share) / np.sqrt(np.maximum(both, 1) * share * (1 - share)))[both > 0])
                sizes.append(means)
        every = np.abs(np.concatenate(z))
        if len(every) < FEWEST_DIFFERENCES:
            break
        if np.median(np.concatenate(sizes)) >= FEWEST_READS:
            low, median, high = np.quantile(every, [0.25, 0.5, 0.75])
            own = np.mean(every[every <= 3.5 * SD_PER_MAD * median] ** 2)
            # Once many windows straddle real changes, their differences are lopsided or grow faster than noise can.
            last = dispersion[scale - 1] if scale else np.nan
            if own > FASTEST_GROWTH * last or (high > MOST_LOPSIDED * low and own > LEAST_GROWTH * last):
                break
            dispersion[scale] = own
    measured = np.flatnonzero(~np.isnan(dispersion))
    if not len(measured):
        return np.full(SCALES, UNMEASURED)
    return np.maximum.accumulate(np.maximum(np.interp(np.arange(SCALES), measured, dispersion[measured]), 1))


def without_lone_outliers(observed: Array, expected: Array, dispersion: Array, bin_size: int) -> Array:
    """Bring bins that are far from all their near neighbours to their level, as is usual before segmenting a tumour."""
    from scipy.ndimage import median_filter  # Slow to import, and only tumours need it.

    smoothed, factor = observed.copy(), REAL_FACTOR_IF_LONG if bin_size >= LONG_BIN else REAL_FACTOR
    for lane in range(observed.shape[1]):
        ratios = divide(observed[:, lane], expected[:, lane])
        usual = median_filter(ratios, OUTLIER_WINDOW, mode="mirror") * expected[:, lane]
        is_outlier = np.abs(np.sqrt(observed[:, lane]) - np.sqrt(usual)) > OUTLIER_SDS * np.sqrt(dispersion[lane]) / 2
        is_outlier &= (observed[:, lane] < factor * usual) & (observed[:, lane] * factor > usual)
        smoothed[is_outlier, lane] = usual[is_outlier]
    return smoothed


def log2_ratio(observed: Array, expected: Array) -> Array:
    """Half a read on both sides keeps an empty segment finite."""
    return np.log2((observed + PSEUDO_COUNT) / (expected + PSEUDO_COUNT))


class Permutations:
    """The log2 ratios of M bins drawn at random from the genome, for each M, taken to be normally distributed."""

    def __init__(self, observed: Array, expected: Array) -> None:
        drawn = np.random.default_rng(SEED).integers(len(observed), size=(PERMUTATIONS, MOST_DRAWN))
        ratios = log2_ratio(observed[drawn].cumsum(axis=1, dtype=float), expected[drawn].cumsum(axis=1, dtype=float))
        self._mean, self._sd = ratios.mean(axis=0), np.maximum(ratios.std(axis=0), 1e-6)

    def p_values(self, log2: Array, bins: Array) -> Array:
        drawn = np.minimum(bins, MOST_DRAWN)
        sd = self._sd[drawn - 1] * np.sqrt(drawn / bins)
        return np.array([math.erfc(z / math.sqrt(2)) for z in np.abs(log2 - self._mean[drawn - 1]) / sd])
