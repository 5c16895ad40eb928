"""Opening what users give us: a path or `-`, compressed or not."""

import io
import os
import stat
import sys
from codecs import BOM_UTF8
from collections.abc import Generator, Iterator
from contextlib import contextmanager
from typing import Any, BinaryIO

from xopen import xopen

from cnvlet.shared.errors import InputError

LONGEST_LINE = 16_000_000
LETTERS_PER_READ = 1 << 18
BGZF_END = bytes.fromhex("1f8b08040000000000ff0600424302001b0003000000000000000000")


def display_name(path: str) -> str:
    return "standard input" if path == "-" else path


def line_error(path: str, number: int, problem: str) -> InputError:
    return InputError(f"{display_name(path)}, line {number}: {problem}")


def is_pipe(path: str) -> bool:
    mode = os.stat(sys.stdin.fileno() if path == "-" else path).st_mode
    return stat.S_ISFIFO(mode) or stat.S_ISSOCK(mode)


def cut_short(path: str, sign: str) -> InputError:
    return InputError(f"{display_name(path)}: it is cut short ({sign}). Check that the program that wrote it finished.")


def no_end_marker(name: str) -> InputError:
    return InputError(f"{name}: the file is truncated (its end-of-file marker is missing). Copy it again.")


def damaged_near(name: str, offset: int) -> InputError:
    return InputError(f"{name}: the file is damaged near byte {offset:,}. Copy it again.")


@contextmanager
def open_bytes(path: str) -> Iterator[io.BufferedReader]:
    # Handed a bare descriptor, xopen has no file name to go by and judges compression by content.
    with (
        open(sys.stdin.fileno() if path == "-" else path, "rb", closefd=path != "-") as named,
        open(named.fileno(), "rb", closefd=False) as bare,
        xopen(bare, "rb", threads=0) as stream,
    ):
        if named.seekable() and _lacks_bgzf_end(named.fileno()):
            raise no_end_marker(display_name(path))
        try:
            yield io.BufferedReader(_Unpacked(path, stream))
        except UnicodeDecodeError as error:
            raise _not_text(display_name(path)) from error


def start_of(stream: io.BufferedReader) -> bytes:
    """Enough to tell the format by. It takes nothing from the stream."""
    return stream.peek().removeprefix(BOM_UTF8)[:32]


class Text:
    """Reads whole lines, and stops at what can be no text before it fills the memory."""

    def __init__(self, path: str, stream: BinaryIO, needs_last_newline: bool = False) -> None:
        self._path, self._needs_last_newline = path, needs_last_newline
        self._text = io.TextIOWrapper(stream, encoding="utf-8-sig")
        self.next_line = 1

    def read(self, letters: int = LETTERS_PER_READ) -> str:
        """So many letters, and the rest of the last line. Nothing at the end of the file."""
        blocks = [self._block(min(letters, LETTERS_PER_READ))]
        while blocks[-1] and (letters := letters - len(blocks[-1])) > 0:
            blocks.append(self._block(min(letters, LETTERS_PER_READ)))
        return "".join(blocks)

    def lines(self, letters: int = LETTERS_PER_READ) -> Iterator[tuple[int, str]]:
        """Those that are not blank, numbered and without their ends. It reads ahead by `letters`."""
        first = self.next_line
        while block := self.read(letters):
            if not block.isspace():
                yield from [own for own in enumerate(block.split("\n"), first) if own[1] and not own[1].isspace()]
            first = self.next_line

    def _block(self, letters: int) -> str:
        start, rest = self._text.read(letters), self._text.readline(LONGEST_LINE + 1)
        block = start + rest
        if "\0" in block:
            number = self.next_line + block.count("\n", 0, block.index("\0"))
            raise _not_text(f"{display_name(self._path)}, line {number}")
        if len(rest) > LONGEST_LINE:
            problem = f"the line has over {LONGEST_LINE:,} characters. Check that this is the right file."
            raise line_error(self._path, self.next_line + start.count("\n"), problem)
        if self._needs_last_newline and block and not block.endswith("\n"):
            raise cut_short(self._path, "its last line is incomplete")
        self.next_line += block.count("\n")
        return block


def numbered_lines(path: str) -> Generator[tuple[int, str]]:
    with open_bytes(path) as stream:
        yield from Text(path, stream).lines()


class _Unpacked(io.RawIOBase):
    """Fills each request, so that a peek sees as much of a slow pipe as of a file."""

    def __init__(self, path: str, stream: Any) -> None:
        self._path, self._stream = path, stream

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> int:
        try:
            return int(self._stream.readinto(buffer))
        except Exception as error:  # Each of the libraries behind xopen has its own.
            if isinstance(error, MemoryError) or getattr(error, "errno", None):
                raise
            raise _damaged(self._path) from error


def _lacks_bgzf_end(file: int) -> bool:
    """Cut between two blocks, bgzip's output is still valid gzip."""
    start, last = os.pread(file, 14, 0), max(os.fstat(file).st_size - len(BGZF_END), 0)
    return start[:4] + start[12:] == BGZF_END[:4] + b"BC" and os.pread(file, len(BGZF_END), last) != BGZF_END


def _damaged(path: str) -> InputError:
    return InputError(f"{display_name(path)}: the compressed data are damaged or cut short. Copy it again.")


def _not_text(place: str) -> InputError:
    return InputError(f"{place}: this is not UTF-8 text. Save it as UTF-8 text, or check that it is the right file.")
