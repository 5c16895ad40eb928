"""From stretches of one copy number to events: mending what noise has parted, and nesting one in another."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from itertools import pairwise

import numpy as np

from cnvlet.shared.arrays import Array, runs
from cnvlet.shared.depth.likelihood import best_edges
from cnvlet.shared.depth.profile import Profile
from cnvlet.shared.formats.calls import DEL, DUP, Call
from cnvlet.shared.segment.background import Level

# Segments of one type are joined across a break this small beside the shorter of them.
WIDEST_BREAK = 0.15
# Neighbours of different copy number stay apart only if each has this many reads per copy to show it.
READS_TO_STAND_APART = 300
ANEUPLOID_IF_SHARE = 0.6  # Of a contig, with both its ends.
SHORTEST_PARTING_GAP = 100_000
EDGE_REACH = 50  # Bins.


@dataclass(frozen=True)
class Event:
    first: int
    stop: int
    copies: int
    baseline: int
    log_odds: float | None = None  # Known already only of a large event.
    is_aneuploidy: bool = False

    @property
    def bins(self) -> int:
        return self.stop - self.first

    @property
    def type(self) -> str:
        return DUP if self.copies > self.baseline else DEL


def events_of_path(profile: Profile, states: Array) -> list[Event]:
    return [
        Event(first, stop, int(states[first]), int(profile.background[first]))
        for first, stop in runs(states.astype(np.int32) << 8 | profile.background, profile.member)
        if states[first] != profile.background[first]
    ]


def join(profile: Profile, events: list[Event]) -> list[Event]:
    """Mend the breaks and the changes of level that noise makes inside one CNV."""
    joined: list[Event] = []
    for event in events:
        while joined and _belong_together(profile, joined[-1], event):
            before = joined.pop()
            event = replace(max(before, event, key=lambda part: part.bins), first=before.first, stop=event.stop)
        joined.append(event)
    return joined


def _belong_together(profile: Profile, left: Event, right: Event) -> bool:
    is_alike = (left.type, left.baseline) == (right.type, right.baseline)
    is_one_contig = profile.member is None or profile.member[left.first] == profile.member[right.first]
    if not is_alike or not is_one_contig or right.first - left.stop > 5 * (left.bins + right.bins):
        return False
    shorter = min(left, right, key=lambda part: part.bins)
    if profile.weight[left.stop : right.first].sum() > WIDEST_BREAK * shorter.bins:
        return False
    if left.copies == right.copies:
        return True
    part = slice(shorter.first, shorter.stop)
    # Levels are harder to tell apart the higher they are.
    needed = READS_TO_STAND_APART * max(left.copies, right.copies) ** 2 / (left.copies - right.copies) ** 2
    return bool(profile.weight[part] @ profile.per_copy[part] < needed)


def large_events(profile: Profile, levels: list[Level], normal_stretches: list[Event]) -> list[Event]:
    """`normal_stretches` are sure returns to the expected copies. They part any event but an aneuploidy."""
    events, around = [], 0
    if levels and (change := levels[0].change) and change == levels[-1].change:
        own = [level for level in levels if level.change == change]
        if sum(level.stop - level.first for level in own) >= ANEUPLOID_IF_SHARE * len(profile):
            expected = int(np.median(profile.copies))
            log_odds = sum(level.log_odds for level in own)
            events.append(Event(0, len(profile), max(expected + change, 0), expected, log_odds, is_aneuploidy=True))
            around, normal_stretches = change, []
    for level, outer in _nest(levels, around):
        inside = [
            stretch for stretch in normal_stretches if level.first <= stretch.first and stretch.stop <= level.stop
        ]
        edges = [level.first, *(edge for stretch in inside for edge in (stretch.first, stretch.stop)), level.stop]
        for begin, end in zip(edges[::2], edges[1::2], strict=True):
            # Across the edge of a PAR one change gives two copy numbers.
            for first, stop in runs(profile.copies[begin:end]):
                expected = int(profile.copies[begin + first])
                copies, baseline = max(expected + level.change, 0), max(expected + outer, 0)
                log_odds = max(level.log_odds, 0) if level.change else np.inf
                events += [Event(begin + first, begin + stop, copies, baseline, log_odds)] * (copies != baseline)
    return events


def _nest(levels: list[Level], around: int) -> Iterator[tuple[Level, int]]:
    """Each event with the change around it. A further change between two equal ones lies inside one event."""
    place = 0
    while place < len(levels):
        level = levels[place]
        while (
            level.change != around
            and place + 2 < len(levels)
            and levels[place + 2].change == level.change
            and (levels[place + 1].change - level.change) * (level.change - around) > 0
        ):
            yield levels[place + 1], level.change
            level = replace(level, stop=levels[place + 2].stop, log_odds=level.log_odds + levels[place + 2].log_odds)
            place += 2
        if level.change != around:
            yield level, around
        place += 1


def parted_at_gaps(profile: Profile, event: Event) -> list[Event]:
    """An event does not reach across more unassessed sequence than it has on the gap's shorter side."""
    start, end = profile.start[event.first : event.stop], profile.end[event.first : event.stop]
    span = int(end[-1]) - int(start[0])
    if span < SHORTEST_PARTING_GAP:
        return [event]
    assessed, gaps = np.cumsum(end - start, dtype=np.int64), start[1:] - end[:-1]
    if event.is_aneuploidy and 2 * assessed[-1] > span:
        return [event]
    is_parting = gaps > np.maximum(np.minimum(assessed[:-1], assessed[-1] - assessed[:-1]), SHORTEST_PARTING_GAP)
    edges = [event.first, *(event.first + 1 + np.flatnonzero(is_parting)).tolist(), event.stop]
    return [replace(event, first=first, stop=stop) for first, stop in pairwise(edges)]


def as_calls(profile: Profile, events: list[Event], dispersion: float) -> list[Call]:
    if not events:
        return []
    first, stop, copies, baseline = np.array([(s.first, s.stop, s.copies, s.baseline) for s in events]).T
    inward = np.minimum((stop - first - 1) // 2, EDGE_REACH)
    outward = np.minimum(stop - first + 2, EDGE_REACH)
    lowest, highest = profile.contig_bounds(first)
    before = np.column_stack([np.minimum(outward, first - lowest), inward])
    after = np.column_stack([inward, np.minimum(outward, highest - stop)])
    _, start_low, start_high = best_edges(profile, first, before, baseline, copies, dispersion).T
    _, end_low, end_high = best_edges(profile, stop, after, copies, baseline, dispersion).T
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
