"""Counts, depth, starts and evidence tables as TSV."""

import io
import os
from codecs import BOM_UTF8
from collections.abc import Iterator
from contextlib import closing
from dataclasses import replace
from itertools import takewhile
from typing import BinaryIO

import numpy as np
import polars as pl

from cnvlet.shared.arrays import Array
from cnvlet.shared.errors import InputError
from cnvlet.shared.formats.header import MADE_BY, Header, parse_header, require_kind
from cnvlet.shared.formats.inputs import display_name, line_error, numbered_lines, open_bytes
from cnvlet.shared.formats.schemas import LABELS, MAY_BE_MISSING, MAY_BE_NEGATIVE, REQUIRED, column_type
from cnvlet.shared.formats.table import Table, TableBuilder
from cnvlet.shared.parallel import map_stream

ROWS_PER_WRITE, CELLS_PER_WRITE = 50_000, 10_000_000
MOST_WRITING_THREADS = 4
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
            min(threads, MOST_WRITING_THREADS),
        )
    )


def write_rows(frame: pl.DataFrame, stream: BinaryIO) -> None:
    stream.write(_as_tsv(frame))


def _as_tsv(frame: pl.DataFrame) -> memoryview:
    # Not straight to the file, so that a closed pipe or a full disk raises Python's own error.
    text = io.BytesIO()
    frame.write_csv(text, include_header=False, separator="\t", quote_style="never", null_value=".")
    return text.getbuffer()


def read_table(path: str, kind: str, other_kind: str | None = None) -> Table:
    with open_bytes(path) as stream:
        return parse_table(path, stream, kind, other_kind)


def is_table(stream: BinaryIO) -> bool:
    """Takes nothing from the stream. An empty one counts as a table cut short."""
    start = stream.peek(16).removeprefix(BOM_UTF8)[:8]  # type: ignore[attr-defined]
    return b"##table=".startswith(start)


def peek_header(path: str) -> Header | None:
    """None if the file is no cnvlet table."""
    if not os.path.isfile(path):  # A stream cannot be looked into twice.
        return None
    with open_bytes(path) as stream:
        if not stream.read(16).removeprefix(BOM_UTF8).startswith(b"##table="):
            return None
    with closing(numbered_lines(path)) as lines:
        return parse_header(path, takewhile(lambda numbered: numbered[1].startswith("##"), lines))


def parse_table(path: str, stream: BinaryIO, kind: str, other_kind: str | None = None) -> Table:
    header, names, number = _read_preamble(path, stream, kind, other_kind)
    kind = header.kind
    types = {name: column_type(kind, name) for name in names[1:]}
    builder = TableBuilder(types)
    last_start = 0
    for text in _whole_lines(path, stream, kind):
        frame = _parse(path, number, text, types)
        columns = {name: _from_text(frame[name], dtype) for name, dtype in types.items()}
        contigs = frame["chrom"].rle().struct.unnest()
        sizes, firsts = contigs["len"].to_numpy(), np.cumsum(contigs["len"].to_numpy(), dtype=np.int64)
        firsts -= sizes
        added: dict[str, int] = {}
        going_on = next(reversed(builder.rows), None)
        for contig, size, first in zip(contigs["value"], sizes.tolist(), firsts.tolist(), strict=True):
            if contig not in header.contigs:
                raise line_error(path, number + first, f"contig {contig} has no ##contig line. Make the table again.")
            if contig in added or (contig in builder.rows and (first or contig != going_on)):
                raise line_error(path, number + first, f"contig {contig} appears twice. Keep the rows in order.")
            added[contig] = size
        before = np.roll(columns["start"], 1)
        before[firsts] = 0
        before[0] = last_start * (next(iter(added)) == going_on)
        _check_places(path, number, columns, before, np.repeat([header.contigs[contig] for contig in added], sizes))
        builder.extend(added, columns)
        last_start = int(columns["start"][-1])
        number += len(frame)
    facts = dict(header.facts)
    promised = facts.pop("rows", None)
    table = builder.finish(replace(header, facts=facts))
    if len(table) != promised:
        raise _cut_short(path, kind, f"it has {len(table)} rows where its header says {promised}")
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


def _whole_lines(path: str, stream: BinaryIO, kind: str) -> Iterator[bytes]:
    while text := stream.read(BYTES_PER_READ):
        text += stream.readline(LONGEST_LINE)
        if not text.endswith(b"\n"):
            raise _cut_short(path, kind, "its last line is incomplete")
        yield text


def _cut_short(path: str, kind: str, sign: str) -> InputError:
    return InputError(
        f"{display_name(path)}: the {kind} table is cut short or altered ({sign}). "
        f"Check that {MADE_BY[kind]} finished, and run it again."
    )


def _parse(path: str, first_number: int, text: bytes, types: dict[str, np.dtype[np.generic]]) -> pl.DataFrame:
    schema = {"chrom": pl.String()} | {name: _polars_type(name, dtype) for name, dtype in types.items()}
    try:
        frame = pl.read_csv(text, has_header=False, separator="\t", quote_char=None, schema=schema, ignore_errors=True)
    except pl.exceptions.PolarsError as error:
        for number, line in enumerate(text.splitlines(), first_number):
            if line.decode().count("\t") != len(types):
                raise line_error(path, number, f"the row needs {len(schema)} columns. Make the table again.") from error
        raise
    for name in ("chrom", *(name for name, dtype in types.items() if dtype.kind != "T")):
        column = frame[name]
        bad = column.is_null() & (name not in MAY_BE_MISSING)
        if column.dtype.is_float():
            bad |= (~column.is_finite() | ((column < 0) & (name not in MAY_BE_NEGATIVE))).fill_null(False)
        if bad.any():
            number = first_number + bad.arg_true()[0]
            raise line_error(path, number, f"the {name} value is missing or invalid. Make the table again.")
    return frame


def _check_places(path: str, number: int, columns: dict[str, Array], starts_before: Array, lengths: Array) -> None:
    start, end = columns["start"], columns["end"]
    bad = (start > end) | (end > lengths) | (start < starts_before)
    if bad.any():
        problem = "the row is out of order or outside its contig. Make the table again."
        raise line_error(path, number + int(bad.argmax()), problem)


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
