"""The table that panel-normalize writes: each sample's observed and expected counts, their variance, and its QC."""

import math
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from typing import Any

from cnvlet.shared.arrays import Array
from cnvlet.shared.exome.batch import Batch, described_samples, panel_table, target_table, targets_of
from cnvlet.shared.exome.members import Members
from cnvlet.shared.exome.options import PanelOptions
from cnvlet.shared.exome.panel import Panel
from cnvlet.shared.exome.published import published_depth
from cnvlet.shared.exome.sample_qc import SampleQc
from cnvlet.shared.formats.header import Header
from cnvlet.shared.formats.inputs import display_name
from cnvlet.shared.formats.ped import Pedigree
from cnvlet.shared.formats.schemas import PANEL_DEPTH, SAMPLES, column_type
from cnvlet.shared.formats.table import Column, SpooledColumn, Table
from cnvlet.shared.formats.table_io import read_table
from cnvlet.shared.parallel import map_stream
from cnvlet.shared.segment.canoes import TargetDepth

STEMS = ("count", "copies", "expected", "variance")


@dataclass(frozen=True)
class _Part:
    """One sample's stretch of a scratch file that all share, since a batch may outnumber the files allowed."""

    column: SpooledColumn
    offset: int

    def __getitem__(self, rows: slice, /) -> Array:
        return self.column[rows.start + self.offset : rows.stop + self.offset]


def normalize_batch(
    batch: Batch, saved: Batch | None, pedigree: Pedigree, options: PanelOptions, threads: int = 1
) -> tuple[Table, Table]:
    """The depths, and the good samples, those of a saved panel too, as a panel to save."""
    members = Members.of(batch, saved, pedigree, options)
    qc = SampleQc(members)
    depths: Iterable[TargetDepth] = (
        map_stream(lambda sample: published_depth(members, qc, sample), members.wanted, threads)
        if options.as_published
        else Panel(members, qc, threads).depths()
    )
    samples, spools = qc.describe(), {stem: SpooledColumn(column_type(PANEL_DEPTH, stem)) for stem in STEMS[2:]}
    columns: dict[str, Column] = {}
    for number, (described, depth) in enumerate(zip(samples, depths, strict=True)):
        described |= {
            key: None if math.isinf(own) else own
            for key, own in (("counting", depth.counting), ("freedom", depth.freedom))
        }
        columns |= {f"count.{number + 1}": depth.count, f"copies.{number + 1}": depth.copies}
        for stem, spool in spools.items():
            spool.append(getattr(depth, stem))
            columns[f"{stem}.{number + 1}"] = _Part(spool, number * len(batch.targets))
    for spool in spools.values():
        spool.finish()
    facts = {SAMPLES: samples, "other_references": qc.other_places(), "as_published": options.as_published}
    # A new sample takes the place of its namesake in a saved panel.
    good = [own for own in reversed(range(len(members.names))) if not qc.failures[own]]
    kept = sorted({members.names[own]: own for own in good}.values())
    counts = {members.names[own]: members.counts[own] for own in kept}
    panel = panel_table(
        replace(batch, counts=counts), {members.names[own]: members.sexes.of_sample[own] for own in kept}
    )
    return target_table(PANEL_DEPTH, batch.targets, facts, columns), panel


class BatchDepth:
    def __init__(self, table: Table, source: str, as_published: bool = False) -> None:
        self.table, self.source, self.targets = table, source, targets_of(table)
        self.samples: Sequence[dict[str, Any]] = described_samples(table, source, STEMS)
        self.names = [str(own["name"]) for own in self.samples]
        self.as_published = as_published or bool(table.header.facts.get("as_published"))

    @classmethod
    def read(cls, path: str, as_published: bool = False) -> BatchDepth:
        return cls(read_table(path, PANEL_DEPTH), display_name(path), as_published)

    def header(self, **facts: Any) -> Header:
        """For calls. A count matrix gives no contig lengths, and ours must not pass for them."""
        contigs = self.targets.contigs if self.targets.are_lengths_known else {}
        return Header("calls", self.names[0] if len(self.names) == 1 else "", contigs, (), facts)

    def of(self, sample: int, rows: slice | None = None) -> TargetDepth:
        count, copies, expected, variance = (
            self.table.columns[f"{stem}.{sample + 1}"][rows or slice(0, len(self.targets))] for stem in STEMS
        )
        counting, freedom = (
            math.inf if self.as_published else self.samples[sample][key] or math.inf for key in ("counting", "freedom")
        )
        return TargetDepth(count, expected * (copies > 0), variance, copies, counting, freedom)
