"""What a contig's depth does over megabases: aneuploidies, very large CNVs and slow waves.

Smaller CNVs are then called against this background. A trisomy thus stays one call, and a deletion within it is
still found.
"""

from dataclasses import dataclass, replace
from itertools import pairwise

import numpy as np

from cnvlet.shared.arrays import SD_PER_MAD, Array, block_sums, divide, runs, window_sums
from cnvlet.shared.depth.karyotype import level_of
from cnvlet.shared.depth.likelihood import best_edges
from cnvlet.shared.depth.profile import Profile
from cnvlet.shared.segment.hmm import Chain, normalise_rows, viterbi

WINDOW = 50_000
SHORTEST_LARGE_EVENT = 500_000
MOST_GAINED = 6
COPY_SD = 0.22
MOST_PER_WINDOW = 2.0  # In log likelihood, so that no small CNV can pay for a switch.
SWITCH_COST = 8.0
MOSAIC_COST = 0.3  # Per window, so that a wave is not taken for a mosaic.
LEAST_MOSAIC_CHANGE = 0.25
SHORTEST_FAINT_MOSAIC = 5_000_000

WAVE_BLOCK = 5000
WAVE_REACH = 8  # Blocks to either side.
WAVE_LIMIT = 0.25


@dataclass(frozen=True)
class Level:
    """A stretch of bins at one level. A contig's levels cover it without a break."""

    first: int
    stop: int
    change: int  # From the expected copies. A mosaic's is that of the cells that have it.
    log_odds: float


def with_background(profile: Profile, bin_size: int, keep_mosaics: bool) -> tuple[Profile, list[Level]]:
    """The profile with its background copies set and its waves taken into the expected depth.

    So is the level of a mosaic, for smaller events to depart from. `keep_mosaics` leaves it to be measured, unless it
    is a whole contig's.
    """
    if profile.member is not None or len(profile) * bin_size < SHORTEST_LARGE_EVENT:
        return profile, []
    levels = _levels(profile, bin_size)
    background, per_copy, mosaic = profile.copies.copy(), profile.per_copy, np.ones(len(profile), np.float32)
    for level in (level for level in levels if level.change):
        part = slice(level.first, level.stop)
        weighted = profile.weight[part] * per_copy[part]
        total = max(float(weighted.sum()), 1e-9)
        measured, normal = profile.weight[part] @ profile.count[part] / total, weighted @ profile.copies[part] / total
        if abs(level.change) == 1 and abs(measured - normal) < 1 - LEAST_MOSAIC_CHANGE:
            mosaic[part] = measured / normal
        else:
            background[part] = np.maximum(profile.copies[part].astype(np.int64) + level.change, 0)
    per_copy = per_copy * _waves(profile, per_copy * background * mosaic, bin_size)
    per_copy *= 1 if keep_mosaics and len(levels) > 1 else mosaic
    return replace(profile, per_copy=per_copy, background=background), levels


def _levels(profile: Profile, bin_size: int) -> list[Level]:
    bins = max(WINDOW // bin_size, 1)
    weighted = profile.weight * profile.per_copy
    per_copy = block_sums(weighted, bins)
    normal = divide(block_sums(weighted * profile.copies, bins), per_copy, profile.copies[0])
    measured = divide(block_sums(profile.weight * profile.count, bins), per_copy)
    trust = block_sums(profile.weight, bins) / bins
    trusted = trust >= np.median(trust)

    mosaics = [-0.5, 0.5]
    if trust.sum() * bins * bin_size >= SHORTEST_FAINT_MOSAIC:
        usual = (level_of((measured / normal)[trusted]) - 1) * np.median(normal)
        mosaics += [usual] if LEAST_MOSAIC_CHANGE <= abs(usual) < 0.5 else []
    changes = np.concatenate([np.arange(-int(profile.copies.max()), MOST_GAINED + 1), mosaics])
    levels = normal[:, None] + changes
    counting = 2 * divide(np.maximum(levels, 0.5), per_copy[:, None])
    # Half a megabase apart, windows differ by the sample's waves as well.
    steps = np.abs(measured[trusted][10:] - measured[trusted][:-10])
    wave_variance = (
        (SD_PER_MAD * np.median(steps)) ** 2 / 2 - np.median(counting[:, changes == 0]) if len(steps) > 100 else 0
    )
    variance = max(COPY_SD**2, 4 * wave_variance) * np.maximum(levels / 2, 1) ** 2 + counting
    misfit = (measured.clip(None, normal + MOST_GAINED)[:, None] - levels) ** 2 / (2 * variance)
    cost = np.minimum(misfit, MOST_PER_WINDOW) + MOSAIC_COST * (np.abs(changes) == 0.5)
    log_emissions = -(cost * trust[:, None] + (levels < -0.25)).astype(np.float32)
    matrix = normalise_rows(np.where(np.eye(len(changes), dtype=bool), 1, np.exp(-SWITCH_COST)))
    path = viterbi(Chain(log_emissions, np.zeros(len(levels), np.uint8), matrix[changes == 0][0]), matrix[None])
    change = changes[path]
    whole = (np.sign(change) * np.maximum(np.abs(change).round(), 1)).astype(np.int64)
    for first, stop in runs(whole):
        if (stop - first) * bins * bin_size < SHORTEST_LARGE_EVENT:
            # Too short for a level of its own: it takes its neighbours', if they agree.
            around = {int(whole[side]) for side in (first - 1, stop) if 0 <= side < len(whole)}
            change[first:stop] = whole[first:stop] = around.pop() if len(around) == 1 and whole[first] else 0

    pieces = runs(whole)
    windows = np.array([first for first, _ in pieces[1:]], np.int64)
    reach = np.full((len(windows), 2), 3 * bins)
    left, right = normal[windows] + change[windows - 1], normal[windows] + change[windows]
    edges = [0, *best_edges(profile, windows * bins, reach, left, right, 2.0)[:, 0].tolist(), len(profile)]
    gain = log_emissions[np.arange(len(path)), path] - log_emissions[:, changes == 0].ravel()
    return [
        Level(first, stop, int(whole[window]), float(gain[window:end].sum()) - SWITCH_COST)
        for (window, end), (first, stop) in zip(pieces, pairwise(np.maximum.accumulate(edges).tolist()), strict=True)
        if stop > first
    ]


def _waves(profile: Profile, expected: Array, bin_size: int) -> Array:
    """The local ratio of observed to expected reads, from the blocks that hold no CNV."""
    bins = max(WAVE_BLOCK // bin_size, 1)
    observed, expected = block_sums(profile.weight * profile.count, bins), block_sums(profile.weight * expected, bins)
    limit = WAVE_LIMIT * 2 / np.maximum(profile.background[::bins], 2)
    is_normal = np.abs(observed - expected) <= limit * expected
    # The doubt keeps a few chance blocks inside a CNV from setting the level.
    doubt = 0.25 * window_sums(expected, WAVE_REACH) + 200
    excess = window_sums((observed - expected) * is_normal, WAVE_REACH)
    ratio = 1 + excess / (window_sums(expected * is_normal, WAVE_REACH) + doubt)
    return np.repeat(ratio.astype(np.float32), bins)[: len(profile)]
