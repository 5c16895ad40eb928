"""Other ways to count and to bin, made from a table that exists."""

import numpy as np

from cnvlet.shared.arrays import Array, divide
from cnvlet.shared.errors import InputError
from cnvlet.shared.formats.schemas import column_type
from cnvlet.shared.formats.table import Table, TableBuilder
from cnvlet.shared.jit import kernel
from cnvlet.shared.reads.inserts import CONFIDENT_MAPQ


def require_unique_countable(min_mapq: int) -> None:
    """A table does not say how many of a bin's poorly mapped reads a lower limit has left out."""
    if 0 < min_mapq < CONFIDENT_MAPQ:
        raise InputError(
            f"--unique-reads counts from MAPQ {CONFIDENT_MAPQ}, and cannot follow --min-mapq {min_mapq}. "
            "Count the reads without --min-mapq."
        )


def unique_reads_only(counts: Table) -> Table:
    """Leave the reads of low mapping quality out of the counts."""
    require_unique_countable(min_mapq := counts.header.facts.get("min_mapq", 0))
    names = [name for name in counts.columns if name.partition(".")[0] == "count"]
    builder = TableBuilder({name: column_type("counts", name) for name in names})
    for rows in counts.batches(1 << 20):
        shares = [counts.columns[name.replace("count", "low_share")][rows] for name in names]
        if min_mapq:  # Then the total's share is of reads that it has already lost.
            shares[0] = np.zeros_like(shares[0])
        columns = zip(names, shares, strict=True)
        builder.append("", {name: np.rint(counts.columns[name][rows] * (1 - share)) for name, share in columns})
    header = counts.header.derive("counts", unique_reads=True)
    return Table(header, counts.rows, counts.columns | builder.finish(header).columns)


def with_equal_mappable_bins(depth: Table, mappable: Table, positions: int) -> Table:
    """Join neighbouring bins until each holds about as many mappable positions.

    `mappable` gives them for each bin, and does not depend on the reads, so two samples get the same bins.
    """
    summed = [name for name in depth.columns if name.partition(".")[0] in ("count", "expected")]
    averaged = [name for name in ("mapq", "low_share", "gc", "mappability") if name in depth.columns]
    names = [name for name in depth.columns if name in ("start", "end", "copies", *summed, *averaged)]
    builder = TableBuilder({name: column_type("depth", name) for name in names})
    for contig in depth.rows:
        bins = dict(zip(names, depth.read(contig, *names), strict=True))
        (own,) = mappable.read(contig, "positions")
        firsts = _bin_starts(bins["start"], bins["end"], own, bins["copies"], positions)
        is_assessed = bins["expected"] > 0

        def total(values: Array, firsts: Array = firsts, is_assessed: Array = is_assessed) -> Array:
            return np.add.reduceat(values * is_assessed, firsts, dtype=np.float64)

        joined = {"start": bins["start"][firsts], "end": bins["end"][np.append(firsts[1:], len(own)) - 1]}
        joined["copies"] = bins["copies"][firsts]
        joined |= {name: total(bins[name]).round(2) for name in summed}
        for name in averaged:
            weights = bins["count" if name in ("mapq", "low_share") else "expected"].astype(np.float64)
            joined[name] = divide(total(bins[name] * weights), total(weights)).round(0 if name == "mapq" else 3)
        builder.append(contig, joined)
    return builder.finish(depth.header.derive("depth", bin_size=positions, mappable_per_bin=positions))


@kernel
def _bin_starts(start: Array, end: Array, mappable: Array, copies: Array, wanted: int) -> Array:
    """A new bin also starts where the expected copies change, after a break, and around a long unmappable stretch."""
    firsts, held, row = [0], 0.0, 0
    while row < len(start):
        stop = row + 1
        while not mappable[row] and stop < len(start) and not mappable[stop] and start[stop] == end[stop - 1]:
            stop += 1
        is_long_gap = not mappable[row] and end[stop - 1] - start[row] > wanted
        is_break = row > 0 and (copies[row] != copies[row - 1] or start[row] != end[row - 1])
        if row > firsts[-1] and (is_break or is_long_gap or held + mappable[row] / 2 > wanted):
            firsts.append(row)
            held = 0.0
        held = np.inf if is_long_gap else held + mappable[row]
        row = stop
    return np.array(firsts)
