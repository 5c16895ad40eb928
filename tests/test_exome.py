"""Batches of exomes and panels, from counts: real ones, and simulated ones with known copies."""

import json

import numpy as np
import polars as pl
import pysam
import pytest
from scipy.stats import t as student
from support import passing, real_data, run

from cnvlet.shared.exome import dispersion
from cnvlet.shared.exome.batch import read_panel
from cnvlet.shared.formats import target_matrix
from cnvlet.shared.formats.call_files import read_calls
from cnvlet.shared.simulate.capture import Capture, CapturedBatch


def rows_of(call):
    first = int(call.extra["first_target"]) - 1
    return first, first + int(call.extra["targets"])


def called(tmp_path, *options, counts=None):
    run("cnvlet", "exome", "--counts", counts or tmp_path / "counts", "-o", tmp_path / "out", *options)
    return passing(tmp_path / "out" / "calls.bed")


def sure(calls):
    return {(call.sample, call.cn, *rows_of(call)) for call in calls if call.qual >= 20}


def qc_of(tmp_path):
    return json.loads((tmp_path / "out" / "qc_mqc.json").read_text())["data"]


def simulate(tmp_path, capture, events=(), change=None):
    """An event is its samples, copies, first target and the target after its last."""
    random = np.random.default_rng(1)
    made = CapturedBatch.of(capture, random)
    copies = np.full(made.rates.shape, 2)
    for samples, cn, first, stop in events:
        copies[samples, first:stop] = cn
    if change:
        change(made, random)
    made.write(copies, tmp_path / "counts", random)
    return pl.read_csv(tmp_path / "counts", separator="\t", schema_overrides={"chrom": pl.String})


@pytest.fixture(scope="module")
def dmd():
    path = real_data("panel-dmd/counts.tsv.gz")
    expected = pl.read_csv(path.with_name("expected.tsv"), separator="\t")
    return pl.read_csv(path, separator="\t", schema_overrides={"chrom": pl.String}), expected


@pytest.mark.parametrize("made_male", [0, 25, 43])
def test_the_dmd_carriers_and_nobody_else(tmp_path, dmd, made_male):
    counts, expected = dmd
    random, is_x = np.random.default_rng(made_male), (counts["chrom"] == "X").to_numpy()
    females = [name for name in counts.columns[4:] if name not in [*expected["sample"], "male_5"]][:made_male]
    thinned = (pl.Series(name, random.binomial(counts[name], np.where(is_x, 0.5, 1))) for name in females)
    counts.with_columns(thinned).write_csv(tmp_path / "counts", separator="\t")
    calls = called(tmp_path)
    assert sorted((c.sample, c.type, c.cn) for c in calls) == sorted(expected["sample", "type", "cn"].rows())
    for call in calls:
        first, last = expected.filter(sample=call.sample)["first", "last"].row(0)
        assert rows_of(call) == pytest.approx((first - 1, last), abs=1)
    males = {name for name, own in qc_of(tmp_path).items() if own["sex_chromosomes"] == "XY"}
    assert males == {*females, "male_5", "NA04100", "NA23086"}


def test_a_saved_panel_serves_one_new_sample(tmp_path, dmd):
    counts, _ = dmd
    counts.drop("NA04315", "NA23086").write_csv(tmp_path / "counts", separator="\t")
    called(tmp_path, "--save-panel")
    panel = (tmp_path / "out" / "panel.tsv.gz").rename(tmp_path / "panel")
    # The last is in the panel, and must not be its own reference.
    for name, found in (("NA04315", (1, 118, 119)), ("NA23086", (2, 130, 158)), ("NA05117", (1, 117, 118))):
        new = counts.select("chrom", "start", "end", name).with_columns(chrom="chr" + pl.col("chrom")).reverse()
        new.write_csv(tmp_path / "new", separator="\t")
        (call,) = called(tmp_path, "--panel", panel, counts=tmp_path / "new")
        rows = counts[found[1] : found[2]]
        assert (call.cn, call.start, call.end) == (found[0], rows["start"][0], rows["end"][-1])
    counts["chrom", "start", "end", "NA04315"].write_csv(tmp_path / "new", separator="\t")
    run(
        "panel-normalize", tmp_path / "new", "--panel", panel, "--save-panel", tmp_path / "larger", "-o", tmp_path / "d"
    )
    assert set(read_panel(str(tmp_path / "larger")).counts) == {"NA04315", *read_panel(str(panel)).counts}


def test_spikes_in_real_exomes(tmp_path):
    """Four of the held-out samples at once. benchmarks/exome_accuracy.py takes all of them, one at a time."""
    counts, spikes, truth, common = (
        pl.read_csv(real_data(f"exome-canoes/{name}.tsv.gz"), separator="\t")
        for name in ("counts", "spike_counts", "spike_truth", "common_cnvs")
    )
    names = ["S2", "S4", "S6", "S8"]
    for name in names:
        own = spikes.filter(rep=1, sample=name)
        counts = counts.with_columns(counts[name].scatter(own["target"] - 1, own["count"]))
    counts.write_csv(tmp_path / "counts", separator="\t")
    calls = called(tmp_path)
    found = [
        any((c.sample, c.type) == (name, kind) and c.start < end and start < c.end for c in calls)
        for name, kind, start, end in truth.filter(pl.col("sample").is_in(names), rep=1)[
            "sample", "type", "start", "end"
        ].rows()
    ]
    assert len(found) == 64
    assert np.mean(found) >= 0.87
    others = [
        c for c in calls if c.sample not in names and not ((common["start"] <= c.end) & (common["end"] > c.start)).any()
    ]
    assert len(others) / 22 <= 1.3
    assert {own["qc"] for own in qc_of(tmp_path).values()} == {"passed"}


def test_sexes_par_and_y_in_a_mixed_batch(tmp_path):
    males, females = slice(0, 12), slice(12, 24)
    events = [(males, 1, 420, 640), (females, 0, 600, 640), (0, 0, 450, 453), (1, 2, 610, 620), (2, 1, 405, 410)]
    events += [(12, 1, 500, 504), (3, 2, 420, 600)]

    def move_par(made, _):
        shift = pl.Series(np.isin(np.arange(640), range(400, 420)) * (made.targets["start"][400] - 200_000))
        for place, name in ((1, "start"), (2, "end")):
            made.targets.replace_column(place, made.targets[name] - shift)

    simulate(tmp_path, Capture({"1": 400, "X": 200, "Y": 40}, samples=24, batches=1), events, move_par)
    calls = called(tmp_path)
    found = sorted(own for own in sure(calls) if own[3] - own[2] > 1)
    planted = [("S1", 0, 450, 453), ("S13", 1, 500, 504), ("S2", 2, 610, 620), ("S3", 1, 405, 410), ("S4", 2, 420, 600)]
    assert found == [(*own[:2], pytest.approx(own[2], abs=1), pytest.approx(own[3], abs=1)) for own in planted]
    with pysam.VariantFile(str(tmp_path / "out" / "calls.vcf.gz")) as vcf:
        (on_y,) = [record.samples for record in vcf if record.chrom == "Y" and record.qual >= 20]
        assert [on_y[name]["GT"] for name in ("S1", "S2", "S20")] == [(0,), (1,), (None, None)]


def test_a_stated_sex_shows_the_loss_of_a_panels_only_x_gene(tmp_path):
    simulate(tmp_path, Capture({"1": 100, "X": 60}, samples=20, batches=1), [(0, 1, 100, 160)])
    assert sure(called(tmp_path)) == set()
    (tmp_path / "ped").write_text("f S1 0 0 2\ng S2 0 0 2\n")
    assert sure(called(tmp_path, "--ped", tmp_path / "ped")) == {("S1", 1, 100, 160)}


@pytest.mark.parametrize("cn", [0, 1, 3])
def test_one_event_over_much_of_a_panel(tmp_path, cn):
    simulate(tmp_path, Capture({"1": 200}, samples=24, batches=1), [(0, cn, 20, 110)])
    ((name, found, first, stop),) = sure(called(tmp_path))
    assert (name, found, (first, stop)) == ("S1", cn, pytest.approx((20, 110), abs=1))


@pytest.mark.parametrize(("cn", "carriers"), [(0, 9), (1, 5), (1, 12), (1, 15), (3, 12)])
def test_a_common_cnv_makes_no_call_in_the_others(tmp_path, cn, carriers):
    sites = [(100, 101), (300, 304), (500, 520)]
    simulate(tmp_path, Capture({"1": 1000}, batches=1), [(slice(carriers), cn, *site) for site in sites])
    calls = [
        c for c in called(tmp_path) if any(rows_of(c)[0] < stop and first < rows_of(c)[1] for first, stop in sites)
    ]
    assert {call.sample for call in calls} == {f"S{number + 1}" for number in range(carriers)}
    assert len([call for call in calls if rows_of(call)[1] > 500 and call.cn == cn]) == carriers


@pytest.mark.parametrize("options", [(), ("--as-published",)])
def test_relatives_are_not_each_others_references(tmp_path, options):
    simulate(tmp_path, Capture({"1": 600}, samples=16, batches=1), [(slice(10), 3, 200, 215)])
    (tmp_path / "ped").write_text("".join(f"big S{number} 0 0 0\n" for number in range(1, 11)))
    calls = called(tmp_path, "--ped", tmp_path / "ped", *options)
    assert qc_of(tmp_path)["S1"]["references"] == 6
    assert {c.sample for c in calls if c.cn == 3 and abs(rows_of(c)[0] - 200) < 3} == {f"S{n}" for n in range(1, 11)}


def test_failed_samples_are_flagged_and_the_batch_goes_on(tmp_path):
    def spoil(made, random):
        made.rates[0] *= 0.001
        made.rates[1] *= np.exp(random.normal(0, 0.4, 2000))
        made.rates[2] = random.permutation(made.rates[2])
        made.rates[3] *= np.repeat(random.choice([0.5, 1, 1, 1, 1.5], 400), 5)
        made.rates[:, 1500] *= 0.02
        made.rates[4] = 0

    simulate(tmp_path, Capture({"1": 2000}, batches=1), [(9, 1, 700, 703)], spoil)
    calls = called(tmp_path, "--save-panel")
    failed = {name for name, own in qc_of(tmp_path).items() if own["qc"] == "failed"}
    assert failed == {"S1", "S2", "S3", "S4", "S5"}
    assert sure(calls) == {("S10", 1, 700, 703)}
    assert {c.filter for c in read_calls(str(tmp_path / "out" / "calls.bed")).calls if c.sample in failed} == {
        "FailedSample"
    }
    assert qc_of(tmp_path)["S10"]["references"] == 24
    with pysam.VariantFile(str(tmp_path / "out" / "calls.vcf.gz")) as vcf:
        assert {record.samples["S2"]["GT"] for record in vcf} == {(None, None)}
    poor = [line.split("\t") for line in (tmp_path / "out" / "poor-targets.tsv").read_text().splitlines()]
    assert {row[3]: row[6] for row in poor}["G151_ex1"] == "all"


def test_de_novo_and_transmitted_calls(tmp_path):
    events = [(0, 1, 100, 104), ([0, 1], 3, 300, 310), (0, 1, 500, 506), (2, 1, 504, 512), (5, 3, 100, 104)]
    simulate(tmp_path, Capture({"1": 800}, batches=1), events)
    (tmp_path / "ped").write_text("f S1 S2 S3 1\n")
    calls = [call for call in called(tmp_path, "--ped", tmp_path / "ped") if call.sample == "S1" and call.qual >= 20]
    assert [call.extra["inheritance"] for call in calls] == ["de_novo", "paternal", "maternal"]
    with pysam.VariantFile(str(tmp_path / "out" / "calls.vcf.gz")) as vcf:
        own = next(record for record in vcf if record.pos == calls[0].start and record.alts == ("<DEL>",)).samples
    assert [(own[name]["GT"], own[name]["CN"]) for name in ("S1", "S2", "S6")] == [
        ((0, 1), 1),
        ((0, 0), 2),
        ((0, 0), 3),
    ]
    assert own["S1"]["DQ"] == pytest.approx(min(own["S1"]["SQ"], own["S2"]["NQ"], own["S3"]["NQ"]))


def test_matrices_in_other_forms_give_the_same_calls(tmp_path, monkeypatch):
    counts = simulate(tmp_path, Capture({"1": 150, "2": 150}, samples=12, batches=1), [(0, 1, 50, 54)]).drop(
        "gc", "name"
    )
    counts.write_csv(tmp_path / "counts", separator="\t")
    clean = called(tmp_path, "-t", "1")
    assert ("S1", 1, 50, 54) in sure(clean)
    monkeypatch.setattr(target_matrix, "LETTERS_AT_ONCE", 3000)
    shuffled = pl.concat([counts[:1], counts.sample(fraction=1, shuffle=True, seed=1)])
    spreadsheet = shuffled.rename({"chrom": "Chr", "end": "Stop"}).write_csv(separator=";", line_terminator="\r\n")
    for text in (counts.write_csv(separator="\t", include_header=False), f"\ufeffRun 7;;\r\n{spreadsheet};;;\r\n"):
        (tmp_path / "counts").write_bytes(text.encode())
        assert called(tmp_path, "-t", "2") == clean
    counts[:, :9].write_csv(tmp_path / "counts", separator="\t")
    counts.drop(counts.columns[3:9]).write_csv(tmp_path / "more", separator="\t")
    assert called(tmp_path, "--counts", tmp_path / "more") == clean


def test_bad_batches(tmp_path, refuse, monkeypatch):
    counts = simulate(tmp_path, Capture({"1": 100}, samples=8, batches=1))
    monkeypatch.setattr(target_matrix, "LETTERS_AT_ONCE", 1000)

    def message(*frames, options=()):
        for number, frame in enumerate(frames):
            frame.write_csv(tmp_path / str(number), separator="\t")
        return refuse("panel-normalize", *(tmp_path / str(number) for number in range(len(frames))), *options)

    assert "too few references: sample S1 has 3" in message(counts[:, :9])
    assert "different targets (100 and 99" in message(counts.drop("S8"), counts[1:]["chrom", "start", "end", "S8"])
    assert "two inputs are of sample 'S1'" in message(counts, counts)
    assert "no sample S9" in message(counts, options=("--sample", "S9"))
    assert "--sex needs a ploidy of 2" in message(counts, options=("--sex", "XY", "--ploidy", "4"))
    for text in ("-3", "", "NA", "1.5"):
        damaged = counts.with_columns(counts["S2"].cast(pl.String).scatter(70, text or None))
        assert f"line 72: S2 is '{text}'" in message(damaged)
    (tmp_path / "ped").write_text("".join(f"f S{number} 0 0\n" for number in range(1, 5)))
    assert "sample S1 has 4 unrelated" in message(counts, options=("--ped", tmp_path / "ped"))
    run("panel-normalize", tmp_path / "0", "-o", tmp_path / "depth")
    assert "--model canoes" in refuse("hmm-call", tmp_path / "depth")


@pytest.mark.parametrize(("freedom", "scale"), [(4, 0.8), (12, 1.1), (100, 1.0)])
def test_tails_are_recovered(freedom, scale):
    fitted = dispersion.fit_tails(np.sqrt(scale) * student.rvs(freedom, size=200_000, random_state=1))
    assert fitted == (pytest.approx(freedom, rel=0.5), pytest.approx(scale, rel=0.06))


def test_shrunken_variances_beat_both_the_trend_and_the_targets_own():
    random, members = np.random.default_rng(1), np.full(20_000, 20)
    true = 16 / random.chisquare(16, len(members))
    totals = true * random.chisquare(members)
    freedom = dispersion.prior_freedom(totals, members)
    assert freedom == pytest.approx(16, rel=0.2)
    shrunken, own, trend = (
        np.mean(np.log(guess / true) ** 2)
        for guess in (dispersion.target_ratios(totals, members, freedom), totals / members, 1)
    )
    assert shrunken < 0.7 * min(own, trend)


def test_the_last_gene_of_a_panel_is_not_taken_for_the_par(tmp_path, dmd):
    counts, _ = dmd
    females = [name for name in counts.columns if name.startswith("train")][:25]
    counts["chrom", "start", "end", "NA23086", *females].write_csv(tmp_path / "counts", separator="\t")
    assert sure(called(tmp_path)) == {("NA23086", 2, 130, 158)}


@pytest.mark.parametrize("options", [(), ("--as-published",)])
def test_a_sample_given_under_two_names_keeps_its_call(tmp_path, dmd, capfd, options):
    dmd[0].with_columns(again=pl.col("NA05159")).write_csv(tmp_path / "counts", separator="\t")
    calls = called(tmp_path, *options)
    assert [call.sample for call in calls if rows_of(call) == (112, 117)] == ["NA05159", "again"]
    assert "NA05159 and again seem to hold the same reads" in capfd.readouterr().err


def test_a_large_loss_does_not_silently_change_the_sex(tmp_path, capfd):
    males = slice(0, 10)
    events = [(males, 1, 200, 320), (slice(10, 20), 0, 300, 320), (0, 0, 303, 317)]
    simulate(tmp_path, Capture({"1": 200, "X": 100, "Y": 20}, samples=20, batches=1), events)
    assert ("S1", 0, 303, 317) in sure(called(tmp_path))
    assert qc_of(tmp_path)["S1"]["sex_chromosomes"] == "XY"

    simulate(tmp_path, Capture({"1": 200, "X": 100}, samples=20, batches=1), [(males, 1, 200, 300), (15, 1, 200, 260)])
    called(tmp_path)
    assert "S16: X lies at two levels" in capfd.readouterr().err


def test_a_panel_of_y_alone(tmp_path):
    simulate(tmp_path, Capture({"Y": 60}, samples=12, batches=1), [(0, 0, 20, 30)])
    assert sure(called(tmp_path)) == {("S1", 0, 20, 30)}


@pytest.mark.parametrize("reads", [300, 50_000])
def test_amplifications(tmp_path, reads):
    simulate(tmp_path, Capture({"1": 200}, samples=16, reads=reads, batches=1), [(0, 10, 50, 55), (1, 40, 120, 125)])
    calls = called(tmp_path)
    found = sorted(own for own in sure(calls) if own[3] - own[2] > 1)
    assert found == [("S1", 6, pytest.approx(50, abs=1), 55), ("S2", 6, pytest.approx(120, abs=1), 125)]
    assert [c.cn_estimate for c in calls if c.cn == 6] == pytest.approx([10, 40], rel=0.3)


def test_a_matrix_loses_nothing_silently(tmp_path, refuse):
    counts = simulate(tmp_path, Capture({"1": 100}, samples=8, batches=1))
    for damaged, message in (
        (counts.rename({"S3": "MAP"}), "column 8 is headed as the targets' mappability"),
        (pl.concat([counts, counts[5].with_columns(pl.col("S2") + 1)]), "line 102: this target has another row"),
        (pl.concat([counts, counts[5].with_columns(chrom=pl.lit("Total"))]), "line 102: this is a row of totals"),
    ):
        damaged.write_csv(tmp_path / "counts", separator="\t")
        assert message in refuse("panel-normalize", tmp_path / "counts")


@pytest.mark.parametrize("ploidy", [4, 6, 12])
def test_copy_numbers_follow_the_ploidy(tmp_path, ploidy):
    events = [(0, 3, 20, 30), (1, 1, 60, 70), (2, 0, 100, 102), (3, 5, 140, 150)]
    simulate(tmp_path, Capture({"1": 200}, samples=16, reads=3000, batches=1, factor_sd=0.01, noise=0.01), events)
    calls = [call for call in called(tmp_path, "--ploidy", ploidy) if call.qual >= 20 and call.extra["targets"] != "1"]
    wanted = [(f"S{sample + 1}", "DEL" if cn < 2 else "DUP", cn * ploidy // 2) for sample, cn, *_ in events]
    assert [(call.sample, call.type, call.cn) for call in calls] == wanted
    with pysam.VariantFile(str(tmp_path / "out" / "calls.vcf.gz")) as vcf:
        sites = {record.pos: record.samples for record in vcf}
    for call in calls:
        carrier, other = sites[call.start][call.sample], sites[call.start]["S9"]
        assert (carrier["CN"], other["CN"], 1 in carrier["GT"], set(other["GT"])) == (call.cn, ploidy, True, {0})


def test_inputs_may_lie_in_the_folder_unless_they_would_be_overwritten(tmp_path, refuse):
    simulate(tmp_path, Capture({"1": 100}, samples=8, batches=1), [(0, 1, 50, 54)])
    called(tmp_path, "--save-panel")
    counts, panel = (tmp_path / "counts").rename(tmp_path / "out" / "counts.tsv"), tmp_path / "out" / "panel.tsv.gz"
    assert ("S1", 1, 50, 54) in sure(called(tmp_path, "--panel", panel, counts=counts))
    again = "cnvlet", "exome", "--counts", counts, "--panel", panel, "-o", tmp_path / "out", "--save-panel"
    assert "would overwrite an input" in refuse(*again)


@pytest.mark.parametrize(("sex", "x", "y"), [("X0", 1, 0), ("XXY", 2, 1), ("XYY", 1, 2), ("XXX", 3, 0), ("XX", 2, 0)])
def test_a_stated_sex_is_honoured_and_leaves_the_references_alone(tmp_path, capfd, sex, x, y):
    events = [(slice(1, 9), 1, 100, 180), (slice(9, 16), 0, 160, 180), (0, x, 100, 160), (0, y, 160, 180)]
    simulate(tmp_path, Capture({"1": 100, "X": 60, "Y": 20}, samples=16, batches=1), [*events, (0, x - 1, 120, 130)])
    calls = called(tmp_path, "--sample", "S1", "--sex", sex, "--save-panel")
    assert [(call.cn, call.expected_cn) for call in calls if call.qual >= 20] == [(x - 1, x)]
    assert qc_of(tmp_path)["S1"]["sex_chromosomes"] == sex
    assert list(read_panel(str(tmp_path / "out" / "panel.tsv.gz")).sexes.values()) == [sex] + ["XY"] * 8 + ["XX"] * 7
    assert "suggests another sex" not in capfd.readouterr().err
