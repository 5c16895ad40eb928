"""The settings that the recipes share, apart from the code so that `--help` need not load it."""

from collections.abc import Sequence
from dataclasses import dataclass

from cnvlet.shared.report.options import PICTURES

# Of the many proposals that the forest rejects, the recipe keeps those that a reader may want to look at.
LEAST_KEPT_PROBABILITY = 0.02


@dataclass(frozen=True)
class CohortOptions:
    names: Sequence[str] | None = None
    ped: str | None = None
    replicates: Sequence[Sequence[str]] = ()
    genes: str | None = None
    pictures: int = PICTURES
    keep_tables: bool = False
