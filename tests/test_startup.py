"""The cache of compiled loops, and jobs that can write almost nowhere."""

import os
import runpy
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

import pytest
from support import ROOT, TOOLS, passing, program

from cnvlet.shared import jit

startup = runpy.run_path(str(ROOT / "benchmarks" / "startup.py"))
needs_root = pytest.mark.skipif(os.geteuid() != 0, reason="only root can give a file to another user")

TOY_MODULES = {
    "constants": "STEP = 1\n",
    "helpers": "from cnvlet.shared.constants import (\n    STEP,\n)\nfrom cnvlet.shared.jit import helper\n"
    "@helper\ndef step(x):\n    return x + STEP\n",
    "loop": "from cnvlet.shared import helpers as h\nfrom cnvlet.shared.jit import kernel\n"
    "@kernel\ndef f(x):\n    return h.step(x)\n",
    "unrelated": "",
}


class Toy:
    """A package with the real jit.py and one kernel, whose helper and constant are in other files."""

    def __init__(self, folder):
        self.folder, self.package = folder, folder / "cnvlet" / "shared"
        self.cache = self.package / "__pycache__" / "kernels"
        self.package.mkdir(parents=True)
        for name in ("__init__.py", "jit.py"):
            shutil.copy(ROOT / "shared" / name, self.package)
        for name, text in TOY_MODULES.items():
            (self.package / f"{name}.py").write_text(text)

    def call(self, first="pass", **environment):
        """The kernel's result, and whether it came from a cache."""
        script = f"from cnvlet.shared.loop import f; {first}; print(f(1), bool(f.stats.cache_hits))"
        environment = {"PYTHONPATH": str(self.folder), "HOME": os.devnull, "TMPDIR": str(self.folder)} | environment
        return subprocess.check_output([sys.executable, "-Bc", script], env=environment, text=True).strip()


@pytest.fixture
def toy(tmp_path):
    return Toy(tmp_path)


def test_a_change_to_anything_that_a_kernel_imports_compiles_it_again(toy):
    assert toy.call() == "2 False"
    (toy.package / "unrelated.py").write_text("X = 1\n")
    assert toy.call() == "2 True"
    constants = toy.package / "constants.py"
    before = constants.stat()
    constants.write_text("STEP = 5\n")
    os.utime(constants, ns=(before.st_atime_ns, before.st_mtime_ns))
    assert toy.call() == "6 False"
    assert len(os.listdir(toy.cache)) == 1


def test_an_upgrade_in_mid_run_leaves_no_old_code_behind(toy):
    assert toy.call(f"open('{toy.package}/constants.py', 'w').write('STEP = 5')") == "2 False"
    assert toy.call() == "6 False"


def test_code_is_for_any_processor_and_never_for_other_libraries(toy):
    toy.call()
    assert toy.call(NUMBA_CPU_NAME="generic") == "2 True"
    assert toy.call("import numba; numba.__version__ = '99'") == "2 False"


def test_a_damaged_file_is_replaced(toy):
    toy.call()
    (file,) = toy.cache.iterdir()
    os.truncate(file, 500)
    assert [toy.call(), toy.call()] == ["2 False", "2 True"]


@pytest.mark.parametrize("variable", ["TMPDIR", "HOME", "NUMBA_CACHE_DIR"])
def test_code_is_cached_elsewhere_if_the_package_cannot_take_it(toy, tmp_path, variable):
    (toy.package / "__pycache__").touch()  # A file in place of the folder stops even root.
    (place := tmp_path / "place").mkdir()
    assert [toy.call(**{variable: str(place)}) for _ in range(2)] == ["2 False", "2 True"]
    assert len(list(place.rglob("*.nbc"))) == 1


@pytest.mark.parametrize(("pattern", "mode"), [("kernels", 0o777), ("kernels", 0o775), ("kernels/*", 0o666)])
def test_code_that_others_can_write_is_not_loaded(toy, pattern, mode):
    toy.call()
    next(toy.cache.parent.glob(pattern)).chmod(mode)
    assert toy.call() == "2 False"


@needs_root
def test_another_users_code_is_loaded_only_if_the_package_is_theirs(toy):
    toy.call()
    for path in (toy.cache, *toy.cache.iterdir()):
        os.chown(path, 12345, 12345)
    assert toy.call() == "2 False"
    shutil.rmtree(toy.folder / "cnvlet-cache-0")
    os.chown(toy.package / "jit.py", 12345, 12345)
    assert toy.call() == "2 True"


def test_nothing_is_saved_where_others_can_write(tmp_path):
    tmp_path.chmod(0o777)
    with pytest.raises(PermissionError, match="other users must not"):
        jit.prepare_folder(tmp_path)


@pytest.fixture
def install():
    if os.geteuid() == 0:
        program("setpriv")
    with tempfile.TemporaryDirectory() as folder:  # Another user cannot enter pytest's own folders.
        os.chmod(folder, 0o755)
        yield startup["LockedInstall"](Path(folder))


def test_every_tool_runs_locked_down_and_compiles_nothing_after_precompile(install):
    assert install.run("merge-calls in/other-caller.bed -o cold").compiled
    install.precompile()
    stored = list(install.site.rglob("*.nbc"))
    assert stored and all(path.stat().st_mode & path.parent.stat().st_mode & 0o004 for path in stored)
    jobs = startup["JOBS"]
    assert {job.split()[0] for job in jobs} == set(TOOLS)
    assert [(job, compiled) for job in jobs if (compiled := install.run(job).compiled)] == []
    assert [call.type for call in passing(install.jobs / "judged")] == ["DEL", "DUP", "DEL"]
