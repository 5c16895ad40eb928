"""From BIC segments to calls."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from cnvlet.shared.arrays import Array
from cnvlet.shared.depth.likelihood import DepthMeter
from cnvlet.shared.formats.calls import (
    BY_DEPTH,
    DEL,
    DUP,
    GERMLINE,
    PASS,
    Call,
    CallSet,
)  # fmt: skip
from cnvlet.shared.formats.table import Table
from cnvlet.shared.parallel import map_contigs
from cnvlet.shared.segment import depth_calls
from cnvlet.shared.segment.depth_calls import depth_prior, judge_by_depth, rounded_copies
from cnvlet.shared.segment.events import Event, as_calls, join, parted_at_gaps
from cnvlet.shared.segment.sample_depth import SampleDepth

# The paper's thresholds, the first also for its germline filter.
LEAST_LOG2 = 0.2
HIGHEST_P_VALUE = 0.01
EMPTY_NORMAL_LOG2 = -2.0  # Below this, a normal has too few reads to divide by.
# A human genome has some thousands of CNVs, the more the shorter, so at any length about this share of places is one.
ODDS_OF_ANY_CNV = 1e-3
FEWEST_BINS = 3  # Real depth has many more single odd bins than any such odds allow for.


def published_calls(segments: Table) -> CallSet:
    calls = []
    for contig, rows in each_contig(segments):
        for row in np.flatnonzero((np.abs(rows["log2"]) > LEAST_LOG2) & (rows["p_value"] < HIGHEST_P_VALUE)).tolist():
            call = call_of(contig, rows, np.array([row]))
            verdict = GERMLINE if abs(rows["normal_log2"][row]) > LEAST_LOG2 else PASS
            calls.append(replace(call, filter=verdict, qual=float(depth_calls.phred(rows["p_value"][row]))))
    return as_call_set(segments, calls)


def germline_calls(segments: Table, depth: SampleDepth, threads: int = 1) -> CallSet:
    """Segments are measured and judged as the HMM's are."""

    def of_contig(item: tuple[str, dict[str, Array]]) -> list[Call]:
        contig, rows = item
        profile, copies = depth.plain_profile(contig), rows["copies"].astype(np.int64)
        change = np.where(np.abs(rows["log2"]) > LEAST_LOG2, copies * (2.0 ** rows["log2"] - 1), 0)
        whole = (np.sign(change) * np.maximum(np.abs(change).round(), 1)).astype(np.int64)
        firsts, lasts = profile.bin_at(rows["start"]), profile.bin_at(rows["end"].astype(np.int64) - 1)
        places = np.column_stack([firsts, lasts + 1, copies + whole, copies])[whole != 0].tolist()
        events = [
            part
            for event in join(profile, [Event(*place) for place in places])
            for part in parted_at_gaps(profile, event)
        ]
        if not events:
            return []
        calls = as_calls(profile, events, depth.dispersion(profile))
        # The HMM's short calls are left for junctions to vouch for. These have to stand alone, as one of all CNVs.
        lengths = np.array([call.size for call in calls])
        log_odds = np.maximum(np.log(ODDS_OF_ANY_CNV) - depth_prior(lengths), 0) * [
            e.bins >= FEWEST_BINS for e in events
        ]
        judged = judge_by_depth(DepthMeter(profile, depth.noise), calls, log_odds)
        return [replace(call, extra=_summary(rows, _under(rows, call))) for call in judged]

    found = map_contigs(of_contig, each_contig(depth.bundles.table(segments)), threads)
    return as_call_set(segments, depth.bundles.calls_apart(call for own in found for call in own))


def _under(rows: dict[str, Array], call: Call) -> Array:
    first, last = np.searchsorted(rows["end"], (call.start + 1, call.end))
    return np.arange(first, last + 1)


def _summary(rows: dict[str, Array], members: Array) -> dict[str, str]:
    return {"log2": f"{mean_log2(rows, members)[0]:.3f}", "p_value": f"{rows['p_value'][members].min():.3g}"}


def each_contig(segments: Table) -> Iterator[tuple[str, dict[str, Array]]]:
    for contig in segments.rows:
        yield contig, dict(zip(segments.columns, segments.read(contig, *segments.columns), strict=True))


def as_call_set(segments: Table, calls: list[Call]) -> CallSet:
    return CallSet(segments.header.derive("calls"), [replace(call, sample=segments.header.sample) for call in calls])


def call_of(contig: str, rows: dict[str, Array], members: Array) -> Call:
    bins, log2 = rows["bins"][members], mean_log2(rows, members)[0]
    start, end = int(rows["start"][members[0]]), int(rows["end"][members[-1]])
    expected = int(rows["copies"][members[bins.argmax()]])
    estimate, bin_size = expected * 2**log2, (end - start) // int(bins.sum())
    return Call(
        contig, start, end, DUP if log2 > 0 else DEL, round(estimate), expected_cn=expected,
        cn_estimate=rounded_copies(estimate), claim=BY_DEPTH, start_ci=(-bin_size, bin_size),
        end_ci=(-bin_size, bin_size), extra=_summary(rows, members),
    )  # fmt: skip


def mean_log2(rows: dict[str, Array], members: Array) -> tuple[float, float]:
    """Of some segments together, and its standard error."""
    shares = rows["expected"][members] / rows["expected"][members].sum()
    return float(np.log2(shares @ 2.0 ** rows["log2"][members])), float(
        np.linalg.norm(shares * rows["log2_se"][members])
    )
