"""Counting reads and ordinary pairs in bins."""

from collections.abc import Sequence

import numpy as np

from cnvlet.shared.arrays import Array, divide, weighted_quantile
from cnvlet.shared.errors import InputError
from cnvlet.shared.formats.header import Header
from cnvlet.shared.formats.schemas import COUNTS, INSERTS, column_type, types_of
from cnvlet.shared.formats.table import Table, TableBuilder
from cnvlet.shared.jit import helper, kernel
from cnvlet.shared.reads.grid import Grid, bins_per_span
from cnvlet.shared.reads.inserts import CONFIDENT_MAPQ, LONGEST_INSERT, InsertSizes, inward_insert, is_stretched
from cnvlet.shared.reads.limits import MOST_BINS, MOST_BYTES_OF_SUMS, MOST_LIBRARIES

FINEST_BIN = 100
BIN_SIZES = [FINEST_BIN * step * 10**power for power in range(4) for step in (1, 2, 5)]
FEWEST_READS_PER_BIN = 9
DEPTH_WINDOW_BINS = 100

# Sums per bin. The three for pairs are kept as differences between neighbours; two per library follow.
PAIRS, SHIFT, SHIFT_SQUARED, SEEN, MAPQ, PER_LIBRARY = range(6)
CONTIG, START, END, FIRST_BIN = range(4)  # Of a span. The last is known only within its group.


def require_room(source: str, grid: Grid, bin_size: int | None, libraries: int) -> None:
    """Refuse a header that asks for more than we can count. `libraries` includes the one for undeclared groups."""
    if libraries - 1 > MOST_LIBRARIES:
        raise InputError(
            f"{source}: its read groups make {libraries - 1:,} libraries, and the limit is {MOST_LIBRARIES}. "
            "Give the groups of one library the same LB tag with `samtools reheader`."
        )
    size = bin_size or FINEST_BIN
    bins = bins_per_span(grid.spans, size)
    remedy = "Give a larger --bin-size, or --regions."
    if bins.sum() > MOST_BINS:
        raise InputError(
            f"{source}: its contigs make {bins.sum():,} bins of {size} bp, and the limit is {MOST_BINS:,}. {remedy}"
        )
    needed = np.bincount(grid.group_of_span, bins, 1) * (PER_LIBRARY + 2 * libraries) * np.int64().itemsize
    if needed.max() > MOST_BYTES_OF_SUMS:
        raise InputError(
            f"{source}: counting {grid.names[grid.spans_of(int(needed.argmax()))[0, 0]]} in bins of {size} bp would "
            f"take {needed.max() / 2**30:,.1f} GB of memory, and the limit is {MOST_BYTES_OF_SUMS >> 30} GB. {remedy}"
        )


class BinCounter:
    """Counts at the finest bin size, since the depth that decides the final size is known only at the end."""

    def __init__(self, grid: Grid, bin_size: int | None, min_mapq: int, inserts: Sequence[InsertSizes]) -> None:
        self._grid = grid
        self._given_size, self._size, self._min_mapq = bin_size, bin_size or FINEST_BIN, min_mapq
        self._inserts = np.array([(sizes.median, sizes.limit) for sizes in inserts], np.int64)
        self._libraries = len(inserts)
        self._count_names = [f"count.{number + 1}" for number in range(self._libraries)]
        self._low_names = [f"low.{number + 1}" for number in range(self._libraries)]
        types = {name: np.dtype("u4") for name in ("seen", *self._count_names, *self._low_names)}
        self._fine = TableBuilder(types | {"mapq": np.dtype("i8")} | types_of(INSERTS))
        # For each group, the spans of its contigs that have reads. Their fine bins go under the first one's name.
        self._spans_with_reads: list[Array] = []
        self.has_reads = np.zeros(len(grid.names), bool)
        self._window_depths: list[Array] = []
        self.library_totals = np.zeros((self._libraries, 3), np.int64)  # reads, bases, pairs

    def begin(self, group: int) -> None:
        self._spans = self._grid.spans_of(group)
        self._bins = bins_per_span(self._spans, self._size)
        self._layout = np.column_stack([self._spans, np.cumsum(self._bins) - self._bins])
        self._sums = np.zeros((self._bins.sum() + 1, PER_LIBRARY + 2 * self._libraries), np.int64)

    def add(self, reads: Array) -> None:
        _count(reads, self._layout, self._size, self._min_mapq, self._inserts, self._sums, self.library_totals)

    def end(self) -> None:
        sums = self._sums[:-1]
        del self._sums
        pairs, shift, sd = _pair_statistics(sums)
        columns = {"pairs": pairs, "insert_shift": shift, "insert_sd": sd, "mapq": sums[:, MAPQ]}
        for library, (count, low) in enumerate(zip(self._count_names, self._low_names, strict=True)):
            columns[count], columns[low] = sums[:, PER_LIBRARY + 2 * library], sums[:, PER_LIBRARY + 2 * library + 1]
        columns["seen"] = seen = sums[:, SEEN].astype(np.uint32)

        contigs, first_spans = np.unique(self._spans[:, CONTIG], return_index=True)
        bins = np.add.reduceat(self._bins, first_spans)
        _, _, firsts = _tile(np.column_stack([contigs, np.zeros_like(bins), bins]), DEPTH_WINDOW_BINS, 1)
        depths = np.add.reduceat(seen, firsts, dtype=np.int64) / np.diff(firsts, append=len(seen))
        self._window_depths.append(depths[depths > 0])
        self.has_reads[np.repeat(contigs, -(-bins // DEPTH_WINDOW_BINS))[depths > 0]] = True

        is_kept = self.has_reads[self._spans[:, CONTIG]]
        if is_kept.any():
            rows = slice(None) if is_kept.all() else np.repeat(is_kept, self._bins)
            self._spans_with_reads.append(spans := self._spans[is_kept])
            self._fine.append(self._grid.names[spans[0, CONTIG]], {name: own[rows] for name, own in columns.items()})

    def typical_reads_per_base(self) -> float:
        """The depth where the typical read lies, which neither empty stretches nor pile-ups disturb."""
        depths = np.concatenate(self._window_depths)
        is_more_than_stray = depths >= np.quantile(depths, 0.9, method="lower") / 100
        ceiling = np.quantile(depths[is_more_than_stray], 0.75, method="lower")
        return weighted_quantile(depths, np.minimum(depths, ceiling)) / self._size

    def bin_size(self) -> int:
        density = self.typical_reads_per_base()
        return self._given_size or next((s for s in BIN_SIZES if s * density >= FEWEST_READS_PER_BIN), BIN_SIZES[-1])

    def finish(self, header: Header, libraries: int) -> Table:
        """The counts table. If there are several `libraries`, each has columns of its own."""
        fine = self._fine.finish(header)
        apart = {f".{library + 1}": library for library in range(libraries)} if libraries > 1 else {}
        names = [stem + suffix for suffix in apart for stem in ("count", "low_share")]
        builder = TableBuilder(types_of(COUNTS, INSERTS) | {name: column_type("counts", name) for name in names})
        bin_size = self.bin_size()
        for spans in self._spans_with_reads:
            sizes = self._grid.sizes(spans[:, CONTIG], bins_per_span(spans, bin_size))
            builder.extend(sizes, self._final_bins(fine, spans, bin_size, apart))
        return builder.finish(header)

    def _final_bins(self, fine: Table, spans: Array, bin_size: int, apart: dict[str, int]) -> dict[str, Array]:
        start, end, firsts = _tile(spans, bin_size, self._size)
        contig = self._grid.names[spans[0, CONTIG]]

        def total(name: str) -> Array:
            (values,) = fine.read(contig, name)
            return values if bin_size == self._size else np.add.reduceat(values, firsts, dtype=np.int64)

        def share(low: Array, count: Array) -> Array:
            return divide(low, count).round(3)

        counts, lows = [total(name) for name in self._count_names], [total(name) for name in self._low_names]
        count, low = np.sum(counts, axis=0), np.sum(lows, axis=0)
        seen = total("seen")
        # Reads under the MAPQ limit are left out of the count, yet they show that the bin is hard to map.
        columns = {"start": start, "end": end, "count": count, "low_share": share(low + (seen - count), seen)}
        columns["mapq"] = np.rint(divide(total("mapq"), seen))
        columns |= {name: fine.read(contig, name)[0][firsts] for name in types_of(INSERTS)}
        for suffix, library in apart.items():
            columns[f"count{suffix}"] = counts[library]
            columns[f"low_share{suffix}"] = share(lows[library], counts[library])
        return columns


@kernel
def _tile(spans: Array, size: int, fine_size: int) -> tuple[Array, Array, Array]:
    """Each bin's start, end and first fine bin."""
    total = 0
    for span in range(len(spans)):
        total += (spans[span, END] - spans[span, START] + size - 1) // size
    starts, ends, firsts = np.empty(total, np.uint32), np.empty(total, np.uint32), np.empty(total, np.int64)
    row = fine_bins = 0
    for span in range(len(spans)):
        begin, end = spans[span, START], spans[span, END]
        for start in range(begin, end, size):
            starts[row], ends[row] = start, min(start + size, end)
            firsts[row] = fine_bins + (start - begin) // fine_size
            row += 1
        fine_bins += (end - begin + fine_size - 1) // fine_size
    return starts, ends, firsts


@helper
def _span_of(layout: Array, low: int, high: int, position: int) -> int:
    """Of the spans from `low` to `high`, the first that ends after `position`, or else the last."""
    while low < high:
        middle = (low + high) // 2
        if layout[middle, END] <= position:
            low = middle + 1
        else:
            high = middle
    return low


@helper
def _first_bin_from(layout: Array, low: int, high: int, size: int, position: int) -> int:
    span = _span_of(layout, low, high, position)
    inside = min(max(position, layout[span, START]), layout[span, END]) - layout[span, START]
    first: int = layout[span, FIRST_BIN] + np.uint32(inside + size - 1) // np.uint32(size)
    return first


@kernel
def _count(reads: Array, layout: Array, size: int, min_mapq: int, inserts: Array, sums: Array, totals: Array) -> None:
    contig, low, high = -1, 0, 0
    for read in reads:
        if not read["is_counted"]:
            continue
        if read["contig"] != contig:
            contig = read["contig"]
            low = int(np.searchsorted(layout[:, CONTIG], contig))
            high = int(np.searchsorted(layout[:, CONTIG], contig, "right")) - 1
        library, mapq, middle = read["library"], read["mapq"], read["middle"]
        totals[library, 0] += 1
        totals[library, 1] += read["length"]
        span = _span_of(layout, low, high, middle)
        if layout[span, START] <= middle < layout[span, END]:
            row = layout[span, FIRST_BIN] + np.uint32(middle - layout[span, START]) // np.uint32(size)
            sums[row, SEEN] += 1
            sums[row, MAPQ] += mapq
            sums[row, PER_LIBRARY + 2 * library] += mapq >= min_mapq
            sums[row, PER_LIBRARY + 2 * library + 1] += min_mapq <= mapq < CONFIDENT_MAPQ
        insert = inward_insert(read)
        if 0 < insert <= LONGEST_INSERT and mapq >= min_mapq and not is_stretched(read, inserts[library, 1]):
            totals[library, 2] += 1
            shift = insert - inserts[library, 0] if inserts[library, 0] else 0
            first = _first_bin_from(layout, low, high, size, read["start"])
            stop = _first_bin_from(layout, low, high, size, read["start"] + insert)
            sums[first, PAIRS] += 1
            sums[first, SHIFT] += shift
            sums[first, SHIFT_SQUARED] += shift * shift
            sums[stop, PAIRS] -= 1
            sums[stop, SHIFT] -= shift
            sums[stop, SHIFT_SQUARED] -= shift * shift


@kernel
def _pair_statistics(sums: Array) -> tuple[Array, Array, Array]:
    pairs, shift, sd = np.zeros(len(sums), np.uint32), np.zeros(len(sums), np.int16), np.zeros(len(sums), np.uint16)
    count = total = squares = 0
    for row in range(len(sums)):
        count += sums[row, PAIRS]
        total += sums[row, SHIFT]
        squares += sums[row, SHIFT_SQUARED]
        if count:
            mean = total / count
            pairs[row], shift[row] = count, np.rint(mean)
            sd[row] = np.rint(np.sqrt(max(squares / count - mean * mean, 0.0)))
    return pairs, shift, sd
