"""Expected copies: how many a sample without any CNV would have of each place. Zero means not assessed."""

from collections.abc import Collection, Mapping
from dataclasses import dataclass

import numpy as np

from cnvlet.shared.arrays import Array
from cnvlet.shared.formats.bed import is_inside
from cnvlet.shared.genome.contigs import match_names
from cnvlet.shared.genome.options import PloidyOptions
from cnvlet.shared.genome.sex import SexChromosomes


@dataclass(frozen=True)
class ExpectedCopies:
    ploidy: int
    of_contig: Mapping[str, int]  # Where it differs from `ploidy`.
    in_par: int
    sex_chromosomes: SexChromosomes

    def at(self, contig: str, positions: Array) -> Array:
        copies = np.full(len(positions), self.of_contig.get(contig, self.ploidy), np.uint8)
        x, y = self.sex_chromosomes.x, self.sex_chromosomes.y
        if contig in (x, y) and copies.any():
            # Both chromosomes' reads from the PAR are expected on X, as analysis references mask it on Y.
            copies[is_inside(positions, self.sex_chromosomes.par.get(contig, []))] = self.in_par if contig == x else 0
        return copies


def given_ploidies(options: PloidyOptions, contigs: Collection[str], source: str) -> dict[str, int]:
    """Those of single contigs, named as in `contigs`."""
    return {
        match_names([name], "--ploidy", contigs, source)[name]: copies for name, copies in options.contig_ploidy.items()
    }
