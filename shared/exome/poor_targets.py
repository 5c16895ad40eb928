"""The targets at which the loss of one copy would more often be missed than called."""

from dataclasses import dataclass
from functools import cached_property
from typing import BinaryIO

import numpy as np

from cnvlet.shared.arrays import Array
from cnvlet.shared.exome.depths import BatchDepth
from cnvlet.shared.formats.sheet_output import write_sheet
from cnvlet.shared.segment.canoes import RATE, TargetDepth

EVERY_SAMPLE = "all"


def is_poor(depth: TargetDepth) -> Array:
    """A count exactly where one copy less puts it would not reach even odds."""
    copies = np.maximum(depth.copies, 1)
    squared_z = (2 * (1 - np.sqrt(1 - 1 / copies)) * depth.expected) ** 2 / np.maximum(depth.variance, 1e-9)
    freedom = min(depth.freedom, 1e6)
    return np.asarray((depth.copies > 0) & ((freedom + 1) / 2 * np.log1p(squared_z / freedom) < -np.log(RATE)))


@dataclass(frozen=True)
class PoorTargets:
    depth: BatchDepth
    is_poor: Array  # [sample, target]; a failed sample's are all poor.
    is_unassessed: Array  # For each target: in no sample is a copy expected, as on a decoy.
    mean_reads: Array

    @classmethod
    def of(cls, depth: BatchDepth) -> PoorTargets:
        poor = np.empty((len(depth.names), len(depth.targets)), bool)
        reads, is_expected = np.zeros(len(depth.targets)), np.zeros(len(depth.targets), bool)
        for sample, described in enumerate(depth.samples):
            own = depth.of(sample)
            poor[sample] = own.copies > 0 if described["failures"] else is_poor(own)
            reads, is_expected = reads + own.count / len(poor), is_expected | (own.copies > 0)
        return cls(depth, poor, ~is_expected, reads)

    @cached_property
    def _good(self) -> Array:
        """Failed samples are left out of the list, or they would put every target on it."""
        return np.flatnonzero([not own["failures"] for own in self.depth.samples])

    def listed(self) -> list[int]:
        is_listed = self.is_unassessed.copy()
        for sample in self._good:
            is_listed |= self.is_poor[sample]
        return list(np.flatnonzero(is_listed).tolist())

    def describe(self, row: int) -> tuple[object, ...]:
        targets, poor_in = self.depth.targets, self._good[self.is_poor[self._good, row] | self.is_unassessed[row]]
        is_everyone = len(poor_in) == len(self._good) > 1
        names = EVERY_SAMPLE if is_everyone else ",".join(self.depth.names[sample] for sample in poor_in.tolist())
        place = targets.contig_of(row), int(targets.start[row]), int(targets.end[row]), targets.name[row]
        return *place, round(float(self.mean_reads[row]), 1), len(poor_in), names

    def write(self, stream: BinaryIO) -> None:
        heading = "chrom", "start", "end", "name", "mean_reads", "poor_in", "samples"
        write_sheet(heading, map(self.describe, self.listed()), stream)
