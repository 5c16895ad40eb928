"""BIC-seq2's cohort analysis: regions where CNVs recur, tested for more carriers among cases than among controls."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np
from scipy.stats import false_discovery_control, hypergeom

from cnvlet.shared.cohort.options import RegionOptions
from cnvlet.shared.formats.calls import PASS, Call
from cnvlet.shared.formats.region_table import Region
from cnvlet.shared.genome.overlaps import CallIndex

COMMON = "Common"
CARRIER_COVERS = 0.5  # Of a region.


@dataclass(frozen=True)
class Group:
    calls: Sequence[Call]
    size: int  # Samples, with or without calls.


def recurrent_regions(cases: Group, controls: Group, options: RegionOptions) -> list[Region]:
    """Regions are drawn from both groups alike, and all are tested: choosing by either would bias the test."""
    by_contig: dict[str, list[tuple[Call, bool]]] = defaultdict(list)
    for group, is_case in ((cases, True), (controls, False)):
        for call in group.calls:
            if call.filter == PASS:
                by_contig[call.chrom].append((call, is_case))
    found = [region for own in by_contig.values() for region in _regions_of_contig(own, options.overlap)]
    found = [(span, ill, well) for span, ill, well in found if len(ill) + len(well) >= options.min_cases]
    carriers = np.array([(len(ill), len(well)) for _, ill, well in found], np.int64).reshape(-1, 2)
    # One-sided Fisher's exact test.
    p_values = hypergeom.sf(carriers[:, 0] - 1, cases.size + controls.size, cases.size, carriers.sum(axis=1)).clip(0, 1)
    q_values = false_discovery_control(p_values) if len(found) else p_values
    regions = []
    for (span, ill, well), p_value, q_value in zip(found, p_values.tolist(), q_values.tolist(), strict=True):
        is_common = (
            len(well) > options.max_control_frequency * controls.size
            or len(ill) > options.max_case_frequency * cases.size
        )
        if len(ill) >= options.min_cases:
            span = replace(span, filter=COMMON if is_common else PASS)
            regions.append(Region(span, sorted(ill), cases.size, len(well), controls.size, p_value, q_value))
    return sorted(regions, key=lambda region: (region.p_value, region.span.chrom, region.span.start, region.span.type))


def _regions_of_contig(calls: list[tuple[Call, bool]], overlap: float) -> list[tuple[Call, set[str], set[str]]]:
    """Each region, with the cases and the controls that carry it."""
    calls.sort(key=lambda own: (own[0].start, own[0].end, own[0].type))
    index = CallIndex(call for call, _ in calls)
    regions = []
    for members in _clusters([call for call, _ in calls], overlap):
        starts, ends = [call.start for call in members], [call.end for call in members]
        start, end = (
            (np.quantile(own, 0.5, method="lower") for own in (starts, ends)) if overlap else (min(starts), max(ends))
        )
        span = Call(members[0].chrom, int(start), int(end), members[0].type)
        covered: dict[tuple[str, bool], int] = defaultdict(int)
        for number in index.near(span):
            call, is_case = calls[number]
            covered[call.sample, is_case] += call.overlap(span)
        carriers = [key for key, bases in covered.items() if bases >= (CARRIER_COVERS * span.size if overlap else 1)]
        ill, well = ({sample for sample, is_case in carriers if is_case == wanted} for wanted in (True, False))
        regions.append((span, ill, well))
    return regions


def _clusters(calls: list[Call], overlap: float) -> list[list[Call]]:
    """In order of position, each call joins the cluster whose extent it shares most, if it shares enough of both."""
    clusters: list[list[Call]] = []
    open_clusters: list[tuple[Call, list[Call]]] = []
    for call in calls:
        open_clusters = [(extent, members) for extent, members in open_clusters if extent.end > call.start]
        shares = [
            (extent.type == call.type) * call.overlap(extent) / max(call.size, extent.size)
            for extent, _ in open_clusters
        ]
        if shares and (best := max(shares)) > 0 and best >= overlap:
            extent, members = open_clusters[place := shares.index(best)]
            members.append(call)
            open_clusters[place] = replace(extent, end=max(extent.end, call.end)), members
        else:
            clusters.append([call])
            open_clusters.append((call, clusters[-1]))
    return clusters
