"""Every sample's genotype at every site, and its columns in a VCF."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from enum import IntEnum
from typing import Any

import numpy as np
import polars as pl

from cnvlet.shared.arrays import Array
from cnvlet.shared.formats.calls import MISSING, Call, CallSet
from cnvlet.shared.formats.vcf_output import genotype_text

CELLS_AT_ONCE = 200_000


class Inheritance(IntEnum):
    NONE = 0  # No carrier, or no parent in the cohort.
    MATERNAL = 1
    PATERNAL = 2
    BOTH = 3
    DE_NOVO = 4
    UNKNOWN = 5


INHERITANCE = [MISSING, *(own.name.lower() for own in list(Inheritance)[1:])]
# What is unknown is -1 or NaN.
CELL = np.dtype(
    [("is_carrier", "?"), ("inheritance", "u1"), ("cn", "i2"), ("expected_cn", "i2")]
    + [(name, "i4") for name in ("pairs", "splits", "clips")]
    + [(name, "f4") for name in ("gq", "carrier_quality", "sq", "nq", "dq", "cn_estimate", "mosaic_fraction")]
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


def _is_known(name: str, values: Array) -> Array:
    return values > 0 if name == "inheritance" else values >= 0


@dataclass(frozen=True)
class Genotypes:
    sites: CallSet  # In genome order.
    samples: list[str]
    cells: Array  # [site, sample]

    @property
    def change(self) -> Array:
        """Copies gained at a duplication or lost at a deletion; -1 if that is unknown."""
        signs = np.array([site.sign for site in self.sites.calls], np.int16)[:, None]
        change = np.maximum((self.cells["cn"] - self.cells["expected_cn"]) * signs, 0) * self.cells["is_carrier"]
        return np.where(self.cells["cn"] >= 0, change, -1)

    def frequencies(self) -> Array:
        """From the copy numbers, as if no chromosome had more than one extra copy. NaN without any."""
        change = self.change
        copies = self.cells["expected_cn"] * (change >= 0)
        with np.errstate(invalid="ignore"):
            return np.asarray(np.clip(change, 0, copies).sum(axis=1) / copies.sum(axis=1))

    def carriers(self) -> CallSet:
        """A call for each carrier of each site."""
        calls, frequencies = [], self.frequencies()
        has_parents = self.cells["inheritance"].any()
        for number, sample in np.argwhere(self.cells["is_carrier"]).tolist():
            site, cell = self.sites.calls[number], self.cells[number, sample]
            known = {name: round(cell[name].item(), 2) for name in _KEYS.values() if _is_known(name, cell[name])}
            extra = {"site": str(number + 1), "frequency": f"{frequencies[number]:.4g}".replace("nan", MISSING)}
            if has_parents:
                extra |= {"inheritance": INHERITANCE[cell["inheritance"]], "dq": f"{known.get('dq', MISSING)}"}
            qualities = [own for own in (site.qual, known.get("carrier_quality")) if own is not None]
            own: dict[str, Any] = {name: known.get(name) for name in _KEYS.values() if name in Call.__annotations__}
            calls.append(
                replace(site, **own, qual=min(qualities, default=None), sample=self.samples[sample], extra=extra)
            )
        return CallSet(self.sites.header, calls)

    def vcf_columns(self) -> Iterator[tuple[list[str], str]]:
        """For each site, more INFO, and the text from FORMAT on."""
        keys = {key: name for key, name in _KEYS.items() if key == "CN" or _is_known(name, self.cells[name]).any()}
        step, change, frequencies = max(CELLS_AT_ONCE // len(self.samples), 1), self.change, self.frequencies()
        for first in range(0, len(self.cells), step):
            part = slice(first, first + step)
            cells = self.cells[part].ravel()
            signs = np.repeat([site.sign for site in self.sites.calls[part]], len(self.samples))
            cases = np.stack([signs > 0, cells["is_carrier"], change[part].ravel() + 1, cells["expected_cn"] + 1])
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
    series = pl.Series(name, np.floor(values) if name == "gq" else values).scatter(np.flatnonzero(~(values >= 0)), None)
    return series.cast(pl.String).str.strip_suffix(".0").fill_null(MISSING)
