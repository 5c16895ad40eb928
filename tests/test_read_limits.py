"""Input past a limit is refused before it can use up the memory."""

import resource
import struct

import pytest
from bam_bytes import END_MARKER, bgzf, block, header, record
from support import run, shell

from cnvlet.shared.formats.table_io import read_table

MEMORY = 2 << 30  # Of address space, of which the libraries take about half.
ONE_CONTIG = header([("c", 10**6)])
GIGABYTES_OF_ZEROS = block(bytes(1 << 16)) * 40_000 + END_MARKER


def with_groups(count, length=999):
    return header([("c", length)], "".join(f"@RG\tID:{number}\tSM:s\n" for number in range(count))) + record()


def capped(options, folder):
    def cap():
        resource.setrlimit(resource.RLIMIT_AS, (MEMORY, MEMORY))

    return shell(f"bam-counts -q -t 2 a.bam {options}", folder, False, {"MALLOC_ARENA_MAX": "1"}, preexec_fn=cap)


CASES = {
    "header claims more than the limit of 512 MB": lambda: block(b"BAM\1\xff\xff\xff\x8f") + GIGABYTES_OF_ZEROS,
    "header claims 2,000,000,000 contigs": lambda: (
        block(b"BAM\1" + struct.pack("<II", 0, 2 * 10**9)) + GIGABYTES_OF_ZEROS
    ),
    "larger than the limit of 64 MB": lambda: block(ONE_CONTIG + struct.pack("<I", 2 * 10**9)) + GIGABYTES_OF_ZEROS,
    "is longer than 2,147,483,647 bp": lambda: bgzf(header([("c", 2**31)]) + record()),
    "make 600,000,000,000 bins of 10 bp": lambda: bgzf(header([(f"c{n}", 2 * 10**9) for n in range(3000)]) + record()),
    "counting c in bins of 10 bp would take 15.4 GB": lambda: bgzf(with_groups(100, 10**8)),
    "make 5,000 libraries, and the limit is 200": lambda: bgzf(with_groups(5000)),
    "more than the limit of 100,000 read groups": lambda: bgzf(with_groups(100_001)),
    "long reads (30,000 bp": lambda: (
        block(ONE_CONTIG) + block(record(cigar=((30_000, 0),), bases=30_000)) * 60_000 + END_MARKER
    ),
}


@pytest.mark.parametrize("cause", CASES)
def test_past_a_limit(tmp_path, cause):
    (tmp_path / "a.bam").write_bytes(CASES[cause]())
    done = capped("--bin-size 10 --evidence evidence", tmp_path)
    (message,) = done.stderr.splitlines()
    assert (done.returncode, done.stdout, [path.name for path in tmp_path.iterdir()]) == (1, "", ["a.bam"])
    assert message.startswith("bam-counts: error: a.bam")
    assert cause in message


def test_reads_that_do_not_count_are_not_held_in_memory(tmp_path):
    duplicates = block(record(flag=0x400, tags=b"XXZ" + b"x" * 60_000 + b"\0")) * 35_000
    (tmp_path / "a.bam").write_bytes(block(ONE_CONTIG) + duplicates + bgzf(record()))
    assert capped("-o counts", tmp_path).stderr == ""
    facts = read_table(str(tmp_path / "counts"), "counts").header.facts
    assert facts["reads"] == {"primary": 35_001, "unmapped": 0, "duplicates": 35_000}


def test_the_most_libraries_can_be_counted(tmp_path):
    reads = b"".join(record(tags=b"RGZ%d\0" % number) for number in range(200))
    (tmp_path / "a.bam").write_bytes(bgzf(with_groups(200) + reads))
    run("bam-counts", tmp_path / "a.bam", "-o", tmp_path / "counts")
    assert [own.reads for own in read_table(str(tmp_path / "counts"), "counts").header.libraries] == [1] * 201


@pytest.mark.parametrize("on_targets", [False, True])
@pytest.mark.parametrize(
    ("cigar", "cause"), [(((20_000, 0),), "these are long reads"), (((30, 0), (900, 3), (70, 0)), "reads of RNA")]
)
def test_other_kinds_of_data_are_known_by_their_first_reads(refuse, tmp_path, cigar, cause, on_targets):
    """The file's end is damaged, which the message would name if the scan got there."""
    reads = block((record(cigar=cigar) + record() * 4) * 200) * 150
    (tmp_path / "a.bam").write_bytes(block(ONE_CONTIG) + reads + block(record(contig=5)) * 200 + END_MARKER)
    (tmp_path / "targets").write_text("c\t0\t100\n")
    assert cause in refuse("bam-counts", tmp_path / "a.bam", *("--targets", tmp_path / "targets") * on_targets)
