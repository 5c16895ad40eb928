"""cnv-report: one HTML file about a genome, or about a batch of exomes."""

import argparse
from collections.abc import Sequence
from typing import TYPE_CHECKING

from cnvlet.shared.errors import InputError, some_of
from cnvlet.tools import frame, paths
from cnvlet.tools.options import add_alleles, add_genes, add_pictures, pictures

if TYPE_CHECKING:
    from cnvlet.shared.formats.calls import CallSet
    from cnvlet.shared.formats.table import Table
    from cnvlet.shared.report.html import Report


def build_parser() -> frame.Parser:
    parser = frame.Parser(
        "cnv-report",
        "Write a self-contained HTML report: QC, the GC curve, copy number along the genome, the calls, and "
        "pictures of the evidence for the top ones.",
        "cnv-report s.calls.bed --depth s.depth.tsv --evidence s.evidence.tsv -o s.html",
    )
    add = parser.add_argument
    parser.add_piped_input("calls", "a calls table")
    parser.add_output("the report")
    add(
        "--depth",
        type=paths.Input,
        required=True,
        metavar="FILE",
        help="the table from gc-normalize or panel-normalize",
    )
    add("--evidence", type=paths.Input, metavar="FILE", help="the table from bam-counts --evidence, for the pictures")
    add("--qc", type=paths.Output, metavar="FILE", help="also write the QC figures as JSON; MultiQC finds *_mqc.json")
    add("--segments", type=paths.Input, metavar="FILE", help="a tumour's segments, from bic-segment or purity-fit")
    add_alleles(parser)
    add_genes(parser)
    add_pictures(parser)
    parser.add_common_options()
    return parser


def report(options: argparse.Namespace) -> None:
    from cnvlet.shared.formats.call_files import read_calls
    from cnvlet.shared.formats.outputs import Outputs
    from cnvlet.shared.formats.table_io import read_table
    from cnvlet.shared.report.html import Report

    frame.require_with("--alleles", options.alleles, "--segments", options.segments)
    given = read_calls(options.calls)
    depth = read_table(options.depth, "depth", "panel-depth")
    built = (_of_genome if depth.header.kind == "depth" else _of_exomes)(options, given, depth)
    with Outputs() as outputs:
        outputs.write(options.qc, Report.write_qc, built)
        outputs.write(options.output, Report.write, built)


def _of_exomes(options: argparse.Namespace, given: CallSet, table: Table) -> Report:
    from cnvlet.shared.exome.depths import BatchDepth
    from cnvlet.shared.exome.poor_targets import PoorTargets
    from cnvlet.shared.formats.inputs import display_name
    from cnvlet.shared.genome.contigs import place_calls, require_stated_lengths
    from cnvlet.shared.recipes.side_inputs import read_genes
    from cnvlet.shared.report.exome_page import build_exome_report

    if options.evidence or options.segments:
        raise InputError("--evidence and --segments are for genomes. Leave them out with a panel-depth table.")
    depth, source = BatchDepth(table, display_name(options.depth)), display_name(options.calls)
    if depth.targets.are_lengths_known:
        require_stated_lengths(given, source, depth.targets.contigs, depth.source)
    calls = place_calls(given.calls, source, depth.targets.contigs, depth.source)
    if strangers := sorted({call.sample or "(none)" for call in calls} - set(depth.names)):
        raise InputError(f"{source}: {depth.source} has no sample {some_of(strangers)}. Give the calls made from it.")
    annotation = read_genes(options.genes, depth.targets.contigs, depth.source)
    hits = annotation.hits(calls) if annotation else None
    return build_exome_report(calls, PoorTargets.of(depth), hits, [], pictures(options, is_exome=True))


def _of_genome(options: argparse.Namespace, given: CallSet, depth: Table) -> Report:
    from cnvlet.shared.formats.calls import CallSet
    from cnvlet.shared.formats.header import require_same_sample
    from cnvlet.shared.formats.inputs import display_name
    from cnvlet.shared.formats.table_io import read_table
    from cnvlet.shared.genome.contigs import place_calls, require_stated_lengths
    from cnvlet.shared.genome.sites import load_alleles
    from cnvlet.shared.recipes.side_inputs import read_genes
    from cnvlet.shared.report.page import Tumor, build_report
    from cnvlet.shared.segment.sample_depth import SampleDepth

    evidence = read_table(options.evidence, "evidence") if options.evidence else None
    headers = {options.depth: depth.header, options.calls: given.header}
    require_same_sample(headers | ({options.evidence: evidence.header} if evidence is not None else {}))
    contigs = depth.header.contigs
    require_stated_lengths(given, display_name(options.calls), contigs, options.depth)
    placed = place_calls(given.calls, display_name(options.calls), contigs, options.depth)
    calls = CallSet(depth.header, placed).in_genome_order().calls
    annotation = read_genes(options.genes, contigs, options.depth)
    hits = annotation.hits(calls) if annotation else None
    tumor = None
    if options.segments:
        segments = read_table(options.segments, "segments")
        require_same_sample({options.depth: depth.header, options.segments: segments.header})
        normal = segments.header.facts["normal"]
        tumor = Tumor(
            segments, load_alleles(options.alleles, depth.header, normal, options.depth) if options.alleles else {}
        )
    return build_report(calls, SampleDepth(depth), evidence, hits, pictures(options), options.threads, tumor)


def main(argv: Sequence[str] | None = None) -> int:
    return frame.run(build_parser(), report, argv)
