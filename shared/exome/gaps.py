"""Telling a file that holds only part of the targets from a sample that has lost every copy of the rest."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from cnvlet.shared.arrays import Array, divide, weighted_quantile
from cnvlet.shared.exome.sexes import Chromosomes
from cnvlet.shared.formats.targets import Targets

STRAY_READS, EMPTY_BELOW = 1, 0.05  # On a target; and of the reads expected there.
TELLING_READS = 10  # Where fewer are expected, an empty target says nothing.
MOST_FOR_SIZE, FULL_VOTE_READS = 5000, 20
# No living sample lacks every copy of more. Males survive larger losses of X, and any of Y.
LONGEST_LOSS, LONGEST_LOSS_OF_X = 5_000_000, 20_000_000
FEWEST_FOR_LENGTH = 10  # Telling targets. Two alone may lie on either side of a centromere.
MOST_OF_CONTIG = 0.25
MOST_EXONS = 200  # Of any human gene but titin.
FEWEST_TO_DOUBT = 3
READ_LENGTH = 300  # At most. So far from a cut, the depth is partial.


@dataclass(frozen=True)
class Gaps:
    """One sample's stretches of empty targets. Each is its first row and the row after its last."""

    unread: Array  # The file lacks these.
    doubtful: Array  # These are taken for deletions, though the file may lack them.


@dataclass(frozen=True)
class _Runs:
    """Arrays are [run]."""

    spans: Array
    contig: Array
    telling: Array  # Targets.
    is_whole: Array  # All of the contig's targets.
    is_at_end: Array
    is_too_long: Array
    is_on_y: Array
    is_usually_read: Array

    def lost_contigs(self) -> set[int]:
        return set(self.contig[self.is_whole & (self.telling > 0) & ~self.is_on_y].tolist())


class Coverage:
    def __init__(self, targets: Targets, kinds: Chromosomes, counts: Sequence[Array]) -> None:
        self._targets, self._kinds = targets, kinds
        reads, exposure, readers = np.zeros((3, len(targets)))
        for count in counts:
            has_reads = count > STRAY_READS
            reads, readers = reads + count * has_reads, readers + has_reads
            exposure += has_reads * (count.sum() / max(has_reads.sum(), 1))
        self.profile = divide(reads, exposure)  # Each target's relative depth, in the samples that have it.
        self._may_tell = (divide(reads, readers) >= TELLING_READS) & (kinds.usual > 0)
        self._is_usually_read = 2 * readers > len(counts)
        self._is_first = np.diff(targets.contig_numbers, prepend=-1) != 0
        self._exons = np.cumsum(np.append(True, targets.start[1:] != targets.end[:-1]))  # Tiles count as one.
        self._lengths = np.array([targets.stated_lengths[contig] for contig in targets.rows])
        self._is_x, self._is_y = targets.is_on(kinds.sex.x), targets.is_on(kinds.sex.y)

        runs = [self._runs(count) for count in counts]
        # A contig that some sample lacks alone may hold just a common deletion, such as GSTM1's.
        alone = {min(lost) for own in runs if len(lost := own.lost_contigs()) == 1 and not own.is_too_long.any()}
        self.gaps = [self._judged(own, len(own.lost_contigs() - alone) > 1) for own in runs]

    def is_read(self, sample: int) -> Array:
        is_read = np.ones(len(self._targets), bool)
        for first, stop in self.gaps[sample].unread.tolist():
            is_read[first:stop] = False
        return is_read

    def is_partial(self, sample: int) -> bool:
        return bool(len(self.gaps[sample].unread))

    def _size(self, count: Array) -> float:
        """Neither stray reads on the targets that a file lacks nor an amplification have much of a vote."""
        rows = np.flatnonzero((count > 0) & self._may_tell)
        rows = rows[:: len(rows) // MOST_FOR_SIZE + 1]
        votes = np.minimum(count[rows], FULL_VOTE_READS)
        return weighted_quantile(count[rows] / self.profile[rows], votes) if len(rows) else 0

    def _runs(self, count: Array) -> _Runs:
        targets, expected = self._targets, self._size(count) * self.profile
        is_empty = count <= np.maximum(EMPTY_BELOW * expected, STRAY_READS)
        starts_contig = np.append(self._is_first, True)
        firsts = np.flatnonzero(self._is_first | np.append(True, is_empty[1:] != is_empty[:-1]))
        spans = np.column_stack([firsts, np.append(firsts[1:], len(targets))])[is_empty[firsts]]
        rows = np.flatnonzero(self._may_tell & (expected >= TELLING_READS))
        places = np.searchsorted(rows, spans)
        is_kept = (places[:, 1] > places[:, 0]) | starts_contig[spans].all(axis=1)
        spans, (low, high) = spans[is_kept], places[is_kept].T
        telling, contig = high - low, targets.contig_numbers[spans[:, 0]]
        is_whole, is_at_end = starts_contig[spans].all(axis=1), starts_contig[spans].any(axis=1)
        is_on_x, is_on_y = self._is_x[spans[:, 0]], self._is_y[spans[:, 0]]

        first, last = np.append(rows, 0)[low], np.append(rows, 0)[high - 1]
        longest = np.minimum(np.where(is_on_x, LONGEST_LOSS_OF_X, LONGEST_LOSS), MOST_OF_CONTIG * self._lengths[contig])
        is_too_long = (targets.end[last] - targets.start[first] > longest) & (is_whole | (telling >= FEWEST_FOR_LENGTH))
        is_too_long |= is_at_end & ~is_on_x & (np.minimum(self._exons[last] - self._exons[first], telling) > MOST_EXONS)
        is_too_long &= (telling > 1) & ~is_on_y
        usual = np.append(0, np.cumsum(self._is_usually_read[rows]))
        is_usual = 2 * (usual[high] - usual[low]) > telling
        return _Runs(spans, contig, telling, is_whole, is_at_end, is_too_long, is_on_y, is_usual)

    def _judged(self, runs: _Runs, lacks_contigs: bool) -> Gaps:
        """Once a file is known to be cut, it is no longer believed at the ends of contigs; with holes, nowhere."""
        is_cut = lacks_contigs or runs.is_too_long.any()
        has_holes = (runs.is_too_long & ~runs.is_at_end & runs.is_usually_read).any()
        is_unread = runs.is_too_long | (runs.is_at_end & is_cut) | has_holes
        could_be_cut = runs.is_whole | ((runs.is_at_end | is_cut) & (runs.telling >= FEWEST_TO_DOUBT))
        is_odd = np.where(runs.is_on_y, runs.is_whole, runs.is_usually_read)
        is_doubtful = could_be_cut & is_odd & ~is_unread & (runs.telling > 0)
        unread = [self._widened(*span) for span in runs.spans[is_unread].tolist()]
        return Gaps(np.array(unread, np.int64).reshape(-1, 2), runs.spans[is_doubtful])

    def _widened(self, first: int, stop: int) -> tuple[int, int]:
        """By the next target on each side, which the cut may have gone through."""
        targets, contig = self._targets, self._targets.contig_of(first)
        before, after = max(first - 1, targets.rows[contig].start), min(stop, targets.rows[contig].stop - 1)
        return targets.under(contig, int(targets.start[before]) - READ_LENGTH, int(targets.end[after]) + READ_LENGTH)


def places_of(spans: Array, targets: Targets, copies: Array) -> list[str]:
    """Of those spans in which copies are expected."""
    places = []
    for first, stop in spans.tolist():
        contig = targets.contig_of(first)
        is_whole = slice(first, stop) == targets.rows[contig]
        if copies[first:stop].any():
            places.append(contig if is_whole else f"{contig}:{targets.start[first] + 1}-{targets.end[stop - 1]}")
    return places
