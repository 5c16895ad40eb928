"""The report on one genome: an HTML file that needs nothing else."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from markupsafe import Markup

from cnvlet.shared.arrays import Array
from cnvlet.shared.formats.calls import PASS, Call
from cnvlet.shared.formats.gene_table import GeneHit
from cnvlet.shared.formats.schemas import NO_SIGNAL
from cnvlet.shared.formats.table import Table
from cnvlet.shared.report import tumor_plots
from cnvlet.shared.report.call_picture import call_picture
from cnvlet.shared.report.html import Report, describe_genes, render, table_row
from cnvlet.shared.report.overview import Overview, gc_plot, genome_plot, survey_depth
from cnvlet.shared.report.qc import assess
from cnvlet.shared.segment.sample_depth import SampleDepth


@dataclass(frozen=True)
class Tumor:
    segments: Table
    alleles: Mapping[str, Array]

    def plots(self, overview: Overview) -> dict[str, Markup]:
        fit = self.segments.header.facts.get("purity_fit")
        plots = {"ratios": tumor_plots.ratio_plot(overview, self.segments)}
        if self.alleles:
            plots["alleles"] = tumor_plots.allele_plot(overview, self.segments, self.alleles)
        if fit and fit["verdict"] != NO_SIGNAL:
            plots["copies"] = tumor_plots.copies_plot(overview, self.segments)
        if fit and fit["profile"]:
            plots["purity"] = tumor_plots.purity_plot(fit)
        return plots


def build_report(
    calls: Sequence[Call],
    depth: SampleDepth,
    evidence: Table | None,
    gene_hits: Sequence[Sequence[GeneHit]] | None,
    pictures: int,
    threads: int = 1,
    tumor: Tumor | None = None,
) -> Report:
    hits = gene_hits or [()] * len(calls)
    overview = survey_depth(depth, threads)
    qc = assess(depth, overview, calls, tumor.segments if tumor else None)
    passing = [number for number, call in enumerate(calls) if call.filter == PASS]
    # What a reader looks for first: calls that touch exons, and then the largest.
    top = sorted(passing, key=lambda n: (not any(hit.overlap != "intronic" for hit in hits[n]), -calls[n].size))[
        :pictures
    ]
    rows = [table_row(call, describe_genes(hits[number]), number in top) for number, call in enumerate(calls)]
    html = render(
        "report.html",
        qc.sample,
        qc=qc,
        libraries=depth.table.header.libraries,
        window_size=overview.window_bins * depth.bin_size,
        plots=tumor.plots(overview) if tumor else {"genome": genome_plot(overview, calls)},
        fit=tumor.segments.header.facts.get("purity_fit") if tumor else None,
        gc_plot=gc_plot(overview),
        rows=rows,
        has_genes=gene_hits is not None,
        has_evidence=evidence is not None,
        pictures=[
            (n, calls[n], describe_genes(hits[n]), call_picture(calls[n], depth.table, evidence, tumor is not None))
            for n in top
        ],
    )
    return Report(html, [qc])
