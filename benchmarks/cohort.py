"""The time and memory of merging a simulated cohort into sites, as Markdown.

    python benchmarks/cohort.py

Each of 1,000 samples has 4,500 calls at common sites, half of them with inexact ends, and 500 of its own.
"""

import tempfile
from pathlib import Path

import numpy as np
from measure import measure, print_heading, print_row

from cnvlet.shared.formats.calls_table import COLUMNS
from cnvlet.shared.formats.header import Header

SAMPLES, COMMON_SITES, COMMON, PRIVATE = 1000, 20_000, 4500, 500
CONTIGS = {f"chr{number}": 130_000_000 for number in range(1, 25)}


def events(count: int, random: np.random.Generator) -> np.ndarray:
    starts = random.integers(1000, 128_000_000, count)
    sizes = random.lognormal(7, 1.3, count).astype(int).clip(100, 1_000_000)
    return np.column_stack([random.integers(1, 25, count), starts, starts + sizes, random.random(count) < 0.3])


def write_sample(path: Path, sites: np.ndarray, random: np.random.Generator) -> None:
    own = np.concatenate([random.choice(sites, COMMON, replace=False), events(PRIVATE, random)])
    is_inexact = random.random(len(own)) < 0.5
    own[:, 1:3] += random.integers(-15, 16, (len(own), 2)) * is_inexact[:, None]
    reads = random.integers(60, size=len(own))
    rows = (
        f"chr{contig}\t{start}\t{end}\t{'DUP' if gain else 'DEL'}\t{1 + 2 * gain}\t{20 + n}\tPASS\t{path.stem}\t2\t"
        f"{0.7 + 2 * gain + n / 100:.2f}\tDJ\t{-n * inexact},{n}\t{-n * inexact},{n}\t"
        f"{n}\t{n // 2}\t{n // 3}\t.\t.\t{n}\n"
        for (contig, start, end, gain), inexact, n in zip(
            own.tolist(), is_inexact.tolist(), reads.tolist(), strict=True
        )
    )
    path.write_text(Header("calls", path.stem, CONTIGS).text(COLUMNS) + "".join(rows))


def main() -> None:
    random = np.random.default_rng(1)
    sites = events(COMMON_SITES, random)
    with tempfile.TemporaryDirectory() as scratch:
        for number in range(SAMPLES):
            write_sample(Path(scratch, f"sample{number}.bed"), sites, random)
        usage = measure("merge-calls --sites sample*.bed -o sites.tsv", Path(scratch))
    print_heading("Step", "Input", "Wall s", "Peak MB")
    print_row("merge-calls --sites", "1,000 samples of 5,000 calls", f"{usage.seconds:.1f}", f"{usage.peak_mb:.0f}")


if __name__ == "__main__":
    main()
