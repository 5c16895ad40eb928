"""The GC content of the fragments that feed each bin, and the bins that assembly gaps spoil."""

import numpy as np

from cnvlet.shared.arrays import Array, runs
from cnvlet.shared.genome.bundles import Fetch
from cnvlet.shared.jit import helper, kernel

PIECE_BITS = 22
STEP = 10  # Windows are measured to this many bases.
SHORTEST_GAP = 10
MOST_SPOILT = 0.1

# One addition counts both: G and C in the low half, and all known bases in the high half.
_KNOWN = 1 << 32
_SCORES = np.zeros(256, np.int64)
_SCORES[list(b"ATat")] = _KNOWN
_SCORES[list(b"GCgc")] = _KNOWN + 1


def bin_sequence(
    fetch: Fetch, starts: Array, ends: Array, read_length: int, fragment_length: int
) -> tuple[Array, Array]:
    """Each bin's GC share, and how many of its bases can hold reads: none near a gap or the contig's end."""
    gc, usable = np.empty(len(starts), np.float32), np.empty(len(starts), np.float32)
    for first, stop in runs(starts >> PIECE_BITS):
        part = slice(first, stop)
        offset = max(int(starts[first]) - fragment_length, 0) // STEP * STEP
        bases = fetch(offset, int(ends[part].max()) + fragment_length + STEP)
        _measure(bases, offset, starts[part], ends[part], read_length, fragment_length, gc[part], usable[part])
    return gc.round(3), usable


@helper
def _between(totals: Array, start: int, end: int) -> int:
    last = len(totals) - 1
    first = min(max((start + STEP // 2) // STEP, 0), last)
    total: int = totals[min(max((end + STEP // 2) // STEP, first + 1), last)] - totals[first]
    return total


@kernel
def _measure(
    bases: Array, offset: int, starts: Array, ends: Array, read: int, fragment: int, gc: Array, usable: Array
) -> None:
    totals = np.zeros(len(bases) // STEP + 1, np.int64)
    for block in range(len(totals) - 1):
        total = totals[block]
        for base in range(STEP):
            total += _SCORES[bases[np.uint64(block * STEP + base)]]
        totals[block + 1] = total
    reach = fragment - read // 2  # From a read's middle to its fragment's far end.
    for row in range(len(starts)):
        start, end = starts[row] - offset, ends[row] - offset
        # Bias acts on whole fragments. Those of forward reads lie to the right, of reverse reads to the left.
        inset = min(end - start, fragment) // 2
        left, right = start + inset, end - inset
        score = _between(totals, left - read // 2, right + reach) + _between(totals, left - reach, right + read // 2)
        gc[row] = (score % _KNOWN) / max(score // _KNOWN, 1)

        missing = end - start + 2 * reach - _between(totals, start - reach, end + reach) // _KNOWN
        spoilt = missing + 2 * reach if missing >= SHORTEST_GAP + STEP else 0
        usable[row] = 0 if spoilt > MOST_SPOILT * (end - start) else end - start - spoilt / 2
