"""Opening what users give us: a path or `-`, compressed or not."""

import io
import sys
import zlib
from collections.abc import Generator, Iterator
from contextlib import contextmanager
from gzip import BadGzipFile
from typing import BinaryIO

from xopen import xopen

from cnvlet.shared.errors import InputError


def display_name(path: str) -> str:
    return "standard input" if path == "-" else path


@contextmanager
def open_bytes(path: str, shown_as: str | None = None) -> Iterator[BinaryIO]:
    name = display_name(shown_as or path)
    # Handed a bare descriptor, xopen has no file name to go by and judges compression by content.
    with (
        open(sys.stdin.fileno() if path == "-" else path, "rb", closefd=path != "-") as named,
        open(named.fileno(), "rb", closefd=False) as bare,
    ):
        try:
            with xopen(bare, "rb", threads=0) as stream:
                yield stream
        except (EOFError, BadGzipFile, zlib.error) as error:
            raise InputError(f"{name}: the compressed data are damaged or cut short. Copy it again.") from error
        except UnicodeDecodeError as error:
            raise InputError(f"{name}: this is not UTF-8 text. Save it as UTF-8 text.") from error


def numbered_lines(path: str, shown_as: str | None = None) -> Generator[tuple[int, str]]:
    """The lines that are not blank, without their ends."""
    with open_bytes(path, shown_as) as stream, io.TextIOWrapper(stream, encoding="utf-8-sig") as text:
        for number, line in enumerate(text, 1):
            if not line.isspace():
                yield number, line.rstrip("\n")


def line_error(path: str, number: int, problem: str) -> InputError:
    return InputError(f"{display_name(path)}, line {number}: {problem}")
