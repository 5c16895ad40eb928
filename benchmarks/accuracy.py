"""Call simulated genomes and score them with the benchmark's own scorer, as Markdown.

    python benchmarks/accuracy.py GENOME_DIR...

Each GENOME_DIR holds ref.fa, sample.bam and truth.bed, from ../shared/bench/make_genome.py.
"""

import argparse
import json
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path
from shlex import quote

from measure import measure, print_heading, print_row

SCORER = Path(__file__).resolve().parents[2] / "shared" / "bench" / "score.py"


def callers(genome: Path) -> dict[str, tuple[str, str]]:
    """Each caller's command and the file that it writes."""
    ref, bam = (quote(str(genome / name)) for name in ("ref.fa", "sample.bam"))
    recipe = f"cnvlet germline -r {ref} -o out {bam}"
    found = {
        "cnvlet germline": (f"{recipe} --keep-tables", "out/calls.vcf.gz"),
        "hmm-call alone": ("true", "out/depth-calls.bed"),
        "bic-segment alone": ("bic-segment out/depth.tsv -o bic.bed", "bic.bed"),
        "cnvlet germline --method gam": (f"{recipe} --method gam", "out/calls.vcf.gz"),
        "cnvlet germline --as-published": (f"{recipe} --as-published", "out/calls.vcf.gz"),
    }
    if shutil.which("dysgu"):
        found["dysgu"] = (f"dysgu run -p 2 --overwrite {ref} dysgu {bam} > dysgu.vcf", "dysgu.vcf")
    return found


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("genomes", type=Path, nargs="+")
    genomes = parser.parse_args().genomes
    print_heading("Genome", "Caller", "Found", "Missed", "False", "F1", "Right copy number", "Sharp breakpoints")
    for genome in genomes:
        with tempfile.TemporaryDirectory() as scratch:
            for name, (command, result) in callers(genome.resolve()).items():
                measure(command, Path(scratch))
                scoring = [sys.executable, SCORER, genome / "truth.bed", Path(scratch, result), "--json"]
                score = json.loads(subprocess.run(scoring, check=True, capture_output=True).stdout)
                totals = score["rows"]["all"].values()
                print_row(genome.name, name, *totals, score["right_copy_number"], score["sharp_breakpoints"])


if __name__ == "__main__":
    main()
