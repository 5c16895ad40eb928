"""Small array routines that numpy lacks."""

from itertools import pairwise
from typing import Any

import numpy as np
from numpy.typing import NDArray

type Array = NDArray[Any]
type Record = Any  # One element of a structured array, as compiled loops see it.

SD_PER_MAD = 1.4826


def runs(values: Array, groups: Array | None = None) -> list[tuple[int, int]]:
    """The index range of each run of equal values, which also ends where the `groups` change."""
    if not len(values):
        return []
    is_new = values[1:] != values[:-1]
    if groups is not None:
        is_new |= groups[1:] != groups[:-1]
    edges = [0, *(np.flatnonzero(is_new) + 1).tolist(), len(values)]
    return list(pairwise(edges))


def true_runs(mask: Array, groups: Array | None = None) -> list[tuple[int, int]]:
    return [(first, stop) for first, stop in runs(mask, groups) if mask[first]]


def block_sums(values: Array, size: int) -> Array:
    """Sums of consecutive blocks of `size` values; the last block may be shorter."""
    return np.add.reduceat(values, np.arange(0, len(values), size), dtype=np.float64)


def window_sums(values: Array, reach: int, groups: Array | None = None) -> Array:
    """For each value, the sum of it and its `reach` neighbours on either side that share its group. `groups` rise."""
    totals = np.cumsum(np.pad(values, (reach + 1, reach)), dtype=np.float64)
    if groups is None or not len(groups) or groups[0] == groups[-1]:
        return totals[2 * reach + 1 :] - totals[: len(values)]
    rows, edges = np.arange(len(values)), np.searchsorted(groups, np.arange(groups[-1] + 2))
    first, stop = np.maximum(rows - reach, edges[groups]), np.minimum(rows + reach + 1, edges[groups + 1])
    return np.asarray(totals[stop + reach] - totals[first + reach])


def weighted_quantile(values: Array, weights: Array, quantile: float = 0.5) -> float:
    return float(np.quantile(values, quantile, weights=weights, method="inverted_cdf"))


def divide(top: Array, bottom: Array, otherwise: float = 0.0) -> Array:
    """top / bottom, with `otherwise` where the bottom is zero."""
    quotient = np.full(np.broadcast_shapes(top.shape, bottom.shape), otherwise, np.result_type(top, bottom, np.float32))
    np.divide(top, bottom, out=quotient, where=bottom != 0)
    return quotient


def as_blobs(records: Array) -> Array:
    """Structured rows as opaque bytes, which numpy copies many times faster than field by field."""
    return records.view(np.dtype((np.void, records.itemsize)))


def within(values: Array, lows: Array, highs: Array, most: int) -> tuple[Array, Array]:
    """Every (window, index) such that the sorted `values[index]` lies in [low, high]; at most `most` per window."""
    firsts = np.searchsorted(values, lows, "left")
    sizes = (np.searchsorted(values, highs, "right") - firsts).clip(0, most)
    windows = np.repeat(np.arange(len(lows)), sizes)
    return windows, np.arange(len(windows)) + np.repeat(firsts - (np.cumsum(sizes) - sizes), sizes)
