"""Figures that tell whether a sample's calls can be trusted."""

import json
from collections.abc import Sequence
from dataclasses import dataclass
from html import escape
from typing import BinaryIO

from cnvlet.shared.errors import some_of
from cnvlet.shared.formats.calls import DEL, DUP, PASS, Call
from cnvlet.shared.formats.header import Header
from cnvlet.shared.formats.schemas import AMBIGUOUS, AROUND_SITES, NO_SIGNAL
from cnvlet.shared.formats.table import Table
from cnvlet.shared.report.overview import Overview
from cnvlet.shared.segment.sample_depth import SampleDepth

NOISE_WINDOW = 10_000
LOW_COVERAGE = 10
HIGH_NOISE = 0.15
WHOLE_CONTIG = 0.9


@dataclass(frozen=True)
class Figure:
    key: str
    title: str
    value: float | int | str
    unit: str = ""

    def text(self) -> str:
        return f"{self.value}{self.unit}" if isinstance(self.value, str) else f"{self.value:,}{self.unit}"


@dataclass(frozen=True)
class Qc:
    sample: str
    figures: list[Figure]
    notes: list[str]
    analysis: str  # MultiQC gives each a table of its own, as their figures differ.


def write_for_multiqc(samples: Sequence[Qc], stream: BinaryIO) -> None:
    analysis, figures = samples[0].analysis, {own.key: own for qc in samples for own in qc.figures}
    content = {
        "id": f"cnvlet_{analysis}",
        "section_name": f"cnvlet: {analysis}",
        "description": "Copy-number calling.",
        "plot_type": "table",
        "pconfig": {"id": f"cnvlet_{analysis}_qc", "title": f"cnvlet: {analysis}"},
        # Its own format would round to one decimal.
        "headers": {
            key: {"title": own.title, "suffix": own.unit, "format": "{:,.10g}"} for key, own in figures.items()
        },
        # MultiQC puts names into its page as they are.
        "data": {escape(qc.sample): {figure.key: figure.value for figure in qc.figures} for qc in samples},
    }
    stream.write(json.dumps(content, indent=1).encode() + b"\n")


def assess(depth: SampleDepth, overview: Overview, calls: Sequence[Call], segments: Table | None) -> Qc:
    """`segments` are a tumour's."""
    header = depth.table.header
    facts, is_germline = header.facts, segments is None
    window = max(NOISE_WINDOW, facts["bin_size"])
    window_reads = facts["reads_per_base"] * window
    noise = float(depth.noise.dispersion(window, window_reads) / window_reads) ** 0.5
    passing = [call for call in calls if call.filter == PASS]
    figures = [
        *_read_figures(header),
        Figure("bin_size", "Bin size", facts["bin_size"], " bp"),
        Figure("assessed", "Assessed", round(overview.assessed_bases / 1e6, 2), " Mb"),
        Figure("noise", f"Depth noise in {window / 1000:,g} kb", round(100 * noise, 1), "%"),
        Figure("sex_chromosomes", "Sex chromosomes", facts["sex"]["karyotype"]),
        Figure("deletions", "Passing deletions", sum(call.type == DEL for call in passing)),
        Figure("duplications", "Passing duplications", sum(call.type == DUP for call in passing)),
    ]
    notes = _aneuploidies(overview, passing) if is_germline else []
    if segments is not None:
        figures = [*_tumor_figures(segments), *figures]
        notes += _tumor_notes(segments)
    if header.libraries:
        if is_germline and _coverage(header) < LOW_COVERAGE:
            notes.append(f"At under {LOW_COVERAGE}x, small CNVs will be missed.")
        elif is_germline and noise > HIGH_NOISE:
            notes.append("Depth is unusually uneven, so calls that rest on depth alone are less reliable.")
        if is_germline and header.mate_distance is None:
            notes.append("There are no read pairs, so calls rest on depth and split reads alone.")
        if not facts["reads"]["duplicates"]:
            notes.append("No reads are marked as duplicates. If there are any, they count as depth.")
    if facts.get(AROUND_SITES):
        notes.append("Only the given calls were judged, so a place without a call may still have a CNV.")
    for key, reason in (
        ("contigs_without_reads", "Not assessed, for lack of reads"),
        ("contigs_partly_read", "Assessed only where the file has reads"),
        ("contigs_skipped", "Not assessed (alternate, decoy, organelle or unplaced, or not in the FASTA)"),
        ("shadowed_by_alts", "Not assessed by depth where alternate contigs took reads"),
    ):
        if facts[key]:
            notes.append(f"{reason}: {some_of(facts[key], 12)}.")
    return Qc(header.sample, figures, notes, "genomes" if is_germline else "tumours")


def _tumor_figures(segments: Table) -> list[Figure]:
    figures = [Figure("segments", "Segments", len(segments))]
    if fit := segments.header.facts.get("purity_fit"):
        best = fit["solutions"][0]
        figures[:0] = [
            Figure("purity", "Purity", round(best["purity"], 2)),
            Figure("ploidy", "Ploidy", best["ploidy"] or "unknown"),
            Figure("purity_fit", "Purity fit", fit["verdict"]),
        ]
    return figures


def _tumor_notes(segments: Table) -> list[str]:
    facts = segments.header.facts
    notes = (
        [] if facts["normal"] else ["There is no matched normal, so inherited CNVs cannot be told from somatic ones."]
    )
    verdict = facts.get("purity_fit", {}).get("verdict")
    if verdict == NO_SIGNAL:
        notes.append(
            "The data cannot decide the purity: under 5% of cells are tumour, or it has no large copy-number changes."
        )
    elif verdict == AMBIGUOUS:
        notes.append("The data cannot decide between the best purity and the next. Copy numbers here follow the best.")
    return notes


def _coverage(header: Header) -> float:
    return float(header.facts["reads_per_base"] * header.typical_lengths()[0])


def _read_figures(header: Header) -> list[Figure]:
    if not header.libraries:
        return []
    reads, coverage = header.facts["reads"], _coverage(header)
    return [
        Figure("coverage", "Coverage", round(coverage, 1 if coverage >= 1 else 2), "x"),
        Figure("reads", "Reads", reads["primary"]),
        Figure("duplicates", "Duplicates", round(100 * reads["duplicates"] / max(reads["primary"], 1), 1), "%"),
        Figure("unmapped", "Unmapped", round(100 * reads["unmapped"] / max(reads["primary"], 1), 1), "%"),
    ]


def _aneuploidies(overview: Overview, passing: Sequence[Call]) -> list[str]:
    starts = {contig.name: contig.first_start for contig in overview.contigs if len(contig.first_start) >= 10}
    return [
        f"Nearly all of {call.chrom} has copy number {call.cn} (measured: {call.cn_estimate}), not {call.expected_cn}."
        for call in passing
        if (at := starts.get(call.chrom)) is not None and call.size > (at[-1] - at[0]) / 2
        and ((at >= call.start) & (at < call.end)).mean() >= WHOLE_CONTIG
    ]  # fmt: skip
