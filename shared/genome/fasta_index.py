"""Where a FASTA's sequences lie. htslib would take an old .fai on trust, and drop a sequence whose name repeats."""

import os
import re
from codecs import BOM_UTF8
from collections.abc import Iterator
from typing import NamedTuple

from cnvlet.shared.errors import InputError
from cnvlet.shared.genome.fasta_file import FastaFile

BYTES_PER_READ = 1 << 20
LONGEST_TITLE = 1 << 20
_NOT_BASES = bytes([*range(ord("!")), *range(ord("~") + 1, 256)])
_TITLE = re.compile(rb">[ \t]*(\S*)[^\n]*(?:\n\s*|\Z)")
_ONLY_TITLES = re.compile(rb"\s*(?:>[^\n]*(?:\n\s*|\Z))*")
_FAI_LINE = re.compile(rb"(\S+)\t(\d{1,18})\t(\d{1,18})\t(\d{1,18})\t(\d{1,18})\s*")


class Entry(NamedTuple):
    """A line of a .fai file."""

    name: str
    length: int
    offset: int
    line_bases: int
    line_bytes: int

    def end(self) -> int:
        """The offset after the last base."""
        lines, rest = divmod(self.length - 1, self.line_bases)
        return self.offset + lines * self.line_bytes + rest + 1


def index_fasta(file: FastaFile) -> list[Entry]:
    """From the .fai beside the file if there is one. Records without bases are left out."""
    given = _read_fai(file.path + ".fai") if os.path.exists(file.path + ".fai") else None
    if given and _fits(given, file):
        return given
    entries: dict[str, Entry] = {}
    for entry in _scan(file):
        if entry.name in entries:
            raise InputError(f"{file.path}: two sequences are called {entry.name}. Give each a name of its own.")
        entries[entry.name] = entry
    if not entries:
        raise InputError(f"{file.path}: it holds no sequence. Give the FASTA that the reads were aligned to.")
    # Either may be the one at fault, so a new index would not be a safe answer.
    if given is not None:
        raise out_of_date(file.path)
    return list(entries.values())


def out_of_date(path: str) -> InputError:
    return InputError(
        f"{path}: the file is damaged or cut short, or its index is out of date. "
        "Copy the file again and run `samtools faidx` on it."
    )


def _read_fai(path: str) -> list[Entry]:
    """Nothing if a line is faulty."""
    entries = []
    with open(path, "rb") as lines:
        for line in filter(bytes.strip, lines):
            if not (fields := _FAI_LINE.fullmatch(line)):
                return []
            entries.append(Entry(fields[1].decode(errors="replace"), *map(int, fields.groups()[1:])))
    return sorted((entry for entry in entries if entry.length), key=lambda entry: entry.offset)


def _fits(entries: list[Entry], file: FastaFile) -> bool:
    """Each sequence must follow its title, and there must be no other bases before, between or after them."""
    end = _first_byte(file)
    for entry in entries:
        if not 0 < entry.line_bases <= entry.line_bytes or not 0 < entry.offset - end <= LONGEST_TITLE:
            return False
        between = file.read(end, entry.offset - end + 1)
        between, first_base = between[:-1], between[-1:]
        if not _ONLY_TITLES.fullmatch(between) or not between.endswith(b"\n") or not first_base.strip():
            return False
        if [name.decode(errors="replace") for name in _TITLE.findall(between)[-1:]] != [entry.name]:
            return False
        end = entry.end()
    is_whole = 0 <= file.size - end <= LONGEST_TITLE and _ONLY_TITLES.fullmatch(file.read(end, file.size - end))
    return bool(is_whole) and len({entry.name for entry in entries}) == len(entries)


def _first_byte(file: FastaFile) -> int:
    return len(BOM_UTF8) if file.read(0, len(BOM_UTF8)) == BOM_UTF8 else 0


def _scan(file: FastaFile) -> Iterator[Entry]:
    offset, sequence = _first_byte(file), None
    while text := file.read(offset, BYTES_PER_READ + LONGEST_TITLE):
        at, is_last = 0, offset + len(text) == file.size
        # Stopping early leaves room for a whole title, and for the line end that precedes more bases.
        while at < (len(text) if is_last else BYTES_PER_READ):
            if title := _TITLE.match(text, at):
                if sequence and sequence.length:
                    yield sequence.entry()
                begins_line = sequence is None or (text[at - 1 : at] if at else file.read(offset - 1, 1)) == b"\n"
                if not begins_line or not title[1] or (title.end() == len(text) and not is_last):
                    raise _not_fasta(file.path, offset + at)
                at = title.end()
                sequence = _Sequence(file.path, title[1].decode(errors="replace"), offset + at)
                continue
            stop = text.find(b">", at)
            if bases := text[at : len(text) if stop < 0 else stop].rstrip():
                if sequence is None:
                    raise _not_fasta(file.path, offset + at)
                sequence.add(bases, offset + at)
            at = stop if stop >= 0 else at + len(bases) if bases and not is_last else len(text)
        offset += at
    if sequence and sequence.length:
        yield sequence.entry()


def _not_fasta(path: str, offset: int) -> InputError:
    return InputError(
        f"{path}, byte {offset:,}: this is not FASTA, where each sequence follows a line with `>` and its name. "
        "Give a FASTA, plain or compressed with bgzip."
    )


class _Sequence:
    """Takes a record's lines in pieces, each of which ends with a base."""

    def __init__(self, path: str, name: str, offset: int) -> None:
        self._path, self._name, self._offset = path, name, offset
        self.length = self._size = self._line_bases = self._line_bytes = 0

    def add(self, piece: bytes, offset: int) -> None:
        others = len(piece) - len(piece.translate(None, _NOT_BASES))
        if others and not self._line_bytes and (newline := piece.find(b"\n")) >= 0:
            self._line_bases, self._line_bytes = self._size + len(piece[:newline].rstrip()), self._size + newline + 1
        # The first line says where the end of every other must be.
        line_ends = b"".join(
            piece[(column - self._size) % self._line_bytes :: self._line_bytes]
            for column in range(self._line_bases, self._line_bytes)
        )
        if len(line_ends) != others or line_ends.strip() or offset != self._offset + self._size:
            raise InputError(
                f"{self._path}: sequence {self._name} has lines of different lengths, or characters that are no "
                "bases. Write it with lines of one length, for instance with `seqtk seq -l 60`."
            )
        self._size, self.length = self._size + len(piece), self.length + len(piece) - others

    def entry(self) -> Entry:
        layout = (self._line_bases, self._line_bytes) if self._line_bytes else (self.length, self.length + 1)
        return Entry(self._name, self.length, self._offset, *layout)
