"""Every sample's genotype at every site, and its columns in a VCF."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from enum import IntEnum
from typing import Any

import numpy as np
import polars as pl

from cnvlet.shared.arrays import Array, divide
from cnvlet.shared.formats.calls import MISSING, Call, CallSet, format_value
from cnvlet.shared.formats.vcf_output import genotype_text

CELLS_AT_ONCE = 200_000
LARGEST_IN_CELL = 2**15 - 1


class Inheritance(IntEnum):
    NONE = 0  # No carrier, or no parent in the cohort.
    MATERNAL = 1
    PATERNAL = 2
    BOTH = 3
    DE_NOVO = 4
    UNKNOWN = 5


INHERITANCE = [MISSING, *(own.name.lower() for own in list(Inheritance)[1:])]
# What is unknown is -1 or NaN. A large cohort has a hundred million cells, so each is kept small.
CELL = np.dtype(
    [("is_carrier", "?"), ("inheritance", "u1"), ("cn", "i2"), ("expected_cn", "i2")]
    + [(name, "i2") for name in ("pairs", "splits", "clips")]
    + [(name, "f2") for name in ("gq", "carrier_quality", "sq", "nq", "dq", "cn_estimate", "mosaic_fraction")]
)
_KEYS = {
    "CN": "cn", "CNQ": "carrier_quality", "GQ": "gq", "SQ": "sq", "NQ": "nq", "CNF": "cn_estimate",
    "ECN": "expected_cn", "PE": "pairs", "SR": "splits", "CR": "clips", "MF": "mosaic_fraction", "INH": "inheritance",
    "DQ": "dq",
}  # fmt: skip


def unknown_cells(sites: int, samples: int) -> Array:
    cells = np.zeros((sites, samples), CELL)
    for name in (CELL.names or ())[2:]:
        cells[name] = np.nan if CELL[name].kind == "f" else -1
    return cells


def change_of(cells: Array) -> Array:
    """The copies that a carrier has gained or lost; 0 for any other sample, and -1 if that is unknown."""
    return np.where(cells["cn"] >= 0, np.abs(cells["cn"] - cells["expected_cn"]) * cells["is_carrier"], -1)


def value_of(cell: Array, name: str) -> float | None:
    return _rounded(name, cell[name]).item() if _is_known(name, cell[name]) else None


def _rounded(name: str, values: Array) -> Array:
    is_whole = CELL[name].kind != "f"
    return (
        values if is_whole else values.astype(np.float64).round(2 if name in ("cn_estimate", "mosaic_fraction") else 1)
    )


def _is_known(name: str, values: Array) -> Array:
    return values > 0 if name == "inheritance" else values >= 0


@dataclass(frozen=True)
class Genotypes:
    sites: CallSet  # In genome order.
    samples: list[str]
    cells: Array  # [site, sample]

    def _parts(self) -> list[slice]:
        step = max(CELLS_AT_ONCE // len(self.samples), 1)
        return [slice(first, first + step) for first in range(0, len(self.cells), step)]

    def frequencies(self) -> Array:
        """From the copy numbers, as if no chromosome had more than one extra copy. NaN without any."""
        found = [np.empty(0)]
        for part in self._parts():
            change = change_of(self.cells[part])
            copies = self.cells["expected_cn"][part] * (change >= 0)
            found.append(divide(np.clip(change, 0, copies).sum(axis=1), copies.sum(axis=1), np.nan))
        return np.concatenate(found)

    def carriers(self) -> CallSet:
        """A call for each carrier of each site."""
        calls, frequencies = [], self.frequencies()
        has_parents = self.cells["inheritance"].any()
        for number, sample in np.argwhere(self.cells["is_carrier"]).tolist():
            site, cell = self.sites.calls[number], self.cells[number, sample]
            known = {name: value_of(cell, name) for name in _KEYS.values()}
            extra = {"site": str(number + 1), "frequency": f"{frequencies[number]:.4g}".replace("nan", MISSING)}
            if has_parents:
                extra |= {"inheritance": INHERITANCE[cell["inheritance"]], "dq": format_value(known["dq"])}
            qualities = [own for own in (site.qual, known.get("carrier_quality")) if own is not None]
            own: dict[str, Any] = {name: known.get(name) for name in _KEYS.values() if name in Call.__annotations__}
            calls.append(
                replace(site, **own, qual=min(qualities, default=None), sample=self.samples[sample], extra=extra)
            )
        return CallSet(self.sites.header, calls)

    def vcf_columns(self) -> Iterator[tuple[list[str], str]]:
        """For each site, more INFO, and the text from FORMAT on."""
        keys = {key: name for key, name in _KEYS.items() if key == "CN" or _is_known(name, self.cells[name]).any()}
        frequencies = self.frequencies()
        for part in self._parts():
            cells = self.cells[part].ravel()
            signs = np.repeat([site.sign for site in self.sites.calls[part]], len(self.samples))
            cases = np.stack([signs > 0, cells["is_carrier"], change_of(cells) + 1, cells["expected_cn"] + 1])
            shape = cases.max(axis=1) + 1
            seen, case = np.unique(np.ravel_multi_index(tuple(cases), tuple(shape)), return_inverse=True)
            texts = [
                genotype_text(bool(is_gain), bool(is_carrier), int(own) - 1, int(expected) - 1)
                for is_gain, is_carrier, own, expected in zip(*np.unravel_index(seen, tuple(shape)), strict=True)
            ]
            alleles = np.array([(text.count("1"), text.count("0") + text.count("1")) for text in texts])[case]
            counts = alleles.reshape(-1, len(self.samples), 2).sum(axis=1).tolist()
            columns = [pl.Series("GT", texts).gather(case), *(_as_text(name, cells[name]) for name in keys.values())]
            joined = pl.DataFrame(columns).select(pl.concat_str(pl.all(), separator=":")).to_series()
            rows = joined.reshape((-1, len(self.samples))).arr.join("\t").to_list()
            for (carried, called), frequency, row in zip(counts, frequencies[part].tolist(), rows, strict=True):
                info = [f"AC={carried}", f"AN={called}", *[f"AF={frequency:.4g}"] * (frequency == frequency)]
                yield info, f"GT:{':'.join(keys)}\t{row}"


def _as_text(name: str, values: Array) -> pl.Series:
    if name == "inheritance":
        return pl.Series(name, INHERITANCE).gather(values)
    rounded = _rounded(name, values)
    series = pl.Series(name, rounded.astype(np.float32) // 1 if name == "gq" else rounded)
    return (
        series.scatter(np.flatnonzero(~(values >= 0)), None).cast(pl.String).str.strip_suffix(".0").fill_null(MISSING)
    )
