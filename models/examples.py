"""Labelled calls from a simulated genome: what cnvlet proposes there, and what other callers would."""

import logging
import tempfile
from collections.abc import Iterator, Sequence
from contextlib import closing
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np
import pysam

from cnvlet.models.genomes import BAM, DEPTHS, FASTA, PLANTED, TRUTH, is_male
from cnvlet.shared.depth.normalize import normalize
from cnvlet.shared.depth.options import NormalizeOptions
from cnvlet.shared.formats.call_files import read_calls
from cnvlet.shared.formats.calls import DEL, DUP, NOT_ASSESSED, PASS, Call, CallSet, by_contig
from cnvlet.shared.genome.options import PloidyOptions
from cnvlet.shared.genome.overlaps import CallIndex, likeness
from cnvlet.shared.genome.reference import Reference
from cnvlet.shared.judge.features import Extras, measure_features
from cnvlet.shared.judge.locate import TOLERANCE, WINDOW, SampleTables
from cnvlet.shared.judge.snp_features import SnpFeatures
from cnvlet.shared.judge.training import Examples
from cnvlet.shared.junctions.find import SHORTEST, find_junctions
from cnvlet.shared.junctions.junction_calls import as_calls
from cnvlet.shared.junctions.refine import refine_calls
from cnvlet.shared.junctions.stacks import stack_clips
from cnvlet.shared.reads.options import ScanOptions
from cnvlet.shared.reads.rows import load_rows
from cnvlet.shared.reads.scan import open_reads
from cnvlet.shared.recipes.proposals import with_other_callers
from cnvlet.shared.segment.erds_calls import call_erds
from cnvlet.shared.segment.sample_depth import SampleDepth
from cnvlet.shared.simulate.hard_genome import CROWDING

ORIGIN, OWN = "origin", "own"
MOST_JUNCTIONS, RANDOM_PLACES, SHARE_MOVED = 60, 15, 0.25
NEAR_A_VARIANT = 500
KEPT_BY_SINGLE_READS = 0xF14


@dataclass(frozen=True)
class View:
    """One alignment yields several samples."""

    share: float = 1.0
    has_splits: bool = True
    is_paired: bool = True


def views_of(number: int) -> list[View]:
    depth = DEPTHS[number % len(DEPTHS)]
    thinned = View(min(0.6, (2, 4, 10, 7, 14)[number % 5] / depth))
    return [View(), thinned, View(is_paired=False) if number % 6 == 5 else View(0.85, has_splits=False)]


def examples_of(folder: Path, number: int) -> Examples:
    logging.getLogger("cnvlet").setLevel(logging.ERROR)
    random = np.random.default_rng([number, 2])
    with tempfile.TemporaryDirectory(prefix="cnvlet-") as scratch:
        seen = (_write_view(folder / BAM, view, Path(scratch, BAM)) for view in views_of(number))
        return Examples.joined([_examples(str(bam), folder, number, random) for bam in seen])


def _write_view(source: Path, view: View, target: Path) -> Path:
    if view == View():
        return source
    if view.is_paired:
        old_aligner = [] if view.has_splits else ["-x", "SA", "-F", "SUPPLEMENTARY"]
        pysam.view(
            "-u", "--subsample", str(view.share), *old_aligner, "-o", str(target), str(source), catch_stdout=False
        )
        return target
    with pysam.AlignmentFile(str(source)) as paired, pysam.AlignmentFile(str(target), "wbu", paired) as single:
        for read in paired:
            read.query_name = f"{read.query_name}/{read.is_read1}"
            read.flag &= KEPT_BY_SINGLE_READS
            single.write(read)
    return target


def _examples(bam: str, folder: Path, number: int, random: np.random.Generator) -> Examples:
    reference, truth = Reference(str(folder / FASTA)), read_calls(str(folder / TRUTH)).calls
    with closing(open_reads(bam, reference, ScanOptions(evidence=True))) as reads:
        scan = reads.scan()
    # A megabase of X that is crowded with CNVs does not always tell the sex.
    options = NormalizeOptions(ploidy=PloidyOptions(sex=(1, 1) if is_male(number) else None))
    depth = SampleDepth(normalize(scan.counts, bam, reference, options))
    sample = SampleTables(depth, scan.evidence)
    proposed = with_other_callers(refine_calls(call_erds(depth, {}), bam, scan.evidence, depth), sample, bam)
    calls = [replace(call, extra=call.extra | {ORIGIN: OWN}) for call in proposed.calls if not call.is_settled]
    calls += _as_others_would(truth, sample, random)

    snps = SnpFeatures(None)
    sites = {contig: snps.sites(contig, own, reference, contig) for contig, own in by_contig(calls).items()}
    with closing(open_reads(bam, reference, ScanOptions())) as reads:
        extras = Extras(None, snps, reads.scan(snvs=sites).alleles)
    features = measure_features(CallSet(proposed.header, calls), sample, reference, extras)

    truths, planted = (
        {contig: CallIndex(own) for contig, own in by_contig(known).items()}
        for known in (truth, read_calls(str(folder / PLANTED)).calls)
    )
    measured = features.calls.calls
    labels = [_label(call, truths[call.chrom]) for call in measured]
    examples = Examples(
        features.names,
        features.values,
        np.array([bool(label) for label in labels]),
        np.array([call.type for call in measured]),
        np.full(len(measured), number),
        np.array([_weight(call, planted[call.chrom]) for call in measured]),
    )
    return examples.where(np.array([label is not None for label in labels]))


def _as_others_would(truth: Sequence[Call], sample: SampleTables, random: np.random.Generator) -> Iterator[Call]:
    """Real events with their ends off, junctions taken at face value, and places where nothing is."""
    contigs = sample.header.contigs
    for call in truth:
        start, end = (np.array([call.start, call.end]) + random.integers(-WINDOW, WINDOW + 1, 2)).tolist()
        if min(call.size, end - start) >= SHORTEST and random.random() < SHARE_MOVED:
            yield Call(call.chrom, start, end, call.type)
    for contig, length in contigs.items():
        rows = load_rows(sample.evidence, contig, [])
        junctions = find_junctions(rows, *stack_clips(rows.clips), fewest_pairs=2)
        junctions = junctions[np.argsort(-junctions["support"] * random.random(len(junctions)))]
        known = CallIndex(call for call in truth if call.chrom == contig)
        unknown = [call for call in as_calls(contig, length, junctions) if known.most_alike(call) is None]
        yield from unknown[: MOST_JUNCTIONS * length // sum(contigs.values())]
        for size in np.exp(random.uniform(np.log(SHORTEST), np.log(100_000), RANDOM_PLACES)).astype(int).tolist():
            start = int(random.integers(length - size))
            yield Call(contig, start, start + size, DEL if random.random() < 0.5 else DUP)


def _label(call: Call, truths: CallIndex) -> bool | None:
    """None for what is neither right nor wrong: a piece of a CNV, one too short to count, or a close paralog."""
    near = [truths.calls[number] for number in truths.near(call)]
    same = [t for t in near if likeness(call, t) or max(abs(call.start - t.start), abs(call.end - t.end)) <= TOLERANCE]
    if call.filter == NOT_ASSESSED:
        return None
    if same:
        return any(truth.size >= SHORTEST and truth.filter == PASS for truth in same) or None
    is_piece = 2 * sum(call.overlap(truth) for truth in near if truth.expected_cn == call.expected_cn) >= call.size
    return None if is_piece else False


def _weight(call: Call, planted: CallIndex) -> float:
    """A person has fewer variants than are planted, but as much noise. Only cnvlet's own proposals are calibrated."""
    if call.extra.get(ORIGIN) != OWN:
        return 0
    around = replace(call, type=DEL, start=call.start - NEAR_A_VARIANT, end=call.end + NEAR_A_VARIANT)
    return 1 if planted.overlapping(around) else CROWDING
