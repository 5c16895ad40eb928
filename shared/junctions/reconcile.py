"""Bringing given calls, junctions and depth on one contig to one set of calls."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from cnvlet.shared.depth.likelihood import DepthMeter
from cnvlet.shared.formats.calls import BY_BOTH, BY_DEPTH, DUP, NO_DEPTH, NO_SUPPORT, PASS, PILEUP, POSSIBLE_PAR, Call
from cnvlet.shared.genome.overlaps import CallIndex, likeness, starts_and_ends
from cnvlet.shared.junctions.breakends import Breakends
from cnvlet.shared.junctions.judge import background_copies, is_contradicted
from cnvlet.shared.segment.background import SHORTEST_LARGE_EVENT
from cnvlet.shared.segment.depth_calls import judge_by_depth

# Junctions that cover less of a depth call than this lie inside it; they are not its explanation.
LEAST_EXPLAINED = 0.3
MOSTLY_INSIDE = 0.8
END_MARGIN = 300


def distinct(calls: Sequence[Call]) -> CallIndex:
    """Keep the first call of each event, passing ones before the others."""
    index = CallIndex()
    for call in sorted(calls, key=lambda call: call.filter != PASS):
        others = (index.calls[number] for number in index.near(call))
        if not any(likeness(call, other) or _is_part_of(call, other) for other in others):
            index.add(call)
    return index


def _is_part_of(call: Call, other: Call) -> bool:
    """Whether `other` already accounts for the depth that speaks for `call`."""
    if call.cn is None or other.cn is None or call.expected_cn != other.expected_cn:
        return False
    adds_nothing = call.cn <= other.cn if call.type == DUP else call.cn >= other.cn
    return adds_nothing and call.overlap(other) >= MOSTLY_INSIDE * call.size


def inherit(found: Call, given: Call) -> Call:
    """A found call in the place of a given one, whose own columns it keeps."""
    return replace(found, extra=given.extra, sample=given.sample)


def reconcile_without_depth(given: Sequence[Call], junctions: CallIndex, discover: bool) -> list[Call]:
    """A given call is judged by its junction. Without one, it keeps its verdict only if that came from depth."""
    calls, used = [], set()
    for call in given:
        number = junctions.most_alike(call)
        has_depth = call.claim in (BY_DEPTH, BY_BOTH)
        if number is None:
            calls.append(replace(call, pairs=0, splits=0, clips=0, filter=call.filter if has_depth else NO_SUPPORT))
            continue
        used.add(number)
        found = inherit(junctions.calls[number], call)
        if has_depth:
            passes = found.filter in (PASS, NO_DEPTH) or call.filter == PASS
            found = replace(
                found, cn=call.cn, cn_estimate=call.cn_estimate, expected_cn=call.expected_cn, claim=BY_BOTH,
                qual=max(found.qual or 0, call.qual or 0), filter=PASS if passes else found.filter,
            )  # fmt: skip
        calls.append(replace(found, filter=PASS) if found.filter == NO_DEPTH else found)
    return calls + [call for number, call in enumerate(junctions.calls) if discover and number not in used]


class Reconciler:
    """Junctions give the ends where there are any. What they leave of a given call stands or falls by its depth."""

    def __init__(self, meter: DepthMeter, junctions: CallIndex, breakends: Breakends, discover: bool) -> None:
        self._meter, self._junctions, self._breakends, self._discover = meter, junctions, breakends, discover

    def reconcile(self, given: Sequence[Call]) -> list[Call]:
        found = dict(enumerate(self._junctions.calls))
        claimed: set[int] = set()
        unexplained, leftovers, settled = [], [], []
        for call in given:
            if call.filter in (PILEUP, POSSIBLE_PAR) or call.paralog_set:
                settled.append(call)
                continue
            explaining, inside = self._explain(call)
            for number in inside:
                found.pop(number, None)
            if not explaining:
                unexplained.append(call)
                continue
            best = max(explaining, key=lambda number: likeness(call, self._junctions.calls[number]))
            found[best] = _confirmed(inherit(self._junctions.calls[best], call), call)
            claimed.update(explaining)
            leftovers += _leftovers(call, [self._junctions.calls[number] for number in explaining])

        calls = [call for number, call in found.items() if self._discover or number in claimed]
        calls += self._by_depth(unexplained)
        known = CallIndex(call for call in calls if call.filter == PASS)
        calls += [call for call in self._by_depth(leftovers) if call.filter == PASS and known.most_alike(call) is None]
        return settled + self._without_orphans(self._with_proposals(calls) if self._discover else calls)

    def _explain(self, call: Call) -> tuple[list[int], list[int]]:
        """The junctions that account for a given call, or else those that only repeat a part of it."""
        if call.claim != BY_DEPTH:
            alike = self._junctions.most_alike(call)
            return [] if alike is None else [alike], []
        peers = [
            (number, other)
            for number in self._junctions.near(call)
            for other in [self._junctions.calls[number]]
            if likeness(call, other)
            or (call.overlap(other) and other.filter == PASS and other.expected_cn == call.expected_cn)
        ]
        covered = sum(call.overlap(other) for _, other in peers)
        if covered >= LEAST_EXPLAINED * call.size or call.filter != PASS or any(likeness(call, o) for _, o in peers):
            return [number for number, _ in peers], []
        return [], [number for number, other in peers if _is_part_of(other, call)]

    def _without_orphans(self, calls: list[Call]) -> list[Call]:
        """Ordinary depth is a call only inside another. It is none where junctions have parted that in two."""
        profile = self._meter.profile
        expected = profile.copies[profile.bin_at(np.mean(starts_and_ends(calls), axis=0))].tolist()
        passing = [call for call in calls if call.filter == PASS and call.size >= SHORTEST_LARGE_EVENT]
        return [
            call
            for call, copies in zip(calls, expected, strict=True)
            if call.cn != copies
            or call.claim != BY_DEPTH
            or any(other.cn == call.expected_cn and 2 * other.overlap(call) > call.size for other in passing)
        ]

    def _by_depth(self, calls: Sequence[Call]) -> list[Call]:
        if not calls:
            return []
        calls = [replace(call, pairs=0, splits=0, clips=0) for call in calls]
        snapped, log_odds = self._breakends.snap(self._with_baselines(calls))
        judged = judge_by_depth(self._meter, snapped, log_odds)
        return [before if _stands_as_measured(before) else after for before, after in zip(snapped, judged, strict=True)]

    def _with_baselines(self, calls: Sequence[Call]) -> list[Call]:
        starts, ends = starts_and_ends(calls)
        return [
            call if call.expected_cn is not None else replace(call, expected_cn=baseline)
            for call, baseline in zip(calls, background_copies(self._meter.profile, starts, ends).tolist(), strict=True)
        ]

    def _with_proposals(self, calls: list[Call]) -> list[Call]:
        """Add what only clips and weak depth together show. It may take the place of a call that did not pass."""
        proposed = [call for call in self._by_depth(self._breakends.proposals()) if call.filter == PASS]
        if not proposed:
            return calls
        baseline, copies = np.array([(call.expected_cn, call.cn) for call in proposed], np.int64).reshape(-1, 2).T
        is_wrong = is_contradicted(self._meter, *starts_and_ends(proposed), baseline, copies)
        passing, added = CallIndex(call for call in calls if call.filter == PASS), CallIndex()
        for call in sorted(
            (call for call, wrong in zip(proposed, is_wrong, strict=True) if not wrong),
            key=lambda call: -(call.qual or 0),
        ):
            if not passing.overlapping(call):
                passing.add(call)
                added.add(call)
        kept = []
        for call in calls:
            if (number := added.most_alike(call)) is None:
                kept.append(call)
            else:
                added.calls[number] = inherit(added.calls[number], call)
        return kept + added.calls


def _stands_as_measured(call: Call) -> bool:
    """A large event set the background that the meter sees, and was measured without it."""
    is_large = call.size >= SHORTEST_LARGE_EVENT or call.mosaic_fraction is not None
    return is_large and call.claim == BY_DEPTH and call.qual is not None


def _confirmed(found: Call, given: Call) -> Call:
    """A junction, however weak, takes nothing from what depth alone has shown."""
    if given.claim != BY_DEPTH or given.filter != PASS or not likeness(found, given):
        return found
    return replace(found, filter=PASS, qual=max(found.qual or 0, given.qual or 0))


def _leftovers(call: Call, explaining: Sequence[Call]) -> list[Call]:
    """The parts of a depth call that lie outside the junctions' calls, or the whole if it goes further than they."""
    if call.claim != BY_DEPTH or call.cn is None:
        return []
    call = replace(call, qual=None)
    around = max(explaining, key=lambda other: other.size)
    if call.overlap(around) >= MOSTLY_INSIDE * call.size and not any(likeness(call, other) for other in explaining):
        return [] if _is_part_of(call, around) else [replace(call, expected_cn=around.cn)]
    parts, start, start_ci = [], call.start, call.start_ci
    vague = (-END_MARGIN, END_MARGIN)
    for other in sorted(explaining, key=lambda other: other.start):
        parts.append(replace(call, start=start, start_ci=start_ci, end=min(other.start, call.end), end_ci=vague))
        start, start_ci = max(start, other.end), vague
    parts.append(replace(call, start=start, start_ci=start_ci))
    return [part for part in parts if part.size > END_MARGIN]
