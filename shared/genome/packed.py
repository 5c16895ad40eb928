"""A genome at two bits a base, both strands end to end, so that any stretch of either can be compared by XOR."""

from dataclasses import dataclass

import numpy as np

from cnvlet.shared.arrays import Array, true_runs
from cnvlet.shared.genome.reference import BASE_CODES, UNKNOWN_BASE, Reference
from cnvlet.shared.jit import helper, kernel

WORD = 32
PIECE = 1 << 24
SPACER = 2048  # Between contigs; longer than any read.


@dataclass(frozen=True)
class PackedGenome:
    """Position p's complement is at `2 * length - 1 - p`. Gaps and spacers hold random bases, which match nothing."""

    words: Array
    length: int
    offsets: dict[str, int]
    gaps: dict[str, list[tuple[int, int]]]

    @classmethod
    def of(cls, reference: Reference) -> PackedGenome:
        spans = [-(-(length + SPACER) // 64) * 64 for length in reference.contigs.values()]
        starts = (SPACER + np.cumsum([0, *spans])).tolist()
        length = starts.pop()
        words = np.random.default_rng(1).integers(0, 2**64, 2 * length // WORD + 2, np.uint64)
        gaps: dict[str, list[tuple[int, int]]] = {}
        for (contig, size), offset in zip(reference.contigs.items(), starts, strict=True):
            gaps[contig] = []
            for start in range(0, size, PIECE):
                codes = BASE_CODES[reference.bases(contig, start, start + PIECE)]
                gaps[contig] += [(start + first, start + stop) for first, stop in true_runs(codes == UNKNOWN_BASE)]
                _pack(codes, words[(offset + start) // WORD :])
        _mirror(words, length // WORD)
        return cls(words, length, dict(zip(reference.contigs, starts, strict=True)), gaps)


@helper
def word_at(words: Array, position: int) -> np.uint64:
    """The 32 bases from `position`, the first in the lowest bits."""
    place, shift = np.uint64(position >> 5), np.uint64(2 * (position & 31))
    word: np.uint64 = words[place] >> shift | words[place + np.uint64(1)] << np.uint64(1) << np.uint64(63) - shift
    return word


@kernel
def _pack(codes: Array, words: Array) -> None:
    for position in range(len(codes)):
        if codes[position] < UNKNOWN_BASE:
            shift = np.uint64(2 * (position & 31))
            words[position >> 5] = words[position >> 5] & ~(np.uint64(3) << shift) | np.uint64(codes[position]) << shift


@kernel
def _mirror(words: Array, count: int) -> None:
    for place in range(count):
        word, mirrored = ~words[place], np.uint64(0)
        for _ in range(WORD):
            mirrored, word = mirrored << np.uint64(2) | word & np.uint64(3), word >> np.uint64(2)
        words[2 * count - 1 - place] = mirrored
