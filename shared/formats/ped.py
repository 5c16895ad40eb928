"""Pedigrees, as PLINK's PED and FAM files or a spreadsheet's copy of one."""

import csv
import logging
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass

from cnvlet.shared.errors import InputError, some_of
from cnvlet.shared.formats.inputs import display_name, line_error, numbered_lines

log = logging.getLogger(__name__)

NOBODY = frozenset(("0", "", ".", "-", "-9", "na"))
SEXES = {"1": "XY", "m": "XY", "male": "XY", "2": "XX", "f": "XX", "female": "XX"}
# How the headings of the columns begin, in PED's order.
_HEADINGS = (
    ("fam", "fid", "ped", "kindred"),
    ("ind", "iid", "id", "sample", "name", "person", "subject"),
    ("father", "pat", "dad"),
    ("mother", "mat", "mom", "mum"),
    ("sex", "gender"),
)
MOST_TITLE_ROWS = 10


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
    for number, cells in _rows(path, samples):
        if len(cells) < 4 or not cells[1]:
            problem = "a row needs a family, a person, a father and a mother. Write 0 for one who is unknown."
            raise line_error(path, number, problem)
        father, mother = (None if cell.lower().removesuffix(".0") in NOBODY else cell for cell in cells[2:4])
        person = Person(cells[0], father, mother, SEXES.get("".join(cells[4:5]).lower().removesuffix(".0")))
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


def kindreds(names: Sequence[str], pedigree: Pedigree, replicates: Sequence[Sequence[str]] = ()) -> list[int]:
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
    for first, *others in replicates:
        for other in others:
            leaders[leader(("person", other))] = leader(("person", first))
    numbers: dict[tuple[str, str], int] = {}
    return [numbers.setdefault(leader(("person", name)), len(numbers)) for name in names]


def _cells(line: str) -> list[str]:
    separator = next((own for own in "\t,;" if line.count(own) >= 3), None)
    return [cell.strip() for cell in next(csv.reader([line], delimiter=separator))] if separator else line.split()


def _rows(path: str, samples: Collection[str]) -> Iterator[tuple[int, list[str]]]:
    """With the columns in PED's order. A heading may give another, and whatever stands above it is a title."""
    rows = [(number, cells) for number, line in numbered_lines(path) if any(cells := _cells(line))]
    order = None
    for place, (_, cells) in enumerate(rows[:MOST_TITLE_ROWS]):
        names = [cell.lower().lstrip("# ") for cell in cells]
        found = [next((n for n, name in enumerate(names) if name.startswith(own)), None) for own in _HEADINGS]
        # Parents may well be called `father` and `mother`, but then the row also has a sample or a sex.
        is_person = any(name in (*SEXES, "0") for name in names) or cells[found[1] or 0] in samples
        if None not in found[1:4] and not is_person:
            rows, order = rows[place + 1 :], found
            break
    for number, cells in rows:
        if not cells[0].startswith("#"):
            yield (
                number,
                cells if order is None else [cells[n] if n is not None and n < len(cells) else "" for n in order],
            )
