"""Pedigrees, as PLINK's PED and FAM files or a spreadsheet's copy of one."""

import logging
import re
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass
from itertools import chain, islice

from cnvlet.shared.errors import InputError, some_of
from cnvlet.shared.formats.cells import MOST_TITLE_ROWS, NO_VALUE, is_comment, split_cells
from cnvlet.shared.formats.inputs import display_name, line_error, numbered_lines

log = logging.getLogger(__name__)

NOBODY = frozenset(("0", "-", "-9", "?", "none", "unknown", *map(str.lower, NO_VALUE)))
SEXES = dict.fromkeys(("1", "m", "male", "xy"), "XY") | dict.fromkeys(("2", "f", "female", "xx"), "XX")
MOST_NAMED_COLUMNS = 1000  # PLINK's genotypes may follow by the million.
# The first word of each column's heading, in PED's order.
_HEADINGS = [
    re.compile(f"[# ]*({words})(id|name)?(?![a-z])")
    for words in (
        "fam|family|fid|ped|pedigree|kindred",
        "ind|indiv|individual|iid|id|sample|name|person|subject|patient",
        "father|pat|paternal|dad",
        "mother|mat|maternal|mom|mum",
        "sex|gender",
    )
]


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
    lines: dict[str, int] = {}
    odd_sexes: dict[str, int] = {}
    for number, cells in _rows(path, samples):
        if len(cells) < 4 or cells[1] in ("", "0"):
            problem = "a row needs a family, a person, a father and a mother. Write 0 for a parent who is unknown."
            raise line_error(path, number, problem)
        if odd := [cell for cell in cells[:4] if not cell.isprintable()]:
            raise line_error(path, number, f"{odd[0][:40]!r} has a character that cannot be printed. Type it again.")
        father, mother = (None if _plain(cell) in NOBODY else cell for cell in cells[2:4])
        if (sex := _plain("".join(cells[4:5]))) not in (*SEXES, *NOBODY, "u", "other"):
            odd_sexes.setdefault(cells[4][:20], number)
        person, lines[cells[1]] = Person(cells[0], father, mother, SEXES.get(sex)), number
        if people.setdefault(cells[1], person) != person:
            raise line_error(path, number, f"{cells[1]} is listed twice. Give each person a name of their own.")
        if cells[1] in (father, mother) or (father and father == mother):
            raise line_error(path, number, f"{cells[1]} and their parents must be three people. Correct the row.")
    if not any(name in people for name in samples):
        raise InputError(
            f"{display_name(path)}: it lists {some_of(people) or 'nobody'}, but the samples are {some_of(samples)}. "
            "Put the samples' names in its second column."
        )
    _check_parents(path, people, lines, samples)
    for sex, number in islice(odd_sexes.items(), 1):
        log.warning("%s, line %d: the sex %r is taken as unknown; write 1 or 2", display_name(path), number, sex)
    parents = {name for person in people.values() for name in (person.father, person.mother)}
    if absent := [name for name in samples if name not in people and name not in parents]:
        log.warning("%s does not list %s, who are taken to be unrelated", display_name(path), some_of(absent))
    return people


def _check_parents(path: str, people: Pedigree, lines: dict[str, int], samples: Collection[str]) -> None:
    """A slip here would undo a trio, or swap the parents' sides."""
    known = {*people, *samples}
    alike = {_plain(name): name for name in sorted(known)}
    for name, person in people.items():
        for parent in (person.father, person.mother):
            if parent and parent not in known and (meant := alike.get(_plain(parent))):
                raise line_error(path, lines[name], f"the parent {parent} is {meant} elsewhere. Spell both alike.")
        if [people[own].sex for own in (person.father, person.mother) if own in people] == ["XX", "XY"]:
            problem = f"the father of {name} is female and the mother male. Put the father first."
            raise line_error(path, lines[name], problem)


def _plain(cell: str) -> str:
    """A column of numbers with a gap in it comes out of pandas with decimals."""
    return cell.lower().removesuffix(".0")


def kindreds(names: Sequence[str], pedigree: Pedigree, replicates: Sequence[Sequence[str]] = ()) -> list[int]:
    """A number for each name, shared by those of one family or of one line of descent."""
    leaders: dict[tuple[str, str], tuple[str, str]] = {}

    def leader(key: tuple[str, str]) -> tuple[str, str]:
        while (above := leaders.setdefault(key, key)) != key:
            key = above
        return key

    for name, person in pedigree.items():
        ties = [("person", own) for own in (person.father, person.mother) if own]
        for tie in ties + [("family", person.family.lower())] * (person.family.lower() not in NOBODY):
            leaders[leader(("person", name))] = leader(tie)
    for first, *others in replicates:
        for other in others:
            leaders[leader(("person", other))] = leader(("person", first))
    numbers: dict[tuple[str, str], int] = {}
    return [numbers.setdefault(leader(("person", name)), len(numbers)) for name in names]


def _rows(path: str, samples: Collection[str]) -> Iterator[tuple[int, list[str]]]:
    """With the columns in PED's order. A heading may give another, and whatever stands above it is a title."""
    lines = numbered_lines(path)
    opening, order = list(islice(lines, MOST_TITLE_ROWS + 1)), None
    for place, (number, line) in enumerate(opening):
        if order := _order_in(path, number, line, samples):
            opening = opening[place + 1 :]
            break
    for number, line in chain(opening, lines):
        if not is_comment(line):
            cells = split_cells(line, 4)
            yield number, [cells[n] if n is not None and n < len(cells) else "" for n in order] if order else cells


def _order_in(path: str, number: int, line: str, samples: Collection[str]) -> list[int | None] | None:
    """Where a heading has each of PED's columns."""
    cells = split_cells(line.lstrip("# "), 3)
    names = [cell.lower() for cell in cells[:MOST_NAMED_COLUMNS]]
    columns = [[n for n, name in enumerate(names) if own.match(name)] for own in _HEADINGS]
    order = [own[0] if own else None for own in columns]
    # Of a patient and their sample, it is the sample that the reads name.
    order[1] = next((n for n in columns[1] if "sample" in names[n]), order[1])
    is_remark = is_comment(line) and "\t" not in line and not {0, 1} <= {n for own in columns for n in own}
    if None in order[2:4] or is_remark:
        return None
    # Parents may well be called `father` and `mother`, but then the row also has a sample or a sex.
    if any(name in (*SEXES, "0") for name in names) or cells[1 if order[1] is None else order[1]] in samples:
        return None
    if order[1] is None and order[2:4] != [2, 3] and not is_comment(line):
        raise line_error(path, number, "the heading does not show which column has the samples. Call it sample.")
    return None if order[1] is None else order
