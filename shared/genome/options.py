"""What users may say about expected copies, apart from the code so that `--help` need not load it."""

from dataclasses import dataclass, field

BUILD_NAMES = ("GRCh37", "GRCh38", "T2T")
HIGHEST_PLOIDY = 12


@dataclass(frozen=True)
class PloidyOptions:
    ploidy: int = 2
    contig_ploidy: dict[str, int] = field(default_factory=dict)
    sex: tuple[int, int] | None = None  # Copies of X and of Y.
    sex_chromosomes: tuple[str, str] | None = None
    par: str | None = None
