"""What a path leads to."""

import os
import re
import stat

_DESCRIPTOR = re.compile(r"/dev/std(in|out|err)|/(dev|proc/[^/]+)/fd/\d+")


def is_stream(path: str) -> bool:
    """Whether it can only be written in place: `-`, a pipe, a device, or a file that the shell has opened."""
    return path == "-" or bool(_DESCRIPTOR.fullmatch(path)) or (os.path.exists(path) and not os.path.isfile(path))


def identity(file: str | int) -> tuple[int, int] | None:
    """The same for every name and descriptor of one regular file; None for anything else."""
    try:
        status = os.stat(file)
    except OSError:
        return None
    return (status.st_dev, status.st_ino) if stat.S_ISREG(status.st_mode) else None
