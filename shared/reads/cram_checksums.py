"""The checksums of a CRAM's blocks. htslib skips those of the blocks that say how to decode all the others."""

import io
from typing import BinaryIO

import deflate

from cnvlet.shared.formats.inputs import damaged_near

_ITF8, _LTF8 = 5, 9  # The most bytes that each kind of number takes.
# Contig, start, span, records, records before, bases and blocks.
_BEFORE_LANDMARKS = (_ITF8, _ITF8, _ITF8, _ITF8, _LTF8, _LTF8, _ITF8)
_LENGTH = _CHECKSUM = 4
_METHOD_AND_TYPE = 2


def check_containers(path: str, source: str, start: int, stop: int) -> None:
    """For CRAM 3: the containers from the one at `start` that begin before `stop`."""
    with open(path, "rb") as file:
        size = file.seek(0, io.SEEK_END)
        while start < min(stop, size):
            file.seek(start)
            length = int.from_bytes(file.read(_LENGTH), "little")
            for longest in _BEFORE_LANDMARKS:
                _read_number(file, longest)
            for _ in range(min(_read_number(file), length, size - start)):
                _read_number(file)
            end = file.seek(_CHECKSUM, io.SEEK_CUR) + length
            if end > size or not _are_sound(file.read(length)):
                raise damaged_near(source, start)
            start = end


def _are_sound(blocks: bytes) -> bool:
    stream, view = io.BytesIO(blocks), memoryview(blocks)
    while (start := stream.tell()) < len(blocks):
        stream.read(_METHOD_AND_TYPE)
        _, packed_size, _ = _read_number(stream), _read_number(stream), _read_number(stream)
        end = stream.seek(packed_size, io.SEEK_CUR)
        if stream.read(_CHECKSUM) != deflate.crc32(view[start:end]).to_bytes(_CHECKSUM, "little"):
            return False
    return True


def _read_number(stream: BinaryIO, longest: int = _ITF8) -> int:
    """Each leading 1 bit stands for another byte. The value is right for ITF-8 only, and has no sign."""
    first = int.from_bytes(stream.read(1))
    more = min(8 - (first ^ 0xFF).bit_length(), longest - 1)
    rest = int.from_bytes(stream.read(more))
    if more == _ITF8 - 1:
        return (first & 15) << 28 | rest >> 8 << 4 | rest & 15
    return (first & 0x7F >> more) << 8 * more | rest
