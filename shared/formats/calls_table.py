"""The calls table. Users may filter it between steps, so no row and no header line is required."""

import logging
import re
from collections.abc import Callable
from functools import lru_cache
from itertools import chain
from operator import getitem, itemgetter
from typing import Any, BinaryIO

from cnvlet.shared.formats.bed import Heading, Lines, bed_rows, parse_interval
from cnvlet.shared.formats.calls import (
    BY_BOTH,
    BY_DEPTH,
    BY_JUNCTION,
    CARRIERS,
    DEL,
    DUP,
    LARGE,
    MISSING,
    OTHER_TYPES,
    PASS,
    PROBABILITY,
    SOURCES,
    SUPPORT,
    VOTE,
    Call,
    CallSet,
    format_value,
)
from cnvlet.shared.formats.cells import (
    LARGEST_NUMBER,
    NO_VALUE,
    SAMPLE_SPELLINGS,
    require_distinct_columns,
    split_at,
    usual_names,
    whole_number,
)
from cnvlet.shared.formats.facts import MOST_EXPECTED_COPIES
from cnvlet.shared.formats.header import Header, parse_header, require_kind
from cnvlet.shared.formats.inputs import display_name, line_error

log = logging.getLogger(__name__)

# Only some calls have these. They are written last, in this order, and only if a call has a value.
_OWN_EXTRAS = (SUPPORT, SOURCES, CARRIERS, LARGE, "log2", "p_value", PROBABILITY, VOTE)
_OUR_START = re.compile(r"[\d.]+\t[\d.]+\t[A-Za-z].*")


def _amount(text: str) -> float:
    if not 0 <= (value := float(text)) <= LARGEST_NUMBER:
        raise ValueError(text)
    return value


def _expected_copies(text: str) -> int:
    if (value := whole_number(text)) > MOST_EXPECTED_COPIES:
        raise ValueError(text)
    return value


def _offsets(text: str) -> tuple[int, int]:
    low, high = map(int, text.split(","))
    if max(-low, high) > LARGEST_NUMBER:
        raise ValueError(text)
    return min(low, 0), max(high, 0)


def _one_of(*choices: str) -> Callable[[str], str]:
    return lambda text: choices[choices.index(text.upper())]


# In the order of `Call`'s fields.
_PARSERS: dict[str, Callable[[str], Any]] = {
    "type": _one_of(DEL, DUP),
    "cn": whole_number,
    "qual": _amount,
    "filter": lambda text: PASS if text.upper() == PASS else text,
    "sample": str,
    "expected_cn": _expected_copies,
    "cn_estimate": _amount,
    "claim": _one_of(BY_DEPTH, BY_JUNCTION, BY_BOTH),
    "start_ci": _offsets,
    "end_ci": _offsets,
    "pairs": whole_number,
    "splits": whole_number,
    "clips": whole_number,
    "mosaic_fraction": _amount,
    "paralog_set": whole_number,
    "gq": _amount,
}
COLUMNS = ("chrom", "start", "end", *_PARSERS)
_OTHER_NAMES = {"type": ("svtype", "sv_type", "cnv_type"), "sample": SAMPLE_SPELLINGS, "cn": ("copy_number",)}


def write_calls(calls: CallSet, stream: BinaryIO) -> None:
    names = dict.fromkeys(name for call in calls.calls for name in call.extra)
    filled = (
        name
        for name in _OWN_EXTRAS
        if name in names and any(call.extra.get(name, MISSING) not in (MISSING, "") for call in calls.calls)
    )
    extra = [*(name for name in names if name not in _OWN_EXTRAS), *filled]
    lines = [calls.header.text([*COLUMNS, *extra])]
    for call in calls.calls:
        values = [*(getattr(call, name) for name in COLUMNS), *map(call.extra.get, extra)]
        lines.append("\t".join(map(format_value, values)) + "\n")
    stream.write("".join(lines).encode())


def parse_calls(path: str, comments: list[tuple[int, str]], lines: Lines) -> CallSet:
    """A calls table, or any BED whose fourth column is DEL or DUP. `comments` are the lines that open it."""
    header = _header_in(path, comments)
    require_kind(path, header, "calls")
    layout, last_heading, calls, others = None, None, [], 0
    for number, fields, heading in bed_rows(path, chain(comments, lines)):
        if heading is not last_heading and heading:
            layout, last_heading = _Layout(_named_columns(path, heading)), heading
        own = layout or _unnamed_layout(len(fields), _starts_as_ours(fields))
        if own.is_other_variant(fields):
            others += 1
        else:
            calls.append(own.parse(path, number, fields))
    report_others(path, others)
    return CallSet(header, calls)


def _header_in(path: str, comments: list[tuple[int, str]]) -> Header:
    """A spreadsheet pads each line with empty cells, and quotes some."""
    opening = next(filter(None, (re.match(r'"?##table=[\w-]*"?(.*)', line) for _, line in comments)), None)
    if opening is None:
        return Header("calls")
    bare = ((number, line.removesuffix(opening[1])) for number, line in comments)
    unquoted = ((number, split_at("\t", line)[0] if line.startswith('"') else line) for number, line in bare)
    return parse_header(path, (own for own in unquoted if own[1].startswith("##")))


def report_others(path: str, count: int) -> None:
    if count:
        log.info("%s: left out %d records that are neither deletions nor duplications", display_name(path), count)


class _Values(dict[str, Any]):
    """A column's values by their text. Most columns have few, and a cohort has millions of rows."""

    def __init__(self, name: str) -> None:
        self.name = name

    def __missing__(self, text: str) -> Any:
        unknown = (MISSING, "") if self.name == "sample" else () if self.name == "type" else NO_VALUE
        try:
            value = None if text.upper() in unknown else _PARSERS[self.name](text)
        except ValueError:
            remedy = "Write DEL or DUP." if self.name == "type" else f"Correct it, or write {MISSING} if it is unknown."
            raise ValueError(f"'{text[:40]}' is not a valid {self.name}. {remedy}") from None
        self[text] = {"filter": PASS, "sample": ""}.get(self.name) if value is None else value
        return self[text]


class _Layout:
    """Where a row holds each of a call's columns."""

    def __init__(self, names: list[str]) -> None:
        self.names = names
        places = {name: place for place, name in enumerate(names[3:], 3)}
        # An absent column is read from one missing value, put after the row's own.
        self._pick = itemgetter(*(places.get(name, -1) for name in _PARSERS))
        self._type_at = places.get("type", 3)
        self._values = [_Values(name) for name in _PARSERS]
        self._extra = [(name, place) for name, place in places.items() if name not in _PARSERS]

    def is_other_variant(self, fields: list[str]) -> bool:
        return self._type_at < len(fields) and fields[self._type_at].upper() in OTHER_TYPES

    def parse(self, path: str, number: int, fields: list[str]) -> Call:
        contig, start, end = parse_interval(path, number, fields)
        if len(fields) > len(self.names) and not any(fields[len(self.names) :]):
            fields = fields[: len(self.names)]
        if len(fields) != len(self.names) or "type" not in self.names or start == end:
            problem = (
                "the call has no length" if start == end
                else f"it has {len(fields)} columns, not {len(self.names)}" if "type" in self.names
                else "there is no type column"
            )  # fmt: skip
            raise line_error(path, number, f"{problem}. A call needs a contig, a start, an end, and DEL or DUP.")
        try:
            known: list[Any] = list(map(getitem, self._values, self._pick([*fields, MISSING]), strict=True))
        except ValueError as error:
            raise line_error(path, number, str(error)) from None
        known.append({name: fields[place] for name, place in self._extra})
        return Call(contig, start, end, *known)


def _named_columns(path: str, heading: Heading) -> list[str]:
    names = usual_names(heading.names, dict.fromkeys(COLUMNS, ()))
    names = usual_names(names, {name: others for name, others in _OTHER_NAMES.items() if name not in names})
    names = [name or f"column{number}" for number, name in enumerate(names, 1)]
    require_distinct_columns(path, heading.line, names)
    return names


def _starts_as_ours(fields: list[str]) -> bool:
    """A copy number, a quality and a filter, where a BED would have a score, a strand and a position."""
    return len(fields) >= len(COLUMNS) or bool(_OUR_START.fullmatch("\t".join(fields[4:7])))


@lru_cache
def _unnamed_layout(count: int, is_ours: bool) -> _Layout:
    """Of another program's row without a heading, only the type can be told."""
    known = COLUMNS[:count] if is_ours else COLUMNS[:4]
    return _Layout([*known, *(f"column{number + 1}" for number in range(len(known), count))])
