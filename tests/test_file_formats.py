"""What the SAM, BAM and CRAM specifications allow, against a plain pysam loop."""

import gzip
import os
from collections import Counter

import plain_scan
import pysam
import pytest
from bam_bytes import END_MARKER, bgzf, block, blocks, header, record, take_apart
from plain_scan import expected_in_bins, expected_on_targets, found_in_bins, found_on_targets, rows_of
from support import Sample, make_reference, passing, run, shell, write_reads

from cnvlet.shared.formats.table_io import read_table
from cnvlet.shared.simulate.individual import Change, Individual, Variant
from cnvlet.shared.simulate.sequence import write_fasta
from cnvlet.shared.simulate.sequencing import Library

SUBFIELD = b"XY\x06\x00BC\x02\x00ab"  # Its data look like the subfield that gives a block's size.
PACKINGS = {
    "records over many blocks": lambda data: bgzf(data, 37),
    "empty blocks": lambda data: END_MARKER + (END_MARKER * 150).join(blocks(data, 9000)) + END_MARKER,
    "a subfield before the size": lambda data: bgzf(data, 5000, before=SUBFIELD),
    "a subfield after the size": lambda data: bgzf(data, 5000, after=SUBFIELD),
    "full blocks": lambda data: bgzf(data, 1 << 16),
    "raw": lambda data: data,
}
CONVERSIONS = ["bam,level=0", "sam", "sam.gz", "cram,version=2.1", "cram,version=3.0", "cram,version=3.1"]
CONVERSIONS += ["cram,embed_ref=1", "cram,no_ref=1", "cram,multi_seq_per_slice=1,seqs_per_slice=70"]
UNPAIRED = ("*", 0, 0, "*", "*")


@pytest.fixture(scope="module")
def varied(tmp_path_factory):
    return plain_scan.Varied(tmp_path_factory.mktemp("varied"))


def convert(bam, form, fasta, path, *options):
    pysam.view(*options, "-h", "-O", form, "-T", str(fasta), "-o", str(path), str(bam), catch_stdout=False)
    return path


def tables_of(varied, reads, out, *options):
    out.mkdir()
    run("bam-counts", reads, *varied.bin_options(out), "-o", out / "counts", *options)
    run("bam-counts", reads, *varied.target_options(), "-o", out / "targets", *options)
    return {path.name: path.read_bytes() for path in out.iterdir()}


def test_reads_of_every_shape(varied, tmp_path):
    tables_of(varied, varied.bam, tmp_path / "out")
    expected = expected_in_bins(varied.bam, varied.snvs)
    assert found_in_bins(tmp_path / "out") == expected
    assert found_on_targets(tmp_path / "out" / "targets") == expected_on_targets(varied.bam, varied.targets)
    assert len({row[3] for row in expected["evidence"]}) == 7
    assert all(expected.values())
    assert read_table(str(tmp_path / "out" / "counts"), "counts").header.facts["contigs_without_reads"] == ["empty"]


@pytest.mark.parametrize("form", [*PACKINGS, *CONVERSIONS])
def test_every_form_gives_the_same_bytes(varied, tmp_path, form, capfd):
    reads = tmp_path / "reads"
    if form in PACKINGS:
        reads.write_bytes(PACKINGS[form](gzip.decompress(varied.bam.read_bytes())))
    else:
        convert(varied.bam, form, varied.fasta, reads)
    options, bam = ("-r", varied.fasta, "-q"), varied.bam
    if form == "cram,version=2.1":  # It gives the reference's bases to reads that had none.
        bam = convert(reads, "bam", varied.fasta, tmp_path / "back.bam", "--input-fmt-option", "decode_md=0")
    capfd.readouterr()
    assert tables_of(varied, reads, tmp_path / "own", *options) == tables_of(varied, bam, tmp_path / "bam", *options)
    assert capfd.readouterr().err == ""


@pytest.mark.parametrize("form", ["cram,embed_ref=1", "cram,no_ref=1"])
def test_a_cram_that_holds_its_bases_needs_no_fasta(varied, tmp_path, form):
    cram = convert(varied.bam, form, varied.fasta, tmp_path / "reads")
    assert tables_of(varied, cram, tmp_path / "own") == tables_of(varied, varied.bam, tmp_path / "bam")


def test_slices_of_several_contigs_never_open_the_fasta_that_the_header_names(varied, refuse, tmp_path):
    (tmp_path / "ref.fa").write_bytes(varied.fasta.read_bytes())
    cram = convert(varied.bam, "cram,multi_seq_per_slice=1", tmp_path / "ref.fa", tmp_path / "reads")
    (tmp_path / "ref.fa.fai").unlink()
    assert "Give the FASTA with -r" in refuse("bam-counts", cram)
    run("bam-counts", cram, *varied.target_options(), "-o", tmp_path / "counts")
    assert found_on_targets(tmp_path / "counts") == expected_on_targets(varied.bam, varied.targets)
    assert not (tmp_path / "ref.fa.fai").exists()


@pytest.mark.parametrize("is_indexed", [False, True])
def test_damage_that_htslib_overlooks_in_a_cram(varied, refuse, tmp_path, is_indexed):
    cram = convert(varied.bam, "cram", varied.fasta, tmp_path / "reads")
    cram.write_bytes(cram.read_bytes().replace(b"SAZ", b"SBZ", 1))
    if is_indexed:
        pysam.index(str(cram))
    (tmp_path / "regions").write_text("one\t0\t100\n")
    assert "damaged near byte" in refuse("bam-counts", cram, "-r", varied.fasta, "--regions", tmp_path / "regions")


def test_a_cram_without_read_names_still_has_its_mates_joined(sample, tmp_path):
    cram = convert(sample.bam, "cram,lossy_names=1", sample.fasta, tmp_path / "a.cram")
    os.link(cram, tmp_path / "renamed.cram")
    for name in ("a", "renamed"):
        outputs = ("--evidence", tmp_path / name, "-o", os.devnull)
        run("bam-counts", tmp_path / f"{name}.cram", "-r", sample.fasta, *outputs)
    assert (tmp_path / "a").read_bytes() == (tmp_path / "renamed").read_bytes()
    columns = ("start", "end", "kind", "sides", "start_mapq", "end_mapq", "anchored")
    assert rows_of(tmp_path / "a", *columns) == rows_of(sample.out / "evidence.tsv", *columns)


@pytest.mark.parametrize("name", ["*", "used-again"])
def test_pairs_that_share_a_name_are_not_crossed(tmp_path, name):
    pairs = [(1001, 9001), (4001, 30_001), (20_001, 25_001)]
    records = [(name, 97, "c", left, 60, "50M", "=", right, 0, "*", "*") for left, right in pairs]
    records += [(name, 145, "c", right, 60, "50M", "=", left, 0, "*", "*") for left, right in pairs]
    bam = write_reads(tmp_path / "a.bam", {"c": 40_000}, sorted(records, key=lambda own: own[3]))
    run("bam-counts", bam, "--evidence", tmp_path / "evidence", "-o", os.devnull)
    assert rows_of(tmp_path / "evidence", "start", "end") == [("c", left + 49, right - 1) for left, right in pairs]
    assert len(set(rows_of(tmp_path / "evidence", "fragment"))) == (3 if name == "*" else 1)


def test_a_record_that_is_there_twice_is_not_its_own_mate(tmp_path):
    left, right = (
        ("r", 97, "c", 101, 60, "50M", "=", 901, 0, "*", "*"),
        ("r", 145, "c", 901, 60, "50M", "=", 101, 0, "*", "*"),
    )
    bam = write_reads(tmp_path / "a.bam", {"c": 2000}, [left, left, right])
    run("bam-counts", bam, "--evidence", tmp_path / "evidence", "-o", os.devnull)
    assert set(rows_of(tmp_path / "evidence", "start", "end")) == {("c", 150, 900)}


@pytest.mark.parametrize("form", ["bam", "sam", "cram"])
@pytest.mark.parametrize("is_indexed", [False, True])
def test_a_cigar_too_long_for_its_field(tmp_path, form, is_indexed):
    write_fasta(make_reference({"c": 500_000}), tmp_path / "ref.fa")
    cigar, tags = "1M1D" * 35_000 + "2M40D3M", ("XA:i:1", "RG:Z:b")
    records = [("long", 0, "c", 1, 60, cigar, "*", 0, 0, "A" * 35_005, "*", *tags)]
    records += [(f"r{n}", 0, "c", 80_001 + n, 60, "50M", *UNPAIRED, "RG:Z:a") for n in range(200)]
    bam = write_reads(tmp_path / "a.bam", {"c": 500_000}, records, ["@RG\tID:a", "@RG\tID:b"])
    reads = convert(bam, form, tmp_path / "ref.fa", tmp_path / f"b.{form}")
    if is_indexed and form != "sam":
        pysam.index(str(reads))
    (tmp_path / "regions").write_text("c\t0\t90000\n")
    options = ("--regions", tmp_path / "regions", "--bin-size", 100, "-o", tmp_path / "counts")
    for evidence in ((), ("-r", tmp_path / "ref.fa", "--evidence", tmp_path / "evidence")):
        run("bam-counts", reads, *options, *evidence)
        assert [row for row in rows_of(tmp_path / "counts", "start", "count.2") if row[2]] == [("c", 35_000, 1)]
    assert rows_of(tmp_path / "evidence", "start", "end", "kind") == [("c", 70_002, 70_042, "deletion")]


def test_a_read_without_a_cigar_is_unmapped_in_bam_as_in_sam(tmp_path):
    (tmp_path / "a.bam").write_bytes(bgzf(header([("c", 999)]) + record(cigar=(), bases=4) + record(start=200)))
    (tmp_path / "a.sam").write_text("@SQ\tSN:c\tLN:999\n" + pysam.view(str(tmp_path / "a.bam")))
    for form in ("bam", "sam"):
        run("bam-counts", tmp_path / f"a.{form}", "-o", tmp_path / form)
    assert (tmp_path / "bam").read_bytes() == (tmp_path / "sam").read_bytes()
    assert read_table(str(tmp_path / "bam"), "counts").total("count") == 1


def test_a_header_without_text_and_a_contig_without_length(tmp_path):
    (tmp_path / "in.house.bam").write_bytes(bgzf(header([("none", 0), ("c", 999)], "\0\0") + record(contig=1)))
    run("bam-counts", tmp_path / "in.house.bam", "-o", tmp_path / "counts")
    table = read_table(str(tmp_path / "counts"), "counts")
    assert (table.header.sample, list(table.rows), table.total("count")) == ("in.house", ["c"], 1)


@pytest.mark.parametrize(
    ("faulty", "cause"),
    [
        (record(start=7, bases=49), "the read at c:8 has a CIGAR that is invalid or does not fit its bases"),
        (record(start=7, cigar=((50, 0), (1, 12))), "the read at c:8 has a CIGAR that is invalid"),
        (record(start=7, cigar=((2**28 - 1, 5),) * 9 + ((50, 0),)), "the read at c:8 has a CIGAR that is invalid"),
        (record(start=7, cigar=((9, 4), (50, 0)), tags=b"SAZc,1"), "the read at c:8 has damaged tags"),
        (record(start=999), "the read at c:1000 lies outside its contig"),
        (record(start=7, mate=(1, 5)), "the record after c:1 is damaged"),
        (record(start=7, name=b""), "the record after c:1 is damaged"),
        (record(start=7)[:-1], "its last record is incomplete"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_faulty_records(refuse, tmp_path, faulty, cause):
    (tmp_path / "a.bam").write_bytes(bgzf(header([("c", 999)]) + record() + faulty))
    assert cause in refuse("bam-counts", tmp_path / "a.bam")


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (bgzf(header([("c", 99), ("c", 99), ("d", 99)]) + record(1)), "lists contig 'c' more than once"),
        (bgzf(header([("c\td", 99)]) + record()), "names a contig 'c\\td'"),
        (bgzf(header([("c", 99)], "@HD\tVN:1.6\nRG\tID:a\n") + record()), "header is damaged"),
        (bgzf(header([("c", 99)])[:-2]), "header is damaged"),
        (bgzf(header([("c", 99)]) + record()) * 2, "is truncated"),
        (gzip.compress(header([("c", 99)]) + record()), "compressed with gzip"),
        (header([("c", 99)]) + record()[:-1], "damaged or cut short"),
        (b"@SQ\tSN:c\tLN:99\nr\t0\tc\t4294967297\t60\t5M\t*\t0\t0\t*\t*\n", "lies outside its contig"),
        (b"@SQ\tSN:c\tLN:99\nr\t0\tc\t1\t60\t5M\t*\t0\t0\t*\t*\tRG:Z:cu", "its last line has no end"),
        (b"@SQ\tSN:c\tLN:99\n@SQ\tSN:c\tLN:98\nr\t0\tc\t1\t60\t5M\t*\t0\t0\t*\t*\n", "lists"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_faulty_files(refuse, tmp_path, content, cause):
    (tmp_path / "reads").write_bytes(content)
    assert cause in refuse("bam-counts", tmp_path / "reads")


@pytest.mark.parametrize("form", ["bam", "sam"])
def test_a_stream_cut_between_blocks(varied, tmp_path, form):
    head, records = take_apart(varied.bam)
    data = b"".join([head, *records[:50]]) if form == "bam" else b"@SQ\tSN:c\tLN:9\nr\t0\tc\t1\t9\t5M\t*\t0\t0\t*\t*\n"
    (tmp_path / "cut").write_bytes(block(data))
    done = shell("cat cut | bam-counts", tmp_path, check=False)
    assert (done.returncode, done.stdout) == (1, "")
    assert "standard input: the file is truncated" in done.stderr


def test_reads_of_an_undeclared_group_are_counted_apart(tmp_path):
    groups = [f"@RG\tID:{number}\tSM:s\tLB:{'ab'[number % 2]}" for number in range(5000)]
    named = ["17", "4998", "0", "4999", "5000", "1"]
    records = [("r", 0, "c", 1, 60, "50M", *UNPAIRED, f"RG:Z:{group}") for group in named]
    run("bam-counts", write_reads(tmp_path / "a.bam", {"c": 99}, records, groups), "-o", tmp_path / "counts")
    libraries = read_table(str(tmp_path / "counts"), "counts").header.libraries
    assert [(library.name, library.reads) for library in libraries] == [("a", 2), ("b", 3), ("undeclared", 1)]


def test_duplicates_are_reported_and_can_be_kept(varied, tmp_path, capfd):
    flags = Counter(read.flag & 0xF04 for read in plain_scan.counted_reads(varied.bam, 0))
    for options, counted in (((), flags[0]), (("--keep-duplicates",), flags[0] + flags[0x400])):
        run("bam-counts", varied.bam, "-o", tmp_path / "counts", *options)
        table = read_table(str(tmp_path / "counts"), "counts")
        assert (table.total("count"), table.header.facts["reads"]["duplicates"]) == (counted, flags[0x400])
    assert "duplicates" not in capfd.readouterr().err
    run("bam-counts", write_reads(tmp_path / "a.bam", {"c": 99}, [("r", 0, "c", 1, 60, "50M", *UNPAIRED)]))
    assert "no reads marked as duplicates" in capfd.readouterr().err


def test_pairs_without_an_insert_size_give_the_same_calls(sample, tmp_path):
    bare = Sample(tmp_path, sample.individual)
    with pysam.AlignmentFile(str(sample.bam)) as source, pysam.AlignmentFile(str(bare.bam), "wb0", source) as target:
        for read in source:
            read.template_length = 0
            target.write(read)
    assert [(call.type, call.start, call.end) for call in bare.call()] == [
        (call.type, pytest.approx(call.start, abs=100), pytest.approx(call.end, abs=100))
        for call in passing(sample.out / "calls.bed")
    ]


def test_many_small_contigs_are_counted_as_each_would_be_alone(varied, tmp_path, monkeypatch):
    (tmp_path / "regions").write_text("one\t130\t777\none\t2000\t5999\nempty\t0\t50\nlast\t5\t1234\n")
    for options in ((), ("--regions", tmp_path / "regions")):
        results = []
        for bases in (1, 4000, 10**6):
            monkeypatch.setattr("cnvlet.shared.reads.grid.BASES_PER_GROUP", bases)
            run("bam-counts", varied.bam, *varied.bin_options(tmp_path)[:-2], "-o", tmp_path / "counts", *options)
            results.append([(tmp_path / name).read_bytes() for name in ("counts", "evidence", "starts", "alleles")])
        assert results[0] == results[1] == results[2]


def test_a_contig_over_512_mb_from_reads_to_an_indexed_vcf(tmp_path):
    gap, bases = 540_000_000, make_reference({"giant": 400_000})
    near = Sample(tmp_path, Individual(bases, [Variant(Change.DELETION, "giant", 200_000, 205_000)]))
    near.simulate(Library(depth=20), split_reads=False)
    lines = b"\n".join([b"N" * 9999] * 6) + b"\n"
    rest = b"N" * (gap % (6 * 9999)) + bases["giant"].tobytes()
    rest = b"".join(rest[at : at + 9999] + b"\n" for at in range(0, len(rest), 9999))
    (tmp_path / "far.fa.gz").write_bytes(block(b">giant\n") + block(lines) * (gap // (6 * 9999)) + bgzf(rest))
    records = []
    with pysam.AlignmentFile(str(near.bam)) as source:
        for fields in (read.to_string().split("\t")[:11] for read in source if not read.is_unmapped):
            records.append([*fields[:3], int(fields[3]) + gap, *fields[4:7], int(fields[7]) + gap, *fields[8:]])
    bam = write_reads(tmp_path / "far.bam", {"giant": gap + 400_000}, records)
    pysam.index("-c", str(bam))
    (tmp_path / "regions").write_text(f"giant\t{gap}\t{gap + 400_000}\n")
    for out, options in (("whole", ()), ("part", ("--regions", tmp_path / "regions"))):
        run("cnvlet", "germline", "-r", tmp_path / "far.fa.gz", "-o", tmp_path / out, *options, bam)
        assert (tmp_path / out / "calls.vcf.gz.csi").exists()
        with pysam.VariantFile(str(tmp_path / out / "calls.vcf.gz")) as vcf:
            (call,) = vcf.fetch("giant", gap + 201_000, gap + 202_000)
        assert (call.pos, call.stop, list(call.filter)) == (gap + 200_000, gap + 205_000, ["PASS"])
