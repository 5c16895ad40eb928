"""Batches of records from any alignment file, by the quickest way that it allows."""

import threading
from collections.abc import Callable, Iterator
from contextlib import ExitStack, closing, contextmanager
from functools import partial

import numpy as np

from cnvlet.shared.arrays import Array
from cnvlet.shared.jit import helper, kernel
from cnvlet.shared.reads import record as bam
from cnvlet.shared.reads.bgzf import find_records, impossible_length, inflated_batches
from cnvlet.shared.reads.htslib import END_OF_FILE, Fields, HtsFile
from cnvlet.shared.reads.index import INDEX_STEP, index_for
from cnvlet.shared.reads.limits import LARGEST_RECORD, LONGEST_CONTIG
from cnvlet.shared.reads.native import HTSLIB, c_function, copy_bytes, i32_at, i64_at, u8_at, u16_at, u32_at
from cnvlet.shared.reads.record import NAME, Batch

type Loaders = Iterator[Callable[[], Batch]]
# Contig, start, end, and the earliest start of a read that no query before it has given.
type Query = tuple[int, int, int, int]

RECORDS_PER_BATCH = 20_000
TYPICAL_RECORD_BYTES = 512
# For reads so long that a usual number of them would fill the memory.
BYTES_PER_BATCH, CRAM_BYTES_PER_BATCH, ANY_SIZE = 32 << 20, 4 << 20, 1 << 62
BASES_PER_QUERY = 1 << 17
# Each query decodes a block or a container anew, which costs about as much as reading this much in order.
BYTES_PER_QUERY = {"BAM": 1 << 15, "CRAM": 1 << 18}
FEW_QUERIES = 100
TOO_LARGE = -100  # Beside htslib's own statuses.
LONG_CIGAR_OVERHEAD = 16  # Two operations in its place, and the tag's name, types and count.

_read_next = c_function(HTSLIB, "sam_read1", True, 3)
_read_next_in_query = c_function(HTSLIB, "hts_itr_next", True, 4)


@contextmanager
def open_batches(file: HtsFile, fields: Fields, windows: Array | None, index: str | None) -> Iterator[Loaders]:
    """Loaders that between them hold, in order, every record that overlaps `windows` (contig, start, end)."""
    file.decode_only(fields, file.header)
    with ExitStack() as handles:
        queries = [] if windows is None else _queries(windows)
        is_quicker = len(queries) <= max(FEW_QUERIES, (file.size or 0) / BYTES_PER_QUERY.get(file.format, 1))
        if windows is not None and is_quicker and (index := index_for(file, windows, index)):
            yield _queried_batches(_handles(file, fields, index, handles), queries)
        elif file.blocks:
            yield inflated_batches(file.blocks)
        elif file.format == "CRAM" and file.size:
            yield _container_batches(file, _handles(file, fields, None, handles))
        else:
            # Without htslib's threads, which take a CRAM cut between containers for a whole one.
            yield _streamed_batches(file)


def _handles(file: HtsFile, fields: Fields, index: str | None, opened: ExitStack) -> Callable[[], HtsFile]:
    """Gives each thread a handle of its own."""
    per_thread = threading.local()

    def own_handle() -> HtsFile:
        if not hasattr(per_thread, "file"):
            own = opened.enter_context(closing(HtsFile(file.path, file.reference)))
            own.decode_only(fields, file.header)
            if index and not own.load_index(index):
                raise own.undecodable()
            per_thread.file = own
        handle: HtsFile = per_thread.file
        return handle

    return own_handle


def _streamed_batches(file: HtsFile) -> Loaders:
    yield from _batches_to_end(file)
    file.require_clean_end()


def _queried_batches(own_handle: Callable[[], HtsFile], queries: list[Query]) -> Loaders:
    def load(some: list[Query]) -> Batch:
        file, parts = own_handle(), []
        for contig, start, end, earliest_start in some:
            with file.query(contig, start, end) as query:
                parts += [loader().data.copy() for loader in _batches_to_end(file, query, earliest_start)]
        data = np.concatenate(parts)
        return Batch(data, find_records(data.ctypes.data, len(data))[0])

    first = bases = 0
    for stop, (_, start, end, _) in enumerate(queries, 1):
        bases += end - start + INDEX_STEP
        if bases >= BASES_PER_QUERY or stop == len(queries):
            yield partial(load, queries[first:stop])
            first, bases = stop, 0


def _queries(windows: Array) -> list[Query]:
    queries: list[Query] = []
    last_contig, last_end = -1, 0
    for contig, start, end in _joined(windows.tolist()):
        for first in range(start, end, BASES_PER_QUERY):
            stop = min(first + BASES_PER_QUERY, end)
            # A read that began before the last query's end has been seen there.
            queries.append((contig, first, stop, last_end if contig == last_contig else -1))
            last_contig, last_end = contig, stop
    return queries


def _joined(windows: list[list[int]]) -> list[list[int]]:
    """Windows that share a step of the index are read in one go."""
    joined: list[list[int]] = []
    for window in windows:
        if joined and joined[-1][0] == window[0] and joined[-1][2] // INDEX_STEP == window[1] // INDEX_STEP:
            joined[-1][2] = window[2]
        else:
            joined.append(window)
    return joined


def _batches_to_end(file: HtsFile, query: int = 0, earliest_start: int = -1) -> Loaders:
    finished = False
    while not finished:
        batch, finished = _read_batch(file, RECORDS_PER_BATCH, BYTES_PER_BATCH, query, earliest_start)
        yield batch.itself


def _container_batches(file: HtsFile, own_handle: Callable[[], HtsFile]) -> Loaders:
    """CRAM containers decode independently, so each thread takes some."""

    def load(offset: int, size: int, records: int) -> Batch:
        own_handle().check_containers(offset, offset + size)
        own_handle().seek_container(offset)
        batch, _ = _read_batch(own_handle(), records, ANY_SIZE)
        if len(batch.addresses) != records:
            raise file.undecodable()
        return Batch(batch.data, batch.addresses, size)

    first = records = 0
    for offset, count in file.containers():
        if records >= RECORDS_PER_BATCH or (records and offset - first >= CRAM_BYTES_PER_BATCH):
            yield partial(load, first, offset - first, records)
            records = 0
        first = first if records else offset
        records += count
    if records:
        yield partial(load, first, (file.size or first) - first, records)


def _read_batch(
    file: HtsFile, records: int, most_bytes: int, query: int = 0, earliest_start: int = -1
) -> tuple[Batch, bool]:
    bgzf = file.stream if file.blocks else 0
    data, status = _read_records(
        file.handle, file.hts_header, bgzf, query, file.record, records, most_bytes, earliest_start
    )
    if status < END_OF_FILE:
        raise impossible_length(file.name) if status == TOO_LARGE else file.undecodable()
    return Batch(data, find_records(data.ctypes.data, len(data))[0]), status == END_OF_FILE


@kernel
def _read_records(
    file: int, header: int, bgzf: int, query: int, record: int, wanted: int, most_bytes: int, earliest_start: int
) -> tuple[Array, int]:
    """Have htslib decode records, and lay each `bam1_t` out as it would be in a BAM file."""
    data = np.empty(min(wanted, 4 * RECORDS_PER_BATCH) * TYPICAL_RECORD_BYTES, np.uint8)
    words = np.empty(NAME // 4, np.int32)
    used = status = 0
    while wanted and used < most_bytes:
        status = _read_next_in_query(bgzf, query, record, file) if query else _read_next(file, header, record)
        if status < 0:
            break
        if query and i64_at(record) < earliest_start:
            continue
        padded_name, operations, bases = u16_at(record + 18), u32_at(record + 20), i32_at(record + 24)
        name, variable, size = padded_name - u8_at(record + 15), i64_at(record + 56), i32_at(record + 64)
        is_long = operations > bam.MOST_OPERATIONS
        length = NAME + name + size - padded_name + LONG_CIGAR_OVERHEAD * is_long
        if length > LARGEST_RECORD or name > 0xFF:
            return data[:0], TOO_LARGE
        if used + length > len(data):
            larger = np.empty(2 * (used + length), np.uint8)
            copy_bytes(larger.ctypes.data, data.ctypes.data, used)
            data = larger
        words[0], words[1], words[2] = length - 4, i32_at(record + 8), _narrowed(i64_at(record))
        words[3] = name | u8_at(record + 14) << 8
        words[4] = (2 if is_long else operations) | u16_at(record + 16) << 16
        words[5], words[6] = bases, i32_at(record + 28)
        words[7], words[8] = _narrowed(i64_at(record + 32)), _narrowed(i64_at(record + 40))
        target = _append(data.ctypes.data + used, words.ctypes.data, NAME)
        target, cigar = _append(target, variable, name), variable + padded_name
        if is_long:
            _append_with_long_cigar(target, cigar, operations, bases, variable + size, words)
        else:
            _append(target, cigar, size - padded_name)
        used += length
        wanted -= 1
    return data[:used], status


@helper
def _narrowed(position: int) -> int:
    """SAM's 64 bits in BAM's 32. What lay past every contig still does."""
    return max(min(position, LONGEST_CONTIG), -LONGEST_CONTIG)


@helper
def _append(target: int, source: int, size: int) -> int:
    copy_bytes(np.int64(target), np.int64(source), size)  # type: ignore[arg-type]
    return int(np.int64(target) + size)


@helper
def _append_with_long_cigar(target: int, cigar: int, operations: int, bases: int, end: int, words: Array) -> None:
    """A record's fields from its CIGAR on, with that moved to the CG tag."""
    sequence, sequence_size = cigar + 4 * operations, (bases + 1) // 2 + bases
    words[0], words[1] = bases << 4 | bam.SOFT_CLIP, bam.SKIP
    target = _append(_append(target, words.ctypes.data, 8), sequence, sequence_size)
    words[0], words[1] = bam.LONG_CIGAR_TAG | ord("I") << 24, operations
    target = _append(_append(target, words.ctypes.data, 8), cigar, 4 * operations)
    _append(target, sequence + sequence_size, end - sequence - sequence_size)
