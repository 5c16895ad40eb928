"""Running a command for its time and memory."""

import subprocess
from dataclasses import dataclass
from pathlib import Path


@dataclass(frozen=True)
class Usage:
    seconds: float
    cpu_seconds: float
    peak_mb: float  # Of the largest process.


def measure(command: str, folder: Path) -> Usage:
    # Through GNU time, since a child of this process would be charged with the memory that it held before exec.
    timed = ["time", "-f", "%e %U %S %M", "-o", "usage", "bash", "-eo", "pipefail", "-c", command]
    with open(folder / "log", "w") as log:
        if subprocess.run(timed, cwd=folder, stdout=log, stderr=log).returncode:
            raise SystemExit(f"`{command}` failed:\n{(folder / 'log').read_text()}")
    seconds, user, system, peak_kb = map(float, (folder / "usage").read_text().split())
    return Usage(seconds, user + system, peak_kb / 1024)


def print_row(*cells: object) -> None:
    print("| " + " | ".join(map(str, cells)) + " |", flush=True)


def print_heading(*titles: str) -> None:
    print_row(*titles)
    print("|" + "---|" * len(titles))
