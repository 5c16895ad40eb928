"""The time and peak memory of each step at 100-bp bins, as Markdown.

    python benchmarks/steps.py GENOME_DIR

GENOME_DIR holds ref.fa and sample.bam.
"""

import argparse
import tempfile
from pathlib import Path
from shlex import quote

from measure import measure, print_heading, print_row


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("genome", type=Path)
    genome = parser.parse_args().genome.resolve()
    ref, bam = (quote(str(genome / name)) for name in ("ref.fa", "sample.bam"))
    tables = "--evidence evidence.tsv --depth depth.tsv"
    print_heading("Step", "Wall s", "Peak MB")
    with tempfile.TemporaryDirectory() as scratch:
        for step, arguments in {
            "bam-counts": f"{bam} --bin-size 100 --evidence evidence.tsv -o counts.tsv",
            "gc-normalize": f"counts.tsv -r {ref} -o depth.tsv",
            "hmm-call": "depth.tsv -o depth-calls.bed",
            "pem-refine": f"depth-calls.bed {tables} -o calls.bed",
            "export-calls": f"calls.bed -r {ref} -o calls.vcf",
            "cnv-report": f"calls.bed {tables} -o report.html",
            "cnvlet germline": f"{bam} --bin-size 100 -r {ref} -o out",
        }.items():
            usage = measure(f"{step} -t 2 {arguments}", Path(scratch))
            print_row(step, f"{usage.seconds:.1f}", f"{usage.peak_mb:.0f}")


if __name__ == "__main__":
    main()
