"""What training reports."""

import logging
from collections.abc import Iterable, Mapping, Sequence
from typing import BinaryIO

from cnvlet.shared.formats.sheet_output import write_sheet
from cnvlet.shared.judge.training import Importance, Trained

log = logging.getLogger(__name__)


def _errors(trained: Mapping[str, Trained]) -> Iterable[tuple[str, int, int, int, float]]:
    for kind, own in trained.items():
        true = int(own.examples.is_true.sum())
        yield kind, len(own.forest.roots), true, len(own.examples.rows) - true, round(100 * own.out_of_bag_error, 2)


def log_errors(trained: Mapping[str, Trained]) -> None:
    for row in _errors(trained):
        log.info("%s: %d trees from %d true and %d false calls; out-of-bag error %.2f%%", *row)


def write_errors(trained: Mapping[str, Trained], stream: BinaryIO) -> None:
    write_sheet(("type", "trees", "true", "false", "out_of_bag_error_percent"), _errors(trained), stream)


def write_importances(tested: Mapping[str, Sequence[Importance]], stream: BinaryIO) -> None:
    rows = ((kind, own.feature, round(own.share, 5), own.wins, own.verdict) for kind in tested for own in tested[kind])
    write_sheet(("type", "feature", "importance", "wins_over_shadows", "verdict"), rows, stream)
