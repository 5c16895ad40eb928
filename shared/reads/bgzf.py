"""The fast path for BAM: threads inflate consecutive stretches of the file with libdeflate. It needs no index."""

import threading
from collections.abc import Callable, Iterator
from concurrent.futures import Future
from functools import partial

import numpy as np

from cnvlet.shared.arrays import Array
from cnvlet.shared.errors import InputError
from cnvlet.shared.jit import kernel
from cnvlet.shared.reads.htslib import HtsFile
from cnvlet.shared.reads.native import LIBDEFLATE, c_function, i32_at, prefetch, u16_at, u32_at
from cnvlet.shared.reads.record import LARGEST_RECORD, NAME, Batch

# Large enough to hide Python's overhead, small enough that the inflated bytes stay in the processor's cache.
COMPRESSED_CHUNK = 1 << 19
MOST_BLOCKS_PER_CHUNK = 128
LARGEST_BLOCK = 1 << 16
ROOM_FOR_CARRY = 1 << 16
BLOCK_HEADER, BLOCK_FOOTER = 18, 8
GZIP_WITH_EXTRA, BGZF_EXTRA = 0x04088B1F, 0x00024342

_new_inflater = c_function(LIBDEFLATE, "libdeflate_alloc_decompressor", False, 0)
_free_inflater = c_function(LIBDEFLATE, "libdeflate_free_decompressor", False, 1)
_inflate_gzip = c_function(LIBDEFLATE, "libdeflate_gzip_decompress", True, 6)


def inflated_batches(file: HtsFile) -> Iterator[Callable[[], Batch]]:
    """Loaders of consecutive batches. They may run in parallel, but must be started in order."""
    buffers = threading.local()
    # A record may span blocks, so each chunk hands its unfinished one to the next.
    carry: Future[bytes] = Future()
    carry.set_result(file.rest_of_block())
    unread, offset, ends_with_marker = np.empty(0, np.uint8), 0, False
    while True:
        chunk = np.empty(COMPRESSED_CHUNK, np.uint8)
        chunk[: len(unread)] = unread
        filled = len(unread) + file.read_compressed(chunk[len(unread) :])
        blocks, is_damaged = _find_blocks(chunk.ctypes.data, filled)
        if is_damaged:
            raise _damaged(file, offset + blocks[-1, 0])
        if len(blocks) == 1:
            break
        next_carry: Future[bytes] = Future()
        yield partial(_load, file, offset, chunk, blocks, buffers, carry, next_carry)
        carry, used = next_carry, int(blocks[-1, 0])
        unread, offset, ends_with_marker = chunk[used:filled], offset + used, blocks[-1, 1] == blocks[-2, 1]
    if filled or not ends_with_marker:
        raise file.cut_short()
    if carry.result():
        raise InputError(f"{file.name}: the file is truncated (its last record is incomplete). Make it again.")


def _load(
    file: HtsFile,
    offset: int,
    chunk: Array,
    blocks: Array,
    buffers: threading.local,
    carry: Future[bytes],
    next_carry: Future[bytes],
) -> Batch:
    try:
        end = ROOM_FOR_CARRY + blocks[-1, 1]
        if not hasattr(buffers, "data"):
            buffers.data = np.empty(ROOM_FOR_CARRY + MOST_BLOCKS_PER_CHUNK * LARGEST_BLOCK, np.uint8)
        data = buffers.data[:end]
        failed = _inflate(chunk.ctypes.data, blocks, data.ctypes.data + ROOM_FOR_CARRY)
        if failed >= 0:
            raise _damaged(file, offset + blocks[failed, 0])
        unfinished = np.frombuffer(carry.result(), np.uint8)
        if len(unfinished) <= ROOM_FOR_CARRY:
            data = data[ROOM_FOR_CARRY - len(unfinished) :]
            data[: len(unfinished)] = unfinished
        else:
            data = np.concatenate([unfinished, data[ROOM_FOR_CARRY:]])
        addresses, used = find_records(data.ctypes.data, len(data))
        if used < 0:
            raise _damaged(file, offset)
    except BaseException as error:
        next_carry.set_exception(error)
        raise
    next_carry.set_result(data[used:].tobytes())
    return Batch(data, addresses, int(blocks[-1, 0]))


def _damaged(file: HtsFile, offset: int) -> InputError:
    return InputError(f"{file.name}: the file is damaged about {offset:,} bytes after its header. Copy it again.")


@kernel
def _find_blocks(address: int, size: int) -> tuple[Array, bool]:
    """The compressed and inflated offset of each whole block and of their end, and whether damage follows."""
    blocks = np.zeros((MOST_BLOCKS_PER_CHUNK + 1, 2), np.int64)
    count = 0
    while count < MOST_BLOCKS_PER_CHUNK and blocks[count, 0] + BLOCK_HEADER <= size:
        block = address + blocks[count, 0]
        length = u16_at(block + 16) + 1
        if u32_at(block) != GZIP_WITH_EXTRA or u32_at(block + 12) != BGZF_EXTRA or length < BLOCK_HEADER + BLOCK_FOOTER:
            return blocks[: count + 1], True
        if blocks[count, 0] + length > size:
            break
        inflated = u32_at(block + length - 4)
        if inflated > LARGEST_BLOCK:
            return blocks[: count + 1], True
        blocks[count + 1, 0] = blocks[count, 0] + length
        blocks[count + 1, 1] = blocks[count, 1] + inflated
        count += 1
    return blocks[: count + 1], False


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
