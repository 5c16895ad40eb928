"""CANOES's HMM and its published panel, against brute force, scipy and the original's own output."""

import itertools

import numpy as np
import polars as pl
import pytest
from scipy.stats import nbinom
from support import passing, real_data, run

from cnvlet.shared.exome.batch import read_batch
from cnvlet.shared.exome.published import reference_weights, variance_floor, weighted_moments
from cnvlet.shared.formats.targets import Targets
from cnvlet.shared.segment import canoes
from cnvlet.shared.segment.canoes import DELETED, DUPLICATED, NORMAL, Decoding, TargetDepth
from cnvlet.shared.segment.depth_calls import phred


def table(name):
    return pl.read_csv(real_data(f"exome-canoes/{name}.tsv.gz"), separator="\t")


def interval(text):
    return tuple(map(int, text.split(":")[1].split("-")))


@pytest.fixture(scope="module")
def batch():
    return read_batch([str(real_data("exome-canoes/counts.tsv.gz"))])


@pytest.mark.parametrize("seed", range(4))
def test_qualities_against_every_path(seed):
    random = np.random.default_rng(seed)
    starts = np.cumsum(random.integers(200, 60_000, 6))
    targets = Targets.of({"1": [(start, start + 100, "") for start in starts]}, {"1": 10**6})
    mean, variance = random.uniform(50, 200, 6), random.uniform(250, 400, 6)
    count = (mean * random.choice([0.5, 0.6, 1, 1.5], 6)).round()
    decoding = Decoding(targets, TargetDepth(count, mean, variance, np.full(6, 2)), as_published=True)

    size, p, q = mean**2 / (variance - mean), 1e-8, 1 / 6
    emissions = np.array([nbinom.pmf(count, size * r, size / (size + mean)) for r in (0.5, 1, 1.5)])
    weights = {}
    for path in itertools.product(range(3), repeat=6):
        weight = (0.00375, 0.9925, 0.00375)[path[0]] * emissions[path, range(6)].prod()
        for f, before, after in zip(np.exp(-np.diff(starts) / 70_000), path, path[1:], strict=False):
            stays, ends = f * (1 - q) + (1 - f) * p, f * q + (1 - f) * (1 - 2 * p)
            from_cnv = stays if after == before else ends if after == NORMAL else (1 - f) * p
            weight *= from_cnv if before != NORMAL else 1 - 2 * p if after == NORMAL else p
        weights[path] = weight

    def chance(first, stop, *allowed):
        return sum(w for path, w in weights.items() if set(path[first:stop]) <= set(allowed)) / sum(weights.values())

    for (first, stop), state in itertools.product([(0, 1), (1, 4), (3, 6), (0, 6)], (DELETED, DUPLICATED)):
        some, none = decoding.some_and_none(np.array([[first, stop]]), np.array([state]))
        assert none[0] == pytest.approx(chance(first, stop, NORMAL, 2 - state), abs=1e-9)
        assert some[0] == pytest.approx(chance(first, stop, NORMAL, state) - chance(first, stop, NORMAL), abs=1e-9)


def test_the_originals_emissions_give_its_call_and_its_qualities(batch):
    saved, columns = table("canoes_S2_emissions"), np.zeros((3, len(batch.targets)))
    columns[:, saved["target"] - 1] = saved["scaled_count", "mean", "var"].to_numpy().T
    decoding = Decoding(batch.targets, TargetDepth(*columns, np.full(len(batch.targets), 2)), as_published=True)
    ours, theirs = canoes._emissions(decoding.columns, np.inf, np.inf, True), saved[:, 4:].to_numpy()
    assert np.diff(ours) == pytest.approx(np.diff(theirs), abs=1e-6)

    ((first, stop, state),) = decoding.events()
    assert (decoding.kept[first] + 1, decoding.kept[stop - 1] + 1, state) == (1132, 1137, DELETED)
    assert decoding.copy_numbers(np.array([[first, stop]]), np.array([state]))[0] == 1
    genotypes = table("canoes_S2_genotypes")
    spans = np.searchsorted(decoding.kept, [batch.targets.under("22", *interval(own)) for own in genotypes["INTERVAL"]])
    for state, name in ((DELETED, "Del"), (DUPLICATED, "Dup")):
        some, none = decoding.some_and_none(spans, np.full(len(spans), state))
        assert phred(1 - some, 0).tolist() == genotypes[f"SQ{name}"].to_list()
        assert phred(1 - none, 0).tolist() == genotypes[f"NQ{name}"].to_list()


def test_the_counts_give_the_originals_calls(tmp_path):
    run("cnvlet", "exome", "--counts", real_data("exome-canoes/counts.tsv.gz"), "--as-published", "-o", tmp_path)
    ours = {(call.sample, call.type, call.start, call.end) for call in passing(tmp_path / "calls.bed")}
    theirs = {(name, kind, *interval(text)) for name, kind, text in table("canoes_native_output")[:, :3].rows()}
    assert len(ours & theirs) >= 11
    assert len(ours - theirs) <= 2


def test_weights_are_near_the_originals(batch):
    names, theirs = table("canoes_S2_weights")
    count = batch.counts["S2"]
    references = np.array([batch.counts[name] * (count.mean() / batch.counts[name].mean()) for name in names])
    assert reference_weights(count, references, np.arange(len(count))) == pytest.approx(theirs.to_numpy(), abs=0.035)


def test_weighted_moments_and_the_floor():
    random = np.random.default_rng(1)
    values, weights = random.normal(100, 10, (6, 4)), random.random(6)
    mean, variance = weighted_moments(values, weights[:, None] * np.ones(4))
    assert mean == pytest.approx(np.average(values, axis=0, weights=weights))
    assert variance == pytest.approx(np.diag(np.cov(values.T, aweights=weights)))

    mean, gc = random.uniform(100, 600, 8000), random.uniform(0.3, 0.7, 8000)
    true = (mean + 0.01 * mean**2) * np.exp(20 * (gc - 0.5) ** 2)
    assert np.median(np.abs(variance_floor(mean, true * random.gamma(5, 0.2, 8000), gc) / true - 1)) < 0.03


@pytest.mark.parametrize(("ratio", "targets", "cn"), [(0, 2, 0), (0.5, 3, 1), (1.8, 1, 3), (1.8, 12, 4), (3, 3, 6)])
def test_more_than_one_copy_needs_a_likelihood_ratio_of_a_thousand(ratio, targets, cn):
    placed = Targets.of({"1": [(1000 * n, 1000 * n + 100, "") for n in range(targets)]}, {"1": 10**6})
    one = np.ones(targets)
    decoding = Decoding(placed, TargetDepth(200 * ratio * one, 200 * one, 400 * one, 2 * one), as_published=True)
    assert decoding.copy_numbers(np.array([[0, targets]]), np.array([DELETED if ratio < 1 else DUPLICATED]))[0] == cn
