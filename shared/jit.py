"""Compilation of the hot loops: without the GIL, and cached. numba's own cache will not do, as it needs to write
where it reads, asks nobody who wrote there, and notices changes only in a kernel's own file."""

import hashlib
import os
import pickle
import re
import sys
import tempfile
import time
from collections.abc import Callable
from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import Any, cast

import llvmlite
import numba
import numpy as np
from numba.core.caching import NullCache
from numba.core.compiler import CompileResult
from numba.core.runtime import rtsys
from numba.core.serialize import dumps

from cnvlet.shared import __version__

INSTALLED_CACHE = Path(__file__).parent / "__pycache__" / "kernels"
_IMPORT = re.compile(r"^(?:from|import) (cnvlet[\w.]*)(?: import (\([^)]*\)|.*))?", re.MULTILINE)
_STARTED = time.time()

# Code for any processor of the family, so that one cache serves an image or a whole cluster.
if numba.config.CPU_NAME is None:
    numba.config.CPU_NAME, numba.config.CPU_FEATURES = "generic", ""


def kernel[Function: Callable[..., Any]](function: Function) -> Function:
    """Compile a loop that Python calls."""
    compiled = numba.njit(nogil=True, error_model="numpy")(function)
    compiled._cache = KernelCache(function)
    caches.append(compiled._cache)
    return cast(Function, compiled)


def helper[Function: Callable[..., Any]](function: Function) -> Function:
    """Compile a function that only kernels call. It is cached as part of them."""
    return cast(Function, numba.njit(error_model="numpy", no_cpython_wrapper=True, no_cfunc_wrapper=True)(function))


class KernelCache(NullCache):  # type: ignore[misc]
    """A file for each signature of one kernel: a digest of its sources, then its machine code."""

    def __init__(self, function: Callable[..., Any]) -> None:
        self.name = f"{function.__module__}.{function.__qualname__}"
        self._module = function.__module__

    def load_overload(self, signature: Any, context: Any) -> Any:
        rtsys.initialize(context)  # Not `context.refresh()`, which imports the whole compiler.
        for folder in folders:
            if stored := self._read(folder / self._file_name(signature, context.codegen())):
                return CompileResult._rebuild(context, *stored)
        return None

    def save_overload(self, signature: Any, compiled: Any) -> None:
        digest, last_change = _sources(self._module)
        # After an upgrade in mid-run, the files no longer describe the code in memory.
        if last_change > _STARTED or compiled.library.has_dynamic_globals:
            return
        content = digest + dumps(compiled._reduce())
        for folder in folders:
            with suppress(OSError):
                prepare_folder(folder)
                _write(folder / self._file_name(signature, compiled.codegen), content)
                return

    def is_installed(self) -> bool:
        return any(map(self._read, INSTALLED_CACHE.glob(f"{self.name}-*.nbc")))

    def _file_name(self, signature: Any, codegen: Any) -> str:
        versions = __version__, sys.implementation.cache_tag, numba.__version__, llvmlite.__version__, np.__version__
        settings = numba.config.BOUNDSCHECK, numba.config.USING_SVML, int(numba.config.OPT)
        key = repr((str(signature), codegen.magic_tuple(), versions, settings))
        return f"{self.name}-{hashlib.sha256(key.encode()).hexdigest()[:32]}.nbc"

    def _read(self, path: Path) -> Any:
        digest, _ = _sources(self._module)
        with suppress(OSError, EOFError, pickle.UnpicklingError):
            if _is_trusted(path.parent.lstat(), path.parent):
                with open(path, "rb") as file:
                    if _is_trusted(os.fstat(file.fileno()), path.parent) and file.read(len(digest)) == digest:
                        return pickle.load(file)
        return None


def prepare_folder(folder: Path) -> None:
    """Raises OSError unless code can be saved there safely."""
    folder.mkdir(0o755, parents=True, exist_ok=True)
    if not os.access(folder, os.W_OK) or not _is_trusted(folder.lstat(), folder):
        raise PermissionError(f"{folder}: you must be able to write to this folder, and other users must not.")


def _write(path: Path, content: bytes) -> None:
    """Whole or not at all, since other jobs may be reading."""
    with tempfile.TemporaryDirectory(dir=path.parent) as scratch:
        draft = Path(scratch, "draft")
        draft.write_bytes(content)
        draft.chmod(0o644)
        draft.replace(path)


def _is_trusted(status: os.stat_result, folder: Path) -> bool:
    """The cache is executable code. Only this user may write it or, in the package, whoever may replace the source."""
    owners = (0, os.stat(__file__).st_uid) if folder == INSTALLED_CACHE else ()
    return status.st_uid in (os.geteuid(), *owners) and not status.st_mode & 0o022


@cache
def _sources(module: str) -> tuple[bytes, float]:
    """The digest and last change of a module and of all that it imports from cnvlet, directly or not: a kernel holds
    copies of their helpers and constants."""
    digest, last_change, names = hashlib.sha256(), 0.0, [module]
    for name in names:
        if file := getattr(sys.modules[name], "__file__", None):
            text = Path(file).read_text("utf-8")
            digest.update(text.encode())
            last_change = max(last_change, os.stat(file).st_ctime)
            for source, members in _IMPORT.findall(text):
                for imported in (source, *(f"{source}.{member}" for member in re.findall(r"\w+", members))):
                    if imported in sys.modules and imported not in names:
                        names.append(imported)
    return digest.digest(), last_change


def _cache_folders() -> list[Path]:
    """Code is loaded from the first that has it, and saved in the first that takes it."""
    own = f"cnvlet-cache-{os.geteuid()}"
    chosen = [Path(numba.config.CACHE_DIR, own).absolute()] if numba.config.CACHE_DIR else []
    fallbacks = [os.environ.get("XDG_CACHE_HOME") or os.path.expanduser("~/.cache")]
    with suppress(OSError):
        fallbacks.append(tempfile.gettempdir())
    return [*chosen, INSTALLED_CACHE, *(Path(parent, own) for parent in fallbacks if os.path.isabs(parent))]


folders = _cache_folders()
caches: list[KernelCache] = []  # Of the kernels imported so far.
