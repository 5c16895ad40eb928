"""The two steps whose cost follows the genome and not the reads, at full size, as Markdown.

    python benchmarks/scale.py REAL.fa.gz...

paralog-map runs on the given sequence, and then on it with nine times as much random sequence. bic-segment runs on 31
million simulated bins in 24 contigs.
"""

import argparse
import tempfile
from pathlib import Path

import numpy as np
from measure import measure, print_heading, print_row

from cnvlet.shared.depth.normalize import normalize
from cnvlet.shared.depth.options import NormalizeOptions
from cnvlet.shared.formats.header import Header
from cnvlet.shared.formats.schemas import COUNTS, types_of
from cnvlet.shared.formats.table import TableBuilder
from cnvlet.shared.formats.table_io import write_table
from cnvlet.shared.genome.reference import Reference
from cnvlet.shared.simulate.sequence import BASES, write_fasta

BINS = 31_000_000
CONTIGS, BIN_SIZE = 24, 100


def write_depth(path: Path) -> None:
    random, bins = np.random.default_rng(1), BINS // CONTIGS
    builder = TableBuilder(types_of(COUNTS) | {name: np.dtype("f4") for name in ("gc", "mappability")})
    for contig in range(CONTIGS):
        levels = np.repeat(random.choice([0.5, 1, 1.5], bins // 50 + 1, p=[0.002, 0.996, 0.002]), 50)[:bins]
        start, ones = BIN_SIZE * np.arange(bins), np.ones(bins)
        columns = {"start": start, "end": start + BIN_SIZE, "count": random.poisson(20 * levels), "mapq": 60 * ones}
        builder.append(f"c{contig}", columns | {"low_share": 0 * ones, "gc": 0.4 * ones, "mappability": ones})
    facts = {"reads_per_base": 20 / BIN_SIZE, "bin_size": BIN_SIZE, "from_matrix": True, "contigs_without_reads": []}
    counts = builder.finish(Header("counts", "simulated", dict.fromkeys(builder.rows, BIN_SIZE * bins), (), facts))
    with open(path, "wb") as stream:
        write_table(normalize(counts, "simulated", None, NormalizeOptions()), stream)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("fastas", nargs="+")
    references = [Reference(path) for path in parser.parse_args().fastas]
    real = {name: reference.bases(name) for reference in references for name in reference.contigs}
    size = sum(map(len, real.values()))
    padding = {
        f"random{seed}": BASES[np.random.default_rng(seed).integers(4, size=size, dtype="u1")] for seed in range(9)
    }
    print_heading("Step", "Input", "Wall s", "Peak MB")
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch)

        def report(command: str, what: str) -> None:
            usage = measure(command, folder)
            print_row(command.split()[0], what, f"{usage.seconds:.1f}", f"{usage.peak_mb:.0f}")

        for contigs in (real, real | padding):
            write_fasta(contigs, folder / "ref.fa")
            report("paralog-map -t 2 ref.fa -o map.tsv", f"{sum(map(len, contigs.values())) / 1e6:.0f} Mb")
        write_depth(folder / "depth.tsv")
        report("bic-segment -t 2 depth.tsv -o calls.bed", "31 million bins")


if __name__ == "__main__":
    main()
