"""A sample's expected counts, as a weighted sum of its references' and a curve in GC content.

The weights may be negative, so they undo every batch factor that the references show, also for a sample that lies
beyond them all. They are pulled towards the nearest references by as much as predicts held-out targets best.
"""

from dataclasses import dataclass

import numpy as np
from scipy.ndimage import median_filter

from cnvlet.shared.arrays import SD_PER_MAD, Array
from cnvlet.shared.exome.levels import NO_CHANGE, Ratios
from cnvlet.shared.formats.targets import Targets
from cnvlet.shared.jit import kernel

UNIT = 4096  # Of relative depth, which is kept in 16 bits.
MOST_FITTED, MOST_FOR_LEVEL = 6000, 1000
KNOTS = 5
PULLS = 10.0 ** np.array([1, 1.7, 2.4, 3.1, 4])
CURVE_SD = 0.1
ROUNDS = 2
NEIGHBOURS, LEAST_SD = 7, 0.02
LEAST_SHARE = 0.03
LEAST_READS_TO_FIT = 10


@dataclass(frozen=True)
class Prediction:
    expected: Array
    sampling: Array  # The relative variance that Poisson noise gives the count and the prediction together.


class Predictor:
    """`profile` is each target's usual count for two copies; relative depths are counts over it, for a size of one."""

    def __init__(self, targets: Targets, profile: Array) -> None:
        self.profile = profile
        usable = np.flatnonzero(profile >= min(LEAST_READS_TO_FIT, profile.max() / 2))
        self.fitted = usable[np.unique(np.linspace(0, len(usable) - 1, MOST_FITTED).astype(np.int64))]
        covariates = [np.log(targets.end - targets.start), *([] if targets.gc is None else [targets.gc])]
        self._curves = np.vstack([_hats(own) for own in covariates]).astype(np.float32)

    def size_of(self, count: Array, copies: Array, relative: Array | float) -> float:
        """`relative` is for the fitted targets."""
        own = copies[self.fitted]
        usual = (self.profile[self.fitted] * relative * own / 2)[own > 0]
        ratios = count[self.fitted][own > 0] / usual
        rough = float(np.quantile(ratios, 0.75)) if len(ratios) else 0
        if not rough:
            return 0
        some = slice(None, None, len(ratios) // MOST_FOR_LEVEL + 1)
        smooth, sd = _smoothed(ratios / rough)
        return rough * float(Ratios.of(smooth[some], np.full(len(smooth[some]), sd), own[own > 0][some]).normal_level())

    def predict(
        self,
        count: Array,
        copies: Array,
        relative: Array,
        references: Array,
        distances: Array,
        sizes: Array,
        left_out: Array,
    ) -> Prediction:
        """`relative` is [sample, target] in UNITs. The targets `left_out` have CNVs, and teach nothing."""
        rows = self.fitted
        prior = 1 / (distances + 1e-9) ** 2
        prior /= prior.sum()
        theirs = relative[np.ix_(references, rows)].astype(np.float64) / UNIT
        start = np.maximum(prior @ theirs, LEAST_SHARE)
        teaching = copies.copy()
        teaching[left_out] = 0
        teaching = teaching if 4 * np.count_nonzero(teaching[rows]) >= np.count_nonzero(copies[rows]) else copies
        size = self.size_of(count, teaching, start) or 1e-9
        usual = size * self.profile[rows] * np.maximum(copies[rows], 1) / 2
        own = count[rows] / usual
        design = np.vstack([theirs - start, self._curves[:, rows] * start, (copies[rows] == 1) * start]).T
        weights, held_out = _fit(design, own - start, start, usual, teaching[rows], len(references))

        of_references, of_curves, of_single = np.split(weights, [len(references), -1])
        shares = prior * (1 - of_references.sum()) + of_references
        bend = of_curves.astype(np.float32) @ self._curves + of_single * (copies == 1)
        predicted = _weighted_sum(relative, references, np.stack([shares, prior]).astype(np.float32) / UNIT, bend)
        predicted[rows] = start + held_out
        predicted = np.maximum(predicted, LEAST_SHARE) * self.profile
        expected = size * predicted * copies / 2
        with np.errstate(divide="ignore"):
            sampling = 1 / expected + (shares**2 @ (1 / sizes[references])) / predicted
        return Prediction(expected, np.where(expected > 0, sampling, 1))


def _hats(values: Array) -> Array:
    """[knot, target]: a broken line's parts, with its knots at quantiles."""
    knots = np.unique(np.quantile(values, [0.005, *np.linspace(0.1, 0.9, KNOTS - 2), 0.995]))
    return np.array([np.interp(values, knots, own) for own in np.eye(len(knots))])


def _step_noise(ratios: Array) -> float:
    """From the steps between neighbours, which a long CNV does not widen."""
    steps = np.abs(np.diff(np.log(ratios + 0.01)))
    return float(SD_PER_MAD * np.median(steps) / np.sqrt(2)) if len(steps) else 0.0


def _smoothed(ratios: Array) -> tuple[Array, float]:
    """A running median, which shows a long CNV apart from noise; and its relative sd."""
    return median_filter(ratios, NEIGHBOURS, mode="mirror"), 0.5 * _step_noise(ratios[ratios > 0.1]) + LEAST_SD


def _fit(design: Array, wanted: Array, start: Array, usual: Array, copies: Array, pulled: int) -> tuple[Array, Array]:
    """The weights, and each target's prediction from the others alone."""
    weights, held_out = np.zeros(design.shape[1]), np.zeros(len(wanted))
    is_pulled, pull = np.arange(design.shape[1]) < pulled, None
    for _ in range(ROUNDS):
        level = np.maximum(start + held_out, LEAST_SHARE)
        ratios = (wanted + start) / level
        counting = 1 / (usual * level)
        variance = counting + max(_step_noise(ratios[copies > 0]) ** 2 - np.median(counting), 0)
        trust = Ratios.of(ratios, 1.2 * np.sqrt(variance), copies).posterior(1.0)[:, NO_CHANGE] / (variance * level**2)
        smooth, sd = _smoothed(ratios)
        trust *= Ratios.of(smooth, np.full(len(smooth), sd), copies).posterior(1.0)[:, NO_CHANGE]
        weighted = design.T * trust
        gram, moment, best = weighted @ design, weighted @ wanted, np.inf
        for tried in PULLS if pull is None else [pull]:
            inverse = np.linalg.inv(gram + np.diag(np.where(is_pulled, tried, CURVE_SD**-2)))
            leverage = np.einsum("ij,ji->i", design @ inverse, weighted)
            predicted = (design @ (inverse @ moment) - leverage * wanted) / (1 - leverage)
            if (error := trust @ (wanted - predicted) ** 2) < best:
                best, pull, weights, held_out = error, tried, inverse @ moment, predicted
    return weights, held_out


@kernel
def _weighted_sum(relative: Array, references: Array, weights: Array, bend: Array) -> Array:
    """The sum by the first row of `weights`, and `bend` times the sum by the second."""
    first, second = np.zeros(relative.shape[1], np.float32), np.zeros(relative.shape[1], np.float32)
    for place in range(len(references)):
        row, one, other = relative[references[place]], weights[0, place], weights[1, place]
        for target in range(len(row)):
            first[target] += one * np.float32(row[target])
            second[target] += other * np.float32(row[target])
    total: Array = first + bend * second
    return total
