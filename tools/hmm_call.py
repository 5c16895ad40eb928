"""hmm-call: from depth to calls."""

import argparse
from collections.abc import Sequence

from cnvlet.tools import frame
from cnvlet.tools.options import add_as_published, add_snvs


def build_parser() -> frame.Parser:
    parser = frame.Parser(
        "hmm-call",
        "Call deletions, duplications and aneuploidies from a depth table with a hidden Markov model.",
        "hmm-call sample.depth.tsv --snvs sample.vcf.gz > sample.depth-calls.bed",
    )
    parser.add_piped_input("depth", "the depth table from gc-normalize")
    parser.add_output("the calls table")
    parser.add_argument(
        "--model", choices=["erds"], default="erds", help="erds: depth and heterozygous SNVs, for genomes (default)"
    )
    add_snvs(parser)
    add_as_published(parser)
    parser.add_common_options()
    return parser


def call(options: argparse.Namespace) -> None:
    from cnvlet.shared.formats.calls import write_calls
    from cnvlet.shared.formats.outputs import Outputs
    from cnvlet.shared.formats.table_io import read_table
    from cnvlet.shared.segment.erds_calls import call_erds, load_snvs
    from cnvlet.shared.segment.sample_depth import SampleDepth

    table = read_table(options.depth, "depth")
    sample, contigs = table.header.sample, table.header.contigs
    snvs = load_snvs(options.snvs, sample, contigs, "the depth table") if options.snvs else {}
    calls = call_erds(SampleDepth(table, options.as_published), snvs, options.threads)
    with Outputs() as outputs, outputs.open(options.output) as stream:
        write_calls(calls, stream)


def main(argv: Sequence[str] | None = None) -> int:
    return frame.run(build_parser(), call, argv)
