"""The whole genome at a glance: its depth in windows, and depth against GC content."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from markupsafe import Markup

from cnvlet.shared.arrays import Array, block_sums, divide
from cnvlet.shared.depth.gc_em import CLASSES, gc_class
from cnvlet.shared.formats.calls import DEL, DUP, PASS, Call
from cnvlet.shared.formats.table import Table
from cnvlet.shared.parallel import map_contigs
from cnvlet.shared.report.svg import Plot

WINDOWS = 3000
FEWEST_BINS_PER_WINDOW = 5
MOST_GC_BINS = 1_000_000
FEWEST_BINS_PER_CLASS = 20
HIGHEST_SHOWN = 6
WIDTH = 1100


@dataclass(frozen=True)
class ContigWindows:
    """Positions in the picture count assessed bins, so gaps and unread parts take no room."""

    name: str
    bins: int
    first_start: Array
    copies: Array
    expected_copies: Array
    is_well_mapped: Array


@dataclass(frozen=True)
class Overview:
    contigs: list[ContigWindows]
    window_bins: int
    assessed_bases: int
    by_gc: Array  # Rows: bins, reads, bases times copies, expected reads.


def survey_depth(depth: Table, threads: int) -> Overview:
    assessed = sum(int(np.count_nonzero(depth.columns["expected"][rows])) for rows in depth.batches(1 << 22))
    window, stride = max(assessed // WINDOWS, FEWEST_BINS_PER_WINDOW), assessed // MOST_GC_BINS + 1
    well_mapped = 0.8 * depth.header.facts["top_mapq"]

    def summarise(contig: str) -> tuple[ContigWindows, int, Array]:
        kept = depth.read(contig, "expected")[0] > 0
        start, end, count, copies, expected, mapq, gc = (
            depth.read(contig, name)[0][kept] for name in ("start", "end", "count", "copies", "expected", "mapq", "gc")
        )
        is_good = (mapq >= well_mapped) | (count == 0)
        measured = divide(block_sums(count, window), block_sums(expected / copies, window))
        good_share = block_sums(is_good, window) / block_sums(kept[kept], window)
        windows = ContigWindows(
            contig, len(start), start[::window].copy(), measured, copies[::window].copy(), good_share > 0.5
        )
        # Windows that hold a CNV would bend the curve.
        is_normal = np.abs(measured - windows.expected_copies) < 0.25 * windows.expected_copies
        rows = np.arange(0, len(start), stride)
        rows = rows[is_good[rows] & is_normal[rows // window]]
        values = (None, count[rows], (end[rows] - start[rows]) * copies[rows], expected[rows])
        by_gc = np.array([np.bincount(gc_class(gc[rows]), weights, CLASSES) for weights in values])
        return windows, int(end.sum(dtype=np.int64) - start.sum(dtype=np.int64)), by_gc

    parts = list(map_contigs(summarise, depth.rows, threads))
    contigs = [windows for windows, _, _ in parts if windows.bins]
    return Overview(contigs, window, sum(bases for _, bases, _ in parts), np.sum([gc for _, _, gc in parts], axis=0))


def genome_plot(overview: Overview, calls: Sequence[Call]) -> Markup:
    offsets = np.cumsum([0, *(contig.bins for contig in overview.contigs)])
    total, window = max(int(offsets[-1]), 1), overview.window_bins
    top = max(HIGHEST_SHOWN, max((int(contig.expected_copies.max()) + 2 for contig in overview.contigs), default=0))
    plot = Plot(WIDTH, 330, (0, total), (-0.15, top))
    wide = [(offset, c) for offset, c in zip(offsets, overview.contigs, strict=False) if c.bins > total / 200]
    for offset, contig in wide[1::2]:
        plot.band(offset, offset + contig.bins, "stripe")
    plot.y_axis("copies", whole=True)
    labels = [(offset + c.bins / 2, c.name.removeprefix("chr")) for offset, c in wide]
    fits = [len(label) * 7 < c.bins / total * WIDTH for (_, label), (_, c) in zip(labels, wide, strict=True)]
    plot.x_axis("assessed sequence, by contig", [label for label, fit in zip(labels, fits, strict=True) if fit])
    if not overview.contigs:
        return plot.svg("No sequence was assessed")

    placed = {contig.name: (offset, contig) for offset, contig in zip(offsets, overview.contigs, strict=False)}
    middles = np.concatenate(
        [np.minimum(np.arange(0, c.bins, window) + window / 2, c.bins) + at for at, c in placed.values()]
    )
    copies = np.concatenate([contig.copies for contig in overview.contigs])
    is_good = np.concatenate([contig.is_well_mapped for contig in overview.contigs])
    shown = np.arange(len(middles)) % (len(middles) // (2 * WINDOWS) + 1) == 0
    plot.points(middles[shown & ~is_good], copies[shown & ~is_good], "dot faint")
    plot.points(middles[shown & is_good], copies[shown & is_good], "dot")
    for kind in (DEL, DUP):
        marks = []
        for call in calls:
            if call.type == kind and call.filter == PASS and call.cn is not None and call.chrom in placed:
                offset, contig = placed[call.chrom]
                first, last = np.searchsorted(contig.first_start, (call.start, call.end))
                if last - first >= 2:  # Shorter calls would be specks that the windows cannot bear out.
                    level = call.cn if call.cn_estimate is None else call.cn_estimate
                    marks.append((offset + first * window, offset + min(last * window, contig.bins), level))
        starts, ends, levels = np.array(marks).reshape(-1, 3).T
        plot.segments(starts, levels, ends, levels, f"call {kind}")
    return plot.svg("Copy number along the genome")


def gc_plot(overview: Overview) -> Markup:
    bins, reads, exposure, expected = overview.by_gc
    shown = np.flatnonzero(bins >= FEWEST_BINS_PER_CLASS)
    before = divide(reads, exposure)[shown] / max(reads.sum() / max(exposure.sum(), 1), 1e-9)
    plot = Plot(540, 260, (10, 80), (0, max(1.5, float(before.max(initial=0)) * 1.05)))
    inside = (shown >= 10) & (shown <= 80)
    plot.y_axis("relative depth")
    plot.x_axis("GC content of the fragments, %")
    plot.line(shown[inside], before[inside], "curve before")
    plot.line(shown[inside], divide(reads, expected)[shown][inside], "curve after")
    return plot.svg("Depth against GC content, before and after normalisation")
