"""Grouping rows, and summing over the groups."""

import numpy as np

from cnvlet.shared.arrays import Array


def cluster(x: Array, y: Array, x_reach: float, y_reach: float) -> Array:
    """Label points so that those with a gap wider than the reach between them, in x or in y, are apart."""
    labels = np.zeros(len(x), np.int64)
    for values, reach in ((x, x_reach), (y, y_reach), (x, x_reach)) if len(x) else ():
        order = np.lexsort((values, labels))
        is_new = (np.diff(labels[order]) != 0) | (np.diff(values[order]) > reach)
        labels[order] = np.concatenate([[0], np.cumsum(is_new)])
    return labels


def count_groups(labels: Array) -> int:
    return int(labels.max(initial=-1)) + 1


def group_quantile(labels: Array, values: Array, quantile: float) -> Array:
    """A member's value for each group. Labels run from 0 without gaps."""
    sizes = np.bincount(labels)
    picked: Array = values[np.lexsort((values, labels))][
        np.cumsum(sizes) - sizes + np.rint(quantile * (sizes - 1)).astype(int)
    ]
    return picked


def group_best(labels: Array, scores: Array) -> Array:
    """The index of each group's highest score; the first, among equals."""
    order = np.lexsort((-scores, labels))
    return order[np.flatnonzero(np.diff(labels[order], prepend=-1))]
