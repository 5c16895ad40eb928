"""Cut a genome and its aligned reads into scaffolds, as if it were a draft assembly.

    python benchmarks/make_scaffolds.py GENOME_DIR SCAFFOLDS OUT_DIR

Both folders hold ref.fa, sample.bam and truth.bed. Lengths are log-normal, and no cut is near a true CNV. A read
across a cut is clipped there, and a pair across one has its reads on two scaffolds.
"""

import argparse
import re
from bisect import bisect_right
from itertools import pairwise
from pathlib import Path
from subprocess import PIPE, Popen

import numpy as np
import pysam

from cnvlet.shared.formats.bed import is_inside, merge_intervals

MARGIN, SHORTEST, LEAST_ALIGNED = 500, 200, 30
PROPER_PAIR = 2
ON_REFERENCE = re.compile(r"(\d+)[MDN=X]")
OTHER_PART = re.compile(r"(?:(?<=\tSA:Z:)|(?<=;))([^,\t;]+),(\d+),(?=[+-],)")


class Cuts:
    def __init__(self, lengths: dict[str, int], truth: list[list[str]], scaffolds: int) -> None:
        random, self.edges, self.first, self.lengths = np.random.default_rng(1), {}, {}, []
        for contig, length in lengths.items():
            events = merge_intervals((int(r[1]) - MARGIN, int(r[2]) + MARGIN) for r in truth if r[0] == contig)
            wanted = scaffolds * length // sum(lengths.values())
            free = length - sum(end - start for start, end in events)
            at = np.cumsum(random.lognormal(0, 1, wanted * length // free) + 0.1)
            at = (at[:-1] * length / at[-1]).astype(int)
            at = at[~is_inside(at, events) & (np.diff(at, prepend=0) >= SHORTEST)]
            self.edges[contig], self.first[contig] = [0, *at.tolist(), length], len(self.lengths)
            self.lengths += np.diff(self.edges[contig]).tolist()

    def place(self, contig: str, position: int) -> tuple[int, int]:
        """The scaffold's number, and where it starts on the contig."""
        edges = self.edges[contig]
        number = min(bisect_right(edges, position), len(edges) - 1) - 1
        return self.first[contig] + number, edges[number]


def moved(line: str, cuts: Cuts) -> str:
    """A SAM record on its scaffold; nothing if it is lost."""
    fields = line.split("\t", 9)
    _, flag, contig, position, _, cigar, mate_contig, mate_position, _, rest = fields
    if contig == "*":
        return line
    number, offset = cuts.place(contig, int(position) + LEAST_ALIGNED)
    start, length = int(position) - 1 - offset, sum(map(int, ON_REFERENCE.findall(cigar)))
    before, after = max(-start, 0), max(start + length - cuts.lengths[number], 0)
    if before or after:
        if cigar != f"{length}M" or before + after >= length:
            return ""
        fields[5] = "".join(
            f"{n}{kind}" for n, kind in ((before, "S"), (length - before - after, "M"), (after, "S")) if n
        )
    fields[2:4] = f"s{number}", str(start + before + 1)
    if mate_contig != "*":
        mate, offset = cuts.place(contig if mate_contig == "=" else mate_contig, int(mate_position) + LEAST_ALIGNED)
        fields[6:8] = f"s{mate}", str(max(int(mate_position) - offset, 1))
        if mate != number:
            fields[1], fields[8] = str(int(flag) & ~PROPER_PAIR), "0"

    def other_part(found: re.Match[str]) -> str:
        other, shift = cuts.place(found[1], int(found[2]) - 1)
        return f"s{other},{int(found[2]) - shift},"

    fields[9] = OTHER_PART.sub(other_part, rest) if "\tSA:Z:" in rest else rest
    return "\t".join(fields)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("genome", type=Path)
    parser.add_argument("scaffolds", type=int)
    parser.add_argument("out", type=Path)
    options = parser.parse_args()
    options.out.mkdir(parents=True, exist_ok=True)
    lines = (options.genome / "truth.bed").read_text().splitlines()
    truth = [line.split("\t") for line in lines if not line.startswith("#")]
    with pysam.FastaFile(str(options.genome / "ref.fa")) as fasta, open(options.out / "ref.fa", "w") as pieces:
        cuts = Cuts(dict(zip(fasta.references, fasta.lengths, strict=True)), truth, options.scaffolds)
        for contig, edges in cuts.edges.items():
            for number, (start, end) in enumerate(pairwise(edges), cuts.first[contig]):
                pieces.write(f">s{number}\n{fasta.fetch(contig, start, end)}\n")
    with open(options.out / "truth.bed", "w") as bed:
        bed.writelines(f"{line}\n" for line in lines if line.startswith("#"))
        for contig, start, end, *rest in truth:
            number, offset = cuts.place(contig, int(start))
            print(f"s{number}", int(start) - offset, int(end) - offset, *rest, sep="\t", file=bed)
    target = str(options.out / "sample.bam")
    with (
        Popen(["samtools", "view", "-h", options.genome / "sample.bam"], stdout=PIPE, text=True) as source,
        Popen(["samtools", "view", "-b", "-o", target], stdin=PIPE, text=True) as reads,
    ):
        reads.stdin.writelines(f"@SQ\tSN:s{number}\tLN:{length}\n" for number, length in enumerate(cuts.lengths))
        reads.stdin.writelines(
            line * line.startswith("@RG") if line[0] == "@" else moved(line, cuts) for line in source.stdout
        )
    pysam.faidx(str(options.out / "ref.fa"))
    pysam.index(target)
    print(f"{len(cuts.lengths):,} scaffolds")


if __name__ == "__main__":
    main()
