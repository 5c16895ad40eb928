"""What the recipes for genomes share: one sample's results, or several samples' joined and genotyped."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING
from urllib.parse import quote

import numpy as np

from cnvlet.shared.cohort.families import check_families, check_sex, write_checks
from cnvlet.shared.cohort.genotype import genotype, read_tables
from cnvlet.shared.formats.calls import CallSet
from cnvlet.shared.formats.calls_table import write_calls
from cnvlet.shared.genome.reference import Reference
from cnvlet.shared.judge.locate import SampleTables
from cnvlet.shared.judge.samples import Given
from cnvlet.shared.recipes import files
from cnvlet.shared.recipes.options import CohortOptions
from cnvlet.shared.recipes.results import Results
from cnvlet.shared.recipes.side_inputs import read_side_inputs
from cnvlet.shared.report.cohort_page import build_cohort_report
from cnvlet.shared.report.export import Export
from cnvlet.shared.report.page import build_report
from cnvlet.shared.report.qc import Qc

if TYPE_CHECKING:
    from cnvlet.shared.genome.genes import Annotation


@dataclass(frozen=True)
class Called:
    calls: CallSet
    tables: SampleTables


def write_results(
    results: Results,
    samples: Sequence[Given],
    call: Callable[[Given, Results], Called],
    sites_of: Callable[[list[CallSet]], CallSet],
    reference: Reference,
    options: CohortOptions,
    threads: int,
) -> CallSet:
    """Of several samples, each also gets a folder with what it would have got alone."""
    names = [sample.name for sample in samples]
    pedigree, annotation = read_side_inputs(options, names, samples[0].contigs, samples[0].source)
    folders = {name: f"{files.SAMPLES}/{_folder_name(name, names)}" for name in names}
    called: list[Called] = []
    qcs: list[Qc] = []
    for sample in samples:
        own = results.under(folders[sample.name]) if len(samples) > 1 else results
        called.append(call(sample, own))
        check_sex(called[-1].tables.depth.table.header, pedigree)
        qcs += _add_sample(own, called[-1], sample.source, reference, annotation, options.pictures, threads)
    if len(samples) == 1:
        return called[0].calls

    sites = sites_of([own.calls for own in called])
    readings = np.stack([read_tables(sites.calls, own.tables, threads) for own in called], axis=1)
    genotypes = genotype(sites, names, readings)
    checks = check_families(genotypes, pedigree, options.replicates)
    hits = annotation.hits(sites.calls) if annotation else None
    links = {name: quote(f"{folder}/{files.REPORT}") for name, folder in folders.items()}
    export, carriers = Export.of_cohort(genotypes, samples[0].source, reference), genotypes.carriers()
    results.add_calls(carriers, export, hits, build_cohort_report(genotypes, qcs, links, checks, hits))
    results.add_genes(carriers.calls, hits and [hits[site] for site in genotypes.cells["is_carrier"].nonzero()[0]])
    results.add(files.SITES, write_calls, sites)
    if checks:
        results.add(files.FAMILIES, write_checks, checks)
    return carriers


def _add_sample(
    results: Results,
    called: Called,
    source: str,
    reference: Reference,
    annotation: Annotation | None,
    pictures: int,
    threads: int,
) -> Sequence[Qc]:
    export, tables = Export.of(called.calls, source, reference), called.tables
    hits = annotation.hits(export.calls) if annotation else None
    report = build_report(export.calls, tables.depth, tables.evidence, hits, pictures, threads)
    results.add_calls(called.calls, export, hits, report)
    results.add_genes(export.calls, hits)
    return report.qc


def _folder_name(name: str, names: Sequence[str]) -> str:
    """A sample's name may hold anything, and some file systems ignore case."""
    safe = quote(name, safe="")[:200]
    safe = "%2E" + safe[1:] if safe.startswith(".") else safe
    is_unique = len(safe) < 200 and sum(own.lower() == name.lower() for own in names) == 1
    return safe if is_unique else f"{safe}+{names.index(name) + 1}"
