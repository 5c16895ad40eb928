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
END_OF_FILE = -1

_read_next = c_function(HTSLIB, "sam_read1", True, 3)
_read_next_in_query = c_function(HTSLIB, "hts_itr_next", True, 4)


@contextmanager
def open_batches(file: HtsFile, fields: Fields, windows: Array | None, index: str | None) -> Iterator[Loaders]:
    """Loaders that between them hold, in order, every record that overlaps `windows` (contig, start, end)."""
    file.decode_only(fields)
    index = index or _fresh_index(file)
    is_small = windows is not None and (
        np.sum(windows[:, 2] - windows[:, 1]) < MOST_WORTH_INDEXING * sum(file.contigs().values())
    )
    with ExitStack() as handles:
        if windows is not None and is_small and index and file.size:
            file.load_index(index)
            yield _queried_batches(file, windows)
        elif file.format == "BAM" and file.is_bgzf:
            yield inflated_batches(file)
        elif file.format == "CRAM" and file.size:
            yield _container_batches(file, fields, handles)
        else:
            # Without htslib's threads, which take a CRAM cut between containers for a whole one.
            yield _streamed_batches(file)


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


def _queried_batches(file: HtsFile, windows: Array) -> Loaders:
    last_contig, last_end = -1, 0
    for contig, start, end in windows.tolist():
        with file.query(contig, start, end) as query:
            # A read that began before the last window's end has been seen there.
            yield from _batches_to_end(file, query, last_end if contig == last_contig else -1)
        last_contig, last_end = contig, end


def _batches_to_end(file: HtsFile, query: int = 0, earliest_start: int = -1) -> Loaders:
    finished = False
    while not finished:
        batch, finished = _read_batch(file, RECORDS_PER_BATCH, query, earliest_start)
        yield batch.itself


def _container_batches(file: HtsFile, fields: Fields, handles: ExitStack) -> Loaders:
    """CRAM containers decode independently, so each thread takes some through a handle of its own."""
    per_thread = threading.local()

    def load(offset: int, size: int, records: int) -> Batch:
        if not hasattr(per_thread, "file"):
            per_thread.file = handles.enter_context(closing(HtsFile(file.path, file.reference)))
            per_thread.file.decode_only(fields)
        per_thread.file.seek_container(offset)
        batch, _ = _read_batch(per_thread.file, records)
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
