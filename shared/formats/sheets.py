"""Tables with a heading row that may have been through a spreadsheet."""

import csv
import io
from collections import Counter
from collections.abc import Callable, Collection, Iterator, Mapping
from dataclasses import dataclass
from typing import BinaryIO, TextIO

import numpy as np
import polars as pl

from cnvlet.shared.arrays import Array
from cnvlet.shared.errors import InputError, some_of
from cnvlet.shared.formats.inputs import display_name, line_error

MOST_TITLE_ROWS = 10
MISSING = ("", ".", "NA", "N/A", "NAN", "#N/A", "NULL")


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

    def numbers(self, name: str, whole: bool = False, may_be_missing: bool = False, signed: bool = False) -> Array:
        """Numbers from zero up unless `signed`; NaN where they may be, and are, missing."""
        cells = self.cells[name]
        values = cells.cast(pl.Float64, strict=False).fill_null(np.nan).to_numpy()
        is_bad = ~((np.abs(values) < np.finfo(np.float32).max) & ((values >= 0) | signed))
        if whole:
            is_bad |= (values != values.round()) | (values >= 2**32)
            # 1.000 is how some spreadsheets write a thousand.
            is_bad |= cells.str.contains(r"^[1-9]\d{0,2}\.\d{3}$").to_numpy()
        if may_be_missing and is_bad.any():
            is_bad &= ~cells.str.to_uppercase().is_in(MISSING).to_numpy()
        if is_bad.any():
            row, wanted = int(is_bad.argmax()), "a whole number" if whole else "a number with a decimal point"
            raise self.error(row, f"{name} is '{cells[row][:30]}'. Write it as {wanted}, without other marks.")
        return values


def read_sheet(
    path: str, stream: BinaryIO, spellings: Mapping[str, Collection[str]], required: Collection[str]
) -> Sheet:
    (sheet,) = read_sheet_parts(path, stream, spellings, required)
    return sheet


def read_sheet_parts(
    path: str,
    stream: BinaryIO,
    spellings: Mapping[str, Collection[str]],
    required: Collection[str],
    letters: int = -1,
    name_bare: Callable[[list[str]], list[str] | None] = lambda _: None,
) -> Iterator[Sheet]:
    """The heading is the first row that names the required columns, which also shows the separator.

    Each part has about so many `letters`. `name_bare` may name the columns of a first row that is no heading.
    """
    usual = {spelling: name for name, others in spellings.items() for spelling in (name, *others)}
    with io.TextIOWrapper(stream, encoding="utf-8-sig") as text:
        for number, line in enumerate(iter(text.readline, ""), 1):
            for separator in "\t,; ":
                given = [cell.strip() for cell in _cells_of(line, separator)]
                names = [usual.get(cell.lower().lstrip("# "), cell) for cell in given]
                bare = name_bare(given) if number == 1 else None
                if bare or set(required) <= set(names):
                    yield from _parts(
                        path, text, line if bare else "", number - bool(bare), bare or names, separator, letters
                    )
                    return
            if number > MOST_TITLE_ROWS and not line.startswith("#"):
                break
    raise InputError(
        f"{display_name(path)}: no heading row names the columns {some_of(required, 9)}. Add one at the top."
    )


def _parts(
    path: str, text: TextIO, unread: str, heading_line: int, names: list[str], separator: str, letters: int
) -> Iterator[Sheet]:
    if repeated := [name for name, count in Counter(names).items() if name and count > 1]:
        raise line_error(path, heading_line, f"there are two columns named {repeated[0]}. Rename one.")
    lines_before, is_empty = heading_line, True
    while rows := unread + text.read(letters) + text.readline():
        part = _read_rows(path, rows, lines_before, names, separator)
        lines_before, unread = lines_before + rows.count("\n"), ""
        if len(part.cells):
            is_empty = False
            yield part
    if is_empty:
        raise InputError(f"{display_name(path)}: it has a heading but no rows. Give a table with data.")


def _cells_of(line: str, separator: str) -> list[str]:
    try:
        return next(csv.reader([line], delimiter=separator), [])
    except csv.Error:  # Too long for a cell, so this is not the separator.
        return []


def _read_rows(path: str, rows: str, lines_before: int, names: list[str], separator: str) -> Sheet:
    # One column more than the heading has, to notice rows that are too long.
    columns = [name or f"\0{place}" for place, name in enumerate([*names, ""])]
    data = f"{separator.join(map(str, range(len(columns))))}\n{rows}".encode()
    try:
        cells = pl.read_csv(io.BytesIO(data), separator=separator, infer_schema=False, truncate_ragged_lines=True)
    except pl.exceptions.PolarsError as error:
        raise InputError(f"{display_name(path)}: its quotation marks do not pair up. Remove the stray one.") from error
    cells.columns = columns
    cells = cells.select(pl.all().fill_null("").str.strip_chars())
    is_blank = cells.select(pl.all_horizontal(pl.all() == "") | pl.nth(0).str.starts_with("#")).to_series()
    sheet = Sheet(path, cells.filter(~is_blank), lines_before + 1 + (~is_blank).arg_true().to_numpy())
    for name in (name for name in columns if name.startswith("\0")):
        if (is_filled := sheet.cells[name] != "").any():
            raise sheet.error(is_filled.arg_true()[0], "the row has a value in a column without a heading. Remove it.")
    return Sheet(path, sheet.cells[[name for name in names if name]], sheet.lines)
