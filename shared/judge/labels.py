"""Tables of features as examples: labelled in a column, by known CNVs, or by the paper's rule for trios."""

import logging
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import polars as pl

from cnvlet.shared.arrays import Array
from cnvlet.shared.errors import InputError, some_of
from cnvlet.shared.formats.calls import DEL, DUP, PASS, SUPPORT, Call, by_contig
from cnvlet.shared.formats.cells import NO_VALUE
from cnvlet.shared.formats.inputs import display_name, open_bytes
from cnvlet.shared.formats.ped import Pedigree
from cnvlet.shared.formats.sheets import Sheet, read_sheet
from cnvlet.shared.genome.contigs import plain_name
from cnvlet.shared.genome.overlaps import CallIndex
from cnvlet.shared.judge.names import ADDED_FEATURES, FEATURES, PAPER_FEATURES
from cnvlet.shared.judge.training import Examples

log = logging.getLogger(__name__)

LABEL = "label"
PLACE = ("chrom", "start", "end", "type")
# Not `support`: read without its case, it would be confused with the feature.
_SPELLINGS = {LABEL: ("decision", "truth"), "sample": (), **dict.fromkeys(PLACE, ())}
_LABELS = {"TRUE": 1, "1": 1, "YES": 1, "FALSE": 0, "0": 0, "NO": 0}
UNLABELLED = -1


@dataclass(frozen=True)
class FeatureTable:
    sheet: Sheet

    @classmethod
    def read(cls, path: str, required: Sequence[str]) -> FeatureTable:
        with open_bytes(path) as stream:
            return cls(read_sheet(path, stream, _SPELLINGS, required))

    def samples(self) -> list[str]:
        cells = self.sheet.cells
        return cells["sample"].to_list() if "sample" in cells.columns else [self.sheet.path] * len(cells)

    def calls(self) -> list[Call]:
        starts, ends = (self.sheet.numbers(name, whole=True).astype(int).tolist() for name in ("start", "end"))
        return list(map(Call, map(plain_name, self.sheet.contigs()), starts, ends, self.kinds().tolist(), strict=True))

    def kinds(self) -> Array:
        """From the type, or else from a label such as the paper's True_Dup."""
        column = "type" if "type" in self.sheet.cells.columns else LABEL
        kinds = self.sheet.cells[column].str.to_uppercase().str.split("_").list.last()
        if (is_bad := ~kinds.is_in([DEL, DUP])).any():
            raise self.sheet.error(
                is_bad.arg_true()[0], "the call's type is not known. Give DEL or DUP in a type column."
            )
        return np.array(kinds.to_list())

    def stated_labels(self) -> Array:
        words = self.sheet.cells[LABEL].str.to_uppercase().str.split("_").list.first()
        labels = words.replace_strict(_LABELS | dict.fromkeys(NO_VALUE, UNLABELLED), default=None, return_dtype=pl.Int8)
        if labels.has_nulls():
            row = labels.is_null().arg_true()[0]
            raise self.sheet.error(row, f"the label is '{self.sheet.cells[LABEL][row][:30]}'. Write true or false.")
        return labels.to_numpy()


class KnownCalls:
    def __init__(self, calls: Sequence[Call]) -> None:
        plain = (Call(plain_name(call.chrom), call.start, call.end, call.type) for call in calls if call.filter == PASS)
        self._indexes = {contig: CallIndex(own) for contig, own in by_contig(plain).items()}

    def __contains__(self, call: Call) -> bool:
        return call.chrom in self._indexes and self._indexes[call.chrom].most_alike(call) is not None


def labels_by_truth(tables: Sequence[FeatureTable], truth: Sequence[Call], source: str) -> list[Array]:
    """A true call that names a sample counts for that sample alone."""
    names = {name for table in tables for name in table.samples()}
    stated = {call.sample for call in truth} - {""}
    if len(names) > 1 and (lacking := sorted(names - stated)):
        raise InputError(f"{source}: it has no call of {some_of(lacking)}. Name each call's sample in a sample column.")
    known = {name: KnownCalls([call for call in truth if len(names) == 1 or call.sample == name]) for name in names}
    return [
        np.array([call in known[name] for call, name in zip(table.calls(), table.samples(), strict=True)], np.int8)
        for table in tables
    ]


def labels_by_trios(
    tables: Sequence[FeatureTable], pedigree: Pedigree, known: KnownCalls, fewest_callers: int
) -> list[Array]:
    """A child's call is true if inherited and made by enough callers; false if not inherited, made by one, and new."""
    rows = [list(zip(table.samples(), table.calls(), strict=True)) for table in tables]
    of_sample: dict[str, list[Call]] = {}
    for name, call in (row for own in rows for row in own):
        of_sample.setdefault(name, []).append(call)
    inheritable = {
        name: KnownCalls([*of_sample[person.father], *of_sample[person.mother]])
        for name, person in pedigree.items()
        if name in of_sample and person.father in of_sample and person.mother in of_sample
    }
    if not inheritable:
        raise InputError(
            f"no child has both parents among the samples ({some_of(of_sample)}). Give the tables of whole trios."
        )
    labels = []
    for table, own in zip(tables, rows, strict=True):
        support = table.sheet.numbers(SUPPORT, whole=True)
        is_child = np.array([name in inheritable for name, _ in own])
        is_inherited = np.array([name in inheritable and call in inheritable[name] for name, call in own])
        is_new = np.array([call not in known for _, call in own])
        is_false = is_child & ~is_inherited & (support == 1) & is_new
        labels.append(np.select([is_inherited & (support >= fewest_callers), is_false], [1, 0], UNLABELLED))
    return labels


def feature_names(tables: Sequence[FeatureTable], given: Sequence[str] | None, as_published: bool) -> Sequence[str]:
    """By default, the added features where the tables have them, and else those of the paper."""
    columns = tables[0].sheet.cells.columns
    present = [name for name in FEATURES if name in columns]
    names = given or (PAPER_FEATURES if as_published or not present else present)
    names = ADDED_FEATURES if not given and set(ADDED_FEATURES) <= set(names) else names
    for table in tables:
        if absent := [name for name in names if name not in table.sheet.cells.columns]:
            raise InputError(
                f"{display_name(table.sheet.path)}: it lacks the features {some_of(absent)}. "
                "Give tables that jacg-features made from reads, or name the features with --features."
            )
    return list(dict.fromkeys(names))


def examples_of(tables: Sequence[FeatureTable], labels: Sequence[Array], names: Sequence[str]) -> Examples:
    parts = []
    for table, own in zip(tables, labels, strict=True):
        rows = np.column_stack([table.sheet.numbers(name, may_be_missing=True, signed=True) for name in names])
        is_whole = ~np.isnan(rows).any(axis=1)
        if left_out := int((~is_whole & (own != UNLABELLED)).sum()):
            log.warning("%s: left out %d calls that lack a feature", display_name(table.sheet.path), left_out)
        examples = Examples(names, rows, own == 1, table.kinds(), np.array(table.samples()), np.ones(len(own)))
        parts.append(examples.where(is_whole & (own != UNLABELLED)))
    if not sum(len(part.rows) for part in parts):
        raise InputError("no call has both a label and every feature. Check the tables.")
    return Examples.joined(parts)
