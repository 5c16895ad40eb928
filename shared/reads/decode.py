"""From raw records to a compact array of the reads that count. Every format passes through here."""

from dataclasses import dataclass

import numpy as np

from cnvlet.shared.arrays import Array, Record
from cnvlet.shared.errors import InputError
from cnvlet.shared.jit import helper, kernel
from cnvlet.shared.reads import record as bam
from cnvlet.shared.reads.limits import LONGEST_READ
from cnvlet.shared.reads.native import i32_at, prefetch, u8_at, u16_at, u32_at
from cnvlet.shared.reads.record import Batch, cigar_of, find_tag, is_split_part, record_end, tags_address, text_hash
from cnvlet.shared.reads.sample import Sample

READ = np.dtype(
    [
        ("address", "i8"),
        ("contig", "i4"),
        ("start", "i4"),
        ("end", "i4"),
        ("middle", "i4"),  # Where the middle base lies, clipped or not. A read is counted there.
        ("length", "i4"),
        ("mate_start", "i4"),  # -1 unless the mate is on the same contig.
        ("insert", "i4"),  # Without its sign; 0 if unknown.
        ("left_clip", "i4"),
        ("right_clip", "i4"),
        ("flag", "u2"),
        ("library", "u2"),
        ("mapq", "u1"),
        ("longest_indel", "u1"),
        ("is_counted", "?"),  # If not, it is the lesser part of a split read, kept for its clip.
    ],
    align=True,
)
# The last three are of the counted reads.
TALLIES = ("primary", "unmapped", "duplicates", "counted", "bases", "spliced", "clipped")
PRIMARY, UNMAPPED, DUPLICATES, COUNTED, BASES, SPLICED, CLIPPED = range(len(TALLIES))
SOUND, UNSORTED, BAD_FIELDS, BAD_CIGAR, BAD_TAGS, OUTSIDE = range(6)
FAULTS = {
    BAD_FIELDS: "is damaged",
    BAD_CIGAR: "has a CIGAR that is invalid or does not fit its bases",
    BAD_TAGS: "has damaged tags",
    OUTSIDE: "lies outside its contig",
}
UNPLACED = 2**31 - 1
MAPQ_CAP = 60  # 255, for an unknown quality, counts as the best, as it does for samtools.


@dataclass(frozen=True)
class Decoded:
    batch: Batch
    reads: Array
    tallies: Array
    first_place: int  # Places order records: contig << 32 | start + 1.
    last_place: int


class Decoder:
    def __init__(self, source: str, sample: Sample, excluded_flags: int, windows: Array | None) -> None:
        self._source, self._sample, self._excluded_flags = source, sample, excluded_flags
        self._lengths = np.array(list(sample.contigs.values()), np.int64)
        groups = sorted((hash_text(group), library) for group, library in sample.library_of_group.items())
        self._groups = np.array(groups, np.int64).reshape(-1, 2)
        self._windows = np.empty((0, 2), np.int64) if windows is None else windows[:, :1] << 32 | windows[:, 1:]

    def decode(self, batch: Batch) -> Decoded:
        reads = np.empty(len(batch.addresses), READ)
        tallies, places = np.zeros(len(TALLIES), np.int64), np.zeros(3, np.int64)
        undeclared = len(self._sample.libraries) - 1
        count, status = _decode(
            batch.addresses, self._lengths, self._excluded_flags, self._windows, self._groups, undeclared,
            reads, tallies, places,
        )  # fmt: skip
        first, last, offending = places.tolist()
        if status == UNSORTED:
            raise self._unsorted(last, offending)
        if status != SOUND:
            which = f"the record after {self._describe(last)}" if last else "a record"
            if status != BAD_FIELDS:
                which = f"the read at {self._describe(offending)}"
            raise InputError(f"{self._source}: {which} {FAULTS[status]}. Make the file again.")
        return Decoded(batch, reads[:count], tallies, first, last)

    def follows(self, last_place: int, decoded: Decoded) -> int:
        """Check that a batch comes after the place where the one before ended, and return where it ends."""
        if not len(decoded.batch.addresses):
            return last_place
        if decoded.first_place < last_place:
            raise self._unsorted(last_place, decoded.first_place)
        return decoded.last_place

    def _unsorted(self, earlier_place: int, later_place: int) -> InputError:
        return InputError(
            f"{self._source}: the reads are not sorted by position ({self._describe(later_place)} comes after "
            f"{self._describe(earlier_place)}). Sort them with `samtools sort`."
        )

    def _describe(self, place: int) -> str:
        contig = place >> 32
        return (
            "an unplaced read" if contig == UNPLACED else f"{list(self._sample.contigs)[contig]}:{place & 0xFFFFFFFF}"
        )


def hash_text(text: str) -> int:
    return _hash_bytes(np.frombuffer(text.encode(), np.uint8))


@kernel
def _hash_bytes(text: Array) -> int:
    return text_hash(np.int64(text.ctypes.data), len(text))  # type: ignore[arg-type]


@kernel
def _decode(
    addresses: Array,
    lengths: Array,
    excluded_flags: int,
    windows: Array,
    groups: Array,
    undeclared: int,
    reads: Array,
    tallies: Array,
    places: Array,
) -> tuple[int, int]:
    count = window = 0
    for number in range(len(addresses)):
        record, coming = addresses[number], addresses[min(number + 12, len(addresses) - 1)]
        prefetch(coming)
        prefetch(coming + 64)
        contig, start, flag = i32_at(record + bam.CONTIG), i32_at(record + bam.START), u16_at(record + bam.FLAG)
        mate_contig, mate_start = i32_at(record + bam.MATE_CONTIG), i32_at(record + bam.MATE_START)
        if tags_address(record) > record_end(record) or not u8_at(record + bam.NAME_LENGTH):
            return count, BAD_FIELDS
        if not -1 <= contig < len(lengths) or not -1 <= mate_contig < len(lengths) or start < -1:
            return count, BAD_FIELDS
        places[2] = place = UNPLACED << 32 if contig < 0 else contig << 32 | start + 1
        if place < places[1]:
            return count, UNSORTED
        if number == 0:
            places[0] = place

        read = reads[count]
        # htslib's SAM parser also takes a read without a CIGAR as unmapped.
        is_mapped = not flag & bam.UNMAPPED and contig >= 0 and start >= 0 and u16_at(record + bam.CIGAR_LENGTH) > 0
        end, is_spliced = start + 1, False
        if is_mapped:
            end, is_spliced = _measure(record, start, lengths[contig], read)
            if end < 0:
                return count, BAD_CIGAR
            if start >= lengths[contig] or end > UNPLACED:
                return count, OUTSIDE
        places[1] = place
        if len(windows):
            while window < len(windows) and windows[window, 1] < place:
                window += 1
            if window == len(windows) or windows[window, 0] >= contig << 32 | end:
                continue
        if not flag & bam.NOT_PRIMARY:
            tallies[PRIMARY] += 1
            tallies[UNMAPPED] += not is_mapped
            tallies[DUPLICATES] += is_mapped and flag & bam.DUPLICATE != 0
        if not is_mapped:
            continue
        read["is_counted"] = not flag & excluded_flags
        if flag & excluded_flags & ~bam.NOT_PRIMARY:
            continue
        is_clipped = read["left_clip"] + read["right_clip"] > 0
        may_be_split = is_clipped or flag & bam.NOT_PRIMARY
        if may_be_split and find_tag(record, bam.NO_TAG)[1] == bam.DAMAGED_TAGS:
            return count, BAD_TAGS
        if read["is_counted"]:
            tallies[COUNTED] += 1
            tallies[BASES] += read["length"]
            tallies[SPLICED] += is_spliced
            tallies[CLIPPED] += is_clipped
        elif not is_split_part(record, flag):
            continue

        has_mate_here = flag & (bam.PAIRED | bam.MATE_UNMAPPED) == bam.PAIRED
        has_mate_here &= mate_contig == contig and 0 <= mate_start < lengths[contig]
        read["address"], read["contig"], read["start"], read["flag"] = record, contig, start, flag
        read["end"] = min(end, lengths[contig])
        read["mate_start"] = mate_start if has_mate_here else -1
        read["insert"] = min(abs(i32_at(record + bam.INSERT)), UNPLACED)
        read["mapq"] = min(u8_at(record + bam.MAPQ), MAPQ_CAP)
        read["library"] = undeclared
        if len(groups):
            name, size = find_tag(record, bam.READ_GROUP_TAG)
            if size == bam.DAMAGED_TAGS:
                return count, BAD_TAGS
            if name:
                read["library"] = _library_of(text_hash(name, size), groups, undeclared)
        count += 1
    return count, SOUND


@helper
def _library_of(group: int, groups: Array, undeclared: int) -> int:
    """`groups` holds sorted rows of a name's hash and its library."""
    row, rows = 0, len(groups)
    while rows > 1:
        row += rows // 2 * (groups[row + rows // 2, 0] <= group)
        rows -= rows // 2
    library: int = groups[row, 1] if groups[row, 0] == group else undeclared
    return library


@helper
def _measure(record: int, start: int, contig_length: int, read: Record) -> tuple[int, bool]:
    """Fill in what the CIGAR tells of a read. Returns its end, or -1 if the CIGAR is invalid; and if it is spliced."""
    cigar, operations = cigar_of(record)
    length = left_clip = right_clip = hard_clips = longest_indel = 0
    end, is_spliced = start, False
    for at in range(cigar, cigar + 4 * operations, 4):
        operation, size = u32_at(at) & 15, u32_at(at) >> 4
        if operation > bam.LAST_OPERATION:
            return -1, False
        if operation == bam.SOFT_CLIP or operation == bam.HARD_CLIP:
            if length == left_clip:
                left_clip += size
            else:
                right_clip += size
            length += size
            hard_clips += size * (operation == bam.HARD_CLIP)
            continue
        length += size * (bam.USES_QUERY >> operation & 1)
        end += size * (bam.USES_REFERENCE >> operation & 1)
        if bam.INSERTION <= operation <= bam.SKIP:
            longest_indel = max(longest_indel, size)
            is_spliced |= operation == bam.SKIP
    stored = u32_at(record + bam.BASES_LENGTH)
    if length > LONGEST_READ or (stored and stored != length - hard_clips):
        return -1, False

    middle = start - left_clip + length // 2
    if longest_indel:
        passed = 0
        for at in range(cigar, cigar + 4 * operations, 4):
            operation, size = u32_at(at) & 15, u32_at(at) >> 4
            if passed > length // 2:
                break
            if operation == bam.DELETION or operation == bam.SKIP:
                middle += size
            elif operation == bam.INSERTION:
                middle -= size
            if bam.USES_QUERY >> operation & 1 or operation == bam.HARD_CLIP:
                passed += size
    read["length"], read["left_clip"], read["right_clip"] = length, left_clip, right_clip
    read["middle"], read["longest_indel"] = min(max(middle, 0), contig_length - 1), min(longest_indel, 255)
    return max(end, start + 1), is_spliced
