"""Where alternate haplotypes lie on the chromosomes.

An aligner that does not know them for what they are shares reads between the two copies, and gives all of a
haplotype's reads to whichever it resembles more. On the chromosome that looks exactly like a deletion.
"""

from collections import defaultdict
from collections.abc import Iterable

import numpy as np

from cnvlet.shared.arrays import Array
from cnvlet.shared.formats.bed import Regions, is_inside, merge_intervals
from cnvlet.shared.genome.reference import BASE_CODES, Reference
from cnvlet.shared.jit import helper, kernel
from cnvlet.shared.parallel import map_contigs

WORD = 31
ANCHOR_SPACING = 200
MOST_HITS = 3  # More, and the word is a repeat.
FEWEST_CHAINED = 3
WIDEST_BREAK = 20_000
MARGIN = 1000
PIECE = 1 << 22
FILTER_BITS = 25

_CODES = BASE_CODES.astype(np.int64)


def place_alts(reference: Reference, alts: Regions, chromosomes: Iterable[str], threads: int) -> Regions:
    """The stretches of `chromosomes` that match the given spans (start, end) of each alternate contig."""
    anchors = []
    for alt, spans in alts.items():
        positions = np.arange(0, reference.contigs[alt], ANCHOR_SPACING)
        anchors.append(_words_at(reference.bases(alt), positions[is_inside(positions, spans)]))
    words = np.unique(np.concatenate(anchors))
    is_wanted = _make_filter(words)

    def search(contig: str) -> Array:
        pieces = range(0, reference.contigs[contig], PIECE)
        return np.concatenate(
            [_hits(reference.bases(contig, at, at + PIECE + WORD - 1), at, words, is_wanted) for at in pieces]
        )

    names = list(chromosomes)
    found = list(map_contigs(search, names, threads))
    times_found = np.bincount(np.concatenate(found)[:, 0], minlength=len(words))
    regions = defaultdict(list)
    for contig, hits in zip(names, found, strict=True):
        hits = hits[times_found[hits[:, 0]] <= MOST_HITS]
        for own_words in anchors if len(hits) else ():
            positions = hits[np.isin(hits[:, 0], np.searchsorted(words, own_words), kind="table"), 1]
            for chain in np.split(positions, np.flatnonzero(np.diff(positions) > WIDEST_BREAK) + 1):
                if len(chain) >= FEWEST_CHAINED:
                    regions[contig].append((max(int(chain[0]) - MARGIN, 0), int(chain[-1]) + MARGIN))
    return {contig: merge_intervals(spans) for contig, spans in regions.items()}


@helper
def _slot(word: int) -> int:
    return (word * 0x2545F4914F6CDD1D >> 64 - FILTER_BITS) & (1 << FILTER_BITS) - 1


@kernel
def _words_at(bases: Array, positions: Array) -> Array:
    """The words that start at `positions`, on both strands."""
    words = []
    for position in positions:
        forward = backward = known = 0
        for base in bases[position : position + WORD]:
            code = _CODES[base]
            known += code < 4
            forward, backward = forward << 2 | code & 3, backward >> 2 | (3 - code & 3) << 2 * WORD - 2
        if known == WORD:
            words.append(forward)
            words.append(backward)
    return np.array(words, np.int64)


@kernel
def _make_filter(words: Array) -> Array:
    bits = np.zeros(1 << FILTER_BITS - 3, np.uint8)
    for word in words:
        bits[_slot(word) >> 3] |= 1 << (_slot(word) & 7)
    return bits


@kernel
def _hits(bases: Array, offset: int, words: Array, is_wanted: Array) -> Array:
    """Rows of a word's number and its position."""
    hits = []
    word = known = 0
    for position in range(len(bases)):
        code = _CODES[bases[position]]
        word, known = (word << 2 | code & 3) & (1 << 2 * WORD) - 1, known + 1 if code < 4 else 0
        if is_wanted[_slot(word) >> 3] >> (_slot(word) & 7) & 1 and known >= WORD:
            number = np.searchsorted(words, word)
            if number < len(words) and words[number] == word:
                hits.append(number)
                hits.append(offset + position - WORD + 1)
    return np.array(hits, np.int64).reshape(-1, 2)
