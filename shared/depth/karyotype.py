"""From the depth of whole contigs to the depth of one copy and the sample's sex chromosomes."""

from dataclasses import dataclass

import numpy as np

from cnvlet.shared.arrays import Array, weighted_quantile

SAME_LEVEL = 0.2
MOST_CANDIDATES = 50
# What it costs to suppose a contig aneuploid, against supposing it a fraction of a copy off.
ANEUPLOIDY_COST = 0.15
BLOCKS_PER_CHUNK = 10
CHUNKS, ALIKE = 100, 0.1
MOSAIC_ABOVE = 0.25  # Copies from a whole number.
Y_PRESENT_ABOVE = 0.3
LEAST_Y_PRESENT = 0.15


def level_of(ratios: Array) -> float:
    """The commonest level among blocks of bins: their mean near the median, which CNVs do not pull."""
    level = float(np.quantile(ratios, 0.5, method="lower"))
    for _ in range(3):
        level = float(ratios[np.abs(ratios - level) <= SAME_LEVEL * level].mean())
    return level


def normal_level_of(ratios: Array) -> float:
    """A contig's or a region's commonest level, unless both its ends agree on another: then a CNV fills its middle."""
    if len(ratios) < BLOCKS_PER_CHUNK * 10:
        return level_of(ratios)
    # Medians of many blocks are steady enough to show two levels apart, where single blocks would blend them.
    chunks = np.array([np.median(own) for own in np.array_split(ratios, min(len(ratios) // BLOCKS_PER_CHUNK, CHUNKS))])
    is_alike = np.abs(chunks[:, None] - chunks) <= ALIKE * chunks[:, None]
    level = float(chunks[is_alike[is_alike.sum(axis=1).argmax()]].mean())
    first, last = np.median(chunks[: len(chunks) // 10]), np.median(chunks[-(len(chunks) // 10) :])
    ends = float(first + last) / 2
    do_ends_agree = abs(first - last) < ALIKE * ends and ends > level / 3
    level = ends if do_ends_agree and abs(ends - level) > SAME_LEVEL * ends else level
    near = chunks[np.abs(chunks - level) <= ALIKE * level]
    return float(near.mean()) if len(near) else level


def copies_of_x(block_copies: Array, usual: int) -> float:
    """An X that has the usual copies over a good part of its length, or more and fewer, has CNVs, not aneuploidy."""
    chunks = np.array_split(block_copies, min(20, max(len(block_copies) // BLOCKS_PER_CHUNK, 1)))
    low, high = np.quantile([np.median(chunk) for chunk in chunks], [0.15, 0.85])
    level = level_of(block_copies)
    return usual if abs(level - usual) > 0.5 and low - MOSAIC_ABOVE < usual < high + MOSAIC_ABOVE else level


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
    y_share: float = 0.0  # How much of Y has a copy, which tells of a fragment in a sample that has no Y.

    def label(self, letters: str) -> str:
        if self.x is None and self.y is None:
            return "unknown"
        x = "?" if self.x is None else letters[0] * round(self.x)
        y = "?" if self.y is None else letters[1] * max(round(self.y), self.y > Y_PRESENT_ABOVE)
        is_mosaic = any(abs(copies - round(copies)) > MOSAIC_ABOVE for copies in (self.x, self.y) if copies)
        return (x if self.y is None and len(x) > 1 else (x + y).ljust(2, "0")) + " mosaic" * is_mosaic

    def nearest_normal(self) -> tuple[int, int]:
        """Copies of X and Y to expect. They are always those of a usual sex, so that X0 or XXY comes out as a call."""
        has_y = self.y > Y_PRESENT_ABOVE if self.y is not None else self.x is not None and round(self.x) == 1
        return (1, 1) if has_y else (2, 0)
