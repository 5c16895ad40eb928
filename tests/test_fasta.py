"""FASTA files as people have them."""

import os

import numpy as np
import pysam
import pytest
from bam_bytes import END_MARKER, bgzf, blocks
from support import Sample, passing

from cnvlet.shared.errors import InputError
from cnvlet.shared.genome import fasta_index
from cnvlet.shared.genome.reference import Reference

SEQUENCES = {"one": b"ACGTRYKMacgtnNSWBDHV" * 13 + b"ACG", "HLA-A*01:01": b"TTGCA" * 4, "x": b"G"}


def fasta(width=10, end=b"\n", between=b""):
    lines = []
    for name, bases in SEQUENCES.items():
        lines += [f">{name} a > b".encode(), *(bases[at : at + width] for at in range(0, len(bases), width))]
        lines[-1] += between
    return end.join(lines) + end


FORMS = {
    "plain": fasta(),
    "unwrapped": fasta(10_000),
    "CRLF": fasta(end=b"\r\n"),
    "spaces at line ends": fasta(end=b" \n"),
    "BOM": b"\xef\xbb\xbf" + fasta(end=b"\r\n"),
    "blank lines": b"\n" + fasta(between=b"\n") + b"\n\n",
    "no last line end": fasta()[:-1],
    "empty records": b">first\n" + fasta(between=b"\n>empty\n") + b">last",
}


@pytest.mark.parametrize("form", FORMS)
@pytest.mark.parametrize("is_packed", [False, True])
@pytest.mark.parametrize("bytes_per_read", [1, 7, 1 << 20])
def test_every_form_gives_the_same_bases(tmp_path, monkeypatch, capfd, form, is_packed, bytes_per_read):
    monkeypatch.setattr(fasta_index, "BYTES_PER_READ", bytes_per_read)
    monkeypatch.setattr(fasta_index, "LONGEST_TITLE", 50)
    path = tmp_path / "ref"
    path.write_bytes(END_MARKER.join([*blocks(FORMS[form], 33), b""]) if is_packed else FORMS[form])
    built = Reference(str(path))
    assert os.listdir(tmp_path) == ["ref"]
    with open(built.indexed_path + ".fai") as index:
        (tmp_path / "ref.fai").write_text(index.read())
    for reference in (built, Reference(str(path))):
        assert {name: reference.bases(name).tobytes() for name in reference.contigs} == SEQUENCES
        assert [reference.bases("one", at, at + 12).tobytes() for at in range(263)] == [
            SEQUENCES["one"][at : at + 12] for at in range(263)
        ]
    assert capfd.readouterr().err == ""


@pytest.mark.parametrize(
    "form", ["plain", "unwrapped", "CRLF", "spaces at line ends", "blank lines", "no last line end"]
)
def test_an_index_from_samtools_is_taken(tmp_path, monkeypatch, form):
    (tmp_path / "ref").write_bytes(FORMS[form])
    pysam.faidx(str(tmp_path / "ref"))
    monkeypatch.setattr(fasta_index, "_scan", None)
    assert Reference(str(tmp_path / "ref")).contigs == {name: len(bases) for name, bases in SEQUENCES.items()}


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        (b">a\nACGT\n>b\nAC\n>a again\nTTTT\n", "two sequences are called a"),
        (b">a\nACGT\nAC\nACGT\n", "sequence a has lines of different lengths"),
        (b">a\nACGT\nACGTA\n", "sequence a has lines of different lengths"),
        (b">a\nACGT\n\nACGT\n", "sequence a has lines of different lengths"),
        (b">a\nAC GT\nAC GT\n", "characters that are no bases"),
        (b">a\nACGT\nAC\0\0", "characters that are no bases"),
        (b">a\nACGT>b\nACGT\n", "byte 7: this is not FASTA"),
        (b"@read\nACGT\n+\nFFFF\n", "byte 0: this is not FASTA"),
        (b">\nACGT\n", "byte 0: this is not FASTA"),
        (b"", "holds no sequence"),
        (bgzf(fasta(), 50)[:-28], "cut short"),
        (bgzf(fasta(), 50)[:-40], "cut short"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_faulty_files(refuse, tmp_path, text, cause):
    (tmp_path / "ref").write_bytes(text)
    assert cause in refuse("paralog-map", tmp_path / "ref")


def test_a_repeated_name_is_noticed_though_samtools_indexed_the_file(tmp_path):
    (tmp_path / "ref").write_bytes(b">a\nACGT\n>a\nTTTT\n>b\nAC\n")
    pysam.faidx(str(tmp_path / "ref"))
    with pytest.raises(InputError, match="two sequences are called a"):
        Reference(str(tmp_path / "ref"))


@pytest.mark.parametrize(
    "changed",
    [
        b">a x\nACGT\n>b\nTTGG\n",
        b">b\nTTGG\n>a\nACGT\n",
        b">a\nACGT\n>b\nTTGG\n>c\nA\n",
        b">a\nACGT\n>b\nTT",
        b">a\nACGT\n",
    ],
)
def test_an_index_of_an_earlier_version(tmp_path, changed):
    (tmp_path / "ref").write_bytes(b">a\nACGT\n>b\nTTGG\n")
    pysam.faidx(str(tmp_path / "ref"))
    (tmp_path / "ref").write_bytes(changed)
    with pytest.raises(InputError, match="index is out of date"):
        Reference(str(tmp_path / "ref"))


def test_a_windows_fasta_with_ambiguity_codes_gives_the_same_calls(sample, tmp_path):
    other = Sample(tmp_path, sample.individual)
    other.bam = sample.bam
    text = np.frombuffer(sample.fasta.read_bytes(), np.uint8).copy()
    places = np.arange(100, len(text), 5003)
    text[places[np.isin(text[places], list(b"ACGT"))]] = ord("R")
    other.fasta.write_bytes(b"\xef\xbb\xbf>empty\r\n" + text.tobytes().replace(b"\n", b"\r\n") + b"\r\n")
    assert [(call.type, call.start, call.end) for call in other.call()] == [
        (call.type, pytest.approx(call.start, abs=100), pytest.approx(call.end, abs=100))
        for call in passing(sample.out / "calls.bed")
    ]
