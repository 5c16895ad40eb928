"""What every executable has in common."""

import os
import pty
import subprocess

import pytest
from support import TOOLS, program, shell

from cnvlet.shared import __version__
from cnvlet.tools.frame import allowed_cores


@pytest.mark.parametrize(
    "tool", [*TOOLS, *(f"cnvlet {name}" for name in ("germline", "exome", "somatic", "judge", "demo"))]
)
def test_help_version_and_usage(tool, tmp_path):
    helped = shell(f"{tool} --help", tmp_path, env={"PYTHONPROFILEIMPORTTIME": "1"})
    assert tool in helped.stdout.split("example:")[1]
    assert "numpy" not in helped.stderr
    assert shell(f"{tool} --version", tmp_path).stdout == f"{tool.split()[0]} {__version__}\n"
    misused = shell(f"{tool} --no-such-option", tmp_path, check=False)
    assert (misused.returncode, misused.stdout, len(misused.stderr.splitlines())) == (2, "", 2)


def test_a_closed_pipe_is_quiet(sample, tmp_path):
    done = shell(f"bam-counts {sample.bam} --evidence evidence | head -1", tmp_path, check=False)
    assert (done.returncode, done.stdout, done.stderr) == (141, "##table=counts\n", "")
    assert os.listdir(tmp_path) == []


def test_a_failure_upstream_fails_the_rest_of_the_pipe(sample, tmp_path):
    tables = f"--evidence {sample.out}/evidence.tsv"
    script = f"head -100 {sample.out}/depth.tsv | hmm-call | pem-refine {tables} | export-calls -o a.vcf"
    done = shell(script, tmp_path, check=False)
    assert [line.split(":")[0] for line in done.stderr.splitlines()] == ["hmm-call", "pem-refine", "export-calls"]
    assert os.listdir(tmp_path) == []


def test_progress_shows_on_a_terminal_only(sample, tmp_path):
    import termios

    reader, terminal = pty.openpty()
    termios.tcsetwinsize(terminal, (24, 80))
    subprocess.run([program("bam-counts"), sample.bam, "-o", os.devnull], stderr=terminal, check=True)
    assert b"reading" in os.read(reader, 4096)
    os.close(reader), os.close(terminal)
    assert shell(f"bam-counts {sample.bam} -o /dev/null", tmp_path).stderr == ""


@pytest.mark.skipif(not hasattr(os, "sched_setaffinity"), reason="this test needs Linux")
def test_threads_default_to_the_allowed_cores():
    before = os.sched_getaffinity(0)
    os.sched_setaffinity(0, {min(before)})
    try:
        assert allowed_cores() == 1
    finally:
        os.sched_setaffinity(0, before)


def test_the_demo(tmp_path):
    printed = shell("cnvlet demo -o here", tmp_path).stdout
    assert "Found 12 of 12 planted CNVs, with 0 false calls." in printed
    assert {"calls.bed", "calls.vcf.gz", "calls.vcf.gz.tbi", "report.html", "qc_mqc.json"} <= set(
        os.listdir(tmp_path / "here")
    )
