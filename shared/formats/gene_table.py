"""The table of genes under calls, which is meant for spreadsheets."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import BinaryIO

from cnvlet.shared.formats.calls import COLUMNS, Call, format_value

CALL_COLUMNS = COLUMNS[:8]
GENE_COLUMNS = ("gene", "transcript", "overlap", "first_exon", "last_exon", "exons_in_transcript")


@dataclass(frozen=True)
class GeneHit:
    gene: str
    transcript: str
    is_whole: bool
    exons: tuple[int, int] | None  # The first and last that the call touches, counted from the 5' end.
    exon_count: int

    @property
    def overlap(self) -> str:
        return "whole" if self.is_whole else "intronic" if self.exon_count and not self.exons else "partial"

    def exon_range(self) -> str:
        return "-".join(map(str, dict.fromkeys(self.exons or ())))


def write_gene_table(calls: Sequence[Call], hits: Sequence[Sequence[GeneHit]], stream: BinaryIO) -> None:
    lines = ["#" + "\t".join(CALL_COLUMNS + GENE_COLUMNS)]
    for call, own_hits in zip(calls, hits, strict=True):
        for hit in own_hits:
            # Exons take two columns, as a spreadsheet would read "3-5" as a date.
            gene = (hit.gene, hit.transcript, hit.overlap, *(hit.exons or (None, None)), hit.exon_count or None)
            lines.append("\t".join(map(spreadsheet_cell, (*(getattr(call, name) for name in CALL_COLUMNS), *gene))))
    stream.write("".join(f"{line}\n" for line in lines).encode())


def spreadsheet_cell(value: object) -> str:
    """An apostrophe keeps a spreadsheet from running text as a formula."""
    text = " ".join(format_value(value).split())
    return f"'{text}" if text.startswith(("=", "+", "-", "@", '"')) else text
