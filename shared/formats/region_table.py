"""The table of recurrent regions, which is meant for spreadsheets."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import BinaryIO

from cnvlet.shared.formats.calls import Call
from cnvlet.shared.formats.header import Header
from cnvlet.shared.formats.sheet_output import spreadsheet_cell

COLUMNS = (
    "chrom", "start", "end", "type", "filter", "cases", "controls", "case_frequency", "control_frequency",
    "odds_ratio", "p_value", "q_value", "genes", "case_samples",
)  # fmt: skip


@dataclass(frozen=True)
class Region:
    span: Call
    case_samples: list[str]
    all_cases: int
    controls: int
    all_controls: int
    p_value: float
    q_value: float
    genes: Sequence[str] = ()

    @property
    def odds_ratio(self) -> float:
        """With Haldane's half added to each cell, which keeps it finite."""
        cases, controls = len(self.case_samples) + 0.5, self.controls + 0.5
        return cases / (self.all_cases + 1 - cases) / (controls / (self.all_controls + 1 - controls))


def write_regions(regions: Sequence[Region], stream: BinaryIO) -> None:
    lines = [Header("regions").text(COLUMNS)]
    for region in regions:
        span, cases = region.span, len(region.case_samples)
        figures = (
            cases / region.all_cases,
            region.controls / region.all_controls,
            region.odds_ratio,
            region.p_value,
            region.q_value,
        )
        cells = [span.chrom, span.start, span.end, span.type, span.filter, cases, region.controls]
        cells += [*(f"{figure:.3g}" for figure in figures), ",".join(region.genes), ",".join(region.case_samples)]
        lines.append("\t".join(map(spreadsheet_cell, cells)) + "\n")
    stream.write("".join(lines).encode())
