"""BIC-seq2's segmentation."""

from itertools import pairwise

import numpy as np
import pytest
from scipy.special import xlogy
from support import Sample, frame_of, make_reference, match, passing, real_data, run, shell

from cnvlet.shared.formats.table_io import read_table
from cnvlet.shared.segment.bic import LONGEST_RUN, SCALES, Penalty, merge_bins, polish
from cnvlet.shared.segment.bic_noise import Permutations, dispersion_by_scale, log2_ratio
from cnvlet.shared.simulate.individual import Change, Individual, Variant
from cnvlet.shared.simulate.sequencing import Library


def bic(observed, expected, edges, per_segment):
    """Equation 3, from scratch."""
    k, e = (np.add.reduceat(own.astype(float), edges[:-1]) for own in (observed, expected))
    return -2 * (xlogy(k, k / (k + e)) + xlogy(e, e / (k + e))).sum() + (len(edges) - 1) * per_segment


def naive_merge(observed, expected, per_segment):
    edges, width = list(range(len(observed) + 1)), 2
    while width <= LONGEST_RUN:
        merged = False
        while len(edges) > width:
            options = [edges[: place + 1] + edges[place + width :] for place in range(len(edges) - width)]
            best = min(options, key=lambda own: bic(observed, expected, own, per_segment))
            if bic(observed, expected, best, per_segment) >= bic(observed, expected, edges, per_segment):
                break
            edges, merged = best, True
        width = (3 if width == 2 else 2) if merged else width + 1
    return edges[:-1]


def random_lanes(seed):
    random = np.random.default_rng(seed)
    bins, lanes = random.integers(1, 90), random.integers(1, 4)
    expected = random.uniform(5, 60, (bins, lanes)).astype(np.float32)
    levels = np.repeat(random.choice([0.05, 0.5, 1, 1.5, 3], bins), random.integers(1, 12, bins))[:bins]
    # The fractions break ties, whose order is not part of the method.
    observed = random.poisson(expected * levels[:, None]) + random.random((bins, lanes))
    return observed.astype(np.float32), expected, Penalty(random.uniform(0.5, 12), np.ones((lanes, SCALES)))


@pytest.mark.parametrize("seed", range(40))
def test_merging_equals_the_naive_version(seed):
    observed, expected, penalty = random_lanes(seed)
    assert merge_bins(observed, expected, penalty).tolist() == naive_merge(observed, expected, penalty.per_segment)


@pytest.mark.parametrize("seed", range(20))
def test_polishing_never_raises_the_bic(seed):
    observed, expected, penalty = random_lanes(seed)
    greedy = merge_bins(observed, expected, penalty)
    before, after = (
        bic(observed, expected, [*firsts, len(observed)], penalty.per_segment)
        for firsts in (greedy, polish(observed, expected, penalty, greedy))
    )
    assert after <= before + 1e-6


def test_dispersion_is_measured_across_changes_of_level():
    random = np.random.default_rng(0)
    expected = np.full(200_000, 50.0)
    observed = 3 * random.poisson(expected / 3 * np.repeat(random.choice([0.5, 1, 2], 10), 20_000))
    np.testing.assert_allclose(dispersion_by_scale([(observed, expected)])[:8], 3, rtol=0.12)


@pytest.mark.parametrize("bins", [1, 30, 3000])
def test_permutation_p_values_are_uniform_without_a_cnv(bins):
    random = np.random.default_rng(bins)
    expected = np.full(3_000_000, 100.0)
    observed = random.poisson(expected)
    log2 = log2_ratio(observed.reshape(-1, bins).sum(axis=1)[:1000], np.float64(100 * bins))
    p_values = Permutations(observed, expected).p_values(log2, np.full(1000, bins))
    assert [np.mean(p_values < level) for level in (0.05, 0.5)] == pytest.approx([0.05, 0.5], abs=0.05)


@pytest.mark.parametrize("options", [(), ("--as-published",)])
def test_germline_calls(sample, tmp_path, options):
    run("bic-segment", sample.out / "depth.tsv", *options, "-o", tmp_path / "calls")
    calls = passing(tmp_path / "calls")
    for truth in sample.individual.truth():
        if truth.size > 4000:
            assert match(truth, calls).cn == truth.cn
    assert all(any(call.overlap(truth) for truth in sample.individual.truth()) for call in calls)


def test_seg_is_one_based_disjoint_and_whole(sample, tmp_path):
    outputs = ("--segments", tmp_path / "segments", "--seg", tmp_path / "a.seg", "-o", tmp_path / "calls")
    run("bic-segment", sample.out / "depth.tsv", *outputs)
    heading, *rows = (line.split("\t") for line in (tmp_path / "a.seg").read_text().splitlines())
    assert heading == ["ID", "chrom", "loc.start", "loc.end", "num.mark", "seg.mean"]
    assert [int(row[2]) - 1 for row in rows] == frame_of(tmp_path / "segments")["start"].to_list()
    assert all(one[1] != other[1] or int(one[3]) < int(other[2]) for one, other in pairwise(rows))
    assert sum(int(row[4]) for row in rows) == (frame_of(sample.out / "depth.tsv")["expected"] > 0).sum()
    assert min(float(row[5]) for row in rows) == -8  # The homozygous deletion.
    exported = ("--segments", tmp_path / "segments", "--seg", tmp_path / "b.seg", "-o", tmp_path / "vcf")
    run("export-calls", tmp_path / "calls", *exported)
    assert (tmp_path / "b.seg").read_text() == (tmp_path / "a.seg").read_text()


def test_lanes_in_files_of_their_own_are_segmented_together(tmp_path):
    individual = Individual(
        make_reference({"1": 1_500_000}), [Variant(Change.SEAMLESS_DELETION, "1", 700_000, 712_000)]
    )
    for lane, best_gc in enumerate((0.3, 0.4, 0.5, 0.6)):
        made = Sample(tmp_path, individual).simulate(Library(depth=3, best_gc=best_gc), seed=lane)
        shell(f"bam-counts {made.bam} --bin-size 500 | gc-normalize -r {made.fasta} -o lane{lane}", tmp_path)
    run("bic-segment", *(tmp_path / f"lane{lane}" for lane in range(4)), "-o", tmp_path / "calls")
    (call,) = passing(tmp_path / "calls")
    assert (call.cn, call.start, call.end) == pytest.approx((1, 700_000, 712_000), abs=1500)


def test_tables_of_other_bins_or_another_reference_are_refused(refuse, sample, tmp_path):
    shell(f"bam-counts {sample.bam} --bin-size 500 | gc-normalize -r {sample.fasta} -o coarse", tmp_path)
    depth = sample.out / "depth.tsv"
    assert "different bins (of 100 and 500 bp)" in refuse("bic-segment", depth, "--normal", tmp_path / "coarse")
    (tmp_path / "other").write_text(depth.read_text().replace("##contig=chr2,600000", "##contig=chr2,600001"))
    assert "different references: contig chr2" in refuse("bic-segment", depth, "--normal", tmp_path / "other")
    assert "given twice" in refuse("bic-segment", depth, "--normal", depth)


@pytest.mark.parametrize("method", ["em", "gam"])
def test_a_real_normal_chromosome_has_few_calls(tmp_path, method):
    matrix = real_data("tumor/pair-chr2-1kb.tsv.gz")
    run("gc-normalize", matrix, "--sample", "normal", "--method", method, "-o", tmp_path / "depth")
    for caller in ("hmm-call", "bic-segment"):
        run(caller, tmp_path / "depth", "-o", tmp_path / "calls")
        calls = passing(tmp_path / "calls")
        assert 10 < len(calls) <= 60
        assert (
            sum(call.size for call in calls) < 0.01 * read_table(str(tmp_path / "depth"), "depth").header.contigs["2"]
        )
