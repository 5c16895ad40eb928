"""Finding the normal level among depth ratios of which many may be CNVs: a sample's targets, or a target's samples.

A mean or a median would lie between the carriers and the rest. This finds the level that puts them all near whole
numbers of copies, and as many as it can near the expected one.
"""

from dataclasses import dataclass, field

import numpy as np

from cnvlet.shared.arrays import Array, divide

CHANGES = np.arange(-2, 3)
PRIOR = np.array([0.04, 0.12, 0.68, 0.11, 0.05])
NO_CHANGE = 2
EMPTY_RATIO = 0.015
STRAY_DENSITY = 0.005
STARTS = (0.15, 0.5, 0.85)  # Quantiles, any of which may be the normal level or a copy less.
LOWEST_LEVEL = 0.3  # Ratios are near one on average, so below this lie those without a copy.
REFINEMENTS = 2


@dataclass(frozen=True)
class Ratios:
    """[..., member]. On the square-root scale, the noise of counts is the same for every copy number."""

    roots: Array
    sd: Array
    copies: Array  # Members without any count for nothing.
    prior: Array = field(default_factory=PRIOR.copy)
    votes: Array | float = 1.0  # Of each member in the choice of the level.

    @classmethod
    def of(cls, ratios: Array, relative_sd: Array, copies: Array) -> Ratios:
        return cls(np.sqrt(ratios), relative_sd / 2, np.broadcast_to(copies, ratios.shape))

    def _steps(self) -> Array:
        copies = np.maximum(self.copies, 1)[..., None].astype(np.float32)
        return np.where(copies + CHANGES >= 0, np.sqrt(np.maximum(1 + CHANGES / copies, EMPTY_RATIO)), -9).astype(
            np.float32
        )

    def densities(self, level: Array | float) -> Array:
        """[..., member, change], without the prior."""
        root = np.sqrt(np.float32(level))[..., None, None]
        sd, steps = self.sd[..., None] * np.maximum(root, 1), self._steps()
        # Fewer stray reads than usual are no less a sign that there is no copy.
        z = (np.maximum(self.roots[..., None], root * np.float32(np.sqrt(EMPTY_RATIO))) - root * steps) / sd
        return np.asarray(np.exp(-0.5 * z**2) / (sd * np.float32(np.sqrt(2 * np.pi))))

    def posterior(self, level: Array | float) -> Array:
        joint = self.densities(level) * self.prior
        return np.asarray(joint / (joint.sum(axis=-1, keepdims=True) + STRAY_DENSITY) * (self.copies > 0)[..., None])

    def log_likelihood(self, level: Array, prior: Array | None = None) -> Array:
        density = (self.densities(level) * (self.prior if prior is None else prior)).sum(axis=-1) + STRAY_DENSITY
        return np.asarray((np.log(density) * (self.copies > 0) * self.votes).sum(axis=-1))

    def normal_level(self) -> Array:
        ordered, members = np.sort(np.where(self.copies > 0, self.roots, np.inf)), (self.copies > 0).sum(axis=-1)
        places = (np.multiply.outer(np.maximum(members, 1), STARTS)).astype(np.int64)
        starts = np.nan_to_num(np.take_along_axis(ordered, places, -1) ** 2, posinf=1).clip(LOWEST_LEVEL, None)
        levels = [self._refined(start) for start in (*np.moveaxis(starts, -1, 0), 2 * starts[..., 1])]
        best = np.argmax([self.log_likelihood(level) for level in levels], axis=0)
        return np.asarray(np.choose(best, levels))

    def _refined(self, level: Array) -> Array:
        steps = self._steps()
        for _ in range(REFINEMENTS):
            weight = self.posterior(level) * steps * (steps > 0.5) / self.sd[..., None] ** 2
            top, bottom = (np.asarray((weight * own).sum(axis=(-2, -1))) for own in (self.roots[..., None], steps))
            level = np.where(bottom > 1e-6, divide(top, bottom) ** 2, level).clip(LOWEST_LEVEL, None)
        return level
