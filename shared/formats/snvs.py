"""SNVs and allele counts from other programs: VCF, BCF, or a table."""

import logging
from collections.abc import Mapping, Sequence

import numpy as np
import polars as pl
import pysam.bcftools
from pysam.utils import SamtoolsError

from cnvlet.shared.arrays import Array
from cnvlet.shared.errors import InputError, some_of
from cnvlet.shared.formats.bed import bed_rows, parse_interval
from cnvlet.shared.formats.cells import PLACE_SPELLINGS
from cnvlet.shared.formats.inputs import Text, display_name, open_bytes
from cnvlet.shared.formats.sheets import Sheet, read_sheet
from cnvlet.shared.formats.table import Table
from cnvlet.shared.formats.table_io import is_table, parse_table
from cnvlet.shared.formats.vcf_files import (
    as_plain_vcf,
    is_vcf,
    open_variants,
    plain_copy,
    stated_lengths,
    unreadable_vcf,
)

log = logging.getLogger(__name__)

Sites = tuple[dict[str, Array], Mapping[str, int]]  # Sorted rows for each contig, and the lengths that the file states.
COMMON_ABOVE, USUAL_FREQUENCY = 0.1, 0.3
_IS_PASSING_SNV = 'TYPE~"snp" && (FILTER="PASS" || FILTER=".")'
_SPELLINGS = {
    "chrom": PLACE_SPELLINGS["chrom"],
    "position": ("pos",),
    "ref_count": ("refcount", "ref_reads", "ref_depth"),
    "alt_count": ("altcount", "nrefcount", "alt_reads", "alt_depth"),
}


def read_het_snvs(path: str, sample: str) -> Sites:
    """Rows of position, and the ASCII codes of the two alleles, of a sample's passing heterozygous SNVs."""
    with as_plain_vcf(path) as plain:
        samples, lengths = _samples_and_lengths(path, plain)
        column = _column_of(sample, samples, path)
        # Only the first ALT is counted, so a 0/2 or 1/2 would look like a loss of heterozygosity.
        has_both = " || ".join(f'GT[{column}]="{own}"' for own in ("0/1", "1/0", "0|1", "1|0"))
        found = _query(path, plain, f"{_IS_PASSING_SNV} && ({has_both})", r"%REF\t%FIRST_ALT")
    ref, alt = (pl.nth(place).str.head(1).str.to_uppercase() for place in (2, 3))
    found = found.filter((ref != alt) & alt.is_in(list("ACGT")))
    letters = (own.cast(pl.Binary).bin.reinterpret(dtype=pl.UInt8) for own in (ref, alt))
    return _by_contig(found.with_columns(letters)), lengths


def require_samples(path: str, names: Sequence[str]) -> None:
    """In a cohort, no sample's SNVs may stand for another's."""
    with as_plain_vcf(path) as plain:
        samples, _ = _samples_and_lengths(path, plain)
    if absent := [name for name in names if name not in samples]:
        raise InputError(f"{display_name(path)}: it has no sample {some_of(absent)}. Give a VCF of all the samples.")


def read_allele_counts(path: str, sample: str, normal: str | None) -> Sites:
    """Rows of position, reference reads and other reads. If a VCF has the `normal` too, at its heterozygous sites."""
    with open_bytes(path) as stream:
        if is_table(stream):
            table = parse_table(path, stream, "alleles")
            if table.header.sample != sample:
                raise InputError(
                    f"{display_name(path)}: these are the alleles of '{table.header.sample}', not of '{sample}'. "
                    "Count them in the tumour's reads, with --sample if those have another name."
                )
            return rows_of_alleles(table), table.header.contigs
        if not is_vcf(stream):
            return _counts_in(read_sheet(path, stream, _SPELLINGS, _SPELLINGS)), {}
        with plain_copy(path, stream) as plain:
            samples, lengths = _samples_and_lengths(path, plain, needs="AD")
            if samples == [normal] != [sample]:
                raise InputError(f"{display_name(path)}: it holds only the normal, '{normal}'. Give the tumour's VCF.")
            column = _column_of(sample, samples, path)
            found = _query(path, plain, _IS_PASSING_SNV, r"[%AD;]\t" + ("[%GT;]" if normal in samples else "."))
    if normal in samples:  # Asked for these sites, bcftools would leave out the other sample's values.
        found = found.filter(
            pl.nth(3).str.split(";").list.get(samples.index(normal)).str.contains(r"^[/|]?(0[/|]1|1[/|]0)$")
        )
    depths = pl.nth(2).str.split(";").list.get(column).str.split(",")
    counts = (
        depths.list.get(allele, null_on_oob=True).cast(pl.Int64, strict=False).alias(str(allele)) for allele in (0, 1)
    )
    return _by_contig(found.select(pl.nth(0, 1), *counts).drop_nulls()), lengths


def _counts_in(sheet: Sheet) -> dict[str, Array]:
    numbers = {name: sheet.numbers(name, whole=True) for name in list(_SPELLINGS)[1:]}
    if not numbers["position"].all():
        raise sheet.error(int(numbers["position"].argmin()), "the position is 0. Count positions from 1.")
    return _by_contig(pl.DataFrame({"chrom": sheet.contigs(), **numbers, "position": numbers["position"] - 1}))


def read_common_snps(path: str) -> Sites:
    """Rows of position and allele frequency, from a BED or a VCF. If the VCF has AF, its rare SNPs are left out."""
    with open_bytes(path) as stream:
        if not is_vcf(stream):
            rows = bed_rows(path, Text(path, stream).lines())
            places = [parse_interval(path, number, cells)[::2] for number, cells, _ in rows]
            found = pl.DataFrame(places, {"chrom": pl.String, "position": pl.Int64}, orient="row")
            return _by_contig(found.with_columns(pl.nth(1) - 1, frequency=USUAL_FREQUENCY), pl.Float64), {}
        with plain_copy(path, stream) as plain:
            with open_variants(path, plain) as file:
                has_frequency, lengths = "AF" in file.header.info, stated_lengths(file.header)
            found = _query(path, plain, _IS_PASSING_SNV, r"%INFO/AF{0}\t." if has_frequency else r".\t.")
    frequency = pl.nth(2).cast(pl.Float64, strict=False).fill_null(USUAL_FREQUENCY)
    found = found.select(pl.nth(0, 1), frequency).filter(pl.nth(2).is_between(COMMON_ABOVE, 1 - COMMON_ABOVE, "none"))
    return _by_contig(found, pl.Float64), lengths


def rows_of_alleles(table: Table) -> dict[str, Array]:
    return {c: np.column_stack(table.read(c, "start", "ref_count", "alt_count")).astype(np.int64) for c in table.rows}


def _samples_and_lengths(path: str, plain: str, needs: str = "GT") -> tuple[list[str], dict[str, int]]:
    with open_variants(path, plain) as file:
        header = file.header
        samples, has_field = list(header.samples), needs in header.formats
        lengths = stated_lengths(header)
    if not samples or not has_field:
        raise InputError(
            f"{display_name(path)}: it has no {needs} field for any sample. Give a VCF with genotypes and {needs}."
        )
    return samples, lengths


def _column_of(sample: str, samples: list[str], path: str) -> int:
    if sample in samples:
        return samples.index(sample)
    if len(samples) > 1:
        raise InputError(
            f"{display_name(path)}: it has no sample '{sample}', only {some_of(samples)}. Give a VCF of this sample."
        )
    log.warning("%s is of sample '%s'; it is taken to stand for '%s'", display_name(path), samples[0], sample)
    return 0


def _query(path: str, plain: str, wanted: str, two_columns: str) -> pl.DataFrame:
    try:
        layout = rf"%CHROM\t%POS0\t{two_columns}\n"
        pysam.bcftools.query("-i", wanted, "-f", layout, "-o", plain + ".tsv", plain, catch_stdout=False)
    except SamtoolsError as error:
        raise unreadable_vcf(path) from error
    schema = {"chrom": pl.String(), "position": pl.Int64(), "first": pl.String(), "second": pl.String()}
    return pl.read_csv(
        plain + ".tsv", has_header=False, separator="\t", quote_char=None, schema=schema, raise_if_empty=False
    )


def _by_contig(rows: pl.DataFrame, number: type[pl.DataType] = pl.Int64) -> dict[str, Array]:
    parts = rows.unique(["chrom", "position"], keep="first", maintain_order=True).partition_by("chrom", as_dict=True)
    return {str(name): part.drop("chrom").cast(number).sort("position").to_numpy() for (name,), part in parts.items()}
