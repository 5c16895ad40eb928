"""Empty targets: those that a file lacks, and those that its sample has lost."""

import logging

import numpy as np
import pytest

from cnvlet.shared.exome.batch import read_batch
from cnvlet.shared.exome.calls import call_canoes, genotype_cells
from cnvlet.shared.exome.depths import BatchDepth, normalize_batch
from cnvlet.shared.exome.gaps import Coverage
from cnvlet.shared.exome.options import PanelOptions
from cnvlet.shared.exome.poor_targets import PoorTargets
from cnvlet.shared.exome.sexes import find_chromosomes
from cnvlet.shared.formats.targets import Targets
from cnvlet.shared.genome.options import PloidyOptions
from cnvlet.shared.simulate.capture import Capture, CapturedBatch

# Each contig's targets, and their distance.
KIT = {"1": (100, 1_000_000), "2": (20, 2000), "3": (20, 2000), "4": (250, 1000), "X": (80, 27_000), "Y": (30, 900_000)}
ROWS = {"1": (0, 100), "2": (100, 120), "3": (120, 140), "4": (140, 390), "X": (390, 470), "Y": (470, 500)}


def gaps_of(*emptied, strays=0.0):
    """Of the first sample. Each of `emptied` has the spans of one sample."""
    random = np.random.default_rng(1)
    places = {name: [(n * step, n * step + 150, "") for n in range(count)] for name, (count, step) in KIT.items()}
    targets = Targets.of(places, dict.fromkeys(KIT, 150_000_000))
    counts = random.poisson(200 * np.exp(random.normal(0, 0.5, len(targets))), (8, len(targets)))
    for own, spans in zip(counts, emptied, strict=False):
        for first, stop in (ROWS.get(span, span) for span in spans):
            own[first:stop] = random.poisson(strays, stop - first)
    gaps = Coverage(targets, find_chromosomes(targets, PloidyOptions()), list(counts)).gaps[0]
    names = {span: name for name, span in ROWS.items()}
    return [[names.get(tuple(span), tuple(span)) for span in own.tolist()] for own in (gaps.unread, gaps.doubtful)]


@pytest.mark.parametrize("strays", [0, 0.5])
@pytest.mark.parametrize(
    ("emptied", "unread", "doubtful"),
    [
        ([(40, 43)], [], []),
        ([(150, 380)], [], []),
        ([(480, 500)], [], []),
        (["X"], [], ["X"]),
        (["2", "Y"], [], ["2", "Y"]),
        ([(110, 120)], [], [(110, 120)]),
        (["1"], ["1"], []),
        (["4"], ["4"], []),
        (["2", "3"], ["2", "3"], []),
        (["1", "2", "3", "X", "Y"], ["1", "2", "3", "X", "Y"], []),
        ([(0, 30), (40, 43), (98, 100), "X"], [(0, 31), (97, 100), "X"], [(40, 43)]),
        ([(10, 30), (200, 203)], [(9, 31), (199, 204)], []),
    ],
)
def test_what_a_file_lacks(emptied, unread, doubtful, strays):
    assert gaps_of(emptied, strays=strays) == [unread, doubtful]


def test_common_deletions_do_not_add_up_to_a_cut_file_but_files_cut_alike_do():
    assert gaps_of(["2", "3"], ["2"]) == [[], ["2", "3"]]
    assert gaps_of(*[["2", "3"]] * 7) == [["2", "3"], []]


def analysed(tmp_path, targets, events, **options):
    """An event is as in test_exome.py; None for its copies empties the targets."""
    random = np.random.default_rng(1)
    made = CapturedBatch.of(Capture(targets, samples=12, batches=1), random)
    copies = np.full(made.rates.shape, 2)
    for samples, cn, first, stop in events:
        copies[samples, first:stop] = cn or 0
        made.rates[samples, first:stop] *= cn is not None
    made.write(copies, tmp_path / "counts", random)
    depth = BatchDepth(
        normalize_batch(read_batch([str(tmp_path / "counts")]), None, {}, PanelOptions(**options))[0], ""
    )
    calls = [call for call in call_canoes(depth).calls if call.qual >= 20 and call.extra["targets"] != "1"]
    return depth, calls, [(call.sample, call.chrom, call.cn) for call in calls if call.filter == "PASS"]


@pytest.mark.parametrize("as_published", [False, True])
def test_cut_files_are_neither_assessed_nor_references_there(tmp_path, as_published):
    events = [(slice(5), None, 200, 450), (0, 1, 50, 60), (7, 1, 300, 310)]
    depth, calls, found = analysed(tmp_path, {"1": 200, "2": 250}, events, as_published=as_published)
    assert found == [("S1", "1", 1), ("S8", "2", 1)]
    assert [own["unread"] for own in depth.samples] == [["2"]] * 5 + [[]] * 7
    assert not any(own["failures"] for own in depth.samples)
    assert min(own["correlation"] for own in depth.samples) > 0.8
    assert PoorTargets.of(depth).is_poor[:5, 200:].all()
    cells = genotype_cells(depth, calls[1:], np.array([[300, 310]]), np.zeros((1, 12), bool))
    assert [own["cn"][0] for own in cells] == [-1] * 5 + [2, 2, 1, 2, 2, 2, 2]


def test_a_males_loss_of_the_only_gene_on_x_is_called_and_a_females_y_is_normal(tmp_path, caplog):
    caplog.set_level(logging.WARNING, "cnvlet")
    events = [(slice(6), 1, 100, 190), (slice(6, 12), None, 180, 190), (0, None, 100, 180)]
    depth, _, found = analysed(tmp_path, {"1": 100, "X": 80, "Y": 10}, events)
    assert found == [("S1", "X", 0)]
    assert [own["unread"] + own["maybe_unread"] for own in depth.samples] == [["X"]] + [[]] * 11
    assert "S1: no reads on the targets of X; that is taken for a deletion, but a file" in caplog.text


def test_a_cut_file_does_not_change_its_samples_sex(tmp_path):
    events = [(slice(12), 1, 350, 420), (slice(3), None, 100, 350), (slice(2), None, 410, 420), (1, None, 350, 410)]
    depth, _, found = analysed(tmp_path, {"1": 100, "2": 250, "X": 60, "Y": 10}, [*events, (2, None, 0, 100)])
    assert found == []
    assert [(own["sex"], own["unread"]) for own in depth.samples[:1]] == [("XY", ["2", "Y"])]
    assert [own["failures"] for own in depth.samples[:3]] == [[], [], ["reads on too few autosomal targets"]]


def test_a_thin_slice_does_not_let_the_others_predict_themselves(tmp_path):
    events = [(5, 1, 700, 704), (6, 3, 900, 910)]
    whole, _, wanted = analysed(tmp_path, {"1": 30, "2": 1500}, events)
    cut, _, found = analysed(tmp_path, {"1": 30, "2": 1500}, [*events, (0, None, 30, 1530)])
    assert found == wanted == [("S6", "2", 1), ("S7", "2", 3)]
    assert cut.samples[0]["failures"] == []
    errors = [np.median(np.abs(own.of(3).count / own.of(3).expected - 1)) for own in (whole, cut)]
    assert errors[1] == pytest.approx(errors[0], rel=0.15)
