"""A small simulated genome, called, with the calls set beside what was planted."""

import logging
import tempfile
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from shutil import copyfile

import numpy as np

from cnvlet.shared.formats.calls import Call, CallSet
from cnvlet.shared.formats.calls_table import write_calls
from cnvlet.shared.formats.header import Header
from cnvlet.shared.formats.outputs import Outputs, output_folder
from cnvlet.shared.genome.overlaps import likeness
from cnvlet.shared.recipes.germline import GermlineOptions, run_germline
from cnvlet.shared.simulate.alignment import write_bam
from cnvlet.shared.simulate.examples import write_examples
from cnvlet.shared.simulate.individual import Change, Individual, Variant
from cnvlet.shared.simulate.sequence import N, random_sequence, write_fasta
from cnvlet.shared.simulate.sequencing import Library

log = logging.getLogger(__name__)

CONTIGS = {"chr1": 900_000, "chr2": 600_000}
GAP = slice(440_000, 460_000)
BOTH = (0, 1)
VARIANTS = (
    Variant(Change.DELETION, "chr1", 40_017, 40_092),
    Variant(Change.DELETION, "chr1", 80_230, 80_545, BOTH),
    Variant(Change.DELETION, "chr1", 130_411, 134_962),
    Variant(Change.TANDEM_DUPLICATION, "chr1", 190_305, 190_583),
    Variant(Change.INVERSION, "chr1", 230_000, 236_000),
    Variant(Change.TANDEM_DUPLICATION, "chr1", 280_777, 303_120),
    Variant(Change.SEAMLESS_DELETION, "chr1", 350_000, 385_000),
    Variant(Change.DISPERSED_DUPLICATION, "chr1", 520_150, 529_480, destination=("chr1", 610_000)),
    Variant(Change.NOVEL_INSERTION, "chr1", 660_000, 660_800),
    Variant(Change.DELETION, "chr1", 720_064, 809_333),
    Variant(Change.DELETION, "chr2", 60_501, 72_890, BOTH),
    Variant(Change.TANDEM_DUPLICATION, "chr2", 170_042, 176_310, extra_copies=3),
    Variant(Change.SEAMLESS_DUPLICATION, "chr2", 300_000, 360_000),
    Variant(Change.DELETION, "chr2", 480_222, 481_130),
)


def run_demo(folder: str, threads: int = 1) -> str:
    """Write the simulated inputs and the results to `folder`, and return the comparison as text."""
    random = np.random.default_rng(1)
    reference = {name: random_sequence(length, random) for name, length in CONTIGS.items()}
    reference["chr1"][GAP] = N
    individual = Individual(reference, VARIANTS)
    log.info("simulating %.1f Mb at 30x; the first run also compiles the fast loops", sum(CONTIGS.values()) / 1e6)
    with _copied_to(folder) as scratch:
        fasta, bam = scratch / "simulated.fa", scratch / "simulated.bam"
        write_fasta(reference, fasta)
        write_bam(individual, [Library()], bam)
        called = run_germline([str(bam)], str(fasta), folder, GermlineOptions(), threads)
        with open(scratch / "planted.bed", "wb") as stream:
            write_calls(CallSet(Header("calls", "simulated", CONTIGS), individual.truth()), stream)
    return compare(individual.truth(), called.passing().calls)


def save_examples(folder: str) -> None:
    with _copied_to(folder) as scratch:
        write_examples(scratch)
    log.info("wrote a simulated trio, exomes, a tumour with its normal, and another caller's calls to %s", folder)


@contextmanager
def _copied_to(folder: str) -> Iterator[Path]:
    """Scratch space, whose files appear in `folder` together."""
    with output_folder(folder) as out, Outputs() as outputs, tempfile.TemporaryDirectory(prefix="cnvlet-") as scratch:
        yield Path(scratch)
        # An index must not be older than its file.
        for made in sorted(Path(scratch).iterdir()):
            copyfile(made, outputs.stage(str(out / made.name)))


def compare(planted: Sequence[Call], called: Sequence[Call]) -> str:
    def describe(call: Call) -> str:
        return f"{call.type} {call.chrom}:{call.start + 1}-{call.end}".ljust(24) + f"{call.size:>7,} bp  CN {call.cn}"

    lines, unmatched = [f"{'planted (simulated)':44}called"], list(called)
    for truth in planted:
        match = next((call for call in unmatched if call.chrom == truth.chrom and likeness(truth, call)), None)
        lines.append(f"{describe(truth):44}{describe(match) if match else 'missed'}")
        unmatched = [call for call in unmatched if call is not match]
    lines += [f"{'nothing':44}{describe(call)}" for call in unmatched]
    found = len(called) - len(unmatched)
    return "\n".join([*lines, "", f"Found {found} of {len(planted)} planted CNVs, with {len(unmatched)} false calls."])
