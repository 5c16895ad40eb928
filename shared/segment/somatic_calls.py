"""From a tumour's segments to calls."""

from dataclasses import replace

import numpy as np

from cnvlet.shared.arrays import Array, runs
from cnvlet.shared.depth.likelihood import DEGREES_OF_FREEDOM
from cnvlet.shared.formats.calls import (
    DEL,
    DUP,
    GERMLINE,
    LOW_MAPPABILITY,
    LOW_QUALITY,
    PASS,
    PILEUP,
    SHORT,
    SPIKE,
    Call,
    CallSet,
)  # fmt: skip
from cnvlet.shared.formats.header import Header
from cnvlet.shared.formats.schemas import NO_SIGNAL
from cnvlet.shared.formats.table import Table
from cnvlet.shared.segment.depth_calls import LEAST_MAPPABILITY, LEAST_MAPPABILITY_OF_GAIN, PASSING_QUALITY, quality
from cnvlet.shared.segment.segment_calls import (
    EMPTY_NORMAL_LOG2,
    LEAST_LOG2,
    as_call_set,
    call_of,
    each_contig,
    mean_log2,
)

SYSTEMATIC_SE = 0.015  # Even the longest segment's log2 ratio is this uncertain.
SOMATIC_PER_BASE = 1e-8
WIDEST_BREAK = 0.1  # Of the shorter side; one call reaches across this.
LONG = 5_000_000
# Without a normal, a change shorter than this is likelier inherited or an artefact than somatic, unless it is deep.
SHORTEST_WITHOUT_NORMAL, SHORTEST_DEEP, DEEP_LOG2 = 250_000, 100_000, 1.2
PILEUP_LOG2 = 3.3
FEWEST_BINS = 3


def somatic_calls(segments: Table) -> CallSet:
    """By whole copy numbers if purity-fit has given them, against the tumour's usual one; else by ratio."""
    bin_size, calls = segments.header.facts["bin_size"], []
    for contig, rows in each_contig(segments):
        change, usual = copy_changes(rows, segments.header)
        is_germline = np.abs(rows["normal_log2"]) > LEAST_LOG2
        for members in _events((change * 2 + is_germline) << 8 | usual, rows["bins"]):
            if own := int(change[members[0]]):
                call = replace(call_of(contig, rows, members), type=DUP if own > 0 else DEL, cn=None)
                call = (
                    _with_copies(call, rows, members, int(usual[members[0]]), own)
                    if _baseline(segments.header)
                    else call
                )
                calls.append(_judge(call, rows, members, bin_size))
    return as_call_set(segments, calls).in_genome_order()


def copy_changes(rows: dict[str, Array], header: Header) -> tuple[Array, Array]:
    """Each segment's copies gained or lost (without a fit, just the sign), and the copies that it departs from."""
    is_clear, expected = np.abs(rows["log2"]) > LEAST_LOG2, rows["copies"].astype(np.int64)
    if not (baseline := _baseline(header)):
        return (np.sign(rows["log2"]) * is_clear).astype(np.int64), expected
    usual = usual_copies(expected, baseline)
    is_subclonal = ~np.isnan(rows["mosaic_fraction"]) & (
        is_clear | (rows["bins"] * header.facts["bin_size"] >= 2 * LONG)
    )
    partly = np.sign(rows["cn_estimate"] - usual).astype(np.int64) * is_subclonal
    return np.where(rows["cn"] == usual, partly, rows["cn"] - usual), usual


def _baseline(header: Header) -> float | None:
    fit = header.facts.get("purity_fit")
    return fit["solutions"][0]["baseline"] if fit and fit["verdict"] != NO_SIGNAL else None


def usual_copies(expected: Array, baseline: float) -> Array:
    """What a tumour with `baseline` copies of most autosomes has where normal cells have `expected`."""
    return np.asarray(np.maximum(np.rint(expected * max(round(baseline), 1) / 2), 1), np.int64)


def _events(states: Array, bins: Array) -> list[Array]:
    """The segments of each run of one state. A run goes on past a short interruption, which is then a run inside it."""
    before = np.append(0, np.cumsum(bins, dtype=np.int64))
    events: list[Array] = []
    last_of_state: dict[int, int] = {}
    for first, stop in runs(states):
        place, members = last_of_state.get(states[first]), np.arange(first, stop)
        if place is not None:
            gap = before[first] - before[events[place][-1] + 1]
            if gap <= WIDEST_BREAK * min(bins[events[place]].sum(), bins[members].sum()) + 1:
                events[place] = np.append(events[place], members)
                continue
        last_of_state[states[first]] = len(events)
        events.append(members)
    return events


def _with_copies(call: Call, rows: dict[str, Array], members: Array, usual: int, change: int) -> Call:
    bins = rows["bins"][members]
    estimate = float(np.average(rows["cn_estimate"][members], weights=bins))
    is_subclonal = np.average(~np.isnan(rows["mosaic_fraction"][members]), weights=bins) > 0.5
    minor = rows["minor_cn"][members[bins.argmax()]]
    return replace(
        call,
        cn=usual + change,
        expected_cn=usual,
        cn_estimate=round(estimate, 2),
        mosaic_fraction=round(abs(estimate - usual), 2) if is_subclonal else None,
        extra=call.extra | {"minor_cn": str(minor) if minor >= 0 else "."},
    )


def _judge(call: Call, rows: dict[str, Array], members: Array, bin_size: int) -> Call:
    bins, normal_log2 = rows["bins"][members], rows["normal_log2"][members]
    (log2, error), length = mean_log2(rows, members), min(int(bins.sum()) * bin_size, call.size)
    # On the square-root scale, where an empty segment is as certain as its expected reads make it.
    z = 2 * (2 ** (-log2 / 2) - 1) / (np.log(2) * np.hypot(error, SYSTEMATIC_SE))
    log_odds = (DEGREES_OF_FREEDOM + 1) / 2 * np.log1p(z**2 / DEGREES_OF_FREEDOM)
    qual = float(quality(log_odds + np.log(min(SOMATIC_PER_BASE * length, 0.5))))
    is_alone = bool(np.isnan(normal_log2).all())
    is_short = is_alone and length < (SHORTEST_DEEP if abs(log2) > DEEP_LOG2 else SHORTEST_WITHOUT_NORMAL)
    least_mappability = (
        LEAST_MAPPABILITY_OF_GAIN if is_alone and length < LONG and log2 < PILEUP_LOG2 else LEAST_MAPPABILITY
    )
    # A deep change on top of an inherited CNV is somatic all the same.
    is_inherited = (np.abs(normal_log2) > LEAST_LOG2) & ((abs(log2) < DEEP_LOG2) | (normal_log2 < EMPTY_NORMAL_LOG2))
    reasons = {
        GERMLINE: np.average(is_inherited, weights=bins) > 0.5,
        LOW_QUALITY: qual < PASSING_QUALITY,
        LOW_MAPPABILITY: np.average(rows["mappability"][members], weights=bins) < least_mappability,
        PILEUP: is_short and log2 > PILEUP_LOG2,
        SPIKE: bins.sum() < FEWEST_BINS and (abs(log2) < DEEP_LOG2 or length < SHORTEST_DEEP),
        SHORT: is_short,
    }
    return replace(call, qual=qual, filter=next((reason for reason, holds in reasons.items() if holds), PASS))
