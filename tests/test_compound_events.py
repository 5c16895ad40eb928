"""Events beside, inside and across each other, mosaics, and odd sex chromosomes. Positions are in kb."""

import json

import pytest
from support import Sample, make_reference, real_x

from cnvlet.shared.simulate.individual import Change, Individual, Piece, Variant
from cnvlet.shared.simulate.sequence import N
from cnvlet.shared.simulate.sequencing import Library

LOSS, GAIN = Change.DELETION, Change.TANDEM_DUPLICATION
SEAMLESS = {LOSS: Change.SEAMLESS_DELETION, GAIN: Change.SEAMLESS_DUPLICATION}


def simulate(folder, reference, events, copies=(), extra=(), depth=15, seamless=False):
    variants = [
        Variant(SEAMLESS[change] if seamless else change, contig, 1000 * start, 1000 * end, tuple(haplotypes) or (0,))
        for change, contig, start, end, *haplotypes in events
    ]
    return Sample(folder, Individual(reference, variants, dict(copies), extra)).simulate(Library(depth=depth))


def assert_calls(calls, expected, reach=5):
    assert [(call.chrom, call.cn, call.expected_cn) for call in calls] == [(row[0], *row[3:]) for row in expected]
    for call, (_, start, end, *_) in zip(calls, expected, strict=True):
        assert (call.start / 1000, call.end / 1000) == pytest.approx((start, end), abs=reach)


def label_of(sample):
    return json.loads((sample.out / "qc_mqc.json").read_text())["data"]["simulated"]["sex_chromosomes"]


@pytest.fixture(scope="module")
def autosomes():
    return make_reference({"1": 4_000_000, "2": 4_000_000})


@pytest.mark.parametrize("seamless", [False, True])
@pytest.mark.parametrize(
    ("events", "copies", "expected"),
    [
        ([(LOSS, "2", 1000, 2000), (LOSS, "2", 2040, 3040)], {}, [("2", 1000, 2000, 1, 2), ("2", 2040, 3040, 1, 2)]),
        ([(GAIN, "2", 1000, 2000), (GAIN, "2", 2040, 3040)], {}, [("2", 1000, 2000, 3, 2), ("2", 2040, 3040, 3, 2)]),
        ([(LOSS, "2", 700, 3200), (LOSS, "2", 1500, 2200, 1)], {}, [("2", 700, 3200, 1, 2), ("2", 1500, 2200, 0, 1)]),
        ([(LOSS, "2", 1000, 1700)], {"2": 3}, [("2", 0, 4000, 3, 2), ("2", 1000, 1700, 2, 3)]),
        ([(LOSS, "2", 1000, 1300)], {"2": 3}, [("2", 0, 4000, 3, 2), ("2", 1000, 1300, 2, 3)]),
        ([(GAIN, "2", 1000, 2000)], {"2": 3}, [("2", 0, 4000, 3, 2), ("2", 1000, 2000, 4, 3)]),
    ],
)
def test_large_events_beside_and_inside_each_other(tmp_path, autosomes, events, copies, expected, seamless):
    assert_calls(simulate(tmp_path, autosomes, events, copies, seamless=seamless).call(), expected)


def test_a_second_loss_inside_a_deletion_leaves_its_copy_number(tmp_path, autosomes):
    made = simulate(tmp_path, autosomes, [(LOSS, "2", 2000, 2300), (LOSS, "2", 2100, 2160, 1)])
    assert_calls(made.call(), [("2", 2000, 2300, 1, 2), ("2", 2100, 2160, 0, 1)])


def test_a_loss_inside_a_large_duplication(tmp_path, autosomes):
    made = simulate(tmp_path, autosomes, [(GAIN, "2", 700, 3200), (LOSS, "2", 1500, 1700, 1)])
    assert_calls(made.call(), [("2", 700, 3200, 3, 2), ("2", 1500, 1700, 2, 3)])


@pytest.mark.parametrize(("haplotypes", "seamless"), [(4, False), (4, True), (3, True)])
def test_a_mosaic_deletion_is_one_call_of_one_copy(tmp_path, autosomes, haplotypes, seamless):
    copies = dict.fromkeys(autosomes, haplotypes)
    (call,) = simulate(tmp_path, autosomes, [(LOSS, "2", 1000, 3000)], copies, depth=10, seamless=seamless).call()
    assert_calls([call], [("2", 1000, 3000, 1, 2)], reach=20)
    assert call.mosaic_fraction == pytest.approx(2 / haplotypes, abs=0.04)


def test_a_call_does_not_reach_across_a_long_unassessed_stretch(tmp_path):
    reference = make_reference({"1": 4_000_000})
    reference["1"][1_000_000:3_000_000] = N
    made = simulate(tmp_path, reference, [(LOSS, "1", 900, 1000), (LOSS, "1", 3000, 3050)], seamless=True)
    assert_calls(made.call(), [("1", 900, 1000, 1, 2), ("1", 3000, 3050, 1, 2)])


@pytest.mark.parametrize(("change", "copies"), [(LOSS, 1), (GAIN, 3)])
def test_a_region_that_is_mostly_one_cnv_takes_its_baseline_from_its_ends(tmp_path, autosomes, change, copies):
    (tmp_path / "locus.bed").write_text("2\t900000\t1360000\n")
    made = simulate(tmp_path, autosomes, [(change, "2", 1000, 1300)], depth=20)
    assert_calls(made.call("--regions", tmp_path / "locus.bed"), [("2", 1000, 1300, copies, 2)])


@pytest.fixture(scope="module")
def human_like():
    return make_reference({"1": 3_000_000}) | {"X": real_x(0, 7_000_000)} | make_reference({"Y": 2_000_000}, seed=2)


@pytest.mark.parametrize(
    ("start", "end", "expected"),
    [
        (2500, 2850, [("X", 2500, 2700, 1, 2), ("X", 2700, 2850, 0, 1)]),
        (2000, 4000, [("X", 2000, 2700, 1, 2), ("X", 2700, 4000, 0, 1)]),
        (5800, 7000, [("X", 5800, 7000, 0, 1)]),
    ],
)
def test_a_males_deletion_across_the_par_or_at_the_end(tmp_path, human_like, start, end, expected):
    made = simulate(tmp_path, human_like, [(LOSS, "X", start, end)], {"X": 1, "Y": 1}, [Piece("X", 60_000, 2_699_520)])
    assert_calls(made.call(), expected)


def test_mosaic_loss_of_a_sex_chromosome(tmp_path, human_like):
    turner = simulate(tmp_path, human_like, [], {"1": 4, "X": 3, "Y": 0}, depth=8)
    (call,) = turner.call()
    assert (call.chrom, call.cn, call.mosaic_fraction) == ("X", 1, pytest.approx(0.5, abs=0.04))
    assert label_of(turner).endswith(" mosaic")

    male = simulate(tmp_path, human_like, [], {"1": 4, "X": 2, "Y": 1}, [Piece("X", 60_000, 2_699_520)], depth=8)
    call = male.call()[-1]
    assert (call.chrom, call.cn, call.mosaic_fraction) == ("Y", 0, pytest.approx(0.5, abs=0.04))
    assert (label_of(male), call.size > 1_900_000) == ("XY mosaic", True)


def test_a_lost_arm_of_x_is_a_call_and_not_another_sex(tmp_path, human_like):
    made = simulate(tmp_path, human_like, [(LOSS, "X", 4000, 7000)], {"Y": 0})
    assert_calls(made.call(), [("X", 4000, 7000, 1, 2)])
    assert label_of(made) == "XX"


def test_a_fragment_of_y_in_an_xx_sample_is_reported(tmp_path, human_like):
    made = simulate(tmp_path, human_like, [], {"Y": 0}, [Piece("Y", 100_000, 300_000)])
    made.call()
    assert label_of(made) == "XX + part of Y"
