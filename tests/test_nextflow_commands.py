"""The modules' commands with the real executables, chained as the pipeline chains them, against the recipes."""

import json

import pytest
from nextflow_cases import Case, case_of, examples  # noqa: F401
from nextflow_modules import MODULES, Process, Steps, steps
from support import frame_of, passing, run

from cnvlet.shared.formats.table_io import peek_header


class Run:
    def __init__(self, case: Case, folder):
        self.case, self.folder, self.step = case, folder, Steps(folder)
        sheet = case.write_sheet(folder / "my samples.csv")
        checked = steps()["CHECK_SHEET"].run(folder / "sheet", sheet=sheet, analysis=case.analysis)["samples"]
        self.samples = [
            (row["meta"], {own["column"]: case.path(own["path"]) for own in row["files"]})
            for row in json.loads(checked.read_text())
        ]
        self.cohort = {"id": "cohort", "quoted_names": ",".join(meta["quoted_name"] for meta, _ in self.samples)}
        self.fasta = {"fasta": case.options["fasta"], "fasta_indexes": case.path("ref.fa.fai")}
        self.genes, self.ped = case.options["genes"], case.options.get("ped")

    def measure_depth(self, meta, reads):
        counted = self.step("COUNT_READS", meta, reads=reads, write_evidence=True, **self.fasta)
        depth = self.step("NORMALIZE_SAMPLE", meta, counts=counted["counts"], **self.fasta)["depth"]
        return {"depth": depth, "evidence": counted["evidence"]}

    def write_sample(self, meta, calls, segments=None, **tables):
        self.step("EXPORT_SAMPLE", meta, calls=calls, segments=segments, genes=self.genes, **self.fasta)
        self.step("REPORT_SAMPLE", meta, calls=calls, segments=segments, genes=self.genes, **tables)

    def genotype_cohort(self, sites, sources):
        common = {"sites": sites, "write_readings": True, **self.fasta}
        readings = [self.step("READ_SITES", meta, **own, **common)["readings"] for meta, own in sources]
        self.step("GATHER_READINGS", self.cohort, samples=readings, ped=self.ped, genes=self.genes, **common)

    def assert_as_recipe(self):
        self.case.assert_as_recipe(self.step.results, self.folder / "recipe")
        assert not list(self.folder.rglob("hacked"))


@pytest.fixture
def start(examples, tmp_path):  # noqa: F811
    return lambda analysis: Run(case_of(analysis, examples), tmp_path)


def test_germline(start):
    own, judged, sources = start("germline"), [], []
    step = own.step
    for meta, files in own.samples:
        tables, meta = own.measure_depth(meta, files["reads"]), meta | {"is_paired": True}
        by_depth = step("CALL_ERDS", meta, depth=tables["depth"], model="erds")["calls"]
        proposals = [
            step("REFINE_ERDS", meta, calls=by_depth, **tables)["calls"],
            step("CALL_BIC", meta, depth=tables["depth"])["calls"],
            step("CALL_PSE", meta, model="pse", **tables)["calls"],
        ]
        united = step("UNITE_PROPOSALS", meta, calls=proposals)["merged"]
        features = step("MEASURE_IN_TABLES", meta, calls=united, sample=list(tables.values()), **own.fasta)
        judged.append(step("JUDGE_PROPOSALS", meta, **features)["calls"])
        own.write_sample(meta, judged[-1], **tables)
        sources.append((meta | {"has_tables": True}, {"samples": list(tables.values())}))
    own.genotype_cohort(step("MERGE_SITES", own.cohort, calls=judged)["merged"], sources)
    own.assert_as_recipe()


def test_exome(start):
    own = start("exome")
    step, cohort, targets = own.step, own.cohort, own.case.options["targets"]
    counts = [step("COUNT_READS", meta, targets=targets, **files, **own.fasta)["counts"] for meta, files in own.samples]
    batch = step("NORMALIZE_BATCH", cohort, counts=counts, ped=own.ped, save_panel=True, **own.fasta)
    calls = step("CALL_BATCH", cohort, depth=batch["depth"], model="canoes")["calls"]
    step("GENOTYPE_BATCH", cohort, sites=calls, samples=batch["depth"], ped=own.ped, genes=own.genes, **own.fasta)
    step("REPORT_BATCH", cohort, calls=calls, depth=batch["depth"], genes=own.genes)
    own.assert_as_recipe()
    later = step("NORMALIZE_BATCH", cohort, counts=counts[0], panel=own.step.results / "cohort.panel.tsv.gz")
    assert peek_header(str(later["depth"])).kind == "panel-depth"


def test_somatic(start):
    own = start("somatic")
    step, ((tumor, tumor_files), (normal, normal_files)) = own.step, own.samples
    tumor["quoted_normal"] = normal["quoted_name"]
    of_tumor = step("COUNT_TUMOR", tumor, write_starts=True, **tumor_files, **own.fasta)
    normal["bin_size"] = peek_header(str(of_tumor["counts"])).facts["bin_size"]
    of_normal = step("COUNT_NORMAL", normal, write_starts=True, **normal_files, **own.fasta)
    normal_depth = step("NORMALIZE_NORMAL", normal, **of_normal, **own.fasta)["depth"]
    x, y = peek_header(str(normal_depth)).facts["sex"]["expected"]
    tumor["sex"], alleles = "X" * x + "Y" * y, of_tumor.pop("alleles")
    depth = step("NORMALIZE_TUMOR", tumor, **of_tumor, **own.fasta)["depth"]
    segments = step("SEGMENT_TUMOR", tumor, depth=depth, normal=normal_depth)["segments"]
    own.write_sample(
        tumor, **step("FIT_PURITY", tumor, segments=segments, alleles=alleles), depth=depth, alleles=alleles
    )
    own.assert_as_recipe()


def test_judge(start):
    own, judged = start("judge"), []
    step = own.step
    sites = step("UNITE_SAMPLES", own.cohort, calls=own.samples[0][1]["calls"])["merged"]
    proposals = step("DROP_CARRIERS", own.cohort, sites=sites)["proposals"]
    for meta, files in own.samples:
        reads = {"sample": files["reads"], "index": files.get("index")}
        features = step("MEASURE_IN_READS", meta, calls=proposals, **reads, **own.fasta)
        judged.append(step("JUDGE_GIVEN", meta, **features)["calls"])
        own.write_sample(meta, judged[-1], **own.measure_depth(meta, files["reads"]))
    sources = [(meta, {"samples": files["reads"], "index": files.get("index")}) for meta, files in own.samples]
    own.genotype_cohort(step("POOL_VERDICTS", own.cohort, calls=judged)["sites"], sources)
    own.assert_as_recipe()


# The modules that the pipeline does not call.


def run_module(name, folder, args="", **given):
    return Process(MODULES[name]).run(folder / name, {"args": args}, meta={"id": "x"}, **given)


def test_a_map_is_made_and_gives_paralogs_their_copies(examples, tmp_path):  # noqa: F811
    fasta = examples / "ref.fa"
    made = run_module("paralogmap", tmp_path, fasta=fasta)
    run("bam-counts", "-q", examples / "child.bam", "-o", tmp_path / "counts")
    depth = run_module("gcnormalize", tmp_path, counts=tmp_path / "counts", fasta=fasta, **made)
    called = run_module("hmmcall", tmp_path, model="erds", **depth, **made)
    assert "chr2" in called["paralogs"].read_text()


def test_recurrent_regions(examples, tmp_path):  # noqa: F811
    files = [tmp_path / f"sample {number}.bed" for number in range(3)]
    for path, start in zip(files, (5000, 5100, 90_000), strict=True):
        path.write_text(f"chr1\t{start}\t{start + 4000}\tDEL\n")
    made = run_module("cnvregions", tmp_path, cases=files[:2], controls=files[2], genes=examples / "genes.bed")
    assert len(frame_of(made["regions"])) == 1
    assert "GENE1" in made["regions"].read_text()


def test_a_forest_is_trained_and_used(examples, tmp_path):  # noqa: F811
    true = [(call, shift) for call in passing(examples / "other-caller.bed") for shift in range(0, 300, 10)]
    (tmp_path / "calls").write_text("".join(f"{c.chrom}\t{c.start + n}\t{c.end}\t{c.type}\n" for c, n in true))
    false_starts = ("\t160000\t", "\t20000\t")
    lines = (examples / "other-caller.bed").read_text().splitlines(keepends=True)
    (truth := tmp_path / "truth").write_text("".join(own for own in lines if not any(s in own for s in false_starts)))
    features = tmp_path / "features"
    run("jacg-features", "-q", "-r", examples / "ref.fa", tmp_path / "calls", examples / "child.bam", "-o", features)
    made = run_module("rftrain", tmp_path, "--trees 30", features=features, truth=truth, write_importances=True)
    assert set(made) == {"model", "report", "importances"}
    judged = frame_of(run_module("rfjudge", tmp_path, features=features, model=made["model"])["calls"])
    assert set(judged.filter(start=160_000)["filter"]) == {"LowQual"}
    assert "PASS" in judged["filter"]
