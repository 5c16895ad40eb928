"""From the states of ERDS's HMM to calls."""

import logging
from collections.abc import Mapping
from dataclasses import replace

import numpy as np

from cnvlet.shared.arrays import Array
from cnvlet.shared.depth.likelihood import DepthMeter, best_edges
from cnvlet.shared.depth.profile import Profile
from cnvlet.shared.errors import InputError
from cnvlet.shared.formats.calls import BY_DEPTH, DUP, LOW_QUALITY, PASS, PILEUP, POSSIBLE_PAR, Call, CallSet
from cnvlet.shared.formats.inputs import display_name
from cnvlet.shared.formats.vcf_input import read_het_snvs
from cnvlet.shared.genome.contigs import match_names, side_contigs
from cnvlet.shared.parallel import map_contigs
from cnvlet.shared.segment.depth_calls import PASSING_QUALITY, judge_by_depth, quality
from cnvlet.shared.segment.erds import ErdsModel
from cnvlet.shared.segment.events import Event, events_of_path, join, large_events, parted_at_gaps
from cnvlet.shared.segment.sample_depth import SampleDepth

log = logging.getLogger(__name__)

SHORTEST_NORMAL_STRETCH = 20_000  # That parts a large event in two.
PAR_FROM_END = 0.1  # Of its own length.
EDGE_REACH = 50  # Bins.


def call_erds(depth: SampleDepth, het_snvs: Mapping[str, Array], threads: int = 1) -> CallSet:
    model = ErdsModel(depth, het_snvs)
    found = map_contigs(lambda contig: _call_contig(depth, model, contig), depth.table.rows, threads)
    header = depth.table.header.derive("calls", caller="erds, as published" if depth.as_published else "erds")
    return CallSet(header, [replace(call, sample=header.sample) for calls in found for call in calls]).in_genome_order()


def load_snvs(path: str, sample: str, contigs: Mapping[str, int], contigs_source: str) -> dict[str, Array]:
    """The positions of a sample's heterozygous SNVs, on contigs named as in `contigs`."""
    positions, lengths = read_het_snvs(path, sample)
    if not positions:
        log.warning("%s has no passing heterozygous SNVs", display_name(path))
    names = match_names(positions, display_name(path), contigs, contigs_source)
    side = side_contigs(contigs)
    for theirs, ours in names.items():
        length = contigs[ours]
        if ours not in side and (positions[theirs][-1] >= length or lengths.get(theirs, length) != length):
            raise InputError(
                f"{display_name(path)}: its contig {theirs} is not {length:,} bp long, as in {contigs_source}. "
                "Give SNVs called on the same reference."
            )
    return {ours: positions[theirs] for theirs, ours in names.items()}


def _call_contig(depth: SampleDepth, model: ErdsModel, contig: str) -> list[Call]:
    profile, levels = depth.profile(contig)
    calls = [
        Call(contig, start, end, DUP, round(copies), 0.0, PILEUP, cn_estimate=round(copies, 2), claim=BY_DEPTH)
        for start, end, copies in profile.pileups
    ]
    if not len(profile):
        return calls
    events = events_of_path(profile, model.copy_numbers(profile))
    meter, dispersion = DepthMeter(profile, depth.noise), model.dispersion(profile)
    if depth.as_published:
        return [replace(call, filter=PASS) for call in judge_by_depth(meter, _as_calls(profile, events, dispersion))]

    events = [part for event in join(profile, events) for part in parted_at_gaps(profile, event)]
    small = dict(zip(events, judge_by_depth(meter, _as_calls(profile, events, dispersion)), strict=True))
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
            _judge_large(plain, depth, *both) for both in zip(_as_calls(plain, large, dispersion), large, strict=True)
        ]
    return _doubt_unknown_par([*calls, *small.values()], profile, depth)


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


def _as_calls(profile: Profile, events: list[Event], dispersion: float) -> list[Call]:
    if not events:
        return []
    first, stop, copies, baseline = np.array([(s.first, s.stop, s.copies, s.baseline) for s in events]).T
    inward = np.minimum((stop - first - 1) // 2, EDGE_REACH)
    outward = np.minimum(stop - first + 2, EDGE_REACH)
    _, start_low, start_high = best_edges(
        profile, first, np.column_stack([outward, inward]), baseline, copies, dispersion
    ).T
    _, end_low, end_high = best_edges(profile, stop, np.column_stack([inward, outward]), copies, baseline, dispersion).T
    starts, ends = profile.start.astype(np.int64), profile.end.astype(np.int64)
    start, end = starts[first], ends[stop - 1]
    # An edge lies somewhere inside a bin, so each interval reaches half a bin further.
    half = (ends[first] - start) // 2
    start_ci = np.minimum(starts[start_low] - start, 0) - half, np.maximum(starts[start_high] - start, 0) + half
    end_ci = np.minimum(ends[end_low - 1] - end, 0) - half, np.maximum(ends[end_high - 1] - end, 0) + half
    places = np.column_stack([start, end, *start_ci, *end_ci]).tolist()
    return [
        Call(profile.contig, s, e, event.type, expected_cn=event.baseline, start_ci=(a, b), end_ci=(c, d))
        for event, (s, e, a, b, c, d) in zip(events, places, strict=True)
    ]


def _judge_large(profile: Profile, depth: SampleDepth, call: Call, event: Event) -> Call:
    """Each window of a large event is evidence of its own, so even the small change of a mosaic can be certain."""
    if event.is_aneuploidy:  # The PAR has a copy more than the rest of a male's X, and is left out of the estimate.
        profile = profile.where(profile.copies == event.baseline)
    (measured,) = judge_by_depth(DepthMeter(profile, depth.noise), [call], other_log_odds=np.inf)
    qual = float(quality(event.log_odds or 0))
    return replace(measured, qual=qual, filter=measured.filter if qual >= PASSING_QUALITY else LOW_QUALITY)
