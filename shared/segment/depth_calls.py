"""Calls that rest on depth: their copy number, quality and verdict."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from cnvlet.shared.arrays import Array
from cnvlet.shared.depth.likelihood import DepthMeter
from cnvlet.shared.formats.calls import BY_DEPTH, DUP, LOW_MAPPABILITY, LOW_QUALITY, PASS, Call

PASSING_QUALITY = 10
HIGHEST_QUALITY = 99
# Prior odds that a given stretch is a CNV which only depth shows: about one for each ten million bases.
CNVS_PER_BASE = 1e-7
HIGHEST_PRIOR_ODDS = 0.5
LEAST_MAPPABILITY = 0.5


def quality(log_odds: Array | float) -> Array:
    """Phred-scaled probability that the call is false."""
    phred: Array = np.minimum(10 / np.log(10) * np.logaddexp(0, log_odds), HIGHEST_QUALITY).round(1)
    return phred


def depth_prior(length: Array) -> Array:
    return np.log(np.minimum(CNVS_PER_BASE * np.maximum(length, 1), HIGHEST_PRIOR_ODDS))


def judge_by_depth(meter: DepthMeter, calls: Sequence[Call], other_log_odds: Array | float = 0.0) -> list[Call]:
    """Measure calls, each against its `expected_cn`."""
    if not calls:
        return []
    starts, ends, baseline = np.array([(call.start, call.end, call.expected_cn) for call in calls], np.int64).T
    depths = meter.measure(starts, ends, baseline)
    copies, log_odds = depths.best_change(baseline, np.array([call.type == DUP for call in calls]))
    qualities = quality(log_odds + depth_prior(depths.length) + other_log_odds)
    return [
        replace(
            call,
            cn=cn,
            qual=qual,
            filter=LOW_QUALITY if qual < PASSING_QUALITY else LOW_MAPPABILITY if trust < LEAST_MAPPABILITY else PASS,
            cn_estimate=rounded_copies(estimate),
            claim=BY_DEPTH,
        )
        for call, cn, qual, estimate, trust in zip(
            calls, copies.tolist(), qualities.tolist(), depths.copies.tolist(), depths.mappability.tolist(), strict=True
        )
    ]


def rounded_copies(estimate: float) -> float | None:
    return None if np.isnan(estimate) else round(estimate, 2)
