"""What relatives and replicates say of each other's genotypes."""

import logging
from collections.abc import Sequence
from dataclasses import astuple, dataclass
from typing import BinaryIO

import numpy as np

from cnvlet.shared.arrays import Array
from cnvlet.shared.errors import InputError, some_of
from cnvlet.shared.formats.calls import PASS
from cnvlet.shared.formats.genotypes import Genotypes, Inheritance, change_of, unknown_cells
from cnvlet.shared.formats.header import Header
from cnvlet.shared.formats.ped import Pedigree
from cnvlet.shared.formats.sheet_output import write_sheet

log = logging.getLogger(__name__)

LEAST_DE_NOVO_QUALITY = 20


@dataclass(frozen=True)
class Check:
    """`count` of `total` passing sites."""

    measure: str
    sample: str
    others: str
    count: int
    total: int

    @property
    def rate(self) -> float | None:
        return round(self.count / self.total, 4) if self.total else None


def write_checks(checks: Sequence[Check], stream: BinaryIO) -> None:
    rows = ((*astuple(check), check.rate) for check in checks)
    write_sheet(("measure", "sample", "others", "count", "total", "rate"), rows, stream)


def require_replicates(replicates: Sequence[Sequence[str]], samples: Sequence[str]) -> None:
    for names in replicates:
        if len(set(names)) < 2 or not set(names) <= set(samples):
            raise InputError(f"--replicates {','.join(names)}: name two or more of the samples {some_of(samples)}.")


def check_sex(header: Header, pedigree: Pedigree) -> None:
    """Of a depth table. Swapped parents would swap `maternal` and `paternal`."""
    sex, name = header.facts["sex"], header.sample
    stated = {own.sex for own in [pedigree.get(name)] if own}
    stated |= {"XY" if name == own.father else "XX" for own in pedigree.values() if name in (own.father, own.mother)}
    if {"XX": "XY", "XY": "XX"}.get(sex["karyotype"], "") in stated:
        log.warning("%s has %s, but the PED says otherwise; check that no samples are swapped", name, sex["karyotype"])


def check_families(genotypes: Genotypes, pedigree: Pedigree, replicates: Sequence[Sequence[str]]) -> list[Check]:
    """Also fills in each child's inheritance. No genotype has heard of the pedigree, so these are fair checks."""
    places = {name: place for place, name in enumerate(genotypes.samples)}
    is_passing = np.array([site.filter == PASS for site in genotypes.sites.calls], bool)
    checks = []
    for name, person in pedigree.items():
        parents = [places.get(own or "") for own in (person.mother, person.father)]
        if name in places and parents != [None, None]:
            trio = _Trio(genotypes, places[name], parents)
            trio.note_inheritance()
            if None not in parents:
                checks += trio.checks(name, f"{person.father},{person.mother}", is_passing)
    for names in replicates:
        for name, other in ((one, other) for one in names for other in names if one != other):
            own, theirs = (change_of(genotypes.cells[is_passing, places[one]]) for one in (name, other))
            is_carried = (own > 0) & (theirs >= 0)
            for measure, agrees in (("concordant", theirs > 0), ("same_copy_number", theirs == own)):
                checks.append(Check(measure, name, other, int((is_carried & agrees).sum()), int(is_carried.sum())))
    for check in checks:
        measure = check.measure.replace("_", " ")
        log.info("%s (%s): %s at %d of %d sites", check.sample, check.others, measure, check.count, check.total)
    return checks


class _Trio:
    """Arrays of the parents are [mother or father, site]. A parent outside the cohort has no known genotype."""

    def __init__(self, genotypes: Genotypes, child: int, parents: list[int | None]) -> None:
        cells = genotypes.cells

        theirs = np.stack([unknown_cells(len(cells), 1)[:, 0] if own is None else cells[:, own] for own in parents])
        self._child, self._change = cells[:, child], change_of(cells[:, child])
        self._changes, self._copies, self._nq = change_of(theirs), theirs["expected_cn"], theirs["nq"]
        # An exome may have only part of a site. By CANOES's rule it has passed that on if its SQ beats its NQ.
        self._has_some = (self._changes > 0) | (theirs["sq"] > self._nq)
        self._is_gain = np.array([site.sign > 0 for site in genotypes.sites.calls], bool)
        # A single copy, as of a son's X or Y, comes from the parent who has more of that chromosome.
        is_absent = np.array([own is None for own in parents])[:, None]
        copies = np.where(is_absent, 1.5 - (self._copies[::-1] == 2), self._copies)
        self._gives = (self._child["expected_cn"] != 1) | (copies >= copies[::-1])

    def note_inheritance(self) -> None:
        mother, father = self._has_some & self._gives
        is_known = ((self._changes >= 0) | ~self._gives).all(axis=0) & (self._change > 0)
        quality = np.minimum(np.where(self._gives, self._nq, np.inf).min(axis=0), self._child["carrier_quality"])
        is_new = is_known & ~mother & ~father
        self._child["inheritance"] = np.select(
            [~self._child["is_carrier"], mother & father, mother, father, is_new & (quality >= LEAST_DE_NOVO_QUALITY)],
            [Inheritance.NONE, Inheritance.BOTH, Inheritance.MATERNAL, Inheritance.PATERNAL, Inheritance.DE_NOVO],
            Inheritance.UNKNOWN,
        )
        self._child["dq"] = np.where(is_new, quality, np.nan)

    def checks(self, name: str, parents: str, is_passing: Array) -> list[Check]:
        changes, own = self._changes * self._gives, self._change
        is_known = is_passing & (own >= 0) & (changes >= 0).all(axis=0)
        # How a parent's extra copies lie on its two chromosomes is not known.
        least = np.where(self._copies == 1, changes, ~self._is_gain * (changes >= self._copies) * (changes > 0))
        most = np.where(self._is_gain, changes, np.minimum(changes, 1))
        is_plain = (self._child["expected_cn"] <= 2) & (self._copies <= 2).all(axis=0)
        is_tested = is_known & is_plain & ((own > 0) | (changes > 0).any(axis=0))
        is_either = (self._child["expected_cn"] == 1) & self._gives.all(axis=0)
        least, most = (
            np.where(is_either, one(both, axis=0), both.sum(axis=0)) for one, both in ((np.min, least), (np.max, most))
        )
        is_carried = is_known & (own > 0)
        found = {
            "mendelian_inconsistent": (is_tested & ((own < least) | (own > most)), is_tested),
            "not_inherited": (is_carried & ~(changes > 0).any(axis=0), is_carried),
            "de_novo": (is_carried & (self._child["inheritance"] == Inheritance.DE_NOVO), is_carried),
        }
        return [Check(key, name, parents, int(some.sum()), int(all_.sum())) for key, (some, all_) in found.items()]
