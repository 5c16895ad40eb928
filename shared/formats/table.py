"""Big tables, held in scratch files so that memory holds only the contigs being worked on."""

import os
import tempfile
import weakref
from bisect import bisect_left
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, field
from typing import Protocol

import numpy as np

from cnvlet.shared.arrays import Array
from cnvlet.shared.formats.header import Header


class Column(Protocol):
    def __getitem__(self, rows: slice, /) -> Array: ...


class SpooledColumn:
    """An array in an unnamed scratch file. Once it is finished, any number of threads may read it."""

    def __init__(self, dtype: np.dtype[np.generic]) -> None:
        self._dtype = dtype
        self._file = tempfile.TemporaryFile(prefix="cnvlet-")  # noqa: SIM115 - it lives as long as the column
        weakref.finalize(self, self._file.raw.close)  # What is still buffered is not wanted, and may not fit.

    def append(self, values: Array) -> None:
        self._file.write(np.ascontiguousarray(values, self._dtype).data)

    def finish(self) -> None:
        self._file.flush()

    def __getitem__(self, rows: slice, /) -> Array:
        values = np.empty(rows.stop - rows.start, self._dtype)
        unread, offset = values.view(np.uint8), rows.start * self._dtype.itemsize
        while len(unread):
            size = os.preadv(self._file.fileno(), [unread.data], offset)
            if not size:
                raise IndexError(rows)
            unread, offset = unread[size:], offset + size
        return values


@dataclass(frozen=True)
class Table:
    """Rows grouped by contig and sorted by start."""

    header: Header
    rows: dict[str, slice]
    columns: dict[str, Column]
    joins: Mapping[str, Array] = field(default_factory=dict)  # Of a bundle: where each further contig begins.

    def __len__(self) -> int:
        return sum(rows.stop - rows.start for rows in self.rows.values())

    def read(self, contig: str, *names: str) -> list[Array]:
        rows = self.rows.get(contig, slice(0, 0))
        return [self.columns[name][rows] for name in names]

    def read_between(self, contig: str, low: int, high: int, *names: str) -> list[Array]:
        """The rows that start in [low, high)."""
        rows, starts = self.rows.get(contig, slice(0, 0)), self.columns["start"]
        first, stop = (
            bisect_left(range(rows.stop), bound, rows.start, key=lambda row: int(starts[row : row + 1][0]))
            for bound in (low, high)
        )
        return [self.columns[name][first:stop] for name in names]

    def members_at(self, contig: str, positions: Array) -> Array | None:
        """Of a bundle, the number of the contig at each position."""
        return np.searchsorted(self.joins[contig], positions, "right") if contig in self.joins else None

    def total(self, name: str) -> int:
        """The sum of a column of whole numbers."""
        return sum(int(self.columns[name][rows].sum()) for rows in self.batches(1 << 22))

    def longest_first(self) -> list[str]:
        """The contigs, by their number of rows."""
        return sorted(self.rows, key=lambda contig: self.rows[contig].start - self.rows[contig].stop)

    def batches(self, size: int) -> Iterator[slice]:
        total = len(self)
        return (slice(first, min(first + size, total)) for first in range(0, total, size))


def lane_columns(table: Table, stem: str = "count") -> list[str]:
    """A column for each library. A table of one library has only the totals."""
    lanes = len(table.header.libraries)
    return [f"{stem}.{lane + 1}" for lane in range(lanes)] if lanes > 1 else [stem]


class TableBuilder:
    def __init__(self, types: Mapping[str, np.dtype[np.generic]]) -> None:
        self.rows: dict[str, slice] = {}
        self._length = 0
        self._spooled = {name: SpooledColumn(dtype) for name, dtype in types.items() if dtype.kind != "T"}
        # Free text has no fixed width to spool. It occurs only in columns that users add.
        self._text = {name: [np.empty(0, dtype)] for name, dtype in types.items() if dtype.kind == "T"}
        self._order = list(types)

    def append(self, contig: str, columns: Mapping[str, Array] | Array) -> None:
        """Add rows to the current contig, or begin the next one."""
        self.extend({contig: len(columns[self._order[0]])}, columns)

    def extend(self, sizes: Mapping[str, int], columns: Mapping[str, Array] | Array) -> None:
        """The same for several contigs at once, given how many of the rows each has."""
        if not any(sizes.values()):
            return
        for name, column in self._spooled.items():
            column.append(columns[name])
        for name, parts in self._text.items():
            parts.append(columns[name])
        for contig, added in sizes.items():
            if added:
                first = self.rows[contig].start if contig in self.rows else self._length
                self._length += added
                self.rows[contig] = slice(first, self._length)

    def finish(self, header: Header) -> Table:
        for column in self._spooled.values():
            column.finish()
        columns: dict[str, Column] = {**self._spooled}
        columns |= {name: np.concatenate(parts) for name, parts in self._text.items()}
        return Table(header, self.rows, {name: columns[name] for name in self._order})


def in_order(table: Table, contigs: Iterable[str]) -> Table:
    """Users may have sorted a table's contigs by name."""
    order = [contig for contig in contigs if contig in table.rows]
    if order == list(table.rows):
        return table
    builder = TableBuilder({name: column[0:0].dtype for name, column in table.columns.items()})
    for contig in order:
        builder.append(contig, dict(zip(table.columns, table.read(contig, *table.columns), strict=True)))
    return builder.finish(table.header)
