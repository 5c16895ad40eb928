"""The bytes of a FASTA file, plain or bgzipped."""

import os
import stat
import struct
import zlib
from bisect import bisect_right
from typing import BinaryIO

from cnvlet.shared.errors import InputError

_GZIP, _BGZF_START, _BGZF_EXTRA = b"\x1f\x8b", b"\x1f\x8b\x08\x04", b"\x06\x00BC\x02\x00"
_BLOCK_HEADER = struct.Struct("<4s6x6sH")
_LARGEST_BLOCK = 1 << 16
_WITH_GZIP_HEADER = 31


class FastaFile:
    def __init__(self, path: str, file: BinaryIO) -> None:
        self.path, self._descriptor = path, file.fileno()
        status = os.fstat(self._descriptor)
        if not stat.S_ISREG(status.st_mode):
            raise InputError(f"{path}: the FASTA is read many times, so it cannot be a pipe. Give a file.")
        self.size = status.st_size  # Once inflated.
        self.is_bgzipped = os.pread(self._descriptor, len(_GZIP), 0) == _GZIP
        self._packed_starts, self._starts = [0], [0]  # Of each block, and of the end.
        self._last_block, self._last_inflated = -1, b""
        if self.is_bgzipped:
            self._find_blocks(status.st_size)
            self.size = self._starts[-1]

    def read(self, offset: int, size: int) -> bytes:
        if not self.is_bgzipped:
            return os.pread(self._descriptor, size, offset)
        parts, end = [], min(offset + size, self.size)
        while offset < end:
            block = bisect_right(self._starts, offset) - 1
            parts.append(self._inflated(block)[offset - self._starts[block] : end - self._starts[block]])
            offset = self._starts[block + 1]
        return b"".join(parts)

    def block_index(self) -> bytes:
        """As a .gzi file holds it."""
        blocks = [block for block in range(1, len(self._starts) - 1) if self._starts[block] < self._starts[block + 1]]
        places = (struct.pack("<2Q", self._packed_starts[block], self._starts[block]) for block in blocks)
        return b"".join([struct.pack("<Q", len(blocks)), *places])

    def _find_blocks(self, packed_size: int) -> None:
        while (offset := self._packed_starts[-1]) < packed_size:
            header = os.pread(self._descriptor, _BLOCK_HEADER.size, offset).ljust(_BLOCK_HEADER.size)
            start, extra, last_byte = _BLOCK_HEADER.unpack(header)
            is_block = (start, extra) == (_BGZF_START, _BGZF_EXTRA)
            if not is_block and not offset:
                raise InputError(
                    f"{self.path}: this FASTA is compressed with gzip. It must be plain or compressed with bgzip: "
                    "run `gunzip`, then `bgzip` if you wish."
                )
            end = offset + last_byte + 1
            size = int.from_bytes(os.pread(self._descriptor, 4, max(end - 4, 0)), "little")
            if not is_block or end > packed_size or size > _LARGEST_BLOCK:
                raise self._damaged(offset)
            self._packed_starts.append(end)
            self._starts.append(self._starts[-1] + size)
        if self._starts[-1] > self._starts[-2]:  # bgzip ends with an empty block.
            raise self._damaged(packed_size)

    def _inflated(self, block: int) -> bytes:
        if block != self._last_block:
            start, end = self._packed_starts[block : block + 2]
            inflater = zlib.decompressobj(_WITH_GZIP_HEADER)
            try:
                inflated = inflater.decompress(os.pread(self._descriptor, end - start, start), _LARGEST_BLOCK + 1)
            except zlib.error as error:
                raise self._damaged(start) from error
            if not inflater.eof:
                raise self._damaged(start)
            self._last_block, self._last_inflated = block, inflated
        return self._last_inflated

    def _damaged(self, offset: int) -> InputError:
        return InputError(f"{self.path}: the file is damaged or cut short near byte {offset:,}. Copy it again.")
