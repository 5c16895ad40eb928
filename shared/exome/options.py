"""The settings of the reference panel, apart from the code so that `--help` need not load it."""

from collections.abc import Sequence
from dataclasses import dataclass, field

from cnvlet.shared.genome.options import PloidyOptions

FEWEST_REFERENCES = 5


@dataclass(frozen=True)
class PanelOptions:
    samples: Sequence[str] = ()  # Those to normalise; by default all.
    ploidy: PloidyOptions = field(default_factory=PloidyOptions)
    as_published: bool = False
    replicates: Sequence[Sequence[str]] = ()
