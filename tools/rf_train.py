"""rf-train: forests for rf-judge, from labelled calls or from trios."""

import argparse
from collections.abc import Sequence

from cnvlet.shared.errors import InputError
from cnvlet.shared.judge.options import FEWEST_CALLERS, TrainOptions
from cnvlet.tools import frame, paths
from cnvlet.tools import options as shared


def build_parser() -> frame.Parser:
    parser = frame.Parser(
        "rf-train",
        "Train a random forest for deletions and one for duplications, and report their out-of-bag errors. Calls are "
        "true or false by their `label` column, by --truth, or by inheritance in the trios of --ped.",
        "rf-train labelled.tsv -o model.npz --importances importances.tsv\n"
        "rf-train --ped trios.ped --known dgv.bed */features.tsv -o model.npz",
    )
    add = parser.add_argument
    add("tables", type=paths.Input, nargs="+", help="tables from jacg-features; - is standard input")
    parser.add_output("the model")
    add("--report", type=paths.Output, metavar="FILE", help="also write each forest's out-of-bag error as a table")
    add("--importances", type=paths.Output, metavar="FILE", help="also test each feature against shuffled ones")
    labels = parser.add_mutually_exclusive_group().add_argument
    labels("--truth", type=paths.Input, metavar="FILE", help="the true CNVs; every other call is false")
    labels("--ped", type=paths.Input, metavar="FILE", help="trios, whose calls were united by merge-calls")
    add("--known", type=paths.Input, metavar="FILE", help="with --ped: known CNVs, which are never taken as false")
    add(
        "--min-callers", type=frame.whole_number(1), default=FEWEST_CALLERS, metavar="N",
        help=f"with --ped: how many callers a true call needs (default: {FEWEST_CALLERS})",
    )  # fmt: skip
    add(
        "--features",
        type=frame.comma_list,
        metavar="A,B",
        help="the columns to learn from (default: as the shipped model)",
    )
    add("--trees", type=frame.whole_number(30, 5000), metavar="N", help="(default: 200 for DEL and 450 for DUP)")
    add("--seed", type=frame.whole_number(0), default=TrainOptions.seed, metavar="N", help="(default: 1)")
    shared.add_as_published(parser)
    parser.add_common_options()
    return parser


def train_forests(options: argparse.Namespace) -> None:
    import sys

    from cnvlet.shared.formats.call_files import read_calls
    from cnvlet.shared.formats.calls import SUPPORT
    from cnvlet.shared.formats.outputs import Outputs
    from cnvlet.shared.formats.ped import read_ped
    from cnvlet.shared.judge import labels, training_tables
    from cnvlet.shared.judge.forest import Model
    from cnvlet.shared.judge.training import importances, train

    frame.require_with("--known", options.known, "--ped", options.ped)
    paths.require_distinct(options.tables)
    if options.output == "-" and sys.stdout.isatty():
        raise InputError("a model is no text. Name a file for it with -o.")
    required = [*labels.PLACE, "sample", SUPPORT] if options.ped else labels.PLACE if options.truth else [labels.LABEL]
    tables = [labels.FeatureTable.read(path, required) for path in options.tables]
    names = labels.feature_names(tables, options.features, options.as_published)
    if options.ped:
        pedigree = read_ped(options.ped, {name: None for table in tables for name in table.samples()})
        known = labels.KnownCalls(read_calls(options.known).calls if options.known else [])
        found = labels.labels_by_trios(tables, pedigree, known, options.min_callers)
    elif options.truth:
        found = labels.labels_by_truth(tables, read_calls(options.truth).calls, options.truth)
    else:
        found = [table.stated_labels() for table in tables]
    model, trained = train(
        labels.examples_of(tables, found, names), TrainOptions(options.trees, options.seed), options.threads
    )
    training_tables.log_errors(trained)
    with Outputs() as outputs:
        if options.importances:
            tested = {kind: importances(own.examples, options.seed, options.threads) for kind, own in trained.items()}
            outputs.write(options.importances, training_tables.write_importances, tested)
        outputs.write(options.report, training_tables.write_errors, trained)
        outputs.write(options.output, Model.write, model)


def main(argv: Sequence[str] | None = None) -> int:
    return frame.run(build_parser(), train_forests, argv)
