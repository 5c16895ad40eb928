"""PSE-HMM."""

import numpy as np
import pytest
from scipy.stats import norm
from support import Sample, make_reference, match, passing, run

from cnvlet.shared.segment import pse
from cnvlet.shared.segment.pse import LocalFit, Pairs, PseModel
from cnvlet.shared.simulate.individual import Change, Individual, Variant
from cnvlet.shared.simulate.sequencing import Library


def test_emissions_are_the_papers_mixture():
    excess = np.array([70.0, 900, 1000, -2000, -2100, -2050])
    kinds = np.array([pse.STRETCHED] * 3 + [pse.EVERTED] * 3)
    pairs = Pairs(np.array([4.0, 3, 0]), np.array([0, 1, 1, 1, 1, 1]), kinds, excess, np.full(6, 20.0))
    model = PseModel.before_fitting(150)

    def gaussian(values):
        return norm(values.mean(), max(np.sqrt((len(values) * values.var() + 400) / (len(values) + 1)), 20))

    expected = np.outer(pairs.ordinary, np.log(model.shares[:, 0]))
    for place, kind, own in ((0, 1, excess[:1]), (1, 1, excess[1:3]), (1, 2, excess[3:])):
        for value in own:
            ordinary = model.shares[:, 0] * norm(0, 20).pdf(value) * (kind == 1)
            expected[place] += np.log(ordinary + model.shares[:, kind] * gaussian(own).pdf(value))
    np.testing.assert_allclose(LocalFit(pairs).chain(model).log_emissions, expected, rtol=1e-5)


def test_em_recovers_the_shares_of_each_state():
    random = np.random.default_rng(0)
    true = np.array([[0.99, 0.005, 0.005], [0.6, 0.4, 0], [0.05, 0.95, 0], [0.75, 0, 0.25]])
    states = np.concatenate([np.repeat([0, 1 + event % 3], [60, 20]) for event in range(150)])
    counts = random.multinomial(20, true[states])
    bins = np.repeat(np.tile(np.arange(len(states)), 2), counts[:, 1:].T.ravel())
    kinds = np.repeat([pse.STRETCHED, pse.EVERTED], counts[:, 1:].sum(axis=0))
    excess = random.normal(np.where(kinds == pse.STRETCHED, 3000, -3000), 20)
    model = PseModel.before_fitting(150).fitted(
        [Pairs(counts[:, 0].astype(float), bins, kinds, excess, np.full(len(bins), 20.0))]
    )
    np.testing.assert_allclose(model.shares, true, atol=0.015)
    assert model.transitions[0, pse.HETEROZYGOUS, pse.DIPLOID] == pytest.approx(1 / 20, rel=0.15)
    assert model.transitions[0, pse.HETEROZYGOUS, pse.DUPLICATED] == 0


@pytest.mark.parametrize("options", [(), ("--as-published",)])
def test_calls_from_pairs_alone(tmp_path, options):
    kinds = [(Change.DELETION, (0,)), (Change.DELETION, (0, 1)), (Change.TANDEM_DUPLICATION, (0,))] * 6
    variants = [
        Variant(change, "1", 50_000 * n, 50_000 * n + 1000 + 300 * n, on) for n, (change, on) in enumerate(kinds, 1)
    ]
    made = Sample(tmp_path, Individual(make_reference({"1": 1_000_000}), variants)).simulate(
        Library("a", 15, 50, 300, 25)
    )
    made.call()
    tables = (made.out / "depth.tsv", "--evidence", made.out / "evidence.tsv")
    run("hmm-call", "--model", "pse", *tables, *options, "-o", tmp_path / "calls")
    calls = passing(tmp_path / "calls")
    assert len(calls) == len(variants)
    for truth in made.individual.truth():
        call = match(truth, calls)
        assert call.cn == truth.cn
        assert call.start_ci[0] <= truth.start - call.start <= call.start_ci[1]


def test_it_needs_the_evidence(refuse, sample):
    assert "--model pse needs --evidence" in refuse("hmm-call", "--model", "pse", sample.out / "depth.tsv")


def test_a_contig_decoded_in_pieces_gives_the_same_calls(sample, tmp_path, monkeypatch):
    tables = sample.out / "depth.tsv", "--evidence", sample.out / "evidence.tsv"
    run("hmm-call", "--model", "pse", *tables, "-o", tmp_path / "whole")
    monkeypatch.setattr("cnvlet.shared.segment.pse_calls.BINS_AT_ONCE", 300)  # Shorter than the longest deletion.
    run("hmm-call", "--model", "pse", *tables, "-o", tmp_path / "pieces")
    assert passing(tmp_path / "pieces") == passing(tmp_path / "whole") != []
