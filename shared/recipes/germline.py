"""A germline genome, from reads to calls, a VCF and a report."""

import logging
from collections.abc import Callable
from contextlib import closing
from dataclasses import dataclass, field, replace
from functools import partial
from pathlib import Path
from typing import BinaryIO

from cnvlet.shared.depth.normalize import normalize
from cnvlet.shared.depth.options import GAM, NormalizeOptions
from cnvlet.shared.formats.calls import DEL, PASS, CallSet, write_calls
from cnvlet.shared.formats.gene_table import write_gene_table
from cnvlet.shared.formats.header import Header
from cnvlet.shared.formats.outputs import TBI_LONGEST_CONTIG, Outputs, output_folder
from cnvlet.shared.formats.table_io import write_table
from cnvlet.shared.genome.genome_map import read_map
from cnvlet.shared.genome.reference import Reference
from cnvlet.shared.junctions.refine import refine_calls
from cnvlet.shared.reads.options import ScanOptions
from cnvlet.shared.reads.scan import Progress, open_reads
from cnvlet.shared.recipes import files
from cnvlet.shared.report.export import Export
from cnvlet.shared.report.options import PICTURES
from cnvlet.shared.report.page import build_report
from cnvlet.shared.segment.erds_calls import call_erds, load_snvs
from cnvlet.shared.segment.sample_depth import SampleDepth

log = logging.getLogger(__name__)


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
    with output_folder(folder) as out, Outputs() as outputs:
        outputs.stage(str(out / files.CALLS))  # A folder that cannot be written to fails now, not after the scan.
        with closing(open_reads(reads_path, reference, scanning)) as reads:
            # Every other input is read before the long pass.
            source, contigs = reads.source, reads.sample.contigs
            snvs = load_snvs(options.snvs, reads.sample.name, contigs, source) if options.snvs else {}
            genome_map = read_map(options.map, Header("", contigs=contigs), source) if options.map else None
            annotation = None
            if options.genes:
                from cnvlet.shared.genome.genes import Annotation

                annotation = Annotation.read(options.genes, contigs, source)
            scan = reads.scan(threads, progress)

        starts = scan.starts if scanning.starts else None
        table = normalize(scan.counts, source, reference, options.normalize, genome_map, starts, threads)
        depth = SampleDepth(table, as_published)
        by_depth = call_erds(depth, snvs, threads)
        calls = refine_calls(by_depth, source, scan.evidence, depth, True, as_published, threads)
        export = Export.of(calls, source, reference)
        hits = annotation.hits(export.calls) if annotation else None
        report = build_report(export.calls, depth, scan.evidence, hits, options.pictures, threads)

        writers: dict[str, Callable[[BinaryIO], None]] = {
            files.CALLS: partial(write_calls, calls),
            files.VCF: partial(export.write_vcf, hits),
            files.REPORT: report.write,
            files.QC: report.qc.write_for_multiqc,
        }
        if hits is not None:
            writers[files.GENES] = partial(write_gene_table, export.calls, hits)
        if options.keep_tables:
            writers[files.COUNTS] = partial(write_table, scan.counts)
            writers[files.EVIDENCE] = partial(write_table, scan.evidence)
            writers[files.DEPTH] = partial(write_table, table)
            writers[files.DEPTH_CALLS] = partial(write_calls, by_depth)
        for name, write in writers.items():
            with outputs.open(str(out / name)) as stream:
                write(stream)
        index = files.CSI if max(contigs.values()) >= TBI_LONGEST_CONTIG else files.TBI
        outputs.index_vcf(str(out / files.VCF), str(out / index))
    _log_outcome(calls, out, {*writers, index})
    return calls


def _log_outcome(calls: CallSet, out: Path, written: set[str]) -> None:
    if stale := [name for name in files.ALL if name not in written and (out / name).exists()]:
        log.warning("%s also holds %s, from an earlier run", out, ", ".join(stale))
    passing = [call.type for call in calls.calls if call.filter == PASS]
    deletions = passing.count(DEL)
    log.info("passing deletions: %d, duplications: %d; see %s", deletions, len(passing) - deletions, out / files.REPORT)
