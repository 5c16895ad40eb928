"""The cells of a line, and what they mean, in files that people, spreadsheets and scripts have saved."""

import csv
import re
from collections import Counter
from collections.abc import Collection, Iterable, Mapping
from contextlib import suppress
from decimal import Decimal
from functools import lru_cache

from cnvlet.shared.formats.inputs import line_error

type Spellings = Mapping[str, Collection[str]]  # For a column's usual name, its others.

MOST_TITLE_ROWS = 10
LARGEST_NUMBER = 2**31 - 1  # Of a position or a count, as in BAM and VCF.
NO_VALUE = ("", ".", "NA", "N/A", "NAN", "#N/A", "NULL")
PLACE = ("chrom", "start", "end")
PLACE_SPELLINGS = {
    "chrom": ("chr", "chromosome", "contig", "seqnames"),
    "start": ("chromstart",),
    "end": ("stop", "chromend"),
}
SAMPLE_SPELLINGS = ("sample_id", "sampleid", "sample_name")
# A spreadsheet's error values start with # too, and their rows must not vanish as comments.
SPREADSHEET_ERROR = r"#(?:N/A|REF!|VALUE!|NAME\?|DIV/0!|NUM!|NULL!)"
TOTALS = re.compile("(grand )?(totals?|sum)", re.IGNORECASE)
_COMMENT = re.compile(rf'[\s"]*(?!{SPREADSHEET_ERROR})#|[\s"]*(track|browser)(\s|$)|[\s,;"]*$')
_FIRST_CELL = re.compile(r'\s*+(?:"[^"]*"|([^,;"]*))([,;])')
_DECIMAL = re.compile(r"(\d{1,20})(?:\.(\d{1,20}))?([eE][+-]?\d\d?)?")


def is_comment(line: str) -> bool:
    """Or a track line, or a row of empty cells."""
    return _COMMENT.match(line) is not None


def split_cells(line: str, fewest: int = 3) -> list[str]:
    """At tabs, or else at commas or semicolons, or else at spaces: the first that gives the `fewest` a row has."""
    cells = line.split("\t")
    if len(cells) >= fewest and " " not in line and '"' not in line and line.isascii():
        return cells
    if len(cells) >= fewest and any(cells[1:]):
        return split_at("\t", line)
    first = _FIRST_CELL.match(line)
    if first and line.count(first[2]) >= fewest - 1 and len((first[1] or "").split()) < fewest:
        return split_at(first[2], line)
    return split_at(" ", " ".join(line.split()))


def split_at(separator: str, line: str) -> list[str]:
    """Quotation marks that do not enclose a cell are text."""
    if line.startswith('"') or f'{separator}"' in line or f'{separator} "' in line:
        with suppress(csv.Error):
            cells = next(csv.reader([line], delimiter=separator, strict=True, skipinitialspace=separator != " "))
            return [cell.replace("\t", " ").strip() for cell in cells]
    return [cell.replace("\t", " ").strip() for cell in line.split(separator)]


def without_padding(cells: list[str]) -> list[str]:
    """A spreadsheet fills each row up to the widest."""
    return cells[: next((count for count in range(len(cells), 0, -1) if cells[count - 1]), 0)]


def usual_names(heading: Iterable[str], spellings: Spellings) -> list[str]:
    """Known columns are told whatever their case, and with spaces for underscores. The others keep their names."""
    usual = {spelling: name for name, others in spellings.items() for spelling in (name, *others)}
    return [usual.get("_".join(cell.lower().lstrip("#").split()), cell) for cell in heading]


def require_distinct_columns(path: str, number: int, names: Iterable[str]) -> None:
    if repeated := [name for name, count in Counter(names).items() if name and count > 1]:
        raise line_error(path, number, f"there are two columns named {repeated[0][:40]}. Rename one.")


def whole_number(text: str) -> int:
    """Also as R and pandas write one: 1e+05 or 100000.0. The ValueError gives the remedy."""
    found = _DECIMAL.fullmatch(text)
    if not (found or text.isdecimal()) or (value := Decimal(text)) != value.to_integral_value():
        raise ValueError("Write it as a whole number from 0 up, without other marks.")
    if not found or value > LARGEST_NUMBER:
        raise ValueError(f"The most that cnvlet takes is {LARGEST_NUMBER:,}: correct it.")
    digits, decimals, exponent = found.groups("")
    if not exponent and len(decimals) == 3 and len(digits) <= 3 and value:
        raise ValueError("That point may mark thousands: write the number without it.")
    # R takes an exponent only where that is exact and no longer. Spreadsheets and awk round to it.
    length = len(str(int(value)))
    if exponent and len(digits + decimals) < length and (exponent[0] == "E" or len(text) > length):
        raise ValueError("It may have been rounded: write it with all its digits.")
    return int(value)


@lru_cache(1 << 12)
def contig_problem(name: str) -> str | None:
    """A name that no reference has would only get its rows left out."""
    if name.upper() in NO_VALUE or re.match(SPREADSHEET_ERROR, name):
        return "the contig is missing. Fill it in, or remove the row."
    if TOTALS.fullmatch(name):
        return "this is a row of totals. Remove it."
    if not name.isprintable() or re.search(r'[ "]|^\d+(\.0+|(\.\d+)?E\+\d+)$', name):
        return f"{name[:40]!r} is no contig's name. Write it as the reference does."
    return None
