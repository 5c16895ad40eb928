"""The copies to expect of each target in each sample of a batch."""

import logging
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from cnvlet.shared.arrays import Array, divide
from cnvlet.shared.errors import some_of
from cnvlet.shared.formats.bed import is_inside
from cnvlet.shared.formats.targets import Targets
from cnvlet.shared.genome.contigs import match_names, side_contigs
from cnvlet.shared.genome.options import PloidyOptions
from cnvlet.shared.genome.sex import find_sex_chromosomes

log = logging.getLogger(__name__)

ONE_X, TWO_X = "XY", "XX"
FEWEST_TARGETS = 3
MOST_TARGETS = 5000
LEAST_READS = 10
HALF_BELOW, HALF_ABOVE = 0.72, 0.35  # Of a level.
Y_PRESENT_ABOVE = 0.15  # Of the autosomes' depth.
# With this many targets on X, its depth alone tells one copy from two.
FEWEST_FOR_DEPTH_ALONE, ONE_X_BELOW = 500, 0.65
PAR_ABOVE, PAR_WITHIN = 0.8, 3_000_000  # Of the depth of two X; and of an end of the X's targets.


@dataclass(frozen=True)
class Sexes:
    of_sample: list[str]
    copies: Mapping[str, Array]  # Of each target, for each sex.
    is_autosomal: Array
    has_sex_chromosomes: bool

    def copies_of(self, sample: int) -> Array:
        return self.copies[self.of_sample[sample]]


def infer_sexes(
    targets: Targets,
    counts: Sequence[Array],
    names: Sequence[str],
    stated: Sequence[str | None],
    options: PloidyOptions,
    given_count: int,
) -> Sexes:
    """What is stated stands, so that a lost X, or a gene that is all of the X in a panel, comes out as a call.

    The first `given_count` samples are the user's; the others, a saved panel's.
    """
    sex = find_sex_chromosomes(
        targets.stated_lengths, lambda _: np.empty(0, np.uint8), options.sex_chromosomes, options.par
    )
    usual = np.full(len(targets), options.ploidy, np.uint8)
    given = {
        match_names([n], "--ploidy", targets.contigs, "the targets")[n]: c for n, c in options.contig_ploidy.items()
    }
    for contig, count in (dict.fromkeys(side_contigs(targets.contigs), 0) | given).items():
        usual[targets.is_on(contig)] = count
    is_x, is_y = (targets.is_on(own) & (own not in given) & (options.ploidy == 2) for own in (sex.x, sex.y))
    is_par = is_x & is_inside(targets.start, sex.par.get(sex.x or "", []))
    is_y_par = is_y & is_inside(targets.start, sex.par.get(sex.y or "", []))
    is_autosomal = (usual == options.ploidy) & ~is_x & ~is_y

    seen = _seen_sexes(targets, counts, is_autosomal, is_x & ~is_par, is_y & ~is_y_par, stated)
    if options.sex:
        stated = [ONE_X if options.sex[0] == 1 or options.sex[1] else TWO_X] * given_count + [*stated[given_count:]]
    sexes = [told or own or TWO_X for told, own in zip(stated, seen, strict=True)]
    if odd := [name for name, one, other in zip(names, stated, seen, strict=True) if one and other and one != other]:
        log.warning(
            "%s: the depth of X and Y suggests the other sex; calls are made against the stated one", some_of(odd)
        )
    if is_x.any() and (unknown := [name for name, *both in zip(names, stated, seen, strict=True) if not any(both)]):
        log.warning("the sex of %s cannot be told, so two X are expected; a PED or --sex would say", some_of(unknown))
    if not sex.par_source:
        is_par = _par_by_depth(targets, counts, sexes, is_autosomal, is_x)
    copies = {
        TWO_X: np.where(is_y, 0, usual).astype(np.uint8),
        ONE_X: np.select([is_y_par, is_y | (is_x & ~is_par)], [0, 1], usual.astype(int)).astype(np.uint8),
    }
    return Sexes(sexes, copies, is_autosomal, bool((is_x | is_y).any()))


def _sampled(counts: Sequence[Array], is_wanted: Array) -> Array:
    """[sample, target], of some of the targets."""
    rows = np.flatnonzero(is_wanted)
    return np.stack([own[rows[:: len(rows) // MOST_TARGETS + 1]] for own in counts]).astype(np.float32)


def _levels(values: Array) -> Array | None:
    """Each sample's depth against the batch's."""
    profile = values.mean(axis=0)
    is_read = profile >= min(LEAST_READS, profile.max(initial=1) / 2)
    return np.median(values[:, is_read] / profile[is_read], axis=1) if is_read.any() else None


def _seen_sexes(
    targets: Targets,
    counts: Sequence[Array],
    is_autosomal: Array,
    is_x: Array,
    is_y: Array,
    stated: Sequence[str | None],
) -> list[str | None]:
    unknown: list[str | None] = [None] * len(counts)
    autosomes = _sampled(counts, is_autosomal)
    if is_autosomal.sum() < FEWEST_TARGETS or (size := _levels(autosomes)) is None:
        return unknown
    usual_reads = np.median(autosomes, axis=1)
    # Reads from X stray onto its twins on Y, and a male may have lost part of his, so the upper middle counts.
    has_y = np.quantile(_sampled(counts, is_y), 0.6, axis=1) > Y_PRESENT_ABOVE * usual_reads if is_y.any() else None
    if has_y is not None and has_y.any() and not has_y.all():
        return [ONE_X if own else TWO_X for own in has_y]
    on_x = _sampled(counts, is_x)
    if is_x.sum() < FEWEST_TARGETS or (level := _levels(on_x)) is None:
        return unknown if has_y is None else [ONE_X if own else TWO_X for own in has_y]
    level = divide(level, size, np.nan)
    level /= max(np.nanquantile(level, 0.5, method="lower"), 1e-9)
    lower, higher = (((own > HALF_ABOVE) & (own < HALF_BELOW)).sum() for own in (level, divide(np.ones(1), level)))
    is_usual = np.abs(level - 1) < 1 - HALF_BELOW
    told = [own == ONE_X for own, is_own in zip(stated, is_usual, strict=True) if own and is_own]
    if told:
        usual_has_one = 2 * sum(told) > len(told)
    elif lower or higher:
        usual_has_one = bool(higher > lower)
    elif has_y is not None:
        usual_has_one = bool(has_y.all())
    elif is_x.sum() >= FEWEST_FOR_DEPTH_ALONE:
        usual_has_one = bool(np.median(on_x) < ONE_X_BELOW * np.median(autosomes))
    else:
        return unknown
    return [None if own != own else ONE_X if own / (1 + usual_has_one) < HALF_BELOW else TWO_X for own in level]


def _par_by_depth(
    targets: Targets, counts: Sequence[Array], sexes: list[str], is_autosomal: Array, is_x: Array
) -> Array:
    """Without a known build: the targets near the ends of X on which both sexes have the same depth."""
    is_par, rows, has_one = np.zeros(len(targets), bool), np.flatnonzero(is_x), np.array(sexes) == ONE_X
    size = _levels(_sampled(counts, is_autosomal))
    if size is None or not len(rows) or has_one.all() or not has_one.any():
        return is_par
    depth = divide(np.stack([own[rows] for own in counts]), size[:, None])
    is_even = np.median(depth[has_one], axis=0) > PAR_ABOVE * np.median(depth[~has_one], axis=0)
    start = targets.start[rows]
    for own in (np.flatnonzero(start < PAR_WITHIN), np.flatnonzero(start > start[-1] - PAR_WITHIN)[::-1]):
        # The PAR runs inward for as long as most targets are even.
        lead = np.cumsum(np.append(0, 2 * is_even[own] - 1))
        if lead.max() >= FEWEST_TARGETS:
            is_par[rows[own[: lead.argmax()]]] = True
    return is_par
