"""How far a sample's depth strays from the expected where there is no CNV, at each length."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from cnvlet.shared.arrays import SD_PER_MAD, Array, block_sums

WINDOW_BINS = 2 ** np.arange(9)
FEWEST_WINDOWS = 20
SCREENING_BINS = 32
LEAST_RELATIVE_SD = 0.025


@dataclass(frozen=True)
class Noise:
    """A window that expects m reads has variance `counting` * m + (`relative_sd` * m) ** 2."""

    lengths: Array
    counting: Array  # Rises from 1 to 2 with length, as a pair's two reads come to fall in one window.
    relative_sd: Array
    usual_mappability: float = 1.0  # The mean weight of a bin, which is lower for shorter reads.

    def dispersion(self, length: Array | float, reads: Array | float) -> Array:
        """Variance over mean."""
        at, known = np.log(np.maximum(length, 1)), np.log(self.lengths)
        dispersion: Array = np.interp(at, known, self.counting) + np.interp(at, known, self.relative_sd) ** 2 * reads
        return dispersion


def measure_noise(stretches: Sequence[tuple[Array, Array]], bin_size: int, mate_distance: int | None) -> Noise:
    """From stretches of well-mapped bins, each as observed and expected reads."""
    observed, expected = (np.concatenate(values) for values in zip(*stretches, strict=True))
    if len(observed) >= FEWEST_WINDOWS * SCREENING_BINS:
        # Steps between neighbours show the noise even if CNVs fill most of the stretches.
        z = _z_scores(observed, expected, SCREENING_BINS)
        is_near = np.abs(z) <= 4 * SD_PER_MAD * np.median(np.abs(np.diff(z))) / np.sqrt(2)
        is_quiet = np.repeat(is_near | (np.abs(z) <= np.quantile(np.abs(z), 0.1)), SCREENING_BINS)[: len(observed)]
        observed, expected = observed[is_quiet], expected[is_quiet]
    lengths = WINDOW_BINS * bin_size
    counting = np.ones(len(lengths)) if mate_distance is None else 1 + lengths / np.hypot(lengths, 1.5 * mate_distance)
    relative_sd = np.full(len(lengths), 2 * LEAST_RELATIVE_SD)
    for place, bins in enumerate(WINDOW_BINS[len(observed) // WINDOW_BINS >= FEWEST_WINDOWS]):
        z = _z_scores(observed, expected, bins)
        # Small counts are too coarse for the MAD itself, so it only sets which windows to leave out.
        dispersion = np.mean(z[np.abs(z) <= 4 * SD_PER_MAD * np.median(np.abs(z))] ** 2)
        excess = (dispersion - counting[place]) / (expected.mean() * bins)
        relative_sd[place:] = np.sqrt(max(excess, LEAST_RELATIVE_SD**2))
    return Noise(lengths, counting, relative_sd)


def _z_scores(observed: Array, expected: Array, bins: int) -> Array:
    means = block_sums(expected, bins)
    z: Array = (block_sums(observed, bins) - means) / np.sqrt(means)
    return z
