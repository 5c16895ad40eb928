"""Inputs that hold less than a whole genome of ordinary depth."""

import pysam
import pytest
from support import Sample, frame_of, make_reference, passing, run

from cnvlet.shared.simulate.individual import Individual
from cnvlet.shared.simulate.sequencing import Library


def part_of(sample, folder, *selection):
    part = Sample(folder, sample.individual)
    pysam.view("-b", "-o", str(part.bam), str(sample.bam), *selection, catch_stdout=False)
    return part


@pytest.mark.parametrize(("start", "end"), [(20_000, 420_000), (100_000, 330_000)])
def test_the_empty_ends_of_a_slice_are_no_deletions(sample, tmp_path, start, end):
    calls = part_of(sample, tmp_path, f"chr1:{start}-{end}").call()
    whole = [call for call in passing(sample.out / "calls.bed") if call.chrom == "chr1" and start < call.start < end]
    assert [(call.type, call.cn) for call in calls] == [(call.type, call.cn) for call in whole]


def test_a_male_of_whom_only_the_sex_chromosomes_are_given(tmp_path, refuse):
    (tmp_path / "whole").mkdir()
    individual = Individual(make_reference({"1": 100_000, "X": 300_000, "Y": 200_000}), copies={"X": 1, "Y": 1})
    male = Sample(tmp_path / "whole", individual).simulate(Library(depth=15))
    assert part_of(male, tmp_path, "X", "Y").call() == []
    only_y = part_of(male, tmp_path, "Y")
    assert "Give --sex XY" in refuse("cnvlet", "germline", "-r", male.fasta, "-o", tmp_path / "y", only_y.bam)
    assert only_y.call("--sex", "XY") == []


@pytest.mark.parametrize("method", ["em", "gam"])
def test_a_shallow_sample_in_small_bins(sample, tmp_path, method):
    """As a normal of 0.1x is, beside a tumour of 30x."""
    run("bam-counts", part_of(sample, tmp_path, "-s", "0.004").bam, "--bin-size", 100, "-o", tmp_path / "counts")
    run("gc-normalize", tmp_path / "counts", "-r", sample.fasta, "--method", method, "-o", tmp_path / "depth")
    depth = frame_of(tmp_path / "depth")
    assert depth["expected"].sum() == pytest.approx(depth["count"].sum(), rel=0.15)


def test_a_declared_library_without_reads_changes_no_segment(sample, tmp_path):
    with pysam.AlignmentFile(str(sample.bam)) as given:
        header = given.header.to_dict()
        header["RG"].insert(0, {"ID": "unused", "SM": "simulated", "LB": "unused"})
        with pysam.AlignmentFile(str(tmp_path / "more.bam"), "wb0", header=header) as more:
            for read in given:
                more.write(read)
    for name, reads in (("plain", sample.bam), ("more", tmp_path / "more.bam")):
        run("cnvlet", "somatic", "-r", sample.fasta, "-o", tmp_path / name, "--tumor", reads)
    assert frame_of(tmp_path / "more" / "segments.tsv").equals(frame_of(tmp_path / "plain" / "segments.tsv"))


def test_a_matrix_whose_bins_stop_short_of_the_contigs_ends(sample, tmp_path):
    bins = frame_of(sample.out / "counts.tsv")
    bins.filter(bins["end"] <= 590_000).select("chrom", "start", "end", T="count").write_csv(tmp_path / "matrix")
    run(
        "cnvlet", "somatic", "--counts", tmp_path / "matrix", "-r", sample.fasta, "--tumor", "T", "-o", tmp_path / "out"
    )
    run("export-calls", tmp_path / "out" / "calls.bed", "-o", tmp_path / "bare.vcf")
    for path, lengths in (("out/calls.vcf.gz", [900_000, 600_000]), ("bare.vcf", [None, None])):
        with pysam.VariantFile(str(tmp_path / path)) as vcf:
            assert [contig.length for contig in vcf.header.contigs.values()] == lengths
            assert list(vcf)
