"""BIC-seq2's cohort analysis: regions where CNVs recur, tested for more carriers among cases than among controls."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

import numpy as np
from scipy.stats import false_discovery_control, hypergeom

from cnvlet.shared.cohort.clusters import clusters, ranked
from cnvlet.shared.cohort.options import RegionOptions
from cnvlet.shared.formats.calls import DEL, DUP, PASS, Call
from cnvlet.shared.formats.region_table import Region
from cnvlet.shared.formats.targets import merge_labelled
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
    for span in _spans(index.calls, overlap):
        covered: dict[tuple[str, bool], int] = defaultdict(int)
        for number in index.near(span):
            call, is_case = calls[number]
            covered[call.sample, is_case] += call.overlap(span)
        carriers = [key for key, bases in covered.items() if bases >= (CARRIER_COVERS * span.size if overlap else 1)]
        ill, well = ({sample for sample, is_case in carriers if is_case == wanted} for wanted in (True, False))
        regions.append((span, ill, well))
    return regions


def _spans(calls: list[Call], overlap: float) -> Iterator[Call]:
    """The typical ends of each cluster or, at an overlap of 0, the extent of each chain of calls."""
    if not overlap:
        for kind in (DEL, DUP):
            chains = merge_labelled((call.start, call.end, "") for call in calls if call.type == kind)
            yield from (Call(calls[0].chrom, start, end, kind) for start, end, _ in chains)
        return
    rows = ranked(calls, {}, priority=0)
    for members in clusters(rows, overlap):
        start, end = (int(np.sort(rows[edge][members])[(len(members) - 1) // 2]) for edge in ("start", "end"))
        yield Call(calls[0].chrom, start, end, calls[members[0]].type)
