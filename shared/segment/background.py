"""What a contig's depth does over megabases: aneuploidies, very large CNVs and slow waves.

Smaller CNVs are then called against this background. A trisomy thus stays one call, and a deletion within it is
still found.
"""

from dataclasses import dataclass, replace

import numpy as np

from cnvlet.shared.arrays import Array, block_sums, divide, runs, window_sums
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
LEAST_MOSAIC_CHANGE = 0.25
SHORTEST_MOSAIC = 5_000_000

WAVE_BLOCK = 5000
WAVE_REACH = 8  # Blocks to either side.
WAVE_LIMIT = 0.25


@dataclass(frozen=True)
class LargeEvent:
    first: int
    stop: int
    change: int
    log_odds: float


def with_background(profile: Profile, bin_size: int) -> tuple[Profile, list[LargeEvent]]:
    """The profile with its background copies set and its waves taken into the expected depth."""
    if len(profile) * bin_size < SHORTEST_LARGE_EVENT:
        return profile, []
    events = _large_events(profile, bin_size)
    background, per_copy = profile.copies.copy(), profile.per_copy.copy()
    for event in events:
        part = slice(event.first, event.stop)
        background[part] = np.maximum(profile.copies[part].astype(np.int64) + event.change, 0)
        expected = profile.weight[part] @ (per_copy[part] * background[part])
        level = profile.weight[part] @ profile.count[part] / expected if expected else 1
        # Only a mosaic lies well off a whole number. Its level is what smaller events depart from.
        per_copy[part] *= level if abs(level - 1) * background[event.first] > LEAST_MOSAIC_CHANGE else 1
    per_copy *= _waves(profile, per_copy * background, bin_size)
    return replace(profile, per_copy=per_copy, background=background), events


def _large_events(profile: Profile, bin_size: int) -> list[LargeEvent]:
    bins = max(WINDOW // bin_size, 1)
    weighted = profile.weight * profile.per_copy
    per_copy = block_sums(weighted, bins)
    normal = divide(block_sums(weighted * profile.copies, bins), per_copy, profile.copies[0])
    measured = divide(block_sums(profile.weight * profile.count, bins), per_copy)
    trust = block_sums(profile.weight, bins) / bins
    changes = np.arange(-int(profile.copies.max()), MOST_GAINED + 1, dtype=np.float64)
    if trust.sum() * bins * bin_size >= SHORTEST_MOSAIC:
        usual = (level_of((measured / normal)[trust >= np.median(trust)]) - 1) * np.median(normal)
        if abs(usual - round(usual)) >= LEAST_MOSAIC_CHANGE:
            changes = np.append(changes, usual)

    levels = normal[:, None] + changes
    variance = (COPY_SD * np.maximum(levels / 2, 1)) ** 2 + 2 * divide(np.maximum(levels, 0.5), per_copy[:, None])
    misfit = (measured.clip(None, normal + MOST_GAINED)[:, None] - levels) ** 2 / (2 * variance)
    log_emissions = -(np.minimum(misfit, MOST_PER_WINDOW) * trust[:, None] + (levels < -0.5)).astype(np.float32)
    matrix = normalise_rows(np.where(np.eye(len(changes), dtype=bool), 1, np.exp(-SWITCH_COST)))
    path = viterbi(Chain(log_emissions, np.zeros(len(levels), np.uint8), matrix[changes == 0][0]), matrix[None])
    change = changes[path]
    whole = (np.sign(change) * np.maximum(np.abs(change).round(), 1)).astype(np.int64)

    pieces = runs(whole)
    windows = np.array([first for first, _ in pieces[1:]], np.int64)
    reach = np.full((len(windows), 2), 3 * bins)
    left, right = normal[windows] + change[windows - 1], normal[windows] + change[windows]
    edges = [0, *best_edges(profile, windows * bins, reach, left, right, 2.0)[:, 0].tolist(), len(profile)]
    edges = np.maximum.accumulate(edges).tolist()
    gain = log_emissions[np.arange(len(path)), path] - log_emissions[:, changes == 0].ravel()
    return [
        LargeEvent(first, stop, int(whole[window]), float(gain[window:end].sum()) - SWITCH_COST)
        for (window, end), first, stop in zip(pieces, edges, edges[1:], strict=False)
        if whole[window] and (stop - first) * bin_size >= SHORTEST_LARGE_EVENT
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
