"""From the depth of whole contigs to the depth of one copy and the sample's sex chromosomes."""

from dataclasses import dataclass

import numpy as np

from cnvlet.shared.arrays import Array, weighted_quantile

SAME_LEVEL = 0.2
MOST_CANDIDATES = 50
# What it costs to suppose a contig aneuploid, against supposing it a fraction of a copy off.
ANEUPLOIDY_COST = 0.15
Y_PRESENT_ABOVE = 0.3
LEAST_Y_PRESENT = 0.15


def level_of(ratios: Array) -> float:
    """The commonest level among blocks of bins: their mean near the median, which CNVs do not pull."""
    level = float(np.quantile(ratios, 0.5, method="lower"))
    for _ in range(3):
        level = float(ratios[np.abs(ratios - level) <= SAME_LEVEL * level].mean())
    return level


def depth_of_one_copy(levels: Array, copies: Array, sizes: Array) -> float:
    """The depth that puts the contigs nearest to whole numbers of copies, and most of them at the expected one."""
    largest = np.argsort(-sizes, kind="stable")[:MOST_CANDIDATES]
    candidates = (levels / copies)[largest]
    candidates = candidates[candidates > 0]
    implied = levels / candidates[:, None]
    cost = (np.abs(implied - implied.round()) + ANEUPLOIDY_COST * (implied.round() != copies)) @ sizes
    is_normal = implied[cost.argmin()].round() == copies
    return weighted_quantile((levels / copies)[is_normal], sizes[is_normal])


def copies_of_y(block_copies: Array) -> float:
    """A Y that has lost most of its length is still a Y, while a few mismapped blocks are not."""
    present = block_copies[block_copies > Y_PRESENT_ABOVE]
    return level_of(present) if len(present) > LEAST_Y_PRESENT * len(block_copies) else float(np.median(block_copies))


@dataclass(frozen=True)
class Karyotype:
    """Measured copies of the sex chromosomes; None where the data cannot tell."""

    x: float | None
    y: float | None

    def label(self, letters: str) -> str:
        if self.x is None and self.y is None:
            return "unknown"
        x = "?" if self.x is None else letters[0] * round(self.x)
        y = "?" if self.y is None else letters[1] * round(self.y)
        return x if self.y is None and len(x) > 1 else (x + y).ljust(2, "0")

    def nearest_normal(self) -> tuple[int, int]:
        """Copies of X and Y to expect. They are always those of a usual sex, so that X0 or XXY comes out as a call."""
        has_y = self.y > Y_PRESENT_ABOVE if self.y is not None else self.x is not None and round(self.x) == 1
        return (1, 1) if has_y else (2, 0)
