"""The copies to expect of each target in each sample of a batch."""

import logging
import re
import warnings
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Literal

import numpy as np

from cnvlet.shared.arrays import Array, divide
from cnvlet.shared.errors import InputError, some_of
from cnvlet.shared.formats.bed import is_inside
from cnvlet.shared.formats.targets import Targets
from cnvlet.shared.genome.contigs import side_contigs
from cnvlet.shared.genome.copies import given_ploidies
from cnvlet.shared.genome.options import PloidyOptions
from cnvlet.shared.genome.sex import SexChromosomes, find_sex_chromosomes

log = logging.getLogger(__name__)

ONE_X, TWO_X = "XY", "XX"
FEWEST_TARGETS = 3
MOST_TARGETS = 5000
LEAST_READS = 10
HALF_BELOW, HALF_ABOVE = 0.72, 0.35  # Of a level.
Y_PRESENT_ABOVE = 0.15  # Of the autosomes' depth.
# With this many targets on X, its depth alone tells one copy from two.
FEWEST_FOR_DEPTH_ALONE, ONE_X_BELOW = 500, 0.65
PAR_ABOVE = 0.8  # Of the depth of two X.
PAR1_BEFORE, PAR2_AFTER = 2_800_000, 154_900_000  # In every human build.
FEWEST_OF_EACH_SEX = 3
MOST_OF_Y, SOME_OF_Y = 0.4, 0.1  # Of its targets, beyond those on which every sample has reads.
TWO_LEVELS_ABOVE = 1.6  # Between the quartiles of X.


@dataclass(frozen=True)
class Sexes:
    of_sample: list[str]
    copies: Mapping[str, Array]  # Of each target, for each sex.
    is_autosomal: Array
    has_sex_chromosomes: bool

    def copies_of(self, sample: int) -> Array:
        return self.copies[self.of_sample[sample]]


@dataclass(frozen=True)
class Chromosomes:
    """What kind each target lies on. X and Y count as such only where the sex sets their copies."""

    usual: Array  # Copies, whatever the sex.
    is_autosomal: Array
    is_x: Array
    is_y: Array
    is_par: Array  # On either.
    sex: SexChromosomes

    def copies(self, sex: str) -> Array:
        x, y = sex.count("X"), sex.count("Y")
        # Both chromosomes' reads from the PAR are expected on X.
        kinds = [self.is_x & self.is_par, self.is_par, self.is_x, self.is_y]
        return np.select(kinds, [x + y, 0, x, y], self.usual.astype(int)).astype(np.uint8)


def sex_label(x: int, y: int) -> str:
    return ("X" * x + "Y" * y).ljust(2, "0")


def is_sex_label(text: str) -> bool:
    return re.fullmatch("X{1,5}(Y{1,4}|0)?", text) is not None


def find_chromosomes(targets: Targets, options: PloidyOptions) -> Chromosomes:
    if options.sex and options.ploidy != 2:
        raise InputError(
            f"on targets, --sex needs a ploidy of 2, not {options.ploidy}. State the copies as --ploidy CONTIG=N."
        )
    sex = find_sex_chromosomes(
        targets.stated_lengths, lambda _: np.empty(0, np.uint8), options.sex_chromosomes, options.par
    )
    usual = np.full(len(targets), options.ploidy, np.uint8)
    given = given_ploidies(options, targets.contigs, "the targets")
    for contig, count in (dict.fromkeys(side_contigs(targets.contigs), 0) | given).items():
        usual[targets.is_on(contig)] = count
    is_x, is_y = (targets.is_on(own) & (own not in given) & (options.ploidy == 2) for own in (sex.x, sex.y))
    is_par = is_x & is_inside(targets.start, sex.par.get(sex.x or "", []))
    is_par |= is_y & is_inside(targets.start, sex.par.get(sex.y or "", []))
    return Chromosomes(usual, (usual == options.ploidy) & ~is_x & ~is_y, is_x, is_y, is_par, sex)


def infer_sexes(
    targets: Targets, kinds: Chromosomes, counts: Sequence[Array], names: Sequence[str], stated: Sequence[str | None]
) -> Sexes:
    """What is stated stands, so that a lost X, or a gene that is all of the X in a panel, comes out as a call.

    `counts` are NaN on the targets that a file lacks.
    """
    is_autosomal, is_x, is_y, is_par = kinds.is_autosomal, kinds.is_x, kinds.is_y, kinds.is_par
    by_x, has_two_levels = _sexes_by_x(counts, is_autosomal, is_x & ~is_par, stated)
    seen = _with_y(by_x, counts, is_autosomal if is_autosomal.any() else is_x, is_y & ~is_par)
    if any(seen) and not all(seen):  # A file that lacks Y can still be compared by X with those that have it.
        known = [told or own for told, own in zip(stated, seen, strict=True)]
        again = _sexes_by_x(counts, is_autosomal, is_x & ~is_par, known)[0]
        seen = [own or other for own, other in zip(seen, again, strict=True)]
    sexes = [told or own or TWO_X for told, own in zip(stated, seen, strict=True)]
    if odd := [own for n, own in enumerate(names) if _contradicts(stated[n], seen[n], by_x[n], bool(is_y.any()))]:
        log.warning(
            "%s: the depth of X and Y suggests another sex; calls are made against the stated one", some_of(odd)
        )
    is_told = np.array([bool(own) for own in stated])
    is_unknown = [not own and not np.isnan(count[is_x | is_y]).all() for own, count in zip(seen, counts, strict=True)]
    if unknown := np.array(names)[~is_told & is_unknown].tolist():
        log.warning("the sex of %s cannot be told, so two X are expected; a PED or --sex would say", some_of(unknown))
    if lone := [own for n, own in enumerate(names) if (by_x[n], seen[n], sexes[n]) == (ONE_X, TWO_X, TWO_X)]:
        log.warning(
            "%s: one X and no Y is called as the loss of an X, but a male's file without Y would look the same",
            some_of(lone),
        )
    if not is_y.any() and (doubtful := np.array(names)[~is_told & has_two_levels].tolist()):
        log.warning(
            "%s: X lies at two levels, so a male's gain cannot be told from a female's loss of the rest; the commoner "
            "level is taken for normal unless a PED or --sex gives the sex", some_of(doubtful),
        )  # fmt: skip
    if not kinds.sex.par_source:
        kinds = replace(kinds, is_par=_par_by_depth(targets, counts, sexes, is_autosomal, is_x))
    return Sexes(sexes, {own: kinds.copies(own) for own in {TWO_X, *sexes}}, is_autosomal, bool((is_x | is_y).any()))


def _contradicts(stated: str | None, seen: str | None, by_x: str | None, has_y_targets: bool) -> bool:
    if not stated or not seen or stated in (ONE_X, TWO_X):
        return bool(stated and seen and stated != seen)
    is_x_odd = by_x is not None and (stated.count("X") == 1) != (by_x == ONE_X)
    return is_x_odd or (has_y_targets and ("Y" in stated) != (seen == ONE_X))


def _sampled(counts: Sequence[Array], is_wanted: Array) -> Array:
    """[sample, target], of some of the targets."""
    rows = np.flatnonzero(is_wanted)
    return np.stack([own[rows[:: len(rows) // MOST_TARGETS + 1]] for own in counts]).astype(np.float32)


def _quantile(
    values: Array, quantile: float, axis: int | None, method: Literal["linear", "higher"] = "linear"
) -> Array:
    """Of the values that are known; NaN if none is."""
    if not np.isnan(values).any():
        return np.asarray(np.quantile(values, quantile, axis, method=method))
    with warnings.catch_warnings():
        warnings.simplefilter("ignore", RuntimeWarning)
        return np.asarray(np.nanquantile(values, quantile, axis, method=method))


def _levels(values: Array, quantile: float = 0.5) -> Array | None:
    """Each sample's depth against the batch's."""
    profile = np.nansum(values, axis=0) / np.maximum(np.isfinite(values).sum(axis=0), 1)
    is_read = profile >= min(LEAST_READS, profile.max(initial=1) / 2)
    return _quantile(values[:, is_read] / profile[is_read], quantile, 1) if is_read.any() else None


def _sexes_by_x(
    counts: Sequence[Array], is_autosomal: Array, is_x: Array, stated: Sequence[str | None]
) -> tuple[list[str | None], Array]:
    """Also whether a good part of each sample's X would speak for the other sex."""
    unknown: list[str | None] = [None] * len(counts)
    autosomes, on_x = _sampled(counts, is_autosomal), _sampled(counts, is_x)
    size, level = _levels(autosomes), _levels(on_x)
    if min(is_autosomal.sum(), is_x.sum()) < FEWEST_TARGETS or size is None or level is None:
        return unknown, np.zeros(len(counts), bool)
    low, high = (np.asarray(_levels(on_x, quantile)) for quantile in (0.25, 0.75))
    has_two_levels = (high > TWO_LEVELS_ABOVE * low) & (low > HALF_ABOVE * high)
    level = divide(level, size, np.nan)
    level /= max(np.nanquantile(level, 0.5, method="lower"), 1e-9)
    lower, higher = (((own > HALF_ABOVE) & (own < HALF_BELOW)).sum() for own in (level, divide(np.ones(1), level)))
    is_usual = np.abs(level - 1) < 1 - HALF_BELOW
    if told := [own.count("X") == 1 for own, is_own in zip(stated, is_usual, strict=True) if own and is_own]:
        usual_has_one = 2 * sum(told) > len(told)
    elif lower or higher:
        usual_has_one = bool(higher > lower)
    elif is_x.sum() >= FEWEST_FOR_DEPTH_ALONE:
        usual_has_one = bool(np.nanmedian(on_x) < ONE_X_BELOW * np.nanmedian(autosomes))
    else:
        return unknown, has_two_levels
    sexes = [None if own != own else ONE_X if own / (1 + usual_has_one) < HALF_BELOW else TWO_X for own in level]
    return sexes, has_two_levels


def _with_y(by_x: list[str | None], counts: Sequence[Array], is_other: Array, is_y: Array) -> list[str | None]:
    """Most of a Y makes a male, whatever the X; part of one does unless there are two X."""
    if not is_y.any():
        return by_x
    if not is_other.any():
        return [ONE_X] * len(counts)
    depth = divide(_sampled(counts, is_y), _quantile(_sampled(counts, is_other), 0.5, 1)[:, None])
    top, known = _quantile(depth, 0.9, 0, "higher"), np.isfinite(depth).sum(axis=1)
    shares = divide((depth > np.maximum(0.3 * top, Y_PRESENT_ABOVE / 2)).sum(axis=1), known, 1)
    # Reads of X stray onto its twins on Y in everybody.
    shares -= shares.min() if shares.min() < MOST_OF_Y else 0
    is_male = (shares > MOST_OF_Y) | ((shares > SOME_OF_Y) & [own != TWO_X for own in by_x])
    return [(ONE_X if is_male[n] else TWO_X) if known[n] else own for n, own in enumerate(by_x)]


def _par_by_depth(
    targets: Targets, counts: Sequence[Array], sexes: list[str], is_autosomal: Array, is_x: Array
) -> Array:
    """Without a known build: the targets where a human PAR may lie, if most males have the females' depth."""
    is_par, has_one, has_two = np.zeros(len(targets), bool), np.array(sexes) == ONE_X, np.array(sexes) == TWO_X
    size = _levels(_sampled(counts, is_autosomal))
    if size is None or min(has_one.sum(), has_two.sum()) < FEWEST_OF_EACH_SEX:
        return is_par
    ends = (
        np.flatnonzero(is_x & (targets.start < PAR1_BEFORE)),
        np.flatnonzero(is_x & (targets.start > PAR2_AFTER))[::-1],
    )
    for rows in ends:
        depth = divide(np.stack([own[rows] for own in counts]), size[:, None])
        is_even = _quantile(depth[has_one], 0.3, 0) > PAR_ABOVE * _quantile(depth[has_two], 0.3, 0)
        # The PAR runs inward for as long as most targets are even.
        lead = np.cumsum(np.append(0, 2 * is_even - 1))
        is_par[rows[: lead.argmax()]] = lead.max() >= FEWEST_TARGETS
    if is_par.any():
        log.info("%d targets at the ends of X have two copies in males, and are taken for the PAR", is_par.sum())
    return is_par
