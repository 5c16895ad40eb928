"""How far counts stray from their predictions: by depth and GC content, by target, by sample, and in the tails."""

from dataclasses import dataclass

import numpy as np
from scipy.optimize import nnls
from scipy.special import gammaln, polygamma

from cnvlet.shared.arrays import SD_PER_MAD, Array

LARGEST_SQUARE = 12.0  # Of a z score, so that a rare CNV does not make its target look noisy.
MEDIAN_SQUARE = 0.455
DOUBT_IN_TARGETS = 30  # A sample's own noise is believed as if it had this many more targets of the usual.
# Most targets are about as noisy as the trend says. These few may be anything.
ODD_SHARE, ODD_FREEDOM, ODD_RATIO = 0.02, 2.0, 3.0
LEAST_FREEDOM, MOST_FREEDOM = 4.0, 60.0
FREEDOMS = (3, 4, 6, 8, 12, 18, 27, 40, 60, 100)
SCALES = np.geomspace(0.5, 1.5, 45)
MOST_WAVE = 1.3  # What waves may add to the variance that neighbours show.
CNV_DENSITY = 2e-4  # Per unit of z.


def residuals(count: Array, expected: Array) -> Array:
    """Relative, on the square-root scale."""
    return np.asarray(2 * (np.sqrt((count + np.float32(0.375)) / (expected + np.float32(0.375))) - 1))


@dataclass(frozen=True)
class Trend:
    """Relative variance is `counting` times that of Poisson sampling, and `rest`. Both reads of a pair count."""

    counting: float
    rest: Array  # For each target.

    @classmethod
    def fit(cls, squares: Array, sampling: Array, rows: Array, gc: Array | None, targets: int) -> Trend:
        """`squares` and `sampling` are [sample, one of `rows`]; the first is NaN where nothing was assessed."""
        away = np.zeros(targets) if gc is None else gc - np.median(gc)
        terms = np.column_stack([np.ones(targets), np.maximum(away, 0) ** 2, np.minimum(away, 0) ** 2])
        is_known = ~np.isnan(squares)
        design = np.column_stack([sampling[is_known], terms[rows[is_known.nonzero()[1]]]])
        squares = squares[is_known]
        variance = design[:, 0] * max(float(np.median(squares / design[:, 0])) / MEDIAN_SQUARE, 1)
        for _ in range(3):
            weights = nnls(design / variance[:, None], np.minimum(squares / variance, LARGEST_SQUARE))[0]
            weights[0] = max(weights[0], 1)
            variance = design @ weights
        return cls(float(weights[0]), (terms @ weights[1:]).astype(np.float32))

    def variance(self, sampling: Array) -> Array:
        return self.counting * sampling + self.rest


def sample_scale(squares: Array) -> float:
    """Of one sample's squared z scores."""
    scale = max(float(np.median(squares)) / MEDIAN_SQUARE, 0.1) if len(squares) else 1.0
    total = float(np.minimum(squares, LARGEST_SQUARE * scale).sum())
    return (total + DOUBT_IN_TARGETS) / (len(squares) + DOUBT_IN_TARGETS)


def scale_despite_cnvs(off: Array, variance: Array) -> float:
    """For a sample whose CNVs are not known yet. However long one is, it widens only two steps between neighbours."""
    steps = np.diff(off) ** 2 / (variance[1:] + variance[:-1])
    return min(sample_scale(off**2 / variance), MOST_WAVE * sample_scale(steps))


def prior_freedom(totals: Array, members: Array) -> float:
    """How alike the targets' own variances are, beyond chance: as many samples' worth as the trend is to count."""
    is_known = members >= max(members.max(initial=0) / 2, 2)
    if not is_known.any():
        return MOST_FREEDOM
    logs = np.log(totals[is_known] / members[is_known] + 1e-3)
    spread = (SD_PER_MAD * np.median(np.abs(logs - np.median(logs)))) ** 2
    excess = spread - float(polygamma(1, np.median(members[is_known]) / 2))
    return float(np.clip(2 / max(excess, 1e-9), LEAST_FREEDOM, MOST_FREEDOM))


def target_ratios(totals: Array, members: Array, freedom: float) -> Array:
    """Each target's variance over the trend's, from the sum of its references' squared z scores."""
    counts = np.arange(members.max(initial=0) + 1)
    scores, ratios = [], []
    for share, own, ratio in ((1 - ODD_SHARE, freedom, 1.0), (ODD_SHARE, ODD_FREEDOM, ODD_RATIO)):
        constant = np.log(share) + gammaln((own + counts) / 2) - gammaln(own / 2) + own / 2 * np.log(own * ratio)
        scores.append(constant[members] - (own + members) / 2 * np.log(own * ratio + totals))
        ratios.append((own * ratio + totals) / (own + members))
    is_odd = 1 / (1 + np.exp(np.minimum(scores[0] - scores[1], 50)))
    return np.asarray(ratios[0] + is_odd * np.maximum(ratios[1] - ratios[0], 0))


def fit_tails(z: Array) -> tuple[float, float]:
    """The degrees of freedom and the variance of the Student's t that fits best, beside a few real CNVs."""
    seen, edges = np.histogram(np.abs(z), 80, (0, 8))
    middles = (edges[1:] + edges[:-1]) / 2
    freedom, scale = np.array(FREEDOMS, float)[:, None, None], SCALES[:, None]
    constant = gammaln((freedom + 1) / 2) - gammaln(freedom / 2) - np.log(np.pi * freedom * scale) / 2
    density = np.exp(constant - (freedom + 1) / 2 * np.log1p(middles**2 / (freedom * scale)))
    # Few targets cannot show light tails, so a tie goes to the middle.
    scores = np.log(density + CNV_DENSITY) @ seen - np.log(freedom[:, 0] / 15) ** 2
    best = np.unravel_index(scores.argmax(), scores.shape)
    return float(FREEDOMS[best[0]]), float(SCALES[best[1]])
