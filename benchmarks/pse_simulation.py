"""The simulation of the PSE-HMM paper, done again with our simulator, as Markdown.

    python benchmarks/pse_simulation.py SEQUENCE.fa.gz CONTIG START

4.5 Mb of the given sequence get deletions and tandem duplications of 1 to 5 kb, in about the paper's amounts. Pairs
of 35-bp reads with inserts of 170 +- 20 bp are aligned by bwa. The F-measure is per 150-bp segment, averaged over the
deleted, duplicated and diploid states.
"""

import argparse
import tempfile
from pathlib import Path

import numpy as np
from measure import measure, print_heading, print_row

from cnvlet.shared.formats.call_files import read_calls
from cnvlet.shared.formats.calls import DUP, PASS, Call
from cnvlet.shared.genome.reference import Reference
from cnvlet.shared.simulate.individual import Change, Individual, Variant
from cnvlet.shared.simulate.sequence import write_fasta
from cnvlet.shared.simulate.sequencing import Library, write_fastq

LENGTH, SEGMENT, EVENTS = 4_500_000, 150, 256
PAPER = {1: 0.72, 5: 0.89, 10: 0.91}
KINDS = [(Change.DELETION, (0,)), (Change.DELETION, (0, 1)), *[(Change.TANDEM_DUPLICATION, (0, 1))] * 2]


def plant(random: np.random.Generator) -> list[Variant]:
    """Duplications are on both chromosomes, as the paper's fitted share of everted pairs, 0.53, implies."""
    slot, variants = LENGTH // EVENTS, []
    for place in range(EVENTS):
        (change, haplotypes), size = KINDS[random.integers(len(KINDS))], 500 * int(random.integers(2, 11))
        start = place * slot + int(random.integers(1000, slot - size - 1000))
        variants.append(Variant(change, "1", start, start + size, haplotypes))
    return variants


def states(calls: list[Call]) -> np.ndarray:
    own = np.zeros(LENGTH // SEGMENT, int)
    for call in calls:
        own[round(call.start / SEGMENT) : round(call.end / SEGMENT)] = 1 if call.type == DUP else -1
    return own


def f_measures(truth: np.ndarray, called: np.ndarray) -> list[float]:
    return [2 * np.sum((truth == s) & (called == s)) / (np.sum(truth == s) + np.sum(called == s)) for s in (-1, 1, 0)]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("fasta")
    parser.add_argument("contig")
    parser.add_argument("start", type=int)
    options = parser.parse_args()
    reference = {"1": Reference(options.fasta).bases(options.contig, options.start, options.start + LENGTH) & 0xDF}
    print_heading("Depth", "Mode", "Deleted", "Duplicated", "Diploid", "Mean", "The paper's mean")
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch)
        write_fasta(reference, folder / "ref.fa")
        measure("bwa index ref.fa", folder)
        for depth, published in PAPER.items():
            individual = Individual(reference, plant(np.random.default_rng(depth)))
            library = Library("pairs", depth, 35, 170, 20, gc_width=np.inf, duplicate_rate=0)
            with open(folder / "reads.fq", "wb") as fastq:
                write_fastq(individual, library, fastq, depth)
            measure(
                "bwa mem -t 2 -p ref.fa reads.fq | samtools sort -u"
                f" | bam-counts --bin-size {SEGMENT} --evidence ev.tsv | gc-normalize -r ref.fa > depth.tsv",
                folder,
            )
            for mode in ("default", "--as-published"):
                measure(
                    f"hmm-call depth.tsv --model pse --evidence ev.tsv {mode.removeprefix('default')} > calls", folder
                )
                calls = [call for call in read_calls(str(folder / "calls")).calls if call.filter == PASS]
                scores = f_measures(states(individual.truth()), states(calls))
                print_row(f"{depth}x", mode, *(f"{score:.2f}" for score in (*scores, np.mean(scores))), published)


if __name__ == "__main__":
    main()
