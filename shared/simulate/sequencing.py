"""Read pairs from a simulated individual, and FASTQ of them for a real aligner."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import BinaryIO

import numpy as np
import polars as pl
from numpy.lib.stride_tricks import sliding_window_view

from cnvlet.shared.arrays import Array
from cnvlet.shared.formats.table_io import write_rows
from cnvlet.shared.simulate.individual import BIAS_STEP, Haplotype, Individual
from cnvlet.shared.simulate.sequence import BASES, N, mutate, reverse_complement

BASES_PER_BATCH = 500_000
MOST_ABUNDANT = 2


@dataclass(frozen=True)
class Library:
    name: str = "library"
    depth: float = 30  # Of two copies, before GC bias and duplicates.
    read_length: int = 150
    insert: int = 400
    insert_sd: float = 80
    best_gc: float = 0.45
    gc_width: float = 0.25  # A fragment this far from `best_gc` is 0.6 times as likely to be read.
    error_rate: float = 0.002
    duplicate_rate: float = 0.03
    insert_skew: float = 0.0  # Up to about 0.3: a longer tail of long inserts, and a shorter one of short.
    # These two show only in FASTQ: pairs whose reads come from two fragments, and reads that end in nonsense.
    chimera_rate: float = 0.0
    poor_end_rate: float = 0.0


@dataclass(frozen=True)
class Fragments:
    """Each has a left and a right read; `bases` holds both as they lie on the haplotype."""

    library: Library
    haplotype: Haplotype
    names: pl.Series
    starts: Array  # [side, fragment]
    bases: Array  # [side, fragment, base]
    is_left_first: Array
    is_duplicate: Array


def sequence(individual: Individual, libraries: Sequence[Library], seed: int) -> Iterator[Fragments]:
    random, made = np.random.default_rng(seed), 0
    for haplotype in individual.haplotypes(random):
        for library in libraries:
            for begin in range(0, len(haplotype.bases), BASES_PER_BATCH):
                left, end = _choose_fragments(haplotype, library, begin, random)
                if not len(left):
                    continue
                again = np.flatnonzero(random.random(len(left)) < library.duplicate_rate)
                chosen = np.concatenate([np.arange(len(left)), again])
                starts = np.stack([left, end - library.read_length])[:, chosen]
                bases = np.ascontiguousarray(sliding_window_view(haplotype.bases, library.read_length)[starts])
                mutate(bases, library.error_rate, random)
                names = "r" + pl.Series(np.arange(made, made + len(chosen))).cast(pl.String)
                is_left_first = (random.random(len(left)) < 0.5)[chosen]
                yield Fragments(
                    library, haplotype, names, starts, bases, is_left_first, np.arange(len(chosen)) >= len(left)
                )
                made += len(chosen)


def _choose_fragments(
    haplotype: Haplotype, library: Library, begin: int, random: np.random.Generator
) -> tuple[Array, Array]:
    stop = min(begin + BASES_PER_BATCH, len(haplotype.bases))
    bias = haplotype.bias
    most = MOST_ABUNDANT * (1 if bias is None else bias[begin // BIAS_STEP : stop // BIAS_STEP + 1].max())
    count = random.poisson(most * (stop - begin) * library.depth / (4 * library.read_length))
    starts, spread = random.integers(begin, stop, count), random.standard_normal(count)
    if library.insert_skew:
        spread = np.expm1(library.insert_skew * spread) / library.insert_skew
    ends = starts + np.maximum(library.insert + library.insert_sd * spread, library.read_length).astype(int)
    starts, ends = starts[ends <= len(haplotype.bases)], ends[ends <= len(haplotype.bases)]
    bases = haplotype.bases[begin : ends.max(initial=begin)]

    def count_of(is_wanted: Array) -> Array:
        totals = np.concatenate([[0], np.cumsum(is_wanted)])
        counts: Array = totals[ends - begin] - totals[starts - begin]
        return counts

    gc = count_of((bases == ord("G")) | (bases == ord("C"))) / (ends - starts)
    chance = np.exp(-0.5 * ((gc - library.best_gc) / library.gc_width) ** 2) * (count_of(bases == N) == 0)
    for first, last, times in haplotype.abundance:
        chance[(starts + ends >= 2 * first) & (starts + ends < 2 * last)] *= times
    if bias is not None:
        chance *= bias[(starts + ends) // (2 * BIAS_STEP)]
    kept = random.random(len(starts)) * most < chance
    return starts[kept], ends[kept]


def as_text(bases: Array) -> pl.Series:
    return pl.Series(np.ascontiguousarray(bases).view(f"S{bases.shape[1]}").ravel()).cast(pl.String)


def write_fastq(individual: Individual, library: Library, stream: BinaryIO, seed: int = 1) -> None:
    """Interleaved, as `bwa mem -p` reads it."""
    random = np.random.default_rng([seed, 1])
    for batch in sequence(individual, [library], seed):
        left, right = batch.bases[0], reverse_complement(batch.bases[1])
        _spoil(left, right, library, random)
        is_left_first = batch.is_left_first[:, None]
        reads = as_text(np.where(is_left_first, left, right)), as_text(np.where(is_left_first, right, left))
        first, second = ("@" + batch.names + "\n" + bases + "\n+\n" + "F" * library.read_length for bases in reads)
        write_rows((first + "\n" + second).to_frame(), stream)


def _spoil(left: Array, right: Array, library: Library, random: np.random.Generator) -> None:
    count, length = left.shape
    # The two fragments may be joined anywhere: within the second read, or before it.
    chimeras = np.flatnonzero(random.random(count) < library.chimera_rate)
    is_foreign = np.arange(length) < random.integers(20, 3 * length, (len(chimeras), 1))
    right[chimeras] = np.where(is_foreign, right[random.integers(0, count, len(chimeras))], right[chimeras])
    for reads in (left, right):
        poor = np.flatnonzero(random.random(count) < library.poor_end_rate)
        is_wrong = np.arange(length) >= random.integers(length // 2, length, (len(poor), 1))
        is_wrong &= random.random(is_wrong.shape) < 0.5
        reads[poor] = np.where(is_wrong, random.choice(BASES, is_wrong.shape), reads[poor])
