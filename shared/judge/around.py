"""Going back to the reads, through the index, for the depth and evidence around some sites."""

from collections.abc import Mapping, Sequence
from dataclasses import replace

import numpy as np

from cnvlet.shared.arrays import Array
from cnvlet.shared.depth.normalize import normalize
from cnvlet.shared.depth.options import NormalizeOptions
from cnvlet.shared.formats.bed import Regions, merge_intervals
from cnvlet.shared.formats.calls import Call, by_contig
from cnvlet.shared.formats.schemas import AROUND_SITES
from cnvlet.shared.formats.table import Table
from cnvlet.shared.genome.overlaps import starts_and_ends
from cnvlet.shared.genome.reference import Reference
from cnvlet.shared.judge.locate import TOLERANCE, WIDEST_DOUBT, SampleTables, flank_distance
from cnvlet.shared.junctions.judge import FLANK
from cnvlet.shared.reads.scan import Progress, Reads
from cnvlet.shared.segment.sample_depth import SampleDepth

# As the paper's 22 fixed regions do, windows spread over the genome give the usual depth; also its bias and noise.
BACKGROUND_WINDOWS, BACKGROUND_WINDOW = 400, 16_384
LONGEST_READ_WHOLE, PIECES, PIECE = 30_000, 9, 2000
MIDDLE = 20_000
GRID = 1000


def scan_around(
    reads: Reads,
    sites: Sequence[Call],
    reference: Reference,
    options: NormalizeOptions,
    snvs: Mapping[str, Array] | None = None,
    threads: int = 1,
    progress: Progress | None = None,
) -> tuple[SampleTables, Table]:
    """Also returns the allele counts at `snvs`. `sites` lie on the contigs of the reads, which must yield evidence."""
    reads.narrow_to(windows_around(sites, reads.sample.contigs))
    scan = reads.scan(threads, progress, snvs)
    counts = replace(scan.counts, header=scan.counts.header.derive("counts", **{AROUND_SITES: True}))
    depth = normalize(counts, reads.source, reference, options, threads=threads)
    return SampleTables(SampleDepth(depth), scan.evidence), scan.alleles


def windows_around(sites: Sequence[Call], contigs: Mapping[str, int]) -> Regions:
    step = max(sum(contigs.values()) // BACKGROUND_WINDOWS // BACKGROUND_WINDOW, 1) * BACKGROUND_WINDOW
    on_contig, regions, passed = by_contig(sites), {}, 0
    for contig, length in contigs.items():
        background = np.arange((step // 2 - passed) % step // BACKGROUND_WINDOW * BACKGROUND_WINDOW, length, step)
        passed += length
        if contig not in on_contig and not len(background):
            continue
        starts, ends = starts_and_ends(on_contig.get(contig, []))
        size, reach = ends - starts, FLANK + TOLERANCE + WIDEST_DOUBT
        inward, beyond = np.where(size <= LONGEST_READ_WHOLE, size, reach), flank_distance(size)
        pieces = (starts + np.outer(np.arange(PIECES) + 0.5, size / PIECES)).ravel().astype(np.int64)
        middles, half = (starts + ends) // 2, np.minimum(size, MIDDLE) // 2
        lows, highs = np.concatenate(
            [
                (background + GRID, background + BACKGROUND_WINDOW - GRID),
                (starts - reach, starts + inward),
                (ends - inward, ends + reach),
                (starts - beyond - reach, starts - beyond),
                (ends + beyond, ends + beyond + reach),
                (pieces - PIECE // 2, pieces + PIECE // 2),
                (middles - half, middles + half),
            ],
            axis=1,
        )
        lows, highs = (lows // GRID * GRID).clip(0, length), (-(-highs // GRID) * GRID).clip(0, length)
        if spans := merge_intervals(zip(lows[lows < highs].tolist(), highs[lows < highs].tolist(), strict=True)):
            regions[contig] = spans
    return regions
