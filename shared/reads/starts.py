"""Read starts at a seeded sample of single positions, for models of bias at the level of nucleotides."""

import numpy as np

from cnvlet.shared.arrays import Array
from cnvlet.shared.formats.schemas import STARTS
from cnvlet.shared.reads import record as bam

ONE_POSITION_IN = 100
SEED = 1


def is_sampled(positions: Array) -> Array:
    """The sample depends on the position alone, so the positions without a read can be listed again later."""
    mixed = (positions.astype(np.uint32) + np.uint32(SEED)) * np.uint32(0x9E3779B1)
    mixed = (mixed ^ mixed >> 15) * np.uint32(0x85EBCA6B)
    sampled: Array = (mixed ^ mixed >> 13) < 2**32 // ONE_POSITION_IN
    return sampled


def sampled_starts(reads: Array, contig_lengths: Array, min_mapq: int) -> tuple[Array, Array]:
    """The contigs and rows of the reads whose first sequenced base, clipped or not, lies at a sampled position."""
    reverse = reads["flag"] & bam.REVERSE != 0
    first_base = np.where(reverse, reads["end"] - 1 + reads["right_clip"], reads["start"] - reads["left_clip"])
    kept = np.flatnonzero(is_sampled(first_base) & reads["is_counted"] & (reads["mapq"] >= min_mapq))
    kept = kept[(first_base[kept] >= 0) & (first_base[kept] < contig_lengths[reads["contig"][kept]])]
    rows = np.empty(len(kept), STARTS)
    rows["start"], rows["end"], rows["reverse"] = first_base[kept], first_base[kept] + 1, reverse[kept]
    rows["mapq"], rows["library"] = reads["mapq"][kept], reads["library"][kept] + 1
    return reads["contig"][kept], rows
