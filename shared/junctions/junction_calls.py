"""Junctions as calls."""

from dataclasses import replace

import numpy as np

from cnvlet.shared.arrays import Array
from cnvlet.shared.depth.likelihood import DepthMeter
from cnvlet.shared.formats.calls import BY_BOTH, BY_JUNCTION, DEL, DUP, LOW_QUALITY, NO_DEPTH, PASS, Call
from cnvlet.shared.junctions.judge import MOST_LOG_ODDS, Coverage, judge_junctions, spans, support_log_odds
from cnvlet.shared.segment.depth_calls import PASSING_QUALITY, quality, rounded_copies

# ERDS's line between the deletions that pairs vouch for and those that depth does.
LONGEST_WITHOUT_DEPTH = 10_000
DEPTH_AGREES_ABOVE = 1.0  # In log odds.


def as_calls(contig: str, contig_length: int, junctions: Array) -> list[Call]:
    starts, ends, is_gain = spans(junctions)
    start_ci, end_ci = np.where(is_gain[:, None], *(
        (junctions["minus_ci"], junctions["plus_ci"]), (junctions["plus_ci"], junctions["minus_ci"])
    )).tolist()  # fmt: skip
    places = np.column_stack([starts.clip(0, contig_length - 1), ends.clip(1, contig_length), is_gain]).tolist()
    return [
        Call(contig, start, end, DUP if gain else DEL, claim=BY_JUNCTION, start_ci=tuple(before), end_ci=tuple(after),
             pairs=pairs, splits=splits, clips=clips)
        for (start, end, gain), before, after, (pairs, splits, clips) in zip(
            places, start_ci, end_ci, junctions[["pairs", "splits", "clips"]].tolist(), strict=True
        )
    ]  # fmt: skip


def judged_with_depth(contig_length: int, junctions: Array, meter: DepthMeter, coverage: Coverage) -> list[Call]:
    """The junctions that are likelier true than not, the best first."""
    if not len(junctions):
        return []
    verdicts = judge_junctions(junctions, meter, coverage)
    kept = np.flatnonzero(verdicts.log_odds > 0)
    kept = kept[np.lexsort((-verdicts.log_odds[kept], -junctions["support"][kept].round()))]
    columns = (
        verdicts.copies,
        quality(verdicts.log_odds),
        verdicts.baseline,
        verdicts.estimate,
        verdicts.depth_log_odds,
        verdicts.mosaic_fraction,
    )
    return [
        replace(
            call,
            cn=cn,
            qual=qual,
            filter=PASS if qual >= PASSING_QUALITY else LOW_QUALITY,
            expected_cn=baseline,
            cn_estimate=rounded_copies(estimate),
            mosaic_fraction=rounded_copies(fraction),
            claim=BY_BOTH if by_depth > DEPTH_AGREES_ABOVE else BY_JUNCTION,
        )
        for call, cn, qual, baseline, estimate, by_depth, fraction in zip(
            as_calls(meter.profile.contig, contig_length, junctions[kept]),
            *(column[kept].tolist() for column in columns),
            strict=True,
        )
    ]


def judged_alone(contig: str, contig_length: int, junctions: Array, coverage: Coverage) -> list[Call]:
    """The junctions whose support alone makes them likelier true than not, the best first."""
    log_odds = np.minimum(support_log_odds(junctions, coverage), MOST_LOG_ODDS)
    kept = np.flatnonzero(log_odds > 0)
    kept = kept[np.argsort(-junctions["support"][kept], kind="stable")]
    return [
        replace(
            call,
            qual=qual,
            filter=LOW_QUALITY if qual < PASSING_QUALITY else NO_DEPTH if call.size >= LONGEST_WITHOUT_DEPTH else PASS,
        )
        for call, qual in zip(
            as_calls(contig, contig_length, junctions[kept]), quality(log_odds[kept]).tolist(), strict=True
        )
    ]
