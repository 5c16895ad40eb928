"""A full disk, a signal or a dead upstream tool leaves the earlier result whole, or else the new one."""

import os
import resource
import shutil
import signal
import subprocess
from pathlib import Path

import pytest
from support import program, run, shell

from cnvlet.shared.formats.outputs import Outputs
from cnvlet.shared.junctions import refine
from cnvlet.shared.recipes import files

RESULTS = (files.CALLS, files.VCF, files.TBI, files.REPORT, files.QC)


def contents(folder):
    return {str(path.relative_to(folder)): path.is_file() and path.read_bytes() for path in folder.rglob("*")}


@pytest.fixture
def rerun(sample, tmp_path):
    """Start the recipe over an earlier result. Also gives that result, and a folder that must end up empty."""
    out, scratch = tmp_path / "out", tmp_path / "scratch"
    out.mkdir(), scratch.mkdir()
    for name in RESULTS:
        (out / name).write_text("earlier")

    def start(*more, **options):
        command = [program("cnvlet"), "germline", "-q", "-r", sample.fasta, "-o", out, *(more or [sample.bam])]
        return subprocess.Popen(command, stderr=subprocess.PIPE, env=os.environ | {"TMPDIR": str(scratch)}, **options)

    return start, out, scratch


@pytest.mark.parametrize("largest", [0, 3000, 30_000, 100_000, 400_000])
def test_a_disk_that_fills_at_any_point(rerun, sample, largest):
    start, out, scratch = rerun
    before = contents(out)
    job = start(
        "--keep-tables", sample.bam, preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (largest,) * 2)
    )
    (message,) = job.communicate()[1].decode().splitlines()
    assert (job.returncode, contents(out)) == (1, before)
    assert all(name.startswith("cnvlet-cache-") for name in contents(scratch))
    assert "free space" in message


@pytest.mark.parametrize("output", ["> /dev/full", "-o /dev/full", "-o a.vcf.gz --index /dev/full"])
def test_a_full_device_is_one_message(sample, tmp_path, output):
    done = shell(f"export-calls {sample.out}/calls.bed {output}", tmp_path, check=False)
    (message,) = done.stderr.splitlines()
    assert (done.returncode, os.listdir(tmp_path)) == (1, [])
    assert "cannot be written (No space left" in message


@pytest.mark.parametrize("stop", [signal.SIGINT, signal.SIGTERM, signal.SIGHUP, signal.SIGKILL])
def test_a_signal_in_mid_run(rerun, sample, stop):
    start, out, scratch = rerun
    before, reads = contents(out), sample.bam.read_bytes()
    job = start("-", stdin=subprocess.PIPE, preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL))
    job.stdin.write(reads[: len(reads) // 2])
    job.send_signal(stop)
    assert job.communicate(reads[len(reads) // 2 :])[1] == b""
    assert {name: own for name, own in contents(out).items() if not name.startswith(".cnvlet-")} == before
    if stop != signal.SIGKILL:
        assert (job.returncode, contents(out), contents(scratch)) == (128 + stop, before, {})


def test_ctrl_c_while_the_outputs_move_still_moves_them_all(tmp_path, monkeypatch):
    def replace_then_stop(self, target):
        monkeypatch.undo()
        self.replace(target)
        raise KeyboardInterrupt

    monkeypatch.setattr(Path, "replace", replace_then_stop)
    with pytest.raises(KeyboardInterrupt), Outputs() as outputs:
        for name in "abc":
            outputs.stage(str(tmp_path / name)).write_text("new")
    assert contents(tmp_path) == dict.fromkeys("abc", b"new")


def test_a_worker_that_dies(refuse, sample, tmp_path, monkeypatch):
    def die(evidence, contig, *_):
        raise MemoryError

    monkeypatch.setattr(refine, "load_rows", die)
    assert "out of memory" in refuse(
        "cnvlet", "germline", "-t", 2, "-r", sample.fasta, "-o", tmp_path / "o", sample.bam
    )


def test_a_killed_upstream_tool(sample, tmp_path):
    with subprocess.Popen([program("bam-counts"), sample.bam], stdout=subprocess.PIPE) as upstream:
        start = upstream.stdout.read(100_000)
        upstream.kill()
        (tmp_path / "sent").write_bytes(start + upstream.stdout.read())
    done = shell(f"cat sent | gc-normalize -r {sample.fasta} | hmm-call -o calls", tmp_path, check=False)
    assert ["cut short" in line for line in done.stderr.splitlines()] == [True, True]
    assert os.listdir(tmp_path) == ["sent"]


@pytest.mark.parametrize(
    "job",
    [
        "hmm-call depth.tsv -o link",
        "hmm-call depth.tsv -o hard-link",
        "hmm-call -o depth.tsv < depth.tsv",
        "hmm-call depth.tsv >> depth.tsv",
        "bam-counts a.bam -o a.bam.bai",
        "cnvlet germline -r ref.fa -o . a.bam --regions depth.tsv",
        "cnvlet judge -r ref.fa -o . --calls samples/a/calls.bed a.bam",
    ],
)
def test_no_output_overwrites_an_input(sample, tmp_path, job):
    (tmp_path / "samples/a").mkdir(parents=True)
    for name in ("depth.tsv", "a.bam", "a.bam.bai", "ref.fa", "samples/a/calls.bed"):
        (tmp_path / name).write_text("input")
    (tmp_path / "link").symlink_to("depth.tsv")
    (tmp_path / "hard-link").hardlink_to(tmp_path / "depth.tsv")
    before = contents(tmp_path)
    assert "would overwrite an input" in shell(job, tmp_path, check=False).stderr
    assert contents(tmp_path) == before


def test_kept_tables_may_be_called_again_in_their_own_folder(sample, tmp_path):
    shutil.copytree(sample.out, out := tmp_path / "out")
    run("cnvlet", "germline", "-r", sample.fasta, "-o", out, "--keep-tables", out / "depth.tsv", out / "evidence.tsv")
    assert contents(out) == contents(sample.out)


def test_a_descriptor_is_written_in_place_and_a_private_file_stays_private(sample, tmp_path):
    job = f"export-calls {sample.out}/calls.bed"
    shell(f"(echo first; {job} -o /dev/stdout) > both; touch own; chmod 600 own; {job} -o own", tmp_path)
    assert (tmp_path / "both").read_text() == "first\n" + (tmp_path / "own").read_text()
    assert (tmp_path / "own").stat().st_mode & 0o777 == 0o600
    assert "two outputs" in shell(f"{job} --bedgraph /dev/stdout", tmp_path, check=False).stderr
