"""BIC-seq2's second step, whole: depth tables in, segments and calls out."""

from cnvlet.shared.formats.calls import CallSet
from cnvlet.shared.formats.table import Table
from cnvlet.shared.segment.bic_segments import segment
from cnvlet.shared.segment.lanes import Lanes
from cnvlet.shared.segment.sample_depth import SampleDepth
from cnvlet.shared.segment.segment_calls import germline_calls, published_calls
from cnvlet.shared.segment.somatic_calls import somatic_calls


def call_bic(lanes: Lanes, threads: int = 1) -> tuple[Table, CallSet]:
    segments = segment(lanes, threads)
    if lanes.options.as_published:
        return segments, published_calls(segments)
    if lanes.options.is_tumor:
        return segments, somatic_calls(segments)
    return segments, germline_calls(segments, SampleDepth(lanes.total), threads)
