"""One call's depth and junction evidence."""

import numpy as np
from markupsafe import Markup

from cnvlet.shared.arrays import Array, block_sums, divide
from cnvlet.shared.formats.calls import DEL, Call
from cnvlet.shared.formats.schemas import Kind, Sides
from cnvlet.shared.formats.table import Table
from cnvlet.shared.report.svg import Plot

WIDTH = 540
LEAST_FLANK = 1500
MOST_POINTS = 150
MOST_LINKS = 45
NEAR_BREAKPOINT = 1000


def call_picture(call: Call, depth: Table, evidence: Table | None, is_tumor: bool) -> Markup:
    flank = max(call.size // 2, LEAST_FLANK, 10 * depth.header.facts["bin_size"])
    view = max(call.start - flank, 0), min(call.end + flank, depth.header.contigs[call.chrom])
    picture = _depth_panel(call, depth, view, is_tumor)
    return picture + _evidence_panel(call, evidence, view) if evidence is not None else picture


def _depth_panel(call: Call, depth: Table, view: tuple[int, int], is_tumor: bool) -> Markup:
    names = ("start", "end", "count", "copies", "expected", "mapq")
    columns = depth.read_between(call.chrom, *view, *names)
    start, end, count, copies, expected, mapq = (column[columns[4] > 0] for column in columns)
    bins = len(start) // MOST_POINTS + 1
    measured = divide(block_sums(count, bins), block_sums(expected / copies, bins))
    members = block_sums(np.ones(len(start)), bins)
    middle = block_sums(start / 2 + end / 2, bins) / members
    is_good = block_sums(np.where(count, mapq / depth.header.facts["top_mapq"], 1), bins) > 0.6 * members

    # A tumour's copy number, or a paralog set's, is not on the scale of this depth.
    level = None if is_tumor or call.paralog_set else call.cn if call.mosaic_fraction is None else call.cn_estimate
    inside = measured[(middle >= call.start) & (middle < call.end)]
    highest = max(4, 1.3 * float(np.median(inside) if len(inside) else 0) + 0.5, int(copies.max(initial=0)) + 2)
    plot = Plot(WIDTH, 190, view, (-0.15, highest))
    plot.band(call.start, call.end, f"span {call.type}")
    plot.y_axis("copies in the sample" if is_tumor else "copies", whole=True)
    plot.x_axis(f"position on {call.chrom}")
    plot.line(middle, copies[::bins], "expected")
    plot.points(middle[~is_good], measured[~is_good], "dot large faint")
    plot.points(middle[is_good], measured[is_good], "dot large")
    if level is not None:
        plot.line(np.array([call.start, call.end]), np.full(2, level), f"call {call.type}")
    return plot.svg(f"Depth around the call at {call.chrom}:{call.start + 1}-{call.end}")


def _evidence_panel(call: Call, evidence: Table, view: tuple[int, int]) -> Markup:
    def near(position: int) -> list[Array]:
        reach = position - NEAR_BREAKPOINT, position + NEAR_BREAKPOINT
        return evidence.read_between(call.chrom, *reach, "start", "end", "kind", "sides")

    plot = Plot(WIDTH, 150, view, (0, 1))
    plot.band(call.start, call.end, f"span {call.type}")
    plot.y_axis("reads", labelled=False)
    plot.x_axis("", [])
    start, end, kind, sides = near(call.start)
    fits = sides == (Sides.PLUS_MINUS if call.type == DEL else Sides.MINUS_PLUS)
    links = np.flatnonzero(fits & (np.abs(end.astype(np.int64) - call.end) <= NEAR_BREAKPOINT))
    links = links[:: len(links) // MOST_LINKS + 1]
    links = links[np.argsort(kind[links] < Kind.SPLIT, kind="stable")]
    heights = 0.97 - 0.7 * np.arange(len(links)) / max(len(links), 15)
    for is_pair, style in ((True, "link pair"), (False, "link split")):
        own = (kind[links] < Kind.SPLIT) == is_pair
        plot.segments(start[links[own]], heights[own], end[links[own]], heights[own], style)
    if not len(links):
        plot.note(sum(view) / 2, 0.6, "no pair or split read joins the two ends")

    for position in (call.start, call.end):
        start, _, kind, _ = near(position)
        places, reads = np.unique(
            start[(kind == Kind.CLIP) & (start >= view[0]) & (start <= view[1])], return_counts=True
        )
        places, reads = places[reads > 1], reads[reads > 1]
        plot.segments(places, np.zeros(len(places)), places, 0.24 * np.minimum(reads / 12, 1), "link clip")
    return plot.svg("Abnormal reads at the call's ends")
