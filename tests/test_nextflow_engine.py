"""The pipeline on the Nextflow engine. CI cannot install it, so these skip without it even there."""

import csv
import os
import shlex
import shutil
from collections import Counter

import pysam
import pytest
from nextflow_cases import NAME, Case, case_of, examples  # noqa: F401
from nextflow_modules import MODULES, PIPELINE, Process
from support import ROOT, SEARCH_PATH, passing, run, shell

from cnvlet.shared import __version__
from cnvlet.shared.simulate.examples import TRIO

pytestmark = pytest.mark.skipif(
    not shutil.which("nextflow", path=SEARCH_PATH), reason="the Nextflow engine is not on PATH"
)


def nextflow(folder, *words, check=True):
    """Programs in folder/bin stand in for a cluster's."""
    settings = {"NXF_OFFLINE": "true", "NXF_DISABLE_CHECK_LATEST": "true", "NXF_ANSI_LOG": "false"}
    settings |= {"NXF_SYNTAX_PARSER": "v2", "PATH": f"{folder / 'bin'}{os.pathsep}{SEARCH_PATH}"}
    done = shell(f"{shlex.join(map(str, ['nextflow', *words]))} >&2", folder, check, settings, timeout=900)
    assert check or done.returncode
    return done.stderr


def run_pipeline(folder, *words):
    """The steps that ran and were not taken from the cache, each with its number of jobs."""
    (trace := folder / "trace.tsv").unlink(missing_ok=True)
    assert "WARN" not in nextflow(folder, "run", PIPELINE, "-with-trace", trace, *words)
    jobs = csv.DictReader(trace.read_text().splitlines(), delimiter="\t")
    return Counter(job["name"].split()[0].split(":")[-1] for job in jobs if job["status"] != "CACHED")


def options_of(case):
    """The sheet lies among the inputs, so that its paths are relative."""
    sheet = case.write_sheet(case.inputs / "my samples.csv")
    return ["--analysis", case.analysis, "--input", sheet, *(f"--{name}={own}" for name, own in case.options.items())]


def assert_runs_as_recipe(case, folder):
    ran = run_pipeline(folder, *options_of(case))
    case.assert_as_recipe(folder / "results", folder / "recipe")
    assert not list(folder.rglob("hacked"))
    return ran


def stand_in(folder, name, script):
    (folder / "bin").mkdir(exist_ok=True)
    (folder / "bin" / name).write_text(f"#!/bin/bash\n{script}\n")
    (folder / "bin" / name).chmod(0o755)


@pytest.fixture
def inputs(examples):  # noqa: F811
    return examples


def test_the_strict_syntax_holds(tmp_path):
    printed = nextflow(tmp_path, "lint", "-o", "concise", PIPELINE)
    assert "had no errors" in printed
    assert "Warn" not in printed


@pytest.mark.parametrize("analysis", ["germline", "exome", "somatic", "judge"])
def test_the_results_are_the_recipes_and_resume_repeats_nothing(inputs, tmp_path, analysis):
    assert_runs_as_recipe(case := case_of(analysis, inputs), tmp_path)
    assert f"cnvlet: {__version__}" in (tmp_path / "results" / "versions.yml").read_text()
    # Only the sheet, which has been saved anew, is looked at again.
    assert set(run_pipeline(tmp_path, *options_of(case), "-resume")) == {"CHECK_SHEET"}


def test_single_reads_then_a_second_sample_then_another_threshold(inputs, tmp_path):
    with (
        pysam.AlignmentFile(str(inputs / "child.bam")) as pairs,
        pysam.AlignmentFile(str(tmp_path / "single.bam"), "wb", template=pairs) as singles,
    ):
        for read in pairs:
            read.flag &= 0xF14
            singles.write(read)
    case = Case("germline", inputs, [{"sample": "single", "reads": tmp_path / "single.bam", "sex": "XX"}])
    assert not {"CALL_PSE", "MERGE_SITES"} & set(assert_runs_as_recipe(case, tmp_path))

    case.rows.append({"sample": "father", "reads": "father.bam"})
    ran = run_pipeline(tmp_path, *options_of(case), "-resume")
    assert (ran["COUNT_READS"], ran["JUDGE_PROPOSALS"], ran["READ_SITES"], ran["GATHER_READINGS"]) == (1, 1, 2, 1)
    ran = run_pipeline(tmp_path, *options_of(case), "-resume", "--judge_args=--threshold 0.9", "--vcf_index", "csi")
    assert (ran["COUNT_READS"], ran["JUDGE_PROPOSALS"]) == (0, 2)
    assert (tmp_path / "results" / "cohort.vcf.gz.csi").exists()


def test_a_map_regions_snvs_and_a_model_reach_their_tools(inputs, tmp_path):
    run("paralog-map", "-q", inputs / "ref.fa", "-o", tmp_path / "map")
    (tmp_path / "regions").write_text("chr1\t10000\t240000\nchr2\t80000\t160000\n")
    files = {"map": tmp_path / "map", "regions": tmp_path / "regions", "model": ROOT / "models" / "default.npz"}
    row = {"sample": "normal", "reads": "child.bam", "snvs": "snvs.vcf"}
    assert_runs_as_recipe(Case("germline", inputs, [row], files), tmp_path)
    paralogs = tmp_path / "results" / "samples" / "normal" / "normal.paralogs.tsv"
    assert paralogs.read_text() == (tmp_path / "recipe" / "paralogs.tsv").read_text()


@pytest.mark.parametrize("files", [["other-caller.bed"], ["other-caller.bed", "second.bed"]])
def test_one_sample_is_judged(inputs, tmp_path, files):
    (inputs / "second.bed").write_text("chr1\t30400\t37000\tDEL\n")
    rows = [{"sample": NAME, "reads": "child.bam", "calls": name} for name in files]
    assert_runs_as_recipe(Case("judge", inputs, rows), tmp_path)


def test_tumours_share_a_normal_or_have_none(inputs, tmp_path):
    for name in ("again", "alone"):
        (tmp_path / f"{name}.bam").symlink_to(inputs / "tumor.bam")
    normal = {"sample": "normal", "reads": "normal.bam"}
    tumors = [
        {"sample": "first", "reads": "tumor.bam", "normal": "normal", "snvs": "snvs.vcf"},
        {"sample": "again", "reads": tmp_path / "again.bam", "normal": "normal", "purity": "0.5"},
        {"sample": "alone", "reads": tmp_path / "alone.bam"},
    ]
    ran = run_pipeline(tmp_path, *options_of(Case("somatic", inputs, [*tumors, normal])))
    assert (ran["COUNT_TUMOR"], ran["COUNT_NORMAL"]) == (3, 1)
    for tumor in tumors:
        Case("somatic", inputs, [tumor, normal]).assert_as_recipe(tmp_path / "results", tmp_path / tumor["sample"])


def test_an_exome_is_called_against_a_saved_panel(inputs, tmp_path):
    first, *others = case_of("exome", inputs).rows
    batch = Case("exome", inputs, others, {"targets": "targets.bed"})
    run_pipeline(tmp_path, *options_of(batch), "--save_panel", "--skip_reports", "--outdir", "batch")
    assert not list(tmp_path.glob("batch/*.html"))
    later = Case("exome", inputs, [first], {"targets": "targets.bed", "panel": tmp_path / "batch/cohort.panel.tsv.gz"})
    assert_runs_as_recipe(later, tmp_path)


def test_the_test_profile_through_a_stand_in_for_slurm(tmp_path):
    stand_in(tmp_path, "sbatch", 'bash "${@: -1}" > .command.log 2>&1\necho "Submitted batch job $$"')
    stand_in(tmp_path, "squeue", "true")
    (tmp_path / "quick.config").write_text("executor.pollInterval = '200ms'\n")
    words = "-profile", "test,slurm", "-c", "quick.config", "--queue", "short", "--analysis", "judge", "--skip_reports"
    assert "COUNT_READS" not in run_pipeline(tmp_path, *words)
    assert len(passing(tmp_path / "results" / "samples" / "child" / "child.calls.bed")) == len(TRIO["child"])
    scripts = [path.read_text() for path in tmp_path.glob("work/*/*/.command.run")]
    assert all("#SBATCH -p short" in script and "#SBATCH --mem" in script for script in scripts)


@pytest.mark.parametrize("engine", ["docker", "apptainer"])
def test_a_container_profile_needs_an_image_and_hands_it_on(tmp_path, engine):
    stand_in(tmp_path, engine, 'echo "stand-in got $*" >&2; exit 1')
    (image := tmp_path / "mine.sif").touch()
    words = "run", PIPELINE, "-profile", f"test,{engine}"
    assert "name it with --container" in nextflow(tmp_path, *words, check=False)
    printed = nextflow(tmp_path, *words, "--container", image, check=False)
    assert any("stand-in got" in line and f" {image} " in line for line in printed.splitlines())


def test_the_conda_profile_activates_the_named_environment(tmp_path):
    stand_in(tmp_path, "conda", f"""echo '"conda_prefix": "{tmp_path}",'""")
    stand_in(tmp_path, "activate", 'echo "stand-in got $*" >&2; exit 1')
    printed = nextflow(tmp_path, "run", PIPELINE, "-profile", "test,conda", "--conda_env", tmp_path, check=False)
    assert f"stand-in got {tmp_path}" in printed


def test_the_modules_outside_the_pipeline_run_as_stubs(inputs, tmp_path):
    one, none = "[[id: 'x'], file(params.bed)", "[[:], []]"
    calls = {
        "paralogmap": f"{one}, []]",
        "rftrain": f"{one}], {none}, {none}, {none}, true",
        "cnvregions": f"{one}, file(params.bed)], {none}",
    }
    names = {module: Process(MODULES[module]).name for module in calls}
    lines = [f"include {{ {name} }} from '{MODULES[module]}'" for module, name in names.items()]
    lines += ["workflow {", *(f"{names[module]}({given})" for module, given in calls.items()), "}"]
    (tmp_path / "main.nf").write_text("\n".join(lines))
    nextflow(tmp_path, "run", "main.nf", "-stub", "--bed", inputs / "genes.bed")
    made = {path.name for path in tmp_path.glob("work/*/*/x.*")}
    assert made == {"x.map.tsv.gz", "x.model.npz", "x.training.tsv", "x.importances.tsv", "x.regions.tsv"}


@pytest.mark.parametrize(
    ("row", "words", "message"),
    [
        ({"reads": "absent.bam"}, [], "my samples.csv, line 3, reads: "),
        ({"reads": "$HOME.bam"}, [], "would let the shell expand the '$H'"),
        ({"sex": "?"}, [], "my samples.csv, line 3: sex is '?'"),
        ({}, ["--gene", "x"], "There is no parameter --gene."),
        ({}, ["--targets", "x"], "--targets is for exome, not for germline."),
        ({}, ["--ped", "absent.ped"], "absent.ped is missing."),
        ({}, ["--count_args", "--keep-duplicates"], "--count_args has no value."),
    ],
)
def test_a_mistake_stops_the_run_before_any_reads_are_read(inputs, tmp_path, row, words, message):
    rows = [{"sample": "a", "reads": "child.bam"}, {"sample": "b", "reads": "father.bam"} | row]
    printed = nextflow(tmp_path, "run", PIPELINE, *options_of(Case("germline", inputs, rows)), *words, check=False)
    assert message in printed
    assert "COUNT_READS" not in printed


def test_a_tool_that_fails_ends_the_run_with_its_message(inputs, tmp_path):
    case = Case("germline", inputs, [{"sample": "a", "reads": "trio.ped"}])
    assert "bam-counts: error: reads/trio.ped" in nextflow(tmp_path, "run", PIPELINE, *options_of(case), check=False)


def test_help_lists_the_parameters(tmp_path):
    assert "--save_panel" in nextflow(tmp_path, "run", PIPELINE, "--help")
