"""Abnormal reads, each reduced to the one or two places where its alignment stops and the sides it lies on."""

from collections.abc import Iterator, Sequence

import numpy as np

from cnvlet.shared.arrays import Array, Record, as_blobs
from cnvlet.shared.formats.schemas import EVIDENCE, FLANK_BASES, Kind, Sides
from cnvlet.shared.jit import helper, kernel
from cnvlet.shared.reads import record as bam
from cnvlet.shared.reads.decode import MAPQ_CAP, hash_text
from cnvlet.shared.reads.inserts import InsertSizes, fragment_length, is_stretched
from cnvlet.shared.reads.native import u8_at, u32_at
from cnvlet.shared.reads.record import base_letter, cigar_of, find_tag, is_split_part, text_hash

SHORTEST_CLIP = 8
SHORTEST_INDEL = 30
# Reads of a fragment shorter than themselves start a few bases past each other without being everted.
LEAST_EVERSION = 20
MOST_ROWS_PER_READ = 16
# Findings of one name are a pair only if each lies this near to where the other expects its mate.
FARTHEST_FROM_GUESS = 2000
ROWS_PER_PART = 1 << 15

# One read's view: `own` is where it stops, and `other` where its mate or its other part does.
FINDING = np.dtype(
    [
        ("name_hash", "i8"),
        ("contig", "i4"),
        ("own", "i4"),
        ("other", "i4"),
        ("anchored", "i4"),
        ("gap", "i4"),
        ("library", "u2"),
        ("kind", "u1"),
        ("own_is_minus", "?"),
        ("other_is_minus", "?"),
        ("own_mapq", "u1"),
        ("other_mapq", "u1"),
        ("bases", "u1", 2 * FLANK_BASES),
    ],
    align=True,
)
_COMMA, _SEMICOLON, _PLUS, _MINUS, _STAR, _ZERO, _NINE = b",;+-*09"
_CLIP_LETTERS, _QUERY_LETTERS, _REFERENCE_LETTERS = tuple(b"SH"), tuple(b"MI=X"), tuple(b"MDN=X")
_CIGAR_LETTERS = tuple(b"MIDNSHP=X")


class EvidenceFinder:
    def __init__(self, contigs: dict[str, int], inserts: Sequence[InsertSizes], min_mapq: int) -> None:
        self._contig_hashes = np.array([hash_text(name) for name in contigs], np.int64)
        self._lengths = np.array(list(contigs.values()), np.int64)
        self._limits = np.array([sizes.limit for sizes in inserts], np.int64)
        # A read that could lie anywhere is no evidence by itself, though its mate may place it.
        self._min_mapq = max(min_mapq, 1)

    def find(self, reads: Array) -> Array:
        """Findings for reads whose records are still in memory, as blobs."""
        capacity = len(reads) // 16
        while True:
            findings = np.zeros(capacity + MOST_ROWS_PER_READ, FINDING)
            count = _find(reads, self._contig_hashes, self._lengths, self._limits, self._min_mapq, findings)
            if count >= 0:
                return as_blobs(findings)[:count].copy()
            capacity = 4 * len(findings)

    def assemble(self, blobs: Array) -> Iterator[tuple[Array, Array]]:
        """The contigs and rows of whole contigs' evidence, in order and a part at a time, with mates joined."""
        remains = _join_mates(findings := blobs.view(FINDING))
        remains &= np.maximum(findings["own_mapq"], findings["other_mapq"]) >= self._min_mapq
        places = findings["contig"].astype(np.int64) << 32 | np.minimum(findings["own"], findings["other"])
        order = np.argsort(places, kind="stable")
        order = order[remains[order]]
        for first in range(0, len(order), ROWS_PER_PART):
            part = blobs[order[first : first + ROWS_PER_PART]].view(FINDING)
            yield part["contig"], _as_rows(part)


def _as_rows(findings: Array) -> Array:
    own, other = findings["own"], findings["other"]
    own_first = (own < other) | ((own == other) & ~findings["own_is_minus"])

    def in_order(own_value: Array, other_value: Array) -> tuple[Array, Array]:
        return np.where(own_first, own_value, other_value), np.where(own_first, other_value, own_value)

    rows = np.empty(len(findings), EVIDENCE)
    rows["start"], rows["end"] = in_order(own, other)
    rows["start_mapq"], rows["end_mapq"] = in_order(findings["own_mapq"], findings["other_mapq"])
    start_is_minus, end_is_minus = in_order(findings["own_is_minus"], findings["other_is_minus"])
    is_clip = findings["kind"] == Kind.CLIP
    rows["sides"] = np.where(is_clip, Sides.PLUS + start_is_minus, 2 * start_is_minus + end_is_minus)
    rows["fragment"] = findings["name_hash"] ^ findings["name_hash"] >> 32
    rows["library"] = findings["library"] + 1
    for name in ("kind", "anchored", "gap"):
        rows[name] = findings[name]
    rows["gap_bases"], rows["anchor_bases"] = np.ascontiguousarray(findings["bases"]).view(f"S{FLANK_BASES}").T
    return rows


def _join_mates(findings: Array) -> Array:
    """Complete each pair's first finding from its second, and return which findings remain."""
    paired = np.flatnonzero(findings["kind"] <= Kind.SAME_STRAND)
    names, contigs, own, other = (findings[name][paired] for name in ("name_hash", "contig", "own", "other"))
    # Merged files may use a name twice, or hold a record twice.
    order = np.lexsort((np.minimum(own, other), contigs, names))
    paired, names, contigs, own, other = (values[order] for values in (paired, names, contigs, own, other))
    fits_next = (names[:-1] == names[1:]) & (contigs[:-1] == contigs[1:])
    fits_next &= np.maximum(abs(own[:-1] - other[1:]), abs(other[:-1] - own[1:])) <= FARTHEST_FROM_GUESS
    fits_next &= (own[:-1] != own[1:]) | (other[:-1] != other[1:]) | (own[1:] == other[1:])
    is_first = np.flatnonzero(fits_next)
    run_starts = np.maximum.accumulate(np.where(np.diff(is_first, prepend=-2) > 1, is_first, 0))
    is_first = is_first[(is_first - run_starts) % 2 == 0]
    first, second = np.sort([paired[is_first], paired[is_first + 1]], axis=0)
    alone = np.delete(paired, np.concatenate([is_first, is_first + 1]))
    findings["other"][first], findings["other_mapq"][first] = findings["own"][second], findings["own_mapq"][second]
    findings["anchored"][first] += findings["anchored"][second]
    findings["anchored"][alone] *= 2
    remains = np.ones(len(findings), bool)
    remains[second] = False
    return remains


@kernel
def _find(reads: Array, contig_hashes: Array, lengths: Array, limits: Array, min_mapq: int, findings: Array) -> int:
    """Returns the number of findings, or -1 if they need more room."""
    count = 0
    for read in reads:
        is_primary = not read["flag"] & bam.NOT_PRIMARY
        if not is_primary and not is_split_part(read["address"], read["flag"]):
            continue
        kind = _pair_kind(read, limits[read["library"]]) if is_primary else -1
        is_clipped = max(read["left_clip"], read["right_clip"]) >= SHORTEST_CLIP
        if kind < 0 and not is_clipped and read["longest_indel"] < SHORTEST_INDEL:
            continue
        if count + MOST_ROWS_PER_READ > len(findings):
            return -1
        first, contig_hash, contig_length = count, contig_hashes[read["contig"]], lengths[read["contig"]]
        if kind >= 0:
            _note_pair(read, kind, contig_length, findings[count])
            count += 1
        if read["mapq"] >= min_mapq:
            for is_left in (True, False):
                if _has_telling_clip(read, is_left):
                    _note_clip(read, is_left, findings[count])
                    count += 1
                    count += is_primary and _note_split(read, is_left, contig_hash, contig_length, findings[count])
            if read["longest_indel"] >= SHORTEST_INDEL:
                count = _note_indels(read, findings, count, first + MOST_ROWS_PER_READ)
        name_hash = _name_hash(read)
        for row in range(first, count):
            finding = findings[row]
            finding["name_hash"], finding["contig"], finding["library"] = name_hash, read["contig"], read["library"]
            finding["own"], finding["other"] = min(finding["own"], contig_length), min(finding["other"], contig_length)
            finding["own_mapq"] = read["mapq"]
            if finding["kind"] != Kind.SPLIT.value:
                finding["other_mapq"] = read["mapq"]
    return count


@helper
def _name_hash(read: Record) -> int:
    """Reads without a name are told apart by where they and their mates start."""
    name, size = read["address"] + bam.NAME, u8_at(read["address"] + bam.NAME_LENGTH)
    if size > 2 or (size == 2 and u8_at(name) != _STAR):
        return text_hash(name, size)
    low, high = min(read["start"], read["mate_start"]), max(read["start"], read["mate_start"])
    mixed: int = (np.int64(low) << 32 | high) * 0x2545F4914F6CDD1D
    return mixed


@helper
def _pair_kind(read: Record, limit: int) -> int:
    """The same for both reads of a pair; -1 if the pair is ordinary."""
    if read["mate_start"] < 0:
        return -1
    is_reverse = read["flag"] & bam.REVERSE != 0
    if is_reverse == (read["flag"] & bam.MATE_REVERSE != 0):
        return Kind.SAME_STRAND.value
    forward_to_reverse = (read["mate_start"] - read["start"]) * (-1 if is_reverse else 1)
    if forward_to_reverse <= -LEAST_EVERSION:
        return Kind.EVERTED.value
    return Kind.STRETCHED.value if forward_to_reverse > 0 and is_stretched(read, limit) else -1


@helper
def _note_pair(read: Record, kind: int, contig_length: int, finding: Record) -> None:
    is_reverse, mate_is_reverse = read["flag"] & bam.REVERSE != 0, read["flag"] & bam.MATE_REVERSE != 0
    finding["kind"], finding["own_is_minus"], finding["other_is_minus"] = kind, is_reverse, mate_is_reverse
    finding["own"] = read["start"] if is_reverse else read["end"]
    # A guess, which the mate's own finding replaces if the mate is in the file.
    finding["other"] = min(read["mate_start"] + (0 if mate_is_reverse else read["length"]), contig_length)
    finding["anchored"] = read["length"] - (read["left_clip"] if is_reverse else read["right_clip"])


@helper
def _has_telling_clip(read: Record, is_left: bool) -> bool:
    if (read["left_clip"] if is_left else read["right_clip"]) < SHORTEST_CLIP:
        return False
    is_tail = is_left == (read["flag"] & bam.REVERSE != 0)
    starts_with_mate = read["mate_start"] >= 0 and abs(read["mate_start"] - read["start"]) <= 2
    runs_into_adapter = is_tail and starts_with_mate and fragment_length(read) <= read["end"] - read["start"] + 2
    return not runs_into_adapter


@helper
def _note_clip(read: Record, is_left: bool, finding: Record) -> None:
    record, clipped = read["address"], read["left_clip"] if is_left else read["right_clip"]
    finding["kind"], finding["gap"] = Kind.CLIP.value, clipped
    finding["own"] = finding["other"] = read["start"] if is_left else read["end"]
    finding["own_is_minus"] = finding["other_is_minus"] = is_left
    finding["anchored"] = aligned = read["length"] - read["left_clip"] - read["right_clip"]
    if u32_at(record + bam.BASES_LENGTH) != read["length"]:  # No bases, or hard clips.
        return
    clipped, aligned = min(clipped, FLANK_BASES), min(aligned, FLANK_BASES)
    if is_left:
        _copy_bases(record, read["left_clip"] - clipped, clipped, finding, 0)
        _copy_bases(record, read["left_clip"], aligned, finding, FLANK_BASES)
    else:
        edge = read["length"] - read["right_clip"]
        _copy_bases(record, edge, clipped, finding, 0)
        _copy_bases(record, edge - aligned, aligned, finding, FLANK_BASES)


@helper
def _copy_bases(record: int, first: int, count: int, finding: Record, offset: int) -> None:
    for base in range(max(first, 0), min(first + count, u32_at(record + bam.BASES_LENGTH))):
        finding["bases"][offset + base - first] = base_letter(record, base)


@helper
def _note_split(read: Record, is_left: bool, contig_hash: int, contig_length: int, finding: Record) -> bool:
    """Note the part in the SA tag that continues the read past this clip, if it is on the same contig."""
    at, size = find_tag(read["address"], bam.OTHER_ALIGNMENTS_TAG)
    end = at + size
    own_first, own_stop = read["left_clip"], read["length"] - read["right_clip"]
    best_gap, found = 1 << 30, False
    while at < end:
        entry, entry_end = at, _skip_to(at, end, _SEMICOLON)
        at, name_end = entry_end + 1, _skip_to(entry, entry_end, _COMMA)
        is_here = text_hash(entry, name_end - entry) == contig_hash
        is_valid, position, is_reverse, before, aligned, after, span, mapq = _parse_alignment(name_end + 1, entry_end)
        # Nothing checks this text on its way here, so it may be of another read or reference.
        if not is_valid or before + aligned + after != read["length"] or (is_here and position > contig_length):
            continue
        is_flipped = is_reverse != (read["flag"] & bam.REVERSE != 0)
        first = after if is_flipped else before
        continues = first < own_first if is_left else first + aligned > own_stop
        gap = own_first - (first + aligned) if is_left else first - own_stop
        if continues and span and position and gap < best_gap:
            best_gap, found = gap, is_here
            is_minus = is_left == is_flipped
            finding["other"] = min(position - 1 if is_minus else position - 1 + span, contig_length)
            finding["other_is_minus"], finding["other_mapq"] = is_minus, min(mapq, MAPQ_CAP)
            finding["anchored"] = min(aligned, own_stop - own_first)
    if found:
        finding["kind"], finding["gap"], finding["own_is_minus"] = Kind.SPLIT.value, best_gap, is_left
        finding["own"] = read["start"] if is_left else read["end"]
    return found


@helper
def _skip_to(at: int, end: int, letter: int) -> int:
    while at < end and u8_at(at) != letter:
        at += 1
    return at


@helper
def _is_letter(at: int, end: int, letter: int) -> bool:
    return at < end and u8_at(at) == letter


@helper
def _parse_alignment(at: int, end: int) -> tuple[bool, int, bool, int, int, int, int, int]:
    """From `position,strand,CIGAR,MAPQ,`: whether it has that form, and its fields."""
    position, at = _parse_number(at, end)
    is_reverse = _is_letter(at + 1, end, _MINUS)
    is_valid = _is_letter(at, end, _COMMA) and _is_letter(at + 2, end, _COMMA)
    is_valid &= is_reverse or _is_letter(at + 1, end, _PLUS)
    before, aligned, after, span, at = _parse_cigar(at + 3, end)
    mapq, mapq_end = _parse_number(at + 1, end)
    is_valid &= _is_letter(at, end, _COMMA) and mapq_end > at + 1 and _is_letter(mapq_end, end, _COMMA)
    return is_valid, position, is_reverse, before, aligned, after, span, mapq


@helper
def _parse_number(at: int, end: int) -> tuple[int, int]:
    number = 0
    while at < end and _ZERO <= u8_at(at) <= _NINE:
        number = min(10 * number + u8_at(at) - _ZERO, 2**31 - 1)
        at += 1
    return number, at


@helper
def _parse_cigar(at: int, end: int) -> tuple[int, int, int, int, int]:
    """Bases clipped before, aligned and clipped after; the span on the reference; and where the valid text ends."""
    before = aligned = after = span = 0
    while True:
        size, digits_end = _parse_number(at, end)
        letter = u8_at(digits_end) if at < digits_end < end else 0
        if letter not in _CIGAR_LETTERS:
            return before, aligned, after, span, at
        if letter in _CLIP_LETTERS:
            before, after = (before, after + size) if aligned else (before + size, after)
        aligned += size * (letter in _QUERY_LETTERS)
        span += size * (letter in _REFERENCE_LETTERS)
        at = digits_end + 1


@helper
def _note_indels(read: Record, findings: Array, count: int, room: int) -> int:
    record = read["address"]
    cigar, operations = cigar_of(record)
    position, base, aligned_before = read["start"], 0, 0
    aligned = read["length"] - read["left_clip"] - read["right_clip"]
    for at in range(cigar, cigar + 4 * operations, 4):
        operation, size = u32_at(at) & 15, u32_at(at) >> 4
        inserted = size if operation == bam.INSERTION else 0
        if (inserted or operation == bam.DELETION) and size >= SHORTEST_INDEL and count < room:
            finding = findings[count]
            finding["kind"] = Kind.INSERTION.value if inserted else Kind.DELETION.value
            finding["own"], finding["other"], finding["gap"] = position, position + size - inserted, inserted
            finding["own_is_minus"], finding["other_is_minus"] = False, True
            finding["anchored"] = max(min(aligned_before, aligned - aligned_before - inserted), 0)
            if inserted:
                _copy_bases(record, base, min(size, FLANK_BASES), finding, 0)
                _copy_bases(record, base + size, FLANK_BASES, finding, FLANK_BASES)
            count += 1
        position += size * (bam.USES_REFERENCE >> operation & 1)
        if bam.USES_QUERY >> operation & 1:
            base += size
            aligned_before += size * (operation != bam.SOFT_CLIP)
    return count
