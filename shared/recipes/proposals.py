"""Every caller's proposals for one sample, united for the forest to judge."""

from cnvlet.shared.cohort.merge import Source, merge_callers
from cnvlet.shared.cohort.options import MergeOptions
from cnvlet.shared.formats.calls import CallSet
from cnvlet.shared.judge.locate import SampleTables
from cnvlet.shared.segment.bic_caller import call_bic
from cnvlet.shared.segment.options import BicOptions
from cnvlet.shared.segment.pse_calls import call_pse, has_pairs

# ERDS's calls have been refined, so their ends and verdicts are the ones to keep.
PRIORITY = ("erds", "bic", "pse")


def with_other_callers(refined: CallSet, sample: SampleTables, source: str, threads: int = 1) -> CallSet:
    depth = sample.depth.table
    found = {"bic": call_bic({source: depth}, {}, BicOptions(), threads)[1], "erds": refined}
    if has_pairs(depth):
        found["pse"] = call_pse(depth, sample.evidence, source, threads=threads)
    sources = [Source(name, calls) for name, calls in found.items()]
    return merge_callers(sources, None, MergeOptions(priority=PRIORITY, keep_failed=True))
