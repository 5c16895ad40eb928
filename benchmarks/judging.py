"""`cnvlet judge` on another caller's calls, beside duphold's rule, as Markdown.

    python benchmarks/judging.py GENOME_DIR CALLS

GENOME_DIR is from ../shared/bench/make_genome.py. The rule, worked out here from `samtools depth`, keeps a deletion
whose median depth is under 0.7 of that in 1 kb on either side, and a duplication over 1.3.
"""

import argparse
import subprocess
import tempfile
from dataclasses import replace
from pathlib import Path
from shlex import quote

import numpy as np
import polars as pl
from accuracy import score
from measure import measure, print_heading, print_row

from cnvlet.shared.formats.call_files import read_calls
from cnvlet.shared.formats.calls import DEL, Call, CallSet
from cnvlet.shared.formats.calls_table import write_calls

FLANK = 1000


def kept_by_rule(calls: list[Call], bam: Path) -> list[Call]:
    kept = []
    for contig in dict.fromkeys(call.chrom for call in calls):
        text = subprocess.run(["samtools", "depth", "-a", "-r", contig, bam], check=True, capture_output=True).stdout
        depth = pl.read_csv(text, separator="\t", has_header=False, columns=[2]).to_series().to_numpy()
        for call in (call for call in calls if call.chrom == contig):
            flanks = np.append(depth[max(call.start - FLANK, 0) : call.start], depth[call.end : call.end + FLANK])
            inside, outside = np.median(depth[call.start : call.end]), np.median(flanks)
            kept += [call] * bool(inside < 0.7 * outside if call.type == DEL else inside > 1.3 * outside)
    return kept


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("genome", type=lambda path: Path(path).resolve())
    parser.add_argument("calls")
    options = parser.parse_args()
    genome, given = options.genome, read_calls(options.calls).passing()
    print_heading("Calls", "True", "False", "True kept, %", "False removed, %")
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch)
        for name, calls in (("given", given.calls), ("rule", kept_by_rule(given.calls, genome / "sample.bam"))):
            with open(folder / f"{name}.bed", "wb") as stream:
                write_calls(CallSet(given.header, [replace(call, extra={}) for call in calls]), stream)
        judge = f"cnvlet judge -r {quote(str(genome))}/ref.fa --calls given.bed {quote(str(genome))}/sample.bam"
        measure(f"{judge} -o default; {judge} -o published --as-published", folder)
        results = {"As given": "given.bed", "duphold's rule": "rule.bed", "`cnvlet judge`": "default/calls.bed"}
        before = score(genome, folder / "given.bed")["rows"]["all"]
        for title, name in (results | {"`cnvlet judge --as-published`": "published/calls.bed"}).items():
            after = score(genome, folder / name)["rows"]["all"]
            kept, removed = after["found"] / before["found"], 1 - after["false"] / before["false"]
            print_row(title, after["found"], after["false"], f"{100 * kept:.1f}", f"{100 * removed:.1f}")


if __name__ == "__main__":
    main()
