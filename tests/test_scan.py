"""bam-counts against a plain pysam loop, and the same tables from every way in."""

import os
import shutil
import socket
from collections import Counter, defaultdict

import numpy as np
import pysam
import pytest
from plain_scan import clips_of, counted_reads, middle_of
from support import Sample, frame_of, make_reference, real_data, run, shell, write_reads

from cnvlet.shared.formats.table_io import read_table
from cnvlet.shared.reads.starts import is_sampled
from cnvlet.shared.simulate.individual import Individual
from cnvlet.shared.simulate.sequencing import Library

REAL = ["hg002-quiet/HG002.bam", "platinum/NA12889.bam"]


def nonzero(table, name):
    found = {}
    for contig in table.rows:
        start, values = table.read(contig, "start", name)
        found |= {(contig, int(start[row])): values[row].item() for row in np.flatnonzero(values)}
    return found


@pytest.mark.parametrize("name", REAL)
@pytest.mark.parametrize(("size", "min_mapq", "mask"), [(100, 0, 0xF04), (730, 10, 0x904)])
def test_counts_equal_a_pysam_loop(tmp_path, name, size, min_mapq, mask):
    options = ("--bin-size", size, "--min-mapq", min_mapq, "--exclude-flags", hex(mask))
    run("bam-counts", real_data(name), *options, "-o", tmp_path / "counts")
    table = read_table(str(tmp_path / "counts"), "counts")
    (library,) = table.header.libraries

    qualities, inserts = defaultdict(list), defaultdict(list)
    for read in counted_reads(real_data(name), mask):
        qualities[read.reference_name, middle_of(read) // size * size].append(read.mapping_quality)
        is_inward = not read.is_reverse and read.mate_is_reverse and not read.mate_is_unmapped
        is_inward &= read.next_reference_id == read.reference_id and read.next_reference_start >= read.reference_start
        if is_inward and abs(read.template_length) <= library.insert_limit and read.mapping_quality >= min_mapq:
            first = -(-read.reference_start // size) * size
            for start in range(first, read.reference_start + abs(read.template_length), size):
                inserts[read.reference_name, start].append(abs(read.template_length))

    counts = {place: sum(q >= min_mapq for q in own) for place, own in qualities.items()}
    assert nonzero(table, "count") == {place: count for place, count in counts.items() if count}
    assert nonzero(table, "pairs") == {place: len(own) for place, own in inserts.items()}
    mapq, low, shift, sd = (nonzero(table, name) for name in ("mapq", "low_share", "insert_shift", "insert_sd"))
    for place, own in qualities.items():
        assert mapq.get(place, 0) == pytest.approx(np.mean(own), abs=0.501)
        assert low.get(place, 0) == pytest.approx(np.mean(np.array(own) < 20), abs=0.00051)
    for place, own in inserts.items():
        assert shift.get(place, 0) == pytest.approx(np.mean(own) - library.insert_median, abs=0.501)
        assert sd.get(place, 0) == pytest.approx(np.std(own), abs=0.501)


@pytest.mark.parametrize("name", REAL)
def test_evidence_and_starts_equal_a_pysam_loop(tmp_path, name):
    outputs = ("--evidence", tmp_path / "evidence", "--starts", tmp_path / "starts", "-o", os.devnull)
    run("bam-counts", real_data(name), *outputs)
    rows = frame_of(tmp_path / "evidence")
    limit = read_table(str(tmp_path / "evidence"), "evidence").header.libraries[0].insert_limit

    clips, starts, mates = Counter(), Counter(), defaultdict(list)
    for read in counted_reads(real_data(name), 0x604):
        (left, right), bases = clips_of(read), "" if "H" in read.cigarstring else read.query_sequence
        is_short = abs(read.next_reference_start - read.reference_start) <= 2 and not read.mate_is_unmapped
        is_short &= abs(read.template_length) <= read.reference_length + 2
        if read.mapping_quality and left >= 8 and not (is_short and read.is_reverse):
            clips[read.reference_start, "-", left, bases[max(left - 32, 0) : left] or "."] += 1
        if read.mapping_quality and right >= 8 and not (is_short and not read.is_reverse):
            clips[read.reference_end, "+", right, bases[-right:][:32] or "."] += 1
        if read.flag & 0x900:
            continue
        mates[read.query_name].append(read)
        first_base = read.reference_end - 1 + right if read.is_reverse else read.reference_start - left
        starts[first_base, read.is_reverse] += int(is_sampled(np.array([first_base]))[0])
    assert Counter(rows.filter(kind="clip").select("start", "sides", "gap", "gap_bases").rows()) == clips
    assert Counter(frame_of(tmp_path / "starts").select("start", "reverse").rows()) == +starts

    stretched = [
        (a.reference_end, b.reference_start, a.mapping_quality, b.mapping_quality)
        for a, b in (pair for pair in mates.values() if len(pair) == 2 and pair[0].reference_id == pair[1].reference_id)
        if not a.is_reverse and b.is_reverse and a.template_length > limit and a.mapping_quality + b.mapping_quality
    ]
    ours = set(rows.filter(kind="stretched").select("start", "end", "start_mapq", "end_mapq").rows())
    assert len(stretched) > 10
    assert ours >= set(stretched)


def test_each_kind_of_abnormal_read(tmp_path):
    bases = "ACGTTGCAAC" * 10
    unpaired = ("*", 0, 0, bases, "*")
    records = [
        ("del", 0, "c", 1001, 60, "40=60D30X30M", *unpaired),
        ("ins", 0, "c", 2001, 60, "20M40I40M", *unpaired),
        ("split", 0, "c", 3001, 60, "60M40S", *unpaired, "XB:B:s,1,2", "XF:f:1.5", "SA:Z:c,4001,+,57H43M,33,0;"),
        ("dup", 16, "c", 5001, 60, "30S70M", *unpaired, "SA:Z:c,5471,-,30M70S,60,0;"),
        ("inv", 0, "c", 6001, 60, "60M40S", *unpaired, "SA:Z:c,6961,-,40M60S,60,0;"),
        ("far", 0, "c", 7001, 60, "60M40H", "*", 0, 0, bases[:60], "*", "SA:Z:other,1,+,60S40M,60,0;"),
        ("everted", 81, "c", 8001, 50, "100M", "=", 8501, 600, "*", "*"),
        ("everted", 161, "c", 8501, 40, "90M", "=", 8001, -600, "*", "*"),
        ("same", 65, "c", 9001, 60, "100M", "=", 9301, 400, "*", "*"),
        ("same", 129, "c", 9301, 60, "100M", "=", 9001, -400, "*", "*"),
    ]
    bam = write_reads(tmp_path / "reads.bam", {"c": 10_000, "other": 100}, records)
    run("bam-counts", bam, "--evidence", tmp_path / "evidence", "-o", os.devnull)
    rows = frame_of(tmp_path / "evidence").select("start", "end", "kind", "sides", "start_mapq", "end_mapq", "gap")
    assert rows.rows() == [
        (1040, 1100, "deletion", "+-", 60, 60, 0),
        (2020, 2020, "insertion", "+-", 60, 60, 40),
        (3060, 3060, "clip", "+", 60, 60, 40),
        (3060, 4000, "split", "+-", 60, 33, -3),
        (5000, 5000, "clip", "-", 60, 60, 30),
        (5000, 5500, "split", "-+", 60, 60, 0),
        (6060, 6060, "clip", "+", 60, 60, 40),
        (6060, 7000, "split", "++", 60, 60, 0),
        (7060, 7060, "clip", "+", 60, 60, 40),
        (8000, 8590, "everted", "-+", 50, 40, 0),
        (9100, 9400, "same_strand", "++", 60, 60, 0),
    ]


@pytest.fixture(scope="module")
def formats(sample, tmp_path_factory):
    folder = tmp_path_factory.mktemp("formats")
    shutil.copy(sample.fasta, folder / "ref.fa")
    for name, options in {
        "3.0.cram": ("-O", "cram,version=3.0"),
        "3.1.cram": ("-O", "cram,version=3.1,seqs_per_slice=3000,slices_per_container=2"),
        "reads.sam": ("-h",),
    }.items():
        pysam.view(
            *options, "-T", str(folder / "ref.fa"), "-o", str(folder / name), str(sample.bam), catch_stdout=False
        )
    pysam.index(str(folder / "3.0.cram"))
    (folder / "ref.fa").unlink()  # The CRAM headers now point at a lost reference.
    # Blocks cut at any byte, as other writers do: records span them, and the header shares one with reads.
    with pysam.BGZFile(str(sample.bam)) as source, pysam.BGZFile(str(folder / "spanning.bam"), "wb") as target:
        while block := source.read(1 << 20):
            target.write(block)
    return folder


@pytest.mark.parametrize("name", ["3.0.cram", "3.1.cram", "reads.sam", "spanning.bam"])
@pytest.mark.parametrize("way", ["-t 1 {}", "-t 3 {}", "-t 2 < <(cat {})"])
def test_every_format_and_thread_count_gives_the_same_bytes(sample, formats, tmp_path, name, way):
    shell(f"bam-counts -r {sample.fasta} --evidence evidence.tsv -o counts.tsv {way.format(formats / name)}", tmp_path)
    for table in ("counts.tsv", "evidence.tsv"):
        assert (tmp_path / table).read_bytes() == (sample.out / table).read_bytes()


def test_cram_counts_need_no_reference(sample, formats, tmp_path):
    run("bam-counts", formats / "3.1.cram", "-o", tmp_path / "counts.tsv")
    assert frame_of(tmp_path / "counts.tsv").equals(frame_of(sample.out / "counts.tsv"))


def test_cram_never_asks_a_server_for_its_reference(formats, tmp_path, refuse, monkeypatch):
    with socket.create_server(("127.0.0.1", 0)) as server:
        server.setblocking(False)
        monkeypatch.setenv("REF_PATH", f"http://127.0.0.1:{server.getsockname()[1]}/%s")
        assert "Give the FASTA with -r" in refuse("bam-counts", formats / "3.0.cram", "--evidence", tmp_path / "ev")
        with pytest.raises(BlockingIOError):
            server.accept()


def test_regions_give_the_same_with_and_without_an_index(sample, formats, tmp_path):
    (tmp_path / "regions.bed").write_text(
        "track name=x\n2 5050 9000\n1\t130000\t136000\n1\t135000\t137020\n1 137900 138000\n"
    )
    results = set()
    for reads in (sample.bam, formats / "spanning.bam", formats / "3.0.cram", formats / "3.1.cram"):
        outputs = ("--evidence", tmp_path / "evidence", "-o", tmp_path / "counts")
        run("bam-counts", reads, "-r", sample.fasta, "--regions", tmp_path / "regions.bed", *outputs)
        results.add(((tmp_path / "counts").read_text(), (tmp_path / "evidence").read_text()))
    assert len(results) == 1
    spans = [("chr1", 130_000, 137_020), ("chr1", 137_900, 138_000), ("chr2", 5050, 9000)]
    middles = [(read.reference_name, middle_of(read)) for read in counted_reads(sample.bam)]
    counts = frame_of(tmp_path / "counts")
    assert counts["count"].sum() == sum(c == contig and s <= at < e for contig, at in middles for c, s, e in spans)
    assert (counts["end"] - counts["start"]).sum() == sum(end - start for _, start, end in spans)


def test_libraries_are_counted_and_measured_apart(tmp_path):
    libraries = Library("short", 10, 100, 250, 30), Library("long", 20, 150, 600, 90)
    made = Sample(tmp_path, Individual(make_reference({"1": 300_000}))).simulate(*libraries)
    run("bam-counts", made.bam, "-o", tmp_path / "counts", "--evidence", tmp_path / "evidence")
    counts, reads = frame_of(tmp_path / "counts"), Counter(read.get_tag("RG") for read in counted_reads(made.bam))
    assert (counts["count.1"].sum(), counts["count.2"].sum()) == (reads["short"], reads["long"])
    for measured, library in zip(
        read_table(str(tmp_path / "counts"), "counts").header.libraries, libraries, strict=True
    ):
        assert (measured.name, measured.read_length) == (library.name, library.read_length)
        assert measured.insert_median == pytest.approx(library.insert, abs=4)
        assert measured.insert_sd == pytest.approx(library.insert_sd, rel=0.05)
    assert len(frame_of(tmp_path / "evidence")) < 0.003 * reads.total()


@pytest.mark.parametrize(("depth", "size"), [(40, 100), (10, 200), (1, 2000)])
def test_bin_size_follows_depth(tmp_path, depth, size):
    made = Sample(tmp_path, Individual(make_reference({"1": 400_050}))).simulate(Library(depth=depth))
    run("bam-counts", made.bam, "-o", tmp_path / "chosen")
    run("bam-counts", made.bam, "-o", tmp_path / "given", "--bin-size", size)
    chosen = frame_of(tmp_path / "chosen")
    assert chosen["end"][0] == size
    assert chosen.equals(frame_of(tmp_path / "given"))
