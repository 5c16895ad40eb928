"""Every caller's proposals for one sample, united for the forest to judge."""

from cnvlet.shared.cohort.merge import Source, merge_callers
from cnvlet.shared.cohort.options import MergeOptions
from cnvlet.shared.formats.calls import CallSet
from cnvlet.shared.judge.locate import SampleTables
from cnvlet.shared.segment.bic_segments import segment
from cnvlet.shared.segment.lanes import Lanes
from cnvlet.shared.segment.options import BicOptions
from cnvlet.shared.segment.pse_calls import call_pse, has_pairs
from cnvlet.shared.segment.segment_calls import germline_calls

# ERDS's calls have been refined, so their ends and verdicts are the ones to keep.
PRIORITY = ("erds", "bic", "pse")


def with_other_callers(refined: CallSet, sample: SampleTables, source: str, threads: int = 1) -> CallSet:
    depth = sample.depth.table
    segments = segment(Lanes.of({source: depth}, {}, BicOptions()), threads)
    found = {"bic": germline_calls(segments, sample.depth, threads), "erds": refined}
    if has_pairs(depth):
        found["pse"] = call_pse(depth, sample.evidence, source, threads=threads)
    sources = [Source(name, calls) for name, calls in found.items()]
    return merge_callers(sources, None, MergeOptions(priority=PRIORITY, keep_failed=True))
