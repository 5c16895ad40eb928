"""Each gets one message that names the file and the cause, and leaves no output."""

import gzip
import os
import shutil

import pysam
import pytest
from support import frame_of, make_reference, run, shell, write_reads

from cnvlet.shared.simulate.sequence import write_fasta

READ = (60, "50M", "*", 0, 0, "*", "*")


@pytest.fixture
def germline(refuse, sample, tmp_path):
    def attempt(reads=sample.bam, fasta=sample.fasta, *options):
        return refuse("cnvlet", "germline", "-r", fasta, "-o", tmp_path / "new" / "out", *options, reads)

    return attempt


@pytest.fixture(scope="module")
def cram(sample, tmp_path_factory):
    folder = tmp_path_factory.mktemp("cram")
    shutil.copy(sample.fasta, folder / "ref.fa")
    pysam.view("-C", "-T", str(folder / "ref.fa"), "-o", str(folder / "a.cram"), str(sample.bam), catch_stdout=False)
    return folder / "a.cram"


@pytest.mark.parametrize("kind", ["bam", "cram"])
@pytest.mark.parametrize("cut", ["middle", "marker"])
def test_truncated_reads(germline, sample, cram, tmp_path, kind, cut):
    whole = (sample.bam if kind == "bam" else cram).read_bytes()
    (tmp_path / "cut").write_bytes(whole[: len(whole) // 2 if cut == "middle" else -28 if kind == "bam" else -38])
    assert f"{tmp_path}/cut: the file is truncated" in germline(tmp_path / "cut")
    piped = shell(f"cat cut | bam-counts -r {sample.fasta} --evidence evidence", tmp_path, check=False)
    assert (piped.returncode, piped.stdout, os.listdir(tmp_path)) == (1, "", ["cut"])
    assert piped.stderr.startswith("bam-counts: error: standard input: ")


@pytest.mark.parametrize("kind", ["bam", "cram"])
def test_a_changed_byte_is_noticed(germline, sample, cram, tmp_path, kind):
    data = bytearray((sample.bam if kind == "bam" else cram).read_bytes())
    for place in range(len(data) // 2, len(data) // 2 + 40_000, 997):
        data[place] ^= 1
    (tmp_path / "damaged").write_bytes(data)
    assert "is damaged" in germline(tmp_path / "damaged")


@pytest.mark.parametrize("order", [[("chr1", 500), ("chr1", 20)], [("chr2", 5), ("chr1", 20)]])
def test_unsorted_reads(germline, sample, tmp_path, order):
    contigs = {name: len(bases) for name, bases in sample.individual.reference.items()}
    bam = write_reads(
        tmp_path / "a.bam", contigs, [("r", 0, *place, *READ) for place in order], ["@HD\tVN:1.6\tSO:coordinate"]
    )
    message = germline(bam)
    assert f"not sorted by position (chr1:20 comes after {order[0][0]}:{order[0][1]})" in message
    assert "samtools sort" in message


def test_reads_sorted_by_name(germline, tmp_path):
    assert "sorted by name" in germline(write_reads(tmp_path / "a.bam", {"chr1": 9}, [], ["@HD\tVN:1.6\tSO:queryname"]))


@pytest.mark.parametrize(
    ("lengths", "cause"),
    [
        ({"chr1": 900_001, "chr2": 600_000}, "its contig chr1 is 900,001 bp long, not 900,000"),
        ({"I": 1000}, "share no contig: the first has chr1, chr2, the second I"),
        ({"chr1": 900_000, "chr2": 600_000}, "of the bases checked differ"),
    ],
)
def test_wrong_reference(germline, refuse, sample, cram, tmp_path, lengths, cause):
    write_fasta(make_reference(lengths, seed=99), tmp_path / "wrong.fa")
    assert cause in germline(sample.bam, tmp_path / "wrong.fa")
    assert cause in refuse("gc-normalize", sample.out / "counts.tsv", "-r", tmp_path / "wrong.fa", "-o", tmp_path / "o")
    assert "wrong.fa" in germline(cram, tmp_path / "wrong.fa")


def test_fasta_with_plain_gzip(germline, sample, tmp_path):
    (tmp_path / "ref.fa.gz").write_bytes(gzip.compress(sample.fasta.read_bytes(), 1))
    assert "bgzip" in germline(sample.bam, tmp_path / "ref.fa.gz")


def test_fasta_with_a_stale_index(germline, sample, tmp_path):
    shutil.copy(sample.fasta, tmp_path / "ref.fa")
    pysam.faidx(str(tmp_path / "ref.fa"))
    (tmp_path / "ref.fa").write_bytes(sample.fasta.read_bytes().replace(b">chr1", b">chr1 with a description"))
    assert "index is out of date" in germline(sample.bam, tmp_path / "ref.fa")


def test_files_that_are_not_reads(germline, sample, tmp_path):
    (tmp_path / "empty").touch()
    for path in (sample.fasta, tmp_path / "empty"):
        assert "not a readable BAM, CRAM or SAM" in germline(path)
    assert "is missing" in germline(tmp_path / "absent.bam")
    assert "is a folder" in germline(tmp_path)


def test_a_bad_sam_line_is_named(refuse, tmp_path):
    (tmp_path / "a.sam").write_text("@SQ\tSN:c\tLN:99\nr\t0\tc\t1\t60\t5M\t*\t0\t0\t*\t*\nr\t0\tc\tx\n")
    assert "a.sam, line 3" in refuse("bam-counts", tmp_path / "a.sam")


def test_several_samples_no_reads_and_long_reads(refuse, tmp_path):
    groups = ["@RG\tID:1\tSM:mother", "@RG\tID:2\tSM:child"]
    bam = write_reads(tmp_path / "a.bam", {"c": 99_999}, [("r", 0, "c", 1, *READ)], groups)
    assert "several samples (child, mother)" in refuse("bam-counts", bam)
    run("bam-counts", bam, "--sample", "both", "-o", tmp_path / "counts")
    assert frame_of(tmp_path / "counts")["count"].sum() == 1
    assert "no aligned reads" in refuse("bam-counts", write_reads(bam, {"c": 99}, []))
    assert "long reads" in refuse(
        "bam-counts", write_reads(bam, {"c": 99_999}, [("r", 0, "c", 1, 60, "9000M", *READ[2:])])
    )


def test_an_exome_is_not_called_as_a_genome(germline, sample, tmp_path):
    with (
        pysam.AlignmentFile(str(sample.bam)) as genome,
        pysam.AlignmentFile(str(tmp_path / "a.bam"), "wb", genome) as exome,
    ):
        for number, read in enumerate(genome):
            if read.reference_start % 6000 < 400 or number % 100 == 0:
                exome.write(read)
    assert "exome" in germline(tmp_path / "a.bam")


def test_no_output_may_overwrite_an_input_or_another_output(refuse, sample, tmp_path):
    shutil.copy(sample.out / "depth.tsv", tmp_path / "depth.tsv")
    (tmp_path / "link").symlink_to("depth.tsv")
    assert "overwrite an input" in refuse("hmm-call", tmp_path / "depth.tsv", "-o", tmp_path / "link")
    assert "two outputs" in refuse("bam-counts", sample.bam, "-o", tmp_path / "x", "--evidence", tmp_path / "x")
    recipe = ("cnvlet", "germline", "-r", sample.fasta, "-o", tmp_path, sample.bam)
    assert "overwrite an input" in refuse(*recipe, "--regions", tmp_path / "depth.tsv")


def test_an_earlier_result_survives_a_failed_rerun(refuse, sample, tmp_path):
    (tmp_path / "calls.bed").write_text("earlier")
    (tmp_path / "cut.bam").write_bytes(sample.bam.read_bytes()[:-28])
    refuse("cnvlet", "germline", "-r", sample.fasta, "-o", tmp_path, tmp_path / "cut.bam")
    assert (tmp_path / "calls.bed").read_text() == "earlier"


def test_tables_of_different_samples_are_not_combined(refuse, sample, tmp_path):
    (tmp_path / "depth").write_text(
        (sample.out / "depth.tsv").read_text().replace("##sample=simulated", "##sample=other")
    )
    tables = ("--evidence", sample.out / "evidence.tsv", "--depth", tmp_path / "depth")
    assert "is of 'other'" in refuse("pem-refine", sample.out / "depth-calls.bed", *tables)


def test_unique_reads_cannot_follow_a_lower_limit_on_mapq(sample, tmp_path, refuse):
    run("bam-counts", sample.bam, "--min-mapq", 1, "-o", tmp_path / "counts")
    recipe = "cnvlet", "germline", "-o", tmp_path / "out", "--min-mapq", 1, sample.bam
    for job in (("gc-normalize", tmp_path / "counts"), recipe):
        assert "cannot follow --min-mapq 1" in refuse(*job, "-r", sample.fasta, "--unique-reads")


def test_another_samples_alleles(sample, tmp_path, refuse):
    snvs = "##fileformat=VCFv4.2\n##contig=<ID=chr1>\n##FORMAT=<ID=GT,Number=1,Type=String>\n"
    snvs += "#CHROM POS ID REF ALT QUAL FILTER INFO FORMAT n\nchr1 5000 . A C . . . GT 0/1\n"
    (tmp_path / "snvs").write_text(snvs.replace(" ", "\t"))
    counted = "--snvs", tmp_path / "snvs", "--alleles", tmp_path / "alleles", "-o", tmp_path / "counts"
    run("bam-counts", sample.bam, "--sample", "n", *counted)
    job = "cnvlet", "somatic", "-r", sample.fasta, "-o", tmp_path / "out", "--tumor", sample.bam
    assert "the alleles of 'n', not of 'simulated'" in refuse(*job, "--alleles", tmp_path / "alleles")


def test_a_tbi_index_past_its_reach(tmp_path, refuse):
    (tmp_path / "calls").write_text("1\t600000000\t600001000\tDEL\n")
    outputs = "-o", tmp_path / "a.vcf.gz", "--index", tmp_path / "a.tbi"
    assert "ends in .csi" in refuse("export-calls", tmp_path / "calls", *outputs)
