"""bam-counts: one pass over the reads."""

import argparse
from collections.abc import Sequence
from contextlib import closing

from cnvlet.tools import frame
from cnvlet.tools.options import add_reference, add_scan_options, scan_options


def build_parser() -> frame.Parser:
    parser = frame.Parser(
        "bam-counts",
        "Count the reads of a sorted BAM, CRAM or SAM file in bins, and collect the abnormal ones, in one pass.",
        "bam-counts sample.bam --evidence sample.evidence.tsv > sample.counts.tsv",
    )
    parser.add_piped_input("reads", "aligned reads, sorted by position")
    parser.add_output("the counts table")
    parser.add_argument(
        "--evidence", type=frame.Output, metavar="FILE",
        help="also write abnormal pairs, split and clipped reads and long indels",
    )  # fmt: skip
    parser.add_argument(
        "--starts", type=frame.Output, metavar="FILE", help="also write the read starts at a seeded 1%% of positions"
    )
    add_reference(parser, required=False, purpose="; --evidence needs it for CRAM")
    add_scan_options(parser)
    parser.add_common_options()
    return parser


def count(options: argparse.Namespace) -> None:
    from cnvlet.shared.formats.outputs import Outputs
    from cnvlet.shared.formats.table_io import write_table
    from cnvlet.shared.genome.reference import Reference
    from cnvlet.shared.reads.scan import open_reads

    reference = Reference(options.reference) if options.reference else None
    settings = scan_options(options, evidence=bool(options.evidence), starts=bool(options.starts))
    with closing(open_reads(options.reads, reference, settings)) as reads, frame.progress_bar(options) as progress:
        scan = reads.scan(options.threads, progress)
    with Outputs() as outputs:
        for path, table in (
            (options.evidence, scan.evidence),
            (options.starts, scan.starts),
            (options.output, scan.counts),
        ):
            if path:
                with outputs.open(path) as stream:
                    write_table(table, stream, options.threads)


def main(argv: Sequence[str] | None = None) -> int:
    return frame.run(build_parser(), count, argv)
