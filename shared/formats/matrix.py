"""Count matrices: a row per bin, optionally its `name`, `gc` and `mappability`, and a column of counts per sample."""

import numpy as np

from cnvlet.shared.arrays import Array, runs
from cnvlet.shared.errors import InputError, some_of
from cnvlet.shared.formats.cells import PLACE, PLACE_SPELLINGS, TOTALS, Spellings
from cnvlet.shared.formats.header import Header
from cnvlet.shared.formats.inputs import display_name, open_bytes
from cnvlet.shared.formats.schemas import COUNTS, TARGETS, types_of
from cnvlet.shared.formats.sheets import Sheet, read_sheet
from cnvlet.shared.formats.table import Table, TableBuilder
from cnvlet.shared.formats.table_io import is_table, parse_table

SPELLINGS = {
    **PLACE_SPELLINGS,
    "name": ("gene",),
    "width": ("length",),
    "strand": (),
    "gc": ("gc_content", "%gc", "gc%"),
    "mappability": ("map",),
}
TOP_MAPQ = 60
# A matrix has no mapping qualities. Trust in a bin rises between these mappabilities instead.
UNTRUSTED, TRUSTED = 0.5, 0.9


def read_counts(path: str, sample: str | None) -> Table:
    """A counts table, or one sample's column of a matrix."""
    with open_bytes(path) as stream:
        if is_table(stream):
            table = parse_table(path, stream, "counts")
            if table.header.facts.get(TARGETS):
                raise InputError(f"{display_name(path)}: these are counts over targets. Give them to panel-normalize.")
            if sample not in (None, table.header.sample):
                raise InputError(
                    f"{display_name(path)}: it is of '{table.header.sample}', not '{sample}'. Leave out --sample."
                )
            return table
        return Matrix(read_sheet(path, stream, SPELLINGS, PLACE)).counts(sample)


def read_matrix(path: str) -> Matrix:
    with open_bytes(path) as stream:
        return Matrix(read_sheet(path, stream, SPELLINGS, PLACE))


class Matrix:
    def __init__(self, sheet: Sheet) -> None:
        self._sheet = sheet
        self.samples = samples_in(sheet, SPELLINGS)
        chrom = sheet.contigs()
        self._contigs = chrom.unique(maintain_order=True).to_list()
        numbers = chrom.replace_strict(self._contigs, range(len(self._contigs))).to_numpy()
        start, end = (sheet.numbers(name, whole=True).astype(np.int64) for name in ("start", "end"))
        self._order = order = np.lexsort((start, numbers))
        self._numbers, self._start, self._end = numbers[order], start[order], end[order]
        if (start >= end).any():
            raise sheet.error(int((start >= end).argmax()), "the bin does not end after its start. Correct it.")
        overlaps = (np.diff(self._numbers) == 0) & (self._start[1:] < self._end[:-1])
        if overlaps.any():
            raise sheet.error(order[overlaps.argmax() + 1], "the bin overlaps another. Give each place one row.")

    def counts(self, sample: str | None) -> Table:
        if sample not in self.samples and (sample is not None or len(self.samples) != 1):
            problem = f"it has no column '{sample}'" if sample else "say which sample to take"
            listed = some_of(self.samples, 12) or "none"
            raise InputError(f"{display_name(self._sheet.path)}: {problem}. Its samples are: {listed}.")
        sample = sample or self.samples[0]
        count = self._sheet.numbers(sample, whole=True, may_be_missing=True)[self._order]
        shares = {
            name: shares_of(self._sheet, name)[self._order]
            for name in ("gc", "mappability")
            if name in self._sheet.cells.columns
        }
        mappability = np.nan_to_num(shares.get("mappability", np.ones(len(count))))
        columns = {"start": self._start, "end": self._end, "count": np.nan_to_num(count), "low_share": 1 - mappability}
        columns["mapq"] = np.rint(TOP_MAPQ * np.clip((mappability - UNTRUSTED) / (TRUSTED - UNTRUSTED), 0, 1))
        # A bin that lacks its count or GC is not assessed, which no mappability says.
        is_known = ~np.isnan(count + shares.get("gc", 0))
        columns |= {name: np.nan_to_num(values) for name, values in shares.items()}
        columns["mappability"] = mappability * is_known

        builder = TableBuilder(types_of(COUNTS) | {name: np.dtype("f4") for name in (*shares, "mappability")})
        lengths, empty = {}, []
        for first, stop in runs(self._numbers):
            contig = self._contigs[self._numbers[first]]
            lengths[contig] = int(self._end[stop - 1])
            if columns["count"][first:stop].any():
                builder.append(contig, {name: values[first:stop].round(4) for name, values in columns.items()})
            else:
                empty.append(contig)
        has_reads = is_known & (columns["count"] > 0)
        if not has_reads.any():
            raise InputError(f"{display_name(self._sheet.path)}: sample {sample} has no reads. Choose another.")
        sizes = self._end - self._start
        facts = {
            "reads_per_base": float(f"{np.median((count / sizes)[has_reads]):.6g}"),
            "bin_size": int(np.median(sizes)),
            "from_matrix": True,
            "contigs_without_reads": empty,
        }
        return builder.finish(Header("counts", sample, lengths, (), facts))


def samples_in(sheet: Sheet, spellings: Spellings) -> list[str]:
    samples = [name for name in sheet.cells.columns if name not in spellings]
    if totals := next(filter(TOTALS.fullmatch, samples), None):
        raise InputError(f"{display_name(sheet.path)}: the column {totals} holds totals, not a sample. Remove it.")
    return samples


def shares_of(whole: Sheet, name: str) -> Array:
    """From 0 to 1, or as percentages. HMMcopy writes -1 for unknown."""
    sheet = Sheet(whole.path, whole.cells.select(whole.cells[name].replace("-1", "")), whole.lines)
    values = sheet.numbers(name, may_be_missing=True)
    if (values > 100).any():
        raise sheet.error(int((values > 100).argmax()), f"{name} is over 100. Give a share or a percentage.")
    if 0 < (values > 1).sum() < ((values > 0) & (values < 1)).sum():
        raise sheet.error(int((values > 1).argmax()), f"{name} is over 1 here, but a share in most rows. Correct it.")
    return np.asarray(values / (100 if (values > 1).any() else 1))
