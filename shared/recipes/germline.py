"""A germline genome, from reads to calls, a VCF and a report."""

from contextlib import closing
from dataclasses import dataclass, field, replace
from functools import partial

from cnvlet.shared.depth.normalize import normalize
from cnvlet.shared.depth.options import GAM, NormalizeOptions
from cnvlet.shared.formats.calls import CallSet, write_calls
from cnvlet.shared.formats.header import Header
from cnvlet.shared.formats.table_io import write_table
from cnvlet.shared.genome.genome_map import read_map
from cnvlet.shared.genome.reference import Reference
from cnvlet.shared.genome.sites import load_snvs
from cnvlet.shared.junctions.refine import refine_calls
from cnvlet.shared.reads.options import ScanOptions
from cnvlet.shared.reads.scan import Progress, open_reads
from cnvlet.shared.recipes import files
from cnvlet.shared.recipes.results import read_genes, results_in
from cnvlet.shared.report.export import Export
from cnvlet.shared.report.options import PICTURES
from cnvlet.shared.report.page import build_report
from cnvlet.shared.segment.erds_calls import call_erds
from cnvlet.shared.segment.paralog_calls import sum_paralogs, write_set_copies
from cnvlet.shared.segment.sample_depth import SampleDepth


@dataclass(frozen=True)
class GermlineOptions:
    scan: ScanOptions = field(default_factory=ScanOptions)
    normalize: NormalizeOptions = field(default_factory=NormalizeOptions)
    map: str | None = None
    snvs: str | None = None
    genes: str | None = None
    keep_tables: bool = False
    pictures: int = PICTURES


def run_germline(
    reads_path: str,
    reference_path: str,
    folder: str,
    options: GermlineOptions,
    threads: int = 1,
    progress: Progress | None = None,
) -> CallSet:
    reference, as_published = Reference(reference_path), options.normalize.as_published
    scanning = replace(options.scan, evidence=True, starts=options.normalize.method == GAM)
    with results_in(folder) as results:
        with closing(open_reads(reads_path, reference, scanning)) as reads:
            # Every other input is read before the long pass.
            source, contigs = reads.source, reads.sample.contigs
            snvs = load_snvs(options.snvs, reads.sample.name, contigs, source) if options.snvs else {}
            genome_map = read_map(options.map, Header("", contigs=contigs), source) if options.map else None
            annotation = read_genes(options.genes, contigs, source)
            scan = reads.scan(threads, progress)

        starts = scan.starts if scanning.starts else None
        table = normalize(scan.counts, source, reference, options.normalize, genome_map, starts, threads)
        depth = SampleDepth(table, as_published)
        paralog_sets = genome_map.paralog_sets if genome_map else []
        by_depth, totals = sum_paralogs(call_erds(depth, snvs, threads), depth, paralog_sets)
        calls = refine_calls(by_depth, source, scan.evidence, depth, True, as_published, threads)

        export = Export.of(calls, source, reference)
        hits = annotation.hits(export.calls) if annotation else None
        results.add_calls(
            calls, export, hits, build_report(export.calls, depth, scan.evidence, hits, options.pictures, threads)
        )
        if totals:
            results.add(files.PARALOGS, write_set_copies, totals)
        if options.keep_tables:
            results.add(files.DEPTH_CALLS, write_calls, by_depth)
            for name, own in {files.COUNTS: scan.counts, files.EVIDENCE: scan.evidence, files.DEPTH: table}.items():
                results.add(name, partial(write_table, threads=threads), own)
    return calls
