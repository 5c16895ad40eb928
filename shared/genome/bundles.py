"""Short contigs laid end to end, so that a step pays its fixed cost once for thousands of scaffolds.

A bundle stands wherever a contig would, inside a step. No file ever names one.
"""

from collections.abc import Callable, Collection, Iterable, Mapping
from dataclasses import dataclass, replace
from functools import partial
from itertools import groupby

import numpy as np

from cnvlet.shared.arrays import Array
from cnvlet.shared.formats.calls import Call
from cnvlet.shared.formats.header import Header
from cnvlet.shared.formats.table import Column, Table, in_order

type Fetch = Callable[[int, int], Array]  # The bases from a start to an end, or to the contig's.

LONGEST_MEMBER = 500_000  # A longer contig has a background of its own.
FEWEST_MEMBERS = 8
BUNDLE_BASES = 8_000_000
# Members lie further apart than the flanks that are measured around any call on them.
LEAST_SPACE, SPACE_PER_BASE, GRID = 4000, 0.35, 1000


@dataclass(frozen=True)
class _Bundle:
    members: list[str]
    starts: Array
    ends: Array


@dataclass(frozen=True)
class _Shifted:
    """A column of positions, each moved by its contig's offset."""

    column: Column
    edges: Array  # The first row of each contig, and the row after the last.
    offsets: Array

    def __getitem__(self, rows: slice, /) -> Array:
        values = self.column[rows]
        first, stop = np.searchsorted(self.edges, (rows.start + 1, rows.stop))
        if not len(values) or not (offsets := self.offsets[first - 1 : stop]).any():
            return values
        sizes = np.diff(self.edges[first - 1 : stop + 1].clip(rows.start, rows.stop))
        return np.asarray(values + np.repeat(offsets.astype(values.dtype), sizes))


class Bundles:
    """Contigs that are `alone` join none. Those that are `skipped` join only each other."""

    def __init__(
        self, contigs: Mapping[str, int], alone: Collection[str | None] = (), skipped: Collection[str] = ()
    ) -> None:
        self.lengths = dict(contigs)  # Of contigs and bundles.
        self._bundles: dict[str, _Bundle] = {}
        self._places: dict[str, tuple[str, int]] = {}

        def kind_of(contig: str) -> bool | None:
            return None if contig in alone or contigs[contig] >= LONGEST_MEMBER else contig in skipped

        for kind, group in groupby(contigs, kind_of):
            if kind is not None and len(names := list(group)) >= FEWEST_MEMBERS:
                lengths = np.array([contigs[name] for name in names], np.int64)
                cuts = np.flatnonzero(np.diff(np.cumsum(lengths + LEAST_SPACE) // BUNDLE_BASES)) + 1
                for numbers in np.split(np.arange(len(names)), cuts):
                    self._add(names[numbers[0] : numbers[-1] + 1], lengths[numbers])

    @classmethod
    def of_depth(cls, header: Header, alone: Collection[str] = ()) -> Bundles:
        expected = header.facts["expected_copies"]
        special = {*alone, *expected["contigs"], *expected["par"]}
        return cls(header.contigs, special, {*header.facts["contigs_skipped"]})

    def _add(self, members: list[str], lengths: Array) -> None:
        space = LEAST_SPACE + SPACE_PER_BASE * np.maximum(lengths[:-1], lengths[1:])
        starts = np.append(0, np.cumsum((lengths[:-1] + space).astype(np.int64) // GRID * GRID + GRID))
        name = f"{members[0]} to {members[-1]}"
        while name in self.lengths:
            name += " "
        self._bundles[name] = _Bundle(members, starts, starts + lengths)
        self.lengths[name] = int(starts[-1] + lengths[-1])
        self._places |= {member: (name, start) for member, start in zip(members, starts.tolist(), strict=True)}

    def place(self, contig: str) -> tuple[str, int]:
        """The name that it goes under, and its offset there."""
        return self._places.get(contig) or (contig, 0)

    def members(self, name: str) -> list[str]:
        return self._bundles[name].members if name in self._bundles else [name]

    def members_at(self, name: str, positions: Array) -> list[str]:
        """The contigs that hold any of the positions."""
        return list(self._sizes(name, positions)[0])

    def table(self, table: Table) -> Table:
        """A view of its rows, in the order of the contigs."""
        if not self._bundles:
            return table
        table = in_order(table, self.lengths)
        rows: dict[str, slice] = {}
        offsets = []
        for contig, own in table.rows.items():
            name, offset = self.place(contig)
            rows[name] = slice(rows.get(name, own).start, own.stop)
            offsets.append(offset)
        edges = np.array([0, *(own.stop for own in table.rows.values())])
        shifted = {name: _Shifted(table.columns[name], edges, np.array(offsets)) for name in ("start", "end")}
        joins = {name: bundle.starts[1:] for name, bundle in self._bundles.items()}
        return Table(table.header, rows, table.columns | shifted, joins)

    def arrays(self, by_contig: Mapping[str, Array], positions: int) -> dict[str, Array]:
        """Of sorted rows whose first columns are so many `positions`."""
        joined = {name: own for name, own in by_contig.items() if name not in self._places}
        for name, bundle in self._bundles.items():
            if members := [member for member in bundle.members if member in by_contig]:
                joined[name] = np.concatenate([by_contig[member] for member in members])
                offsets = np.repeat([self._places[own][1] for own in members], [len(by_contig[own]) for own in members])
                joined[name][:, :positions] += offsets[:, None]
        return joined

    def fetch(self, name: str, bases: Callable[[str, int, int], Array]) -> Fetch:
        """`bases` reads a contig. Between the members of a bundle lies N."""
        if (bundle := self._bundles.get(name)) is None:
            return partial(bases, name)

        def fetch(start: int, end: int) -> Array:
            text = np.full(min(end, self.lengths[name]) - start, ord("N"), np.uint8)
            within = slice(np.searchsorted(bundle.ends, start, "right"), np.searchsorted(bundle.starts, end))
            spans = np.column_stack([bundle.starts, bundle.ends])[within].tolist()
            for member, (first, stop) in zip(bundle.members[within], spans, strict=True):
                own = bases(member, max(start - first, 0), min(end, stop) - first)
                text[max(first - start, 0) :][: len(own)] = own
            return text

        return fetch

    def call_inside(self, call: Call) -> Call:
        name, offset = self.place(call.chrom)
        return (
            call if name == call.chrom else replace(call, chrom=name, start=call.start + offset, end=call.end + offset)
        )

    def calls_apart(self, calls: Iterable[Call]) -> list[Call]:
        """On their own contigs. An end that was guessed to lie beyond one is brought back to it."""
        apart = []
        for call in calls:
            if bundle := self._bundles.get(call.chrom):
                number = int(np.searchsorted(bundle.starts, (call.start + call.end + LEAST_SPACE) // 2, "right")) - 1
                contig, offset = bundle.members[number], int(bundle.starts[number])
                start = min(max(call.start - offset, 0), self.lengths[contig] - 1)
                end = min(max(call.end - offset, start + 1), self.lengths[contig])
                call = replace(call, chrom=contig, start=start, end=end)
            apart.append(call)
        return apart

    def rows_apart(self, name: str, rows: Array) -> dict[str, int]:
        """Move sorted rows back to their own contigs, in place. Returns how many each has."""
        sizes, offsets = self._sizes(name, rows["start"])
        for column in ("start", "end"):
            rows[column] -= offsets.astype(rows[column].dtype)
        return sizes

    def _sizes(self, name: str, positions: Array) -> tuple[dict[str, int], Array]:
        starts = self._bundles[name].starts if name in self._bundles else np.zeros(1, np.int64)
        numbers = np.searchsorted(starts, positions, "right") - 1
        sizes = np.bincount(numbers, minlength=len(starts)).tolist()
        return {own: size for own, size in zip(self.members(name), sizes, strict=True) if size}, starts[numbers]
