"""Building a genome's map: its uniquely mappable positions, and ERDS's sets of indistinguishable regions."""

from bisect import bisect_right
from dataclasses import dataclass

import numpy as np

from cnvlet.shared.arrays import Array, runs
from cnvlet.shared.genome.genome_map import GenomeMap, Member
from cnvlet.shared.genome.packed import PackedGenome
from cnvlet.shared.genome.reference import Reference
from cnvlet.shared.genome.repeats import Repeats, find_repeats
from cnvlet.shared.jit import kernel

WINDOW = 1000  # ERDS's.
LEAST_SHARED = 0.5  # Of a window's reads, that map to its paralog too.
FEWEST_LINKS = 5
DIAGONAL_REACH = 300  # Indels shift one paralog against another.
WIDEST_BREAK = 2  # Windows.
SHORTEST_SET = 2000


@dataclass
class _Block:
    """Consecutive windows with the same paralogs. A diagonal is a paralog's position, on either strand, less theirs."""

    start: int
    end: int
    first_diagonals: Array
    last_diagonals: Array


def build_map(reference: Reference, read_length: int, mismatches: int, threads: int = 1) -> GenomeMap:
    genome = PackedGenome.of(reference)
    repeats = find_repeats(genome, read_length, mismatches, WINDOW, threads)
    unique = {}
    for contig, length in reference.contigs.items():
        # A read cannot reach into a gap or past the end.
        blocked = np.array([*genome.gaps[contig], (length, length)], np.int64) - [read_length - 1, 0]
        unique[contig] = _unique_runs(repeats.is_repeated, genome.offsets[contig], blocked)
    return GenomeMap(unique, _paralog_sets(_blocks(repeats), genome, reference), read_length)


@kernel
def _unique_runs(is_repeated: Array, offset: int, blocked: Array) -> Array:
    edges, position = [0 for _ in range(0)], 0
    for row in range(len(blocked)):
        is_open = False
        while position < blocked[row, 0]:
            word, bit = is_repeated[(offset + position) >> 6], (offset + position) & 63
            if (word >> np.uint64(bit) & np.uint64(1) == 0) != is_open:
                is_open = not is_open
                edges.append(position)
            position += 64 - bit if word == 0 else 1
        if is_open:
            edges.append(blocked[row, 0])
        position = blocked[row, 1]
    return np.array(edges, np.int64).reshape(-1, 2)


def _blocks(repeats: Repeats) -> list[_Block]:
    windows, diagonals = repeats.links[:, 0] // WINDOW, repeats.links[:, 1] - repeats.links[:, 0]
    order = np.lexsort((diagonals, windows))
    windows, diagonals = windows[order], diagonals[order]
    is_new = np.append(True, (np.diff(windows) > 0) | (np.diff(diagonals) > DIAGONAL_REACH))[: len(order)]
    firsts = np.flatnonzero(is_new)
    links = np.diff(firsts, append=len(order))
    windows, diagonals = windows[firsts], diagonals[firsts + links // 2]
    is_paralog = (links >= FEWEST_LINKS) & (links > LEAST_SHARED * repeats.seeds_sampled[windows])
    is_paralog &= np.abs(diagonals) >= WINDOW
    windows, diagonals = windows[is_paralog], diagonals[is_paralog]

    blocks: list[_Block] = []
    for first, stop in runs(windows):
        start, own = int(windows[first]) * WINDOW, diagonals[first:stop]
        last = blocks[-1] if blocks else None
        if (
            last
            and start - last.end <= WIDEST_BREAK * WINDOW
            and len(own) == len(last.last_diagonals)
            and np.all(np.abs(own - last.last_diagonals) <= DIAGONAL_REACH)
            # In a tandem array, a block must stop where its next copy starts.
            and start + WINDOW - last.start <= np.abs(own).min()
        ):
            last.end, last.last_diagonals = start + WINDOW, own
        else:
            blocks.append(_Block(start, start + WINDOW, own, own))
    return blocks


def _paralog_sets(blocks: list[_Block], genome: PackedGenome, reference: Reference) -> list[list[Member]]:
    """Each set is seen from every member. The longest view is kept, and no place belongs to two sets."""
    names, offsets = list(genome.offsets), list(genome.offsets.values())
    is_taken, sets = np.zeros(genome.length // 100 + 1, bool), []
    for block in sorted(blocks, key=lambda block: (block.start - block.end, block.start)):
        spans = [(block.start, block.end, False)]
        for start, end in zip(
            (block.start + block.first_diagonals).tolist(), (block.end + block.last_diagonals).tolist(), strict=True
        ):
            is_reversed = start >= genome.length
            spans.append(
                (2 * genome.length - end, 2 * genome.length - start, True) if is_reversed else (start, end, False)
            )
        if block.end - block.start < SHORTEST_SET or any(
            is_taken[start // 100 + 1 : end // 100].any() for start, end, _ in spans
        ):
            continue
        members = []
        for start, end, is_reversed in sorted(spans):
            is_taken[start // 100 + 1 : end // 100] = True
            place = max(bisect_right(offsets, (start + end) // 2) - 1, 0)
            inside = np.clip(
                [start - offsets[place], end - offsets[place]], 0, reference.contigs[names[place]]
            ).tolist()
            members.append(Member(names[place], inside[0], inside[1], is_reversed != min(spans)[2]))
        if all(member.end > member.start for member in members):
            sets.append((min(spans), members))
    return [members for _, members in sorted(sets)]
