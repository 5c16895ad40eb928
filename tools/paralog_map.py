"""paralog-map: where reads map uniquely, from the FASTA alone."""

import argparse
from collections.abc import Sequence

from cnvlet.tools import frame, paths


def build_parser() -> frame.Parser:
    parser = frame.Parser(
        "paralog-map",
        "Find the positions of a genome at which a read maps uniquely, and the sets of regions that reads cannot "
        "tell apart. Run it once for each genome and read length, and give the result to --map.",
        "paralog-map ref.fa --read-length 150 -o ref.150.map.tsv.gz",
    )
    add = parser.add_argument
    add("reference", type=paths.Input, help="the FASTA, plain or bgzipped")
    parser.add_output("the map table")
    add("--read-length", type=frame.whole_number(30, 1000), default=150, metavar="BP", help="(default: 150)")
    add(
        "--mismatches", type=frame.whole_number(0, 4), default=1, metavar="N",
        help="a read is not unique if another place differs from it by no more "
        "(default: 1, which matches bwa best; BIC-seq2 has 2)",
    )  # fmt: skip
    parser.add_common_options()
    return parser


def make_map(options: argparse.Namespace) -> None:
    from cnvlet.shared.formats.outputs import Outputs
    from cnvlet.shared.formats.table_io import write_table
    from cnvlet.shared.genome.paralogs import build_map
    from cnvlet.shared.genome.reference import Reference

    reference = Reference(options.reference)
    genome_map = build_map(reference, options.read_length, options.mismatches, options.threads)
    with Outputs() as outputs:
        outputs.write(
            options.output, write_table, genome_map.as_table(reference.contigs, mismatches=options.mismatches)
        )


def main(argv: Sequence[str] | None = None) -> int:
    return frame.run(build_parser(), make_map, argv)
