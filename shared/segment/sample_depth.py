"""A depth table made ready for calling: its profiles, and the noise that they share."""

from collections.abc import Sequence
from dataclasses import replace
from functools import cached_property

import numpy as np

from cnvlet.shared.arrays import Array
from cnvlet.shared.depth.noise import measure_noise
from cnvlet.shared.depth.profile import Profile, load_profile
from cnvlet.shared.formats.calls import Call
from cnvlet.shared.formats.schemas import AROUND_SITES, PAIR_COLUMNS
from cnvlet.shared.formats.table import Table
from cnvlet.shared.formats.table_io import read_table
from cnvlet.shared.genome.bundles import Bundles
from cnvlet.shared.segment.background import Level, with_background

TRAINING_BINS = 200_000
STRETCH_BINS = 10_000
MOST_STRETCHES_PER_CONTIG = 10
WELL_MAPPED = 0.8
# Neighbouring bins share pairs and biases, so each is given the dispersion of a window this long.
CORRELATION_LENGTH = 2000


class SampleDepth:
    """Its profiles are those of `bundled`."""

    def __init__(self, table: Table, as_published: bool = False) -> None:
        self.table, self.as_published = table, as_published
        self.bundles = Bundles.of_depth(table.header)
        self.bundled = self.bundles.table(table)
        self.bin_size: int = table.header.facts["bin_size"]
        self.stretches = self._training_stretches()
        well_mapped = [(np.empty(0), np.empty(0)), *map(_observed_and_expected, self.stretches)]
        weights = np.concatenate([[1.0], *(stretch.weight for stretch in self.stretches)])
        noise = measure_noise(well_mapped, self.bin_size, table.header.mate_distance)
        self.noise = replace(noise, usual_mappability=float(weights.mean()))

    @classmethod
    def read(cls, path: str, as_published: bool = False) -> SampleDepth:
        return cls(read_table(path, "depth", unused=(*PAIR_COLUMNS, "gc")), as_published)

    def gather(self, calls: Sequence[Call]) -> dict[str, dict[int, Call]]:
        """Calls by their numbers, in the terms of each profile. One on a contig without a bin keeps to itself."""
        gathered: dict[str, dict[int, Call]] = {}
        for number, call in enumerate(calls):
            inside = self.bundles.call_inside(call) if call.chrom in self.assessed else call
            gathered.setdefault(inside.chrom, {})[number] = inside
        return gathered

    @cached_property
    def assessed(self) -> set[str]:
        """The contigs with any bin that expects reads."""
        found = set()
        for name in self.bundled.rows:
            is_assessed = self.bundled.read(name, "expected")[0] > 0
            if name in self.bundled.joins:
                found.update(self.bundles.members_at(name, self.bundled.read(name, "start")[0][is_assessed]))
            elif is_assessed.any():
                found.add(name)
        return found

    def plain_profile(self, contig: str) -> Profile:
        """Without a background, for measuring events that would themselves set it."""
        return load_profile(self.bundled, contig, self.as_published)

    def profile(self, contig: str, keep_mosaics: bool = False) -> tuple[Profile, list[Level]]:
        profile = self.plain_profile(contig)
        is_plain = self.as_published or self.table.header.facts.get(AROUND_SITES)
        return (profile, []) if is_plain else with_background(profile, self.bin_size, keep_mosaics)

    def dispersion(self, profile: Profile) -> float:
        """What to divide a bin's Poisson log likelihood by."""
        if self.as_published:
            return 1.0
        sampled, window = slice(None, None, len(profile) // 1000 + 1), max(CORRELATION_LENGTH, self.bin_size)
        reads = np.median(profile.per_copy[sampled] * np.maximum(profile.background[sampled], 1))
        return float(self.noise.dispersion(window, float(reads) * window / self.bin_size))

    def _training_stretches(self) -> list[Profile]:
        """Evenly spread pieces of the longest contigs, autosomes first. Models learn from these alone."""
        special = self.table.header.facts["expected_copies"]["contigs"]
        stretches: list[Profile] = []
        bins = 0
        for contig in sorted(self.bundled.longest_first(), key=lambda name: name in special):
            profile, _ = self.profile(contig)
            step = max(STRETCH_BINS, -(-len(profile) // MOST_STRETCHES_PER_CONTIG))
            for first in range(0, len(profile), step):
                stretches.append(profile.where(np.arange(first, min(first + STRETCH_BINS, len(profile)))))
                bins += len(stretches[-1])
            if bins >= TRAINING_BINS:
                break
        return stretches


def _observed_and_expected(profile: Profile) -> tuple[Array, Array]:
    kept = (profile.weight >= WELL_MAPPED) & (profile.background > 0)
    return profile.count[kept], (profile.per_copy * profile.background)[kept]
