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
from shlex import join, quote

from measure import measure, print_heading, print_row

SCORER = Path(__file__).resolve().parents[2] / "shared" / "bench" / "score.py"


def callers(genome: Path) -> dict[str, tuple[str, str]]:
    """Each caller's command and the file that it writes."""
    ref, bam = (quote(str(genome / name)) for name in ("ref.fa", "sample.bam"))
    recipe = f"cnvlet germline -r {ref} -o out {bam}"
    found = {
        "cnvlet germline": (f"{recipe} --keep-tables", "out/calls.vcf.gz"),
        "the same, from QUAL 20": ("awk '/^#/ || $6 >= 20' out/calls.bed > sure.bed", "sure.bed"),
        "hmm-call alone": ("true", "out/depth-calls.bed"),
        "hmm-call and pem-refine": (
            "pem-refine out/depth-calls.bed --depth out/depth.tsv --evidence out/evidence.tsv > erds.bed",
            "erds.bed",
        ),
        "bic-segment alone": ("bic-segment out/depth.tsv -o bic.bed", "bic.bed"),
        "cnvlet germline --as-published": (f"{recipe} --as-published", "out/calls.vcf.gz"),
    }
    if shutil.which("dysgu"):
        found["dysgu"] = (f"dysgu run -p 2 --overwrite {ref} dysgu {bam} > dysgu.vcf", "dysgu.vcf")
    if "dysgu" in found and (cnvpytor := shutil.which("cnvpytor")):
        script = join(
            [str(Path(cnvpytor).with_name("python")), str(Path(__file__).resolve().with_name("run_cnvpytor.py"))]
        )
        found["dysgu merged with CNVpytor"] = (
            f"bgzip -c {ref} > ref.fa.gz; {script} ref.fa.gz {bam} > cnvpytor.tsv; "
            "merge-calls dysgu.vcf cnvpytor.tsv --priority dysgu > merged.bed",
            "merged.bed",
        )
    return found


def score(genome: Path, calls: Path) -> dict:
    scoring = [sys.executable, SCORER, genome / "truth.bed", calls, "--json"]
    return json.loads(subprocess.run(scoring, check=True, capture_output=True).stdout)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("genomes", type=Path, nargs="+")
    genomes = parser.parse_args().genomes
    print_heading("Genome", "Caller", "Found", "Missed", "False", "F1", "Right copy number", "Sharp breakpoints")
    for genome in genomes:
        with tempfile.TemporaryDirectory() as scratch:
            for name, (command, result) in callers(genome.resolve()).items():
                measure(command, Path(scratch))
                own = score(genome, Path(scratch, result))
                print_row(
                    genome.name, name, *own["rows"]["all"].values(), own["right_copy_number"], own["sharp_breakpoints"]
                )


if __name__ == "__main__":
    main()
