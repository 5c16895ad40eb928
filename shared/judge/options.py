"""The settings of judging and training, apart from the code so that `--help` need not load it."""

from dataclasses import dataclass

# The paper's rule for trios: a true call has at least this many of its four callers.
FEWEST_CALLERS = 3


@dataclass(frozen=True)
class JudgeOptions:
    threshold: float = 0.5
    drop_below: float = 0.0
    as_published: bool = False


@dataclass(frozen=True)
class TrainOptions:
    trees: int | None = None  # None: the paper's number for each type.
    seed: int = 1
    smallest_leaf: int = 1
