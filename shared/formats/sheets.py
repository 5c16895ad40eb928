"""Tables with a heading row that may have been through a spreadsheet."""

import csv
import io
import re
import sys
from collections.abc import Callable, Collection, Iterator
from dataclasses import dataclass
from typing import BinaryIO

import numpy as np
import polars as pl

from cnvlet.shared.arrays import Array
from cnvlet.shared.errors import InputError, some_of
from cnvlet.shared.formats.cells import (
    LARGEST_NUMBER,
    MOST_TITLE_ROWS,
    NO_VALUE,
    SPREADSHEET_ERROR,
    Spellings,
    contig_problem,
    is_comment,
    require_distinct_columns,
    split_at,
    usual_names,
    whole_number,
    without_padding,
)
from cnvlet.shared.formats.inputs import Text, display_name, line_error

MOST_COLUMNS = 100_000


@dataclass(frozen=True)
class Sheet:
    """Cells as text. Known columns go by their usual names; the others keep theirs."""

    path: str
    cells: pl.DataFrame
    lines: Array

    def error(self, row: int, problem: str) -> InputError:
        return line_error(self.path, int(self.lines[row]), problem)

    def text(self, name: str) -> pl.Series:
        if (empty := self.cells[name] == "").any():
            raise self.error(empty.arg_true()[0], f"the {name} is missing. Fill it in, or remove the row.")
        return self.cells[name]

    def contigs(self) -> pl.Series:
        chrom = self.text("chrom")
        for name in chrom.unique(maintain_order=True):
            if problem := contig_problem(name):
                raise self.error((chrom == name).arg_true()[0], problem)
        return chrom

    def numbers(self, name: str, whole: bool = False, may_be_missing: bool = False, signed: bool = False) -> Array:
        """Numbers from zero up unless `signed`; NaN where they may be, and are, missing."""
        cells = self.cells[name]
        values = cells.cast(pl.Float64, strict=False).fill_null(np.nan).to_numpy()
        if whole:
            is_odd = (cells.cast(pl.UInt32, strict=False) > LARGEST_NUMBER).fill_null(True).to_numpy()
        else:
            is_odd = ~((np.abs(values) < np.finfo(np.float32).max) & ((values >= 0) | signed))
        for text in cells.filter(is_odd).unique(maintain_order=True):
            if not (may_be_missing and text.upper() in NO_VALUE) and (remedy := _remedy_for(text, whole)):
                raise self.error((cells == text).arg_true()[0], f"{name} is {text[:30]!r}. {remedy}")
        return values


def _remedy_for(text: str, whole: bool) -> str | None:
    if not whole or not text.isascii():
        return f"Write it as a {'whole number' if whole else 'number with a decimal point'}, without other marks."
    try:
        whole_number(text)
    except ValueError as remedy:
        return str(remedy)
    return None


def read_sheet(path: str, stream: BinaryIO, spellings: Spellings, required: Collection[str]) -> Sheet:
    (sheet,) = read_sheet_parts(path, stream, spellings, required)
    return sheet


def read_sheet_parts(
    path: str,
    stream: BinaryIO,
    spellings: Spellings,
    required: Collection[str],
    letters: int = sys.maxsize,
    name_bare: Callable[[list[str]], list[str] | None] = lambda _: None,
) -> Iterator[Sheet]:
    """The heading is the first row that names the required columns, which also shows the separator.

    Each part has about so many `letters`. `name_bare` may name the columns of a first row that is no heading.
    """
    text, titles = Text(path, stream), 0
    for number, line in text.lines(letters=0):
        for separator in "\t,; ":
            given = without_padding(split_at(separator, line))
            names = usual_names(given, spellings)
            bare = None if titles or is_comment(line) else name_bare(given)
            if bare or set(required) <= set(names):
                yield from _parts(path, text, f"{line}\n" if bare else "", number, bare or names, separator, letters)
                return
        if (titles := titles + (not is_comment(line))) > MOST_TITLE_ROWS:
            break
    raise InputError(
        f"{display_name(path)}: no heading row names the columns {some_of(required, 9)}. Add one at the top."
    )


def _parts(
    path: str, text: Text, unread: str, first_line: int, names: list[str], separator: str, letters: int
) -> Iterator[Sheet]:
    if len(names) > MOST_COLUMNS:
        raise line_error(path, first_line, f"there are over {MOST_COLUMNS:,} columns. Split the table.")
    require_distinct_columns(path, first_line, names)
    first_line, is_empty = first_line + (not unread), True
    while rows := unread + text.read(letters):
        part = _read_rows(path, rows, first_line, names, separator)
        first_line, unread = text.next_line, ""
        if len(part.cells):
            is_empty = False
            yield part
    if is_empty:
        raise InputError(f"{display_name(path)}: it has a heading but no rows. Give a table with data.")


def _read_rows(path: str, rows: str, first_line: int, names: list[str], separator: str) -> Sheet:
    # One column more than the heading has, to notice rows that are too long.
    columns = [name or f"\0{place}" for place, name in enumerate([*names, ""])]
    lines = None
    whole_cell = f'"(?<![^{separator}\\n]")[^"\\n]*"(?![^{separator}\\n])'
    if '"' in rows and rows.count('"') != 2 * len(re.findall(whole_cell, rows)):
        rows, lines = _requoted(path, rows, first_line, separator)
    data = f"{separator.join(map(str, range(len(columns))))}\n{rows}".encode()
    cells = pl.read_csv(io.BytesIO(data), separator=separator, infer_schema=False, truncate_ragged_lines=True)
    cells.columns = columns
    cells = cells.select(pl.all().fill_null("").str.strip_chars())
    is_remark = pl.nth(0).str.starts_with("#") & ~pl.nth(0).str.contains(f"^{SPREADSHEET_ERROR}")
    is_kept = ~cells.select(pl.all_horizontal(pl.all() == "") | is_remark).to_series()
    kept = is_kept.arg_true().to_numpy()
    sheet = Sheet(path, cells.filter(is_kept), first_line + kept if lines is None else lines[kept])
    for name in (name for name in columns if name.startswith("\0")):
        if (is_filled := sheet.cells[name] != "").any():
            raise sheet.error(is_filled.arg_true()[0], "the row has a value in a column without a heading. Remove it.")
    return Sheet(path, sheet.cells[[name for name in names if name]], sheet.lines)


def _requoted(path: str, rows: str, first_line: int, separator: str) -> tuple[str, Array]:
    """With the line on which each row starts. polars takes a mark inside a cell for the start of a quotation."""
    reader = csv.reader(io.StringIO(rows), delimiter=separator, strict=True, skipinitialspace=separator != " ")
    requoted, lines = io.StringIO(), [first_line]
    writer = csv.writer(requoted, delimiter=separator, lineterminator="\n")
    try:
        for cells in reader:
            writer.writerow(cells)
            lines.append(first_line + reader.line_num)
    except csv.Error as error:
        raise line_error(path, lines[-1], "its quotation marks do not pair up. Remove the stray one.") from error
    return requoted.getvalue(), np.array(lines)
