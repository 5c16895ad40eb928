"""Time cnvlet beside its peers on two threads, and print the ratios as Markdown.

    python benchmarks/speed.py GENOME_DIR

GENOME_DIR holds ref.fa, truth.bed and an indexed sample.bam, and may hold an indexed sample.cram.
"""

import argparse
import shutil
import statistics
import tempfile
from pathlib import Path
from shlex import quote

from measure import measure, print_heading, print_row


def commands(genome: Path) -> dict[str, tuple[str, str | None]]:
    """Each command, and the peer that it is compared with."""
    ref, bam, cram, truth = (quote(str(genome / name)) for name in ("ref.fa", "sample.bam", "sample.cram", "truth.bed"))
    pipe = (
        f"bam-counts -t 2 {bam} --evidence ev.tsv | gc-normalize -t 2 -r {ref} > depth.tsv; "
        "hmm-call -t 2 depth.tsv | pem-refine -t 2 --evidence ev.tsv --depth depth.tsv > erds.bed; "
        "bic-segment -t 2 depth.tsv > bic.bed & hmm-call -t 2 --model pse depth.tsv --evidence ev.tsv > pse.bed; "
        "wait $!; merge-calls --keep-failed --priority erds,bic,pse erds.bed bic.bed pse.bed"
        f" | jacg-features -t 2 -r {ref} - depth.tsv ev.tsv | rf-judge --drop-below 0.02"
        f" | export-calls -r {ref} > calls.vcf"
    )
    found = {
        "samtools view -c": (f"samtools view -@2 -c {bam}", None),
        "samtools view -c, one thread": (f"samtools view -c {bam}", None),
        "mosdepth": (f"mosdepth -t 2 -n -x -b 100 m {bam}", None),
        "bam-counts": (f"bam-counts -t 2 {bam} -o counts.tsv", "mosdepth"),
        "bam-counts --evidence": (f"bam-counts -t 2 {bam} -o counts.tsv --evidence ev.tsv", "mosdepth"),
        "cnvlet germline": (f"cnvlet germline -t 2 -r {ref} -o out {bam}", "samtools view -c"),
        "BIC-seq2, from reads to calls": (
            f"bam-counts -t 2 {bam} --starts starts.tsv -o counts.tsv; gc-normalize -t 2 counts.tsv -r {ref}"
            " --method gam --starts starts.tsv | bic-segment -t 2 > calls.bed",
            "samtools view -c, one thread",
        ),
        "cnvlet judge, 3,000 calls": (
            f"shuf -n 3000 --random-source {ref} {truth} | cut -f 1-4"
            f" | cnvlet judge -t 2 -r {ref} -o judged --calls - {bam}",
            "samtools view -c",
        ),
        "the pipe, to VCF": (pipe, "cnvlet germline"),
    }
    if shutil.which("dysgu"):
        found["dysgu"] = (f"dysgu run -p 2 --overwrite {ref} dysgu {bam} > dysgu.vcf", "cnvlet germline")
    if (genome / "sample.cram").exists():
        count = f"bam-counts -t 2 -r {ref} {cram} -o counts.tsv"
        found |= {
            "CRAM: samtools view -c": (f"samtools view -@2 -c -T {ref} {cram}", None),
            "CRAM: mosdepth": (f"mosdepth -t 2 -n -x -b 100 -f {ref} m {cram}", None),
            "CRAM: bam-counts": (count, "CRAM: mosdepth"),
            "CRAM: bam-counts --evidence": (f"{count} --evidence ev.tsv", "CRAM: mosdepth"),
            "CRAM: cnvlet germline": (f"cnvlet germline -t 2 -r {ref} -o out {cram}", "CRAM: samtools view -c"),
        }
    return found


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("genome", type=Path)
    parser.add_argument("--rounds", type=int, default=3)
    options = parser.parse_args()
    jobs = commands(options.genome.resolve())
    with tempfile.TemporaryDirectory() as scratch:
        for name in ("cnvlet germline", "BIC-seq2, from reads to calls"):
            measure(jobs[name][0], Path(scratch))  # Compiles the loops and fills the page cache.
        rounds = [{name: measure(job, Path(scratch)) for name, (job, _) in jobs.items()} for _ in range(options.rounds)]
    seconds = {name: statistics.median(run[name].seconds for run in rounds) for name in jobs}
    print_heading("Command", "Wall s", "CPU s", "Peak MB", "Ratio", "To")
    for name, (_, peer) in jobs.items():
        cpu, peak = statistics.median(run[name].cpu_seconds for run in rounds), max(run[name].peak_mb for run in rounds)
        ratio = f"{seconds[name] / seconds[peer]:.2f}" if peer else ""
        print_row(name, f"{seconds[name]:.1f}", f"{cpu:.1f}", f"{peak:.0f}", ratio, peer or "")


if __name__ == "__main__":
    main()
