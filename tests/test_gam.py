"""BIC-seq2's normalisation, and count matrices."""

import gzip
from functools import partial

import numpy as np
import polars as pl
import pytest
from scipy import optimize
from scipy.stats import spearmanr
from support import Sample, frame_of, make_reference, passing, real_x, run

from cnvlet.shared.depth.position_model import OFFSETS, PositionModel, features_at
from cnvlet.shared.depth.splines import Spline, fit_poisson
from cnvlet.shared.formats.header import Library as Measured
from cnvlet.shared.genome.reference import Reference
from cnvlet.shared.simulate.individual import Change, Individual, Variant
from cnvlet.shared.simulate.sequence import reverse_complement
from cnvlet.shared.simulate.sequencing import Library

LIBRARY = Measured("a", 1, 36, 1, 120, 10, 200)


def test_poisson_regression_equals_a_general_optimiser():
    random = np.random.default_rng(0)
    design = np.column_stack([np.ones(500), random.normal(size=(500, 3))])
    exposure = random.uniform(1, 5, 500)
    counts = random.poisson(exposure * np.exp(design @ [1, 0.3, -0.2, 0]))
    best = optimize.minimize(lambda b: (exposure * np.exp(design @ b) - counts * (design @ b)).sum(), np.zeros(4))
    np.testing.assert_allclose(
        fit_poisson(design, counts, exposure, np.zeros((1, 1)), np.zeros(4), 1), best.x, atol=1e-4
    )


def test_the_spline_follows_a_curve_that_no_polynomial_would():
    gc, spline = np.linspace(0.2, 0.7, 200), Spline(0.2, 0.7)
    true = 1 + 0.8 * np.exp(-(((gc - 0.35) / 0.06) ** 2)) + gc
    counts = np.random.default_rng(0).poisson(5000 * true)
    fit = fit_poisson(spline.basis(gc), counts, np.full(200, 5000.0), spline.roughness(), np.zeros(spline.size), 1)
    np.testing.assert_allclose(np.exp(spline.basis(gc) @ fit), true, rtol=0.02)


def features_by_slicing(bases, position, is_reverse):
    own = (
        reverse_complement(bases[position - 200 : position + 6]) if is_reverse else bases[position - 5 : position + 201]
    )
    letters = np.searchsorted(np.frombuffer(b"ACGT", np.uint8), own)
    return np.isin(letters[5 : 5 + 120], (1, 2)).sum(), [*letters[:10], *letters[36 : 36 + 10]]


def test_features_and_predictions_equal_plain_slicing(sample):
    reference, bases = Reference(str(sample.fasta)), sample.individual.reference["chr2"]
    random = np.random.default_rng(0)
    positions, is_reverse = np.sort(random.integers(300, 500_000, 50)), random.random(50) < 0.5
    features = features_at(partial(reference.bases, "chr2"), positions, is_reverse, LIBRARY)
    assert list(zip(features.gc_bases, features.letters.tolist(), strict=True)) == [
        features_by_slicing(bases, *place) for place in zip(positions, is_reverse, strict=True)
    ]

    model = PositionModel(LIBRARY, random.uniform(0.1, 1, 121), random.normal(0, 0.2, (OFFSETS, 4)))
    total = 0
    for middle in range(1000, 1050):
        for place in ((middle - 18, False), (middle + 17, True)):
            gc, letters = features_by_slicing(bases, *place)
            total += model.by_gc[gc] * np.exp(model.by_letter[np.arange(OFFSETS), letters].sum())
    assert model.rate_in_bins(partial(reference.bases, "chr2"), np.array([1000]), np.array([1050]))[0] == pytest.approx(
        total / 50, rel=1e-5
    )


def test_the_position_model_recovers_planted_effects(sample):
    random, reference = np.random.default_rng(0), Reference(str(sample.fasta))
    positions = np.arange(1000, 500_000)
    every = features_at(partial(reference.bases, "chr2"), positions, random.random(len(positions)) < 0.5, LIBRARY)
    rate = 0.2 * np.exp(-0.5 * ((every.gc_bases - 55) / 20) ** 2 + 0.5 * (every.letters[:, 5] == 1))
    reads, drawn = np.repeat(np.arange(len(rate)), random.poisson(rate)), np.arange(0, len(rate), 3)
    chosen = [type(every)(every.gc_bases[rows], every.letters[rows]) for rows in (reads, drawn)]
    model = PositionModel.fit(LIBRARY, *chosen, np.full(len(drawn), 3.0))
    planted = np.zeros((OFFSETS, 4))
    planted[5, 1] = 0.5
    np.testing.assert_allclose(model.by_letter, planted, atol=0.05)
    assert model.by_gc[35] / model.by_gc[55] == pytest.approx(np.exp(-0.5), rel=0.06)


@pytest.mark.parametrize("with_starts", [False, True])
def test_two_lanes_of_opposite_bias_are_each_made_level(tmp_path, with_starts):
    lanes = Library("low", 20, best_gc=0.3, gc_width=0.2), Library("high", 20, 100, 250, 30, best_gc=0.6, gc_width=0.2)
    made = Sample(tmp_path, Individual(make_reference({"1": 4_000_000}))).simulate(*lanes)
    run("bam-counts", made.bam, "--starts", tmp_path / "starts", "-o", tmp_path / "counts")
    starts = ["--starts", tmp_path / "starts"] * with_starts
    run("gc-normalize", tmp_path / "counts", "-r", made.fasta, "--method", "gam", *starts, "-o", tmp_path / "depth")
    bins = frame_of(tmp_path / "depth").filter(pl.col("expected") > 0)
    assert spearmanr(bins["count.1"], bins["gc"])[0] < -0.2
    assert spearmanr(bins["count.2"], bins["gc"])[0] > 0.2
    for lane in ("", ".1", ".2"):
        assert abs(spearmanr(bins[f"count{lane}"] / bins[f"expected{lane}"], bins["gc"])[0]) < 0.02
        assert bins[f"count{lane}"].sum() / bins[f"expected{lane}"].sum() == pytest.approx(1, abs=0.01)


@pytest.fixture(scope="module")
def with_repeats(tmp_path_factory):
    """Real sequence with a perfect 30-kb repeat, aligned by bwa, and its map."""
    bases = real_x(14_000_000, 15_000_000)
    bases[700_000:730_000] = bases[300_000:330_000]
    made = Sample(
        tmp_path_factory.mktemp("repeats"), Individual({"1": bases}, [Variant(Change.DELETION, "1", 500_000, 510_000)])
    )
    made.align(Library(depth=25, read_length=100, duplicate_rate=0))
    run("paralog-map", made.fasta, "--read-length", 100, "-o", made.folder / "map")
    run("bam-counts", made.bam, "-o", made.folder / "counts")
    return made


@pytest.mark.parametrize("with_map", [False, True])
@pytest.mark.parametrize("method", ["em", "gam"])
def test_unique_reads_leave_a_repeat_out_and_do_not_call_it_deleted(with_repeats, tmp_path, method, with_map):
    options = ["--method", method, "--unique-reads", *["--map", with_repeats.folder / "map"] * with_map]
    run("gc-normalize", with_repeats.folder / "counts", "-r", with_repeats.fasta, *options, "-o", tmp_path / "depth")
    assert frame_of(tmp_path / "depth").filter(pl.col("start").is_between(301_000, 329_000))["expected"].mean() < 0.5
    for caller in ("hmm-call", "bic-segment"):
        run(caller, tmp_path / "depth", "-o", tmp_path / "calls")
        (call,) = passing(tmp_path / "calls")
        assert (call.start, call.end) == pytest.approx((500_000, 510_000), abs=600)


def test_bins_of_equal_mappable_positions(with_repeats, tmp_path):
    options = ("--unique-reads", "--map", with_repeats.folder / "map", "--mappable-per-bin", 2000)
    run("gc-normalize", with_repeats.folder / "counts", "-r", with_repeats.fasta, *options, "-o", tmp_path / "depth")
    bins, is_unique = frame_of(tmp_path / "depth"), np.zeros(1_000_000, bool)
    for start, end in frame_of(with_repeats.folder / "map").filter(paralog_set=0).select("start", "end").rows():
        is_unique[start:end] = True
    mappable = np.add.reduceat(is_unique, bins["start"].to_numpy(), dtype=int)
    assert np.mean(np.abs(mappable - 2000) <= 50) > 0.98
    assert (bins["end"] - bins["start"]).max() > 25_000
    run("bic-segment", tmp_path / "depth", "-o", tmp_path / "calls")
    assert [call.cn for call in passing(tmp_path / "calls")] == [1]


@pytest.fixture(scope="module")
def matrix():
    random = np.random.default_rng(1)
    gc, mappability = random.uniform(0.3, 0.6, 3000).round(3), random.uniform(0.7, 1, 3000).round(2)
    counts = random.poisson(800 * gc * mappability * np.where(np.arange(3000) // 100 == 7, 0.5, 1))
    starts = 10_000 * np.arange(3000)
    rows = zip(starts, starts + 10_000, gc, mappability, counts, strict=True)
    return "chrom\tstart\tend\tgc\tmappability\t007\n" + "".join(
        "01\t{}\t{}\t{}\t{}\t{}\n".format(*row) for row in rows
    )


@pytest.mark.parametrize(
    "saved",
    [
        lambda text: gzip.compress(text.encode()),
        lambda text: text.replace("\t", ",").replace("\n", "\r\n").encode("utf-8-sig"),
        lambda text: (
            "My counts;;\n\n" + text.replace("\t", ";").replace("chrom;start", '"Chr";"Start"') + ";;;;;\n"
        ).encode(),
        lambda text: text.replace("\n", "\r").encode(),
        lambda text: ("#" + text.replace("\t10000000\t", "\t1e+07\t")).encode(),
        lambda text: "\n".join([text.splitlines()[0], *text.splitlines()[:0:-1]]).encode(),
    ],
    ids=["gzip", "excel-csv", "titled", "old-mac", "from-r", "reversed"],
)
def test_a_matrix_as_people_save_it(tmp_path, matrix, saved):
    for name, data in (("clean", matrix.encode()), ("saved", saved(matrix))):
        (tmp_path / name).write_bytes(data)
        run("gc-normalize", tmp_path / name, "-o", tmp_path / f"{name}.depth")
    assert (tmp_path / "saved.depth").read_text() == (tmp_path / "clean.depth").read_text()
    run("hmm-call", tmp_path / "saved.depth", "-o", tmp_path / "calls")
    (call,) = passing(tmp_path / "calls")
    assert (call.sample, call.chrom, call.start, call.end, call.cn) == ("007", "01", 7_000_000, 8_000_000, 1)


@pytest.mark.parametrize(
    ("row", "cause"),
    [
        ("1\t100\t200\t0,4\t7", "line 3: gc is '0,4'"),
        ("1\t100\t200\t0.4\t1.234", "line 3: s is '1.234'"),
        ("1\t100\t200\t0.4\t1.000", "line 3: s is '1.000'"),
        ("1\t50\t200\t0.4\t7", "line 3: the bin overlaps"),
        ("1\t100\t200\t0.4\t7\t9", "line 3: the row has a value in a column without a heading"),
        ("\t100\t200\t0.4\t7", "line 3: the chrom is missing"),
    ],
)
def test_a_bad_matrix_names_its_line(refuse, tmp_path, row, cause):
    (tmp_path / "matrix").write_text(f"chrom\tstart\tend\tgc\ts\n1\t0\t100\t0.4\t5\n{row}\n")
    assert cause in refuse("gc-normalize", tmp_path / "matrix")


def test_a_matrix_needs_a_sample_and_gc(refuse, tmp_path):
    (tmp_path / "matrix").write_text("chrom\tstart\tend\ta\tb\n1\t0\t100\t4\t5\n")
    assert "Its samples are: a, b" in refuse("gc-normalize", tmp_path / "matrix", "--sample", "c")
    assert "no gc column" in refuse("gc-normalize", tmp_path / "matrix", "--sample", "a")
