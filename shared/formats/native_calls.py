"""The tables that CNVnator, CNVpytor, Lumpy, Seeksv, XHMM and CNVkit write."""

import re
from bisect import bisect_left
from collections import defaultdict
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from functools import partial

from cnvlet.shared.errors import InputError
from cnvlet.shared.formats.bed import Lines
from cnvlet.shared.formats.calls import (
    BY_DEPTH,
    BY_JUNCTION,
    DEL,
    DUP,
    LOW_MAPPABILITY,
    LOW_QUALITY,
    PASS,
    Call,
    CallSet,
)
from cnvlet.shared.formats.cells import LARGEST_NUMBER, contig_problem, is_comment, split_cells, whole_number
from cnvlet.shared.formats.header import Header
from cnvlet.shared.formats.inputs import display_name, line_error

# None of these programs says how many copies it expected of a sex chromosome.
_SEX_CHROMOSOME = re.compile("(chr)?[XYZW]", re.IGNORECASE)
CNVNATOR_P_VALUE, CNVNATOR_MOST_AMBIGUOUS = 0.05, 0.5
CNVKIT_THRESHOLDS = -1.1, -0.25, 0.2, 0.7  # In log2, between 0 and 4 copies, as in `cnvkit.py call`.
ABSENT_LOG2, MOST_OFF_MEDIAN = -2, 0.2
SEEKSV_HEADING = "@left_chr"


def parser_for(first_row: str) -> Callable[[str, Lines], CallSet] | None:
    fields = split_cells(first_row)
    if fields[0] in ("deletion", "duplication"):
        return partial(_parse, "CNVnator", _cnvnator_call)
    if len(fields) > 10 and fields[10].startswith("TYPE:"):
        return partial(_parse, "Lumpy BEDPE", _lumpy_call)
    if fields[0] == SEEKSV_HEADING:
        return partial(_parse, "Seeksv", _seeksv_call)
    if fields[:3] == ["SAMPLE", "CNV", "INTERVAL"]:
        return _parse_xhmm
    if fields[0] == "chromosome" and "log2" in fields and "type" not in fields:
        is_bins = "p_bintest" in fields or ("depth" in fields and "probes" not in fields)
        return (
            partial(_refuse, "these are CNVkit's bins. Give its segments, the .call.cns file.")
            if is_bins
            else _parse_cnvkit
        )
    if len(fields) > 7 and "SVTYPE=" in fields[7] and re.fullmatch("[ACGTN]+", fields[3], re.IGNORECASE):
        return partial(_refuse, "this is a VCF without its header. Give the whole file.")
    return None


def _refuse(problem: str, path: str, lines: Lines) -> CallSet:
    raise line_error(path, next(iter(lines))[0], problem)


def _rows[Row](program: str, convert: Callable[[list[str]], Row | None], path: str, lines: Lines) -> Iterator[Row]:
    for number, line in lines:
        try:
            if not is_comment(line) and (row := convert(split_cells(line))):
                yield row
        except ValueError, LookupError, OverflowError:
            problem = f"the file starts as {program} output, but this row is not. Give the file as it was written."
            raise line_error(path, number, problem) from None


def _named_rows[Row](
    program: str, convert: Callable[[dict[str, str]], Row | None], path: str, lines: Lines
) -> Iterator[Row]:
    numbered = iter(lines)
    names = split_cells(next(numbered)[1])

    def by_name(fields: list[str]) -> Row | None:
        return None if fields == names else convert(dict(zip(names, fields, strict=True)))

    return _rows(program, by_name, path, numbered)


def _parse(program: str, convert: Callable[[list[str]], Call | None], path: str, lines: Lines) -> CallSet:
    return CallSet(Header("calls"), list(_rows(program, convert, path, lines)))


def _interval(contig: str, start: int, end: int) -> tuple[str, int, int]:
    if not 0 <= start < end <= LARGEST_NUMBER or contig_problem(contig):
        raise ValueError(start, end)
    return contig, start, end


def _bounded(value: float) -> float:
    if not abs(value) <= LARGEST_NUMBER / 2:
        raise ValueError(value)
    return value


def _from_one_based(region: str) -> tuple[str, int, int]:
    contig, span = region.rsplit(":", 1)
    first, last = span.split("-")
    return _interval(contig, int(first) - 1, int(last))


def _cnvnator_call(fields: list[str]) -> Call:
    place, kind = _from_one_based(fields[1]), {"deletion": DEL, "duplication": DUP}[fields[0]]
    ratio, p_value, *ambiguous = map(float, (fields[3], fields[4], fields[8], *fields[9:10]))
    ratio = _bounded(ratio)
    # The shares of reads with MAPQ 0 and, from CNVpytor, of N in the reference.
    is_unmappable = max(ambiguous) >= CNVNATOR_MOST_AMBIGUOUS
    verdict = LOW_MAPPABILITY if is_unmappable else PASS if p_value < CNVNATOR_P_VALUE else LOW_QUALITY
    if _SEX_CHROMOSOME.fullmatch(place[0]):
        return Call(*place, kind, filter=verdict, claim=BY_DEPTH)
    copies = min(round(2 * ratio), 1) if kind == DEL else max(round(2 * ratio), 3)
    return Call(*place, kind, copies, filter=verdict, cn_estimate=round(2 * ratio, 2), claim=BY_DEPTH)


def _lumpy_call(fields: list[str]) -> Call | None:
    tags = dict(field.split(":", 1) for field in fields[10:])
    kind = {"DELETION": DEL, "DUPLICATION": DUP}.get(tags["TYPE"])
    start, end = (int(side.rsplit(":", 1)[1]) for side in tags["MAX"].split(";"))
    if not kind or fields[0] != fields[3] or end <= start:
        return None
    start_ci, end_ci = (
        (min(max(int(low), 0) - likeliest, 0), max(whole_number(high) - likeliest, 0))
        for likeliest, (low, high) in ((start, fields[1:3]), (end, fields[4:6]))
    )
    place = _interval(fields[0], start, end)
    return Call(*place, kind, claim=BY_JUNCTION, start_ci=start_ci, end_ci=end_ci, extra={"id": fields[6]})


def _seeksv_call(fields: list[str]) -> Call | None:
    """Seeksv has no type for a duplication: it is an `INS` whose sides are swapped."""
    if fields[0] == SEEKSV_HEADING:
        return None
    contig, left, _, _, other_contig, right, _, _, homology, _, name = fields[:11]
    if name == "DEL":
        kind, start, end = DEL, int(left), int(right) - 1
    else:
        kind, start, end = DUP, int(right) - 1, int(left)
    if name not in ("DEL", "INS") or contig != other_contig or end <= start:
        return None
    slack = -max(int(homology), 0), max(int(homology), 0)
    return Call(*_interval(contig, start, end), kind, claim=BY_JUNCTION, start_ci=slack, end_ci=slack)


def _parse_xhmm(path: str, lines: Lines) -> CallSet:
    return CallSet(Header("calls"), list(_named_rows("XHMM", _xhmm_call, path, lines)))


def _xhmm_call(row: dict[str, str]) -> Call:
    kind, quality = {DEL: DEL, DUP: DUP}[row["CNV"]], max(_bounded(float(row["Q_SOME"])), 0)
    return Call(*_from_one_based(row["INTERVAL"]), kind, qual=quality, sample=row["SAMPLE"], claim=BY_DEPTH)


@dataclass(frozen=True)
class _Segment:
    place: tuple[str, int, int]
    log2: float
    cn: int | None

    @classmethod
    def of(cls, row: dict[str, str]) -> _Segment:
        place = _interval(row["chromosome"], whole_number(row["start"]), whole_number(row["end"]))
        return cls(
            place, _bounded(float(row["log2"])), max(round(_bounded(float(row["cn"]))), 0) if "cn" in row else None
        )

    @property
    def size(self) -> int:
        return self.place[2] - self.place[1]


def _parse_cnvkit(path: str, lines: Lines) -> CallSet:
    by_contig = defaultdict(list)
    for segment in _named_rows("CNVkit", _Segment.of, path, lines):
        by_contig[segment.place[0]].append(segment)
    y = next((_median_segment(own) for contig, own in by_contig.items() if contig in ("Y", "chrY")), None)
    calls = []
    for contig, segments in by_contig.items():
        if not _SEX_CHROMOSOME.fullmatch(contig):
            calls += _departures(segments, 0, 2)
        elif contig in ("X", "chrX") and y and y.cn is not None:
            calls += _departures(segments, 0, 1 if y.cn else 2)
        elif (usual := _median_segment(segments)).log2 >= ABSENT_LOG2 and usual.cn != 0:
            own = _departures(segments, usual.log2, usual.cn)
            if contig not in ("Y", "chrY") and sum(call.size for call in own) > MOST_OFF_MEDIAN * sum(
                segment.size for segment in segments
            ):
                raise InputError(
                    f"{display_name(path)}: much of {contig} is at another level than the rest, and the file does not "
                    "tell which is normal. Give the output of `cnvkit.py call` with its Y, or a BED of DEL and DUP."
                )
            calls += own
    return CallSet(Header("calls"), calls)


def _departures(segments: list[_Segment], usual_log2: float, usual_cn: int | None) -> list[Call]:
    """Segments that touch at one level are joined, since noise cuts up a deep deletion."""
    calls: list[Call] = []
    last = None
    for own in segments:
        if own.cn is not None and usual_cn is not None:
            change, expected = own.cn - usual_cn, usual_cn
        else:
            change, expected = bisect_left(CNVKIT_THRESHOLDS, own.log2 - usual_log2) - 2, None
        if change and last == (change, own.place[1]):
            calls[-1] = replace(calls[-1], end=own.place[2])
        elif change:
            calls.append(Call(*own.place, DEL if change < 0 else DUP, own.cn, expected_cn=expected, claim=BY_DEPTH))
        last = change, own.place[2]
    return calls


def _median_segment(segments: list[_Segment]) -> _Segment:
    """The one that holds the middle base, in order of level."""
    left = sum(segment.size for segment in segments) / 2
    return next(own for own in sorted(segments, key=lambda own: own.log2) if (left := left - own.size) <= 0)
