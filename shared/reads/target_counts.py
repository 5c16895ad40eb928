"""Counting the reads that overlap each capture target."""

from collections.abc import Callable
from contextlib import closing
from dataclasses import replace

import numpy as np

from cnvlet.shared.arrays import Array, divide
from cnvlet.shared.formats.header import Header
from cnvlet.shared.formats.schemas import COUNTS, TARGETS
from cnvlet.shared.formats.table import Table
from cnvlet.shared.formats.targets import Targets
from cnvlet.shared.jit import kernel
from cnvlet.shared.parallel import map_stream
from cnvlet.shared.reads.census import Census
from cnvlet.shared.reads.decode import Decoded, Decoder
from cnvlet.shared.reads.htslib import Fields, HtsFile
from cnvlet.shared.reads.inserts import CONFIDENT_MAPQ
from cnvlet.shared.reads.options import ScanOptions
from cnvlet.shared.reads.record import Batch
from cnvlet.shared.reads.sample import Sample
from cnvlet.shared.reads.sources import open_batches

# An exome's targets hold most of its reads, so the index would save nothing.
MOST_TARGETS_BY_INDEX = 20_000
COUNTED, SEEN, MAPQ, LOW = range(4)


def count_targets(
    file: HtsFile,
    sample: Sample,
    targets: Targets,
    options: ScanOptions,
    threads: int = 1,
    progress: Callable[[int, int | None], None] | None = None,
) -> Table:
    numbers = np.flatnonzero([contig in targets.rows for contig in sample.contigs])[targets.contig_numbers]
    windows = np.column_stack([numbers, targets.start, targets.end])
    places = np.ascontiguousarray((numbers[:, None] << 32 | windows[:, 1:]).T)
    decoder = Decoder(file.name, replace(sample, library_of_group={}), options.excluded_flags, windows)
    sums, census = np.zeros((len(targets), 4), np.int64), Census(file.name, decoder)

    def examine(load: Callable[[], Batch]) -> Decoded:
        return decoder.decode(load())

    wanted = windows if len(targets) <= MOST_TARGETS_BY_INDEX else None
    with (
        open_batches(file, Fields.PLACEMENT, wanted, options.index) as loaders,
        closing(map_stream(examine, loaders, threads)) as results,
    ):
        for decoded in results:
            census.add(decoded)
            _count(decoded.reads, places[0], places[1], options.min_mapq, sums)
            if progress:
                progress(decoded.batch.file_bytes, file.size)

    count, seen, mapq, low = sums.T
    columns = {"start": targets.start, "end": targets.end, "count": count, "mapq": np.rint(divide(mapq, seen))}
    columns = {
        name: own.astype(COUNTS[name]) for name, own in (columns | {"low_share": divide(low, seen).round(3)}).items()
    }
    columns |= {"name": targets.name} | ({} if targets.gc is None else {"gc": targets.gc})
    facts = {
        TARGETS: True,
        "reads_on_target": census.finish(),
        "excluded_flags": options.excluded_flags,
        "min_mapq": options.min_mapq,
    }
    return Table(Header("counts", sample.name, sample.contigs, (), facts), targets.rows, {**columns})


@kernel
def _count(reads: Array, starts: Array, ends: Array, min_mapq: int, sums: Array) -> None:
    first = np.searchsorted(ends, np.int64(reads[0]["contig"]) << 32 | reads[0]["start"], "right") if len(reads) else 0
    for read in reads:
        contig, mapq = np.int64(read["contig"]) << 32, read["mapq"]
        while first < len(ends) and ends[first] <= contig | read["start"]:
            first += 1
        target = first
        while read["is_counted"] and target < len(starts) and starts[target] < contig | read["end"]:
            sums[target, COUNTED] += mapq >= min_mapq
            sums[target, SEEN] += 1
            sums[target, MAPQ] += mapq
            sums[target, LOW] += mapq < CONFIDENT_MAPQ
            target += 1
