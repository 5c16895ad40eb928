"""The settings of judging and training, apart from the code so that `--help` need not load it."""

from dataclasses import dataclass

# The paper's rule for trios: a true call has at least this many of its four callers.
FEWEST_CALLERS = 3
# Real reads are noisier than those that the forests learnt from, so it takes more to pass what its caller rejected.
OVERTURNING = 0.9


@dataclass(frozen=True)
class JudgeOptions:
    threshold: float = 0.5
    drop_below: float = 0.0
    as_published: bool = False

    def least_passing(self, had_passed: bool) -> float:
        return self.threshold if had_passed or self.as_published else max(self.threshold, OVERTURNING)


@dataclass(frozen=True)
class TrainOptions:
    trees: int | None = None  # None: the paper's number for each type.
    seed: int = 1
    smallest_leaf: int = 1
