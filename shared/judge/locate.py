"""What one sample shows at given sites: the junction, the stacks of clips and the depth.

Another caller's breakpoints may be well off. Each site is first moved to where the reads say that it lies, so that
what is measured there does not depend on who proposed it.
"""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from cnvlet.shared.arrays import Array, divide, within
from cnvlet.shared.depth.likelihood import DepthMeter, Depths
from cnvlet.shared.formats.bed import merge_intervals
from cnvlet.shared.formats.calls import DUP, Call
from cnvlet.shared.formats.header import Header
from cnvlet.shared.formats.table import Table
from cnvlet.shared.genome.overlaps import LEAST_RECIPROCAL_OVERLAP, starts_and_ends
from cnvlet.shared.groups import group_best
from cnvlet.shared.junctions.find import JUNCTION, find_junctions
from cnvlet.shared.junctions.judge import FLANK, Coverage, baseline_copies, spans, support_log_odds
from cnvlet.shared.junctions.stacks import Stacks, stack_clips
from cnvlet.shared.reads.rows import load_rows
from cnvlet.shared.segment.sample_depth import SampleDepth

WINDOW = 150  # The paper's, to either side of a breakpoint.
TOLERANCE = WINDOW + 20
WIDEST_DOUBT = 400
MOST_JUNCTIONS_PER_END = 200
FEWEST_IN_STACK, FEWEST_TO_MOVE = 2, 3
# A junction further off than the tolerance is the site's only if depth is nearly as telling there.
DEPTH_ODDS_TO_SPARE = 3.0
FLANK_IS_NORMAL_WITHIN = 0.6  # Copies.
WAVE_DOUBT = 0.5  # The flanks are believed as if this share more reads had shown no wave.


@dataclass(frozen=True)
class SampleTables:
    depth: SampleDepth
    evidence: Table

    @cached_property
    def bundled_evidence(self) -> Table:
        return self.depth.bundles.table(self.evidence)

    @property
    def header(self) -> Header:
        return self.depth.table.header

    @property
    def coverage(self) -> Coverage:
        return Coverage.of(self.evidence.header, self.header.facts["expected_copies"]["ploidy"])


@dataclass(frozen=True)
class Located:
    """Arrays with a value for each site; those of the two ends are [end, site]."""

    ends: Array
    is_gain: Array
    junctions: Array  # Without support where there is none.
    stack_weights: Array  # Of the stack at each end that faces as the site's type demands.
    stacks: tuple[Stacks, Stacks]
    meter: DepthMeter
    baseline: Array
    usual: Array  # The copies expected without any CNV.
    is_exact: Array  # Another sample's junction gave its ends, and this one has none there.
    wave: Array  # Observed over expected depth in the neighbourhood.
    coverage: Coverage

    @property
    def sign(self) -> Array:
        return np.where(self.is_gain, 1, -1)

    @property
    def length(self) -> Array:
        length: Array = self.ends[1] - self.ends[0]
        return length

    def measure(self, starts: Array, ends: Array) -> Depths:
        depths = self.meter.measure(starts, ends, self.baseline * self.wave)
        return replace(depths, per_copy=depths.per_copy * self.wave)


def surroundings(ends: Array) -> list[tuple[int, int]]:
    """Where the abnormal reads that tell of the sites stop."""
    reach = FLANK // 2 + np.minimum(ends[1] - ends[0], FLANK) // 2
    return merge_intervals(zip((ends - reach).ravel().tolist(), (ends + reach).ravel().tolist(), strict=True))


def flank_distance(length: Array) -> Array:
    """Without a junction, an event may go on for a while past its stated ends."""
    return length // 10


def locate(sample: SampleTables, contig: str, sites: Sequence[Call], is_claimed: Array) -> Located | None:
    """The sites are as `SampleDepth.gather` gives them. None if depth is not assessed on the contig.

    `is_claimed`: a caller has seen the site in this sample.
    """
    profile = sample.depth.plain_profile(contig)
    if not len(profile):
        return None
    meter, coverage = DepthMeter(profile, sample.depth.noise), sample.coverage
    given, is_gain = np.stack(starts_and_ends(sites)), np.array([site.type == DUP for site in sites])
    rows = load_rows(sample.bundled_evidence, contig, profile.piled, surroundings(given))
    stacks = stack_clips(rows.clips)
    is_exact = ~is_claimed & [site.is_precise for site in sites]
    found = find_junctions(rows, *stacks, fewest_pairs=2)
    junctions = _junction_of_each(found, given, is_gain, is_exact, meter, coverage)
    has_junction = junctions["support"] > 0
    ends = np.where(has_junction, spans(junctions)[:2], given)
    doubt = np.array([[max(map(abs, own or (0, 0))) for own in (site.start_ci, site.end_ci)] for site in sites]).T
    reach = np.where(junctions["is_precise"], junctions["homology"] + 5, TOLERANCE + np.minimum(doubt, WIDEST_DOUBT))
    ends, stack_weights = _at_stacks(ends, is_gain, reach, stacks, may_move=~has_junction)

    beyond = flank_distance(ends[1] - ends[0]) * ~has_junction
    baseline = baseline_copies(meter, ends[0] - beyond, ends[1] + beyond)
    # A caller's piece of a longer CNV is no false call, though the depth beside it is the same.
    expected = profile.copies[profile.bin_at(ends.mean(axis=0))].astype(np.int64)
    baseline = np.where(is_claimed & ~has_junction & ((baseline > expected) == is_gain), expected, baseline)
    stated = np.array([site.expected_cn if site.is_measured else -1 for site in sites], np.int64)
    baseline = np.where(is_claimed & (stated >= 0), stated, baseline)
    wave = _wave(meter, ends[0] - beyond, ends[1] + beyond, baseline)
    return Located(
        ends,
        is_gain,
        junctions,
        stack_weights,
        stacks,
        meter,
        baseline,
        expected,
        is_exact & ~has_junction,
        wave,
        coverage,
    )


def _junction_of_each(
    found: Array, given: Array, is_gain: Array, is_exact: Array, meter: DepthMeter, coverage: Coverage
) -> Array:
    *found_ends, found_is_gain = spans(found)
    tried = []
    for own, theirs in zip(given, found_ends, strict=True):
        order = np.argsort(theirs, kind="stable")
        reach = np.clip(given[1] - given[0], TOLERANCE + WIDEST_DOUBT, FLANK // 2)
        site, place = within(theirs[order], own - reach, own + reach, MOST_JUNCTIONS_PER_END)
        tried.append(np.stack([site, order[place]]))
    site, number = np.concatenate(tried, axis=1)
    site, number = (own[is_gain[site] == found_is_gain[number]] for own in (site, number))
    junction, ours, theirs = found[number], given[:, site], np.stack(found_ends)[:, number]

    offset = np.abs(ours - theirs).max(axis=0)
    doubt = np.abs(np.hstack([junction["plus_ci"], junction["minus_ci"]])).max(axis=1)
    is_near = offset <= TOLERANCE + np.minimum(doubt, WIDEST_DOUBT)
    shared = np.minimum(ours[1], theirs[1]) - np.maximum(ours[0], theirs[0])
    is_alike = shared >= LEAST_RECIPROCAL_OVERLAP * np.maximum(ours[1] - ours[0], theirs[1] - theirs[0])
    expected = meter.profile.copies[meter.profile.bin_at(ours.mean(axis=0))].astype(np.int64)
    before, after = (
        meter.measure(own[0], own[1], expected).best_change(expected, is_gain[site])[1] for own in (ours, theirs)
    )
    is_alike &= ~is_exact[site] & (support_log_odds(junction, coverage) > 0) & (after >= before - DEPTH_ODDS_TO_SPARE)

    fits = np.flatnonzero((is_near | is_alike) & (junction["support"] > 0))
    best = fits[group_best(site[fits], (junction["support"] / (1 + offset / WINDOW))[fits])]
    chosen = np.zeros(given.shape[1], JUNCTION)
    chosen[site[best]] = junction[best]
    return chosen


def _at_stacks(
    ends: Array, is_gain: Array, reach: Array, stacks: tuple[Stacks, Stacks], may_move: Array
) -> tuple[Array, Array]:
    moved, weights = ends.copy(), np.zeros(ends.shape)
    for is_minus, own in enumerate(stacks):
        # A deletion's reads align before its start and after its end; a duplication's, between them.
        side, site = (is_gain != is_minus).astype(np.int64), np.arange(len(is_gain))
        at, around = ends[side, site], np.broadcast_to(reach, ends.shape)[side, site]
        stack = own.strongest(at - around, at + around, FEWEST_IN_STACK)
        side, site, stack = side[stack >= 0], site[stack >= 0], stack[stack >= 0]
        weights[side, site] = own.weight[stack]
        is_firm = may_move[site] & (own.weight[stack] >= FEWEST_TO_MOVE)
        moved[side[is_firm], site[is_firm]] = own.position[stack[is_firm]]
    return np.where(2 * (moved[1] - moved[0]) >= ends[1] - ends[0], moved, ends), weights


def _wave(meter: DepthMeter, starts: Array, ends: Array, baseline: Array) -> Array:
    observed = expected = np.zeros(len(starts))
    for flank in (meter.measure(starts - FLANK, starts, baseline), meter.measure(ends, ends + FLANK, baseline)):
        is_normal = np.abs(flank.copies - baseline) <= FLANK_IS_NORMAL_WITHIN
        observed, expected = observed + flank.reads * is_normal, expected + flank.per_copy * baseline * is_normal
    # The flanks say little about the middle of an event much longer than they are.
    doubt = WAVE_DOUBT + (ends - starts) / (4 * FLANK)
    return 1 + divide(observed - expected, expected * (1 + doubt) + 200)
