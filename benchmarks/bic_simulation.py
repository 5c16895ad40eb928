"""The simulation of the BIC-seq2 paper, done again with our simulator, as Markdown.

    python benchmarks/bic_simulation.py SEQUENCE.fa.gz CONTIG START

Each pseudo-chromosome is 8 Mb of the given sequence with 42 CNVs (6 copy numbers by 7 sizes). Its reads are single,
50 bp long and GC-biased, and are aligned by bwa. As in the paper, a call is true if half of it lies in a planted CNV
of its type; a CNV is found if true calls cover half of it.
"""

import argparse
import tempfile
from collections import Counter
from itertools import product
from pathlib import Path

import numpy as np
from measure import measure, print_heading, print_row

from cnvlet.shared.formats.call_files import read_calls
from cnvlet.shared.formats.calls import PASS, Call
from cnvlet.shared.genome.reference import Reference
from cnvlet.shared.simulate.individual import Change, Individual, Variant
from cnvlet.shared.simulate.sequence import write_fasta
from cnvlet.shared.simulate.sequencing import Library, write_fastq

LENGTH = 8_000_000
COPIES = (0, 1, 3, 4, 5, 6)
SIZES = (500, 1000, 2000, 5000, 10_000, 50_000, 100_000)
DEPTHS = (3, 10, 30)
# Only each pair's first read is kept, so twice the depth is drawn.
LIBRARY = Library(depth=2 * max(DEPTHS), read_length=50, insert=200, insert_sd=20, gc_width=0.15, duplicate_rate=0)
MODES = {"default": "", "unique reads": "--unique-reads --map map.tsv", "as published": "--unique-reads --map map.tsv"}


def plant(random: np.random.Generator) -> list[Variant]:
    kinds = random.permutation(list(product(COPIES, SIZES))).tolist()
    slot, variants = LENGTH // len(kinds), []
    for place, (copies, size) in enumerate(kinds):
        start = place * slot + int(random.integers(10_000, slot - size - 10_000))
        if copies < 2:
            variants.append(Variant(Change.DELETION, "1", start, start + size, (0, 1)[copies:]))
        else:
            variants.append(Variant(Change.TANDEM_DUPLICATION, "1", start, start + size, extra_copies=copies - 2))
    return variants


def call(folder: Path, depth: int, mode: str) -> list[Call]:
    published = "--as-published" * (mode == "as published")
    measure(
        f"samtools view -u --subsample {depth / max(DEPTHS)} sample.bam | bam-counts --starts starts.tsv > counts.tsv\n"
        f"gc-normalize counts.tsv -r ref.fa --method gam --starts starts.tsv {MODES[mode]}"
        f" | bic-segment {published} > calls.bed",
        folder,
    )
    return [call for call in read_calls(str(folder / "calls.bed")).calls if call.filter == PASS]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("fasta")
    parser.add_argument("contig")
    parser.add_argument("start", type=int)
    parser.add_argument("--chromosomes", type=int, default=10)
    options = parser.parse_args()
    reference = {"1": Reference(options.fasta).bases(options.contig, options.start, options.start + LENGTH) & 0xDF}
    found: Counter[tuple[str, int, int | None, int]] = Counter()
    calls_made: Counter[tuple[str, int, bool]] = Counter()
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch)
        write_fasta(reference, folder / "ref.fa")
        measure("bwa index ref.fa; paralog-map ref.fa --read-length 50 -o map.tsv", folder)
        for seed in range(options.chromosomes):
            individual = Individual(reference, plant(np.random.default_rng(seed)))
            with open(folder / "reads.fq", "wb") as fastq:
                write_fastq(individual, LIBRARY, fastq, seed)
            measure(
                "awk '(NR - 1) % 8 < 4' reads.fq | bwa mem -t 2 ref.fa - | samtools sort -l 1 -o sample.bam", folder
            )
            truths = individual.truth()
            for mode, depth in product(MODES, DEPTHS):
                covered = np.zeros(len(truths))
                for own in call(folder, depth, mode):
                    shared = np.array([own.overlap(truth) * (own.type == truth.type) for truth in truths])
                    calls_made[mode, depth, bool(2 * shared.max() >= own.size)] += 1
                    covered += shared * (2 * shared >= own.size)
                for truth, bases in zip(truths, covered, strict=True):
                    found[mode, depth, truth.cn, truth.size] += int(2 * bases >= truth.size)

    print_heading("Mode", "Depth", "Calls", "False, %", "1-kb homozygous found, %", "All found, %")
    for mode, depth in product(MODES, DEPTHS):
        false, made = calls_made[mode, depth, False], calls_made[mode, depth, False] + calls_made[mode, depth, True]
        every = np.mean([found[mode, depth, *kind] for kind in product(COPIES, SIZES)])
        shares = (f"{100 * own / options.chromosomes:.0f}" for own in (found[mode, depth, 0, 1000], every))
        print_row(mode, f"{depth}x", made, f"{100 * false / max(made, 1):.1f}", *shares)
    print()
    print_heading("Found by default, % at 3x / 10x / 30x", *(f"{size / 1000:g} kb" for size in SIZES))
    for copies in COPIES:
        shares = ([found["default", depth, copies, size] / options.chromosomes for depth in DEPTHS] for size in SIZES)
        print_row(f"{copies} copies", *(" / ".join(f"{100 * share:.0f}" for share in own) for own in shares))


if __name__ == "__main__":
    main()
