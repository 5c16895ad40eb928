"""export-calls: calls in other programs' formats."""

import argparse
from collections.abc import Sequence
from functools import partial

from cnvlet.shared.errors import InputError
from cnvlet.tools import frame, paths
from cnvlet.tools.options import add_genes, add_reference


def build_parser() -> frame.Parser:
    parser = frame.Parser(
        "export-calls",
        "Write calls as VCF, and optionally as bedGraph and as a table of the genes and exons that they overlap.",
        "export-calls calls.bed -r ref.fa --genes genes.gtf -o calls.vcf.gz --index calls.vcf.gz.tbi",
    )
    add = parser.add_argument
    parser.add_piped_input("calls", "a calls table")
    parser.add_output("the VCF")
    add(
        "--index",
        type=paths.Output,
        metavar="FILE",
        help="compress the VCF and index it: CSI if FILE ends in .csi, else TBI",
    )
    add_reference(parser, required=False, purpose="; without it, REF is N")
    add("--pass-only", action="store_true", help="leave out the calls that did not pass")
    add_genes(parser)
    add("--gene-table", type=paths.Output, metavar="FILE", help="also write a row for each gene under each call")
    add("--bedgraph", type=paths.Output, metavar="FILE", help="also write the passing calls' copy numbers")
    add("--depth", type=paths.Input, metavar="FILE", help="make --bedgraph show each bin of this depth table instead")
    add("--seg", type=paths.Output, metavar="FILE", help="also write --segments as SEG, for IGV and GISTIC")
    add("--segments", type=paths.Input, metavar="FILE", help="the table from bic-segment or purity-fit")
    parser.add_common_options()
    return parser


def export(options: argparse.Namespace) -> None:
    from cnvlet.shared.formats.bedgraph import write_calls_bedgraph, write_depth_bedgraph
    from cnvlet.shared.formats.call_files import read_calls
    from cnvlet.shared.formats.gene_table import write_gene_table
    from cnvlet.shared.formats.inputs import display_name
    from cnvlet.shared.formats.outputs import TBI_LONGEST_CONTIG, Outputs
    from cnvlet.shared.formats.seg import write_seg
    from cnvlet.shared.formats.table_io import read_table
    from cnvlet.shared.genome.genes import Annotation
    from cnvlet.shared.genome.reference import Reference
    from cnvlet.shared.report.export import Export

    frame.require_with("--gene-table", options.gene_table, "--genes", options.genes)
    frame.require_with("--depth", options.depth, "--bedgraph", options.bedgraph)
    frame.require_with("--index", options.index, "-o FILE", options.output != "-")
    frame.require_with("--seg", options.seg, "--segments", options.segments)
    frame.require_with("--segments", options.segments, "--seg", options.seg)
    reference = Reference(options.reference) if options.reference else None
    given, source = read_calls(options.calls), display_name(options.calls)
    ready = Export.of(given.passing() if options.pass_only else given, source, reference)
    if (
        options.index
        and not options.index.endswith(".csi")
        and any(own.end > TBI_LONGEST_CONTIG for own in ready.calls)
    ):
        raise InputError(f"{options.index}: a TBI index cannot reach past 512 Mb. Give a name that ends in .csi.")
    hits = Annotation.read(options.genes, ready.contigs, source).hits(ready.calls) if options.genes else None
    with Outputs() as outputs:
        if hits is not None and options.gene_table:
            with outputs.open(options.gene_table) as stream:
                write_gene_table(ready.calls, hits, stream)
        if options.seg:
            outputs.write(options.seg, write_seg, read_table(options.segments, "segments"))
        if options.bedgraph:
            with outputs.open(options.bedgraph) as stream:
                if options.depth:
                    write_depth_bedgraph(read_table(options.depth, "depth"), stream)
                else:
                    write_calls_bedgraph(ready.calls, stream)
        outputs.write_vcf(options.output, options.index, partial(ready.write_vcf, hits))


def main(argv: Sequence[str] | None = None) -> int:
    return frame.run(build_parser(), export, argv)
