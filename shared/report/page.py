"""The report: one HTML file that needs nothing else."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from importlib.resources import files
from typing import BinaryIO

from jinja2 import Environment, StrictUndefined
from markupsafe import Markup

from cnvlet.shared import __version__
from cnvlet.shared.arrays import Array
from cnvlet.shared.formats.calls import PASS, Call
from cnvlet.shared.formats.gene_table import GeneHit
from cnvlet.shared.formats.schemas import NO_SIGNAL
from cnvlet.shared.formats.table import Table
from cnvlet.shared.report import tumor_plots
from cnvlet.shared.report.call_picture import call_picture
from cnvlet.shared.report.overview import Overview, gc_plot, genome_plot, survey_depth
from cnvlet.shared.report.qc import Qc, assess
from cnvlet.shared.segment.sample_depth import SampleDepth


@dataclass(frozen=True)
class Report:
    html: str
    qc: Qc

    def write(self, stream: BinaryIO) -> None:
        stream.write(self.html.encode())

    def write_qc(self, stream: BinaryIO) -> None:
        self.qc.write_for_multiqc(stream)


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
    overview = survey_depth(depth.table, threads)
    qc = assess(depth, overview, calls, tumor.segments if tumor else None)
    passing = [number for number, call in enumerate(calls) if call.filter == PASS]
    # What a reader looks for first: calls that touch exons, and then the largest.
    top = sorted(passing, key=lambda n: (not any(hit.overlap != "intronic" for hit in hits[n]), -calls[n].size))[
        :pictures
    ]
    rows = [
        [call.chrom, call.start + 1, call.end, call.type, call.cn, call.expected_cn, call.cn_estimate,
         call.mosaic_fraction, call.paralog_set, call.qual, call.filter, call.claim, call.pairs, call.splits,
         call.clips, _genes(hits[number]), number in top]
        for number, call in enumerate(calls)
    ]  # fmt: skip
    environment = Environment(autoescape=True, undefined=StrictUndefined, trim_blocks=True, lstrip_blocks=True)
    environment.policies["json.dumps_kwargs"] = {"separators": (",", ":")}
    html = environment.from_string(_resource("report.html")).render(
        version=__version__,
        style=Markup(_resource("report.css")),
        script=Markup(_resource("report.js")),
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
            (n, calls[n], _genes(hits[n]), call_picture(calls[n], depth.table, evidence, tumor is not None))
            for n in top
        ],
    )
    return Report(html, qc)


def _genes(hits: Sequence[GeneHit]) -> str:
    def described(hit: GeneHit) -> str:
        if hit.exons and not hit.is_whole:
            return f"{hit.gene} (exon {hit.exon_range()} of {hit.exon_count})"
        return hit.gene if hit.is_whole else f"{hit.gene} ({hit.overlap})"

    return ", ".join(map(described, hits))


def _resource(name: str) -> str:
    return files(__package__).joinpath(name).read_text(encoding="utf-8")
