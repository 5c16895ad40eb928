"""Spikes in real exomes and in simulated batches, as Markdown.

    python benchmarks/exome_accuracy.py

The real counts are the 26 exomes of ../shared/data/exome-canoes. Each spiked sample is called with the others as they
are. "Softer" spikes have the places of the given ones, and ratios drawn from 0.5 to 0.65 and from 1.3 to 1.5.
"""

import logging
import tempfile
from dataclasses import dataclass, field, replace
from pathlib import Path

import numpy as np
import polars as pl
from measure import print_heading, print_row

from cnvlet.shared.exome.batch import Batch, read_batch
from cnvlet.shared.exome.calls import FIRST_TARGET, TARGETS, call_canoes
from cnvlet.shared.exome.depths import BatchDepth, normalize_batch
from cnvlet.shared.exome.options import PanelOptions
from cnvlet.shared.formats.calls import FAILED_SAMPLE, PASS, Call
from cnvlet.shared.simulate.capture import Capture, CapturedBatch

DATA = Path(__file__).resolve().parents[2] / "shared" / "data" / "exome-canoes"
SIZES = {"1": (1, 1), "2-3": (2, 3), "4-10": (4, 10), "11-20": (11, 20)}
QUALITIES = (3, 10, 20)
SIMULATED = {
    "simulated, 3 batches of 10": Capture({"1": 4000}),
    "simulated, 12 samples at half depth": Capture({"1": 4000}, samples=12, reads=120, batches=1),
}


@dataclass
class Tally:
    samples: int = 0
    spikes: list[tuple[str, int, float]] = field(default_factory=list)  # Type, targets, and the best quality or -1.
    others: list[float] = field(default_factory=list)  # The qualities of unspiked samples' passing calls.


def call(batch: Batch, samples: list[str], as_published: bool = False) -> list[Call]:
    table, _ = normalize_batch(batch, None, {}, PanelOptions(samples, as_published=as_published))
    return [own for own in call_canoes(BatchDepth(table, "")).calls if own.filter != FAILED_SAMPLE]


def rows_of(call: Call) -> slice:
    first = int(call.extra[FIRST_TARGET]) - 1
    return slice(first, first + int(call.extra[TARGETS]))


def best_quality(calls: list[Call], kind: str, rows: slice) -> float:
    hits = [c for c in calls if c.type == kind and rows_of(c).start < rows.stop and rows.start < rows_of(c).stop]
    return max((own.qual or 0 for own in hits if own.filter == PASS), default=-1)


def real(half: int, is_softer: bool = False, as_published: bool = False) -> Tally:
    batch, random = read_batch([str(DATA / "counts.tsv.gz")]), np.random.default_rng(half)
    counts, truth, common = (
        pl.read_csv(DATA / f"{name}.tsv.gz", separator="\t") for name in ("spike_counts", "spike_truth", "common_cnvs")
    )
    regions = common.select(pl.col("start") - 1, "end").rows()
    names = list(batch.counts)[half::2]
    tally = Tally(len(names))
    for own in call(batch, names, as_published):
        if own.filter == PASS and not any(own.start < end and start < own.end for start, end in regions):
            tally.others.append(own.qual or 0)
    for (rep, name), given in counts.filter(pl.col("sample").is_in(names)).group_by(
        "rep", "sample", maintain_order=True
    ):
        events = [
            (kind, slice(a - 1, b)) for kind, a, b in truth.filter(rep=rep, sample=name)["type", "first", "last"].rows()
        ]
        spiked = batch.counts[name].copy()
        if is_softer:
            for kind, rows in events:
                # Extra reads bring their own noise, which scaling alone would leave out.
                spiked[rows] = (
                    random.binomial(spiked[rows], random.uniform(0.5, 0.65))
                    if kind == "DEL"
                    else spiked[rows] + random.poisson(spiked[rows] * random.uniform(0.3, 0.5))
                )
        else:
            spiked[given["target"].to_numpy() - 1] = given["count"]
        calls = call(replace(batch, counts=batch.counts | {name: spiked}), [name], as_published)
        tally.spikes += [(kind, rows.stop - rows.start, best_quality(calls, kind, rows)) for kind, rows in events]
    return tally


def simulated(capture: Capture, as_published: bool) -> Tally:
    """Every sample has eight events at once, and every call that meets none of them is false."""
    random = np.random.default_rng(1)
    made, events = CapturedBatch.of(capture, random), []
    copies = np.full(made.rates.shape, 2)
    for sample, own in enumerate(copies):
        for number, first in enumerate(
            random.choice(len(own) // 40, 8, replace=False) * 40 + random.integers(0, 20, 8)
        ):
            low, high = list(SIZES.values())[number // 2]
            events.append(
                (f"S{sample + 1}", ("DEL", "DUP")[number % 2], slice(first, first + random.integers(low, high + 1)))
            )
            own[events[-1][2]] = 1 + 2 * (number % 2)
    with tempfile.TemporaryDirectory() as scratch:
        made.write(copies, Path(scratch, "counts"), random)
        calls = call(read_batch([str(Path(scratch, "counts"))]), [], as_published)
    spikes = [
        (kind, rows.stop - rows.start, best_quality([own for own in calls if own.sample == name], kind, rows))
        for name, kind, rows in events
    ]
    false = [own for own in calls if own.filter == PASS and (copies[int(own.sample[1:]) - 1, rows_of(own)] == 2).all()]
    return Tally(len(copies), spikes, [own.qual or 0 for own in false])


def print_tally(title: str, tally: Tally) -> None:
    found = [
        " / ".join(
            f"{100 * np.mean([q >= 0 for own, size, q in tally.spikes if own == kind and low <= size <= high]):.0f}"
            for low, high in SIZES.values()
        )
        for kind in ("DEL", "DUP")
    ]
    qualities, others = np.array([own[2] for own in tally.spikes]), np.array(tally.others)
    at = [
        f"{100 * np.mean(qualities < q):.1f} / {(others >= q).sum() / tally.samples:.2f}" for q in (0, *QUALITIES[1:])
    ]
    ranked = np.sort(np.append(others, np.full(tally.samples, -0.5)))[::-1]
    print_row(title, len(qualities), *found, *at, f"{100 * np.mean(qualities <= ranked[int(0.3 * tally.samples)]):.1f}")


def main() -> None:
    logging.disable(logging.WARNING)
    print_heading(
        "Data", "Events",
        *(f"{kind} found, % at {' / '.join(SIZES)} targets" for kind in ("Deletions", "Duplications")),
        "Passing", *(f"QUAL {q}" for q in QUALITIES[1:]), "Missed at 0.3 calls, %",
    )  # fmt: skip
    print_tally("real, odd samples (tuned on)", real(0))
    print_tally("real, even samples (held out)", real(1))
    print_tally("real, even samples, softer", real(1, is_softer=True))
    print_tally("real, even samples, as published", real(1, as_published=True))
    for title, capture in SIMULATED.items():
        print_tally(title, simulated(capture, False))
        print_tally(f"{title}, as published", simulated(capture, True))


if __name__ == "__main__":
    main()
