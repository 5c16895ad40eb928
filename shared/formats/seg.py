"""SEG, as IGV and GISTIC read it: six columns, 1-based, disjoint, with the neutral segments too."""

from typing import BinaryIO

from cnvlet.shared.formats.sheet_output import spreadsheet_cell
from cnvlet.shared.formats.table import Table

LOWEST_LOG2 = -8.0


def write_seg(segments: Table, stream: BinaryIO) -> None:
    # IGV skips a line that starts with #.
    sample = spreadsheet_cell(segments.header.sample).lstrip("#")
    lines = ["ID\tchrom\tloc.start\tloc.end\tnum.mark\tseg.mean\n"]
    for contig in segments.rows:
        columns = (column.tolist() for column in segments.read(contig, "start", "end", "bins", "log2"))
        lines += [
            f"{sample}\t{contig}\t{start + 1}\t{end}\t{bins}\t{max(log2, LOWEST_LOG2):.4f}\n"
            for start, end, bins, log2 in zip(*columns, strict=True)
        ]
    stream.write("".join(lines).encode())
