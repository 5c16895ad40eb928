"""Stacks of reads that are clipped at one base. Two stacks that hold each other's sequence are one junction.

Matching stacks with each other, not with the reference, needs neither a FASTA nor the aligner's SA tags.
"""

from dataclasses import dataclass

import numpy as np

from cnvlet.shared.arrays import Array, within
from cnvlet.shared.formats.schemas import FLANK_BASES
from cnvlet.shared.groups import group_best
from cnvlet.shared.jit import kernel
from cnvlet.shared.reads.rows import CROSSING, Clips

MOST_PER_WINDOW = 64
LONGEST_HOMOLOGY, LONGEST_INSERT = 28, 20
FEWEST_CLIPPED_BASES = 8  # On each side; and together:
FEWEST_MATCHING_BASES = 28
MISMATCH_COST = 4
_N = ord("N")


@dataclass(frozen=True)
class Stacks:
    """The stacks on one side, sorted by position."""

    position: Array
    reads: Array
    weight: Array
    bases: Array  # [stack, base]: the consensus across the clip, which lies at the middle; zero where unknown.

    def strongest(self, lows: Array, highs: Array, fewest_reads: int) -> Array:
        """The stack of most weight in each window, or -1."""
        eligible = np.flatnonzero(self.reads >= fewest_reads)
        windows, found = within(self.position[eligible], lows, highs, MOST_PER_WINDOW)
        best = group_best(windows, self.weight[eligible[found]])
        strongest = np.full(len(lows), -1)
        strongest[windows[best]] = eligible[found[best]]
        return strongest


def stack_clips(clips: Clips) -> tuple[Stacks, Stacks]:
    """The plus stacks, whose reads align to their left, and the minus stacks."""
    both = []
    for is_minus in (False, True):
        rows = np.flatnonzero(clips.is_minus == is_minus)
        firsts = rows[np.flatnonzero(np.diff(clips.position[rows], prepend=-1))]
        reads = np.diff(firsts, append=rows[-1] + 1 if len(rows) else 0)
        left, right = (clips.clipped, clips.anchor) if is_minus else (clips.anchor, clips.clipped)
        bases, agreement = _consensus(left, right, firsts, reads, clips.weight)
        both.append(Stacks(clips.position[firsts], reads, agreement, bases))
    return both[0], both[1]


def join_stacks(plus: Stacks, minus: Stacks, plus_rows: Array, minus_rows: Array) -> tuple[Array, Array]:
    """Try the given pairs of stacks. Returns a crossing for each pair that matches, and which pairs those are."""
    homology, is_match = _match(plus.bases, minus.bases, plus_rows, minus_rows)
    matched = np.flatnonzero(is_match)
    rows = np.zeros(len(matched), CROSSING)
    rows["homology"], rows["inserted"] = np.maximum(homology[matched], 0), np.maximum(-homology[matched], 0)
    rows["plus"] = plus.position[plus_rows[matched]] - rows["homology"]
    rows["minus"] = minus.position[minus_rows[matched]]
    rows["weight"] = np.minimum(plus.weight[plus_rows[matched]], minus.weight[minus_rows[matched]])
    return rows, matched


@kernel
def _consensus(left: Array, right: Array, firsts: Array, reads: Array, weights: Array) -> tuple[Array, Array]:
    """Each stack's majority bases, and the weight of its reads that agree with them. Poor read ends do not."""
    bases, agreement = np.zeros((len(firsts), 2 * FLANK_BASES), np.uint8), np.zeros(len(firsts))
    aligned = np.zeros((min(reads.max(), 1000) if len(reads) else 0, 2 * FLANK_BASES), np.uint8)
    for stack in range(len(firsts)):
        count = min(reads[stack], len(aligned))
        for read in range(count):
            row, known = firsts[stack] + read, FLANK_BASES
            while known and not left[row, known - 1]:
                known -= 1
            for base in range(FLANK_BASES):
                aligned[read, base] = left[row, base - FLANK_BASES + known] if base + known >= FLANK_BASES else 0
                aligned[read, FLANK_BASES + base] = right[row, base]
        for base in range(2 * FLANK_BASES):
            lead = 0  # Boyer and Moore's majority vote.
            for read in range(count):
                letter = aligned[read, base]
                if letter and letter != _N:
                    bases[stack, base] = bases[stack, base] if lead else letter
                    lead += 1 if letter == bases[stack, base] else -1
        for read in range(count):
            differing = 0
            for base in range(2 * FLANK_BASES):
                differing += aligned[read, base] != 0 and aligned[read, base] != bases[stack, base]
            agreement[stack] += weights[firsts[stack] + read] * (differing <= 4)
    return bases, agreement


@kernel
def _match(plus: Array, minus: Array, plus_rows: Array, minus_rows: Array) -> tuple[Array, Array]:
    """The bases by which the two alignments overlap on the read (negative: a gap), if just one overlap fits."""
    homology, is_match = np.zeros(len(plus_rows), np.int64), np.zeros(len(plus_rows), np.bool_)
    for pair in range(len(plus_rows)):
        one, other = plus[plus_rows[pair]], minus[minus_rows[pair]]
        best = second = 0
        for overlap in range(-LONGEST_INSERT, LONGEST_HOMOLOGY + 1):
            past_plus = before_minus = score = mismatches = 0
            for base in range(max(0, -overlap), min(2 * FLANK_BASES, 2 * FLANK_BASES - overlap)):
                if one[base] and other[base + overlap]:
                    if one[base] == other[base + overlap]:
                        # Only a clipped base that matches an aligned one says where the clip belongs.
                        past_plus += base >= FLANK_BASES and base + overlap >= FLANK_BASES
                        before_minus += base < FLANK_BASES and base + overlap < FLANK_BASES
                    else:
                        mismatches += 1
                        if mismatches > 4:
                            break
            if mismatches <= 4 and min(past_plus, before_minus) >= FEWEST_CLIPPED_BASES:
                score = past_plus + before_minus - MISMATCH_COST * mismatches
            if score > best:
                best, second, homology[pair] = score, best, overlap
            else:
                second = max(second, score)
        is_match[pair] = best >= FEWEST_MATCHING_BASES and best >= second + MISMATCH_COST
    return homology, is_match
