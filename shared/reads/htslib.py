"""An open BAM, CRAM or SAM file, through the htslib inside pysam.

pysam's own classes make a Python object of every read and hide the handles that compiled loops need.
"""

import ctypes
import os
import stat
from collections.abc import Iterator
from contextlib import contextmanager
from ctypes import c_char_p, c_int, c_int64, c_size_t, c_ssize_t, c_uint, c_uint64, c_void_p
from enum import IntFlag
from functools import cached_property
from typing import Any

import numpy as np

from cnvlet.shared.arrays import Array
from cnvlet.shared.errors import InputError
from cnvlet.shared.formats.inputs import damaged_near, display_name, no_end_marker
from cnvlet.shared.genome.reference import Reference
from cnvlet.shared.reads.bgzf import BlockReader
from cnvlet.shared.reads.cram_checksums import check_containers
from cnvlet.shared.reads.file_header import (
    FileHeader,
    checked_header,
    damaged_header,
    parse_bam_header,
    require_few_contigs,
)
from cnvlet.shared.reads.native import HTSLIB

_FORMATS = {3: "SAM", 4: "BAM", 6: "CRAM"}
_UNCOMPRESSED, _BGZF_COMPRESSION = 0, 2
_BGZF_LACKS_END_MARKER = 1 << 18
_CRAM_DECODE_MD, _CRAM_NAME_PREFIX, _CRAM_REQUIRED_FIELDS = 0, 1, 18
_CRAM_CLEAN_END = 1
_CRAM_WITH_CHECKSUMS = 3
_NO_END_MARKER = 0
_SILENT_IF_NO_INDEX = 2
_UNPLACED_READS = -2
END_OF_FILE = -1


class Fields(IntFlag):
    """The parts of a CRAM record to decode. Base qualities, the costliest, are never needed."""

    PLACEMENT = 0x3E
    MATE = 0x1C0  # With these, htslib asks for the reference of any slice that holds several contigs.
    READ_GROUP = 0x1000
    BASES = 0x200
    NAME_BASES_AND_TAGS = 0x1 | 0x200 | 0x800


class _Format(ctypes.Structure):
    _fields_ = (("category", c_int), ("format", c_int), ("version", c_int), ("compression", c_int))


class _File(ctypes.Structure):
    _fields_ = (("flags", c_int), ("line_number", c_int64), ("line_and_names", c_void_p * 5), ("stream", c_void_p))


class _Record(ctypes.Structure):
    _fields_ = (("start", c_int64), ("contig", c_int))


class _Query(ctypes.Structure):
    _fields_ = (("flags_and_counts", c_int * 5), ("region_and_progress", c_int64 * 7), ("offset", c_uint64))


def _declare(name: str, result: Any, *arguments: Any) -> Any:
    function = HTSLIB[name]
    function.restype, function.argtypes = result, arguments
    return function


_open = _declare("hts_open", c_void_p, c_char_p, c_char_p)
_close = _declare("hts_close", c_int, c_void_p)
_get_format = _declare("hts_get_format", ctypes.POINTER(_Format), c_void_p)
_check_end = _declare("hts_check_EOF", c_int, c_void_p)
_set_option = _declare("hts_set_opt", c_int, c_void_p, c_int)
_set_reference = _declare("hts_set_fai_filename", c_int, c_void_p, c_char_p)
_read_header = _declare("sam_hdr_read", c_void_p, c_void_p)
_free_header = _declare("sam_hdr_destroy", None, c_void_p)
_header_text = _declare("sam_hdr_str", c_char_p, c_void_p)
_contig_count = _declare("sam_hdr_nref", c_int, c_void_p)
_contig_name = _declare("sam_hdr_tid2name", c_char_p, c_void_p, c_int)
_contig_length = _declare("sam_hdr_tid2len", c_int64, c_void_p, c_int)
_new_record = _declare("bam_init1", c_void_p)
_free_record = _declare("bam_destroy1", None, c_void_p)
_read_record = _declare("sam_read1", c_int, c_void_p, c_void_p, c_void_p)
_seek_virtual = _declare("bgzf_seek", c_int64, c_void_p, c_int64, c_int)
_read_inflated = _declare("bgzf_read", c_ssize_t, c_void_p, c_void_p, c_size_t)
_read_raw = _declare("bgzf_raw_read", c_ssize_t, c_void_p, c_void_p, c_size_t)
_load_index = _declare("sam_index_load3", c_void_p, c_void_p, c_char_p, c_char_p, c_int)
_free_index = _declare("hts_idx_destroy", None, c_void_p)
_indexed_contigs = _declare("hts_idx_nseq", c_int, c_void_p)
_query = _declare("sam_itr_queryi", c_void_p, c_void_p, c_int, c_int64, c_int64)
_free_query = _declare("hts_itr_destroy", None, c_void_p)
_cram_header = _declare("cram_fd_get_header", c_void_p, c_void_p)
_remove_tag = _declare("sam_hdr_remove_tag_id", c_int, c_void_p, c_char_p, c_char_p, c_char_p, c_char_p)
_cram_end = _declare("cram_eof", c_int, c_void_p)
_cram_version = _declare("cram_major_vers", c_int, c_void_p)
_cram_seek = _declare("cram_seek", c_int, c_void_p, c_int64, c_int)
_cram_file = _declare("cram_fd_get_fp", c_void_p, c_void_p)
_seek = _declare("hseek", c_int64, c_void_p, c_int64, c_int)
_read_container = _declare("cram_read_container", c_void_p, c_void_p)
_free_container = _declare("cram_free_container", None, c_void_p)
_container_length = _declare("cram_container_get_length", c_int, c_void_p)
_container_records = _declare("cram_container_get_num_records", c_int, c_void_p)


class HtsFile:
    """One handle, for one thread at a time."""

    def __init__(self, path: str, reference: Reference | None = None) -> None:
        self.path, self.name, self.reference = path, display_name(path), reference
        status = os.fstat(0) if path == "-" else os.stat(path)
        self.size = status.st_size if path != "-" and stat.S_ISREG(status.st_mode) else None
        # htslib would look for a CRAM's reference wherever these point, which may be a server.
        os.environ["REF_PATH"] = os.environ["REF_CACHE"] = os.devnull
        HTSLIB.hts_set_log_level(0)
        self.hts_header: int = 0  # A BAM has none, since its records need none.
        self._index: int = 0
        self.record: int = _new_record()
        # An absolute path is never taken for a URL.
        self._location = b"-" if path == "-" else os.fsencode(os.path.abspath(path))
        self.handle: int = _open(self._location, b"r") or 0
        try:
            self._start_reading()
        except BaseException:
            self.close()
            raise

    def _start_reading(self) -> None:
        found = _get_format(self.handle).contents if self.handle else _Format()
        if found.format not in _FORMATS:
            raise InputError(f"{self.name}: this is not a readable BAM, CRAM or SAM file. Give aligned reads.")
        self.format = _FORMATS[found.format]
        self.stream: int = _File.from_address(self.handle).stream
        self._compression = found.compression
        self.blocks = None
        if _check_end(self.handle) == _NO_END_MARKER:
            raise no_end_marker(self.name)
        if self.format == "BAM":
            if found.compression != _UNCOMPRESSED:
                self.blocks = BlockReader(self.name, self._read_compressed)
            return
        if self.format == "CRAM" and self.reference:
            _set_reference(self.handle, os.fsencode(self.reference.indexed_path))
        self.hts_header = _read_header(self.handle) or 0
        if not self.hts_header:
            raise damaged_header(self.name)

    def close(self) -> None:
        for free, pointer in (
            (_free_index, self._index),
            (_free_header, self.hts_header),
            (_free_record, self.record),
            (_close, self.handle),
        ):
            if pointer:
                free(pointer)
        self._index = self.hts_header = self.record = self.handle = 0

    @cached_property
    def header(self) -> FileHeader:
        """A BAM's is read only now, so ask before reading on from the start."""
        if self.format == "BAM":
            return parse_bam_header(self.blocks.read if self.blocks else self._read_uncompressed, self.name)
        header = self.hts_header
        require_few_contigs(count := _contig_count(header), self.name)
        contigs = [(_contig_name(header, number), _contig_length(header, number)) for number in range(count)]
        return checked_header(_header_text(header) or b"", contigs, self.name)

    def decode_only(self, fields: Fields, header: FileHeader) -> None:
        if self.format != "CRAM":
            return
        _set_option(self.handle, _CRAM_REQUIRED_FIELDS, c_int(fields))
        _set_option(self.handle, _CRAM_DECODE_MD, c_int(0))
        # Reads stored without a name would otherwise be named after the file.
        _set_option(self.handle, _CRAM_NAME_PREFIX, c_char_p(b"cram"))
        # For a contig that our FASTA lacks, htslib would open, and index, whatever file the header names.
        if fields & (Fields.BASES | Fields.MATE):
            for contig in header.contigs.keys() - (self.reference.contigs if self.reference else ()):
                _remove_tag(_cram_header(self.stream), b"SQ", b"SN", contig.encode(), b"UR")

    def undecodable(self) -> InputError:
        if self.format == "SAM":
            line = _File.from_address(self.handle).line_number
            return InputError(f"{self.name}, line {line}: this is not a valid SAM record. Make the file again.")
        if self.format == "BAM":
            return InputError(
                f"{self.name}: the file is damaged or cut short, or its index is out of date. Copy and index it again."
            )
        if self.reference is None:
            return InputError(f"{self.name}: this CRAM is damaged or needs its reference. Give the FASTA with -r.")
        return InputError(
            f"{self.name}: this CRAM is damaged or cut short, or {self.reference.path} is the wrong reference for it. "
            "Give the FASTA that it was written with, with all its contigs under the same names."
        )

    def require_clean_end(self) -> None:
        """After the last record that htslib gives."""
        if self.format == "CRAM":
            if _cram_end(self.stream) != _CRAM_CLEAN_END:
                raise no_end_marker(self.name)
        elif self._compression == _BGZF_COMPRESSION:
            if c_uint.from_address(self.stream).value & _BGZF_LACKS_END_MARKER:
                raise no_end_marker(self.name)
        elif self.format == "SAM" and self._compression == _UNCOMPRESSED and self.size:
            with open(self.path, "rb") as text:
                if os.pread(text.fileno(), 1, self.size - 1) != b"\n":
                    raise InputError(f"{self.name}: the file is truncated (its last line has no end). Copy it again.")

    def _read_uncompressed(self, size: int) -> bytes:
        data = np.empty(size, np.uint8)
        return data[: max(_read_inflated(self.stream, data.ctypes.data, size), 0)].tobytes()

    def _read_compressed(self, buffer: Array) -> int:
        size: int = _read_raw(self.stream, buffer.ctypes.data, len(buffer))
        if size < 0:
            raise InputError(f"{self.name}: reading failed. Check the disk or the program that feeds the pipe.")
        return size

    def containers(self) -> Iterator[tuple[int, int]]:
        """The offset and record count of each CRAM container, found by hopping over them."""
        file = _cram_file(self.stream)
        offset = self._cram_offset()
        while container := _read_container(self.stream):
            length, records = _container_length(container), _container_records(container)
            _free_container(container)
            if length < 0 or records < 0:
                break
            if records:
                yield offset, records
            offset = _seek(file, length, os.SEEK_CUR)
        if offset != self.size:
            raise damaged_near(self.name, offset)

    def check_containers(self, start: int, stop: int) -> None:
        if _cram_version(self.stream) == _CRAM_WITH_CHECKSUMS:
            check_containers(self.path, self.name, start, stop)

    def _cram_offset(self) -> int:
        offset: int = _seek(_cram_file(self.stream), 0, os.SEEK_CUR)
        return offset

    def seek_container(self, offset: int) -> None:
        if _cram_seek(self.stream, offset, os.SEEK_SET):
            raise self.undecodable()

    def seek_record(self, virtual_offset: int) -> bool:
        return virtual_offset >> 16 <= (self.size or 0) and not _seek_virtual(self.stream, virtual_offset, os.SEEK_SET)

    def is_past_placed_reads(self) -> bool:
        """Whether an unplaced read comes next, or the end of the file."""
        status: int = _read_record(self.handle, self.hts_header, self.record)
        return status == END_OF_FILE or (status >= 0 and _Record.from_address(self.record).contig == -1)

    def load_index(self, path: str) -> bool:
        self._index = _load_index(self.handle, self._location, os.fsencode(os.path.abspath(path)), _SILENT_IF_NO_INDEX)
        return bool(self._index)

    def indexed_contigs(self) -> int:
        count: int = _indexed_contigs(self._index)
        return count

    def indexed_end(self) -> int:
        """The virtual offset at which a BAM's index has the placed reads end; 0 if it does not say."""
        if not (iterator := _query(self._index, _UNPLACED_READS, 0, 0)):
            return 0
        offset: int = _Query.from_address(iterator).offset
        _free_query(iterator)
        return offset

    @contextmanager
    def query(self, contig: int, start: int, end: int) -> Iterator[int]:
        iterator = _query(self._index, contig, start, end)
        if not iterator:
            raise self.undecodable()
        try:
            first = self._cram_offset() if self.format == "CRAM" else None
            yield iterator
            if first is not None:
                self.check_containers(first, self._cram_offset())
        finally:
            _free_query(iterator)
