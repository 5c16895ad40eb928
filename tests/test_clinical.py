"""What clinics look for first: megabase events, aneuploidy and the sex chromosomes."""

import json

import pysam
import pytest
from support import Sample, make_reference, real_x

from cnvlet.shared.formats.call_files import read_calls
from cnvlet.shared.simulate.individual import Change, Individual, Piece, Variant
from cnvlet.shared.simulate.sequence import N
from cnvlet.shared.simulate.sequencing import Library

PAR1 = Piece("X", 60_000, 2_699_520)


def summary(calls):
    return [(call.chrom, call.type, call.cn) for call in calls]


@pytest.mark.parametrize(
    ("loss", "gain", "depth", "reach"),
    [(Change.DELETION, Change.TANDEM_DUPLICATION, 20, 0),
     (Change.SEAMLESS_DELETION, Change.SEAMLESS_DUPLICATION, 20, 3000),
     (Change.SEAMLESS_DELETION, Change.SEAMLESS_DUPLICATION, 1, 60_000)],
)  # fmt: skip
def test_three_megabase_events_and_a_trisomy_are_one_call_each(tmp_path, loss, gain, depth, reach):
    reference = make_reference({"1": 7_000_000, "2": 7_000_000, "21": 2_500_000})
    for bases in reference.values():
        bases[2_000_000:2_100_000] = N
    variants = [Variant(loss, "1", 1_234_567, 4_234_567), Variant(gain, "2", 987_654, 3_987_654)]
    calls = Sample(tmp_path, Individual(reference, variants, {"21": 3})).simulate(Library(depth=depth)).call()
    assert summary(calls) == [("1", "DEL", 1), ("2", "DUP", 3), ("21", "DUP", 3)]
    for call, variant in zip(calls, variants, strict=False):
        assert (call.start, call.end) == pytest.approx((variant.start, variant.end), abs=reach)
    assert calls[2].size > 2_450_000
    assert "Nearly all of 21 has copy number 3" in (tmp_path / "out" / "report.html").read_text()


def test_a_deletion_inside_a_trisomy_does_not_split_it(tmp_path):
    variants = [Variant(Change.DELETION, "21", 700_000, 720_000)]
    individual = Individual(make_reference({"1": 2_000_000, "21": 1_500_000}), variants, {"21": 3})
    trisomy, deletion = Sample(tmp_path, individual).simulate().call()
    assert (trisomy.cn, trisomy.expected_cn, deletion.cn, deletion.expected_cn) == (3, 2, 2, 3)
    assert (deletion.start, deletion.end) == (700_000, 720_000)


def test_a_mosaic_trisomy_is_one_call(tmp_path):
    # Five haplotypes against four are two and a half copies against two.
    individual = Individual(make_reference({"1": 7_000_000, "8": 5_500_000}), copies={"1": 4, "8": 5})
    (call,) = Sample(tmp_path, individual).simulate(Library(depth=4)).call()
    assert (call.chrom, call.type, call.size > 5_400_000) == ("8", "DUP", True)
    assert call.cn_estimate == pytest.approx(2.5, abs=0.05)


@pytest.fixture(scope="module")
def human_like():
    return make_reference({"1": 3_000_000}) | {"X": real_x(0, 6_000_000)} | make_reference({"Y": 1_500_000}, seed=2)


def person(folder, reference, x, y, variants=()):
    return Sample(folder, Individual(reference, variants, {"X": x, "Y": y}, [PAR1] * y)).simulate(Library(depth=15))


@pytest.mark.parametrize(
    ("x", "y", "label", "expected"),
    [(2, 0, "XX", []), (1, 1, "XY", []), (1, 0, "X0", [("X", "DEL", 1)]), (2, 1, "XXY", [("X", "DUP", 2)])],
)
def test_sex_chromosomes_are_told_apart(tmp_path, human_like, x, y, label, expected):
    calls = person(tmp_path, human_like, x, y).call()
    assert json.loads((tmp_path / "out" / "qc_mqc.json").read_text())["data"]["simulated"]["sex_chromosomes"] == label
    assert summary(calls) == expected
    assert all(call.size > 5_900_000 for call in calls)


def test_deletions_on_a_males_x(tmp_path, human_like):
    places = [(600_000, 640_000), (3_500_000, 3_520_000), (4_000_000, 5_200_000)]
    made = person(tmp_path, human_like, 1, 1, [Variant(Change.DELETION, "X", *place) for place in places])
    assert [(call.start, call.end, call.cn) for call in made.call()] == [
        (*places[0], 1),
        (*places[1], 0),
        (*places[2], 0),
    ]
    with pysam.VariantFile(str(made.out / "calls.vcf.gz")) as vcf:
        assert [record.samples[0]["GT"] for record in vcf if "PASS" in record.filter] == [(0, 1), (1,), (1,)]


def test_a_stated_sex_is_what_calls_are_made_against(tmp_path, human_like, capfd):
    assert summary(person(tmp_path, human_like, 1, 0).call("--sex", "X0")) == []
    assert "look like X0" in capfd.readouterr().err


def test_an_unknown_par_is_shown_but_does_not_pass(tmp_path):
    reference = make_reference({"1": 1_000_000, "X": 2_000_000, "Y": 400_000})
    individual = Individual(reference, copies={"X": 1, "Y": 1}, extra_pieces=[Piece("X", 1_300_000, 2_000_000)])
    male = Sample(tmp_path, individual).simulate(Library(depth=15))
    assert male.call() == []
    (call,) = [call for call in read_calls(str(male.out / "calls.bed")).calls if call.filter == "PossiblePAR"]
    assert call.start == pytest.approx(1_300_000, abs=2000)
