"""Where the bins lie, and which contigs are worked on together."""

from collections.abc import Iterator

import numpy as np

from cnvlet.shared.arrays import Array, runs
from cnvlet.shared.formats.bed import Regions

# A contig this long is a group by itself. Shorter ones share the cost of each step, or scaffolds would take hours.
BASES_PER_GROUP = 1 << 21


class Grid:
    """Contigs are known by their place in the header. Bins tile each span from its start."""

    def __init__(self, contigs: dict[str, int], regions: Regions | None) -> None:
        self.names, self.lengths = list(contigs), np.array(list(contigs.values()), np.int64)
        numbers = np.arange(len(contigs))
        if regions is None:
            self.spans = np.column_stack([numbers, np.zeros_like(numbers), self.lengths])
        else:
            spans = [(number, *span) for number, name in enumerate(contigs) for span in regions.get(name, ())]
            self.spans = np.array(spans, np.int64).reshape(-1, 3)
        bases = np.bincount(self.spans[:, 0], self.spans[:, 2] - self.spans[:, 1], len(contigs)).astype(np.int64)
        begins_group = np.diff((np.cumsum(bases) - bases) // BASES_PER_GROUP, prepend=0) > 0
        self.group_of = np.cumsum(begins_group | (bases >= BASES_PER_GROUP))
        self.group_of_span = self.group_of[self.spans[:, 0]]

    def spans_of(self, group: int) -> Array:
        """Rows of contig, start and end."""
        first, stop = np.searchsorted(self.group_of_span, [group, group + 1])
        return self.spans[first:stop]

    def split(self, contigs: Array) -> Iterator[tuple[int, slice]]:
        """Each group's part of some rows, given their sorted contigs."""
        is_one_group = len(contigs) and self.group_of[contigs[0]] == self.group_of[contigs[-1]]
        for first, stop in [(0, len(contigs))] if is_one_group else runs(self.group_of[contigs]):
            yield int(self.group_of[contigs[first]]), slice(first, stop)

    def sizes(self, contigs: Array, rows: Array | None = None) -> dict[str, int]:
        """The rows per contig, as tables take them, of sorted items that are one row each or else `rows`."""
        firsts = np.flatnonzero(np.diff(contigs, prepend=-1))
        totals = np.diff(firsts, append=len(contigs)) if rows is None else np.add.reduceat(rows, firsts)
        return dict(zip(map(self.names.__getitem__, contigs[firsts].tolist()), totals.tolist(), strict=True))


def bins_per_span(spans: Array, size: int) -> Array:
    bins: Array = -((spans[:, 1] - spans[:, 2]) // size)
    return bins
