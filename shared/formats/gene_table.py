"""The table of genes under calls, which is meant for spreadsheets."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import BinaryIO

from cnvlet.shared.formats.calls import Call
from cnvlet.shared.formats.calls_table import COLUMNS
from cnvlet.shared.formats.sheet_output import write_sheet

CALL_COLUMNS = COLUMNS[:8]
GENE_COLUMNS = ("gene", "transcript", "overlap", "first_exon", "last_exon", "exons_in_transcript")


@dataclass(frozen=True)
class GeneHit:
    gene: str
    transcript: str
    is_whole: bool
    exons: tuple[int, int] | None  # The first and last that the call touches, counted from the 5' end.
    exon_count: int
    start: int
    end: int

    @property
    def overlap(self) -> str:
        return "whole" if self.is_whole else "intronic" if self.exon_count and not self.exons else "partial"

    def exon_range(self) -> str:
        return "-".join(map(str, dict.fromkeys(self.exons or ())))


def write_gene_table(calls: Sequence[Call], hits: Sequence[Sequence[GeneHit]], stream: BinaryIO) -> None:
    # Exons take two columns, as a spreadsheet would read "3-5" as a date.
    rows = (
        (*(getattr(call, name) for name in CALL_COLUMNS), hit.gene, hit.transcript, hit.overlap,
         *(hit.exons or (None, None)), hit.exon_count or None)
        for call, own_hits in zip(calls, hits, strict=True)
        for hit in own_hits
    )  # fmt: skip
    write_sheet(CALL_COLUMNS + GENE_COLUMNS, rows, stream)
