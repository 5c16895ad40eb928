"""From the states of ERDS's HMM to calls."""

import logging
from collections.abc import Mapping
from dataclasses import dataclass, replace

import numpy as np

from cnvlet.shared.arrays import Array, runs
from cnvlet.shared.depth.likelihood import DepthMeter, best_edges
from cnvlet.shared.depth.profile import Profile
from cnvlet.shared.errors import InputError
from cnvlet.shared.formats.calls import BY_DEPTH, DEL, DUP, PASS, PILEUP, POSSIBLE_PAR, Call, CallSet
from cnvlet.shared.formats.inputs import display_name
from cnvlet.shared.formats.vcf_input import read_het_snvs
from cnvlet.shared.genome.contigs import match_names, side_contigs
from cnvlet.shared.parallel import map_contigs
from cnvlet.shared.segment.background import LargeEvent
from cnvlet.shared.segment.depth_calls import judge_by_depth, quality
from cnvlet.shared.segment.erds import ErdsModel
from cnvlet.shared.segment.sample_depth import SampleDepth

log = logging.getLogger(__name__)

# Segments of one type are joined across a break this small beside the shorter of them.
WIDEST_BREAK = 0.15
# Neighbours of different copy number stay apart only if each has this many reads per copy to show it.
READS_TO_STAND_APART = 300
# A return to the expected copies this large, beside a large event, means that there are two events.
SPLITS_LARGE_EVENT = 0.05
PAR_FROM_END = 0.1  # Of its own length.
EDGE_REACH = 50  # Bins.


@dataclass(frozen=True)
class Segment:
    first: int
    stop: int
    copies: int
    baseline: int
    log_odds: float = 0.0  # Known already only of a large event.

    @property
    def bins(self) -> int:
        return self.stop - self.first

    @property
    def type(self) -> str:
        return DUP if self.copies > self.baseline else DEL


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
    profile, large_events = depth.profile(contig)
    calls = [
        Call(contig, start, end, DUP, round(copies), 0.0, PILEUP, cn_estimate=round(copies, 2), claim=BY_DEPTH)
        for start, end, copies in profile.pileups
    ]
    if not len(profile):
        return calls
    states = model.copy_numbers(profile)
    segments = [
        Segment(first, stop, int(states[first]), int(profile.background[first]))
        for first, stop in runs(states.astype(np.int16) - profile.background)
        if states[first] != profile.background[first]
    ]
    dispersion = model.dispersion(profile)
    if depth.as_published:
        judged = judge_by_depth(DepthMeter(profile, depth.noise), _as_calls(profile, segments, dispersion))
        return [replace(call, filter=PASS) for call in judged]

    large, segments = _split_large_events(profile, large_events, _join(profile, segments))
    calls += judge_by_depth(DepthMeter(profile, depth.noise), _as_calls(profile, segments, dispersion))
    if large:
        plain = depth.plain_profile(contig)
        calls += [
            _judge_large(plain, depth, *both) for both in zip(_as_calls(plain, large, dispersion), large, strict=True)
        ]
    return _doubt_unknown_par(calls, profile, depth)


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


def _join(profile: Profile, segments: list[Segment]) -> list[Segment]:
    """Mend the breaks and the changes of level that noise makes inside one CNV."""
    joined: list[Segment] = []
    for segment in segments:
        while joined and _belong_together(profile, joined[-1], segment):
            before = joined.pop()
            segment = replace(max(before, segment, key=lambda part: part.bins), first=before.first, stop=segment.stop)
        joined.append(segment)
    return joined


def _belong_together(profile: Profile, left: Segment, right: Segment) -> bool:
    if (left.type, left.baseline) != (right.type, right.baseline):
        return False
    shorter = min(left, right, key=lambda part: part.bins)
    if right.first - left.stop > 5 * (left.bins + right.bins):
        return False
    if profile.weight[left.stop : right.first].sum() > WIDEST_BREAK * shorter.bins:
        return False
    part = slice(shorter.first, shorter.stop)
    # Levels are harder to tell apart the higher they are.
    needed = READS_TO_STAND_APART * max(left.copies, right.copies) ** 2 / max((left.copies - right.copies) ** 2, 1e-9)
    return bool(profile.weight[part] @ profile.per_copy[part] < needed)


def _split_large_events(
    profile: Profile, events: list[LargeEvent], segments: list[Segment]
) -> tuple[list[Segment], list[Segment]]:
    """The large events as segments, and the other segments, less those that only part two large ones."""
    large, dividers = [], set()
    for event in events:
        first = event.first
        breaks = [
            segment
            for segment in segments
            if event.first <= segment.first and segment.stop <= event.stop
            and segment.copies == profile.copies[segment.first]
            and segment.bins >= SPLITS_LARGE_EVENT * (event.stop - event.first)
        ]  # fmt: skip
        dividers.update(breaks)
        for stop, resume in [*((segment.first, segment.stop) for segment in breaks), (event.stop, event.stop)]:
            if stop > first:
                expected = int(np.median(profile.copies[first:stop]))
                large.append(Segment(first, stop, max(expected + event.change, 0), expected, event.log_odds))
            first = resume
    return large, [segment for segment in segments if segment not in dividers]


def _as_calls(profile: Profile, segments: list[Segment], dispersion: float) -> list[Call]:
    if not segments:
        return []
    first, stop, copies, baseline = np.array([(s.first, s.stop, s.copies, s.baseline) for s in segments]).T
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
        Call(profile.contig, s, e, segment.type, expected_cn=segment.baseline, start_ci=(a, b), end_ci=(c, d))
        for segment, (s, e, a, b, c, d) in zip(segments, places, strict=True)
    ]


def _judge_large(profile: Profile, depth: SampleDepth, call: Call, segment: Segment) -> Call:
    """Each window of a large event is evidence of its own, so even the small change of a mosaic can be certain."""
    # The PAR has a copy more than the rest of a male's X, and is left out of the estimate.
    is_own = profile.copies == segment.baseline
    (measured,) = judge_by_depth(DepthMeter(profile.where(is_own), depth.noise), [call], other_log_odds=np.inf)
    return replace(measured, qual=float(quality(segment.log_odds)))
