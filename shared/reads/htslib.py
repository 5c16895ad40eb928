"""An open BAM, CRAM or SAM file, through the htslib inside pysam.

pysam's own classes make a Python object of every read and hide the handles that compiled loops need.
"""

import ctypes
import os
import stat
from collections.abc import Iterator
from contextlib import contextmanager
from ctypes import c_char_p, c_int, c_int64, c_size_t, c_ssize_t, c_void_p
from enum import IntFlag
from typing import Any

from cnvlet.shared.arrays import Array
from cnvlet.shared.errors import InputError
from cnvlet.shared.formats.inputs import display_name
from cnvlet.shared.genome.reference import Reference
from cnvlet.shared.reads.native import HTSLIB

_FORMATS = {3: "SAM", 4: "BAM", 6: "CRAM"}
_BGZF_COMPRESSION = 2
_CRAM_DECODE_MD, _CRAM_REQUIRED_FIELDS = 0, 18
_CRAM_CLEAN_END = 1
_NO_END_MARKER = 0
_SILENT_IF_NO_INDEX = 2


class Fields(IntFlag):
    """The parts of a CRAM record to decode. Base qualities, the costliest, are never needed."""

    PLACEMENT = 0x1FE
    READ_GROUP = 0x1000
    BASES = 0x200
    NAME_BASES_AND_TAGS = 0x1 | 0x200 | 0x800


class _Format(ctypes.Structure):
    _fields_ = (("category", c_int), ("format", c_int), ("version", c_int), ("compression", c_int))


class _File(ctypes.Structure):
    _fields_ = (("flags", c_int), ("line_number", c_int64), ("line_and_names", c_void_p * 5), ("stream", c_void_p))


class _Bgzf(ctypes.Structure):
    _fields_ = (("flags_and_cache", c_int * 2), ("length", c_int), ("packed_length", c_int), ("offset", c_int))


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
_read_inflated = _declare("bgzf_read", c_ssize_t, c_void_p, c_void_p, c_size_t)
_read_raw = _declare("bgzf_raw_read", c_ssize_t, c_void_p, c_void_p, c_size_t)
_load_index = _declare("sam_index_load3", c_void_p, c_void_p, c_char_p, c_char_p, c_int)
_free_index = _declare("hts_idx_destroy", None, c_void_p)
_query = _declare("sam_itr_queryi", c_void_p, c_void_p, c_int, c_int64, c_int64)
_free_query = _declare("hts_itr_destroy", None, c_void_p)
_cram_header = _declare("cram_fd_get_header", c_void_p, c_void_p)
_remove_tag = _declare("sam_hdr_remove_tag_id", c_int, c_void_p, c_char_p, c_char_p, c_char_p, c_char_p)
_cram_end = _declare("cram_eof", c_int, c_void_p)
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
        self.header: int = 0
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
        self.is_bgzf = found.compression == _BGZF_COMPRESSION
        self.stream: int = _File.from_address(self.handle).stream
        if _check_end(self.handle) == _NO_END_MARKER:
            raise self.cut_short()
        if self.format == "CRAM" and self.reference:
            _set_reference(self.handle, os.fsencode(self.reference.indexed_path))
        self.header = _read_header(self.handle) or 0
        if not self.header:
            raise InputError(f"{self.name}: its header is damaged or cut short. Copy or make the file again.")

    def close(self) -> None:
        for free, pointer in (
            (_free_index, self._index),
            (_free_header, self.header),
            (_free_record, self.record),
            (_close, self.handle),
        ):
            if pointer:
                free(pointer)
        self._index = self.header = self.record = self.handle = 0

    def header_text(self) -> str:
        text: bytes = _header_text(self.header) or b""
        return text.decode(errors="replace")

    def contigs(self) -> dict[str, int]:
        return {
            _contig_name(self.header, number).decode(errors="replace"): _contig_length(self.header, number)
            for number in range(_contig_count(self.header))
        }

    def decode_only(self, fields: Fields) -> None:
        if self.format != "CRAM":
            return
        _set_option(self.handle, _CRAM_REQUIRED_FIELDS, c_int(fields))
        _set_option(self.handle, _CRAM_DECODE_MD, c_int(0))
        # For a contig that our FASTA lacks, htslib would open, and index, whatever file the header names.
        for contig in self.contigs():
            if self.reference is None or contig not in self.reference.contigs:
                _remove_tag(_cram_header(self.stream), b"SQ", b"SN", contig.encode(), b"UR")

    def cut_short(self) -> InputError:
        return InputError(f"{self.name}: the file is truncated (its end-of-file marker is missing). Copy it again.")

    def undecodable(self) -> InputError:
        if self.format == "SAM":
            line = _File.from_address(self.handle).line_number
            return InputError(f"{self.name}, line {line}: this is not a valid SAM record. Make the file again.")
        if self.format == "BAM":
            return InputError(f"{self.name}: the file is damaged or its index is out of date. Copy and index it again.")
        if self.reference is None:
            return InputError(f"{self.name}: this CRAM is damaged or needs its reference. Give the FASTA with -r.")
        return InputError(
            f"{self.name}: this CRAM is damaged, or {self.reference.path} is the wrong reference for it. "
            "Give the FASTA that it was written with, with all its contigs under the same names."
        )

    def require_clean_end(self) -> None:
        if self.format == "CRAM" and _cram_end(self.stream) != _CRAM_CLEAN_END:
            raise self.cut_short()

    def rest_of_block(self) -> bytes:
        """The records that share a BGZF block with the end of the header."""
        block = _Bgzf.from_address(self.stream)
        rest = ctypes.create_string_buffer(block.length - block.offset)
        _read_inflated(self.stream, rest, len(rest))
        return rest.raw

    def read_compressed(self, buffer: Array) -> int:
        size: int = _read_raw(self.stream, buffer.ctypes.data, len(buffer))
        if size < 0:
            raise InputError(f"{self.name}: reading failed. Check the disk or the program that feeds the pipe.")
        return size

    def containers(self) -> Iterator[tuple[int, int]]:
        """The offset and record count of each CRAM container, found by hopping over them."""
        file = _cram_file(self.stream)
        offset = _seek(file, 0, os.SEEK_CUR)
        while container := _read_container(self.stream):
            length, records = _container_length(container), _container_records(container)
            _free_container(container)
            if length < 0 or records < 0:
                break
            if records:
                yield offset, records
            offset = _seek(file, length, os.SEEK_CUR)
        if offset != self.size:
            raise InputError(f"{self.name}: the file is damaged near byte {offset:,}. Copy it again.")

    def seek_container(self, offset: int) -> None:
        if _cram_seek(self.stream, offset, os.SEEK_SET):
            raise self.undecodable()

    def load_index(self, path: str) -> None:
        self._index = _load_index(self.handle, self._location, os.fsencode(os.path.abspath(path)), _SILENT_IF_NO_INDEX)
        if not self._index:
            raise InputError(f"{path}: this is no readable index of {self.name}. Make it again with `samtools index`.")

    @contextmanager
    def query(self, contig: int, start: int, end: int) -> Iterator[int]:
        iterator = _query(self._index, contig, start, end)
        if not iterator:
            raise self.undecodable()
        try:
            yield iterator
        finally:
            _free_query(iterator)
