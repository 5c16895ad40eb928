"""Pedigrees, as PLINK's PED and FAM files or a spreadsheet's copy of one."""

import csv
import logging
from collections.abc import Collection, Sequence
from dataclasses import dataclass

from cnvlet.shared.errors import InputError, some_of
from cnvlet.shared.formats.inputs import display_name, line_error, numbered_lines

log = logging.getLogger(__name__)

NOBODY = frozenset(("0", "", ".", "-", "-9", "na"))
SEXES = {"1": "XY", "m": "XY", "male": "XY", "2": "XX", "f": "XX", "female": "XX"}
_FATHER_HEADINGS = ("father", "pat", "dad")


@dataclass(frozen=True)
class Person:
    family: str
    father: str | None
    mother: str | None
    sex: str | None


Pedigree = dict[str, Person]


def read_ped(path: str, samples: Collection[str]) -> Pedigree:
    """Everybody in the file. It must name at least one of `samples`."""
    people: Pedigree = {}
    for number, line in numbered_lines(path):
        cells = _cells(line)
        if not any(cells) or cells[0].startswith("#") or (not people and _is_heading(cells, samples)):
            continue
        if len(cells) < 4 or not cells[1]:
            problem = "a row needs a family, a person, a father and a mother. Write 0 for one who is unknown."
            raise line_error(path, number, problem)
        father, mother = (None if cell.lower() in NOBODY else cell for cell in cells[2:4])
        person = Person(cells[0], father, mother, SEXES.get("".join(cells[4:5]).lower()))
        if people.setdefault(cells[1], person) != person:
            raise line_error(path, number, f"{cells[1]} is listed twice. Give each person a name of their own.")
        if cells[1] in (father, mother) or (father and father == mother):
            raise line_error(path, number, f"{cells[1]} and their parents must be three people. Correct the row.")
    if not any(name in people for name in samples):
        raise InputError(
            f"{display_name(path)}: it lists {some_of(people) or 'nobody'}, but the samples are {some_of(samples)}. "
            "Put the samples' names in its second column."
        )
    parents = {name for person in people.values() for name in (person.father, person.mother)}
    if absent := [name for name in samples if name not in people and name not in parents]:
        log.warning("%s does not list %s, who are taken to be unrelated", display_name(path), some_of(absent))
    return people


def kindreds(names: Sequence[str], pedigree: Pedigree) -> list[int]:
    """A number for each name, shared by those of one family or of one line of descent."""
    leaders: dict[tuple[str, str], tuple[str, str]] = {}

    def leader(key: tuple[str, str]) -> tuple[str, str]:
        while (above := leaders.setdefault(key, key)) != key:
            key = above
        return key

    for name, person in pedigree.items():
        ties = [("person", own) for own in (person.father, person.mother) if own]
        for tie in ties + [("family", person.family)] * (person.family.lower() not in NOBODY):
            leaders[leader(("person", name))] = leader(tie)
    numbers: dict[tuple[str, str], int] = {}
    return [numbers.setdefault(leader(("person", name)), len(numbers)) for name in names]


def _cells(line: str) -> list[str]:
    separator = next((own for own in "\t,;" if line.count(own) >= 3), None)
    return [cell.strip() for cell in next(csv.reader([line], delimiter=separator))] if separator else line.split()


def _is_heading(cells: list[str], samples: Collection[str]) -> bool:
    """A parent may well be called `father`, but then the sex is no word such as `sex`."""
    is_named = len(cells) >= 4 and cells[2].lower().startswith(_FATHER_HEADINGS) and cells[1] not in samples
    return is_named and "".join(cells[4:5]).lower() not in {*SEXES, "0"}
