"""A run of each analysis on simulated inputs with awkward names, and the results that its recipe gives."""

import csv
import re
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path

import pytest
from support import frame_of, run

from cnvlet.shared.simulate.examples import EXOMES, write_examples

AWKWARD = """-it's "a" $(touch hacked) `touch hacked`; é"""
NAME = AWKWARD + " $HOME \\"


@pytest.fixture(scope="session")
def examples(tmp_path_factory):
    """With one sample of each analysis, and the genes, linked under awkward names."""
    write_examples(folder := tmp_path_factory.mktemp("nextflow") / "my $(touch hacked) 'data'")
    for name in ("child.bam", "child.cram", "child.cram.crai", "exome1.bam", "tumor.bam", "genes.bed"):
        (folder / f"{AWKWARD}{name}").symlink_to(name)
    (folder / "awkward.ped").write_text((folder / "trio.ped").read_text().replace("child", NAME))
    (folder / "exomes.ped").write_text("f exome2 exome3 exome4 2\n")
    return folder


@dataclass
class Case:
    """Files are named as in the sheet, from `inputs`."""

    analysis: str
    inputs: Path
    rows: list[dict[str, str]]
    files: dict[str, str] = field(default_factory=dict)

    def path(self, name):
        return self.inputs / name if name else None

    def write_sheet(self, path):
        """As a spreadsheet saves it in much of Europe."""
        with open(path, "w", encoding="utf-8-sig", newline="") as file:
            sheet = csv.DictWriter(file, dict.fromkeys(name for row in self.rows for name in row), delimiter=";")
            sheet.writeheader()
            sheet.writerows(self.rows)
        return path

    @cached_property
    def options(self):
        files = {"fasta": "ref.fa", "genes": f"{AWKWARD}genes.bed"} | self.files
        return {name: self.path(own) for name, own in files.items()}

    def run_recipe(self, folder):
        words = [f"--{name.replace('fasta', 'reference')}={path}" for name, path in self.options.items()]
        first = self.rows[0]
        reads = {row["sample"]: self.path(row["reads"]) for row in self.rows}
        words += [f"--snvs={self.path(first['snvs'])}"] if first.get("snvs") else []
        words += [f"--{name}={first[name]}" for name in ("sex", "purity") if first.get(name)]
        if self.analysis == "somatic":
            words += [f"--sample={first['sample']}", "--tumor", reads[first["sample"]]]
            words += ["--normal", reads[first["normal"]]] if first.get("normal") else []
        else:
            words += [f"--calls={self.path(row['calls'])}" for row in self.rows if row.get("calls")]
            words += [f"--names={','.join(reads)}", *reads.values()]
        run("cnvlet", self.analysis, "-q", "-t", 1, "-o", folder, *words)
        return folder

    def assert_as_recipe(self, results, recipe):
        """Byte for byte, but for what docs/nextflow.md lists."""
        self.run_recipe(recipe)
        assert len(frame_of(recipe / "calls.bed"))
        families = ["families.tsv"] * ("ped" in self.files)
        if self.analysis == "exome":
            _assert_same(results / "cohort", recipe, "calls.vcf.gz", "poor-targets.tsv", "qc_mqc.json", *families)
            ours = frame_of(results / "cohort.calls.bed")
            assert ours.equals(frame_of(recipe / "calls.bed").drop("inheritance", "dq", strict=False))
            return
        names = ["calls.bed", "calls.vcf.gz", "calls.genes.tsv"]
        names += ["report.html", "qc_mqc.json"] * (self.analysis != "judge")
        names += ["segments.tsv", "segments.seg"] * (self.analysis == "somatic")
        folders = [recipe]
        if (recipe / "samples").exists():
            _assert_same(results / "cohort", recipe, "calls.bed", "calls.vcf.gz", *families)
            folders = list((recipe / "samples").iterdir())
        ours = {_sample_of(path): path for path in results.glob("samples/*/*.calls.bed")}
        for folder in folders:
            prefix = str(ours[_sample_of(folder / "calls.bed")]).removesuffix(".calls.bed")
            _assert_same(prefix, folder, *names)
            assert Path(f"{prefix}.report.html").stat().st_size


def _sample_of(calls):
    return re.search("^##sample=(.*)", calls.read_text(), re.M)[1]


def _assert_same(prefix, recipe, *names):
    suffixes = {"calls.vcf.gz": "vcf.gz", "calls.genes.tsv": "genes.tsv", "segments.seg": "seg"}
    for name in names:
        assert Path(f"{prefix}.{suffixes.get(name, name)}").read_bytes() == (recipe / name).read_bytes(), name


def case_of(analysis, inputs):
    def rows(*names):
        return [{"sample": name, "reads": f"{name}.bam"} for name in names]

    if analysis == "germline":
        child = {"sample": NAME, "reads": f"{AWKWARD}child.bam"}
        return Case(analysis, inputs, [child, *rows("mother", "father")], {"ped": "awkward.ped"})
    if analysis == "exome":
        others = rows(*(f"exome{number}" for number in range(2, EXOMES + 1)))
        first = {"sample": NAME, "reads": f"{AWKWARD}exome1.bam"}
        return Case(analysis, inputs, [first, *others], {"targets": "targets.bed", "ped": "exomes.ped"})
    if analysis == "somatic":
        tumor = {"sample": NAME, "reads": f"{AWKWARD}tumor.bam", "normal": "normal", "snvs": "snvs.vcf"}
        return Case(analysis, inputs, [tumor, *rows("normal")])
    child = {"sample": NAME, "reads": f"{AWKWARD}child.cram", "index": "child.cram.crai", "calls": "other-caller.bed"}
    return Case(analysis, inputs, [child, *rows("mother", "father")], {"ped": "awkward.ped"})
