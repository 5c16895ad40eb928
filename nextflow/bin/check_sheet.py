#!/usr/bin/env python3
"""Check a sample sheet and print its samples as JSON. The pipeline looks for the files, which a job may not see."""

import argparse
import difflib
import json
import math
import re
import shlex
import sys
from collections.abc import Iterator
from dataclasses import dataclass, field

from cnvlet.shared.errors import InputError, some_of
from cnvlet.shared.formats.cells import NO_VALUE, SAMPLE_SPELLINGS, SPREADSHEET_ERROR
from cnvlet.shared.formats.inputs import line_error, open_bytes
from cnvlet.shared.formats.sheets import read_sheet

SPELLINGS = {
    "sample": SAMPLE_SPELLINGS,
    "reads": ("bam", "cram"),
    "index": ("bai", "crai"),
    "sex": ("gender",),
    "snvs": (),
    "normal": ("normal_id", "normal_sample", "matched_normal"),
    "purity": ("tumor_purity", "tumour_purity"),
    "ploidy": (),
    "calls": (),
}
REQUIRED = ("sample", "reads")
OPTIONAL = {
    "germline": ("index", "sex", "snvs"),
    "exome": ("index",),
    "somatic": ("index", "sex", "snvs", "normal", "purity", "ploidy"),
    "judge": ("index", "sex", "calls"),
}
FILES = ("reads", "index", "snvs", "calls")
RANGES = {"purity": (0.01, 1, "0.6"), "ploidy": (1, 6, "3.2")}
SEX_WORDS = {"F": "XX", "FEMALE": "XX", "M": "XY", "MALE": "XY", "U": "", "UNKNOWN": ""}
LONGEST_ID = 80


@dataclass
class Sample:
    name: str
    line: int
    cells: dict[str, str]
    files: list[dict[str, object]] = field(default_factory=list)
    id: str = ""


def read_samples(path: str, analysis: str) -> list[Sample]:
    samples: dict[str, Sample] = {}
    owners: dict[str, Sample] = {}
    for line, cells in _rows(path, analysis):
        name = cells["sample"]
        sample = samples.setdefault(name, Sample(name, line, cells))
        if sample.line != line and (analysis != "judge" or sample.cells | {"calls": ""} != cells | {"calls": ""}):
            remedy = "Let its rows differ only in calls." if analysis == "judge" else "Give each sample one row."
            raise line_error(path, line, f"sample '{name}' is on line {sample.line} too. {remedy}")
        if (owner := owners.setdefault(cells["reads"], sample)) is not sample:
            raise line_error(path, line, f"these reads are those of '{owner.name}' too. Give each sample its own.")
        columns = FILES if sample.line == line else ("calls",)
        sample.files += [{"column": own, "path": cells[own], "line": line} for own in columns if cells[own]]
    if analysis == "judge" and not any(own["column"] == "calls" for one in samples.values() for own in one.files):
        raise InputError(f"{path}: no row names calls to judge. Add a calls column with another caller's file.")
    for sample in samples.values():
        if sample.cells["normal"]:
            _pair(path, sample, samples)
    _give_ids(list(samples.values()))
    return list(samples.values())


def _rows(path: str, analysis: str) -> Iterator[tuple[int, dict[str, str]]]:
    with open_bytes(path) as stream:
        if stream.peek(4).startswith(b"PK\x03\x04"):
            raise InputError(f"{path}: this is a spreadsheet's own format. Save it as CSV.")
        sheet = read_sheet(path, stream, SPELLINGS, REQUIRED)
    # Other columns are the lab's own, but a misspelt one would silently change the analysis.
    absent = [name for name in OPTIONAL[analysis] if name not in sheet.cells.columns]
    for column in (column for column in sheet.cells.columns if column not in SPELLINGS):
        if meant := difflib.get_close_matches(column.lower(), absent, 1, 0.8):
            raise InputError(f"{path}: no column is called '{column}'. Rename it, to '{meant[0]}' if that is meant.")
    for name in REQUIRED:
        sheet.text(name)
    for line, row in zip(sheet.lines.tolist(), sheet.cells.iter_rows(named=True), strict=True):
        cells = {name: row.get(name, "") for name in SPELLINGS}
        cells |= {name: "" for name, cell in cells.items() if name not in REQUIRED and cell.upper() in NO_VALUE}
        try:
            cells = _checked(cells, analysis)
        except ValueError as problem:
            raise line_error(path, line, str(problem)) from None
        yield line, cells


def _checked(cells: dict[str, str], analysis: str) -> dict[str, str]:
    for name, cell in cells.items():
        if not cell.isprintable():
            raise ValueError(f"{name} is {cell!r}, with a character that cannot be printed. Type it again.")
        if cell and name not in REQUIRED + OPTIONAL[analysis]:
            raise ValueError(f"the {analysis} analysis takes no {name} from the sheet. Remove the column.")
    for name in REQUIRED:
        if re.match(SPREADSHEET_ERROR, cells[name]):
            raise ValueError(f"{name} is '{cells[name]}', a spreadsheet's error. Correct the cell.")
    if "," in cells["sample"]:
        raise ValueError(f"a sample cannot be called '{cells['sample']}'. Drop the comma.")
    return cells | {"sex": _sex(cells["sex"])} | {name: _number(name, cells[name]) for name in RANGES if cells[name]}


def _sex(cell: str) -> str:
    letters = SEX_WORDS.get(cell.upper(), cell.upper())
    if letters and not re.fullmatch("[XZ]{1,5}([YW]{1,4}|[0O])?", letters):
        raise ValueError(f"sex is '{cell}'. Write female, male or such as XXY, or leave it to be inferred.")
    return letters


def _number(name: str, cell: str) -> str:
    """Spreadsheets may write 0,6 or 60%."""
    least, most, example = RANGES[name]
    try:
        value = float(cell.removesuffix("%").replace(",", ".")) / (100 if cell.endswith("%") else 1)
    except ValueError:
        value = math.nan
    if not least <= value <= most:
        raise ValueError(f"{name} is '{cell}'. Write a number from {least} to {most}, such as {example}.")
    return f"{value:g}"


def _pair(path: str, tumor: Sample, samples: dict[str, Sample]) -> None:
    name = tumor.cells["normal"]
    if (normal := samples.get(name)) is None:
        problem = f"the normal '{name}' has no row; the samples are {some_of(samples)}. Add one, or correct the name."
        raise line_error(path, tumor.line, problem)
    if filled := [column for column in ("normal", "snvs", *RANGES) if normal.cells[column]]:
        problem = f"'{name}' is a normal on line {tumor.line}, but {filled[0]} is for a tumour's row. Empty it here."
        raise line_error(path, normal.line, problem)
    normal.cells["sex"] = normal.cells["sex"] or tumor.cells["sex"]
    if tumor.cells["sex"] not in ("", normal.cells["sex"]):
        raise line_error(path, tumor.line, f"the sex is not that of the normal '{name}'. Give both the patient's.")


def _give_ids(samples: list[Sample]) -> None:
    """Ids name files and jobs, so they are plain, and differ even where the file system ignores case."""
    taken = set()
    for sample in samples:
        stem = sample.id = re.sub(r"[^A-Za-z0-9._-]+", "_", sample.name)[:LONGEST_ID].strip("._-") or "sample"
        number = 1
        while sample.id.lower() in taken:
            sample.id = f"{stem}_{(number := number + 1)}"
        taken.add(sample.id.lower())


def describe(sample: Sample) -> dict[str, object]:
    facts = {name: sample.cells[name] for name in ("sex", *RANGES) if sample.cells[name]}
    meta = {"id": sample.id, "quoted_name": shlex.quote(sample.name), **facts}
    return {"name": sample.name, "normal": sample.cells["normal"], "meta": meta, "files": sample.files}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--analysis", choices=OPTIONAL, required=True)
    parser.add_argument("--sheet", required=True)
    options = parser.parse_args()
    try:
        samples = read_samples(options.sheet, options.analysis)
    except (InputError, OSError) as error:
        sys.exit(f"error: {error}")
    json.dump([describe(sample) for sample in samples], sys.stdout, indent=1)


if __name__ == "__main__":
    main()
