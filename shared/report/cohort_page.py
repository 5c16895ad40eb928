"""The report on several genomes: their QC side by side, the family checks, and the sites."""

from collections.abc import Mapping, Sequence

import numpy as np

from cnvlet.shared.arrays import Array
from cnvlet.shared.cohort.families import Check
from cnvlet.shared.formats.gene_table import GeneHit
from cnvlet.shared.formats.genotypes import INHERITANCE, Genotypes
from cnvlet.shared.report.html import Report, describe_genes, render, table_row
from cnvlet.shared.report.qc import Qc


def build_cohort_report(
    genotypes: Genotypes,
    qcs: Sequence[Qc],
    links: Mapping[str, str],
    checks: Sequence[Check],
    gene_hits: Sequence[Sequence[GeneHit]] | None,
) -> Report:
    """`links` lead to each sample's own report."""
    sites = genotypes.sites.calls
    rows = [
        table_row(site, describe_genes(hits), False, _carriers(genotypes.samples, cells), None if own != own else own)
        for site, hits, cells, own in zip(
            sites,
            gene_hits or [()] * len(sites),
            genotypes.cells,
            genotypes.frequencies().round(3).tolist(),
            strict=True,
        )
    ]
    return Report(render("cohort.html", f"{len(qcs)} genomes", qcs=qcs, links=links, checks=checks, rows=rows), qcs)


def _carriers(samples: Sequence[str], cells: Array) -> str:
    def described(place: int) -> str:
        cn, inheritance = int(cells["cn"][place]), int(cells["inheritance"][place])
        details = [f"CN {cn}"] * (cn >= 0) + [INHERITANCE[inheritance].replace("_", " ")] * bool(inheritance)
        return samples[place] + (f" ({', '.join(details)})" if details else "")

    return "; ".join(map(described, np.flatnonzero(cells["is_carrier"]).tolist()))
