"""The whole genome at a glance: its depth in windows, and depth against GC content."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from markupsafe import Markup

from cnvlet.shared.arrays import Array, block_sums, divide
from cnvlet.shared.depth.gc_em import CLASSES, gc_class
from cnvlet.shared.formats.calls import DEL, DUP, PASS, Call
from cnvlet.shared.genome.bundles import Bundles
from cnvlet.shared.parallel import map_contigs
from cnvlet.shared.report.svg import Plot
from cnvlet.shared.segment.sample_depth import SampleDepth

WINDOWS = 3000
SHORTEST_WINDOW = 500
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
    end: int
    copies: Array
    expected_copies: Array
    is_well_mapped: Array


@dataclass(frozen=True)
class Overview:
    bundles: Bundles
    contigs: list[ContigWindows]
    window_bins: int
    assessed_bases: int
    by_gc: Array  # Rows: bins, reads, bases times copies, expected reads.


def survey_depth(sample: SampleDepth, threads: int) -> Overview:
    depth = sample.bundled
    assessed = sum(int(np.count_nonzero(depth.columns["expected"][rows])) for rows in depth.batches(1 << 22))
    fewest = -(-SHORTEST_WINDOW // depth.header.facts["bin_size"])
    window, stride = max(assessed // WINDOWS, fewest), assessed // MOST_GC_BINS + 1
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
            contig,
            len(start),
            start[::window].copy(),
            int(end.max(initial=0)),
            measured,
            copies[::window].copy(),
            good_share > 0.5,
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
    return Overview(
        sample.bundles, contigs, window, sum(bases for _, bases, _ in parts), np.sum([gc for _, _, gc in parts], axis=0)
    )


class GenomeAxis:
    """The assessed windows of all contigs, end to end."""

    def __init__(self, overview: Overview) -> None:
        contigs, self.window, self.bundles = overview.contigs, overview.window_bins, overview.bundles
        offsets = np.cumsum([0, *(contig.bins for contig in contigs)])
        self.total = max(int(offsets[-1]), 1)
        self._placed = {contig.name: (int(offset), contig) for offset, contig in zip(offsets, contigs, strict=False)}
        self.copies = np.concatenate([[], *(contig.copies for contig in contigs)])
        self.expected_copies = np.concatenate([[], *(contig.expected_copies for contig in contigs)])
        self._is_good = np.concatenate([[], *(contig.is_well_mapped for contig in contigs)]) > 0
        middles = (
            at + np.minimum(np.arange(0, c.bins, self.window) + self.window / 2, c.bins)
            for at, c in self._placed.values()
        )
        self._middles = np.concatenate([[], *middles])

    def has(self, contig: str) -> bool:
        return self.bundles.place(contig)[0] in self._placed

    def place(self, contig: str, positions: Array) -> Array:
        name, shift = self.bundles.place(contig)
        offset, own = self._placed[name]
        places = np.append(np.arange(0, own.bins, self.window), own.bins)
        return np.asarray(offset + np.interp(positions + shift, np.append(own.first_start, own.end), places))

    def plot(self, height: int, y_range: tuple[float, float], title: str, whole: bool = False) -> Plot:
        plot = Plot(WIDTH, height, (0, self.total), y_range)
        wide = [(offset, contig) for offset, contig in self._placed.values() if contig.bins > self.total / 200]
        for offset, contig in wide[1::2]:
            plot.band(offset, offset + contig.bins, "stripe")
        plot.y_axis(title, whole=whole)
        labels = [(offset + c.bins / 2, c.name.removeprefix("chr"), c.bins / self.total * WIDTH) for offset, c in wide]
        plot.x_axis("assessed sequence, by contig", [(at, name) for at, name, room in labels if 6 * len(name) < room])
        return plot

    def draw_windows(self, plot: Plot, values: Array) -> None:
        shown = np.arange(len(values)) % (len(values) // (2 * WINDOWS) + 1) == 0
        for style, own in (("dot faint", shown & ~self._is_good), ("dot", shown & self._is_good)):
            plot.points(self._middles[own], values[own], style)


def genome_plot(overview: Overview, calls: Sequence[Call]) -> Markup:
    axis = GenomeAxis(overview)
    plot = axis.plot(330, (-0.15, max(HIGHEST_SHOWN, axis.expected_copies.max(initial=0) + 2)), "copies", whole=True)
    axis.draw_windows(plot, axis.copies)
    for kind in (DEL, DUP):
        marks = [
            (
                *axis.place(call.chrom, np.array([call.start, call.end])),
                call.cn if call.cn_estimate is None else call.cn_estimate,
            )
            for call in calls
            if call.type == kind
            and call.filter == PASS
            and call.cn is not None
            and axis.has(call.chrom)
            and not call.paralog_set
        ]
        starts, ends, levels = np.array(marks).reshape(-1, 3).T
        long = ends - starts >= 2 * axis.window  # Shorter calls would be specks that the windows cannot bear out.
        plot.segments(starts[long], levels[long], ends[long], levels[long], f"call {kind}")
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
