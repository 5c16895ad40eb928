"""Finding the calls that describe the same event."""

from collections import defaultdict
from collections.abc import Iterable

import numpy as np

from cnvlet.shared.arrays import Array
from cnvlet.shared.formats.calls import Call

CELL_BITS = 16
LEAST_RECIPROCAL_OVERLAP = 0.5
# In a tandem repeat one event can be placed anywhere along it.
SLIDE_REACH, LEAST_SIZE_RATIO = 200, 0.7


def likeness(one: Call, other: Call) -> float:
    """Zero for different events, and up to one for the same."""
    longer = max(one.size, other.size)
    if one.type != other.type:
        return 0
    if one.overlap(other) >= LEAST_RECIPROCAL_OVERLAP * longer:
        return one.overlap(other) / longer
    has_slid = min(one.size, other.size) >= LEAST_SIZE_RATIO * longer and abs(one.start - other.start) <= SLIDE_REACH
    return 0.1 * has_slid


def starts_and_ends(calls: Iterable[Call]) -> tuple[Array, Array]:
    starts, ends = np.array([(call.start, call.end) for call in calls], np.int64).reshape(-1, 2).T
    return starts, ends


class CallIndex:
    """Calls on one contig."""

    def __init__(self, calls: Iterable[Call] = ()) -> None:
        self.calls: list[Call] = []
        self._cells: dict[int, list[int]] = defaultdict(list)
        for call in calls:
            self.add(call)

    def add(self, call: Call) -> None:
        for cell in _cells(call):
            self._cells[cell].append(len(self.calls))
        self.calls.append(call)

    def near(self, call: Call) -> list[int]:
        """The numbers of the calls of its type that may overlap it or be the same event."""
        numbers = {number for cell in _cells(call) for number in self._cells.get(cell, ())}
        return sorted(number for number in numbers if self.calls[number].type == call.type)

    def overlapping(self, call: Call) -> list[Call]:
        """The calls of its type that share a base with it."""
        return [self.calls[number] for number in self.near(call) if call.overlap(self.calls[number])]

    def most_alike(self, call: Call) -> int | None:
        score, number = max(((likeness(call, self.calls[n]), -n) for n in self.near(call)), default=(0, 0))
        return -number if score else None


def _cells(call: Call) -> range:
    return range(call.start - SLIDE_REACH >> CELL_BITS, (call.end + SLIDE_REACH >> CELL_BITS) + 1)
