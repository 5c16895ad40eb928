"""Whether to read through an index. One that is not the file's own would lose reads without a sign."""

import gzip
import logging
import os
import re
import zlib
from contextlib import closing

import numpy as np

from cnvlet.shared.arrays import Array
from cnvlet.shared.errors import InputError
from cnvlet.shared.reads.htslib import Fields, HtsFile

log = logging.getLogger(__name__)

# Past this share of the genome, reading everything on the fast path beats jumping through the index.
MOST_WORTH_INDEXING = 0.5
INDEX_STEP = 1 << 14  # An index leads no nearer than to the start of one.
_SUFFIXES = {"BAM": (".csi", ".bai"), "CRAM": (".crai",)}
# Contig, start, span, container's offset, slice's offset and size.
_SLICE_LINE = re.compile(rb"(-1|\d{1,9})\t-?\d{1,10}\t-?\d{1,10}\t(\d{1,18})\t\d{1,10}\t\d{1,10}\r?\n")
_LONGEST_SLICE_LINE = 100


def index_for(file: HtsFile, windows: Array, named: str | None) -> str | None:
    """The index through which to read `windows` (contig, start, end); None if the whole file should be read."""
    is_small = _bases_read(windows) < MOST_WORTH_INDEXING * sum(file.header.contigs.values())
    can_seek = file.size and (file.blocks or file.format == "CRAM")
    if not is_small or not can_seek or not (index := named or _index_beside(file)):
        return None
    with closing(HtsFile(file.path, file.reference)) as own:
        own.decode_only(Fields.PLACEMENT, file.header)
        fits = (_fits_bam if file.blocks else _fits_cram)(own, index, len(file.header.contigs))
    if fits is False:
        problem = f"{index}: this index is damaged, out of date or of another file than {file.name}"
        if named:
            raise InputError(f"{problem}. Make it again with `samtools index`, or leave out --index.")
        log.warning("%s, so all reads are read; `samtools index` makes a new one", problem)
    return index if fits else None


def _bases_read(windows: Array) -> int:
    contig, start, end = windows.T
    reached = np.where(np.diff(contig, prepend=-1) == 0, np.roll(end, 1), 0)
    return int(np.sum(end - np.maximum(start - start % INDEX_STEP, reached)))


def _index_beside(file: HtsFile) -> str | None:
    """An index older than its file may miss reads, and a full pass can do without it."""
    for stem in (file.path, os.path.splitext(file.path)[0]):
        for index in (stem + suffix for suffix in _SUFFIXES[file.format]):
            if os.path.isfile(index) and os.path.getmtime(index) >= os.path.getmtime(file.path):
                return index
    return None


def _fits_bam(file: HtsFile, index: str, contigs: int) -> bool | None:
    """The placed reads must end just where the index says. None if it does not say, which is optional."""
    if not file.load_index(index) or file.indexed_contigs() != contigs:
        return False
    end = file.indexed_end()
    return file.seek_record(end) and file.is_past_placed_reads() if end else None


def _fits_cram(file: HtsFile, index: str, contigs: int) -> bool:
    """The index must begin at the first container, and end at the last with placed reads or later."""
    offsets = _indexed_containers(index, contigs)
    try:
        if not offsets or next(file.containers(), (0, 0))[0] != min(offsets):
            return False
        file.seek_container(max(offsets))
        last = list(file.containers())
        if len(last) > 1:
            file.seek_container(last[1][0])
            return file.is_past_placed_reads()
    except InputError:
        return False
    return len(last) == 1


def _indexed_containers(index: str, contigs: int) -> set[int]:
    """Their offsets; none if a line is faulty, since htslib would take it on trust."""
    offsets = set()
    try:
        with gzip.open(index) as lines:
            while line := lines.readline(_LONGEST_SLICE_LINE):
                if not (fields := _SLICE_LINE.fullmatch(line)) or int(fields[1]) >= contigs:
                    return set()
                offsets.add(int(fields[2]))
    except gzip.BadGzipFile, EOFError, zlib.error:
        return set()
    return offsets
