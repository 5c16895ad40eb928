"""Telling a file that holds only part of a contig from a sample that lacks the rest."""

import numpy as np

from cnvlet.shared.arrays import Array, block_sums, true_runs

READS_PER_BLOCK = 200
EMPTY_BELOW = 0.05
SLICED_IF_EMPTY = 0.8
FEWEST_EMPTY_IF_SLICED = 200_000  # A short scaffold can well be deleted whole.
SHORTEST_IN_SLICED = 20_000
SHORTEST_AT_END = 1_000_000


def unsequenced_bins(
    counts: Array, usable: Array, reads_per_base: float, may_be_single: bool, lacks_contigs: bool
) -> Array:
    """Long empty stretches of a contig that is mostly empty, and very long ones at its ends.

    No living sample has lost every copy of so much, unless it `may_be_single`, as X and Y. A file that shows such a
    sign, or `lacks_contigs`, has been cut, and no empty end counts. Any other empty stretch is evidence of a deletion.
    """
    rows = np.flatnonzero(usable)
    unsequenced = np.zeros(len(counts), bool)
    if not len(rows):
        return unsequenced
    block = int(np.ceil(READS_PER_BLOCK / (reads_per_base * usable[rows].mean())))
    bases = block_sums(usable[rows], block)
    is_empty = block_sums(counts[rows], block) < EMPTY_BELOW * reads_per_base * bases
    is_sliced = bases[is_empty].sum() > max(SLICED_IF_EMPTY * bases.sum(), FEWEST_EMPTY_IF_SLICED)
    empty = true_runs(is_empty) if is_sliced or is_empty[0] or is_empty[-1] else []
    ends = [(first, stop) for first, stop in empty if first == 0 or stop == len(bases)]
    has_long_end = not may_be_single and any(bases[first:stop].sum() >= SHORTEST_AT_END for first, stop in ends)
    inner = [(first, stop) for first, stop in empty if is_sliced and bases[first:stop].sum() >= SHORTEST_IN_SLICED]
    for first, stop in inner + ends * bool(is_sliced or lacks_contigs or has_long_end):
        # One more block on each side, where the depth ramps down.
        unsequenced[rows[max(first - 1, 0) * block : (stop + 1) * block]] = True
    return unsequenced
