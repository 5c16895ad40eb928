"""Damaged files give one message, or else what a plain pysam loop finds in them.

For a longer campaign, set FUZZ_ROUNDS to the number of rounds of each test, and NUMBA_BOUNDSCHECK=1.
"""

import os
import struct
from contextlib import suppress

import numpy as np
import plain_scan
import pysam
import pytest
from bam_bytes import bgzf, take_apart
from support import main_of

ROUNDS, FILES_PER_ROUND = int(os.environ.get("FUZZ_ROUNDS", "1")), 40
# Offset and layout of a record's length, contig, start, name length, MAPQ, operations, flag, bases and mate fields.
FIELDS = list(zip([0, 4, 8, 12, 13, 16, 18, 20, 24, 28, 32], "IIIBBHHIIII", strict=True))
EXTREMES = [0, 1, 2, -1, -2, 255, 256, 2**15, 2**16 - 1, 2**24, 2**28, 2**31 - 30, 2**31 - 1, 2**31]

pytestmark = pytest.mark.parametrize("seed", range(ROUNDS))


@pytest.fixture(scope="module")
def varied(tmp_path_factory):
    before = pysam.set_encoding_error_handler("replace")
    yield plain_scan.Varied(tmp_path_factory.mktemp("varied"))
    pysam.set_encoding_error_handler(before)


def pick(random, items):
    return items[random.integers(len(items))]


def change_number(data, at, layout, random):
    if at + struct.calcsize(layout) <= len(data):
        (old,), bits = struct.unpack_from(f"<{layout}", data, at), 8 * struct.calcsize(layout)
        new = [pick(random, EXTREMES), old + int(random.integers(-20, 20)), old ^ 1 << int(random.integers(bits))]
        struct.pack_into(f"<{layout}", data, at, pick(random, new) % 2**bits)


def change_field(record, random):
    change_number(record, *pick(random, FIELDS), random)


def change_cigar(record, random):
    name, operations, bases = struct.unpack_from("<B3xH2xI", record, 12)
    change_number(record, 36 + name + 4 * int(random.integers(max(operations, 1))), "I", random)
    if random.random() < 0.7:  # Without bases, any lengths fit.
        first = 36 + name + 4 * operations
        record[first : first + (bases + 1) // 2 + bases], record[20:24] = b"", bytes(4)
        record[:4] = struct.pack("<I", len(record) - 4)


def change_any_byte(record, random):
    change_number(record, int(random.integers(len(record))), "B", random)


def change_tail(record, random):
    """Where the tags are. The record's length is kept right."""
    at = max(len(record) - int(random.integers(1, 120)), 36)
    record[at : at + random.integers(4)] = pick(
        random, [b"", b"\0", b"Z", b"B", b"BI\xff\xff\xff\xff", random.bytes(3)]
    )
    record[:4] = struct.pack("<I", len(record) - 4)


def change_other_alignments(record, random):
    if (first := record.find(b"SAZ") + 3) >= 3:
        at = random.integers(first, len(record))
        texts = [b"", b",", b";", b"-", b"0", b"7", b"M", b"S", b"D", b"?", b"9" * 12, b"5M" * 40]
        record[at : min(at + random.integers(3), len(record) - 1)] = pick(random, texts)
        record[:4] = struct.pack("<I", len(record) - 4)


def groups_in(head):
    text = head[8 : 8 + int.from_bytes(head[4:8], "little")].partition(b"\0")[0].decode(errors="replace")
    lines = [line.partition("\r")[0].split("\t") for line in text.split("\n")]
    groups = [dict(field.split(":", 1) for field in line if ":" in field) for line in lines if line[0] == "@RG"]
    return {tags["ID"]: tags.get("LB") or tags["ID"] for tags in groups if "ID" in tags}


def has_huge_contig(bam):
    """Valid, but slow to write out."""
    with suppress(OSError, ValueError), pysam.AlignmentFile(str(bam)) as file:
        return any(10**6 < length < 2**31 for length in file.lengths)
    return False


@pytest.fixture
def attempt(varied, tmp_path, capfd):
    """What bam-counts finds in bins and on targets; None where it refuses."""

    def accepts(reads, *options):
        for name in ("counts", "evidence", "starts", "alleles"):
            (tmp_path / name).unlink(missing_ok=True)
        before = set(tmp_path.iterdir())
        capfd.readouterr()
        status = main_of("bam-counts")([str(own) for own in (reads, *options, "-q", "-o", tmp_path / "counts")])
        printed = capfd.readouterr()
        assert (printed.out, printed.err.count("\n")) == ("", status)
        if status:
            assert printed.err.startswith("bam-counts: error: ")
            assert reads.name in printed.err
            assert set(tmp_path.iterdir()) == before
        return not status

    def both(reads, threads, *options):
        options = (*options, "-t", threads)
        in_bins = (
            plain_scan.found_in_bins(tmp_path) if accepts(reads, *options, *varied.bin_options(tmp_path)) else None
        )
        is_counted = accepts(reads, *options, *varied.target_options())
        return in_bins, plain_scan.found_on_targets(tmp_path / "counts") if is_counted else None

    return both


@pytest.mark.parametrize(
    "change", [change_field, change_cigar, change_any_byte, change_tail, change_other_alignments, "header"]
)
def test_damage_under_valid_checksums(varied, attempt, tmp_path, seed, change):
    random, bam, accepted = np.random.default_rng(seed), tmp_path / "damaged.bam", 0
    whole_head, whole_records = take_apart(varied.bam)
    for _ in range(FILES_PER_ROUND):
        head = bytearray(whole_head)
        records = [bytearray(record) for record in whole_records if random.random() < 0.3]
        if change == "header":
            change_number(head, int(random.integers(len(head))), pick(random, "BBI"), random)
        else:
            for number in random.choice(len(records), 60 if change is change_other_alignments else 2, replace=False):
                change(records[number], random)
        data, is_raw = b"".join([head, *records]), random.random() < 0.2
        bam.write_bytes(data if is_raw else bgzf(data, int(random.integers(300, 30_000))))
        if change == "header" and has_huge_contig(bam):
            continue
        (tmp_path / "damaged.bam.bai").unlink(missing_ok=True)
        if change != "header" and not is_raw and random.random() < 0.5:
            with suppress(pysam.SamtoolsError):
                pysam.index(str(bam))
        in_bins, on_targets = attempt(bam, random.integers(1, 3))
        # Where htslib refuses the file these raise, so we must have refused it too.
        if in_bins is not None:
            assert in_bins == plain_scan.expected_in_bins(bam, varied.snvs, groups_in(head))
        if on_targets is not None:
            assert on_targets == plain_scan.expected_on_targets(bam, varied.targets)
        accepted += in_bins is not None
    assert accepted


@pytest.mark.parametrize("kind", ["bam", "cram,version=3.0", "cram,version=3.1"])
def test_damage_to_the_compressed_bytes(varied, attempt, tmp_path, seed, kind):
    random, path = np.random.default_rng(seed), tmp_path / "damaged"
    if kind == "bam":
        head, records = take_apart(varied.bam)
        path.write_bytes(bgzf(b"".join([head, *records]), 1500))
    else:
        options = "-O", f"{kind},seqs_per_slice=90", "-T", str(varied.fasta), "-o", str(path)
        pysam.view(*options, str(varied.bam), catch_stdout=False)
    pysam.index(str(path), str(tmp_path / "index"))
    whole, right, refused = path.read_bytes(), attempt(path, 1, "-r", varied.fasta), 0
    assert None not in right
    for _ in range(FILES_PER_ROUND):
        data, at, size = bytearray(whole), int(random.integers(len(whole))), int(random.integers(1, 200))
        if random.random() < 0.6:
            change_number(data, at, pick(random, "BHI"), random)
        else:
            data[at:] = pick(
                random, [b"", data[at + size :], bytes(size) + data[at + size :], data[max(at - size, 0) :]]
            )
        path.write_bytes(data)
        found = attempt(
            path, random.integers(1, 3), "-r", varied.fasta, *pick(random, [(), ("--index", tmp_path / "index")])
        )
        assert all(own in (None, wanted) for own, wanted in zip(found, right, strict=True))
        refused += None in found
    assert refused
