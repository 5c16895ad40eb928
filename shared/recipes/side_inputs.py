"""The small inputs beside the samples. They are read first, so that a mistake shows before the long pass."""

from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING, NamedTuple

from cnvlet.shared.cohort.families import require_replicates
from cnvlet.shared.formats.ped import Pedigree, read_ped
from cnvlet.shared.recipes.options import CohortOptions

if TYPE_CHECKING:
    from cnvlet.shared.genome.genes import Annotation


class SideInputs(NamedTuple):
    pedigree: Pedigree
    annotation: Annotation | None


def read_side_inputs(
    options: CohortOptions, names: Sequence[str], contigs: Mapping[str, int], source: str
) -> SideInputs:
    require_replicates(options.replicates, names)
    return SideInputs(read_ped(options.ped, names) if options.ped else {}, read_genes(options.genes, contigs, source))


def read_genes(path: str | None, contigs: Mapping[str, int], source: str) -> Annotation | None:
    if path is None:
        return None
    from cnvlet.shared.genome.genes import Annotation  # pybedtools is slow to import.

    return Annotation.read(path, contigs, source)
