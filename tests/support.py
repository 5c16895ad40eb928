"""Helpers that the tests share."""

import importlib
import os
import shutil
import subprocess
import sys
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import polars as pl
import pysam
import pytest

from cnvlet.shared.formats.call_files import read_calls
from cnvlet.shared.genome.overlaps import likeness
from cnvlet.shared.simulate.alignment import write_bam
from cnvlet.shared.simulate.sequence import random_sequence, write_fasta
from cnvlet.shared.simulate.sequencing import Library, write_fastq

ROOT = Path(__file__).resolve().parent.parent
TOOLS = ("bam-counts", "gc-normalize", "hmm-call", "pem-refine", "export-calls", "cnv-report", "cnvlet")
TOOLS += ("paralog-map", "bic-segment", "purity-fit", "merge-calls", "cnv-regions")
TOOLS += ("jacg-features", "rf-judge", "rf-train", "genotype-calls", "panel-normalize")
SEARCH_PATH = f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"


def unavailable(reason):
    (pytest.fail if os.environ.get("CI") else pytest.skip)(reason)


def program(name):
    return shutil.which(name, path=SEARCH_PATH) or unavailable(f"this test needs {name} on PATH")


def real_data(name):
    path = ROOT.parent / "shared" / "data" / name
    return path if path.exists() else unavailable(f"this test needs the reference data in ../shared/data/{name}")


def main_of(tool):
    return importlib.import_module(f"cnvlet.tools.{'recipes' if tool == 'cnvlet' else tool.replace('-', '_')}").main


def run(tool, *arguments):
    """In this process, which is much quicker than starting one."""
    assert main_of(tool)([str(argument) for argument in arguments]) == 0


def shell(script, cwd, check=True, env=None, **options):
    """Real processes and real pipes."""
    environment = os.environ | {"PATH": SEARCH_PATH} | (env or {})
    done = subprocess.run(
        ["bash", "-eo", "pipefail", "-c", script], cwd=cwd, env=environment, capture_output=True, text=True, **options
    )
    assert not check or done.returncode == 0, done.stderr
    return done


def frame_of(path):
    names = next(line for line in Path(path).read_text().splitlines() if line.startswith("#chrom"))[1:].split("\t")
    rows = [line.split("\t") for line in Path(path).read_text().splitlines() if not line.startswith("#")]
    frame = pl.DataFrame(rows, dict.fromkeys(names, pl.String), orient="row")
    for name in names[1:]:
        for number in (pl.Int64, pl.Float64):
            if frame[name].cast(number, strict=False).null_count() == 0:
                frame = frame.with_columns(frame[name].cast(number))
                break
    return frame


def passing(path):
    return [call for call in read_calls(str(path)).calls if call.filter == "PASS"]


def match(truth, calls):
    (found,) = [call for call in calls if call.chrom == truth.chrom and likeness(truth, call)]
    return found


def make_reference(lengths, seed=1):
    random = np.random.default_rng(seed)
    return {name: random_sequence(length, random) for name, length in lengths.items()}


def real_x(start, end):
    with pysam.BGZFile(str(real_data("grch37/chrX_1-40M.fa.gz"))) as fasta:
        fasta.readline()
        text = fasta.read(end + end // 40).replace(b"\n", b"")
    return np.frombuffer(text[start:end].upper(), np.uint8).copy()


@dataclass
class Sample:
    folder: Path
    individual: object

    def __post_init__(self):
        self.fasta, self.bam, self.out = self.folder / "ref.fa", self.folder / "sample.bam", self.folder / "out"
        write_fasta(self.individual.reference, self.fasta)

    def simulate(self, *libraries, **options):
        write_bam(self.individual, libraries or [Library()], self.bam, **options)
        return self

    def align(self, library, reference=None):
        """With bwa, to `reference` if that is not the individual's own."""
        program("bwa"), program("samtools")
        if reference:
            write_fasta(reference, self.fasta)
        with open(self.folder / "reads.fq", "wb") as fastq:
            write_fastq(self.individual, library, fastq)
        shell("bwa index ref.fa; bwa mem -t 2 -p ref.fa reads.fq | samtools sort -l 1 -o sample.bam", self.folder)
        return self

    def call(self, *options):
        run("cnvlet", "germline", "-r", self.fasta, "-o", self.out, "--keep-tables", *options, self.bam)
        return passing(self.out / "calls.bed")


def write_reads(path, contigs, records, header_lines=()):
    """A BAM of SAM records given as tuples of their fields, in the order given."""
    text = "".join(f"{line}\n" for line in [*(f"@SQ\tSN:{name}\tLN:{n}" for name, n in contigs.items()), *header_lines])
    header = pysam.AlignmentHeader.from_text(text)
    with pysam.AlignmentFile(str(path), "wb", header=header) as bam:
        for record in records:
            bam.write(pysam.AlignedSegment.fromstring("\t".join(map(str, record)), header))
    return path
