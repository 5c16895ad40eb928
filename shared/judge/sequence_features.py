"""Features of the sequence under a call. Repeats come from a table, or else from soft-masking and the bases."""

from collections.abc import Sequence

import numpy as np

from cnvlet.shared.arrays import Array
from cnvlet.shared.formats.bed import is_inside
from cnvlet.shared.genome.reference import BASE_CODES, UNKNOWN_BASE, Reference
from cnvlet.shared.jit import kernel
from cnvlet.shared.judge.locate import WINDOW

WORD = 12
LONGEST_PERIOD = 300
TABLE_BITS = 14
LONGEST_READ_WHOLE, PIECES = 8000, 4  # A longer call is sampled.
FIRST_LOWER_CASE = ord("a")


def sequence_features(
    reference: Reference, contig: str, ends: Array, repeats: Sequence[tuple[int, int]] | None
) -> dict[str, Array]:
    """`contig` is the reference's name for it."""
    length = reference.contigs[contig]
    edges = np.ravel(repeats) if repeats else np.empty(0, np.int64)
    rows = []
    for start, end in ends.clip(0, length).T.tolist():
        piece = LONGEST_READ_WHOLE // PIECES
        is_short = end - start <= LONGEST_READ_WHOLE
        firsts = [start] if is_short else np.linspace(start, end - piece, PIECES).astype(int).tolist()
        spans = [
            (max(first - WINDOW, 0), min((end if is_short else first + piece) + WINDOW, length)) for first in firsts
        ]
        bases = np.concatenate([reference.bases(contig, *span) for span in spans])
        is_tandem = _tandem_repeats(bases)
        if repeats is None:
            is_repeat = is_tandem | (bases >= FIRST_LOWER_CASE)
        else:
            is_repeat = is_inside(np.concatenate([np.arange(*span) for span in spans]), edges)
        first = min(start - spans[0][0], len(bases) - 1)
        stop = max(len(bases) - (spans[-1][1] - end), first + 1)
        counts = np.bincount(BASE_CODES[bases[first:stop]], minlength=UNKNOWN_BASE + 1).tolist()
        gc = 100 * (counts[1] + counts[2]) / max(sum(counts[:UNKNOWN_BASE]), 1)
        tandem = sorted(
            np.count_nonzero(own) / (2 * WINDOW) for own in (is_tandem[: 2 * WINDOW], is_tandem[-2 * WINDOW :])
        )
        share = np.count_nonzero(is_repeat[first:stop]) / (stop - first)
        rows.append((is_repeat[first], is_repeat[stop - 1], share, gc, *tandem))
    names = "Left.Repeat", "Right.Repeat", "Repeat.Pct", "GC", "Tandem.Least", "Tandem.Most"
    return dict(zip(names, np.array(rows, np.float64).T, strict=True))


@kernel
def _tandem_repeats(bases: Array) -> Array:
    """The bases of every word that comes again within LONGEST_PERIOD."""
    is_repeat = np.zeros(len(bases), np.bool_)
    last_word, last_place = np.full(1 << TABLE_BITS, -1, np.int32), np.zeros(1 << TABLE_BITS, np.int32)
    word = known = 0
    for place in range(len(bases)):
        code = BASE_CODES[bases[place]]
        known = 0 if code == UNKNOWN_BASE else known + 1
        word = (word << 2 | code & 3) & (4**WORD - 1)
        if known >= WORD:
            slot = word * 2654435761 >> 12 & (1 << TABLE_BITS) - 1
            if last_word[slot] == word and place - last_place[slot] <= LONGEST_PERIOD:
                is_repeat[place - WORD + 1 : place + 1] = True
                is_repeat[last_place[slot] - WORD + 1 : last_place[slot] + 1] = True
            last_word[slot], last_place[slot] = word, place
    return is_repeat
