"""The report on a batch of exomes or panels."""

from collections import Counter
from collections.abc import Mapping, Sequence
from itertools import groupby
from typing import Any

from cnvlet.shared.cohort.families import Check
from cnvlet.shared.errors import some_of
from cnvlet.shared.exome.calls import LABELS
from cnvlet.shared.exome.poor_targets import PoorTargets
from cnvlet.shared.formats.calls import DEL, DUP, FAILED_SAMPLE, MISSING, PASS, Call
from cnvlet.shared.formats.gene_table import GeneHit
from cnvlet.shared.report.exome_plots import batch_plot, exon_picture, gene_of_label
from cnvlet.shared.report.html import Report, describe_genes, render, table_row
from cnvlet.shared.report.qc import Figure, Qc

MOST_POOR_SHOWN = 200
FEW_REFERENCES = 10


def build_exome_report(
    calls: Sequence[Call],
    poor: PoorTargets,
    gene_hits: Sequence[Sequence[GeneHit]] | None,
    checks: Sequence[Check],
    pictures: int,
) -> Report:
    depth, hits = poor.depth, gene_hits or [()] * len(calls)
    genes = [describe_genes(own) if gene_hits else _labels(call) for call, own in zip(calls, hits, strict=True)]
    passing = [number for number, call in enumerate(calls) if call.filter == PASS]
    places = [(call.chrom, call.start, call.end, call.type) for call in calls]
    carriers = Counter(places[number] for number in passing)
    # What a reader looks for first: the rare calls, and of those the surest.
    top = sorted(passing, key=lambda n: (carriers[places[n]], -(calls[n].qual or 0), -calls[n].size))[:pictures]
    tally, shown = Counter((call.sample, call.type) for call in calls if call.filter == PASS), set(top)
    flooded = {call.sample for call in calls if call.filter == FAILED_SAMPLE}
    has_duplicates = any(own["duplicates"] is not None for own in depth.samples)
    qcs = [
        _assess(own, tally, int(is_poor.sum()), own["name"] in flooded, has_duplicates)
        for own, is_poor in zip(depth.samples, poor.is_poor, strict=True)
    ]
    listed = poor.listed()
    html = render(
        "exome.html",
        depth.names[0] if len(qcs) == 1 else f"{len(qcs)} samples",
        targets=len(depth.targets),
        qcs=qcs,
        links={},
        checks=checks,
        batch_plot=batch_plot(depth),
        rows=[table_row(call, genes[n], n in shown, _who(call)) for n, call in enumerate(calls)],
        passing=len(passing),
        pictures=[(n, calls[n], genes[n], exon_picture(calls[n], depth, hits[n])) for n in top],
        poor_count=len(listed),
        poor_rows=[poor.describe(row) for row in listed] if len(listed) <= MOST_POOR_SHOWN else [],
    )
    return Report(html, qcs)


def _labels(call: Call) -> str:
    genes = (list(labels) for _, labels in groupby(call.listed(LABELS), gene_of_label))
    return ", ".join(f"{own[0]} to {own[-1]}" if len(own) > 2 else ", ".join(own) for own in genes)


def _who(call: Call) -> str:
    inheritance = call.extra.get("inheritance", MISSING)
    return call.sample if inheritance == MISSING else f"{call.sample} ({inheritance.replace('_', ' ')})"


def _assess(
    sample: Mapping[str, Any], tally: Counter[tuple[str, str]], poor: int, is_flooded: bool, has_duplicates: bool
) -> Qc:
    name, failures = sample["name"], sample["failures"] or ["too many calls"] * is_flooded
    duplicates = "?" if sample["duplicates"] is None else round(100 * sample["duplicates"], 1)
    figures = [
        Figure("qc", "QC", "failed" if failures else "passed"),
        Figure("reads_per_target", "Reads per target", sample["reads"]),
        *[Figure("duplicates", "Duplicates", duplicates, "%")] * has_duplicates,
        Figure("correlation", "Correlation with references", sample["correlation"]),
        *[Figure("relative_noise", "Noise against the batch", sample["noise"])] * (sample["noise"] is not None),
        Figure("references", "References", sample["references"]),
        *[Figure("sex_chromosomes", "Called as", sample["sex"])] * bool(sample["sex"]),
        Figure("deletions", "Passing deletions", tally[name, DEL]),
        Figure("duplications", "Passing duplications", tally[name, DUP]),
        Figure("poor_targets", "Targets too poor to call", poor),
    ]
    notes = [f"Failed QC ({', '.join(failures)}). None of its calls passes, and it may have any CNV."] * bool(failures)
    if sample["unread"]:
        notes.append(f"Not assessed, for lack of reads: {some_of(sample['unread'], 12)}.")
    if sample["maybe_unread"]:
        notes.append(
            f"There are no reads on the targets of {some_of(sample['maybe_unread'], 12)}. That is taken for a "
            "deletion, but a file that lacks them would look the same."
        )
    if sample["like_amplicons"]:
        notes.append(
            "Most reads are marked as duplicates and not counted, which hides CNVs. Amplicons need --keep-duplicates."
        )
    if sample["references"] < FEW_REFERENCES:
        notes.append(f"With only {sample['references']} references, small CNVs will be missed.")
    return Qc(name, figures, notes, "exomes")
