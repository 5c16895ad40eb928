"""What the first reads tell. A stream cannot be sampled ahead, so they speak for the rest."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass

import numpy as np

from cnvlet.shared.arrays import Array
from cnvlet.shared.jit import kernel
from cnvlet.shared.reads import record as bam
from cnvlet.shared.reads.decode import Decoded
from cnvlet.shared.reads.inserts import CONFIDENT_MAPQ, InsertCounter, InsertSizes
from cnvlet.shared.reads.native import u32_at
from cnvlet.shared.reads.record import Batch, base_letter, packed
from cnvlet.shared.reads.sample import Sample

WARM_UP_READS = 200_000
MOST_BYTES_HELD = 512 << 20  # Reached first only by records of several kB each.
PROBES, PROBE_BASES = 12, 24


@dataclass(frozen=True)
class WarmUp:
    held: list[tuple[Array, Batch]]  # Reads still to be scanned, with the records that they point to.
    inserts: list[InsertSizes]  # These decide which pairs are stretched.
    probes: list[tuple[str, int, str]]  # Bases of a few reads and their place, to check a reference against.

    def release(self) -> Iterator[Array]:
        """Each part's records are in memory until the next is asked for."""
        while self.held:
            yield self.held[0][0]
            del self.held[0]


def warm_up(batches: Iterable[Decoded], sample: Sample) -> WarmUp:
    """Takes no more of `batches` than it needs."""
    counter, seen, contigs = InsertCounter(len(sample.libraries)), 0, list(sample.contigs)
    # Ever further apart, to suit a file of any size.
    probed = np.unique(np.geomspace(10, WARM_UP_READS - 1, PROBES).astype(np.int64))
    held, held_bytes, probes = [], 0, []
    for decoded in batches:
        reads = decoded.reads[decoded.reads["is_counted"]][: WARM_UP_READS - seen]
        counter.add(reads)
        for number in probed[(probed >= seen) & (probed < seen + len(reads))] - seen:
            if bases := _first_bases(reads, number).tobytes().decode():
                probes.append((contigs[reads["contig"][number]], int(reads["start"][number]), bases))
        if len(decoded.reads):
            own = decoded.reads.copy()
            records = packed(own["address"].copy())
            own["address"] = records.addresses
            held.append((own, records))
            held_bytes += own.nbytes + records.data.nbytes
        seen += len(reads)
        if seen == WARM_UP_READS or held_bytes > MOST_BYTES_HELD:
            break
    return WarmUp(held, counter.summaries(), probes)


@kernel
def _first_bases(reads: Array, number: int) -> Array:
    """Nothing, unless the read has bases and aligns without a break."""
    read = reads[number]
    is_plain = read["left_clip"] == 0 and read["longest_indel"] == 0 and read["mapq"] >= CONFIDENT_MAPQ
    stored = u32_at(read["address"] + bam.BASES_LENGTH)
    bases = np.empty(min(PROBE_BASES, stored, read["end"] - read["start"]) if is_plain else 0, np.uint8)
    for base in range(len(bases)):
        bases[base] = base_letter(read["address"], base)
    return bases
