"""Insert sizes per library."""

from typing import NamedTuple

import numpy as np

from cnvlet.shared.arrays import SD_PER_MAD, Array, Record, weighted_quantile
from cnvlet.shared.jit import helper, kernel
from cnvlet.shared.reads import record as bam

CONFIDENT_MAPQ = 20
LONGEST_INSERT = 20_000
FEWEST_PAIRS = 100
NO_LIMIT = 0


class InsertSizes(NamedTuple):
    median: int
    sd: float
    limit: int


def summarise_inserts(histogram: Array) -> InsertSizes:
    """The limit is ERDS's three standard deviations, or more where the library has a long tail of its own."""
    if histogram.sum() < FEWEST_PAIRS:
        return InsertSizes(0, 0.0, NO_LIMIT)
    sizes = np.arange(len(histogram))
    median = weighted_quantile(sizes, histogram)
    spread = max(SD_PER_MAD * weighted_quantile(np.abs(sizes - median), histogram), 1.0)
    bulk = np.where(np.abs(sizes - median) <= 6 * spread, histogram, 0)
    sd = max(float(np.sqrt(np.average((sizes - median) ** 2, weights=bulk))), 1.0)
    limit = max(median + 3 * sd, weighted_quantile(sizes, bulk, 0.995))
    return InsertSizes(int(median), round(sd, 1), int(limit))


@helper
def inward_insert(read: Record) -> int:
    """The fragment length, if this is the forward read of a pair that faces inward; else 0."""
    strands = read["flag"] & (bam.REVERSE | bam.MATE_REVERSE | bam.NOT_PRIMARY)
    if strands != bam.MATE_REVERSE or read["mate_start"] < read["start"]:
        return 0
    return fragment_length(read)


@helper
def fragment_length(read: Record) -> int:
    """TLEN is optional; without it the mate is taken to be as long as the read."""
    length: int = read["insert"] or abs(read["mate_start"] - read["start"]) + read["length"]
    return length


@kernel
def add_inserts(reads: Array, histograms: Array, last_starts: Array) -> None:
    """Take one pair per library and position, so that a pile-up cannot outvote the genome."""
    for read in reads:
        insert, library = inward_insert(read), read["library"]
        if 0 < insert <= LONGEST_INSERT and read["mapq"] >= CONFIDENT_MAPQ and last_starts[library] != read["start"]:
            histograms[library, insert] += 1
            last_starts[library] = read["start"]


class InsertCounter:
    def __init__(self, libraries: int) -> None:
        self.histograms = np.zeros((libraries, LONGEST_INSERT + 1), np.int64)
        self._last_starts = np.full(libraries, -1, np.int64)

    def add(self, reads: Array) -> None:
        add_inserts(reads, self.histograms, self._last_starts)

    def summaries(self) -> list[InsertSizes]:
        return [summarise_inserts(histogram) for histogram in self.histograms]


@helper
def is_stretched(read: Record, limit: int) -> bool:
    """For a library too rare to have shown its insert size early, the aligner's own verdict stands in."""
    return fragment_length(read) > limit if limit != NO_LIMIT else not read["flag"] & bam.PROPER
