"""The structure of a batch, and one call's exons against its references."""

import re
from collections.abc import Sequence

import numpy as np
from markupsafe import Markup

from cnvlet.shared.arrays import divide
from cnvlet.shared.exome.depths import BatchDepth
from cnvlet.shared.formats.calls import MISSING, Call
from cnvlet.shared.formats.gene_table import GeneHit
from cnvlet.shared.formats.targets import Targets
from cnvlet.shared.report.call_picture import WIDTH
from cnvlet.shared.report.svg import Plot

LEAST_FLANK, MOST_FLANK = 6, 80  # Targets.
MOST_SHOWN = 400
TICKS, LONGEST_LABEL = 6, 12
NAMED_OUTLIERS = 4


def batch_plot(depth: BatchDepth) -> Markup:
    places = np.array([own["place"] for own in depth.samples], float)
    others = np.array(depth.table.header.facts.get("other_references", []), float).reshape(-1, 2)
    everyone = np.vstack([places, others])
    margin = 0.12 * np.ptp(everyone, axis=0) + 1e-3
    plot = Plot(WIDTH, 340, *zip(everyone.min(axis=0) - margin, everyone.max(axis=0) + margin, strict=True))
    plot.y_axis("second axis")
    plot.x_axis("first axis")
    has_failed = np.array([bool(own["failures"]) for own in depth.samples])
    for own, style in ((others, "faint"), (places[~has_failed], ""), (places[has_failed], "failed")):
        plot.points(own[:, 0], own[:, 1], f"dot sample {style}")
    # Only the loneliest are named, where there is room.
    spread = (places[:, None] - everyone) / margin
    room = np.sort(np.linalg.norm(spread, axis=2), axis=1)[:, min(1, len(everyone) - 1)]
    for sample in np.argsort(-room, kind="stable")[:NAMED_OUTLIERS].tolist():
        if room[sample] > 0.6 or len(places) == 1:
            plot.note(places[sample, 0], places[sample, 1] + 0.25 * margin[1], depth.names[sample][:20])
    return plot.svg("The samples, placed so that those with similar depth lie close")


def exon_picture(call: Call, depth: BatchDepth, hits: Sequence[GeneHit]) -> Markup:
    first, stop = depth.targets.under(call.chrom, call.start, call.end)
    view = _view(depth.targets, call.chrom, first, stop, hits)
    own = depth.of(depth.names.index(call.sample), view)
    shown = np.flatnonzero(own.expected > 0)
    shown = shown[:: len(shown) // MOST_SHOWN + 1]
    at, copies = shown + view.start, own.copies[shown].astype(float)
    measured, sd = (
        divide(values[shown] * copies, own.expected[shown]) for values in (own.count, np.sqrt(own.variance))
    )
    plot = Plot(WIDTH, 190, (view.start - 1, view.stop), (-0.15, max(4, (call.cn_estimate or 0) + 1.5)))
    plot.band(first - 0.5, stop - 0.5, f"span {call.type}")
    plot.y_axis("copies", whole=True)
    ticks = np.unique(np.linspace(view.start, view.stop - 1, 2 * TICKS + 1)[1::2].round().astype(int)).tolist()
    plot.x_axis(f"targets on {call.chrom}, in order", [(row, _label(depth.targets, row)) for row in ticks])
    plot.boxes(at - 0.5, copies - 2 * sd, at + 0.5, copies + 2 * sd, "references")
    if call.cn is not None:
        plot.line(np.array([first - 0.5, stop - 0.5]), np.full(2, call.cn), f"call {call.type}")
    plot.points(at, measured, "dot large")
    return plot.svg(f"The targets around the call of {call.sample} at {call.chrom}:{call.start + 1}-{call.end}")


def _view(targets: Targets, contig: str, first: int, stop: int, hits: Sequence[GeneHit]) -> slice:
    """The whole gene: by the annotation, or else as far as the targets' names begin alike."""
    rows = targets.rows[contig]
    lowest, highest = max(first - MOST_FLANK, rows.start), min(stop + MOST_FLANK, rows.stop)
    low, high = first, stop
    if hits:
        low, high = targets.under(contig, min(hit.start for hit in hits), max(hit.end for hit in hits))
    else:
        while low > lowest and gene_of_label(targets.name[low - 1]) == gene_of_label(targets.name[first]) != "":
            low -= 1
        while high < highest and gene_of_label(targets.name[high]) == gene_of_label(targets.name[stop - 1]) != "":
            high += 1
    return slice(max(min(low, first - LEAST_FLANK), lowest), min(max(high, stop + LEAST_FLANK), highest))


def gene_of_label(name: str) -> str:
    """`DMD` of `DMD_ex45`, and `Ex` of `Ex45`."""
    gene, *rest = re.split(r"[_.:|,; ]", name)
    return gene if rest else gene.rstrip("0123456789-")


def _label(targets: Targets, row: int) -> str:
    name = str(targets.name[row])
    return (
        f"{targets.start[row] + 1:,}" if name == MISSING else name[:LONGEST_LABEL] + "…" * (len(name) > LONGEST_LABEL)
    )
