"""The simulated genomes that the shipped forests learn from, aligned by bwa."""

import subprocess
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import BinaryIO, cast

import numpy as np
import pysam

from cnvlet.shared.arrays import Array
from cnvlet.shared.errors import InputError
from cnvlet.shared.formats.calls import DEL, DUP, LOW_QUALITY, Call, CallSet
from cnvlet.shared.formats.calls_table import write_calls
from cnvlet.shared.formats.header import Header
from cnvlet.shared.genome.reference import BASE_CODES, UNKNOWN_BASE, Reference
from cnvlet.shared.simulate.hard_genome import ELEMENTS, HardGenome, hard_genome
from cnvlet.shared.simulate.individual import Individual
from cnvlet.shared.simulate.sequence import BASES, write_fasta
from cnvlet.shared.simulate.sequencing import Library, write_fastq

LONGER_CONTIG, SHORTER_CONTIG, OTHER_DNA = 3_000_000, 1_000_000, 2_000_000
GENOMES = 64
LITTLE_FOREIGN, MUCH_FOREIGN = 133_333, (400_000, 800_000, 1_400_000)  # Bases, in each half of the genomes.
# Most are shallow, since that is where calls are in doubt, and where a genome is quickest to align.
DEPTHS = (30, 12, 20, 16, 40, 10, 25, 15, 60, 18, 33)
READ_LENGTHS = (150, 100, 150, 125, 100, 150, 250, 150, 76, 150)
CLOSE_PARALOG = 0.08
TRUTH, PLANTED, FASTA, BAM = "truth.bed", "planted.bed", "ref.fa", "reads.bam"


@dataclass(frozen=True)
class Source:
    """The known bases of the FASTA that the user named."""

    bases: Array

    @classmethod
    def read(cls, path: str) -> Source:
        reference = Reference(path)
        longest = max(reference.contigs, key=reference.contigs.__getitem__)
        codes = BASE_CODES[reference.bases(longest)]
        bases = BASES[codes[codes != UNKNOWN_BASE]]
        if len(bases) < (needed := LONGER_CONTIG + SHORTER_CONTIG + OTHER_DNA):
            raise InputError(f"{path}: its longest contig has under {needed:,} known bases. Give a chromosome.")
        return cls(bases)


def is_male(number: int) -> bool:
    return number % 4 == 3


def make_genome(source: Source, number: int, folder: Path, threads: int) -> None:
    """The same number always gives the same genome. The BAM appears last, and whole."""
    random = np.random.default_rng(number)
    rolled = np.roll(source.bases, -int(random.integers(len(source.bases))))
    first, second, other = np.split(rolled, np.cumsum([LONGER_CONTIG, SHORTER_CONTIG, OTHER_DNA]))[:3]
    contigs = {"chr1": first, "chrX" if is_male(number) else "chr2": second}
    foreign = LITTLE_FOREIGN if number < GENOMES // 2 else MUCH_FOREIGN[number % len(MUCH_FOREIGN)]
    genome = hard_genome(
        contigs, other, foreign, frozenset(["chrX"] * is_male(number)), random.uniform(0.02, 0.11), random
    )
    folder.mkdir(parents=True, exist_ok=True)
    write_fasta(genome.reference, folder / FASTA)
    for name, calls in ((TRUTH, _truth(genome)), (PLANTED, _planted(genome))):
        with open(folder / name, "wb") as stream:
            write_calls(CallSet(Header("calls"), calls), stream)
    align(genome.individual, _library(number, random), number, folder, threads)


def _truth(genome: HardGenome) -> list[Call]:
    """A close paralog that the reference lacks is a gain to some users and not to others, so it does not pass."""
    close = [own[:3] for own in genome.missing_paralogs if own[3] < CLOSE_PARALOG]
    return [*genome.individual.truth(), *(Call(*place, DUP, filter=LOW_QUALITY, expected_cn=2) for place in close)]


def _planted(genome: HardGenome) -> list[Call]:
    """Every place where the individual differs from the reference, CNV or not."""
    individual = genome.individual
    places = [(v.contig, v.start, v.end) for v in individual.variants if v.contig != ELEMENTS]
    places += [(*v.destination, v.destination[1] + 1) for v in individual.variants if v.destination]
    places += [own[:3] for own in genome.missing_paralogs]
    return [Call(*place, DEL) for place in places]


def _library(number: int, random: np.random.Generator) -> Library:
    read_length = READ_LENGTHS[number % len(READ_LENGTHS)]
    insert = int(random.uniform(max(2 * read_length, 230), max(2.6 * read_length, 560)))
    return Library(
        depth=1.1 * DEPTHS[number % len(DEPTHS)],  # GC bias takes about a tenth.
        read_length=read_length,
        insert=insert,
        insert_sd=insert * random.uniform(0.1, 0.28),
        best_gc=random.uniform(0.38, 0.5),
        gc_width=random.uniform(0.12, 0.4),
        error_rate=random.uniform(0.001, 0.01),
        duplicate_rate=float(random.choice([0, 0, 0.01, 0.05])),  # Those that were never marked.
        insert_skew=random.uniform(0, 0.2),
        chimera_rate=random.uniform(0.001, 0.015),
        poor_end_rate=random.uniform(0, 0.04),
    )


def align(individual: Individual, library: Library, seed: int, folder: Path, threads: int) -> None:
    fasta, fastq, sam, unfinished = (str(folder / name) for name in (FASTA, "reads.fq", "reads.sam", "unfinished.bam"))
    with open(fastq, "wb") as stream:
        write_fastq(individual, library, cast(BinaryIO, stream), seed)
    _bwa(["index", fasta])
    # -K fixes the batch, so that the alignments do not depend on the threads.
    group = rf"@RG\tID:1\tSM:{folder.name}"
    _bwa(["mem", "-t", str(threads), "-K", "20000000", "-R", group, "-p", "-o", sam, fasta, fastq])
    pysam.sort("--no-PG", "-l", "1", "-o", unfinished, sam)
    pysam.index(unfinished, str(folder / f"{BAM}.bai"))
    for path in (fastq, sam):
        Path(path).unlink()
    Path(unfinished).rename(folder / BAM)


def _bwa(arguments: Sequence[str]) -> None:
    try:
        subprocess.run(["bwa", *arguments], check=True, capture_output=True, text=True)
    except FileNotFoundError:
        raise InputError("bwa is not on PATH. Install it to build the models.") from None
    except subprocess.CalledProcessError as error:
        raise InputError(f"bwa {arguments[0]} failed: {error.stderr[-300:]}") from None
