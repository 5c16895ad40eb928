"""Contigs' names and lengths across files."""

import pytest
from support import Sample, frame_of, make_reference, passing, program, run, shell

from cnvlet.shared.errors import InputError
from cnvlet.shared.genome.contigs import match_contigs, side_contigs
from cnvlet.shared.simulate.alignment import write_bam
from cnvlet.shared.simulate.individual import Change, Individual, Variant
from cnvlet.shared.simulate.sequence import N, write_fasta
from cnvlet.shared.simulate.sequencing import Library

GRCH37 = {"1": 5000, "MT": 16_569}


def test_a_mitochondrion_of_another_length_is_left_out():
    assert match_contigs("a", GRCH37, "b", lengths={"chr1": 5000, "chrM": 16_571}) == {"chr1": "1"}
    assert match_contigs("a", GRCH37, "b", last_starts={"1": 4999, "chrM": 16_570}) == {"1": "1"}
    assert match_contigs("a", GRCH37, "b", lengths={"chrM": 16_569}) == {"chrM": "MT"}


@pytest.mark.parametrize(
    "stated", [{"lengths": {"chr1": 5001, "MT": 16_569}}, {"last_starts": {"1": 5000}}, {"lengths": {"chrM": 16_571}}]
)
def test_any_other_difference_is_another_reference(stated):
    with pytest.raises(InputError, match=r"b does not fit a: its contig .* different references"):
        match_contigs("a", GRCH37, "b", **stated)


def test_a_vcf_of_another_build_is_refused_wherever_it_goes(sample, tmp_path, refuse):
    (path := tmp_path / "calls").write_text(
        "##fileformat=VCFv4.2\n##contig=<ID=chr1,length=800000>\n#CHROM\tPOS\tID\tREF\tALT\tQUAL\tFILTER\tINFO\n"
        "chr1\t500\t.\tA\t<DEL>\t.\t.\tEND=900\n"
    )
    for job in (
        ("export-calls", path, "-r", sample.fasta),
        ("pem-refine", path, "--evidence", sample.out / "evidence.tsv"),
        ("cnv-report", path, "--depth", sample.out / "depth.tsv"),
        ("jacg-features", path, sample.bam, "-r", sample.fasta),
    ):
        assert "chr1 is 900,000 bp long, not 800,000" in refuse(*job)


@pytest.mark.parametrize("option", ["--regions", "--targets"])
def test_regions_on_contigs_that_the_reads_lack(sample, tmp_path, refuse, capfd, option):
    (path := tmp_path / "kit.list").write_text("2\t0\t50000\nchr8\t0\t900\nchr9\t0\t900\n")
    run("bam-counts", sample.bam, option, path, "-o", tmp_path / "counts")
    assert capfd.readouterr().err.count("left out the regions on chr8, chr9") == 1
    assert set(frame_of(tmp_path / "counts")["chrom"]) == {"chr2"}
    path.write_text("chr8\t0\t900\n")
    assert "the first has chr8, the second chr1, chr2" in refuse("bam-counts", sample.bam, option, path)


def test_names_are_opaque_and_side_contigs_are_skipped_aloud(tmp_path, capfd):
    lengths = {"007": 100_000, "a/b:1-5|c": 100_000, "HLA-A*01:01": 4000, "chrUn_x_decoy": 4000}
    reference = make_reference(lengths)
    variants = [Variant(Change.DELETION, contig, 40_000, 50_000) for contig in list(lengths)[:2]]
    write_fasta(reference, tmp_path / "ref.fa")
    write_bam(Individual(reference, variants), [Library()], tmp_path / "reads.bam", "0042")
    run("cnvlet", "germline", "-r", tmp_path / "ref.fa", "-o", tmp_path / "out", tmp_path / "reads.bam")
    for name in ("calls.bed", "calls.vcf.gz"):
        assert [(own.chrom, own.sample) for own in passing(tmp_path / "out" / name)] == [
            (own.contig, "0042") for own in variants
        ]
    assert "HLA-A*01:01, chrUn_x_decoy" in capfd.readouterr().err


def test_a_hard_masked_fasta_gives_a_warning_and_no_call_there(sample, tmp_path, capfd):
    masked = {name: bases.copy() for name, bases in sample.individual.reference.items()}
    masked["chr2"][:450_000] = N
    write_fasta(masked, tmp_path / "masked.fa")
    run("cnvlet", "germline", "-r", tmp_path / "masked.fa", "-o", tmp_path / "out", "--keep-tables", sample.bam)
    assert "use an unmasked reference" in capfd.readouterr().err
    depth = frame_of(tmp_path / "out" / "depth.tsv")
    assert depth.filter((depth["chrom"] == "chr2") & (depth["end"] < 450_000))["expected"].max() == 0


@pytest.mark.parametrize(
    ("chromosomes", "side"),
    [
        ("chr1_hap1 chr2_hap2 scaffold_1", ""),
        ("chr6", "chr6_cox_hap2 chr17_ctg5_hap1 chrM"),
        ("Chr1 Chr2", "ChrM ChrC ChrUn"),
        ("chrA chrB chrC chrL chrM", "mito"),
    ],
)
def test_which_contigs_are_no_chromosomes(chromosomes, side):
    lengths = dict.fromkeys(chromosomes.split(), 10**6) | dict.fromkeys(side.split(), 1000)
    assert side_contigs(lengths) == set(side.split())


def test_a_reference_with_both_chr1_and_1(tmp_path):
    individual = Individual(
        make_reference({"chr1": 120_000, "1": 90_000}), [Variant(Change.DELETION, "1", 50_000, 60_000)]
    )
    assert [(call.chrom, call.start) for call in Sample(tmp_path, individual).simulate().call()] == [("1", 50_000)]


def test_samples_that_differ_only_in_chr(sample, tmp_path):
    program("samtools")
    shell(f"samtools view -h {sample.bam} | sed 's/chr\\([12]\\)/\\1/g' | samtools view -u -o plain.bam", tmp_path)
    (tmp_path / "regions").write_text("chr1\t0\t400000\n")
    shell(
        f"cnvlet germline -r {sample.fasta} -o out --names a,b --regions <(cat regions) {sample.bam} plain.bam",
        tmp_path,
    )
    first, second = (frame_of(tmp_path / "out" / "samples" / name / "calls.bed").drop("sample") for name in "ab")
    assert first.equals(second)
    assert (set(first["chrom"]), first["splits"].max() > 0) == ({"chr1"}, True)


def test_a_last_bin_that_overhangs_its_contig_is_cut(sample, tmp_path, refuse):
    (tmp_path / "calls").write_text("chr2\t590000\t600100\tDEL\n")
    run("export-calls", tmp_path / "calls", "-r", sample.fasta, "-o", tmp_path / "vcf")
    assert [(call.start, call.end) for call in passing(tmp_path / "vcf")] == [(590_000, 600_000)]
    (tmp_path / "calls").write_text("chr2\t600000\t600100\tDEL\n")
    assert "lies outside the contigs" in refuse("export-calls", tmp_path / "calls", "-r", sample.fasta)
