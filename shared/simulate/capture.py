"""Counts on capture targets for a simulated batch, with the biases that set real samples apart."""

from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import polars as pl

from cnvlet.shared.arrays import Array

TARGETS_PER_GENE = 10


@dataclass(frozen=True)
class Capture:
    targets: Mapping[str, int]  # On each contig.
    samples: int = 30
    reads: float = 250  # On the usual target.
    batches: int = 3
    batch_sd: float = 0.25  # Of each target's log depth between batches.
    factor_sd: float = 0.06  # Of three factors that vary from sample to sample.
    gc_sd: float = 1.0  # Of each sample's slope of log depth on GC.
    noise: float = 0.04  # What nothing predicts, beyond counting.


@dataclass(frozen=True)
class CapturedBatch:
    targets: pl.DataFrame
    rates: Array  # [sample, target], for two copies.

    @classmethod
    def of(cls, capture: Capture, random: np.random.Generator) -> CapturedBatch:
        contigs = np.repeat(list(capture.targets), list(capture.targets.values()))
        count, samples = len(contigs), capture.samples
        sizes = random.integers(80, 400, count)
        ends = 4_000_000 + np.cumsum(sizes + np.exp(random.normal(7.5, 1.3, count)).astype(int))
        gc = random.beta(10, 11, count)
        names = [f"G{row // TARGETS_PER_GENE + 1}_ex{row % TARGETS_PER_GENE + 1}" for row in range(count)]
        logs = random.normal(0, 0.55, count) + random.normal(0, 0.25, (samples, 1))
        logs += random.normal(0, capture.batch_sd, (capture.batches, count))[np.arange(samples) % capture.batches]
        logs += random.normal(0, 1, (samples, 3)) @ random.normal(0, capture.factor_sd, (3, count))
        logs += random.normal(0, capture.gc_sd, (samples, 1)) * (gc - 0.45)
        logs += random.standard_t(8, logs.shape) * capture.noise * np.exp(random.normal(0, 0.4, count))
        targets = pl.DataFrame({"chrom": contigs, "start": ends - sizes, "end": ends, "name": names, "gc": gc.round(3)})
        return cls(targets, capture.reads * np.exp(logs))

    def write(self, copies: Array, path: Path, random: np.random.Generator) -> None:
        """A matrix of samples S1, S2, ... `copies` is [sample, target]. A fragment gives one read or two."""
        fragments = random.poisson(self.rates * np.maximum(copies / 2, 0.004) / 1.5)
        counts = fragments + random.binomial(fragments, 0.5)
        columns = (pl.Series(f"S{number}", own) for number, own in enumerate(counts, 1))
        self.targets.with_columns(columns).write_csv(path, separator="\t")
