"""From BIC segments to calls."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from cnvlet.shared.arrays import Array, runs
from cnvlet.shared.depth.likelihood import DEGREES_OF_FREEDOM, DepthMeter
from cnvlet.shared.formats.calls import (
    BY_DEPTH,
    DEL,
    DUP,
    GERMLINE,
    LOW_MAPPABILITY,
    LOW_QUALITY,
    PASS,
    PILEUP,
    SPIKE,
    Call,
    CallSet,
)  # fmt: skip
from cnvlet.shared.formats.table import Table
from cnvlet.shared.parallel import map_contigs
from cnvlet.shared.segment import depth_calls
from cnvlet.shared.segment.background import SHORTEST_LARGE_EVENT
from cnvlet.shared.segment.depth_calls import PASSING_QUALITY, judge_by_depth, quality, rounded_copies
from cnvlet.shared.segment.sample_depth import SampleDepth

# The paper's thresholds, the first also for its germline filter.
LEAST_LOG2 = 0.2
HIGHEST_P_VALUE = 0.01
# Even the longest segment's ratio is this uncertain, as a log2.
SYSTEMATIC_SE = 0.015
SOMATIC_PER_BASE = 1e-8
# Without a normal, a change shorter than this is likelier inherited or an artefact than somatic.
SHORTEST_WITHOUT_NORMAL = 100_000
PILEUP_LOG2 = 3.3


def published_calls(segments: Table) -> CallSet:
    calls = []
    for contig, rows in each_contig(segments):
        for row in np.flatnonzero((np.abs(rows["log2"]) > LEAST_LOG2) & (rows["p_value"] < HIGHEST_P_VALUE)).tolist():
            call = call_of(contig, rows, row, row + 1)
            verdict = GERMLINE if abs(rows["normal_log2"][row]) > LEAST_LOG2 else PASS
            qual = min(-10 * np.log10(max(rows["p_value"][row], 1e-30)), depth_calls.HIGHEST_QUALITY)
            calls.append(replace(call, filter=verdict, qual=round(float(qual), 1)))
    return as_call_set(segments, calls)


def tumor_calls(segments: Table) -> CallSet:
    """By ratio alone, so copy numbers are of the sample as a whole and not of its tumour cells."""
    calls = []
    for contig, rows in each_contig(segments):
        for row in np.flatnonzero(np.abs(rows["log2"]) > LEAST_LOG2).tolist():
            calls.append(
                judge_somatic(replace(call_of(contig, rows, row, row + 1), cn=None), rows, slice(row, row + 1))
            )
    return as_call_set(segments, calls)


def germline_calls(segments: Table, depth: SampleDepth, threads: int = 1) -> CallSet:
    def of_contig(item: tuple[str, dict[str, Array]]) -> list[Call]:
        contig, rows = item
        change = np.where(np.abs(rows["log2"]) > LEAST_LOG2, rows["copies"] * (2.0 ** rows["log2"] - 1), 0)
        whole = np.sign(change) * np.maximum(np.abs(change).round(), 1)
        spans = [(first, stop) for first, stop in runs(whole) if whole[first]]
        if not spans:
            return []
        calls = [call_of(contig, rows, *span) for span in spans]
        judged = judge_by_depth(DepthMeter(depth.plain_profile(contig), depth.noise), calls, MORE_THAN_DEPTH_ONLY)
        # So long a change need not be of a whole copy to be real.
        return [
            replace(call, qual=strength, filter=PASS if strength >= PASSING_QUALITY else LOW_QUALITY)
            if call.mosaic_fraction and call.size >= SHORTEST_LARGE_EVENT and call.filter != LOW_MAPPABILITY
            else call
            for call, span in zip(judged, spans, strict=True)
            for strength in [_ratio_quality(rows, slice(*span), call.size)]
        ]

    return as_call_set(
        segments, [call for own in map_contigs(of_contig, each_contig(segments), threads) for call in own]
    )


MORE_THAN_DEPTH_ONLY = 0.0


def each_contig(segments: Table) -> Iterator[tuple[str, dict[str, Array]]]:
    for contig in segments.rows:
        yield contig, dict(zip(segments.columns, segments.read(contig, *segments.columns), strict=True))


def as_call_set(segments: Table, calls: list[Call]) -> CallSet:
    return CallSet(segments.header.derive("calls"), [replace(call, sample=segments.header.sample) for call in calls])


def call_of(contig: str, rows: dict[str, Array], first: int, stop: int) -> Call:
    own = slice(first, stop)
    log2, expected = _mean_log2(rows, own)[0], int(rows["copies"][own][rows["bins"][own].argmax()])
    start, end = int(rows["start"][first]), int(rows["end"][stop - 1])
    estimate, half_bin = expected * 2**log2, (end - start) // int(rows["bins"][own].sum())
    return Call(
        contig, start, end, DUP if log2 > 0 else DEL, round(estimate), expected_cn=expected,
        cn_estimate=rounded_copies(estimate), claim=BY_DEPTH, start_ci=(-half_bin, half_bin), end_ci=(-half_bin, half_bin),
        extra={"log2": f"{log2:.3f}", "p_value": f"{rows['p_value'][own].min():.3g}"},
    )  # fmt: skip


def judge_somatic(call: Call, rows: dict[str, Array], own: slice) -> Call:
    weights, normal_log2 = rows["bins"][own], rows["normal_log2"][own]
    is_paired, qual = not np.isnan(normal_log2).all(), _ratio_quality(rows, own, call.size)
    is_short = call.size < SHORTEST_WITHOUT_NORMAL and not is_paired
    reasons = {
        GERMLINE: np.average(np.abs(normal_log2) > LEAST_LOG2, weights=weights) > 0.5,
        LOW_QUALITY: qual < PASSING_QUALITY,
        LOW_MAPPABILITY: np.average(rows["mappability"][own], weights=weights) < depth_calls.LEAST_MAPPABILITY,
        PILEUP: is_short and _mean_log2(rows, own)[0] > PILEUP_LOG2,
        SPIKE: weights.sum() < 3 and not is_paired,
        "Short": is_short,
    }
    return replace(call, qual=qual, filter=next((reason for reason, holds in reasons.items() if holds), PASS))


def _mean_log2(rows: dict[str, Array], own: slice) -> tuple[float, float]:
    """And its standard error."""
    shares = rows["expected"][own] / rows["expected"][own].sum()
    return float(np.log2(shares @ 2.0 ** rows["log2"][own])), float(np.linalg.norm(shares * rows["log2_se"][own]))


def _ratio_quality(rows: dict[str, Array], own: slice, size: int) -> float:
    log2, error = _mean_log2(rows, own)
    # On the square-root scale, where an empty segment is as certain as its expected reads make it.
    z = 2 * (2 ** (-log2 / 2) - 1) / (np.log(2) * np.hypot(error, SYSTEMATIC_SE))
    log_odds = (DEGREES_OF_FREEDOM + 1) / 2 * np.log1p(z**2 / DEGREES_OF_FREEDOM)
    return float(quality(log_odds + np.log(min(SOMATIC_PER_BASE * size, 0.5))))
