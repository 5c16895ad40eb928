"""The settings of normalisation, apart from the code so that `--help` need not load it."""

from dataclasses import dataclass, field

from cnvlet.shared.genome.options import PloidyOptions

METHODS = EM, GAM = "em", "gam"


@dataclass(frozen=True)
class NormalizeOptions:
    method: str = EM
    ploidy: PloidyOptions = field(default_factory=PloidyOptions)
    unique_reads: bool = False
    mappable_per_bin: int | None = None
    is_tumor: bool = False
    as_published: bool = False
