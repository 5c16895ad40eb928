"""From abnormal reads to the junctions of deletions and tandem duplications, with their support."""

import numpy as np

from cnvlet.shared.arrays import Array, divide, within
from cnvlet.shared.groups import cluster, count_groups, group_best, group_quantile
from cnvlet.shared.junctions.stacks import MOST_PER_WINDOW, Stacks, join_stacks
from cnvlet.shared.reads.rows import Rows

SHORTEST = 50
# Crossings of one junction agree on its size, but a repeat or a sequencing error can shift them along it.
SIZE_REACH, SHIFT_REACH = 6, 40
# Two stacks this near are tried against each other without pairs to suggest it.
STACK_REACH = 1000
OVERHANG = 15  # How far an alignment may run on past a junction.
CLIP_REACH = 2
MOST_PER_JUNCTION = 2000
CLIP_WORTH = 0.7  # A clip shows one end of a junction only.
LONGEST_HIDDEN_HOMOLOGY = 400

JUNCTION = np.dtype(
    [
        ("plus", "i8"),
        ("minus", "i8"),
        ("homology", "i8"),
        ("inserted", "i8"),
        ("plus_ci", "i8", 2),
        ("minus_ci", "i8", 2),
        ("is_precise", "?"),
        ("support", "f8"),  # Fragments, each weighted by how far it can be trusted.
        ("pairs", "i8"),
        ("splits", "i8"),
        ("clips", "i8"),
    ]
)


def find_junctions(rows: Rows, plus: Stacks, minus: Stacks, fewest_pairs: int) -> Array:
    """Precise junctions from reads that cross them, and then imprecise ones from the pairs that those leave."""
    crossings = _at_least(rows.crossings, SHORTEST - SIZE_REACH)
    precise, of_crossing = _from_crossings(np.concatenate([crossings, _neighbouring_stacks(plus, minus)]))
    of_pair = _claim_pairs(precise, np.bincount(of_crossing, minlength=len(precise)), rows.pairs)

    left_over = np.flatnonzero(of_pair < 0)
    imprecise, labels = _from_pairs(rows.pairs[left_over], fewest_pairs)
    of_pair[left_over] = np.where(labels >= 0, labels + len(precise), -1)
    _sharpen(imprecise, plus, minus)

    junctions = np.concatenate([precise, imprecise])
    _add_support(junctions, rows, crossings, of_crossing[: len(crossings)], of_pair)
    return _at_least(junctions, SHORTEST)


def _at_least(rows: Array, size: int) -> Array:
    return rows[np.flatnonzero(np.abs(rows["minus"] - rows["plus"]) >= size)]


def _neighbouring_stacks(plus: Stacks, minus: Stacks) -> Array:
    plus_rows, minus_rows = np.flatnonzero(plus.reads >= 2), np.flatnonzero(minus.reads >= 2)
    at = plus.position[plus_rows]
    windows, found = within(minus.position[minus_rows], at - STACK_REACH, at + STACK_REACH, MOST_PER_WINDOW)
    crossings, _ = join_stacks(plus, minus, plus_rows[windows], minus_rows[found])
    return _at_least(crossings, SHORTEST)


def _from_crossings(crossings: Array) -> tuple[Array, Array]:
    """A junction for each cluster, at the place that most of its reads give; and each crossing's junction."""
    jump = crossings["minus"] - crossings["plus"] - crossings["inserted"]
    labels = cluster(jump, crossings["plus"], SIZE_REACH, SHIFT_REACH)
    places = np.column_stack([labels, crossings["plus"], crossings["minus"], crossings["homology"]])
    same = np.unique(places, axis=0, return_inverse=True)[1].ravel()
    best = crossings[group_best(labels, np.bincount(same, crossings["weight"])[same])]
    junctions = np.zeros(len(best), JUNCTION)
    _place(junctions, np.arange(len(best)), best)
    return junctions, labels


def _place(junctions: Array, which: Array, crossings: Array) -> None:
    for name in ("plus", "minus", "homology", "inserted"):
        junctions[name][which] = crossings[name]
    for name in ("plus_ci", "minus_ci"):
        junctions[name][which] = np.outer(crossings["homology"], [0, 1])
    junctions["is_precise"][which] = True


def _claim_pairs(junctions: Array, strength: Array, pairs: Array) -> Array:
    """For each pair, the strongest junction across which it has an ordinary insert, or -1."""
    order = np.argsort(pairs["plus"], kind="stable")
    slack = junctions["homology"] + OVERHANG
    reach = pairs["most_gap"].max(initial=0)
    which, found = within(pairs["plus"][order], junctions["plus"] - reach, junctions["plus"] + slack, MOST_PER_JUNCTION)
    pair, junction = pairs[order[found]], junctions[which]
    before, after = junction["plus"] - pair["plus"], pair["minus"] - junction["minus"]
    gap = before + after + junction["inserted"]
    fits = np.flatnonzero((after >= -OVERHANG) & (gap >= pair["least_gap"]) & (gap <= pair["most_gap"]))
    best = fits[group_best(found[fits], strength[which[fits]])]
    of_pair = np.full(len(pairs), -1)
    of_pair[order[found[best]]] = which[best]
    return of_pair


def _from_pairs(pairs: Array, fewest: int) -> tuple[Array, Array]:
    """A junction for each cluster of at least `fewest` pairs; and each pair's junction, or -1."""
    of_pair = np.full(len(pairs), -1)
    if not len(pairs):
        return np.zeros(0, JUNCTION), of_pair
    jump = pairs["minus"] - pairs["plus"] - pairs["usual_gap"]
    labels = cluster(pairs["plus"], jump, np.median(pairs["most_gap"]), 2.5 * np.median(pairs["sd"]))
    # Linking neighbours also chains in pairs that cannot straddle the same junction as the typical one.
    middle_jump, middle_plus, middle_minus = (
        group_quantile(labels, values, 0.5)[labels] for values in (jump, pairs["plus"], pairs["minus"])
    )
    is_member = (np.abs(jump - middle_jump) <= 4 * pairs["sd"]) & (
        np.abs(pairs["plus"] - middle_plus) <= pairs["most_gap"] + OVERHANG
    )
    is_member &= (jump < 0) | ((pairs["plus"] < middle_minus) & (pairs["minus"] > middle_plus))
    is_member &= np.bincount(labels, is_member)[labels] >= fewest
    pairs, jump = pairs[is_member], jump[is_member]
    of_pair[is_member] = labels = np.unique(labels[is_member], return_inverse=True)[1]

    members = np.bincount(labels)
    # The innermost reads bound the junction, and the inserts say how much further in it lies.
    plus, minus = group_quantile(labels, pairs["plus"], 0.97), group_quantile(labels, pairs["minus"], 0.03)
    spare = (minus - plus - np.bincount(labels, jump) / np.maximum(members, 1)) / 2
    spacing = group_quantile(labels, pairs["most_gap"], 0.5).clip(OVERHANG, None) / np.maximum(members, 1)
    error = 2 * group_quantile(labels, pairs["sd"], 0.5) / np.sqrt(np.maximum(members, 1))
    # Reads run on through a repeat that both ends share, which only the inserts reveal.
    is_overrun = (2 * spare < -error - 2 * spacing) & group_quantile(labels, pairs["is_far"], 0.2)
    inward = np.where(is_overrun, np.maximum(spare, -LONGEST_HIDDEN_HOMOLOGY), np.clip(spare, 0, spacing / 2))

    junctions = np.zeros(count_groups(labels), JUNCTION)
    junctions["plus"], junctions["minus"] = np.rint(plus + inward), np.rint(minus - inward)
    outward, further = np.abs(inward) + OVERHANG, np.minimum(3 * spacing, spacing * members) + np.maximum(-inward, 0)
    junctions["plus_ci"] = np.column_stack([-outward, further])
    junctions["minus_ci"] = np.column_stack([-further, outward])
    # Ordinary long fragments, where depth is high, can overlap so far that they seem to mark a duplication.
    is_senseless = np.sign(junctions["minus"] - junctions["plus"]) != np.sign(np.bincount(labels, jump))
    of_pair[is_member] = np.where(is_senseless[labels], -1, labels)
    return junctions, of_pair


def _sharpen(junctions: Array, plus: Stacks, minus: Stacks) -> None:
    """Move imprecise junctions to two matching stacks, or failing that each end to a stack of its own."""
    windows = {
        name: (
            junctions[name] + junctions[f"{name}_ci"][:, 0] - OVERHANG,
            junctions[name] + junctions[f"{name}_ci"][:, 1] + OVERHANG,
        )
        for name in ("plus", "minus")
    }
    which, plus_rows = within(plus.position, *windows["plus"], MOST_PER_WINDOW)
    lows, highs = windows["minus"]
    tried, minus_rows = within(minus.position, lows[which], highs[which], MOST_PER_WINDOW)
    crossings, matched = join_stacks(plus, minus, plus_rows[tried], minus_rows)
    best = group_best(which[tried[matched]], crossings["weight"])
    _place(junctions, which[tried[matched[best]]], crossings[best])

    for name, stacks in (("plus", plus), ("minus", minus)):
        strongest = stacks.strongest(*windows[name], fewest_reads=2)
        moved = np.flatnonzero((strongest >= 0) & ~junctions["is_precise"])
        junctions[name][moved] = stacks.position[strongest[moved]]
        junctions[f"{name}_ci"][moved] = (-OVERHANG, 0) if name == "plus" else (0, OVERHANG)


def _add_support(junctions: Array, rows: Rows, crossings: Array, of_crossing: Array, of_pair: Array) -> None:
    """A fragment counts once for a junction, however many ways it shows it."""
    clips, is_claimed = rows.clips, of_pair >= 0
    keys = clips.is_minus.astype(np.int64) << 32 | clips.position
    ends = np.concatenate([junctions["plus"], 1 << 32 | junctions["minus"].clip(0, None)])
    highs = ends + np.tile(junctions["homology"], 2) + CLIP_REACH
    which, found = within(keys, ends - CLIP_REACH, highs, MOST_PER_JUNCTION)
    of_clip = which % max(len(junctions), 1)
    # A stack at one end alone may belong to another junction, so it counts only as far as the other end bears it out.
    at_end = np.bincount(which, clips.weight[found], len(ends)).reshape(2, -1)
    borne_out = np.minimum(divide(2 * at_end[::-1], at_end), 1) * junctions["is_precise"]
    clip_weight = CLIP_WORTH * clips.weight[found] * borne_out.ravel()[which]

    junction = np.concatenate([of_crossing, of_pair[is_claimed], of_clip])
    fragment = np.concatenate([crossings["fragment"], rows.pairs["fragment"][is_claimed], clips.fragment[found]])
    weight = np.concatenate([crossings["weight"], rows.pairs["weight"][is_claimed], clip_weight])
    way = np.repeat([0, 1, 2], [len(crossings), int(is_claimed.sum()), len(found)])
    sighting = np.unique(junction << 32 | fragment, return_inverse=True)[1]
    seen = np.zeros((count_groups(sighting), 3), bool)
    seen[sighting, way] = True
    best = group_best(sighting, weight)

    def total(values: Array) -> Array:
        return np.bincount(junction[best], values, len(junctions))

    junctions["support"] = total(weight[best])
    junctions["splits"], junctions["pairs"], junctions["clips"] = map(
        total, (seen[:, 0], seen[:, 1], seen[:, 2] & ~seen[:, 0])
    )
