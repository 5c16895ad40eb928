"""The GC model and the expected copies."""

from functools import partial

import numpy as np
import polars as pl
import pytest
from scipy import optimize, stats
from support import frame_of, run

from cnvlet.shared.depth.gc_em import fit_curve, fit_curve_as_published
from cnvlet.shared.depth.karyotype import Karyotype, depth_of_one_copy
from cnvlet.shared.depth.noise import measure_noise
from cnvlet.shared.genome.contigs import side_contigs
from cnvlet.shared.genome.copies import ExpectedCopies
from cnvlet.shared.genome.gc import bin_sequence
from cnvlet.shared.genome.reference import Reference
from cnvlet.shared.genome.sex import BUILDS, find_sex_chromosomes

NO_BASES = np.empty(0, np.uint8)


def rate_at(gc):
    return 0.4 * np.exp(-0.5 * ((gc - 0.42) / 0.15) ** 2)


@pytest.mark.parametrize("fit", [fit_curve, fit_curve_as_published])
@pytest.mark.parametrize("seed", range(3))
def test_em_finds_the_curve_despite_many_cnvs(fit, seed):
    random = np.random.default_rng(seed)
    gc = random.integers(30, 61, 200_000) / 100
    copies = random.choice([0, 1, 2, 3], len(gc), p=[0.03, 0.15, 0.8, 0.02])
    counts = random.poisson(100 * copies * rate_at(gc)).astype(np.uint32)
    shown = np.arange(32, 59) / 100
    np.testing.assert_allclose(fit(gc, counts, np.full(len(gc), 200.0)).at(shown), rate_at(shown), rtol=0.015)
    assert counts.mean() < 0.92 * 200 * rate_at(gc).mean()  # The plain average would not do.


def test_published_em_reaches_the_maximum_likelihood():
    random = np.random.default_rng(1)
    counts = random.poisson(random.choice([1, 50, 100, 150, 200], 3000, p=[0.05, 0.1, 0.7, 0.1, 0.05]))

    def cost(values):
        shares = np.exp(values[5:]) / np.exp(values[5:]).sum()
        return -np.log(stats.poisson.pmf(counts[:, None], np.exp(values[:5])) @ shares).sum()

    best = optimize.minimize(cost, np.log([1, 50, 100, 150, 200, 1, 2, 14, 2, 1]))
    curve = fit_curve_as_published(np.full(3000, 0.4), counts, np.ones(3000))
    assert curve.at(np.array([0.4]))[0] == pytest.approx(np.exp(best.x[2]), rel=1e-3)


def test_published_em_takes_the_plain_mean_of_a_small_class():
    counts = np.array([10] * 150 + [40] * 49)
    curve = fit_curve_as_published(np.full(199, 0.4), counts, np.ones(199))
    assert curve.at(np.array([0.4]))[0] == pytest.approx(counts.mean())


def test_gc_is_that_of_the_fragments_and_gaps_are_spoilt(sample):
    bases, starts = sample.individual.reference["chr1"], np.arange(0, 900_000, 100, dtype=np.uint32)
    gc, usable = bin_sequence(partial(Reference(str(sample.fasta)).bases, "chr1"), starts, starts + 100, 100, 400)
    is_gc = np.isin(bases, list(b"GC"))
    for row in (10, 777, 4300, 8000):
        middle = starts[row] + 50
        expected = (is_gc[middle - 50 : middle + 350].mean() + is_gc[middle - 350 : middle + 50].mean()) / 2
        assert gc[row] == pytest.approx(expected, abs=0.0006)
    assert np.flatnonzero(usable == 0).tolist() == [*range(4), *range(4396, 4604), *range(8996, 9000)]


def test_normalising_removes_the_gc_trend(sample):
    bins = frame_of(sample.out / "depth.tsv").filter(pl.col("expected") > 0)
    for call in sample.individual.truth():
        bins = bins.filter(
            (pl.col("chrom") != call.chrom) | ~pl.col("start").is_between(call.start - 500, call.end + 500)
        )
    low, rest = bins.filter(pl.col("gc") < 0.3), bins.filter(pl.col("gc") >= 0.3)
    assert low["count"].mean() < 0.88 * rest["count"].mean()
    assert low["count"].sum() / low["expected"].sum() == pytest.approx(1, abs=0.03)
    assert rest["count"].sum() / rest["expected"].sum() == pytest.approx(1, abs=0.01)


@pytest.mark.parametrize("relative_sd", [0.05, 0.15])
def test_noise_is_measured_in_spite_of_cnvs(relative_sd):
    random = np.random.default_rng(0)
    expected = np.full(100_000, 400.0)
    observed = random.poisson(expected * random.normal(1, relative_sd, len(expected)).clip(0)).astype(float)
    observed[5000:9000] /= 2
    noise = measure_noise([(observed, expected)], 1000, None)
    assert noise.dispersion(1000, 400) == pytest.approx(1 + 400 * relative_sd**2, rel=0.05)


@pytest.mark.parametrize("levels", [[10, 15], [15, 10], [10, 10, 5], [10.2, 9.9, 15.1, 20]])
def test_the_baseline_is_not_an_aneuploid_contig(levels):
    count = len(levels)
    assert depth_of_one_copy(np.array(levels), np.full(count, 2), np.ones(count)) == pytest.approx(5, rel=0.03)


@pytest.mark.parametrize(
    ("x", "y", "label", "expected"),
    [(2.02, 0.01, "XX", (2, 0)), (1, 0.97, "XY", (1, 1)), (1, 0, "X0", (2, 0)), (2, 1, "XXY", (1, 1)),
     (3, 0, "XXX", (2, 0)), (1, 2, "XYY", (1, 1)), (1, None, "X?", (1, 1)), (None, None, "unknown", (2, 0))],
)  # fmt: skip
def test_expected_copies_are_those_of_a_usual_sex(x, y, label, expected):
    assert (Karyotype(x, y).label("XY"), Karyotype(x, y).nearest_normal()) == (label, expected)


@pytest.mark.parametrize(("build", "par1_end"), [("GRCh37", 2_699_520), ("GRCh38", 2_781_479), ("T2T", 2_394_410)])
@pytest.mark.parametrize(("x", "y"), [("chrX", "chrY"), ("NC_000023", "NC_000024")])
def test_the_par_follows_the_build(build, par1_end, x, y):
    sex = find_sex_chromosomes({x: BUILDS[build].x_length, y: BUILDS[build].y_length}, lambda _: NO_BASES, None, None)
    male = ExpectedCopies(2, {x: 1, y: 1}, 2, sex)
    assert sex.par_source == build
    assert male.at(x, np.array([par1_end - 1, par1_end, BUILDS[build].x_length - 20_000])).tolist() == [2, 1, 2]
    assert male.at(y, np.array([1_000_000, 10_000_000])).tolist() == [0, 1]


def test_other_species_sex_chromosomes():
    def found(*names):
        sex = find_sex_chromosomes(dict.fromkeys(names, 1000), lambda _: NO_BASES, None, None)
        return sex.x, sex.y

    assert found("1", "Z", "W") == ("Z", "W")
    assert found("chrIX", "chrX", "chrXI") == (None, None)
    assert found("scaffold_1") == (None, None)


def test_side_contigs():
    human = {"chr1": 10**6} | dict.fromkeys(["chrM", "chr6_GL000250v2_alt", "HLA-A*01:01", "chrUn_KI270302v1"], 100)
    assert side_contigs(human) == set(human) - {"chr1"}
    assert side_contigs({"GL000001.1": 500, "GL000002.1": 500, "MT": 10}) == {"MT"}


def test_ploidy_can_be_overridden(sample, tmp_path):
    def depth(*options):
        run("gc-normalize", sample.out / "counts.tsv", "-r", sample.fasta, "-o", tmp_path / "depth", *options)
        return frame_of(tmp_path / "depth").group_by("chrom").agg(pl.max("copies"), pl.sum("expected")).sort("chrom")

    usual = depth()
    assert depth("--ploidy", "4")["copies"].to_list() == [4, 4]
    assert depth("--ploidy", "4")["expected"].to_list() == pytest.approx(usual["expected"].to_list(), rel=0.01)
    assert depth("--ploidy", "2=0").rows()[1] == ("chr2", 0, 0)
    (tmp_path / "par.bed").write_text("chr2\t0\t100000\n")
    depth("--sex-chromosomes", "chr2,", "--sex", "XY", "--par", tmp_path / "par.bed")
    assert frame_of(tmp_path / "depth").filter(chrom="chr2")["copies"].to_list() == [2] * 1000 + [1] * 5000
