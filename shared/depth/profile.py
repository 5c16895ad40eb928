"""One contig's depth, as the callers see it."""

from dataclasses import dataclass, replace

import numpy as np

from cnvlet.shared.arrays import Array, true_runs, window_sums
from cnvlet.shared.formats.table import Table

PILEUP_ABOVE = 10  # Times the expected depth, and at least this many reads more.
FEWEST_EXTRA_IN_PILEUP = 100
# A bin this empty says "deleted" however poorly its few reads map.
EMPTY_BELOW = 0.2


@dataclass(frozen=True)
class Profile:
    """The bins that can be assessed. Those in gaps, pile-ups and regions left out are absent."""

    contig: str
    start: Array
    end: Array
    count: Array
    per_copy: Array  # Reads expected of one copy.
    weight: Array  # From 0 to 1: how far the bin's reads can be trusted to belong there.
    copies: Array  # Expected of a sample without CNVs.
    background: Array  # What the sample has, on the scale of megabases.
    pileups: list[tuple[int, int, float]]  # Start, end and copies.
    member: Array | None = None  # In a bundle, the number of each bin's contig.

    def __len__(self) -> int:
        return len(self.start)

    @property
    def piled(self) -> list[tuple[int, int]]:
        return [(start, end) for start, end, _ in self.pileups]

    def where(self, bins: Array) -> Profile:
        """A copy of some of the bins, chosen by a mask or by number."""
        arrays = self.start, self.end, self.count, self.per_copy, self.weight, self.copies, self.background
        start, end, count, per_copy, weight, copies, background = (values[bins] for values in arrays)
        member = None if self.member is None else self.member[bins]
        return Profile(self.contig, start, end, count, per_copy, weight, copies, background, self.pileups, member)

    def contig_bounds(self, bins: Array) -> tuple[Array, Array]:
        """The first bin of the contig that each bin is on, and the one after its last."""
        if self.member is None:
            return np.zeros_like(bins), np.full_like(bins, len(self))
        return np.searchsorted(self.member, self.member[bins]), np.searchsorted(self.member, self.member[bins], "right")

    def bin_at(self, positions: Array) -> Array:
        """The bin that holds each position, or else the next one, or else the last."""
        return np.searchsorted(self.end, positions.clip(0, None).astype(self.end.dtype), "right").clip(0, len(self) - 1)


def load_profile(depth: Table, contig: str, as_published: bool = False, keep_pileups: bool = False) -> Profile:
    facts = depth.header.facts
    (expected,) = depth.read(contig, "expected")
    kept = expected > 0

    def column(name: str) -> Array:
        return depth.read(contig, name)[0][kept]

    start, end, copies, count, expected = (
        *map(column, ("start", "end", "copies")),
        column("count").astype("f4"),
        expected[kept],
    )
    weight = np.minimum(column("mapq") / np.float32(facts["top_mapq"]), 1)
    per_copy = expected / np.maximum(copies, 1)
    emptiness = count == 0 if as_published else np.maximum(1 - count / (EMPTY_BELOW * expected), 0)
    if facts.get("unique_reads"):  # Then a hard bin expects few reads, and those that it has belong there.
        weight[:] = 1
    elif facts.get("min_mapq") or facts.get("from_matrix"):  # Then a bin may be empty for being hard to map.
        emptiness = emptiness * (column("low_share") == 0)
    weight += (1 - weight) * emptiness

    profile = Profile(contig, start, end, count, per_copy, weight, copies, copies, [], depth.members_at(contig, start))
    is_piled = count > PILEUP_ABOVE * expected + FEWEST_EXTRA_IN_PILEUP
    if as_published or keep_pileups or not is_piled.any():
        return profile
    # Its reads' mates spill a fragment's length to either side.
    is_piled = window_sums(is_piled, 2 * depth.header.typical_lengths()[1] // facts["bin_size"], profile.member) > 0
    pileups = [
        (int(start[first]), int(end[stop - 1]), float(count[first:stop].sum() / per_copy[first:stop].sum()))
        for first, stop in true_runs(is_piled, profile.member)
    ]
    return replace(profile.where(~is_piled), pileups=pileups)
