"""gc-normalize: from counts to depth."""

import argparse
from collections.abc import Sequence

from cnvlet.shared.depth.options import EM, GAM
from cnvlet.tools import frame, paths
from cnvlet.tools.options import add_as_published, add_normalize_options, add_reference, normalize_options


def build_parser() -> frame.Parser:
    parser = frame.Parser(
        "gc-normalize",
        "Add to a counts table the copies and the reads to expect in each bin, given its GC content and the "
        "sample's sex.",
        "bam-counts sample.bam | gc-normalize -r ref.fa > sample.depth.tsv",
    )
    add = parser.add_argument
    parser.add_piped_input("counts", "the counts table from bam-counts, or a count matrix")
    parser.add_output("the depth table")
    add_reference(parser, required=False, purpose="; not needed for a matrix with a gc column")
    add("--sample", metavar="COLUMN", help="the column to take from a count matrix")
    add("--tumor", action="store_true", help="the sample is a tumour, whose contigs may lie at any level")
    add("--starts", type=paths.Input, metavar="FILE", help="the table from bam-counts --starts, for the gam method")
    add_normalize_options(parser, EM)
    add_as_published(parser)
    parser.add_common_options()
    return parser


def normalize_counts(options: argparse.Namespace) -> None:
    from cnvlet.shared.depth.normalize import normalize
    from cnvlet.shared.formats.header import require_same_sample
    from cnvlet.shared.formats.inputs import display_name
    from cnvlet.shared.formats.matrix import read_counts
    from cnvlet.shared.formats.outputs import Outputs
    from cnvlet.shared.formats.table_io import read_table, write_table
    from cnvlet.shared.genome.genome_map import read_map
    from cnvlet.shared.genome.reference import Reference

    frame.require_with("--starts", options.starts, "--method gam", options.method == GAM)
    frame.require_with("--starts", options.starts, "-r", options.reference)
    reference = Reference(options.reference) if options.reference else None
    counts, source = read_counts(options.counts, options.sample), display_name(options.counts)
    starts = read_table(options.starts, "starts") if options.starts else None
    if starts is not None:
        require_same_sample({options.counts: counts.header, options.starts: starts.header})
    genome_map = read_map(options.map, counts.header, source) if options.map else None
    settings = normalize_options(options, options.tumor)
    depth = normalize(counts, source, reference, settings, genome_map, starts, options.threads)
    with Outputs() as outputs, outputs.open(options.output) as stream:
        write_table(depth, stream, options.threads)


def main(argv: Sequence[str] | None = None) -> int:
    return frame.run(build_parser(), normalize_counts, argv)
