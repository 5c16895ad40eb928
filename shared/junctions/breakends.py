"""Clips that mark a CNV's ends without a junction between them, as those of a copy inserted elsewhere do."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from cnvlet.shared.arrays import Array, within
from cnvlet.shared.formats.calls import DEL, DUP, Call
from cnvlet.shared.genome.overlaps import starts_and_ends
from cnvlet.shared.junctions.judge import Coverage
from cnvlet.shared.junctions.stacks import Stacks

SEARCH_MARGIN = 200  # ERDS's.
FEWEST_READS = 3
LEAST_SHARE = 0.2  # Of the reads that cross one copy of a junction.
LOG_ODDS_PER_END = 2.5
HOMOLOGY_DOUBT = 10
# An insertion or an inversion has stacks facing both ways this close together.
FACING_REACH = 40
SHORTEST_PROPOSED, LONGEST_PROPOSED = 300, 20_000
MOST_PARTNERS = 3
BASES_PER_CHANCE_STACK = 5000


class Breakends:
    """The strong stacks that no accepted junction explains."""

    def __init__(
        self, plus: Stacks, minus: Stacks, coverage: Coverage, explained: Sequence[Call], contig: str, joins: Array
    ) -> None:
        """`joins` are where each further contig of a bundle begins."""
        self._contig, self._joins = contig, joins
        least_weight = max(LEAST_SHARE * coverage.crossing_reads, FEWEST_READS - 1)
        ends = np.sort([position for call in explained for position in (call.start, call.end)])
        self._stacks = []
        for stacks in (plus, minus):
            is_strong = (stacks.weight >= least_weight) & (stacks.reads >= FEWEST_READS)
            kept = is_strong & ~_is_near(stacks.position, ends, FACING_REACH)
            self._stacks.append(Stacks(*(values[kept] for values in vars(stacks).values())))

    def snap(self, calls: Sequence[Call]) -> tuple[list[Call], Array]:
        """The calls with their ends moved to stacks that face the right way, and the log odds that this adds."""
        snapped, ends_found = list(calls), np.zeros(len(calls))
        for kind, sides in ((DEL, self._stacks), (DUP, self._stacks[::-1])):
            chosen = [number for number, call in enumerate(calls) if call.type == kind]
            for edge, stacks in zip(("start", "end"), sides, strict=True):
                lows, highs = np.array([_window(calls[number], edge) for number in chosen], np.int64).reshape(-1, 2).T
                for number, stack in zip(chosen, stacks.strongest(lows, highs, FEWEST_READS).tolist(), strict=True):
                    if stack >= 0:
                        call, reads = snapped[number], int(stacks.reads[stack])
                        moved = {edge: int(stacks.position[stack]), f"{edge}_ci": (-HOMOLOGY_DOUBT, HOMOLOGY_DOUBT)}
                        snapped[number] = replace(call, **moved, clips=(call.clips or 0) + reads)  # type: ignore[arg-type]
                        ends_found[number] += 1
        return snapped, LOG_ODDS_PER_END * ends_found * ~self._is_riddled(snapped)

    def _is_riddled(self, calls: Sequence[Call]) -> Array:
        """Reads from a related sequence that the reference lacks are clipped all along, not just at two ends."""
        starts, ends = starts_and_ends(calls)
        positions = np.sort(np.concatenate([stacks.position for stacks in self._stacks]))
        inside = np.searchsorted(positions, ends - FACING_REACH) - np.searchsorted(positions, starts + FACING_REACH)
        is_riddled: Array = inside > 1 + (ends - starts) / BASES_PER_CHANCE_STACK
        return is_riddled

    def proposals(self) -> list[Call]:
        """Intervals between two stacks that face as a CNV's ends would, for depth to judge."""
        plus, minus = (stacks.position for stacks in self._stacks)
        plus, minus = plus[~_is_near(plus, minus, FACING_REACH)], minus[~_is_near(minus, plus, FACING_REACH)]
        proposed = []
        for kind, starts, ends in ((DEL, plus, minus), (DUP, minus, plus)):
            first, second = within(ends, starts + SHORTEST_PROPOSED, starts + LONGEST_PROPOSED, MOST_PARTNERS)
            spans = np.stack([starts[first], ends[second]])
            places = spans.T[np.equal(*np.searchsorted(self._joins, spans, "right"))].tolist()
            proposed += [Call(self._contig, start, end, kind, start_ci=(0, 0), end_ci=(0, 0)) for start, end in places]
        return proposed


def _window(call: Call, edge: str) -> tuple[int, int]:
    position, (low, high) = getattr(call, edge), getattr(call, f"{edge}_ci") or (0, 0)
    middle = (call.start + call.end) // 2
    low, high = position + low - SEARCH_MARGIN, position + high + SEARCH_MARGIN
    return (low, min(high, middle - 1)) if edge == "start" else (max(low, middle + 1), high)


def _is_near(positions: Array, others: Array, reach: int) -> Array:
    is_near: Array = np.searchsorted(others, positions - reach) < np.searchsorted(others, positions + reach, "right")
    return is_near
