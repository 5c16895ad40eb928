"""Compilation of the hot loops: without the GIL, and cached wherever a cache can be written."""

import os
import tempfile
from collections.abc import Callable
from pathlib import Path
from typing import Any, TypeVar, cast

import numba

Function = TypeVar("Function", bound=Callable[..., Any])


def kernel(function: Function) -> Function:
    """Compile a loop that Python calls."""
    compiled = numba.njit(nogil=True, error_model="numpy")(function)
    try:
        compiled.enable_caching()
    except RuntimeError:  # Read-only site-packages and no home folder, as in many containers.
        if folder := _private_cache_folder():
            numba.config.CACHE_DIR = folder
            compiled.enable_caching()
    return cast(Function, compiled)


def helper(function: Function) -> Function:
    """Compile a function that only kernels call. It is cached as part of them."""
    return cast(Function, numba.njit(error_model="numpy", no_cpython_wrapper=True, no_cfunc_wrapper=True)(function))


def _private_cache_folder() -> str | None:
    """The cache holds executable code, so a folder that anyone else can write to will not do."""
    try:
        folder = Path(tempfile.gettempdir(), f"cnvlet-cache-{os.getuid()}")
        folder.mkdir(mode=0o700, exist_ok=True)
        status = folder.lstat()
    except OSError:
        return None
    return str(folder) if status.st_uid == os.getuid() and not status.st_mode & 0o077 else None
