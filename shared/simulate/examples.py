"""Small simulated inputs for all four analyses.

ref.fa, genes.bed                            for all
child.bam, father.bam, mother.bam, trio.ped  germline; child.cram holds the same reads as child.bam
exome1.bam to exome8.bam, targets.bed        exome
tumor.bam, normal.bam, snvs.vcf              somatic, at a purity of 0.5
other-caller.bed                             judge: the child's CNVs, roughly placed, and two false calls
"""

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, field, replace
from pathlib import Path

import numpy as np
import pysam

from cnvlet.shared.arrays import Array
from cnvlet.shared.formats.calls import DEL, DUP, Call
from cnvlet.shared.simulate.alignment import write_bam
from cnvlet.shared.simulate.individual import BIAS_STEP, Change, Haplotype, Individual, Variant
from cnvlet.shared.simulate.sequence import mutate, random_sequence, write_fasta
from cnvlet.shared.simulate.sequencing import Library

Genome = Mapping[str, Array]

CONTIGS = {"chr1": 240_000, "chr2": 160_000}
PARALOG_ON_CHR1, PARALOG_ON_CHR2 = slice(222_000, 234_000), slice(142_000, 154_000)
EXON, EXON_SPACING, GENE_SPACING, EXONS_PER_GENE = 300, 3000, 20_000, 6

PATERNAL = Variant(Change.DELETION, "chr1", 30_411, 36_962)
MATERNAL = Variant(Change.TANDEM_DUPLICATION, "chr1", 100_777, 113_120)
DE_NOVO = Variant(Change.DELETION, "chr2", 60_501, 64_890)
UNINHERITED = Variant(Change.DELETION, "chr2", 110_222, 111_130)
TRIO = {
    "child": (PATERNAL, replace(MATERNAL, haplotypes=(1,)), DE_NOVO),
    "father": (PATERNAL, UNINHERITED),
    "mother": (MATERNAL,),
}
FALSE_CALLS = (Call("chr1", 160_000, 170_000, DEL), Call("chr2", 20_000, 26_000, DUP))

EXOMES = 8
EXOME_VARIANTS = {
    "exome1": (Variant(Change.DELETION, "chr1", 24_000, 33_000),),
    "exome2": (Variant(Change.TANDEM_DUPLICATION, "chr2", 41_000, 58_500),),
}

# Of the tumour sample's four haplotypes, 0 and 1 are its normal cells' and 2 and 3 its tumour cells'.
ACQUIRED = (
    Variant(Change.SEAMLESS_DELETION, "chr1", 40_000, 110_000, (2,)),
    Variant(Change.SEAMLESS_DUPLICATION, "chr2", 30_000, 90_000, (3,)),
)
HETEROZYGOSITY = 0.002


@dataclass(frozen=True)
class _WithKnownSnvs(Individual):
    """The odd haplotypes are cut from `alternate`, so that a tumour and its normal share their SNVs."""

    alternate: Genome = field(default_factory=dict)

    def haplotypes(self, random: np.random.Generator) -> Iterator[Haplotype]:
        for contig in self.reference:
            for number in range(self.copies.get(contig, 2)):
                bases = (self.reference, self.alternate)[number % 2][contig]
                carried = [replace(own, haplotypes=(0,)) for own in self.variants if number in own.haplotypes]
                yield from Individual({contig: bases}, carried, {contig: 1}, snv_rate=0).haplotypes(random)


def write_examples(folder: Path) -> None:
    folder.mkdir(parents=True, exist_ok=True)
    random = np.random.default_rng(1)
    reference = {name: random_sequence(length, random) for name, length in CONTIGS.items()}
    reference["chr2"][PARALOG_ON_CHR2] = reference["chr1"][PARALOG_ON_CHR1]
    write_fasta(reference, folder / "ref.fa")
    pysam.faidx(str(folder / "ref.fa"))
    _write_trio(reference, folder)
    _write_exomes(reference, folder)
    _write_tumor(reference, folder, random)


def _write_trio(reference: Genome, folder: Path) -> None:
    for seed, (name, variants) in enumerate(TRIO.items()):
        write_bam(Individual(reference, variants), [Library()], folder / f"{name}.bam", name, seed)
    fasta, bam, cram = (str(folder / name) for name in ("ref.fa", "child.bam", "child.cram"))
    # With the reference inside, programs that are not given the FASTA can read it too.
    pysam.view("--no-PG", "-O", "cram,version=3.0,embed_ref=1", "-T", fasta, "-o", cram, bam, catch_stdout=False)
    pysam.index(cram)
    people = [("child", "father", "mother", 0), ("father", 0, 0, 1), ("mother", 0, 0, 2)]
    _write_rows(folder / "trio.ped", (("trio", *person, 0) for person in people))
    rough = [replace(own, start=own.start - 40, end=own.end + 60) for own in Individual({}, TRIO["child"]).truth()]
    calls = sorted((call.chrom, call.start, call.end, call.type) for call in (*rough, *FALSE_CALLS))
    _write_rows(folder / "other-caller.bed", calls)


def _write_exomes(reference: Genome, folder: Path) -> None:
    genes = [(contig, start) for contig, length in CONTIGS.items() for start in range(2000, length, GENE_SPACING)]
    offsets = range(0, EXONS_PER_GENE * EXON_SPACING, EXON_SPACING)
    named = [(contig, start, f"GENE{number}") for number, (contig, start) in enumerate(genes, 1)]
    exons = [(contig, start + at, start + at + EXON, name) for contig, start, name in named for at in offsets]
    _write_rows(folder / "genes.bed", ((contig, at, at + offsets[-1] + EXON, name) for contig, at, name in named))
    _write_rows(folder / "targets.bed", exons)
    captured = {contig: np.zeros(length // BIAS_STEP) for contig, length in CONTIGS.items()}
    for contig, start, end, _ in exons:
        captured[contig][start // BIAS_STEP : end // BIAS_STEP] = 1
    for number in range(1, EXOMES + 1):
        name, library = f"exome{number}", Library(depth=150, insert=250, insert_sd=40, best_gc=0.42 + 0.008 * number)
        individual = Individual(reference, EXOME_VARIANTS.get(name, ()), bias=captured)
        write_bam(individual, [library], folder / f"{name}.bam", name, number)


def _write_tumor(reference: Genome, folder: Path, random: np.random.Generator) -> None:
    alternate = {contig: bases.copy() for contig, bases in reference.items()}
    for bases in alternate.values():
        mutate(bases, HETEROZYGOSITY, random)
    tumor = _WithKnownSnvs(reference, ACQUIRED, dict.fromkeys(CONTIGS, 4), alternate=alternate)
    write_bam(tumor, [Library()], folder / "tumor.bam", "tumor", 1)
    write_bam(_WithKnownSnvs(reference, alternate=alternate), [Library()], folder / "normal.bam", "normal", 2)
    header = [
        "##fileformat=VCFv4.2",
        *(f"##contig=<ID={contig},length={length}>" for contig, length in CONTIGS.items()),
        '##FORMAT=<ID=GT,Number=1,Type=String,Description="Genotype">',
        "#CHROM\tPOS\tID\tREF\tALT\tQUAL\tFILTER\tINFO\tFORMAT\tnormal",
    ]
    sites = (
        (contig, at + 1, ".", chr(bases[at]), chr(alternate[contig][at]), ".", "PASS", ".", "GT", "0/1")
        for contig, bases in reference.items()
        for at in np.flatnonzero(bases != alternate[contig]).tolist()
    )
    _write_rows(folder / "snvs.vcf", [*((line,) for line in header), *sites])


def _write_rows(path: Path, rows: Iterable[Iterable[object]]) -> None:
    path.write_text("".join("\t".join(map(str, row)) + "\n" for row in rows))
