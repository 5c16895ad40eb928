"""gc-normalize: from counts to depth."""

import argparse
from collections.abc import Sequence

from cnvlet.tools import frame
from cnvlet.tools.options import add_as_published, add_ploidy_options, add_reference, ploidy_options


def build_parser() -> frame.Parser:
    parser = frame.Parser(
        "gc-normalize",
        "Add to a counts table the copies and the reads to expect in each bin, given its GC content and the "
        "sample's sex.",
        "bam-counts sample.bam | gc-normalize -r ref.fa > sample.depth.tsv",
    )
    parser.add_piped_input("counts", "the counts table from bam-counts")
    parser.add_output("the depth table")
    add_reference(parser, required=True)
    parser.add_argument(
        "--method", choices=["em"], default="em", help="em: a Poisson mixture for each GC class, from ERDS (default)"
    )
    add_as_published(parser)
    add_ploidy_options(parser)
    parser.add_common_options()
    return parser


def normalize_counts(options: argparse.Namespace) -> None:
    from cnvlet.shared.depth.normalize import normalize
    from cnvlet.shared.formats.inputs import display_name
    from cnvlet.shared.formats.outputs import Outputs
    from cnvlet.shared.formats.table_io import read_table, write_table
    from cnvlet.shared.genome.reference import Reference

    reference = Reference(options.reference)
    counts = read_table(options.counts, "counts")
    source = display_name(options.counts)
    depth = normalize(counts, source, reference, ploidy_options(options), options.as_published, options.threads)
    with Outputs() as outputs, outputs.open(options.output) as stream:
        write_table(depth, stream, options.threads)


def main(argv: Sequence[str] | None = None) -> int:
    return frame.run(build_parser(), normalize_counts, argv)
