"""rf-judge: a probability and a verdict for each call."""

import argparse
from collections.abc import Sequence

from cnvlet.shared.judge.options import JudgeOptions
from cnvlet.tools import frame
from cnvlet.tools import options as shared


def build_parser() -> frame.Parser:
    parser = frame.Parser(
        "rf-judge",
        "Judge calls by their features with a random forest. Each gets a calibrated probability and quality, a "
        "verdict and a copy number.",
        "jacg-features -r ref.fa delly.bcf sample.bam | rf-judge > judged.bed",
    )
    parser.add_piped_input("features", "the table from jacg-features")
    parser.add_output("the calls table")
    shared.add_model(parser)
    shared.add_threshold(parser)
    parser.add_argument(
        "--drop-below", type=frame.number_between(0, 1), default=JudgeOptions.drop_below, metavar="P",
        help="leave out the failing calls that are less probable than this (default: 0)",
    )  # fmt: skip
    shared.add_as_published(parser)
    parser.add_common_options()
    return parser


def judge_calls(options: argparse.Namespace) -> None:
    from cnvlet.shared.formats.call_files import read_calls
    from cnvlet.shared.formats.calls_table import write_calls
    from cnvlet.shared.formats.inputs import display_name
    from cnvlet.shared.formats.outputs import Outputs
    from cnvlet.shared.judge.feature_table import Features
    from cnvlet.shared.judge.forest import load_model
    from cnvlet.shared.judge.verdicts import judge

    model = load_model(options.model, options.as_published)
    features = Features.from_table(read_calls(options.features), model.features, display_name(options.features))
    settings = JudgeOptions(options.threshold, options.drop_below, options.as_published)
    with Outputs() as outputs:
        outputs.write(options.output, write_calls, judge(features, model, options.model, settings))


def main(argv: Sequence[str] | None = None) -> int:
    return frame.run(build_parser(), judge_calls, argv)
