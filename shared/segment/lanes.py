"""Depth tables that are segmented together: the lanes of a sample, and those of its matched normal."""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np

from cnvlet.shared.arrays import Array
from cnvlet.shared.depth.profile import Profile, load_profile
from cnvlet.shared.errors import InputError
from cnvlet.shared.formats.header import require_same_reference
from cnvlet.shared.formats.inputs import display_name
from cnvlet.shared.formats.table import Table, TableBuilder, lane_columns
from cnvlet.shared.genome.bundles import Bundles
from cnvlet.shared.segment.options import BicOptions

SUMMED = ("count", "expected")


def require_same_bins(tables: Mapping[str, Table]) -> None:
    """`tables` are given by their paths."""
    (first_path, first), *others = ((display_name(path), table) for path, table in tables.items())
    for path, table in others:
        require_same_reference(first_path, first.header.contigs, path, table.header.contigs)
        sizes = [own.header.facts["bin_size"] for own in (first, table)]
        for contig in (contig for contig in first.rows if contig in table.rows):
            if not all(
                map(np.array_equal, first.read(contig, "start", "end"), table.read(contig, "start", "end"), strict=True)
            ):
                how = f"of {sizes[0]} and {sizes[1]} bp" if sizes[0] != sizes[1] else f"on {contig}"
                raise InputError(
                    f"{first_path} and {path} have different bins ({how}). Make both with the same --bin-size and "
                    "--regions, and the same --map and --mappable-per-bin."
                )
        if not set(first.rows) & set(table.rows):
            raise InputError(f"{first_path} and {path} have reads on no common contig. Give tables of the same genome.")


def pool_lanes(tables: list[Table]) -> Table:
    """One table of a sample's total depth, where all of its tables assess it. The tables have the same bins."""
    first = tables[0]
    if len(tables) == 1:
        return first
    names = ["start", "end", "mapq", "low_share", "gc", "copies", *SUMMED]
    builder = TableBuilder({name: first.columns[name][0:0].dtype for name in names})
    for contig in (contig for contig in first.rows if all(contig in table.rows for table in tables)):
        own = dict(zip(names, first.read(contig, *names), strict=True))
        count, expected, mapq = (
            np.array([table.read(contig, name)[0] for table in tables]) for name in (*SUMMED, "mapq")
        )
        own["count"], own["expected"] = count.sum(axis=0), expected.sum(axis=0) * expected.all(axis=0)
        own["mapq"] = np.rint((mapq * count.astype(float)).sum(axis=0) / np.maximum(own["count"], 1))
        builder.append(contig, own)
    reads_per_base = sum(table.header.facts["reads_per_base"] for table in tables)
    return builder.finish(first.header.derive("depth", reads_per_base=reads_per_base))


@dataclass(frozen=True)
class LaneBins:
    """One contig's bins that every table assesses. Reads are weighted by how well they map."""

    profile: Profile  # Of the sample's lanes together.
    observed: Array  # [bin, lane]; the normal's lanes come last.
    expected: Array


@dataclass(frozen=True)
class Lanes:
    total: Table  # Of the sample's lanes. The other tables are bundled.
    pooled: Table
    sample: list[Table]
    normal: list[Table]
    bundles: Bundles
    options: BicOptions

    @classmethod
    def of(cls, sample: Mapping[str, Table], normal: Mapping[str, Table], options: BicOptions) -> Lanes:
        """Each mapping holds the lanes of one sample, by their paths."""
        require_same_bins(tables := {**sample, **normal})
        total = pool_lanes(list(sample.values()))
        uneven = {contig for table in tables.values() for contig in table.rows.keys() ^ total.rows.keys()}
        bundles = Bundles.of_depth(total.header, alone=uneven)
        of_sample, of_normal = ([bundles.table(table) for table in own.values()] for own in (sample, normal))
        return cls(total, bundles.table(total), of_sample, of_normal, bundles, options)

    @property
    def sample_lanes(self) -> int:
        return sum(len(_lane_names(table)) for table in self.sample)

    def contigs(self) -> list[str]:
        return [contig for contig in self.pooled.rows if all(contig in table.rows for table in self.normal)]

    def load(self, contig: str) -> LaneBins:
        # A tumour's amplifications are as deep as any pile-up.
        profile = load_profile(self.pooled, contig, self.options.as_published, keep_pileups=self.options.is_tumor)
        weight = np.ones(len(profile), np.float32) if self.options.as_published else profile.weight
        (starts,) = self.pooled.read(contig, "start")
        rows = np.searchsorted(starts, profile.start)
        columns = [(table, names) for table in (*self.sample, *self.normal) for names in _lane_names(table)]
        observed, expected = (np.empty((len(rows), len(columns)), np.float32) for _ in SUMMED)
        for lane, (table, names) in enumerate(columns):
            observed[:, lane], expected[:, lane] = (values[rows] * weight for values in table.read(contig, *names))
        kept = weight > 0
        if self.normal:
            kept &= expected[:, self.sample_lanes :].any(axis=1)
        return (
            LaneBins(profile, observed, expected)
            if kept.all()
            else LaneBins(profile.where(kept), observed[kept], expected[kept])
        )


def _lane_names(table: Table) -> list[tuple[str, str]]:
    """Libraries are lanes of their own if they were normalised apart. An empty one would only add to the penalty."""
    names = list(zip(lane_columns(table), lane_columns(table, "expected"), strict=True))
    if len(names) == 1 or names[0][1] not in table.columns:
        return [SUMMED]
    return [own for own, library in zip(names, table.header.libraries, strict=True) if library.reads]
