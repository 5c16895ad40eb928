"""Training forests, their files, and their votes."""

import io
import pickle
import zipfile

import numpy as np
import pytest
from sklearn.ensemble import RandomForestClassifier
from support import passing, real_data, run

from cnvlet.shared.errors import InputError
from cnvlet.shared.formats.call_files import read_calls
from cnvlet.shared.judge.forest import Model, load_model
from cnvlet.shared.judge.options import TrainOptions
from cnvlet.shared.judge.training import Examples, as_arrays, importances, train


def rows_of(path):
    return [line.split("\t") for line in path.read_text().splitlines()[1:]]


def made_up(count, seed):
    """The first two features decide, by a known probability; the others are noise."""
    random = np.random.default_rng(seed)
    rows = random.normal(size=(count, 5))
    chance = 1 / (1 + np.exp(-3 * rows[:, 0] - 2 * rows[:, 1]))
    labels, one = random.random(count) < chance, np.ones(count)
    return Examples(list("abcde"), rows, labels, np.full(count, "DEL"), one, one), chance


@pytest.fixture(scope="module")
def small_model():
    stream = io.BytesIO()
    train(made_up(200, 1)[0], TrainOptions(trees=30))[0].write(stream)
    return stream.getvalue()


@pytest.mark.parametrize("seed", range(3))
def test_votes_equal_scikit_learns_after_a_round_trip(tmp_path, seed):
    examples, _ = made_up(500, seed)
    fitted = RandomForestClassifier(40, min_samples_leaf=1 + seed, random_state=seed).fit(
        examples.rows, examples.is_true
    )
    with open(tmp_path / "model", "wb") as stream:
        Model(tuple("abcde"), {"DEL": as_arrays(fitted)}).write(stream)
    thresholds = fitted.estimators_[0].tree_.threshold[:20, None] * np.ones(5)
    rows = np.vstack([made_up(300, 9)[0].rows, thresholds, np.nextafter(thresholds, 9)])
    votes = load_model(str(tmp_path / "model")).forests["DEL"].votes(rows)
    assert votes == pytest.approx(fitted.predict_proba(rows)[:, 1], abs=1e-12)


def test_probabilities_are_calibrated_on_new_rows():
    forest = train(made_up(4000, 1)[0], TrainOptions(trees=100, smallest_leaf=5))[0].forests["DEL"]
    fresh, chance = made_up(20_000, 2)
    probability = forest.probability(fresh.rows, forest.votes(fresh.rows))
    for low, high in ((0, 0.1), (0.1, 0.5), (0.5, 0.9), (0.9, 1)):
        own = (probability > low) & (probability <= high)
        assert probability[own].mean() == pytest.approx(chance[own].mean(), abs=0.04)


def test_shadows_tell_signal_from_noise():
    verdicts = {own.feature: own.verdict for own in importances(made_up(400, 3)[0], seed=1)}
    assert [verdicts[name] == "confirmed" for name in "abcde"] == [True, True, False, False, False]


def test_the_authors_duplications_give_the_papers_error(tmp_path):
    table = real_data("jacg/duplication-features.tsv.gz")
    for threads in (1, 2):
        run("rf-train", table, "-t", threads, "-o", tmp_path / f"model{threads}", "--report", tmp_path / "report")
    ((kind, trees, true, false, error),) = rows_of(tmp_path / "report")
    assert (kind, trees, true, false) == ("DUP", "450", "570", "1506")
    assert float(error) == pytest.approx(2.94, abs=0.5)
    assert (tmp_path / "model1").read_bytes() == (tmp_path / "model2").read_bytes()


def write_features(path, rows):
    heading = "#chrom\tstart\tend\ttype\tsample\tsupport\tLength\tGC\n"
    path.write_text(heading + "".join("\t".join(map(str, row)) + "\n" for row in rows))
    return path


def test_trios_are_labelled_by_the_papers_rule(tmp_path):
    # Who else has the child's call, how many callers made it, and whether it is a known CNV; then how many such.
    cases = {("mum", 3, False): 12, ("dad", 4, True): 5, ("mum", 2, False): 7, ("mum", 1, False): 6}
    cases |= {(None, 1, False): 14, (None, 1, True): 4, (None, 3, False): 3}
    rows, known = {"kid": [], "mum": [], "dad": []}, []
    for parent, support, is_known in (case for case, count in cases.items() for _ in range(count)):
        start = 10_000 * (len(rows["kid"]) + 1)
        rows["kid"].append(("1", start, start + 1000, "DEL", "kid", support, 1000, 10 * support))
        if parent:
            rows[parent].append(("chr1", start + 100, start + 1100, "DEL", parent, 1, 1000, 40))
        known += [f"1\t{start}\t{start + 900}\tDEL\n"] * is_known
    (tmp_path / "known").write_text("".join(known))
    (tmp_path / "ped").write_text("f kid dad mum 1 2\n")
    tables = [write_features(tmp_path / name, own) for name, own in rows.items()]
    options = "--ped", tmp_path / "ped", "--known", tmp_path / "known", "--report", tmp_path / "report"
    run("rf-train", *tables, *options, "-o", tmp_path / "model", "--importances", tmp_path / "importances")
    assert rows_of(tmp_path / "report") == [["DEL", "200", "17", "14", "0"]]
    assert [(row[1], row[4]) for row in rows_of(tmp_path / "importances")] == [
        ("GC", "confirmed"),
        ("Length", "rejected"),
    ]

    run("rf-judge", tables[0], "--model", tmp_path / "model", "-o", tmp_path / "judged")
    assert {call.extra["support"] for call in passing(tmp_path / "judged")} == {"3", "4"}
    assert "GC" not in read_calls(str(tmp_path / "judged")).calls[0].extra


def test_features_that_do_not_fit_the_model(tmp_path, refuse):
    rows = [("1", 1000 * n, 1000 * n + 500, "DEL", "s", 1, 500, n) for n in range(1, 31)]
    table = write_features(tmp_path / "table", rows)
    (tmp_path / "truth").write_text("".join(f"1\t{row[1]}\t{row[2]}\tDEL\n" for row in rows[:15]))
    run("rf-train", table, "--truth", tmp_path / "truth", "-o", tmp_path / "model")
    assert "lacks the features Span, Odds" in refuse("rf-judge", table)
    assert "no heading row names the columns label" in refuse("rf-train", table, "-o", tmp_path / "other")
    for row, message in (
        (("1", 5, 900, "DUP", "s", 1, 500, 40), "no forest for DUP"),
        (("1", 5, 900, "DEL", "s", 1, 500, "nan"), "GC of the call at 1:5-900 is 'nan'"),
        (("1", 5, 900, "DEL", "s", 1, ".", 40), "Length of the call"),
    ):
        assert message in refuse("rf-judge", write_features(table, [row]), "--model", tmp_path / "model")
    few = write_features(table, rows[:20])
    assert "15 true and 5 false DEL" in refuse("rf-train", few, "--truth", tmp_path / "truth", "-o", tmp_path / "other")


def repacked(model, **changes):
    stream = io.BytesIO()
    np.savez(
        stream,
        **dict(np.load(io.BytesIO(model))) | {name.replace("DEL_", "DEL."): own for name, own in changes.items()},
    )
    return stream.getvalue()


def test_a_corrupt_model_is_refused(tmp_path, refuse, small_model):
    arrays = np.load(io.BytesIO(small_model))
    table = write_features(tmp_path / "table", [])
    for damaged in (
        b"",
        small_model[:-40],
        pickle.dumps(RandomForestClassifier()),
        repacked(small_model, features=np.array([print], object)),
        repacked(small_model, DEL_right=np.zeros_like(arrays["DEL.right"])),
        repacked(small_model, DEL_feature=arrays["DEL.feature"] + np.int16(1)),
        repacked(small_model, DEL_value=arrays["DEL.value"][:-1]),
    ):
        (tmp_path / "model").write_bytes(damaged)
        assert "no cnvlet model, or it is damaged" in refuse("rf-judge", table, "--model", tmp_path / "model")
    (tmp_path / "model").write_bytes(repacked(small_model, cnvlet_forest_version=np.array(2)))
    assert "newer cnvlet" in refuse("rf-judge", table, "--model", tmp_path / "model")


def test_fuzzed_models_are_refused_or_give_probabilities(tmp_path, small_model):
    """Members are damaged before they are packed too, or their checksums would catch everything."""
    random, refused = np.random.default_rng(1), 0
    with zipfile.ZipFile(io.BytesIO(small_model)) as archive:
        members = {name: archive.read(name) for name in archive.namelist()}

    def damaged(data):
        values = np.frombuffer(data, np.uint8).copy()
        values[random.integers(0, len(values) if random.random() < 0.6 else min(len(values), 140), 2)] = (
            random.integers(0, 256, 2)
        )
        return values.tobytes()

    for _ in range(1500):
        chosen = random.choice([*members, "whole"])
        with zipfile.ZipFile(packed := io.BytesIO(), "w") as archive:
            for name, data in members.items():
                archive.writestr(name, damaged(data) if name == chosen else data)
        (tmp_path / "model").write_bytes(damaged(small_model[::-1])[::-1] if chosen == "whole" else packed.getvalue())
        try:
            model = load_model(str(tmp_path / "model"))
        except InputError:
            refused += 1
            continue
        rows = random.normal(size=(20, len(model.features)))
        probability = model.forests["DEL"].probability(rows, model.forests["DEL"].votes(rows))
        assert ((probability >= 0) & (probability <= 1)).all()
    assert 500 < refused < 1500


def test_it_takes_more_to_pass_what_its_caller_rejected(tmp_path):
    rows = [("1", 1000 * n, 1000 * n + 500, "DEL", "s", 1, 500, 1) for n in range(1, 101)]
    (tmp_path / "truth").write_text("".join(f"1\t{row[1]}\t{row[2]}\tDEL\n" for row in rows[:70]))
    run("rf-train", write_features(tmp_path / "table", rows), "--truth", tmp_path / "truth", "-o", tmp_path / "model")
    given = (
        "#chrom\tstart\tend\ttype\tfilter\tLength\tGC\n1\t0\t500\tDEL\tPASS\t500\t1\n1\t5000\t5500\tDEL\tq5\t500\t1\n"
    )
    (tmp_path / "given").write_text(given)
    run("rf-judge", tmp_path / "given", "--model", tmp_path / "model", "-o", tmp_path / "judged")
    calls = read_calls(str(tmp_path / "judged")).calls
    assert [float(call.extra["probability"]) for call in calls] == pytest.approx([0.7, 0.7], abs=0.03)
    assert [call.filter for call in calls] == ["PASS", "LowQual"]
