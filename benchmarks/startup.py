"""Each tool's start-up time in a locked-down job: python benchmarks/startup.py DIR

The package is installed from a wheel and made read-only, as are the inputs. Each job has no home folder and a new
TMPDIR and, if root runs this, another user. The inputs are so small that nearly all of a job's time is start-up.
"""

import os
import resource
import shutil
import subprocess
import sys
from dataclasses import dataclass
from pathlib import Path

from cnvlet.shared.simulate.examples import write_examples
from cnvlet.tools.precompile import USUAL_JOBS

ROOT = Path(__file__).resolve().parent.parent
NOBODY = 65534
# Python itself may be under root's home, so the user keeps the right to read. It can write only what anyone can.
AS_NOBODY = ["setpriv", f"--reuid={NOBODY}", f"--regid={NOBODY}", "--clear-groups"]
AS_NOBODY += ["--inh-caps=+dac_read_search", "--ambient-caps=+dac_read_search"]
JOBS = (*USUAL_JOBS, "rf-train in/labelled.tsv --trees 30 -o model")


@dataclass(frozen=True)
class Outcome:
    cpu_seconds: float
    compiled: list[str]


class LockedInstall:
    def __init__(self, folder: Path) -> None:
        self.site, self.inputs, self.jobs = folder / "site", folder / "in", folder / "jobs"
        source = folder / "source"
        for part in ("tools", "shared", "models"):
            shutil.copytree(ROOT / part, source / part, ignore=shutil.ignore_patterns("__pycache__"))
        for name in ("setup.cfg", "pyproject.toml", "README.md", "LICENSE"):
            shutil.copy(ROOT / name, source)
        pip = [sys.executable, "-m", "pip", "install", "--quiet", "--no-deps", "--target", self.site, source]
        subprocess.run(pip, check=True, umask=0o022)
        write_examples(self.inputs)
        rows = (f"{kind}\t{n % 2 == 0}\t{n % 2 + n / 50}\t{n}\n" for kind in ("DEL", "DUP") for n in range(40))
        (self.inputs / "labelled.tsv").write_text("type\tlabel\tMean.depth\tLength\n" + "".join(rows))
        _chmod("a+rX,a-w", self.site, self.inputs)
        _make_job_folder(self.jobs)
        (self.jobs / "in").symlink_to(self.inputs)

    def precompile(self) -> None:
        _chmod("u+w", self.site)
        command = [sys.executable, "-m", "cnvlet.tools.precompile"]
        subprocess.run(command, env={"PYTHONPATH": str(self.site)}, stdout=sys.stderr, check=True)
        _chmod("a-w", self.site)

    def run(self, job: str) -> Outcome:
        """Run a job in `self.jobs`."""
        tool, *arguments = job.split()
        _make_job_folder(scratch := self.jobs / "tmp")
        user = AS_NOBODY if os.geteuid() == 0 else []
        # Without HOME, Python would still look the user's home up.
        environment = {"PYTHONPATH": str(self.site), "TMPDIR": str(scratch), "XDG_CACHE_HOME": os.devnull}
        before = _cpu_of_children()
        subprocess.run(
            [*user, self.site / "bin" / tool, *arguments, "--quiet", "--threads=1"],
            cwd=self.jobs, env=environment, check=True,
        )  # fmt: skip
        outcome = Outcome(_cpu_of_children() - before, sorted(path.name for path in scratch.glob("*/*.nbc")))
        shutil.rmtree(scratch)
        return outcome

    def unlock(self) -> None:
        _chmod("u+w", self.site, self.inputs)


def _chmod(mode: str, *folders: Path) -> None:
    subprocess.run(["chmod", "-R", mode, *folders], check=True)


def _make_job_folder(folder: Path) -> None:
    folder.mkdir()
    if os.geteuid() == 0:
        os.chown(folder, NOBODY, NOBODY)


def _cpu_of_children() -> float:
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return usage.ru_utime + usage.ru_stime


def first_of_each_tool(install: LockedInstall) -> dict[str, Outcome]:
    outcomes: dict[str, Outcome] = {}
    for job in JOBS:
        name = " ".join(job.split()[: 2 if job.startswith("cnvlet ") else 1])
        outcomes.setdefault(name, install.run(job))
    return outcomes


def main(folder: Path) -> None:
    from measure import print_heading, print_row

    install = LockedInstall(folder)
    cold = first_of_each_tool(install)
    install.precompile()
    warm = first_of_each_tool(install)
    install.unlock()
    print_heading("Tool", "Cold (CPU s)", "Precompiled (CPU s)", "Loops compiled: cold", "precompiled")
    for name in sorted(cold):
        both = cold[name], warm[name]
        print_row(f"`{name}`", *(f"{own.cpu_seconds:.1f}" for own in both), *(len(own.compiled) for own in both))


if __name__ == "__main__":
    if len(sys.argv) != 2 or sys.argv[1].startswith("-"):
        sys.exit(__doc__)
    main(Path(sys.argv[1]).resolve())
