"""ERDS's absolute copy number: depth summed over each set of regions that reads cannot tell apart."""

import logging
from dataclasses import dataclass, replace
from typing import BinaryIO

import numpy as np

from cnvlet.shared.arrays import divide
from cnvlet.shared.depth.likelihood import DepthMeter
from cnvlet.shared.depth.profile import Profile
from cnvlet.shared.formats.calls import DEL, DUP, PASS, Call, CallSet
from cnvlet.shared.formats.sheet_output import write_sheet
from cnvlet.shared.genome.contigs import is_alternate
from cnvlet.shared.genome.genome_map import Member
from cnvlet.shared.genome.overlaps import CallIndex
from cnvlet.shared.segment.bic import SCALES, Penalty, merge_bins, polish
from cnvlet.shared.segment.depth_calls import judge_by_depth
from cnvlet.shared.segment.events import Event, as_calls, join
from cnvlet.shared.segment.sample_depth import SampleDepth

log = logging.getLogger(__name__)

SHORTEST_CELL = 250
PENALTY = 15.0
LOG_ODDS_OF_PARALOG = 3.0  # Duplicated sequence varies in copy number far more often than unique sequence.
MOSTLY = 0.8
MOST_COPIES = 200


@dataclass(frozen=True)
class SetCopies:
    number: int
    members: list[Member]
    expected: int
    estimate: float


def sum_paralogs(calls: CallSet, depth: SampleDepth, sets: list[list[Member]]) -> tuple[CallSet, list[SetCopies]]:
    """Calls within a set give way to the set's own, which is repeated for each member."""
    facts = depth.table.header.facts
    if sets and (facts.get("unique_reads") or facts.get("min_mapq") or facts.get("from_matrix")):
        log.warning("paralog sets are not summed, since these counts may lack the reads of low mapping quality")
        return calls, []
    by_contig: dict[str, CallIndex] = {}
    for call in calls.calls:
        by_contig.setdefault(call.chrom, CallIndex()).add(call)

    def overlapping(member: Member) -> list[Call]:
        index = by_contig.get(member.contig, CallIndex())
        spans = [Call(member.contig, member.start, member.end, kind) for kind in (DEL, DUP)]
        return [call for span in spans for call in index.overlapping(span)]

    totals, added = [], []
    replaced: set[int] = set()
    for number, members in enumerate(sets, 1):
        near = [overlapping(member) for member in members]
        inside = [
            [call for call in own if _share(call, member) >= MOSTLY * call.size]
            for member, own in zip(members, near, strict=True)
        ]
        # A longer call has told the copies of a member that it covers.
        known = [
            next(
                (
                    c.cn
                    for c in own
                    if c.filter == PASS and c not in within and _share(c, m) >= MOSTLY * (m.end - m.start)
                ),
                None,
            )
            for m, own, within in zip(members, near, inside, strict=True)
        ]
        if profile := _folded(depth, members, known):
            replaced.update(id(call) for own in inside for call in own)
            totals.append(
                SetCopies(number, members, int(profile.copies[0]), profile.count.sum() / profile.per_copy.sum())
            )
            added += [
                replace(_on_member(call, members[0], member), paralog_set=number, sample=calls.header.sample)
                for call in _calls_on(profile, depth)
                for member in members
            ]
    kept = [call for call in calls.calls if id(call) not in replaced]
    return CallSet(calls.header, kept + added).in_genome_order(), totals


def write_set_copies(totals: list[SetCopies], stream: BinaryIO) -> None:
    rows = (
        (*member[:3], own.number, own.expected, round(own.estimate), round(float(own.estimate), 2))
        for own in totals
        for member in own.members
    )
    write_sheet(("chrom", "start", "end", "paralog_set", "expected_cn", "cn", "cn_estimate"), rows, stream)


def _share(call: Call, member: Member) -> int:
    return min(call.end, member.end) - max(call.start, member.start)


def _folded(depth: SampleDepth, members: list[Member], known: list[int | None]) -> Profile | None:
    """The members' reads laid over each other, at the first member's positions. None if any of them was not read."""
    table, first = depth.table, members[0]
    cells = max((first.end - first.start) // max(SHORTEST_CELL, depth.bin_size), 1)
    reads, per_copy, assessed, copies = np.zeros(cells), np.zeros(cells), np.zeros(cells), 0
    for member, called in zip(members, known, strict=True):
        if (
            member.contig in table.header.facts["contigs_without_reads"]
            and member.contig == table.header.facts["sex"]["y"]
        ):
            continue
        start, end, count, own_copies, expected = table.read_between(
            member.contig, member.start - depth.bin_size, member.end, "start", "end", "count", "copies", "expected"
        )
        if (end - start).sum() < member.end - member.start or member.contig in table.header.facts[
            "contigs_partly_read"
        ]:
            return None
        step = -1 if member.is_reversed != first.is_reversed else 1
        edges, bounds = np.linspace(member.start, member.end, cells + 1), np.append(start[0], end)
        share = (end - start) * (expected > 0) / (edges[1] - edges[0])
        for total, values in ((reads, count), (per_copy, divide(expected, own_copies)), (assessed, share)):
            total += np.diff(np.interp(edges, bounds, np.append(0, np.cumsum(values, dtype=float))))[::step]
        usual = int(np.median(own_copies))
        if member.contig in table.header.facts["contigs_skipped"] and not is_alternate(member.contig):
            usual = table.header.facts["expected_copies"]["ploidy"]
        copies += usual if called is None else called
    kept = np.flatnonzero(assessed > 0.5)
    if not 0 < copies <= MOST_COPIES or not len(kept):
        return None
    bounds = np.linspace(first.start, first.end, cells + 1).astype(np.uint32)
    count, rate, weight = (
        values[kept].astype(np.float32) for values in (reads, divide(per_copy, assessed), np.ones(cells))
    )
    summed = np.full(len(kept), copies, np.uint8)
    return Profile(first.contig, bounds[kept], bounds[kept + 1], count, rate, weight, summed, summed, [])


def _calls_on(profile: Profile, depth: SampleDepth) -> list[Call]:
    observed, expected = profile.count[:, None], (profile.per_copy * profile.copies)[:, None]
    dispersion, usual = depth.dispersion(profile), int(profile.copies[0])
    penalty = Penalty(PENALTY, np.full((1, SCALES), dispersion / 2))
    firsts = polish(observed, expected, penalty, merge_bins(observed, expected, penalty))
    copies = np.rint(np.add.reduceat(profile.count, firsts) / np.add.reduceat(profile.per_copy, firsts)).astype(int)
    spans = zip(firsts.tolist(), [*firsts[1:].tolist(), len(profile)], copies.tolist(), strict=True)
    events = join(profile, [Event(first, stop, own, usual) for first, stop, own in spans if own != usual])
    calls = judge_by_depth(DepthMeter(profile, depth.noise), as_calls(profile, events, dispersion), LOG_ODDS_OF_PARALOG)
    return [replace(call, mosaic_fraction=None) for call in calls]


def _on_member(call: Call, first: Member, member: Member) -> Call:
    ends = (member.end, member.start) if member.is_reversed != first.is_reversed else (member.start, member.end)
    start, end = sorted(np.interp((call.start, call.end), (first.start, first.end), ends).round().astype(int).tolist())
    doubt = max(abs(offset) for offsets in (call.start_ci, call.end_ci) for offset in offsets or (0,))
    return replace(
        call,
        chrom=member.contig,
        start=start,
        end=max(end, start + 1),
        start_ci=(-doubt, doubt),
        end_ci=(-doubt, doubt),
    )
