"""A batch's counts, from tables, a matrix or a saved panel."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np

from cnvlet.shared.arrays import Array
from cnvlet.shared.errors import InputError, some_of
from cnvlet.shared.exome.sexes import is_sex_label
from cnvlet.shared.formats.calls import MISSING
from cnvlet.shared.formats.header import Header
from cnvlet.shared.formats.inputs import display_name, open_bytes
from cnvlet.shared.formats.schemas import SAMPLES, TARGETS, TEXT
from cnvlet.shared.formats.table import Column, Table
from cnvlet.shared.formats.table_io import is_table, parse_table, read_table
from cnvlet.shared.formats.target_matrix import read_target_matrix
from cnvlet.shared.formats.targets import Targets
from cnvlet.shared.genome.contigs import match_contigs, plain_name
from cnvlet.shared.genome.reference import Reference
from cnvlet.shared.genome.targets import with_gc, with_lengths
from cnvlet.shared.reads.options import DUPLICATE_FLAG

COUNTED_BY = ("min_mapq", "excluded_flags")
AMPLICONS_ABOVE = 0.8  # Of the reads, marked as duplicates. Capture seldom comes near.


@dataclass(frozen=True)
class Duplicates:
    share: float  # Of the reads on the targets.
    are_counted: bool

    @property
    def hide_amplicons(self) -> bool:
        return self.share > AMPLICONS_ABOVE and not self.are_counted


@dataclass(frozen=True)
class Batch:
    source: str
    targets: Targets
    counts: dict[str, Array]  # By sample.
    counted_by: Mapping[str, int] = field(default_factory=dict)  # The options of bam-counts, where they are known.
    sexes: Mapping[str, str] = field(default_factory=dict)  # Of a saved panel's samples.
    duplicates: dict[str, Duplicates] = field(default_factory=dict)  # Of the samples that bam-counts counted.


def read_batch(paths: Sequence[str]) -> Batch:
    return joined(map(_read, paths))


def _read(path: str) -> Batch:
    with open_bytes(path) as stream:
        if is_table(stream):
            return batch_of(parse_table(path, stream, "counts"), display_name(path))
        return Batch(display_name(path), *read_target_matrix(path, stream))


def batch_of(counts: Table, source: str) -> Batch:
    facts = counts.header.facts
    if not facts.get(TARGETS):
        raise InputError(f"{source}: these are counts in bins. Make them with `bam-counts --targets`.")
    own = {counts.header.sample: counts.columns["count"][0 : len(counts)]}
    batch = Batch(source, targets_of(counts), own, {key: facts[key] for key in COUNTED_BY})
    if reads := facts.get("reads_on_target"):
        share = min(reads["duplicates"] / max(reads["primary"] - reads["unmapped"], 1), 1)
        batch.duplicates[counts.header.sample] = Duplicates(share, not facts["excluded_flags"] & DUPLICATE_FLAG)
    return batch


def on_reference(batch: Batch, reference: Reference | None) -> Batch:
    """With the lengths and the GC content that it lacks."""
    targets = batch.targets
    if reference:
        targets = with_lengths(targets, reference, batch.source)
        targets = with_gc(targets, reference, batch.source) if targets.gc is None else targets
    return replace(batch, targets=targets)


def joined(parts: Iterable[Batch]) -> Batch:
    """Only the counts of each part are kept, since a batch may have thousands."""
    batch = None
    sources: dict[str, str] = {}
    for part in parts:
        batch = batch or replace(part, counts={}, duplicates={})
        batch.duplicates.update(part.duplicates)
        for name, counts in on_targets_of(batch, part).counts.items():
            if name in sources:
                raise InputError(
                    f"two inputs are of sample '{name}': {sources[name]} and {part.source}. Give each sample once, "
                    "and replicates a name of their own."
                )
            sources[name], batch.counts[name] = part.source, counts
    assert batch
    if unfit := [name for name in batch.counts if "," in name or not name.isprintable()]:
        raise InputError(
            f"{sources[unfit[0]]}: a batch's sample cannot be called {unfit[0]!r}. Drop the comma or mark."
        )
    return batch


def on_targets_of(first: Batch, other: Batch) -> Batch:
    """`other` in the order of `first`, whose targets it must have, counted in the same way."""
    ours, theirs = first.targets, other.targets
    if ours.are_lengths_known and theirs.are_lengths_known:
        lengths = {name: theirs.contigs[name] for name in theirs.rows}
        match_contigs(other.source, ours.contigs, first.source, "counts made on", lengths)
    if first.counted_by and other.counted_by and first.counted_by != other.counted_by:
        raise InputError(
            f"{first.source} and {other.source} were counted with different --min-mapq, --exclude-flags or "
            "--keep-duplicates. "
            "Count every sample with the same options."
        )
    rows = {plain_name(contig): own for contig, own in theirs.rows.items()}
    spans = [rows.get(plain_name(contig), slice(0, 0)) for contig in ours.rows]
    order = np.concatenate([np.arange(own.start, own.stop) for own in spans])
    is_same = (
        len(order) == len(theirs)
        and [own.stop - own.start for own in spans] == np.bincount(ours.contig_numbers).tolist()
    )
    if not (
        is_same and np.array_equal(ours.start, theirs.start[order]) and np.array_equal(ours.end, theirs.end[order])
    ):
        odd = sorted(_places(ours) ^ _places(theirs))
        raise InputError(
            f"{first.source} and {other.source} have different targets ({len(ours):,} and {len(theirs):,}; only one "
            f"has {some_of((f'{contig}:{start}-{end}' for contig, start, end in odd), 2)}). "
            "Count every sample over the same file of targets."
        )
    if (np.diff(order) > 0).all():
        return replace(other, targets=ours)
    return replace(other, targets=ours, counts={name: counts[order] for name, counts in other.counts.items()})


def _places(targets: Targets) -> set[tuple[str, int, int]]:
    contigs = np.array([plain_name(name) for name in targets.rows])[targets.contig_numbers]
    return set(zip(contigs.tolist(), targets.start.tolist(), targets.end.tolist(), strict=True))


def targets_of(table: Table) -> Targets:
    everything = slice(0, len(table))
    start, end = (table.columns[name][everything].astype(np.int64) for name in ("start", "end"))
    name = table.columns["name"][everything] if "name" in table.columns else np.full(len(table), MISSING, TEXT)
    gc = table.columns["gc"][everything] if "gc" in table.columns else None
    return Targets(table.header.contigs, table.rows, start, end, name, gc, not table.header.facts.get("from_matrix"))


def target_table(kind: str, targets: Targets, facts: Mapping[str, object], columns: Mapping[str, Column]) -> Table:
    header = Header(kind, "", targets.contigs, (), {**facts, "from_matrix": not targets.are_lengths_known})
    described = {"start": targets.start, "end": targets.end, "name": targets.name}
    return Table(header, targets.rows, {**described, **({} if targets.gc is None else {"gc": targets.gc}), **columns})


def panel_table(batch: Batch, sexes: Mapping[str, str]) -> Table:
    """The samples of `sexes`. It holds their counts and no model, so every later version can use it in full."""
    facts = {SAMPLES: [{"name": name, "sex": sex} for name, sex in sexes.items()], **batch.counted_by}
    columns = {f"count.{number}": batch.counts[name] for number, name in enumerate(sexes, 1)}
    return target_table("panel", batch.targets, facts, columns)


def read_panel(path: str) -> Batch:
    table = read_table(path, "panel")
    samples = described_samples(table, display_name(path), ["count"])
    if not all(own["sex"] is None or is_sex_label(own["sex"]) for own in samples):
        raise InputError(
            f"{display_name(path)}: its ##samples line has an odd sex. Give it as panel-normalize wrote it."
        )
    counts = {own["name"]: table.columns[f"count.{n}"][0 : len(table)] for n, own in enumerate(samples, 1)}
    counted_by = {key: table.header.facts[key] for key in COUNTED_BY if key in table.header.facts}
    return Batch(
        display_name(path), targets_of(table), counts, counted_by, {own["name"]: own["sex"] for own in samples}
    )


def described_samples(table: Table, source: str, stems: Sequence[str]) -> list[dict[str, Any]]:
    """The header's account of each sample, whose columns must all be there."""
    samples: list[dict[str, Any]] = table.header.facts[SAMPLES]
    if any(f"{stem}.{n + 1}" not in table.columns for n in range(len(samples)) for stem in stems):
        raise InputError(f"{source}: its columns do not match its ##samples line. Give it as panel-normalize wrote it.")
    return samples
