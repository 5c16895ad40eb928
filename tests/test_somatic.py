"""Tumours: simulated counts, simulated reads, and real data."""

import json
from collections import Counter

import numpy as np
import polars as pl
import pysam
import pytest
from support import Sample, frame_of, make_reference, passing, real_data, run, shell

from cnvlet.shared.formats.call_files import read_calls
from cnvlet.shared.formats.table_io import read_table
from cnvlet.shared.simulate.individual import Change, Individual, Variant
from cnvlet.shared.simulate.sequencing import Library

BIN, CONTIG_BINS, CONTIGS = 100_000, 1000, 12
# Copies of the two alleles, and how common each pair is.
DIPLOID = {(1, 1): 10, (1, 0): 3, (2, 1): 3, (2, 0): 1, (2, 2): 0.5, (3, 1): 0.5}
DOUBLED = {(2, 2): 8, (2, 1): 4, (2, 0): 3, (3, 2): 2, (4, 2): 1, (3, 1): 1}


def simulate_tumor(folder, purity, states, seed, reads_per_bin=600, segment_bins=400, planted=()):
    """Counts and allele counts, with GC bias and overdispersion. Returns each bin's major and minor copies."""
    random, bins = np.random.default_rng(seed), CONTIGS * CONTIG_BINS
    is_edge = (random.random(bins) < 1 / segment_bins) | (np.arange(bins) % CONTIG_BINS == 0)
    chosen = random.choice(len(states), is_edge.sum(), p=np.array(list(states.values())) / sum(states.values()))
    major, minor = np.array(list(states))[chosen][np.cumsum(is_edge) - 1].T
    major, minor = major.astype(float), minor.astype(float)
    for first, stop, *alleles in planted:
        major[first:stop], minor[first:stop] = alleles
    copies, gc = purity * (major + minor) + 2 * (1 - purity), random.beta(30, 42, bins).round(3)

    def reads(level, best_gc):
        return random.poisson(
            reads_per_bin * level * np.exp(-((gc - best_gc) ** 2) / 0.05) * random.gamma(900, 1 / 900, bins)
        )

    place = pl.DataFrame({"chrom": 1 + np.arange(bins) // CONTIG_BINS, "start": np.arange(bins) % CONTIG_BINS * BIN})
    counts = {"gc": gc, "T": reads(copies / copies.mean(), 0.5), "N": reads(1, 0.35)}
    place.with_columns(end=pl.col("start") + BIN, **counts).write_csv(folder / "counts.csv")
    site = np.repeat(np.arange(bins), 3)
    depth, share = random.poisson(30, len(site)), ((purity * minor + 1 - purity) / copies)[site]
    alt = random.binomial(depth, np.where(random.random(len(site)) < 0.5, share, 1 - share))
    position = pl.col("start") + pl.Series(np.tile([1, 30_000, 60_000], bins))
    place[site].select("chrom", position=position, ref_count=depth - alt, alt_count=alt).write_csv(
        folder / "alleles.csv"
    )
    return major, minor


def somatic(folder, *options):
    run("cnvlet", "somatic", "-o", folder / "out", *options)
    return read_table(str(folder / "out" / "segments.tsv"), "segments").header.facts["purity_fit"]


def per_bin(folder, name):
    segments, values = frame_of(folder / "out" / "segments.tsv"), np.full(CONTIGS * CONTIG_BINS, -1)
    for chrom, start, end, value in segments.select(
        "chrom", "start", "end", pl.col(name).cast(int, strict=False)
    ).rows():
        offset = (int(chrom) - 1) * CONTIG_BINS
        values[offset + start // BIN : offset + end // BIN] = -1 if value is None else value
    return values


@pytest.mark.parametrize("with_alleles", [False, True])
@pytest.mark.parametrize("states", [DIPLOID, DOUBLED], ids=["diploid", "doubled"])
@pytest.mark.parametrize("purity", [0.2, 0.35, 0.5, 0.7, 0.9])
def test_purity_ploidy_and_copies(tmp_path, purity, states, with_alleles):
    major, minor = simulate_tumor(tmp_path, purity, states, seed=int(100 * purity))
    alleles = ["--alleles", tmp_path / "alleles.csv"] * with_alleles
    best = somatic(tmp_path, "--counts", tmp_path / "counts.csv", "--tumor", "T", *alleles)["solutions"][0]
    assert best["purity"] == pytest.approx(purity, abs=0.05)
    assert best["ploidy"] == pytest.approx(np.mean(major + minor), abs=0.15)
    assert np.mean(per_bin(tmp_path, "cn") == major + minor) > 0.95
    if with_alleles and purity > 0.3:
        assert np.mean(per_bin(tmp_path, "minor_cn") == minor) > 0.9
        assert np.mean(per_bin(tmp_path, "loh") == (minor == 0)) > 0.9


def test_copy_neutral_loh_is_found_without_a_change_in_depth(tmp_path):
    _, minor = simulate_tumor(tmp_path, 0.6, {(1, 1): 2, (2, 0): 1}, seed=1)
    fit = somatic(tmp_path, "--counts", tmp_path / "counts.csv", "--tumor", "T", "--alleles", tmp_path / "alleles.csv")
    assert fit["solutions"][0]["purity"] == pytest.approx(0.6, abs=0.05)
    assert np.mean(per_bin(tmp_path, "loh") == (minor == 0)) > 0.95
    assert passing(tmp_path / "out" / "calls.bed") == []


def test_it_says_when_the_data_cannot_decide(tmp_path, capfd):
    inputs = ("--counts", tmp_path / "counts.csv", "--tumor", "T", "--normal", "N")
    simulate_tumor(tmp_path, 0.8, {(1, 1): 1}, seed=1)
    assert somatic(tmp_path, *inputs)["verdict"] == "no signal"
    assert "cannot decide" in capfd.readouterr().err
    assert set(per_bin(tmp_path, "cn")) == {-1}
    assert passing(tmp_path / "out" / "calls.bed") == []

    # One level of gain is three copies at one purity and four at half of it.
    simulate_tumor(tmp_path, 0.3, {(1, 1): 12, (2, 2): 1}, seed=1)
    fit = somatic(tmp_path, *inputs)
    assert fit["verdict"] == "ambiguous"
    assert sorted(solution["purity"] for solution in fit["solutions"][:2]) == pytest.approx([0.3, 0.6], abs=0.04)


def test_a_heavily_rearranged_tumour_is_not_taken_for_a_noisy_one(tmp_path):
    major, minor = simulate_tumor(tmp_path, 0.35, DIPLOID, seed=3, reads_per_bin=5000, segment_bins=60)
    fit = somatic(tmp_path, "--counts", tmp_path / "counts.csv", "--tumor", "T", "--normal", "N")
    assert fit["solutions"][0]["purity"] == pytest.approx(0.35, abs=0.05)
    assert np.mean(per_bin(tmp_path, "cn") == major + minor) > 0.93


def test_an_amplicon_or_a_homozygous_deletion_of_two_bins_is_its_own_call(tmp_path):
    planted = [(0, 1000, 1, 0), (1500, 1502, 60, 1), (2500, 2502, 0, 0), (3000, 4000, 2, 1)]
    simulate_tumor(tmp_path, 0.8, {(1, 1): 1}, seed=1, planted=planted)
    somatic(tmp_path, "--counts", tmp_path / "counts.csv", "--tumor", "T")
    calls = [(call.size // BIN, call.cn) for call in passing(tmp_path / "out" / "calls.bed")]
    assert calls == [(1000, 1), (2, pytest.approx(61, rel=0.1)), (2, 0), (1000, 3)]


def test_subclones_do_not_make_an_arm_homozygously_deleted(tmp_path):
    planted = [(0, 900, 1, 0), (1000, 2000, 1, 0.5), (3000, 4000, 1.5, 1), (5000, 6000, 1, 0.5)]
    simulate_tumor(tmp_path, 0.8, {(1, 1): 1}, seed=1, planted=planted)
    somatic(tmp_path, "--counts", tmp_path / "counts.csv", "--tumor", "T", "--alleles", tmp_path / "alleles.csv")
    assert per_bin(tmp_path, "cn").min() >= 1
    assert per_bin(tmp_path, "loh")[:900].mean() > 0.95


@pytest.mark.parametrize("planted", [(0, 150, 1, 0), (0, 2000, 2, 0)], ids=["small loss", "LOH"])
def test_one_clear_event_is_a_signal(tmp_path, planted):
    simulate_tumor(tmp_path, 0.7, {(1, 1): 1}, seed=1, planted=[planted])
    fit = somatic(tmp_path, "--counts", tmp_path / "counts.csv", "--tumor", "T", "--alleles", tmp_path / "alleles.csv")
    assert fit["solutions"][0]["purity"] == pytest.approx(0.7, abs=0.05)
    assert per_bin(tmp_path, "loh")[50] == 1


def test_overrides(tmp_path):
    simulate_tumor(tmp_path, 0.6, DIPLOID, seed=1)
    inputs = ("--counts", tmp_path / "counts.csv", "--tumor", "T")
    doubled = somatic(tmp_path, *inputs, "--tumor-ploidy", 4.1)["solutions"][0]
    assert (doubled["purity"], doubled["ploidy"]) == pytest.approx((0.6 / 1.4, 4.1), rel=0.06)
    fit = somatic(tmp_path, *inputs, "--purity", 1, "--tumor-ploidy", 2)
    assert (fit["verdict"], fit["solutions"][0]["purity"]) == ("given", 1)
    losses = [call.mosaic_fraction for call in passing(tmp_path / "out" / "calls.bed") if call.type == "DEL"]
    assert np.median(losses) == pytest.approx(0.6, abs=0.07)


@pytest.fixture(scope="module")
def pair(tmp_path_factory):
    """Two of the tumour sample's four haplotypes are its tumour cells': purity 0.5."""
    reference = make_reference({"1": 3_000_000, "2": 3_000_000})
    inherited = Variant(Change.DELETION, "1", 300_000, 340_000, (0, 2))
    acquired = [
        Variant(Change.SEAMLESS_DELETION, "1", 1_000_000, 2_000_000, (2,)),
        Variant(Change.SEAMLESS_DUPLICATION, "2", 200_000, 1_200_000, (3,)),
        Variant(Change.TANDEM_DUPLICATION, "2", 2_000_000, 2_100_000, (3,), extra_copies=60),
    ]
    tumor = Sample(tmp_path_factory.mktemp("tumor"), Individual(reference, [inherited, *acquired], {"1": 4, "2": 4}))
    normal = Sample(tmp_path_factory.mktemp("normal"), Individual(reference, [inherited]))
    return tumor.simulate(Library(depth=8, best_gc=0.55), sample="T"), normal.simulate(
        Library(depth=6, best_gc=0.35), sample="N"
    )


def test_a_tumour_and_its_normal_from_reads(pair, tmp_path):
    tumor, normal = pair
    fit = somatic(tmp_path, "-r", tumor.fasta, "--tumor", tumor.bam, "--normal", normal.bam)
    assert fit["solutions"][0]["purity"] == pytest.approx(0.5, abs=0.05)
    calls = passing(tmp_path / "out" / "calls.bed")
    assert [call.cn for call in calls] == [1, 3, pytest.approx(62, rel=0.15)]
    edges = [edge for call in calls for edge in (call.start, call.end)]
    assert edges == pytest.approx([1_000_000, 2_000_000, 200_000, 1_200_000, 2_000_000, 2_100_000], abs=15_000)

    shell(
        f"bam-counts {tumor.bam} --starts t.starts > t.counts\n"
        f"bam-counts {normal.bam} --bin-size 100 --starts n.starts > n.counts\n"
        f"gc-normalize t.counts -r {tumor.fasta} --method gam --starts t.starts --tumor > t.depth\n"
        f"gc-normalize n.counts -r {tumor.fasta} --method gam --starts n.starts > n.depth\n"
        "bic-segment -t 1 t.depth --normal n.depth --segments raw.tsv > /dev/null\n"
        "purity-fit raw.tsv --calls calls.bed > segments.tsv\n"
        "cnv-report calls.bed --depth t.depth --segments segments.tsv > report.html",
        tmp_path,
    )
    assert passing(tmp_path / "calls.bed") == calls
    assert (tmp_path / "report.html").read_text() == (tmp_path / "out" / "report.html").read_text()


def test_the_papers_germline_filter(pair, tmp_path):
    tumor, normal = pair
    somatic(tmp_path, "-r", tumor.fasta, "--tumor", tumor.bam, "--normal", normal.bam, "--as-published")
    calls = read_calls(str(tmp_path / "out" / "calls.bed")).calls
    assert {call.filter for call in calls if call.chrom == "1" and call.start < 330_000 and call.end > 310_000} == {
        "Germline"
    }
    assert {call.filter for call in calls if call.chrom == "1" and call.start < 1_500_000 < call.end} == {"PASS"}


def test_a_tumour_alone_at_a_tenth_of_one_fold(tmp_path):
    reference = make_reference({"1": 40_000_000})
    variants = [
        Variant(Change.SEAMLESS_DELETION, "1", 5_000_000, 15_000_000),
        Variant(Change.SEAMLESS_DUPLICATION, "1", 25_000_000, 33_000_000),
    ]
    made = Sample(tmp_path, Individual(reference, variants, {"1": 3})).simulate(Library(depth=0.07, read_length=50))
    fit = somatic(tmp_path, "-r", made.fasta, "--tumor", made.bam)
    assert fit["solutions"][0]["purity"] == pytest.approx(2 / 3, abs=0.05)
    assert [call.cn for call in passing(tmp_path / "out" / "calls.bed")] == [1, 3]


def test_allele_counts_equal_a_pysam_loop(tmp_path):
    path, fasta = real_data("hg002-quiet/HG002.bam"), pysam.FastaFile(str(real_data("hg002-quiet/ref.fa.gz")))
    sites = {at: (fasta.fetch("20", at, at + 1), "T") for at in range(10_001_000, 10_099_000, 37)}
    sites = {at: letters for at, letters in sites.items() if letters[0] in "ACG"}
    heading = '##fileformat=VCFv4.2\n##contig=<ID=20>\n##FORMAT=<ID=GT,Number=1,Type=String,Description="">\n'
    heading += "#CHROM\tPOS\tID\tREF\tALT\tQUAL\tFILTER\tINFO\tFORMAT\tHG002\n"
    (tmp_path / "vcf").write_text(
        heading + "".join(f"20\t{at + 1}\t.\t{a}\t{b}\t.\t.\t.\tGT\t0/1\n" for at, (a, b) in sites.items())
    )
    run("bam-counts", path, "--snvs", tmp_path / "vcf", "--alleles", tmp_path / "alleles", "-o", "/dev/null")
    seen = Counter()
    with pysam.AlignmentFile(str(path)) as bam:
        for read in (read for read in bam if not read.flag & 0xF04 and read.mapping_quality >= 20):
            seen.update((at, read.query_sequence[base]) for base, at in read.get_aligned_pairs(True) if at in sites)
    expected = [(at, seen[at, a], seen[at, b]) for at, (a, b) in sites.items() if seen[at, a] + seen[at, b]]
    assert frame_of(tmp_path / "alleles").select("start", "ref_count", "alt_count").rows() == expected
    assert sum(alt for *_, alt in expected) > 20


def test_allele_counts_from_a_vcf_of_both_samples(tmp_path):
    simulate_tumor(tmp_path, 0.6, DIPLOID, seed=2)
    inputs = ("--counts", tmp_path / "counts.csv", "--tumor", "T", "--normal", "N", "--alleles")
    from_table = somatic(tmp_path, *inputs, tmp_path / "alleles.csv")
    lines = ["##fileformat=VCFv4.2", *(f"##contig=<ID=chr{number + 1}>" for number in range(CONTIGS))]
    lines += [
        '##FORMAT=<ID=GT,Number=1,Type=String,Description="">',
        '##FORMAT=<ID=AD,Number=R,Type=Integer,Description="">',
    ]
    lines += ["#CHROM\tPOS\tID\tREF\tALT\tQUAL\tFILTER\tINFO\tFORMAT\tN\tT"]
    for chrom, position, ref, alt in pl.read_csv(tmp_path / "alleles.csv").rows():
        lines += [f"chr{chrom}\t{position}\t.\tA\tC\t.\t.\t.\tGT:AD\t0/1:9,9\t0/1:{ref},{alt}"]
        lines += [f"chr{chrom}\t{position + 1}\t.\tA\tC\t.\t.\t.\tGT:AD\t1/1:0,9\t1/1:0,30"]
    (tmp_path / "both.vcf").write_text("\n".join([*lines, ""]))
    assert somatic(tmp_path, *inputs, tmp_path / "both.vcf") == from_table


def test_samples_on_different_references_are_refused_before_the_scan(refuse, pair, sample, tmp_path):
    options = ("-r", pair[0].fasta, "--tumor", pair[0].bam, "--normal", sample.bam)
    assert "reference" in refuse("cnvlet", "somatic", "-o", tmp_path / "out", *options)


def test_the_real_glioma(tmp_path):
    somatic(tmp_path, "--counts", real_data("tumor/glioma-15kb.tsv.gz"), "--tumor", "LGG150")
    calls = passing(tmp_path / "out" / "calls.bed")
    for chrom, start, end, log2 in (("10", 0, 135.5, -0.52), ("9", 20.85, 28.1, -1.7), ("7", 54.7, 55.5, 4.8)):
        (call,) = [c for c in calls if c.chrom == chrom and abs(c.start / 1e6 - start) + abs(c.end / 1e6 - end) < 0.5]
        assert float(call.extra["log2"]) == pytest.approx(log2, abs=0.2)
    assert len(calls) <= 8


@pytest.mark.parametrize(("name", "lowest", "highest"), [("MBC_315", 0.2, 0.3), ("MBC_315_T2", 0, 0.05)])
def test_the_real_plasma_samples(tmp_path, name, lowest, highest):
    somatic(tmp_path, "--counts", real_data("tumor/plasma-1Mb.tsv.gz"), "--tumor", name)
    assert lowest <= json.loads((tmp_path / "out" / "qc_mqc.json").read_text())["data"][name]["purity"] < highest
