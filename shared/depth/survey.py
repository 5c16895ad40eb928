"""Which bins can be assessed, their GC content, and a sample of them to fit models to."""

import logging
from dataclasses import dataclass

import numpy as np

from cnvlet.shared.arrays import Array, block_sums
from cnvlet.shared.depth.sequence import BinSequence, ReferenceOfCounts
from cnvlet.shared.depth.unsequenced import FEWEST_EMPTY_IF_SLICED, unsequenced_bins
from cnvlet.shared.errors import InputError, some_of
from cnvlet.shared.formats.bed import Regions, is_inside
from cnvlet.shared.formats.table import Table, TableBuilder
from cnvlet.shared.genome.alts import place_alts
from cnvlet.shared.genome.contigs import is_alternate
from cnvlet.shared.genome.sex import SexChromosomes
from cnvlet.shared.parallel import map_contigs

log = logging.getLogger(__name__)

BLOCK_BINS = 20
MOST_SAMPLED_BINS = 1_000_000
FEWEST_PER_CONTIG = 2000
# An alternate contig that holds this share of the usual depth has taken reads from a chromosome.
ALT_DEPTH_THAT_MATTERS = 0.15
MOST_READS_ON_GAPS = 0.25
LACKING_IF_PARTIAL, LACKING_IF_Y_SLICED = 0.2, 0.5  # Of the genome, in contigs without a read.
FEWEST_READS_TO_JUDGE, BARE_BELOW, MOST_BARE = 8, 0.25, 0.6

SAMPLED = [("contig", "i4"), ("row", "u4"), ("count", "u4"), ("mapq", "u1"), ("par", "?")]


@dataclass(frozen=True)
class Survey:
    bins: Table  # What BinSequence.describe gives.
    sample: Array  # Runs of neighbouring usable bins; `contig` is a place in the counts table's list of contigs.
    unsequenced: list[str]
    shadowed: Regions


def survey_bins(whole: Table, sequence: BinSequence, skipped: set[str], sex: SexChromosomes, threads: int) -> Survey:
    """`whole` is the counts table before it was bundled."""
    counts, bundles, header = sequence.counts, sequence.bundles, whole.header
    reads_per_base, assessed = header.facts["reads_per_base"], [name for name in whole.rows if name not in skipped]
    shadowed = _shadowed_by_alts(whole, sequence.reference, assessed, threads)
    in_shadow = bundles.arrays({contig: np.array(spans) for contig, spans in shadowed.items()}, positions=2)
    described = [*sequence.columns, "positions"]
    sampled = np.dtype([*SAMPLED, *((name, "f4") for name in sequence.columns)])
    stride = -(-len(counts) // MOST_SAMPLED_BINS)
    # A female's Y is empty by nature, so Y can only be a slice if other contigs are incomplete too.
    incomplete = set(header.facts["contigs_without_reads"]) - skipped - {sex.y}
    lacking = sum(header.contigs[contig] for contig in incomplete) / sum(header.contigs.values())

    def examine(numbered: tuple[int, str]) -> tuple[dict[str, Array], Array, list[str], tuple[int, int]]:
        number, contig = numbered
        start, end, count, mapq = counts.read(contig, "start", "end", "count", "mapq")
        if bundles.members(contig)[0] in skipped:
            nothing = np.zeros(len(start), np.float32)
            return dict.fromkeys(described, nothing), np.empty(0, sampled), [], (0, 0)
        columns = sequence.describe(contig, start, end)
        usable, reads = columns["usable"], (int(count[columns["gc"] == 0].sum()), int(count.sum()))
        middle = start + (end - start) // 2
        if contig in in_shadow:
            usable[is_inside(middle, in_shadow[contig])] = 0
        sliced = []
        for member in bundles.members(contig):
            if (
                header.contigs[member] > FEWEST_EMPTY_IF_SLICED
                and member in whole.rows
                and (member != sex.y or lacking > LACKING_IF_Y_SLICED)
            ):
                first = counts.rows[contig].start
                own = slice(whole.rows[member].start - first, whole.rows[member].stop - first)
                may_be_single, is_partial = member in (sex.x, sex.y), member != sex.y and lacking > LACKING_IF_PARTIAL
                unsequenced = unsequenced_bins(count[own], usable[own], reads_per_base, may_be_single, is_partial)
                usable[own][unsequenced] = 0
                sliced += [member] * bool(unsequenced.any())
        rows = np.flatnonzero(usable)
        own_stride = min(stride, -(-len(rows) // FEWEST_PER_CONTIG)) if contig in (sex.x, sex.y) else stride
        blocks = np.arange(-number % max(own_stride, 1) * BLOCK_BINS, len(rows), max(own_stride, 1) * BLOCK_BINS)
        places = (blocks[:, None] + np.arange(BLOCK_BINS)).ravel()
        rows = rows[places[places < len(rows)]]
        sample = np.empty(len(rows), sampled)
        for name, values in (columns | {"count": count, "mapq": mapq}).items():
            if name != "positions":
                sample[name] = values[rows]
        sample["contig"], sample["row"], sample["par"] = number, rows, is_inside(middle[rows], sex.par.get(contig, []))
        return columns, sample, sliced, reads

    builder = TableBuilder({name: np.dtype("f4") for name in described})
    samples, sliced, reads_on_gaps, reads_in_all = [], [], 0, 0
    results = map_contigs(examine, enumerate(counts.rows), threads)
    for contig, (columns, sample, own_sliced, (on_gaps, in_all)) in zip(counts.rows, results, strict=True):
        builder.append(contig, columns)
        samples.append(sample)
        sliced += own_sliced
        reads_on_gaps, reads_in_all = reads_on_gaps + on_gaps, reads_in_all + in_all
    if sequence.reference.fasta and reads_on_gaps > MOST_READS_ON_GAPS * reads_in_all:
        log.warning(
            "%s has N where %.0f%% of the reads lie, and those places are not assessed; use an unmasked reference",
            sequence.reference.fasta.path, 100 * reads_on_gaps / reads_in_all,
        )  # fmt: skip
    if sliced:
        log.warning("the reads cover only part of %s; the rest is not assessed", some_of(sliced))
    pooled = np.concatenate(samples)
    if not pooled["count"].any():
        raise InputError(
            f"sample {header.sample} has no reads on sequence that can be assessed. "
            "Check a matrix's gc and mappability, that the reference is the right one,"
            " and that the regions are longer than the fragments."
        )
    _require_even_coverage(
        pooled[~np.isin(pooled["contig"], [n for n, name in enumerate(counts.rows) if name == sex.y])],
        reads_per_base,
        header.sample,
    )
    return Survey(builder.finish(header), pooled, sliced, shadowed)


def _require_even_coverage(sample: Array, reads_per_base: float, name: str) -> None:
    if not len(sample):
        return
    bins = int(np.ceil(FEWEST_READS_TO_JUDGE / (reads_per_base * sample["usable"].mean())))
    is_bare = block_sums(sample["count"], bins) < BARE_BELOW * reads_per_base * block_sums(sample["usable"], bins)
    if is_bare.mean() > MOST_BARE:
        raise InputError(
            f"sample {name} looks like an exome, a gene panel or RNA: {is_bare.mean():.0%} of the sequence has almost "
            "no reads. This analysis is for whole genomes: use `cnvlet exome` for captured targets, or give "
            "the BED of the sequenced parts with --regions."
        )


def _shadowed_by_alts(counts: Table, reference: ReferenceOfCounts, assessed: list[str], threads: int) -> Regions:
    names, reads_per_base = reference.names, counts.header.facts["reads_per_base"]
    alts = {}
    for contig in set(counts.rows).difference(assessed):
        if is_alternate(contig) and contig in names:
            start, end, count = counts.read(contig, "start", "end", "count")
            holds_reads = count > ALT_DEPTH_THAT_MATTERS * reads_per_base * (end - start)
            if holds_reads.any():
                alts[names[contig]] = list(zip(start[holds_reads].tolist(), end[holds_reads].tolist(), strict=True))
    if not alts or reference.fasta is None:
        return {}
    placed = place_alts(reference.fasta, alts, [names[contig] for contig in assessed], threads)
    shadowed = {contig: placed[names[contig]] for contig in assessed if names[contig] in placed}
    if shadowed:
        log.warning(
            "alternate contigs took reads from %s bp of %s, where depth is not assessed; an ALT-aware alignment, or a "
            "reference without them, avoids that",
            f"{sum(end - start for spans in shadowed.values() for start, end in spans):,}", some_of(shadowed),
        )  # fmt: skip
    return shadowed
