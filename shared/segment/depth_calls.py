"""Calls that rest on depth: their copy number, quality and verdict."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import pairwise

import numpy as np

from cnvlet.shared.arrays import Array
from cnvlet.shared.depth.likelihood import DepthMeter, Depths
from cnvlet.shared.formats.calls import BY_DEPTH, DUP, LOW_MAPPABILITY, LOW_QUALITY, PASS, SPIKE, Call

PASSING_QUALITY = 10
HIGHEST_QUALITY = 99
# Prior odds that a given stretch is a CNV which only depth shows: about one for each ten million bases.
CNVS_PER_BASE = 1e-7
HIGHEST_PRIOR_ODDS = 0.5
LEAST_MAPPABILITY = 0.5
LEAST_MAPPABILITY_OF_GAIN = 0.85  # Unless it has this many well-mapped bases:
LONG_AND_MAPPABLE = 150_000
MAPPABILITY_MARGIN = 0.1
CLEARS_A_GAIN = 5.0  # Log odds from other evidence, such as clips at both ends.
LONGEST_SPIKE = 10_000
LEAST_RISE = 0.3
MOSAIC_SDS = 3.5
MOST_MOSAIC = 0.85


def phred(doubt: Array | float, decimals: int = 1) -> Array:
    scaled = -10 * np.log10(np.clip(np.asarray(doubt, np.float64), 1e-30, 1))
    return np.asarray(np.minimum(scaled, HIGHEST_QUALITY).round(decimals) + 0.0)


def quality(log_odds: Array | float) -> Array:
    """Phred-scaled probability that the call is false."""
    return phred(np.exp(-np.logaddexp(0, log_odds)))


def depth_prior(length: Array) -> Array:
    return np.log(np.minimum(CNVS_PER_BASE * np.maximum(length, 1), HIGHEST_PRIOR_ODDS))


def judge_by_depth(meter: DepthMeter, calls: Sequence[Call], other_log_odds: Array | float = 0.0) -> list[Call]:
    """Measure calls, each against its `expected_cn`."""
    if not calls:
        return []
    starts, ends, baseline = np.array([(call.start, call.end, call.expected_cn) for call in calls], np.int64).T
    is_gain = np.array([call.type == DUP for call in calls])
    depths = meter.measure(starts, ends, baseline)
    copies, log_odds = depths.best_change(baseline, is_gain)
    qualities = quality(log_odds + depth_prior(depths.length) + other_log_odds)
    # Repeats that the reference has too few copies of make many false gains, and few false losses.
    is_doubted = is_gain & (other_log_odds < CLEARS_A_GAIN)
    is_short = depths.mappability * depths.length < LONG_AND_MAPPABLE
    least_for_gain = min(LEAST_MAPPABILITY_OF_GAIN, meter.noise.usual_mappability - MAPPABILITY_MARGIN)
    verdicts = np.select(
        [
            qualities < PASSING_QUALITY,
            depths.mappability < np.where(is_doubted & is_short, least_for_gain, LEAST_MAPPABILITY),
            is_doubted & _is_spike(meter, starts, ends, baseline),
        ],
        [LOW_QUALITY, LOW_MAPPABILITY, SPIKE],
        PASS,
    )
    columns = copies, qualities, verdicts, depths.copies, mosaic_fractions(depths, baseline)
    return [
        replace(call, cn=cn, qual=qual, filter=verdict, cn_estimate=rounded_copies(estimate), claim=BY_DEPTH,
                mosaic_fraction=rounded_copies(fraction))
        for call, cn, qual, verdict, estimate, fraction in zip(calls, *(c.tolist() for c in columns), strict=True)
    ]  # fmt: skip


def mosaic_fractions(depths: Depths, baseline: Array) -> Array:
    """The share of cells with one copy changed, where depth lies well short of a whole copy; elsewhere NaN."""
    change = np.abs(depths.copies - baseline)
    variance = depths.noise.dispersion(depths.length, depths.reads) * np.maximum(depths.reads, 1)
    is_short_of_one = (1 - change) * depths.per_copy > MOSAIC_SDS * np.sqrt(variance)
    return np.where(is_short_of_one & (change <= MOST_MOSAIC), change, np.nan)


def _is_spike(meter: DepthMeter, starts: Array, ends: Array, baseline: Array) -> Array:
    """Whether a gain rests on a bin or two, or on half of its length or less."""
    bins = meter.profile.bin_at(ends - 1) - meter.profile.bin_at(starts) + 1
    edges = starts + np.outer(np.arange(5), ends - starts) // 4
    level_quarters = sum(meter.measure(a, b, baseline).copies < baseline + LEAST_RISE for a, b in pairwise(edges))
    is_spike: Array = (bins < np.where(ends - starts < LONGEST_SPIKE, 4, 2)) | (level_quarters >= 2)
    return is_spike


def rounded_copies(estimate: float) -> float | None:
    return None if np.isnan(estimate) else round(estimate, 2)
