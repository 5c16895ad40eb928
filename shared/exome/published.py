"""CANOES's references, means and variances, as its paper gives them."""

import numpy as np
from scipy.optimize import nnls

from cnvlet.shared.arrays import Array, divide
from cnvlet.shared.depth.splines import Spline
from cnvlet.shared.exome.members import Members
from cnvlet.shared.exome.sample_qc import SampleQc
from cnvlet.shared.segment.canoes import TargetDepth

REFERENCES = 30
FITS, TARGETS_PER_FIT = 50, 500
SEED = 1  # The original has none, and so gives other calls on each run.
LEAST_VARIANCE = 1.01  # Times the mean.
MOST_FOR_FLOOR, SMOOTHNESS, ROUNDS = 20_000, 10.0, 12


def published_depth(members: Members, qc: SampleQc, sample: int) -> TargetDepth:
    count, copies, is_autosomal = members.counts[sample], members.copies_read(sample), members.sexes.is_autosomal
    is_autosomal = is_autosomal & (copies > 0)
    others = members.references_of(sample, qc.is_reference)
    others = others[np.argsort(-qc.correlations[sample, others], kind="stable")[:REFERENCES]]
    their_copies = np.array([members.copies_read(other) for other in others])
    theirs = np.array([members.counts[other] * (qc.reads[sample] / qc.reads[other]) for other in others])
    theirs *= divide(copies, their_copies)
    weights = reference_weights(count, theirs, np.flatnonzero(is_autosomal if is_autosomal.any() else copies))
    mean, variance = weighted_moments(theirs, weights[:, None] * (their_copies > 0))
    variance = np.maximum.reduce([variance, LEAST_VARIANCE * mean, variance_floor(mean, variance, members.targets.gc)])
    copies = members.sexes.copies_of(sample)
    return TargetDepth(count, mean.round(2).astype(np.float32), variance.round(2).astype(np.float32), copies)


def reference_weights(count: Array, theirs: Array, rows: Array) -> Array:
    random, weights = np.random.default_rng(SEED), np.zeros(len(theirs))
    for _ in range(FITS):
        some = random.choice(rows, min(TARGETS_PER_FIT, len(rows)), replace=False)
        weights += nnls(theirs[:, some].T, count[some].astype(np.float64))[0]
    return weights / weights.sum() if weights.any() else np.full(len(weights), 1 / len(weights))


def weighted_moments(theirs: Array, weights: Array) -> tuple[Array, Array]:
    """Both are [reference, target]."""
    weights = divide(weights, weights.sum(axis=0))
    mean = (weights * theirs).sum(axis=0)
    return mean, divide((weights * (theirs - mean) ** 2).sum(axis=0), (1 - (weights**2).sum(axis=0)).round(12))


def variance_floor(mean: Array, variance: Array, gc: Array | None) -> Array:
    """A Gamma regression with a log link, on splines of the mean and of the GC content."""
    rows = np.flatnonzero(variance > 0)
    rows = rows[:: len(rows) // MOST_FOR_FLOOR + 1]
    if not len(rows):
        return np.zeros(len(mean))
    covariates = [mean, *([] if gc is None else [gc])]
    splines = [Spline(float(own[rows].min()), float(own[rows].max())) for own in covariates]
    design = np.hstack([spline.basis(own) for spline, own in zip(splines, covariates, strict=True)])
    penalty = SMOOTHNESS * np.kron(np.eye(len(splines)), splines[0].roughness()) + 1e-6 * np.eye(design.shape[1])
    solver = np.linalg.solve(design[rows].T @ design[rows] + penalty, design[rows].T)
    coefficients = solver @ np.log(variance[rows])
    for _ in range(ROUNDS):
        fitted = design[rows] @ coefficients
        coefficients = solver @ (fitted + np.minimum(variance[rows] / np.exp(fitted) - 1, 20))
    return np.asarray(np.exp(design @ coefficients))
