"""ERDS's three refinements of deletions, with the paper's thresholds."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from cnvlet.shared.arrays import Array
from cnvlet.shared.depth.likelihood import DepthMeter
from cnvlet.shared.formats.calls import BY_BOTH, DEL, NO_SUPPORT, PASS, Call
from cnvlet.shared.genome.overlaps import CallIndex, likeness
from cnvlet.shared.junctions.junction_calls import LONGEST_WITHOUT_DEPTH, as_calls
from cnvlet.shared.junctions.stacks import Stacks
from cnvlet.shared.segment.depth_calls import judge_by_depth

ONE_PAIR_SUFFICES_ABOVE = 1000
RESCUE_BELOW_RD_RATIO = 1.4
FEWEST_PAIRS_TO_RESCUE = 3
CLIP_REACH, FEWEST_CLIPS = 200, 2


def refine_as_published(
    given: Sequence[Call],
    contig: str,
    contig_length: int,
    junctions: Array,
    stacks: tuple[Stacks, Stacks],
    meter: DepthMeter | None,
) -> list[Call]:
    deletions = junctions[(junctions["minus"] > junctions["plus"]) & (junctions["pairs"] > 0)]
    deletions = deletions[np.argsort(-deletions["pairs"], kind="stable")]
    clusters = CallIndex(as_calls(contig, contig_length, deletions))
    calls = [_supported(call, clusters, stacks) if call.type == DEL else call for call in given]
    return calls + (_rescued(calls, clusters, meter) if meter else [])


def _supported(call: Call, clusters: CallIndex, stacks: tuple[Stacks, Stacks]) -> Call:
    near = [clusters.calls[number] for number in clusters.near(call)]
    best = max(near, key=lambda other: (other.pairs or 0) * likeness(call, other), default=None)
    if best and likeness(call, best):
        call = replace(best, cn=call.cn, qual=call.qual, cn_estimate=call.cn_estimate, expected_cn=call.expected_cn,
                       claim=BY_BOTH, sample=call.sample, extra=call.extra)  # fmt: skip
    else:
        start, end = (_nearest_stack(side, at) for side, at in zip(stacks, (call.start, call.end), strict=True))
        call = replace(call, pairs=0, start=start, end=end) if start < end else replace(call, pairs=0)
    needed = 0 if call.size >= LONGEST_WITHOUT_DEPTH else 1 if call.size > ONE_PAIR_SUFFICES_ABOVE else 2
    return replace(call, filter=PASS if (call.pairs or 0) >= needed else NO_SUPPORT)


def _nearest_stack(stacks: Stacks, position: int) -> int:
    (found,) = stacks.strongest(np.array([position - CLIP_REACH]), np.array([position + CLIP_REACH]), FEWEST_CLIPS)
    return int(stacks.position[found]) if found >= 0 else position


def _rescued(called: Sequence[Call], clusters: CallIndex, meter: DepthMeter) -> list[Call]:
    profile = meter.profile
    candidates = [
        replace(call, expected_cn=int(profile.copies[profile.bin_at(np.array(call.start))]))
        for call in clusters.calls
        if (call.pairs or 0) >= FEWEST_PAIRS_TO_RESCUE
    ]
    taken, rescued = CallIndex(call for call in called if call.filter == PASS), []
    for call in judge_by_depth(meter, candidates):
        is_low = call.cn_estimate is not None and 2 * call.cn_estimate < RESCUE_BELOW_RD_RATIO * (call.expected_cn or 0)
        if is_low and not taken.overlapping(call):
            taken.add(call)
            rescued.append(replace(call, filter=PASS, claim=BY_BOTH))
    return rescued
