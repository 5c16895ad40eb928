"""The settings of merging and of the cohort analysis, apart from the code so that `--help` need not load it."""

from dataclasses import dataclass


@dataclass(frozen=True)
class RegionOptions:
    overlap: float = 0.5  # Reciprocal; 0 merges calls that overlap at all.
    min_cases: int = 2
    max_control_frequency: float = 0.05
    max_case_frequency: float = 1.0


@dataclass(frozen=True)
class MergeOptions:
    overlap: float = 0.5  # Reciprocal.
    min_support: int = 1
    priority: tuple[str, ...] = ()
    keep_failed: bool = False

    def priority_of(self, source: str) -> int:
        return self.priority.index(source) if source in self.priority else len(self.priority)
