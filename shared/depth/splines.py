"""Quasi-Poisson regression with penalised splines: the fitting behind BIC-seq2's additive models."""

import numpy as np
from scipy.interpolate import BSpline

from cnvlet.shared.arrays import Array

DEGREE = 3
INTERVALS = 12
SMOOTHNESS_CHOICES = 10.0 ** np.arange(-1, 7)
MOST_ITERATIONS = 25
TOLERANCE = 1e-3


class Spline:
    """Cubic B-splines over the range that the data cover. Beyond it, a curve stays level."""

    size = INTERVALS + DEGREE

    def __init__(self, low: float, high: float) -> None:
        self._low, self._high = low, max(high, low + 1e-3)
        self._knots = low + (self._high - low) / INTERVALS * np.arange(-DEGREE, INTERVALS + DEGREE + 1)

    def basis(self, values: Array) -> Array:
        inside = np.clip(values.astype(np.float64), self._low, self._high)
        basis: Array = BSpline.design_matrix(inside, self._knots, DEGREE, extrapolate=True).toarray()
        return basis

    def roughness(self) -> Array:
        differences = np.diff(np.eye(self.size), 2, axis=0)
        roughness: Array = differences.T @ differences
        return roughness


def fit_poisson(
    design: Array, counts: Array, exposure: Array, roughness: Array, ridge: Array, dispersion: float
) -> Array:
    """Coefficients of log(mean / exposure). The spline's must come first, so that they can start at the mean.

    The weight of `roughness` is chosen afresh in each step, by the unbiased risk estimate (Wood's performance
    iteration). `ridge` holds each coefficient's prior precision.
    """
    penalty = np.zeros((design.shape[1],) * 2)
    penalty[: len(roughness), : len(roughness)] = roughness
    coefficients = np.zeros(design.shape[1])
    coefficients[: len(roughness)] = np.log(max(counts.sum(), 0.5) / exposure.sum())
    observed = (counts.astype(design.dtype) @ design).astype(np.float64)
    for _ in range(MOST_ITERATIONS):
        means = (exposure * np.exp(design @ coefficients.astype(design.dtype))).astype(design.dtype)
        information = ((design.T * means) @ design).astype(np.float64) / dispersion
        target = information @ coefficients + (observed - means @ design) / dispersion
        best_risk, best = np.inf, coefficients
        for smoothness in SMOOTHNESS_CHOICES:
            inverse = np.linalg.inv(information + smoothness * penalty + np.diag(ridge + 1e-6))
            candidate = inverse @ target
            risk = candidate @ information @ candidate - 2 * candidate @ target + 2 * np.trace(inverse @ information)
            if risk < best_risk:
                best_risk, best = risk, candidate
        step = np.abs(best - coefficients).max()
        coefficients = coefficients + (best - coefficients) / max(step, 1)
        if step < TOLERANCE:
            break
    return coefficients
