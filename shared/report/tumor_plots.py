"""A tumour's ratios, segments, allele fractions and purity fit."""

from collections.abc import Mapping
from typing import Any

import numpy as np
from markupsafe import Markup

from cnvlet.shared.arrays import Array
from cnvlet.shared.formats.calls import DEL, DUP
from cnvlet.shared.formats.table import Table
from cnvlet.shared.report.overview import GenomeAxis, Overview
from cnvlet.shared.report.svg import Plot
from cnvlet.shared.segment.segment_calls import each_contig
from cnvlet.shared.segment.somatic_calls import copy_changes

MOST_SNVS = 6000
FEWEST_READS_SHOWN = 6
KINDS = ("diploid", "triploid", "doubled")


def ratio_plot(overview: Overview, segments: Table) -> Markup:
    axis = GenomeAxis(overview)
    log2 = np.log2(np.maximum(axis.copies / axis.expected_copies, 1e-3)) - segments.header.facts["centre"]
    reach = float(np.clip(1.6 * np.quantile(np.abs(log2), 0.99), 0.5, 3))
    plot = axis.plot(300, (-reach, reach), "log2 ratio")
    axis.draw_windows(plot, log2)
    starts, ends, rows = _placed(axis, segments)
    change, _ = copy_changes(rows, segments.header)
    for style, is_own in ((DEL, change < 0), (DUP, change > 0), ("level", change == 0)):
        plot.segments(starts[is_own], rows["log2"][is_own], ends[is_own], rows["log2"][is_own], f"call {style}")
    return plot.svg("Log2 ratio and segments along the genome")


def allele_plot(overview: Overview, segments: Table, alleles: Mapping[str, Array]) -> Markup:
    axis = GenomeAxis(overview)
    plot = axis.plot(200, (0, 1), "allele fraction")
    step = sum(map(len, alleles.values())) // MOST_SNVS + 1
    for contig, sites in alleles.items():
        sites = sites[sites[:, 1:].sum(axis=1) >= FEWEST_READS_SHOWN][::step]
        if axis.has(contig):
            plot.points(axis.place(contig, sites[:, 0]), sites[:, 2] / sites[:, 1:].sum(axis=1), "dot faint")
    if "minor_fraction" in segments.columns:
        starts, ends, rows = _placed(axis, segments)
        known = ~np.isnan(rows["minor_fraction"])
        for level in (rows["minor_fraction"][known], 1 - rows["minor_fraction"][known]):
            plot.segments(starts[known], level, ends[known], level, "call split")
    return plot.svg("Allele fractions along the genome")


def copies_plot(overview: Overview, segments: Table) -> Markup:
    axis = GenomeAxis(overview)
    starts, ends, rows = _placed(axis, segments)
    is_long = ends - starts > axis.total / 200
    plot = axis.plot(
        220, (-0.3, min(max(rows["cn"][is_long].max(initial=0) + 1, 4), 10)), "copies in the tumour", whole=True
    )
    plot.segments(starts, rows["cn_estimate"], ends, rows["cn_estimate"], "call level")
    known = rows["minor_cn"] >= 0
    if rows["snvs"].any():
        plot.segments(
            starts[known], rows["minor_cn"][known] - 0.12, ends[known], rows["minor_cn"][known] - 0.12, "call split"
        )
    return plot.svg("Total and minor copy number along the genome")


def purity_plot(fit: Mapping[str, Any]) -> Markup:
    plot = Plot(540, 260, (0, 1), (-40, 2))
    plot.y_axis("log odds against the best")
    plot.x_axis("purity")
    for kind, scores in zip(KINDS, fit["profile"], strict=False):
        plot.line(np.arange(1, len(scores) + 1) / len(scores), np.array(scores), f"curve {kind}")
    return plot.svg("How well each purity fits")


def _placed(axis: GenomeAxis, segments: Table) -> tuple[Array, Array, dict[str, Array]]:
    """The segments that are long enough to see, and where they lie in the picture."""
    parts = [(contig, rows) for contig, rows in each_contig(axis.bundles.table(segments)) if axis.has(contig)]
    starts, ends = (
        np.concatenate([axis.place(contig, rows[edge]) for contig, rows in parts]) for edge in ("start", "end")
    )
    shown = ends - starts >= axis.window
    return (
        starts[shown],
        ends[shown],
        {name: np.concatenate([rows[name] for _, rows in parts])[shown] for name in segments.columns},
    )
