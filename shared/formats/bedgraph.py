"""Copy number as bedGraph, for genome browsers."""

from collections.abc import Sequence
from itertools import groupby, pairwise
from typing import BinaryIO

import numpy as np
import polars as pl

from cnvlet.shared.formats.calls import PASS, Call
from cnvlet.shared.formats.table import Table
from cnvlet.shared.formats.table_io import write_rows


def write_depth_bedgraph(depth: Table, stream: BinaryIO) -> None:
    """The copy number of each bin that is assessed."""
    for contig in depth.rows:
        start, end, count, copies, expected = depth.read(contig, "start", "end", "count", "copies", "expected")
        kept = expected > 0
        measured = (count[kept] / expected[kept] * copies[kept]).round(2).astype(np.float32)
        bins = pl.DataFrame({"start": start[kept], "end": end[kept], "copies": measured})
        write_rows(bins.with_columns(chrom=pl.lit(contig)).select("chrom", *bins.columns), stream)


def write_calls_bedgraph(calls: Sequence[Call], stream: BinaryIO) -> None:
    """The copy number of each passing call. The format allows no overlap, so a shorter call hides a longer."""
    shown = (call for call in calls if call.filter == PASS and call.cn is not None)
    for contig, group in groupby(shown, key=lambda call: call.chrom):
        waiting = list(group)[::-1]
        open_calls: list[Call] = []
        for start, end in pairwise(sorted({edge for call in waiting for edge in (call.start, call.end)})):
            while waiting and waiting[-1].start <= start:
                open_calls.append(waiting.pop())
            if open_calls := [call for call in open_calls if call.end > start]:
                stream.write(f"{contig}\t{start}\t{end}\t{min(open_calls, key=lambda call: call.size).cn}\n".encode())
