"""The layout of a BAM record (SAM specification, section 4.2). CRAM and SAM records are brought to it too."""

from dataclasses import dataclass

import numpy as np

from cnvlet.shared.arrays import Array
from cnvlet.shared.jit import helper, kernel
from cnvlet.shared.reads.native import copy_bytes, i32_at, u8_at, u16_at, u32_at

# Byte offsets from the start of a record, which begins with the length of the rest of it.
CONTIG, START, NAME_LENGTH, MAPQ, CIGAR_LENGTH, FLAG, BASES_LENGTH = 4, 8, 12, 13, 16, 18, 20
MATE_CONTIG, MATE_START, INSERT, NAME = 24, 28, 32, 36

PAIRED, PROPER, UNMAPPED, MATE_UNMAPPED, REVERSE, MATE_REVERSE, FIRST_OF_PAIR = 1, 2, 4, 8, 16, 32, 64
SECONDARY, DUPLICATE, SUPPLEMENTARY = 256, 1024, 2048
NOT_PRIMARY = SECONDARY | SUPPLEMENTARY

INSERTION, DELETION, SKIP, SOFT_CLIP, HARD_CLIP, LAST_OPERATION = 1, 2, 3, 4, 5, 8
MOST_OPERATIONS = 0xFFFF  # A longer CIGAR goes in the CG tag.
# Bit sets over the operations MIDNSHP=X.
USES_QUERY, USES_REFERENCE = 0b110010011, 0b110001101

# A tag's name and type.
READ_GROUP_TAG, OTHER_ALIGNMENTS_TAG, LONG_CIGAR_TAG = (
    int.from_bytes(tag, "little") for tag in (b"RGZ", b"SAZ", b"CGB")
)
NO_TAG, DAMAGED_TAGS = -1, -1  # To look for, which checks them all; and as a length.

SAME_AS_REFERENCE = 0  # The code of the base `=`.
_LETTERS = np.frombuffer(b"NACNGNNNTNNNNNNN", np.uint8)


@dataclass(frozen=True)
class Batch:
    """Consecutive records. `data` is lent: its memory is used again for the same thread's next batch."""

    data: Array
    addresses: Array
    file_bytes: int = 0

    def itself(self) -> Batch:
        """The loader of a batch that is already in memory."""
        return self


@helper
def record_end(record: int) -> int:
    return record + 4 + i32_at(record)


@helper
def bases_address(record: int) -> int:
    return record + NAME + u8_at(record + NAME_LENGTH) + 4 * u16_at(record + CIGAR_LENGTH)


@helper
def tags_address(record: int) -> int:
    length = u32_at(record + BASES_LENGTH)
    return bases_address(record) + (length + 1) // 2 + length


@helper
def _number_size(letter: int) -> int:
    if letter == 65 or letter == 99 or letter == 67:  # A c C
        return 1
    if letter == 115 or letter == 83:  # s S
        return 2
    if letter == 105 or letter == 73 or letter == 102:  # i I f
        return 4
    return 8 if letter == 100 else 0  # d


@helper
def find_tag(record: int, tag: int) -> tuple[int, int]:
    """The address and byte length of a tag's value, without a closing NUL.

    The address is 0 if there is none. The length is then DAMAGED_TAGS if the search could not be finished.
    """
    at, end = tags_address(record), record_end(record)
    while at + 3 < end:
        letter, value = u8_at(at + 2), at + 3
        size, closing = _number_size(letter), 0
        if letter == 90 or letter == 72:  # Z H
            closing = 1
            while value + size < end and u8_at(value + size):
                size += 1
        elif letter == 66 and value + 5 <= end and _number_size(u8_at(value)):  # B
            size = _number_size(u8_at(value)) * u32_at(value + 1)
            value += 5
        elif not size:
            break
        if value + size + closing > end:
            break
        if u32_at(at) & 0xFFFFFF == tag:
            return value, size
        at = value + size + closing
    return 0, 0 if at == end else DAMAGED_TAGS


@helper
def is_split_part(record: int, flag: int) -> bool:
    """`bwa mem -M` flags these as secondary, like the other places of a read that maps to many."""
    return bool(flag & SUPPLEMENTARY or (flag & SECONDARY and find_tag(record, OTHER_ALIGNMENTS_TAG)[0]))


@helper
def cigar_of(record: int) -> tuple[int, int]:
    """The address and number of the CIGAR operations, which a very long CIGAR keeps in the CG tag."""
    address, count = record + NAME + u8_at(record + NAME_LENGTH), u16_at(record + CIGAR_LENGTH)
    if count and u32_at(address) == (u32_at(record + BASES_LENGTH) << 4 | SOFT_CLIP):
        value, size = find_tag(record, LONG_CIGAR_TAG)
        if value and u8_at(value - 5) | 32 == 105 and size >= 4 * count:  # I i
            return value, size // 4
    return address, count


@helper
def base_code(record: int, base: int) -> int:
    return u8_at(bases_address(record) + base // 2) >> (0 if base & 1 else 4) & 15


@helper
def base_letter(record: int, base: int) -> int:
    """N for all but A, C, G and T."""
    letter: int = _LETTERS[base_code(record, base)]
    return letter


@helper
def text_hash(address: int, length: int) -> int:
    """FNV-1a, wrapping in 64 signed bits."""
    value = -3750763034362895579
    for at in range(address, address + length):
        value = (value ^ u8_at(at)) * 1099511628211
    return value


def packed(addresses: Array) -> Batch:
    """A copy of some records that outlives their batch."""
    return Batch(*_pack(addresses))


@kernel
def _pack(addresses: Array) -> tuple[Array, Array]:
    size = 0
    for record in addresses:
        size += record_end(record) - record
    data, moved = np.empty(size, np.uint8), np.empty(len(addresses), np.int64)
    target = np.int64(data.ctypes.data)
    for number, record in enumerate(addresses):
        moved[number] = target
        copy_bytes(target, record, record_end(record) - record)  # type: ignore[arg-type]
        target += record_end(record) - record
    return data, moved
