"""From the states of ERDS's HMM to calls."""

from collections.abc import Mapping
from dataclasses import replace

import numpy as np

from cnvlet.shared.arrays import Array
from cnvlet.shared.depth.likelihood import SHORTEST_MOSAIC, DepthMeter
from cnvlet.shared.depth.profile import Profile
from cnvlet.shared.formats.calls import BY_DEPTH, DUP, LARGE, LOW_QUALITY, PASS, PILEUP, POSSIBLE_PAR, Call, CallSet
from cnvlet.shared.parallel import map_contigs
from cnvlet.shared.segment.depth_calls import PASSING_QUALITY, judge_by_depth, quality
from cnvlet.shared.segment.erds import ErdsModel
from cnvlet.shared.segment.events import Event, as_calls, events_of_path, join, large_events, parted_at_gaps
from cnvlet.shared.segment.sample_depth import SampleDepth

SHORTEST_NORMAL_STRETCH = 20_000  # That parts a large event in two.
PAR_FROM_END = 0.1  # Of its own length.


def call_erds(depth: SampleDepth, het_snvs: Mapping[str, Array], threads: int = 1) -> CallSet:
    model = ErdsModel(depth, depth.bundles.arrays(het_snvs, positions=1))
    found = map_contigs(lambda contig: _call_contig(depth, model, contig), depth.bundled.rows, threads)
    header = depth.table.header.derive("calls", caller="erds, as published" if depth.as_published else "erds")
    calls = depth.bundles.calls_apart(replace(call, sample=header.sample) for own in found for call in own)
    return CallSet(header, calls).in_genome_order()


def _call_contig(depth: SampleDepth, model: ErdsModel, contig: str) -> list[Call]:
    profile, levels = depth.profile(contig)
    calls = [
        Call(contig, start, end, DUP, round(copies), 0.0, PILEUP, cn_estimate=round(copies, 2), claim=BY_DEPTH)
        for start, end, copies in profile.pileups
    ]
    if not len(profile):
        return calls
    events = events_of_path(profile, model.copy_numbers(profile))
    meter, dispersion = DepthMeter(profile, depth.noise), depth.dispersion(profile)
    if depth.as_published:
        return [replace(call, filter=PASS) for call in judge_by_depth(meter, as_calls(profile, events, dispersion))]

    events = [part for event in join(profile, events) for part in parted_at_gaps(profile, event)]
    small = dict(zip(events, judge_by_depth(meter, as_calls(profile, events, dispersion)), strict=True))
    normal_stretches = [
        event
        for event, call in small.items()
        if call.filter == PASS and call.cn == profile.copies[event.first] and call.size >= SHORTEST_NORMAL_STRETCH
    ]
    large = large_events(profile, levels, normal_stretches)
    if large:
        if not large[0].is_aneuploidy:
            small = {event: call for event, call in small.items() if event not in normal_stretches}
        large = [part for event in large for part in parted_at_gaps(profile, event)]
        plain = depth.plain_profile(contig)
        calls += [
            _judge_large(plain, depth, *both) for both in zip(as_calls(plain, large, dispersion), large, strict=True)
        ]
    return _doubt_unknown_par([*calls, *map(_marked_if_large, small.values())], profile, depth)


def _marked_if_large(call: Call) -> Call:
    return replace(call, extra={LARGE: "yes"}) if call.size >= SHORTEST_MOSAIC else call


def _doubt_unknown_par(calls: list[Call], profile: Profile, depth: SampleDepth) -> list[Call]:
    """In an XY sample, a PAR that nobody named cannot be told from a duplication of the end of X."""
    facts = depth.table.header.facts
    if profile.contig != facts["sex"]["x"] or facts["expected_copies"]["par_source"]:
        return calls
    first, last = int(profile.start[0]), int(profile.end[-1])

    def could_be_par(call: Call) -> bool:
        is_at_end = min(call.start - first, last - call.end) <= PAR_FROM_END * call.size
        return (call.cn, call.expected_cn) == (2, 1) and is_at_end and call.size < (last - first) / 2

    return [replace(call, filter=POSSIBLE_PAR) if could_be_par(call) else call for call in calls]


def _judge_large(profile: Profile, depth: SampleDepth, call: Call, event: Event) -> Call:
    """Each window of a large event is evidence of its own, so even the small change of a mosaic can be certain."""
    if event.is_aneuploidy:  # The PAR has a copy more than the rest of a male's X, and is left out of the estimate.
        profile = profile.where(profile.copies == event.baseline)
    (measured,) = judge_by_depth(DepthMeter(profile, depth.noise), [call], other_log_odds=np.inf)
    qual = float(quality(event.log_odds or 0))
    verdict = measured.filter if qual >= PASSING_QUALITY else LOW_QUALITY
    return _marked_if_large(replace(measured, qual=qual, filter=verdict))
