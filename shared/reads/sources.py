"""Batches of records from any alignment file, by the quickest way that it allows."""

import os
import threading
from collections.abc import Callable, Iterator
from contextlib import ExitStack, closing, contextmanager
from functools import partial
from typing import TypeAlias

import numpy as np

from cnvlet.shared.arrays import Array
from cnvlet.shared.jit import kernel
from cnvlet.shared.reads.bgzf import find_records, inflated_batches
from cnvlet.shared.reads.htslib import Fields, HtsFile
from cnvlet.shared.reads.native import HTSLIB, c_function, copy_bytes, i32_at, i64_at, u8_at, u16_at, u32_at
from cnvlet.shared.reads.record import NAME, Batch

Loaders: TypeAlias = Iterator[Callable[[], Batch]]

RECORDS_PER_BATCH = 20_000
TYPICAL_RECORD_BYTES = 512
# Past this share of the genome, reading everything on the fast path beats jumping through the index.
MOST_WORTH_INDEXING = 0.25
INDEX_STEP, BASES_PER_QUERY = 1 << 14, 1 << 17
END_OF_FILE = -1

_read_next = c_function(HTSLIB, "sam_read1", True, 3)
_read_next_in_query = c_function(HTSLIB, "hts_itr_next", True, 4)


@contextmanager
def open_batches(file: HtsFile, fields: Fields, windows: Array | None, index: str | None) -> Iterator[Loaders]:
    """Loaders that between them hold, in order, every record that overlaps `windows` (contig, start, end)."""
    file.decode_only(fields)
    with ExitStack() as handles:
        if windows is not None and is_worth_indexing(file, windows, index):
            yield _queried_batches(_handles(file, fields, index or _fresh_index(file), handles), windows)
        elif file.format == "BAM" and file.is_bgzf:
            yield inflated_batches(file)
        elif file.format == "CRAM" and file.size:
            yield _container_batches(file, _handles(file, fields, None, handles))
        else:
            # Without htslib's threads, which take a CRAM cut between containers for a whole one.
            yield _streamed_batches(file)


def is_worth_indexing(file: HtsFile, windows: Array, index: str | None) -> bool:
    is_small = np.sum(windows[:, 2] - windows[:, 1]) < MOST_WORTH_INDEXING * sum(file.contigs().values())
    return bool(is_small and file.size and (index or _fresh_index(file)))


def _handles(file: HtsFile, fields: Fields, index: str | None, opened: ExitStack) -> Callable[[], HtsFile]:
    """Gives each thread a handle of its own."""
    per_thread = threading.local()

    def own_handle() -> HtsFile:
        if not hasattr(per_thread, "file"):
            own = opened.enter_context(closing(HtsFile(file.path, file.reference)))
            own.decode_only(fields)
            if index:
                own.load_index(index)
            per_thread.file = own
        handle: HtsFile = per_thread.file
        return handle

    return own_handle


def _fresh_index(file: HtsFile) -> str | None:
    """An index older than its file may miss reads, and a full pass can do without it."""
    suffixes = {"BAM": (".csi", ".bai"), "CRAM": (".crai",)}.get(file.format, ()) if file.size else ()
    for stem in (file.path, os.path.splitext(file.path)[0]):
        for index in (stem + suffix for suffix in suffixes):
            if os.path.exists(index) and os.path.getmtime(index) >= os.path.getmtime(file.path):
                return index
    return None


def _streamed_batches(file: HtsFile) -> Loaders:
    yield from _batches_to_end(file)
    file.require_clean_end()


def _queried_batches(own_handle: Callable[[], HtsFile], windows: Array) -> Loaders:
    def load(queries: list[tuple[int, int, int, int]]) -> Batch:
        file, parts = own_handle(), []
        for contig, start, end, earliest_start in queries:
            with file.query(contig, start, end) as query:
                parts += [loader().data.copy() for loader in _batches_to_end(file, query, earliest_start)]
        data = np.concatenate(parts)
        return Batch(data, find_records(data.ctypes.data, len(data))[0])

    queries: list[tuple[int, int, int, int]] = []
    last_contig, last_end, bases = -1, 0, 0
    for contig, start, end in _joined(windows.tolist()):
        for first in range(start, end, BASES_PER_QUERY):
            stop = min(first + BASES_PER_QUERY, end)
            # A read that began before the last query's end has been seen there.
            queries.append((contig, first, stop, last_end if contig == last_contig else -1))
            last_contig, last_end, bases = contig, stop, bases + stop - first + INDEX_STEP
            if bases >= BASES_PER_QUERY:
                yield partial(load, queries)
                queries, bases = [], 0
    if queries:
        yield partial(load, queries)


def _joined(windows: list[list[int]]) -> list[list[int]]:
    """The index leads only to the start of a step, so windows that share one are read in one go."""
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
        batch, finished = _read_batch(file, RECORDS_PER_BATCH, query, earliest_start)
        yield batch.itself


def _container_batches(file: HtsFile, own_handle: Callable[[], HtsFile]) -> Loaders:
    """CRAM containers decode independently, so each thread takes some."""

    def load(offset: int, size: int, records: int) -> Batch:
        own_handle().seek_container(offset)
        batch, _ = _read_batch(own_handle(), records)
        if len(batch.addresses) != records:
            raise file.undecodable()
        return Batch(batch.data, batch.addresses, size)

    first = records = 0
    for offset, count in file.containers():
        if records >= RECORDS_PER_BATCH:
            yield partial(load, first, offset - first, records)
            records = 0
        first = first if records else offset
        records += count
    if records:
        yield partial(load, first, (file.size or first) - first, records)


def _read_batch(file: HtsFile, records: int, query: int = 0, earliest_start: int = -1) -> tuple[Batch, bool]:
    bgzf = file.stream if file.is_bgzf else 0
    data, status = _read_records(file.handle, file.header, bgzf, query, file.record, records, earliest_start)
    if status < END_OF_FILE:
        raise file.undecodable()
    addresses, used = find_records(data.ctypes.data, len(data))
    if used < 0:
        raise file.undecodable()
    return Batch(data, addresses), status == END_OF_FILE


@kernel
def _read_records(
    file: int, header: int, bgzf: int, query: int, record: int, wanted: int, earliest_start: int
) -> tuple[Array, int]:
    """Have htslib decode records, and lay each `bam1_t` out as it would be in a BAM file."""
    data = np.empty(min(wanted, 4 * RECORDS_PER_BATCH) * TYPICAL_RECORD_BYTES, np.uint8)
    fixed = np.empty(NAME // 4, np.int32)
    used = status = 0
    while wanted:
        status = _read_next_in_query(bgzf, query, record, file) if query else _read_next(file, header, record)
        if status < 0:
            break
        if i64_at(record) < earliest_start:
            continue
        name_length, operations = u16_at(record + 18), u32_at(record + 20)
        padding, variable, size = u8_at(record + 15), i64_at(record + 56), i32_at(record + 64)
        if operations > 0xFFFF:
            return data[:0], END_OF_FILE - 1
        if used + NAME + size > len(data):
            larger = np.empty(2 * (used + NAME + size), np.uint8)
            copy_bytes(larger.ctypes.data, data.ctypes.data, used)
            data = larger
        fixed[0] = NAME - 4 + size - padding
        fixed[1], fixed[2] = i32_at(record + 8), i64_at(record)
        fixed[3] = name_length - padding | u8_at(record + 14) << 8
        fixed[4] = operations | u16_at(record + 16) << 16
        fixed[5], fixed[6] = i32_at(record + 24), i32_at(record + 28)
        fixed[7], fixed[8] = i64_at(record + 32), i64_at(record + 40)
        target = data.ctypes.data + used
        copy_bytes(target, fixed.ctypes.data, NAME)
        copy_bytes(target + NAME, variable, name_length - padding)
        copy_bytes(target + NAME + name_length - padding, variable + name_length, size - name_length)
        used += NAME + size - padding
        wanted -= 1
    return data[:used], status
