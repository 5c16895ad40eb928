"""The settings of the cohort analysis, apart from the code so that `--help` need not load it."""

from dataclasses import dataclass


@dataclass(frozen=True)
class RegionOptions:
    overlap: float = 0.5  # Reciprocal; 0 merges calls that overlap at all.
    min_cases: int = 2
    max_control_frequency: float = 0.05
    max_case_frequency: float = 1.0
