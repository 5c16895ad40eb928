"""Small tables that people open in spreadsheets."""

from collections.abc import Iterable
from typing import BinaryIO

from cnvlet.shared.formats.calls import format_value


def write_sheet(heading: Iterable[str], rows: Iterable[Iterable[object]], stream: BinaryIO) -> None:
    lines = ["#" + "\t".join(heading), *("\t".join(map(spreadsheet_cell, row)) for row in rows)]
    stream.write("".join(f"{line}\n" for line in lines).encode())


def spreadsheet_cell(value: object) -> str:
    """An apostrophe keeps a spreadsheet from running text as a formula."""
    text = " ".join(format_value(value).split())
    return f"'{text}" if not isinstance(value, int | float) and text.startswith(("=", "+", "-", "@", '"')) else text
