"""The time and peak memory of every executable and recipe, on each genome, as Markdown.

    python benchmarks/steps.py GENOME_DIR...

Each folder holds ref.fa, truth.bed and sample.bam. The other inputs grow with the genome: a target for every 2 kb, 30
simulated exomes with as many, and cohorts of 20 copies of its calls.
"""

import argparse
import re
import tempfile
from pathlib import Path

import numpy as np
import pysam
from measure import Usage, measure, print_heading, print_row

from cnvlet.shared.simulate.capture import Capture, CapturedBatch

TARGET_SPACING, EXOMES, COHORT = 2000, 30, 20
BINS = "--bin-size 100"
TABLES = "--evidence ev --depth depth"
# In order: each may use what those before it wrote.
STEPS = {
    "`bam-counts`": f"bam-counts sample.bam {BINS} --evidence ev --starts starts -o counts",
    "`bam-counts`, stdin": f"cat sample.bam | bam-counts {BINS} --evidence ev -o other",
    "`bam-counts`, CRAM": f"bam-counts sample.cram -r ref.fa {BINS} --evidence ev -o other",
    "`bam-counts`, CRAM on stdin": f"cat sample.cram | bam-counts -r ref.fa {BINS} --evidence ev -o other",
    "`bam-counts --targets`": "bam-counts sample.bam --targets targets -r ref.fa -o other",
    "`paralog-map`": "paralog-map ref.fa -o map",
    "`gc-normalize`": "gc-normalize counts -r ref.fa -o depth",
    "`gc-normalize --method gam`": "gc-normalize counts -r ref.fa --method gam --starts starts --tumor -o tumor",
    "`hmm-call`": "hmm-call depth -o by-depth",
    "`hmm-call --model pse`": "hmm-call depth --model pse --evidence ev -o pse",
    "`pem-refine`": f"pem-refine by-depth {TABLES} -o erds",
    "`bic-segment`": "bic-segment depth -o bic",
    "`bic-segment --tumor`": "bic-segment tumor --tumor --segments segments -o other",
    "`purity-fit`": "purity-fit segments -o other",
    "`merge-calls`": "merge-calls --keep-failed erds bic pse -o merged",
    "`jacg-features`, tables": "jacg-features -r ref.fa merged depth ev -o features",
    "`jacg-features`, reads": "jacg-features -r ref.fa merged sample.bam -o other",
    "`rf-judge`": "rf-judge features -o calls",
    "`rf-train`": "rf-train labelled -o other",
    "`genotype-calls`, tables": "genotype-calls calls depth ev -o other",
    "`genotype-calls`, reads": "genotype-calls -r ref.fa calls sample.bam -o other",
    "`merge-calls --sites`": "merge-calls --sites case* control* -o other",
    "`cnv-regions`": "cnv-regions --cases case* --controls control* -o other",
    "`export-calls`": "export-calls calls -r ref.fa --genes targets -o other",
    "`cnv-report`": f"cnv-report calls {TABLES} -o other",
    "`panel-normalize`": "panel-normalize matrix -o exomes",
    "`hmm-call --model canoes`": "hmm-call --model canoes exomes -o other",
    "`cnvlet germline`": f"cnvlet germline -r ref.fa -o out {BINS} sample.bam",
    "`cnvlet germline`, stdin": f"cat sample.bam | cnvlet germline -r ref.fa -o out {BINS} -",
    "`cnvlet germline`, CRAM": f"cnvlet germline -r ref.fa -o out {BINS} sample.cram",
    "germline as a pipe": (
        f"bam-counts sample.bam {BINS} --evidence ev | gc-normalize -r ref.fa > depth; "
        f"hmm-call depth | pem-refine {TABLES} > erds; bic-segment depth > bic; "
        "hmm-call --model pse depth --evidence ev > pse; merge-calls --keep-failed --priority erds,bic,pse erds bic pse"
        " | jacg-features -r ref.fa - depth ev | rf-judge --drop-below 0.02 | export-calls -r ref.fa > other"
    ),
    "`cnvlet judge`": "cnvlet judge -r ref.fa -o out --calls erds sample.bam",
    "judge as a pipe": "jacg-features -r ref.fa erds sample.bam | rf-judge | export-calls -r ref.fa > other",
    "`cnvlet somatic`": f"cnvlet somatic -r ref.fa -o out {BINS} --tumor sample.bam",
    "somatic as a pipe": (
        f"bam-counts sample.bam {BINS} --starts starts -o counts; gc-normalize counts -r ref.fa --method gam --starts"
        " starts --tumor | bic-segment --tumor -o /dev/null --segments - | purity-fit -o /dev/null --calls -"
        " | export-calls -r ref.fa > other"
    ),
    "`cnvlet exome`": "cnvlet exome --counts matrix -o out",
    "exome as a pipe": (
        "panel-normalize matrix | tee exomes | hmm-call --model canoes > other; "
        "genotype-calls --pass-only other exomes > /dev/null"
    ),
}


def prepare(genome: Path, folder: Path, command: str) -> None:
    """Make what the command needs, if no step does."""
    if "sample.cram" in command and not (folder / "sample.cram").exists():
        measure("samtools view -@2 -C -T ref.fa -o sample.cram sample.bam", folder)
    with pysam.FastaFile(str(genome / "ref.fa")) as fasta:
        lengths = dict(zip(fasta.references, fasta.lengths, strict=True))
    if "targets" in command:
        starts = ((contig, at) for contig, length in lengths.items() for at in range(0, length - 150, TARGET_SPACING))
        (folder / "targets").write_text("".join(f"{c}\t{at}\t{at + 150}\t{c}_{at // 20_000}\n" for c, at in starts))
    if "matrix" in command and not (folder / "matrix").exists():
        random, per_contig = np.random.default_rng(1), sum(lengths.values()) // TARGET_SPACING // 10
        made = CapturedBatch.of(Capture({f"c{number}": per_contig for number in range(10)}, EXOMES), random)
        made.write(np.where(random.random(made.rates.shape) < 0.0005, 1, 2), folder / "matrix", random)
    if "labelled" in command:  # Labelled in turn, so that the trees grow to their full depth.
        labels = """awk -v OFS='\\t' '!/^##/ {print $0, /^#/ ? "label" : NR % 2}'"""
        measure(f"{labels} features > labelled", folder)
    for number in range(COHORT * ("case*" in command)):
        name = f"{'control' if number % 2 else 'case'}{number}"
        measure(f"grep -v '^#' calls | cut -f 1-4 > {name}", folder)


def usages(genome: Path, steps: dict[str, str]) -> list[Usage]:
    with tempfile.TemporaryDirectory() as scratch:
        folder, found = Path(scratch), []
        for file in (*genome.glob("ref.fa*"), *genome.glob("sample.*")):
            (folder / file.name).symlink_to(file)
        for command in steps.values():
            prepare(genome, folder, command)
            found.append(measure(command, folder))
    return found


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("genomes", type=Path, nargs="+")
    parser.add_argument("--only", default="", metavar="REGEX", help="the rows to run, with those that they need")
    options = parser.parse_args()
    steps = {"`samtools view -@2 -c`": "samtools view -@2 -c sample.bam"}
    steps |= {name: command for name, command in STEPS.items() if re.search(options.only, name)}
    columns = [usages(genome.resolve(), steps) for genome in options.genomes]
    print_heading("Step", *(title for genome in options.genomes for title in (f"{genome.name}: wall s", "CPU s", "MB")))
    for name, *row in zip(steps, *columns, strict=True):
        print_row(
            name, *(cell for u in row for cell in (f"{u.seconds:.1f}", f"{u.cpu_seconds:.1f}", f"{u.peak_mb:.0f}"))
        )


if __name__ == "__main__":
    main()
