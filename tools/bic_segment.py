"""bic-segment: from depth to segments and calls."""

import argparse
from collections.abc import Sequence

from cnvlet.shared.segment.options import BicOptions
from cnvlet.tools import frame, paths
from cnvlet.tools.options import add_as_published, add_penalty


def build_parser() -> frame.Parser:
    parser = frame.Parser(
        "bic-segment",
        "Divide a genome into segments of equal depth by BIC-seq2, and call those that depart from the expected.",
        "bic-segment sample.depth.tsv > calls.bed\n"
        "bic-segment tumor.depth.tsv --normal normal.depth.tsv --segments segments.tsv > calls.bed",
    )
    add = parser.add_argument
    add(
        "depth", type=paths.Input, nargs="*", default=[paths.Input("-")],
        help="a depth table, or one for each lane of a sample (default: standard input)",
    )  # fmt: skip
    parser.add_output("the calls table")
    add("--segments", type=paths.Output, metavar="FILE", help="also write all segments, as purity-fit reads them")
    add("--seg", type=paths.Output, metavar="FILE", help="also write all segments as SEG, for IGV and GISTIC")
    add("--tumor", action="store_true", help="the sample is a tumour: any ratio may be real")
    add(
        "--normal", type=paths.Input, action="append", default=[], metavar="FILE",
        help="the matched normal's depth table, or one lane of it; implies --tumor. May be repeated",
    )  # fmt: skip
    add_penalty(parser)
    add_as_published(parser)
    parser.add_common_options()
    return parser


def segment(options: argparse.Namespace) -> None:
    from cnvlet.shared.formats.calls_table import write_calls
    from cnvlet.shared.formats.outputs import Outputs
    from cnvlet.shared.formats.schemas import PAIR_COLUMNS
    from cnvlet.shared.formats.seg import write_seg
    from cnvlet.shared.formats.table_io import read_table, write_table
    from cnvlet.shared.segment.bic_caller import call_bic
    from cnvlet.shared.segment.lanes import Lanes

    paths.require_distinct([*options.depth, *options.normal])
    sample, normal = (
        {path: read_table(path, "depth", unused=PAIR_COLUMNS) for path in own}
        for own in (options.depth, options.normal)
    )
    settings = BicOptions(options.tumor or bool(normal), options.penalty, options.as_published)
    segments, calls = call_bic(Lanes.of(sample, normal, settings), options.threads)
    with Outputs() as outputs:
        outputs.write(options.segments, write_table, segments)
        outputs.write(options.seg, write_seg, segments)
        outputs.write(options.output, write_calls, calls)


def main(argv: Sequence[str] | None = None) -> int:
    return frame.run(build_parser(), segment, argv)
