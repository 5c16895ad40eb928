"""Features of a call's depth, and of its junction and stacks. A positive change or z is one towards the call's type."""

from itertools import pairwise

import numpy as np

from cnvlet.shared.arrays import Array, divide
from cnvlet.shared.depth.likelihood import Depths
from cnvlet.shared.judge.locate import FEWEST_TO_MOVE, Located
from cnvlet.shared.junctions.breakends import FACING_REACH, LOG_ODDS_PER_END
from cnvlet.shared.junctions.judge import FLANK, expected_support, most_log_odds, support_log_odds
from cnvlet.shared.segment.depth_calls import LEAST_MAPPABILITY_OF_GAIN, depth_prior

LEAST_STEP_FLANK = 500
FURTHEST = 40  # Odds and z beyond this tell no more.
MOST_CHANGE = 4
PARTS_PER_END = 4
# The odds are sure if the whole call is changed and well mapped, and its reads are not clipped all along.
SURE_CHANGE, SURE_STACKS = 0.5, 0.4
SUREST = np.array([14, 20])  # Without a precise junction, and with: a real change may still have other ends.
# Long CNVs are rare in any training set, and long false junctions common. So all long calls are made to look alike.
LONGEST, MOST_READS = 30_000, 1500


def depth_features(located: Located) -> dict[str, Array]:
    (starts, ends), length, baseline, sign = located.ends, located.length, located.baseline, located.sign

    def change(depths: Depths) -> Array:
        return np.asarray(np.nan_to_num((depths.copies - baseline) * sign).clip(-MOST_CHANGE, MOST_CHANGE))

    def z(depths: Depths, copies: Array) -> Array:
        return np.asarray((sign * depths.z_score(copies) * (depths.per_copy > 0)).clip(-FURTHEST, FURTHEST))

    whole = located.measure(starts, ends)
    copies, depth_odds = whole.best_change(baseline, located.is_gain)
    depth_odds = np.where(whole.per_copy > 0, depth_odds, 0).clip(-FURTHEST, FURTHEST)
    reach, step = np.clip(length // 3, 1, FLANK), np.clip(length, LEAST_STEP_FLANK, FLANK)
    inner = located.measure(starts, starts + reach), located.measure(ends - reach, ends)
    outer = located.measure(starts - step, starts), located.measure(ends, ends + step)
    quarters = pairwise(starts + np.outer(np.arange(5), length) // 4)
    one_step = np.maximum(baseline + sign, 0)
    flank_copies = divide(outer[0].reads + outer[1].reads, outer[0].per_copy + outer[1].per_copy)
    inside = np.where(whole.per_copy > 0, whole.copies, baseline)
    flank_changes = [change(flank) for flank in outer]
    flank_mappability = np.minimum(outer[0].mappability, outer[1].mappability)
    reads = np.maximum(whole.per_copy * baseline, 1)

    junctions, coverage = located.junctions, located.coverage
    junction_odds = support_log_odds(junctions, coverage)
    firm_ends = (located.stack_weights >= FEWEST_TO_MOVE).sum(axis=0)
    prior = np.maximum(
        np.minimum(junction_odds, most_log_odds(length)), depth_prior(length) + LOG_ODDS_PER_END * firm_ends
    )
    stacks = located.stack_weights / coverage.crossing_reads
    others = _other_stacks(located)
    quarter_change = np.min([change(located.measure(*quarter)) for quarter in quarters], axis=0)
    is_sure = (quarter_change >= SURE_CHANGE) & (whole.mappability >= LEAST_MAPPABILITY_OF_GAIN)
    is_sure &= others["Stack.Inside"] <= SURE_STACKS
    return {
        "Span": np.minimum(length, LONGEST),
        "Odds": prior + depth_odds,
        "Sure.Odds": np.where(is_sure, (prior + depth_odds).clip(0, SUREST[junctions["is_precise"].astype(int)]), 0),
        "Depth.Odds": depth_odds,
        "Depth.Z": z(whole, baseline),
        "Depth.Misfit": z(whole, copies),
        "Depth.Change": change(whole),
        "Depth.Ratio": divide(inside, baseline, 1).clip(0, MOST_CHANGE),
        "Flank.Ratio": divide(inside, flank_copies, 1).clip(0, MOST_CHANGE),
        "Quarter.Change": quarter_change,
        "End.Z": np.minimum(*(z(end, one_step) for end in inner)),
        "Step.Z": np.maximum(*(z(flank, np.maximum(inside, 0.1)) for flank in outer)),
        "Flank.Least": np.minimum(*flank_changes),
        "Flank.Most": np.maximum(*flank_changes),
        "Copy.Reads": np.minimum(whole.per_copy, MOST_READS),
        "Copy.Crossings": np.full(len(length), coverage.crossing_reads),
        "Noise": np.sqrt(whole.noise.dispersion(length, reads) / reads),
        "Mappability": whole.mappability,
        "Flank.Mappability": flank_mappability,
        "Junction.Odds": junction_odds.clip(None, FURTHEST),
        "Support": junctions["support"],
        "Support.Share": junctions["support"] / expected_support(length, coverage),
        "Split.Share": (junctions["splits"] + junctions["clips"]) / coverage.crossing_reads,
        "Insert.Share": junctions["pairs"] / coverage.fragments,
        "Precise": junctions["is_precise"],
        "Homology": junctions["homology"],
        "Inserted": junctions["inserted"],
        "Stack.Least": stacks.min(axis=0),
        "Stack.Most": stacks.max(axis=0),
        **others,
    }


def _other_stacks(located: Located) -> dict[str, Array]:
    """An insertion or an inversion has stacks facing both ways. Reads of a missing paralog are clipped all along."""
    (starts, ends), sites = located.ends, np.arange(len(located.is_gain))
    counter = np.zeros(len(sites))
    reach = np.minimum(FACING_REACH, located.length // 2)
    for is_minus, stacks in enumerate(located.stacks):
        at = located.ends[(located.is_gain == is_minus).astype(np.int64), sites]
        found = stacks.strongest(at - reach, at + reach, 2)
        counter = np.maximum(counter, np.append(stacks.weight, 0)[found])
    # Only near the ends, which is all that is read of a long call. One misplaced repeat leaves several stacks, so it is
    # the share of parts with any that counts.
    firm = np.sort(np.concatenate([own.position[own.weight >= FEWEST_TO_MOVE] for own in located.stacks]))
    inward = np.linspace(reach, np.minimum(located.length // 2, FLANK // 2), PARTS_PER_END + 1)
    inside = np.mean(
        [np.diff(np.searchsorted(firm, at), axis=0) != 0 for at in (starts + inward, ends - inward)], axis=(0, 1)
    )
    return {"Stack.Counter": counter / located.coverage.crossing_reads, "Stack.Inside": inside}
