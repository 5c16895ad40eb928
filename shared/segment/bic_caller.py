"""BIC-seq2's second step, whole: depth tables in, segments and calls out."""

from collections.abc import Mapping

from cnvlet.shared.formats.calls import CallSet
from cnvlet.shared.formats.table import Table
from cnvlet.shared.segment.bic_segments import segment
from cnvlet.shared.segment.lanes import Lanes, pool_lanes, require_same_bins
from cnvlet.shared.segment.options import BicOptions
from cnvlet.shared.segment.sample_depth import SampleDepth
from cnvlet.shared.segment.segment_calls import germline_calls, published_calls
from cnvlet.shared.segment.somatic_calls import somatic_calls


def call_bic(
    sample: Mapping[str, Table], normal: Mapping[str, Table], options: BicOptions, threads: int = 1
) -> tuple[Table, CallSet]:
    """Each mapping holds the lanes of one sample, by their paths."""
    require_same_bins({**sample, **normal})
    tables = list(sample.values())
    # A tumour's amplifications are as deep as any pile-up.
    lanes = Lanes(pool_lanes(tables), tables, list(normal.values()), options.is_tumor, options.as_published)
    segments = segment(lanes, options, threads)
    if options.as_published:
        return segments, published_calls(segments)
    if options.is_tumor:
        return segments, somatic_calls(segments)
    return segments, germline_calls(segments, SampleDepth(lanes.pooled), threads)
