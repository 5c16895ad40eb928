"""The reads that carry each allele of known SNVs."""

from collections.abc import Mapping, Sequence

import numpy as np

from cnvlet.shared.arrays import Array
from cnvlet.shared.formats.header import Header
from cnvlet.shared.formats.schemas import ALLELES, types_of
from cnvlet.shared.formats.table import Table, TableBuilder
from cnvlet.shared.jit import kernel
from cnvlet.shared.reads import record as bam
from cnvlet.shared.reads.grid import Grid
from cnvlet.shared.reads.inserts import CONFIDENT_MAPQ
from cnvlet.shared.reads.native import u32_at
from cnvlet.shared.reads.record import base_code, base_letter, cigar_of

ANY_OTHER = 0  # As a site's second letter.
_N = ord("N")


class AlleleCounter:
    def __init__(self, contigs: Sequence[str], snvs: Mapping[str, Array]) -> None:
        """`snvs` holds sorted rows of position, reference letter and other letter."""
        parts = [snvs[contig] | [number << 32, 0, 0] for number, contig in enumerate(contigs) if contig in snvs]
        sites = np.concatenate([np.empty((0, 3), np.int64), *parts])
        self._places, self._letters = sites[:, 0].copy(), sites[:, 1:].astype(np.uint8)
        self._counts = np.zeros(2 * len(sites), np.uint32)

    def find(self, reads: Array) -> Array:
        """For reads whose records are still in memory: each allele seen, as 2 * its SNV's number + 0 or 1."""
        return _find(reads, self._places, self._letters) if len(self._places) else np.empty(0, np.int64)

    def add(self, sightings: Array) -> None:
        np.add.at(self._counts, sightings, np.uint32(1))

    def finish(self, header: Header, grid: Grid) -> Table:
        builder, counts = TableBuilder(types_of(ALLELES)), self._counts.reshape(-1, 2)
        is_seen = counts.any(axis=1)
        places, (ref, alt) = self._places[is_seen], counts[is_seen].T
        start = places & 0xFFFFFFFF
        builder.extend(grid.sizes(places >> 32), {"start": start, "end": start + 1, "ref_count": ref, "alt_count": alt})
        return builder.finish(header)


@kernel
def _find(reads: Array, places: Array, letters: Array) -> Array:
    sightings = [0 for _ in range(0)]
    first = np.searchsorted(places, np.int64(reads[0]["contig"]) << 32 | reads[0]["start"]) if len(reads) else 0
    for read in reads:
        record, position = read["address"], np.int64(read["contig"]) << 32 | read["start"]
        while first < len(places) and places[first] < position:
            first += 1
        if first == len(places):
            break
        is_usable = read["is_counted"] and read["mapq"] >= CONFIDENT_MAPQ
        if not is_usable or places[first] >= position + read["end"] - read["start"]:
            continue
        (cigar, operations), site, base = cigar_of(record), first, 0
        for at in range(cigar, cigar + 4 * operations, 4):
            operation, size = u32_at(at) & 15, u32_at(at) >> 4
            has_bases, span = bam.USES_QUERY >> operation & 1, size * (bam.USES_REFERENCE >> operation & 1)
            while site < len(places) and places[site] < position + span:
                if has_bases and base + places[site] - position < u32_at(record + bam.BASES_LENGTH):
                    offset = base + places[site] - position
                    letter, other = base_letter(record, offset), letters[site, 1]
                    is_plain = letter == letters[site, 0] or base_code(record, offset) == bam.SAME_AS_REFERENCE
                    if is_plain or letter == other or (other == ANY_OTHER and letter != _N):
                        sightings.append(2 * site + (not is_plain))
                site += 1
            position, base = position + span, base + size * has_bases
    return np.array(sightings, np.int64)
