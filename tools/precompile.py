"""Fill the installed package's cache of compiled loops: `python -m cnvlet.tools.precompile`.

numba compiles a loop for the types that it is called with, so this runs the tools on small simulated inputs.
"""

import pkgutil
import sys
import tempfile
from contextlib import chdir
from importlib import import_module
from importlib.metadata import distribution
from pathlib import Path

from cnvlet import shared
from cnvlet.shared.errors import some_of
from cnvlet.tools import frame

_EXOMES = [f"exome{number}" for number in range(1, 9)]
_TRIO = "in/child.bam in/father.bam in/mother.bam"

# Usual jobs of the tools and recipes. They run in order, in a folder that has the simulated inputs under in/.
USUAL_JOBS = (
    "bam-counts in/child.bam --evidence evidence --starts starts -o counts",
    "paralog-map in/ref.fa -o map",
    "gc-normalize counts -r in/ref.fa -o depth",
    "hmm-call depth -o depth-calls",
    "pem-refine depth-calls --evidence evidence --depth depth -o refined",
    "merge-calls refined in/other-caller.bed -o merged",
    "jacg-features -r in/ref.fa merged in/child.bam -o features",
    "rf-judge features -o judged",
    f"genotype-calls -r in/ref.fa judged {_TRIO} --ped in/trio.ped -o trio.vcf",
    "export-calls judged -r in/ref.fa --genes in/genes.bed -o child.vcf",
    "cnv-report judged --depth depth --evidence evidence -o report",
    "cnv-regions --cases judged --controls in/other-caller.bed -o regions",
    f"cnvlet germline -r in/ref.fa -o germline --ped in/trio.ped {_TRIO}",
    "cnvlet judge -r in/ref.fa -o judge --calls in/other-caller.bed in/child.bam",
    "cnvlet exome -r in/ref.fa --targets in/targets.bed -o exome " + " ".join(f"in/{name}.bam" for name in _EXOMES),
    *(f"bam-counts in/{name}.bam -r in/ref.fa --targets in/targets.bed -o {name}" for name in _EXOMES),
    "panel-normalize -o exome-depth " + " ".join(_EXOMES),
    "cnvlet somatic -r in/ref.fa -o somatic --tumor in/tumor.bam --normal in/normal.bam --snvs in/snvs.vcf "
    "--keep-tables",
    "bic-segment somatic/depth.tsv --tumor --segments segments -o tumor-calls",
    "purity-fit segments --alleles somatic/alleles.tsv -o fitted",
)
# These reach the remaining loops, or call one with other types.
OTHER_JOBS = (
    "bam-counts in/child.cram -r in/ref.fa --evidence other-evidence -o other",
    "gc-normalize counts -r in/ref.fa --method gam --starts starts --map map --mappable-per-bin 500 -o other",
    "hmm-call depth --model pse --evidence evidence -o other",
    "hmm-call exome-depth --model canoes -o exome-calls",
    "genotype-calls exome-calls exome-depth -o other",
    "bic-segment depth -o other",
    "merge-calls --sites judged depth-calls -o other",
    "cnvlet germline -r in/ref.fa -o mapped --map map --snvs in/snvs.vcf in/normal.bam",
)


def precompile() -> None:
    from cnvlet.shared import jit
    from cnvlet.shared.simulate.examples import write_examples

    jit.folders[:] = [jit.INSTALLED_CACHE]
    jit.prepare_folder(jit.INSTALLED_CACHE)
    tools = distribution("cnvlet").entry_points
    with tempfile.TemporaryDirectory(prefix="cnvlet-") as scratch, chdir(scratch):
        write_examples(Path("in"))
        _place_alternate_contig("in/ref.fa")
        for job in (*USUAL_JOBS, *OTHER_JOBS):
            tool, *arguments = job.split()
            if status := tools[tool].load()([*arguments, "--quiet"]):
                sys.exit(status)
    for module in pkgutil.walk_packages(shared.__path__, f"{shared.__name__}."):
        import_module(module.name)
    if missing := [cache.name for cache in jit.caches if not cache.is_installed()]:
        sys.exit(f"precompile: error: the cache still lacks {some_of(missing)}. Jobs will compile these.")
    print(f"{len(jit.caches)} loops are cached in {jit.INSTALLED_CACHE}")


def _place_alternate_contig(fasta: str) -> None:
    """The simulated genome has none, so no job does this."""
    from cnvlet.shared.genome.alts import place_alts
    from cnvlet.shared.genome.reference import Reference

    reference = Reference(fasta)
    place_alts(reference, {"chr2": [(0, reference.contigs["chr2"])]}, ["chr1"], threads=1)


if __name__ == "__main__":
    frame.Parser(
        "precompile",
        "Compile all of cnvlet's inner loops into the installed package, where every user's jobs find them, even if "
        "it is read-only by then. Run this as its owner, after installing or upgrading. It takes about a minute.",
        "python -m cnvlet.tools.precompile",
    ).parse_args()
    try:
        precompile()
    except OSError as error:
        sys.exit(f"precompile: error: {error}")
