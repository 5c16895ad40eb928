"""Counts of many samples over targets: with a heading row, or bare as CANOES has them."""

import logging
import re
from typing import BinaryIO

import numpy as np
import polars as pl

from cnvlet.shared.arrays import Array
from cnvlet.shared.errors import InputError
from cnvlet.shared.formats.calls import MISSING
from cnvlet.shared.formats.cells import LARGEST_NUMBER, NO_VALUE, PLACE
from cnvlet.shared.formats.inputs import display_name
from cnvlet.shared.formats.matrix import SPELLINGS, samples_in, shares_of
from cnvlet.shared.formats.schemas import TEXT
from cnvlet.shared.formats.sheets import Sheet, read_sheet_parts
from cnvlet.shared.formats.targets import Targets, joined_labels, row_ranges

log = logging.getLogger(__name__)

LETTERS_AT_ONCE = 32 << 20
FEWEST_TO_JUDGE = 5  # Rows.
# Of a column's steps from target to target, the share that are of one at most. Counts, even of two, make far fewer.
MOST_SMALL_STEPS, SPARE_SMALL_STEPS = 0.7, 3
_LABELS = ("name", "gene", "geneid", "gene_id", "exon", "target")
_SPELLINGS = SPELLINGS | dict.fromkeys((*_LABELS, "score"), ()) | {"width": ("length", "size")}


def read_target_matrix(path: str, stream: BinaryIO) -> tuple[Targets, dict[str, Array]]:
    described, counts = [], []
    bare: list[str] = []  # The columns, if there is no heading.

    def name_bare(cells: list[str]) -> list[str] | None:
        bare[:] = _bare_columns(cells) or []
        return bare

    for part in read_sheet_parts(path, stream, _SPELLINGS, PLACE, LETTERS_AT_ONCE, name_bare):
        samples, columns = samples_in(part, _SPELLINGS), part.cells.columns
        _require_single_places(part)
        _require_no_hidden_sample(part, samples)
        if not samples:
            raise InputError(f"{display_name(path)}: it has no column of counts. Give one for each sample.")
        counts.append(_counts(part, samples))
        described.append(Sheet(path, part.cells.drop(samples), part.lines))
    sheet = Sheet(path, pl.concat(own.cells for own in described), np.concatenate([own.lines for own in described]))
    start, end = _places(sheet)
    targets, order, firsts, repeats = _targets(sheet, start, end)
    by_sample = {}
    for row, name in enumerate(samples):
        column = np.concatenate([own[row] for own in counts])
        if len(differing := repeats[0, column[repeats[0]] != column[repeats[1]]]):
            raise sheet.error(differing[0], "this target has another row with other counts. Keep one.")
        by_sample[name] = column[order]
        may_be_score = bool(bare) and columns[columns.index(name) - 1] == "name"
        if content := _other_content(column[order], (end - start)[order], may_be_score):
            which = f"column {columns.index(name) + 1}" if bare else f"the column {name}"
            remedy = "add a heading row that says what each column is" if bare else "head it `name` or `length`"
            raise InputError(f"{display_name(path)}: {which} {content}, not a sample's counts. Remove it, or {remedy}.")
    if len(firsts) < len(order):
        by_sample = {name: np.add.reduceat(own, firsts) for name, own in by_sample.items()}
    return targets, by_sample


def _other_content(column: Array, sizes: Array, may_be_score: bool) -> str | None:
    """What a column of whole numbers holds, if it cannot be counts. Its rows are in the order of the targets."""
    if len(column) < FEWEST_TO_JUDGE:
        return None
    if not column.any():
        return "is all 0 and follows the names, so it may be a BED's score" if may_be_score else None
    column = column.astype(np.int64)
    if (np.abs(column - sizes) <= 1).all():
        return "holds the targets' lengths"
    steps = np.diff(column)
    is_steady = (np.abs(steps) <= 1).sum() >= min(MOST_SMALL_STEPS * len(steps) + SPARE_SMALL_STEPS, len(steps))
    is_serial = len(steps) >= 2 * FEWEST_TO_JUDGE and (
        (steps > 0).all() or (np.ptp(column) == len(steps) and len(np.unique(column)) == len(column))
    )
    if is_serial or (is_steady and np.median(column) > 1):
        return "holds numbers that name or describe the targets"
    return None


def _require_single_places(part: Sheet) -> None:
    if (is_list := part.cells["start"].str.contains(r"^\d+;\d+")).any():
        problem = "this row sums several exons, as featureCounts does by gene. Count each target alone, with its -f."
        raise part.error(is_list.arg_true()[0], problem)


def _require_no_hidden_sample(part: Sheet, samples: list[str]) -> None:
    """Names and shares stand before the samples, or are no whole numbers."""
    columns = part.cells.columns
    # A column of text is no sample, and is refused for that later.
    first = next((name for name in samples if part.cells[name].str.contains(r"^\d").any()), None)
    for name in columns[columns.index(first) :] if first else ():
        numbers = part.cells[name].cast(pl.UInt32, strict=False) if name in {*_SPELLINGS} - {*PLACE} else None
        if numbers is not None and not numbers.has_nulls() and (numbers > 1).any():
            raise InputError(
                f"{display_name(part.path)}: column {columns.index(name) + 1} is headed as the targets' {name}, but "
                "stands among the samples and holds counts. Rename it, or move it before them."
            )


def _bare_columns(cells: list[str]) -> list[str] | None:
    """CANOES numbers its samples."""
    if len(cells) > 6 and cells[5] in ("+", "-", MISSING) and (cells[5] != MISSING or not cells[3].isdigit()):
        # bedtools multicov keeps all six columns of a BED.
        names = _bare_columns([*cells[:3], MISSING, *cells[6:]])
        return names and [*names[:4], "score", "strand", *names[4:]]
    is_bare = len(cells) > 3 and all(cell.isdigit() for cell in (*cells[1:3], *cells[4:]))
    # A first count that is missing or malformed is no name, or every sample would get its neighbour's number.
    is_count = is_bare and (re.fullmatch(r"[-+,.]?\d[-+,.\deE]*", cells[3]) or cells[3].upper() in NO_VALUE)
    has_name = is_bare and (cells[3] == MISSING or not is_count)
    return [*PLACE, *["name"] * has_name, *(f"S{n + 1}" for n in range(len(cells) - 3 - has_name))] if is_bare else None


def _counts(part: Sheet, samples: list[str]) -> Array:
    """[sample, row]. A column that is not all digits goes the long way, which also says what is wrong."""
    plain = part.cells[samples].cast(pl.UInt32, strict=False)
    for name in (own.name for own in plain if own.null_count() == len(own) >= FEWEST_TO_JUDGE):
        cells = part.cells[name]
        if (cells.str.contains("^[A-Za-z]") & ~cells.str.to_uppercase().is_in(NO_VALUE)).all():
            raise InputError(
                f"{display_name(part.path)}: the column {name} holds text, not a sample's counts. Remove it, or head "
                "it `name`."
            )
    columns = (
        part.numbers(own.name, whole=True).astype(np.uint32)
        if own.has_nulls() or own.to_numpy().max() > LARGEST_NUMBER
        else own.to_numpy()
        for own in plain
    )
    return np.stack(list(columns))


def _places(sheet: Sheet) -> tuple[Array, Array]:
    """Starts are 0-based, unless the lengths beside them, or else featureCounts' heading, show otherwise."""
    source, columns = display_name(sheet.path), sheet.cells.columns
    start, end = (sheet.numbers(name, whole=True).astype(np.int64) for name in ("start", "end"))
    is_one_based, sign = "geneid" in columns, "it is headed as featureCounts does"
    if "width" in columns:
        excess = sheet.cells["width"].cast(pl.Float64, strict=False).fill_null(np.nan).to_numpy() - (end - start)
        is_one_based, sign = bool((excess == 1).mean() > 0.5), "its lengths are end - start + 1"
        if not is_one_based and (excess == 0).mean() <= 0.5:
            log.warning("%s: the column of lengths does not fit the targets, and is ignored", source)
    if is_one_based and start.all():
        log.info("%s: %s, so its starts are read as 1-based", source, sign)
        start -= 1
    if (start >= end).any():
        raise sheet.error(int((start >= end).argmax()), "the target does not end after its start. Correct it.")
    return start, end


def _targets(sheet: Sheet, start: Array, end: Array) -> tuple[Targets, Array, Array, Array]:
    """Also the rows to take, in order; where among them each target begins; and the pairs of repeated rows."""
    chrom = sheet.contigs()
    contigs = chrom.unique(maintain_order=True).to_list()
    number = chrom.replace_strict(contigs, range(len(contigs))).to_numpy().astype(np.int64)
    low, high = number << 32 | start, number << 32 | end
    every = np.lexsort((high, low))
    is_new = np.append(True, low[every][1:] >= np.maximum.accumulate(high[every])[:-1])
    # The same target twice holds the same reads.
    is_kept = (np.diff(low[every], prepend=-1) != 0) | (np.diff(high[every], prepend=-1) != 0)
    order, firsts = every[is_kept], np.flatnonzero(is_new[is_kept])
    repeats = every[np.flatnonzero(~is_kept) - np.array([[0], [1]])]

    named = [name for name in _LABELS if name in sheet.cells.columns]
    labels = sheet.cells.select(pl.concat_str(named, separator="_")).to_series().to_list() if named else None
    names = [MISSING] * len(firsts)
    if labels:
        names = [
            joined_labels(" ".join(labels[row].split()) for row in rows)
            for rows in np.split(every, np.flatnonzero(is_new)[1:])
        ]
    gc = shares_of(sheet, "gc") if "gc" in sheet.cells.columns else np.full(len(start), np.nan)
    gc = gc[order[firsts]]
    known_gc = None if np.isnan(gc).all() else np.where(np.isnan(gc), np.nanmedian(gc), gc).round(3).astype(np.float32)
    ends, sizes = np.maximum.reduceat(end[order], firsts), np.bincount(number[order[firsts]]).tolist()
    rows = row_ranges(dict(zip(contigs, sizes, strict=True)))
    lengths = {contig: int(ends[own.stop - 1]) for contig, own in rows.items()}
    return (
        Targets(lengths, rows, start[order[firsts]], ends, np.array(names, TEXT), known_gc, False),
        order,
        firsts,
        repeats,
    )
