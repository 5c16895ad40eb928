"""Text inputs that are endless, of another kind, or cut short by a tool that was stopped."""

import gzip
import resource
import sys

import pytest
from support import shell

READERS = """
import sys
from cnvlet.shared.errors import InputError
from cnvlet.shared.formats import annotation, bed, call_files, matrix, ped, snvs, targets
from cnvlet.shared.formats.header import Header
from cnvlet.shared.genome.genome_map import read_map
for read in (
    annotation.read_transcripts, bed.read_regions, call_files.read_calls, matrix.read_matrix, targets.read_targets,
    snvs.read_common_snps, lambda path: snvs.read_het_snvs(path, "s"), lambda path: ped.read_ped(path, ["s"]),
    lambda path: snvs.read_allele_counts(path, "s", None), lambda path: read_map(path, Header(""), "reads"),
):
    try:
        read("huge")
    except InputError as error:
        print(error)
"""
CALLS = "##table=calls\n##contig=1,5000\n#chrom\tstart\tend\ttype\tcn\n1\t5\t900\tDUP\t12\n"
VCF = "##fileformat=VCFv4.2\n#CHROM\tPOS\tID\tREF\tALT\tQUAL\tFILTER\tINFO\n1\t5\t.\tA\t<DEL>\t.\t.\tEND=900\n"


def cap_memory_and_files():
    resource.setrlimit(resource.RLIMIT_AS, (3 << 30,) * 2)
    resource.setrlimit(resource.RLIMIT_FSIZE, (50 << 20,) * 2)


@pytest.mark.parametrize(
    ("start", "unit", "cause"),
    [
        (b"", b"\0", "line 1: this is not UTF-8 text"),
        (b"", b"0", "line 1: the line has over 16,000,000 characters"),
        (b"chrom\tstart\tend\ttype\n", b"0", "line 2: the line has over"),
        (b"##fileformat=VCFv4.2\n", b"0", "line 2: the line has over"),
        (b"BAM\1", b"\x90\1\0\0", "not UTF-8 text"),
        (b"", b"@read\nACGTACGT\n+\nFFFFFFFF\n", "line "),
    ],
    ids=["zeros", "one line", "after a heading", "in a VCF", "BAM", "FASTQ"],
)
def test_ten_gigabytes_of_something_else(tmp_path, start, unit, cause):
    (tmp_path / "huge").write_bytes(gzip.compress(start) + gzip.compress(unit * (10**7 // len(unit))) * 1000)
    (tmp_path / "readers.py").write_text(READERS)
    threads = dict.fromkeys(("POLARS_MAX_THREADS", "OPENBLAS_NUM_THREADS"), "1")
    done = shell(f"{sys.executable} readers.py", tmp_path, env=threads, preexec_fn=cap_memory_and_files)
    messages = done.stdout.splitlines()
    assert len(messages) == 10
    assert all(own.startswith("huge") and len(own) < 300 for own in messages)
    assert all(cause in own or "no heading row" in own or "no VCF" in own for own in messages)


def test_an_endless_header(tmp_path):
    (tmp_path / "huge").write_bytes(gzip.compress(b"#\n" * 10**6) * 5000)
    done = shell("export-calls -t 1 huge", tmp_path, check=False, preexec_fn=cap_memory_and_files)
    assert "line 2000001: the header has over 2,000,000 lines" in done.stderr


@pytest.mark.parametrize("command", ["cat cut | export-calls", "export-calls <(cat cut)", "gzip < cut | export-calls"])
def test_calls_from_a_tool_that_was_stopped(tmp_path, command):
    for text in ("", CALLS[:5], CALLS[:14], CALLS[:40], CALLS[:-2], CALLS[:-1], VCF[:-2]):
        (tmp_path / "cut").write_text(text)
        done = shell(command, tmp_path, check=False)
        assert (done.returncode, done.stdout, done.stderr.count("\n")) == (1, "", 1)
        assert "it is cut short" in done.stderr


@pytest.mark.parametrize(
    ("text", "command"),
    [(CALLS, "export-calls saved"), (CALLS, "export-calls < saved"), ("1\t5\t900\tDUP\n", "cat saved | export-calls")],
)
def test_a_person_may_leave_out_the_last_newline(tmp_path, text, command):
    (tmp_path / "saved").write_text(text[:-1])
    assert "END=900;SVTYPE=DUP" in shell(command, tmp_path).stdout


def test_a_track_loses_nothing_in_a_pipe(tmp_path):
    (tmp_path / "track").write_text("".join(f"1\t{at}\t{at + 5}\n" for at in range(0, 20_000, 10)))
    (tmp_path / "count.py").write_text(
        "import sys\nfrom cnvlet.shared.formats.header import Header\n"
        "from cnvlet.shared.genome.genome_map import read_map\n"
        "print(len(read_map(sys.argv[1], Header('', contigs={'1': 20000}), 'reads').unique['1']))"
    )
    assert shell(f"{sys.executable} count.py <(cat track)", tmp_path).stdout == "2000\n"
