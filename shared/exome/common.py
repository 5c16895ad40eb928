"""Common CNVs among the references. Left in, they would shift what is expected of every non-carrier."""

from dataclasses import dataclass, replace

import numpy as np

from cnvlet.shared.arrays import Array, divide
from cnvlet.shared.exome.dispersion import LARGEST_SQUARE, MEDIAN_SQUARE
from cnvlet.shared.exome.levels import CHANGES, Ratios

MAY_BE_COMMON_ABOVE = 2.0  # Times the trend's variance.
# Neighbouring targets that stray together are taken together, since one alone seldom shows its copy numbers apart.
LEAST_CORRELATION, MOST_SKIPPED = 0.4, 2
LEAST_SD_SHARE = 0.6  # Predictions err together too, so joining targets shrinks the noise only so far.
MOST_ABOVE_MIDDLE = 1.6
LEAST_GAIN = 4.0  # In log likelihood, of whole copy numbers over plain noise.
# Two levels of which one is twice the other are far more often one and two copies than two and four.
PRIOR = np.array([0.03, 0.15, 0.72, 0.1, 0.002])


@dataclass(frozen=True)
class Division:
    """Arrays are [target] or [target, reference]."""

    is_odd: Array
    is_common: Array  # Whole copy numbers explain it.
    level: Array  # The ratio to the prediction that a normal sample has.
    share: Array  # Copies over expected copies.
    is_plain: Array  # No outlier, once divided by the two above.
    squares: Array  # Of z scores, up to the ceiling.
    ceiling: Array


def divide_out(relative: Array, predicted: Array, sd: Array, copies: Array, votes: Array) -> Division:
    """`copies` is zero where there is no prediction. A family shares one vote."""
    ratios = divide(relative, predicted)
    is_known, roots = copies > 0, np.sqrt(ratios)
    members = np.maximum(is_known.sum(axis=1), 1)
    level, share, is_common = np.ones(len(ratios)), np.ones(ratios.shape), np.zeros(len(ratios), bool)

    def squares(share: Array) -> Array:
        return np.asarray((2 * (roots / np.sqrt(level[:, None]) - np.sqrt(share)) / sd) ** 2 * is_known)

    is_odd = np.minimum(squares(share), LARGEST_SQUARE).sum(axis=1) > MAY_BE_COMMON_ABOVE * members
    if len(odd := np.flatnonzero(is_odd)):
        firsts, changes = _region_starts(odd, roots[odd], copies[odd]), []
        # Predictions undo batch effects, but also take on the carriers' share in each batch. Over several targets
        # batch effects cancel out, and then the plain depths may show the copies better.
        for own in (roots[odd], np.sqrt(relative[odd])):
            changes.append(_changes(_joined(Ratios(own, sd[odd] / 2, copies[odd]), firsts), votes))
        region = np.searchsorted(firsts, np.arange(len(odd)), "right") - 1
        best = np.argmax([score for *_, score in changes], axis=0)[region], region
        change, is_common[odd] = (np.stack([own[part] for own in changes])[best] for part in (0, 1))
        share[odd] = np.maximum(1 + change / np.maximum(copies[odd], 1), 0)
        # An amplification fits none of the copy numbers, and must not move the level.
        each = np.where(is_known[odd] & (share[odd] > 0), divide(ratios[odd], share[odd]), np.inf)
        middle = np.take_along_axis(np.sort(each), np.isfinite(each).sum(axis=1, keepdims=True) // 2, 1)
        counts = np.isfinite(each) & (each <= MOST_ABOVE_MIDDLE * middle)
        level[odd] = divide((ratios[odd] * counts).sum(axis=1), (share[odd] * counts).sum(axis=1), 1).clip(0.01)
    own = squares(np.where(is_common[:, None], share, 1))
    middle = np.take_along_axis(np.sort(own), (own.shape[1] - 1 - members // 2)[:, None], 1).ravel()
    ceiling = LARGEST_SQUARE * np.maximum(middle / MEDIAN_SQUARE / 2, 1)
    is_plain = is_known & (share > 0) & (squares(share) <= ceiling[:, None])
    return Division(is_odd, is_common, level, share, is_plain, np.minimum(own, ceiling[:, None]), ceiling)


def _region_starts(rows: Array, roots: Array, copies: Array) -> Array:
    is_known = copies > 0
    off = (roots - ((roots * is_known).sum(axis=1) / is_known.sum(axis=1))[:, None]) * is_known
    off /= np.linalg.norm(off, axis=1, keepdims=True) + 1e-9
    goes_on = ((off[1:] * off[:-1]).sum(axis=1) > LEAST_CORRELATION) & (np.diff(rows) <= MOST_SKIPPED + 1)
    return np.flatnonzero(np.append(True, ~goes_on | (copies[1:] != copies[:-1]).any(axis=1)))


def _joined(ratios: Ratios, firsts: Array) -> Ratios:
    precision = ratios.sd**-2
    total = np.add.reduceat(precision, firsts)
    sd = np.maximum(total**-0.5, LEAST_SD_SHARE * np.minimum.reduceat(ratios.sd, firsts))
    return Ratios(np.add.reduceat(ratios.roots * precision, firsts) / total, sd, ratios.copies[firsts], PRIOR)


def _changes(ratios: Ratios, votes: Array) -> tuple[Array, Array, Array]:
    """Each sample's change of copies in each region, whether those fit much better than noise, and their fit."""
    level, is_known = replace(ratios, votes=votes).normal_level(), ratios.copies > 0
    posterior, members = ratios.posterior(level), is_known.sum(axis=1)
    shares = (posterior.sum(axis=1) + 0.1) / (members[:, None] + 0.1 * len(CHANGES))
    as_cnvs = ratios.log_likelihood(level, shares[:, None])
    mean = (ratios.roots * is_known).sum(axis=1) / members
    spread = (((ratios.roots - mean[:, None]) / ratios.sd) ** 2 * is_known).sum(axis=1) / members
    as_noise = -members * (np.log(2 * np.pi * (spread + 1e-9)) + 1) / 2 - (np.log(ratios.sd) * is_known).sum(axis=1)
    change = CHANGES[(ratios.densities(level) * ratios.prior + 1e-30 * (CHANGES == 0)).argmax(axis=2)] * is_known
    return change, (as_cnvs - as_noise > LEAST_GAIN) & ((change != 0).sum(axis=1) > 1), as_cnvs
