"""ERDS's GC model: in each GC class, counts are a mixture of Poisson distributions, one for each copy number."""

from dataclasses import dataclass

import numpy as np

from cnvlet.shared.arrays import Array, divide

CLASSES = 101
# Depth relative to normal. No copies would be 0, which one stray read would rule out.
LEVELS = np.array([0.02, 0.5, 1.0, 1.5, 2.0])
NORMAL = 2
FIRST_SHARES = np.array([0.005, 0.02, 0.95, 0.02, 0.005])
FEWEST_FOR_EM = 200
READS_PER_ESTIMATE = 10_000
LOWEST_RATE = 0.02
MOST_ITERATIONS = 50
TOLERANCE = 1e-4


@dataclass(frozen=True)
class GcCurve:
    """Expected reads per base of one copy, for each GC percentage."""

    rates: Array
    interpolate: bool = True

    def at(self, gc: Array) -> Array:
        return np.interp(100 * gc, np.arange(CLASSES), self.rates) if self.interpolate else self.rates[gc_class(gc)]


def gc_class(gc: Array) -> Array:
    return np.asarray(np.rint(100 * gc), np.intp)


def fit_curve(gc: Array, counts: Array, exposure: Array) -> GcCurve:
    """`exposure` is each bin's bases times its copies.

    The components keep their ratios to the normal one and share their weights between classes, and thin classes
    borrow from their neighbours. Left free, the components drift apart to soak up overdispersion.
    """
    classes = gc_class(gc)
    # Far above the last component a bin would drag its class up.
    typical = np.sum(np.minimum(counts, max(np.quantile(counts, 0.9), 1))) / np.sum(exposure)
    kept = counts <= 4 * typical * exposure + 10
    classes, counts, exposure, bins = _tabulate(classes[kept], counts[kept], exposure[kept])
    reads = np.bincount(classes, bins * counts, CLASSES)
    smoother = _smoother(np.bincount(classes, bins * exposure, CLASSES) * typical)
    rates = _smooth(smoother, reads, np.bincount(classes, bins * exposure, CLASSES))
    shares = FIRST_SHARES
    for _ in range(MOST_ITERATIONS):
        members = bins[:, None] * _responsibilities(counts, np.outer(rates[classes] * exposure, LEVELS), shares)
        shares = np.maximum(members.sum(axis=0) / bins.sum(), 1e-9)
        last, rates = rates, _smooth(smoother, reads, np.bincount(classes, members @ LEVELS * exposure, CLASSES))
        if np.max(np.abs(rates / last - 1)) < TOLERANCE:
            break
    return GcCurve(rates)


def fit_curve_as_published(gc: Array, counts: Array, exposure: Array) -> GcCurve:
    """Each class on its own: free means if it has 200 bins, and else its plain average."""
    classes, counts, exposure, bins = _tabulate(gc_class(gc), counts, exposure)
    seen = np.unique(classes)
    rates = []
    for member in (classes == number for number in seen):
        k, e, n = counts[member], exposure[member], bins[member]
        means, shares = LEVELS * (n @ k) / (n @ e), FIRST_SHARES
        for _ in range(MOST_ITERATIONS if n.sum() >= FEWEST_FOR_EM else 0):
            members = n[:, None] * _responsibilities(k, np.outer(e, np.maximum(means, 1e-12)), shares)
            shares, means = np.maximum(members.sum(axis=0) / n.sum(), 1e-9), divide(k @ members, e @ members)
        rates.append(means[NORMAL])
    return GcCurve(np.interp(np.arange(CLASSES), seen, rates), interpolate=False)


def _tabulate(classes: Array, counts: Array, exposure: Array) -> tuple[Array, Array, Array, Array]:
    """Millions of bins take only thousands of distinct values: those, and how many bins have each."""
    exposures, exposure_number = np.unique(exposure, return_inverse=True)
    keys, bins = np.unique((exposure_number * CLASSES + classes) << 32 | counts, return_counts=True)
    return (keys >> 32) % CLASSES, keys & 0xFFFFFFFF, exposures[(keys >> 32) // CLASSES], bins


def _responsibilities(counts: Array, means: Array, shares: Array) -> Array:
    log_joint = counts[:, None] * np.log(means) - means + np.log(shares)
    joint = np.exp(log_joint - log_joint.max(axis=1, keepdims=True))
    responsibilities: Array = joint / joint.sum(axis=1, keepdims=True)
    return responsibilities


def _smoother(weights: Array) -> Array:
    """A local linear smoother, as a matrix, whose window widens until it holds enough reads."""
    seen = np.flatnonzero(weights)
    centres = np.arange(CLASSES).clip(seen[0], seen[-1])
    distance = np.arange(CLASSES) - centres[:, None]
    enough = min(READS_PER_ESTIMATE, weights.sum() / 3)
    kernel = np.zeros((CLASSES, CLASSES))
    for width in 0.3 * 1.25 ** np.arange(28):
        too_few = kernel.sum(axis=1) < enough
        kernel[too_few] = weights * np.exp(-0.5 * (distance[too_few] / width) ** 2)
    kernel /= kernel.sum(axis=1, keepdims=True)
    mean = np.sum(kernel * distance, axis=1, keepdims=True)
    variance = np.sum(kernel * (distance - mean) ** 2, axis=1, keepdims=True)
    smoother: Array = kernel * (1 - mean * (distance - mean) / (variance + 1))
    return smoother


def _smooth(smoother: Array, reads: Array, exposure: Array) -> Array:
    rates: Array = np.maximum(smoother @ divide(reads, exposure), LOWEST_RATE * reads.sum() / exposure.sum())
    return rates
