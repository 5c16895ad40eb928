"""Counts, depth, starts and evidence tables as TSV."""

import io
import os
from collections.abc import Collection, Iterator
from contextlib import closing
from dataclasses import dataclass, replace
from itertools import takewhile
from typing import BinaryIO

import numpy as np
import polars as pl

from cnvlet.shared.arrays import Array
from cnvlet.shared.errors import InputError
from cnvlet.shared.formats.header import MADE_BY, TABLE_START, Header, parse_header, require_kind
from cnvlet.shared.formats.inputs import display_name, line_error, numbered_lines, open_bytes, start_of
from cnvlet.shared.formats.schemas import LABELS, MAY_BE_MISSING, MAY_BE_NEGATIVE, REQUIRED, TEXT, column_type
from cnvlet.shared.formats.table import Table, TableBuilder
from cnvlet.shared.parallel import map_stream

ROWS_PER_WRITE, CELLS_PER_WRITE = 50_000, 10_000_000
MOST_THREADS = 4
BYTES_PER_READ = 8 << 20
LONGEST_LINE = 64 << 20


def write_table(table: Table, stream: BinaryIO, threads: int = 1) -> None:
    # The row count lets a reader tell a table cut short from a smaller one.
    stream.write(table.header.derive(table.header.kind, rows=len(table)).text(["chrom", *table.columns]).encode())
    contigs = pl.Series("chrom", list(table.rows), pl.String)
    stops = np.array([rows.stop for rows in table.rows.values()])

    def text_of(rows: slice) -> memoryview:
        chrom = contigs.gather(np.searchsorted(stops, np.arange(rows.start, rows.stop), side="right"))
        return _as_tsv(pl.DataFrame([chrom, *(_to_text(name, column[rows]) for name, column in table.columns.items())]))

    stream.writelines(
        map_stream(
            text_of,
            table.batches(min(ROWS_PER_WRITE, CELLS_PER_WRITE // len(table.columns) + 1)),
            min(threads, MOST_THREADS),
        )
    )


def write_rows(frame: pl.DataFrame, stream: BinaryIO) -> None:
    stream.write(_as_tsv(frame))


def _as_tsv(frame: pl.DataFrame) -> memoryview:
    # Not straight to the file, so that a closed pipe or a full disk raises Python's own error.
    text = io.BytesIO()
    frame.write_csv(text, include_header=False, separator="\t", quote_style="never", null_value=".")
    return text.getbuffer()


def read_table(path: str, kind: str, other_kind: str | None = None, unused: Collection[str] = ()) -> Table:
    """The `unused` columns are skipped, to save time."""
    with open_bytes(path) as stream:
        return parse_table(path, stream, kind, other_kind, unused)


def is_table(stream: io.BufferedReader) -> bool:
    """Takes nothing from the stream. An empty one counts as a table cut short."""
    return TABLE_START.startswith(start_of(stream)[: len(TABLE_START)])


def peek_header(path: str) -> Header | None:
    """None if the file is no cnvlet table."""
    if not os.path.isfile(path):  # A stream cannot be looked into twice.
        return None
    with open_bytes(path) as stream:
        if not start_of(stream).startswith(TABLE_START):
            return None
    with closing(numbered_lines(path)) as lines:
        return parse_header(path, takewhile(lambda numbered: numbered[1].startswith("##"), lines))


def parse_table(
    path: str, stream: BinaryIO, kind: str, other_kind: str | None = None, unused: Collection[str] = ()
) -> Table:
    header, names, first_number = _read_preamble(path, stream, kind, other_kind)
    types = {name: column_type(header.kind, name) for name in names[1:] if name not in unused}
    builder, last_start = TableBuilder(types), 0
    texts = _whole_lines(path, stream, header.kind, first_number)
    threads = min(pl.thread_pool_size(), MOST_THREADS)
    with closing(map_stream(lambda text: _parse(path, *text, names, types), texts, threads)) as parts:
        for part in parts:
            builder.extend(_checked_sizes(path, part, header.contigs, builder.rows, last_start), part.columns)
            last_start = int(part.columns["start"][-1])
    facts = dict(header.facts)
    promised = facts.pop("rows", None)
    table = builder.finish(replace(header, facts=facts))
    if len(table) != promised:
        raise _cut_short(path, header.kind, f"it has {len(table)} rows where its header says {promised}")
    return table


def _read_preamble(path: str, stream: BinaryIO, kind: str, other_kind: str | None) -> tuple[Header, list[str], int]:
    """The header, the column names, and the number of the first row's line."""
    lines: list[str] = []
    while (line := stream.readline(LONGEST_LINE).decode("utf-8-sig")).startswith("##") and line.endswith("\n"):
        lines.append(line.rstrip("\r\n"))
    if not line.endswith("\n"):
        raise _cut_short(path, kind, "it ends before its first row" if lines or line else "it is empty")
    header = parse_header(path, enumerate(lines, 1))
    kind = other_kind if other_kind == header.kind else kind
    require_kind(path, header, kind)
    names = line.rstrip("\r\n").removeprefix("#").split("\t")
    missing = [name for name in ("chrom", *REQUIRED[kind]) if name not in names]
    if missing or names[0] != "chrom" or len(set(names)) < len(names):
        problem = f"the column {missing[0]} is missing" if missing else "columns must start with chrom and not repeat"
        raise line_error(path, len(lines) + 1, f"{problem}. Give the table as {MADE_BY[kind]} wrote it.")
    return header, names, len(lines) + 2


def _whole_lines(path: str, stream: BinaryIO, kind: str, number: int) -> Iterator[tuple[int, bytes]]:
    """With the number of the first."""
    while text := stream.read(BYTES_PER_READ):
        text += stream.readline(LONGEST_LINE)
        if not text.endswith(b"\n"):
            raise _cut_short(path, kind, "its last line is incomplete")
        yield number, text
        number += _count(b"\n", text)


def _count(letter: bytes, text: bytes) -> int:
    return int(np.count_nonzero(np.frombuffer(text, np.uint8) == ord(letter)))


def _cut_short(path: str, kind: str, sign: str) -> InputError:
    return InputError(
        f"{display_name(path)}: the {kind} table is cut short or altered ({sign}). "
        f"Check that {MADE_BY[kind]} finished, and run it again."
    )


@dataclass(frozen=True)
class _Part:
    first_number: int
    contigs: list[tuple[int, str]]  # Each run of rows: its length and its contig.
    columns: dict[str, Array]


def _parse(
    path: str, first_number: int, text: bytes, names: list[str], types: dict[str, np.dtype[np.generic]]
) -> _Part:
    schema = {name: _polars_type(name, types.get(name, TEXT)) for name in names}
    try:
        rows = pl.scan_csv(text, has_header=False, separator="\t", quote_char=None, schema=schema, ignore_errors=True)
        frame = rows.select(pl.nth([names.index(name) for name in ("chrom", *types)])).collect()
    except pl.exceptions.PolarsError:
        frame = None
    # polars does not look past the last column that is wanted.
    if frame is None or _count(b"\t", text) != len(frame) * (len(names) - 1):
        widths = enumerate((line.decode().count("\t") + 1 for line in text.splitlines()), first_number)
        number = next((number for number, width in widths if width != len(names)), first_number)
        raise line_error(path, number, f"the row needs {len(names)} columns. Make the table again.")
    columns = {}
    for name, dtype in {"chrom": TEXT, **types}.items():
        column = frame[name]
        is_required = name == "chrom" or (dtype.kind != "T" and name not in MAY_BE_MISSING)
        bad = column.is_null().to_numpy() if is_required and column.has_nulls() else np.zeros(0, bool)
        if name != "chrom" and not bad.any():
            columns[name] = values = _from_text(column, dtype)
            if dtype.kind == "f":
                bad = ~((values >= 0) | (name in MAY_BE_NEGATIVE)) | ~np.isfinite(values)
                bad &= column.is_not_null().to_numpy() if column.has_nulls() else True
        if bad.any():
            number = first_number + int(bad.argmax())
            raise line_error(path, number, f"the {name} value is missing or invalid. Make the table again.")
    return _Part(first_number, frame["chrom"].rle().struct.unnest().rows(), columns)


def _checked_sizes(
    path: str, part: _Part, lengths: dict[str, int], earlier: dict[str, slice], last_start: int
) -> dict[str, int]:
    """The number of rows on each contig."""
    start, end = part.columns["start"], part.columns["end"]
    before, sizes, first = np.append(start.dtype.type(last_start), start[:-1]), {}, 0
    for size, contig in part.contigs:
        if (
            contig not in lengths
            or contig in sizes
            or (contig in earlier and (first or contig != next(reversed(earlier))))
        ):
            problem = (
                "appears twice. Keep the rows in order"
                if contig in lengths
                else "has no ##contig line. Make the table again"
            )
            raise line_error(path, part.first_number + first, f"contig {contig} {problem}.")
        before[first] *= contig in earlier
        sizes[contig], first = size, first + size
    bad = (start > end) | (start < before) | (end > np.repeat([lengths[own] for own in sizes], list(sizes.values())))
    if bad.any():
        problem = "the row is out of order or outside its contig. Make the table again."
        raise line_error(path, part.first_number + int(bad.argmax()), problem)
    return sizes


def _polars_type(name: str, dtype: np.dtype[np.generic]) -> pl.DataType:
    if name in LABELS and dtype.kind == "u":
        return pl.Enum(LABELS[name])
    return pl.String() if dtype.kind in "ST" else pl.Series(np.empty(0, dtype)).dtype


def _to_text(name: str, values: Array) -> pl.Series:
    if values.dtype.kind == "T":
        return pl.Series(name, values.tolist(), pl.String)
    if values.dtype.kind == "S":
        return (
            pl.Series(name, values)
            .cast(pl.String)
            .scatter(np.flatnonzero(values.view(np.uint8)[:: values.itemsize] == 0), ".")
        )
    if name in MAY_BE_MISSING:
        return pl.Series(name, values).scatter(
            np.flatnonzero(np.isnan(values) if values.dtype.kind == "f" else values < 0), None
        )
    return pl.Series(name, LABELS[name]).gather(values) if name in LABELS else pl.Series(name, values)


def _from_text(column: pl.Series, dtype: np.dtype[np.generic]) -> Array:
    if dtype.kind == "S":
        column = column.replace(".", "").cast(pl.Binary)
    elif dtype.kind == "T":
        column = column.fill_null("")
    elif dtype.kind == "i":
        column = column.fill_null(-1)
    return column.to_physical().to_numpy().astype(dtype, copy=False)
