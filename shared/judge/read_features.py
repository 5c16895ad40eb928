"""Features that count the abnormal reads in a window around each breakpoint, as the paper's do."""

import numpy as np

from cnvlet.shared.arrays import Array, divide, within
from cnvlet.shared.formats.schemas import Kind, Sides
from cnvlet.shared.judge.locate import FEWEST_IN_STACK, WINDOW, Located, SampleTables

MOST_PER_WINDOW = 2000


def read_features(sample: SampleTables, contig: str, located: Located) -> dict[str, Array]:
    names = ("start", "end", "kind", "sides", "gap", "start_mapq", "end_mapq")
    start, end, kind, sides, gap, start_mapq, end_mapq = sample.bundled_evidence.read(contig, *names)
    header, count = sample.evidence.header, len(located.is_gain)
    read_length, fragment_length = header.typical_lengths()
    mean_depth = header.facts["reads_per_base"] * read_length
    by_end = np.argsort(end, kind="stable")

    # Each row that may stop near a breakpoint, once for each site.
    reach = WINDOW + fragment_length
    keys = []
    for at in located.ends:
        for places, order in ((start, None), (end[by_end], by_end)):
            site, found = within(places.astype(np.int64), at - reach, at + reach, MOST_PER_WINDOW)
            keys.append(site << 32 | (found if order is None else order[found]))
    site, row = np.divmod(np.unique(np.concatenate(keys)), 1 << 32)
    kind, sides, gap, is_gain = kind[row], sides[row], gap[row], located.is_gain[site]
    # [breakpoint, end of the row, row]
    offset = np.stack([start[row], end[row]]).astype(np.int64) - located.ends[:, None, site]
    distance, is_pair = np.abs(offset), kind <= Kind.SAME_STRAND
    # A pair's read counts if any of it is in the window. It lies to the side of where it stops.
    to_middle = np.where(np.stack([sides >> 1, sides]) & 1, 1, -1) * (read_length // 2) * is_pair
    is_within = np.abs(offset + to_middle) <= WINDOW + np.abs(to_middle)
    at_left, at_right = is_within[:, 0] | is_within[:, 1]
    is_split, is_clip = (kind == Kind.SPLIT) | (kind == Kind.DELETION), kind == Kind.CLIP
    is_inverted = (sides == Sides.PLUS_PLUS) | (sides == Sides.MINUS_MINUS)
    is_in_line = (sides == Sides.PLUS_MINUS) | (sides == Sides.MINUS_PLUS)
    is_close = distance <= WINDOW + fragment_length * is_pair
    joins = is_close[0, 0] & is_close[1, 1] & (sides == np.where(is_gain, Sides.MINUS_PLUS, Sides.PLUS_MINUS))

    def total(values: Array) -> Array:
        return np.bincount(site, values, count)

    def scaled(is_counted: Array) -> Array:
        scaled: Array = total(is_counted) / mean_depth
        return scaled

    depths = located.meter.measure(located.ends[0], located.ends[1], located.baseline)
    is_left_clip = sides == np.where(is_gain, Sides.MINUS, Sides.PLUS)
    return {
        "Mean.depth": np.nan_to_num(depths.copies) / sample.header.facts["expected_copies"]["ploidy"],
        "Left.LL.RR": scaled(at_left & (kind == Kind.SAME_STRAND)),
        "Left.RL": scaled(at_left & (kind == Kind.EVERTED)),
        "Right.LL.RR": scaled(at_right & (kind == Kind.SAME_STRAND)),
        "Right.RL": scaled(at_right & (kind == Kind.EVERTED)),
        "DI": scaled((at_left | at_right) & is_split & is_in_line),
        "IN": scaled((at_left | at_right) & is_split & is_inverted),
        "Left.SCR": scaled(at_left & is_clip & is_left_clip),
        "Right.SCR": scaled(at_right & is_clip & ~is_left_clip),
        "Left.Right.SCR": scaled(joins & is_split),
        "Left.SCR.cluster": located.stack_weights[0] >= FEWEST_IN_STACK,
        "Right.SCR.cluster": located.stack_weights[1] >= FEWEST_IN_STACK,
        "Microhomo": _commonest(site, gap, joins & is_split & (gap < 0), count) / mean_depth,
        "Link.MAPQ": divide(total(joins * np.minimum(start_mapq[row], end_mapq[row])), total(joins))
        / sample.header.facts["top_mapq"],
        "Link.Rival": scaled((at_left | at_right) & is_in_line & ~joins & (kind != Kind.INSERTION)),
        "Link.Inverted": scaled((at_left | at_right) & is_inverted),
    }


def _commonest(site: Array, values: Array, is_counted: Array, count: int) -> Array:
    """For each site, how many of its rows share its commonest value."""
    groups, sizes = np.unique(np.column_stack([site, values])[is_counted], axis=0, return_counts=True)
    most = np.zeros(count)
    np.maximum.at(most, groups[:, 0], sizes)
    return most
