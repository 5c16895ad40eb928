"""The fast path for BAM: threads inflate consecutive stretches of the file with libdeflate. It needs no index."""

import io
import threading
from collections.abc import Callable, Iterator
from concurrent.futures import Future
from dataclasses import dataclass
from functools import partial

import numpy as np

from cnvlet.shared.arrays import Array
from cnvlet.shared.errors import InputError
from cnvlet.shared.formats.inputs import damaged_near, no_end_marker
from cnvlet.shared.jit import helper, kernel
from cnvlet.shared.reads.limits import LARGEST_RECORD
from cnvlet.shared.reads.native import LIBDEFLATE, c_function, i32_at, prefetch, u16_at, u32_at
from cnvlet.shared.reads.record import NAME, Batch

# Large enough to hide Python's overhead, small enough that the inflated bytes stay in the processor's cache.
COMPRESSED_CHUNK = 1 << 19
MOST_BLOCKS_PER_CHUNK = 128
LARGEST_BLOCK = 1 << 16
ROOM_FOR_CARRY = 1 << 16
BLOCK_HEADER, BLOCK_FOOTER = 12, 8  # The header without its extra field.
GZIP_WITH_EXTRA, SIZE_SUBFIELD = 0x04088B1F, 0x00024342

_new_inflater = c_function(LIBDEFLATE, "libdeflate_alloc_decompressor", False, 0)
_free_inflater = c_function(LIBDEFLATE, "libdeflate_free_decompressor", False, 1)
_inflate_gzip = c_function(LIBDEFLATE, "libdeflate_gzip_decompress", True, 6)


@dataclass(frozen=True)
class Chunk:
    offset: int  # In the file.
    data: Array
    blocks: Array  # The compressed and inflated offset of each block, and of their end.


class BlockReader:
    """A BGZF file from its start: the header's bytes, and then chunks of whole blocks."""

    def __init__(self, name: str, read_compressed: Callable[[Array], int]) -> None:
        self.name, self._read_compressed = name, read_compressed
        self._unread, self._offset, self._ends_with_marker = np.empty(0, np.uint8), 0, False
        self._inflated = io.BytesIO()

    def read(self, size: int) -> bytes:
        parts = [self._inflated.read(size)]
        while (size := size - len(parts[-1])) and (chunk := self.next_chunk(LARGEST_BLOCK)):
            data = np.empty(chunk.blocks[-1, 1], np.uint8)
            self.inflate(chunk, data)
            self._inflated = io.BytesIO(data.data)
            parts.append(self._inflated.read(size))
        return b"".join(parts)

    def read_ahead(self) -> bytes:
        """What was inflated along with the last bytes read."""
        return self._inflated.read()

    def next_chunk(self, size: int) -> Chunk | None:
        data, kept = np.empty(size, np.uint8), len(self._unread)
        data[:kept] = self._unread
        filled = kept + self._read_compressed(data[kept:])
        blocks, is_damaged = _find_blocks(data.ctypes.data, filled)
        used = int(blocks[-1, 0])
        if is_damaged and not self._offset + used:
            raise InputError(
                f"{self.name}: it is damaged at its start, or compressed with gzip and not as BAM must be. "
                "Write it again with `samtools view -b`."
            )
        if is_damaged:
            raise damaged_near(self.name, self._offset + used)
        if not used:
            if filled or not self._ends_with_marker:
                raise no_end_marker(self.name)
            return None
        chunk = Chunk(self._offset, data, blocks)
        self._unread, self._offset = data[used:filled], self._offset + used
        self._ends_with_marker = blocks[-1, 1] == blocks[-2, 1]
        return chunk

    def inflate(self, chunk: Chunk, target: Array) -> None:
        """Any thread may call this."""
        if (failed := _inflate(chunk.data.ctypes.data, chunk.blocks, target.ctypes.data)) >= 0:
            raise damaged_near(self.name, chunk.offset + chunk.blocks[failed, 0])


def impossible_length(place: str) -> InputError:
    return InputError(
        f"{place}: a record is damaged, or larger than the limit of {LARGEST_RECORD >> 20} MB. Make the file again."
    )


def inflated_batches(reader: BlockReader) -> Iterator[Callable[[], Batch]]:
    """Loaders of consecutive batches. They may run in parallel, but must be started in order."""
    buffers = threading.local()
    # A record may span blocks, so each chunk hands its unfinished one to the next.
    carry: Future[bytes] = Future()
    carry.set_result(reader.read_ahead())
    chunk: Chunk | None = Chunk(0, np.empty(0, np.uint8), np.zeros((1, 2), np.int64))  # To load what was read ahead.
    while chunk:
        next_carry: Future[bytes] = Future()
        yield partial(_load, reader, chunk, buffers, carry, next_carry)
        carry, chunk = next_carry, reader.next_chunk(COMPRESSED_CHUNK)
    if carry.result():
        raise InputError(f"{reader.name}: the file is truncated (its last record is incomplete). Make it again.")


def _load(
    reader: BlockReader, chunk: Chunk, buffers: threading.local, carry: Future[bytes], next_carry: Future[bytes]
) -> Batch:
    try:
        if not hasattr(buffers, "data"):
            buffers.data = np.empty(ROOM_FOR_CARRY + MOST_BLOCKS_PER_CHUNK * LARGEST_BLOCK, np.uint8)
        data = buffers.data[: ROOM_FOR_CARRY + chunk.blocks[-1, 1]]
        reader.inflate(chunk, data[ROOM_FOR_CARRY:])
        unfinished = np.frombuffer(carry.result(), np.uint8)
        if len(unfinished) <= ROOM_FOR_CARRY:
            data = data[ROOM_FOR_CARRY - len(unfinished) :]
            data[: len(unfinished)] = unfinished
        else:
            data = np.concatenate([unfinished, data[ROOM_FOR_CARRY:]])
        addresses, used = find_records(data.ctypes.data, len(data))
        if used < 0:
            raise impossible_length(f"{reader.name}, after byte {chunk.offset:,}")
        next_carry.set_result(data[used:].tobytes())
    except BaseException as error:
        next_carry.set_exception(error)
        raise
    return Batch(data, addresses, int(chunk.blocks[-1, 0]))


@kernel
def _find_blocks(address: int, size: int) -> tuple[Array, bool]:
    """The compressed and inflated offset of each whole block and of their end, and whether damage follows."""
    blocks = np.zeros((MOST_BLOCKS_PER_CHUNK + 1, 2), np.int64)
    count = 0
    while count < MOST_BLOCKS_PER_CHUNK and blocks[count, 0] + BLOCK_HEADER <= size:
        block, available = address + blocks[count, 0], size - blocks[count, 0]
        header = BLOCK_HEADER + u16_at(block + BLOCK_HEADER - 2)
        if u32_at(block) != GZIP_WITH_EXTRA or header > LARGEST_BLOCK:
            return blocks[: count + 1], True
        if header > available:
            break
        length = _block_length(block + BLOCK_HEADER, block + header)
        if length > available:
            break
        if length < header + BLOCK_FOOTER or u32_at(block + length - 4) > LARGEST_BLOCK:
            return blocks[: count + 1], True
        blocks[count + 1, 0] = blocks[count, 0] + length
        blocks[count + 1, 1] = blocks[count, 1] + u32_at(block + length - 4)
        count += 1
    return blocks[: count + 1], False


@helper
def _block_length(subfield: int, end: int) -> int:
    """From among the subfields of a block's extra field; 0 if they do not give it."""
    while subfield + 6 <= end:
        if u32_at(subfield) == SIZE_SUBFIELD:
            return u16_at(subfield + 4) + 1
        subfield += 4 + u16_at(subfield + 2)
    return 0


@kernel
def _inflate(source: int, blocks: Array, target: int) -> int:
    """Returns the first block whose data, length or checksum is wrong, or -1."""
    inflater = _new_inflater()
    if not inflater:
        raise MemoryError
    failed = -1
    for block in range(len(blocks) - 1):
        packed, inflated = blocks[block, 0], blocks[block, 1]
        packed_size, inflated_size = blocks[block + 1, 0] - packed, blocks[block + 1, 1] - inflated
        if _inflate_gzip(inflater, source + packed, packed_size, target + inflated, inflated_size, 0):
            failed = block
            break
    _free_inflater(inflater)
    return failed


@kernel
def find_records(address: int, size: int) -> tuple[Array, int]:
    """The address of each whole record, and the bytes that they take: -1 if a length is impossible."""
    addresses = np.empty(size // NAME, np.int64)
    count = used = 0
    while used + 4 <= size:
        length = 4 + i32_at(address + used)
        if length < NAME or length > LARGEST_RECORD:
            return addresses[:0], -1
        if used + length > size:
            break
        addresses[count] = address + used
        prefetch(address + used + 8 * length)  # Records are much of a size.
        prefetch(address + used + 8 * length + 64)
        count += 1
        used += length
    return addresses[:count], used
