"""Time and memory of `cnvlet exome` on about 200,000 targets, as Markdown.

    python benchmarks/exome_scale.py [SAMPLES...]

The real matrix of ../shared/data/exome-canoes is tiled 48 times. Larger batches are simulated.
"""

import argparse
import json
import tempfile
from pathlib import Path

import numpy as np
import polars as pl
from measure import measure, print_heading, print_row

from cnvlet.shared.simulate.capture import Capture, CapturedBatch

REAL = Path(__file__).resolve().parents[2] / "shared" / "data" / "exome-canoes" / "counts.tsv.gz"
TILES, CONTIGS, PER_CONTIG = 48, 20, 10_000
CNVS_PER_SAMPLE = 50


def write_simulated(samples: int, path: Path) -> None:
    """A contig at a time, to spare memory. Each sample keeps its depth from one to the next."""
    random, part = np.random.default_rng(1), path.with_name("part")
    with open(path, "wb") as matrix:
        for contig in range(CONTIGS):
            made = CapturedBatch.of(Capture({f"c{contig}": PER_CONTIG}, samples, gc_sd=0, factor_sd=0), random)
            made.rates[:] /= made.rates.mean(axis=1, keepdims=True) / 200
            copies = np.full(made.rates.shape, 2)
            for own in copies:
                for first in random.integers(0, PER_CONTIG, CNVS_PER_SAMPLE // CONTIGS):
                    own[first : first + random.integers(1, 8)] = random.choice([1, 3])
            made.write(copies, part, random)
            matrix.write(part.read_bytes().split(b"\n", bool(contig))[-1])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("samples", type=int, nargs="*", default=[100, 1000])
    batches = parser.parse_args().samples
    print_heading("Counts", "Samples", "Wall s", "CPU s per sample", "Peak MB", "Failed QC")
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch)
        for samples in (0, *batches):
            if samples:
                write_simulated(samples, folder / "counts")
            else:
                real = pl.read_csv(REAL, separator="\t")
                tiles = (real.with_columns(chrom=pl.lit(f"c{tile}")) for tile in range(TILES))
                pl.concat(tiles).write_csv(folder / "counts", separator="\t")
            usage = measure("cnvlet exome --counts counts -o out", folder)
            qc = json.loads((folder / "out" / "qc_mqc.json").read_text())["data"]
            failed = sum(own["qc"] == "failed" for own in qc.values())
            figures = f"{usage.seconds:.0f}", f"{usage.cpu_seconds / len(qc):.2f}", f"{usage.peak_mb:.0f}", failed
            print_row("simulated" if samples else "real, tiled", len(qc), *figures)


if __name__ == "__main__":
    main()
