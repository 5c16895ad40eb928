"""Weighing junctions against depth.

Inversions, inserted repeats and dispersed copies make real junctions where no copy is lost or gained. So however
well a junction is supported, it earns only limited odds, the lower the longer it is, and depth decides the rest.
"""

from dataclasses import dataclass

import numpy as np

from cnvlet.shared.arrays import Array
from cnvlet.shared.depth.likelihood import DepthMeter
from cnvlet.shared.depth.profile import Profile
from cnvlet.shared.formats.header import Header
from cnvlet.shared.segment.depth_calls import mosaic_fractions

UNSUPPORTED_LOG_ODDS = -11.0
WELL_SUPPORTED_LOG_ODDS = 4.0  # Reached at this share of the support that one copy should give:
WELL_SUPPORTED_SHARE = 0.25
FEWEST_FOR_WELL_SUPPORTED = 2.6
MOST_LOG_ODDS = 7.5  # Up to this length, and one less for each e-fold beyond:
SHORT = 200
SHORTEST_ANCHOR = 12

FLANK = 3000
SURE_LOG_ODDS = 3.0
# A stretch inside a real CNV rarely looks this much more like the baseline than like the CNV.
CONTRADICTED_LOG_ODDS = -3.5
LONGEST_GENOTYPED_BY_READS = 600


@dataclass(frozen=True)
class Coverage:
    """What one copy of a junction should show."""

    crossing_reads: float
    fragments: float
    read_length: int

    @classmethod
    def of(cls, header: Header, ploidy: int) -> Coverage:
        read_length, fragment_length = header.typical_lengths()
        reads_per_base = header.facts["reads_per_base"] / ploidy
        crossing = reads_per_base * max(read_length - 2 * SHORTEST_ANCHOR, 1)
        straddling = reads_per_base / 2 * (fragment_length - 4 * SHORTEST_ANCHOR) if header.mate_distance else 0
        return cls(crossing, max(crossing, straddling), read_length)


@dataclass(frozen=True)
class Verdicts:
    log_odds: Array
    copies: Array
    estimate: Array
    baseline: Array
    depth_log_odds: Array
    mosaic_fraction: Array


def spans(junctions: Array) -> tuple[Array, Array, Array]:
    """Start, end, and whether it is a gain."""
    plus, minus = junctions["plus"], junctions["minus"]
    return np.minimum(plus, minus), np.maximum(plus, minus), plus > minus


def expected_support(length: Array, coverage: Coverage) -> Array:
    """Of one copy. Pairs do not show a short event."""
    return np.asarray(np.interp(length, [SHORT, 3 * SHORT], [coverage.crossing_reads, coverage.fragments]))


def support_log_odds(junctions: Array, coverage: Coverage) -> Array:
    length = np.abs(junctions["minus"] - junctions["plus"])
    needed = np.maximum(WELL_SUPPORTED_SHARE * expected_support(length, coverage), FEWEST_FOR_WELL_SUPPORTED)
    log_odds: Array = (
        UNSUPPORTED_LOG_ODDS + (WELL_SUPPORTED_LOG_ODDS - UNSUPPORTED_LOG_ODDS) * junctions["support"] / needed
    )
    return log_odds


def most_log_odds(length: Array) -> Array:
    return np.asarray(MOST_LOG_ODDS - np.log(np.maximum(length / SHORT, 1)))


def judge_junctions(junctions: Array, meter: DepthMeter, coverage: Coverage) -> Verdicts:
    starts, ends, is_gain = spans(junctions)
    length = ends - starts
    baseline = baseline_copies(meter, starts, ends)
    depths = meter.measure(starts, ends, baseline)
    copies, depth_log_odds = depths.best_change(baseline, is_gain, _favour_two_copies(junctions, coverage))
    log_odds = np.minimum(support_log_odds(junctions, coverage), most_log_odds(length)) + depth_log_odds
    log_odds[is_contradicted(meter, starts, ends, baseline, copies)] = -np.inf
    # Across the edge of a PAR one junction gives two copy numbers, which are left to depth.
    first, last = (meter.profile.copies[meter.profile.bin_at(at)] for at in (starts + FLANK, ends - FLANK))
    log_odds[(first != last) & (length > 2 * FLANK)] = -np.inf
    return Verdicts(log_odds, copies, depths.copies, baseline, depth_log_odds, mosaic_fractions(depths, baseline))


def background_copies(profile: Profile, starts: Array, ends: Array) -> Array:
    """The copies of a megabase event or an aneuploidy around each interval, or else the expected ones."""
    flank = np.maximum((ends - starts) // 20, FLANK)
    before, middle, after = (profile.bin_at(at) for at in (starts - flank, (starts + ends) // 2, ends + flank))
    left, right = (profile.background[at].astype(np.int64) - profile.copies[at] for at in (before, after))
    return np.asarray(np.maximum(profile.copies[middle] + np.where(np.abs(left) < np.abs(right), left, right), 0))


def baseline_copies(meter: DepthMeter, starts: Array, ends: Array) -> Array:
    """The copies that each junction departs from: those of a CNV on both its sides, or else the background's."""
    baseline = background_copies(meter.profile, starts, ends)
    # A CNV that merely touches a long interval does not enclose it.
    flank = np.maximum((ends - starts) // 5, FLANK)
    left = meter.measure(starts - flank, starts, baseline)
    is_gain = left.copies > baseline
    left_copies, left_odds = left.best_change(baseline, is_gain)
    right_copies, right_odds = meter.measure(ends, ends + flank, baseline).best_change(baseline, is_gain)
    is_enclosed = (np.minimum(left_odds, right_odds) > 0) & (left_odds + right_odds > 2 * SURE_LOG_ODDS + 3)
    nearer = np.where(is_gain, np.minimum(left_copies, right_copies), np.maximum(left_copies, right_copies))
    return np.where(is_enclosed, nearer, baseline)


def is_contradicted(meter: DepthMeter, starts: Array, ends: Array, baseline: Array, copies: Array) -> Array:
    """Whether an end of the interval has ordinary depth, as when a junction merely spans a real CNV."""
    contradicted = np.zeros(len(starts), bool)
    for reach in (np.minimum((ends - starts) // 2, FLANK), (ends - starts) // 3):
        for first, stop in ((starts, starts + reach), (ends - reach, ends)):
            depths = meter.measure(first, stop, baseline)
            one_step = np.maximum(baseline + np.sign(copies - baseline), 0)
            changed = np.maximum(depths.log_likelihood(copies), depths.log_likelihood(one_step))
            contradicted |= changed - depths.log_likelihood(baseline) < CONTRADICTED_LOG_ODDS
    return contradicted


def _favour_two_copies(junctions: Array, coverage: Coverage) -> Array:
    """A short event spans too few reads for depth to count its copies, but twice as many reads cross two."""
    starts, ends, _ = spans(junctions)
    crossing = junctions["splits"] + junctions["clips"]
    expected = coverage.crossing_reads * (1 - junctions["homology"] / coverage.read_length).clip(0.2, 1)
    is_telling = junctions["is_precise"] & (ends - starts <= LONGEST_GENOTYPED_BY_READS)
    # Halved, since aligners differ in how many of these reads they clip.
    return np.where(is_telling, (crossing * np.log(2) - expected) / 2, 0)
