"""The settings of judging and training, apart from the code so that `--help` need not load it."""

from dataclasses import dataclass

# The paper's rule for trios: a true call has at least this many of its four callers.
FEWEST_CALLERS = 3
# Real reads are noisier than those that the forests learnt from, so a call needs more than even odds.
THRESHOLD, MAJORITY = 0.7, 0.5


@dataclass(frozen=True)
class JudgeOptions:
    threshold: float | None = None
    drop_below: float = 0.0
    as_published: bool = False

    @property
    def least_passing(self) -> float:
        return self.threshold if self.threshold is not None else MAJORITY if self.as_published else THRESHOLD


@dataclass(frozen=True)
class TrainOptions:
    trees: int | None = None  # None: the paper's number for each type.
    seed: int = 1
    smallest_leaf: int = 1
