"""Genotyping exomes at sites."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import chain

import numpy as np

from cnvlet.shared.cohort.genotype import as_sites, claims, with_site_verdicts
from cnvlet.shared.errors import InputError
from cnvlet.shared.exome.calls import genotype_cells
from cnvlet.shared.exome.depths import BatchDepth
from cnvlet.shared.formats.calls import FAILED_SAMPLE, MISSING, CallSet, format_value
from cnvlet.shared.formats.genotypes import INHERITANCE, Genotypes, unknown_cells, value_of
from cnvlet.shared.formats.targets import Targets
from cnvlet.shared.genome.contigs import match_names, place_calls, plain_name, require_stated_lengths


def genotype_exomes(given: CallSet, source: str, depths: Sequence[BatchDepth], threads: int = 1) -> Genotypes:
    """Calls that differ by one exon stay apart as sites, since that exon may be what matters."""
    first, names = depths[0], [name for depth in depths for name in depth.names]
    if repeated := [name for place, name in enumerate(names) if name in names[:place]]:
        raise InputError(f"two inputs are of sample '{repeated[0]}'. Give each sample once.")
    for other in depths[1:]:
        if _layout(other.targets) != _layout(first.targets):
            raise InputError(f"{first.source} and {other.source} have different targets. Give samples of one kit.")
    trusted = [call for call in given.calls if call.filter != FAILED_SAMPLE]
    contigs = first.targets.stated_lengths
    if first.targets.are_lengths_known:
        require_stated_lengths(given, source, contigs, first.source)
    else:  # A matrix names only the contigs with targets.
        seen = dict.fromkeys(call.chrom for call in trusted)
        contigs |= dict.fromkeys(sorted(seen.keys() - match_names(seen, source, contigs, first.source).keys()), 2**31)
    sites = as_sites(place_calls(trusted, source, contigs, first.source), contigs)
    sites = replace(sites, header=replace(sites.header, contigs=first.header().contigs))
    cells = unknown_cells(len(sites.calls), len(names))
    spans = np.array([first.targets.under(own.chrom, own.start, own.end) for own in sites.calls], np.int64)
    columns = (
        genotype_cells(depth, sites.calls, spans.reshape(-1, 2), claims(sites.calls, depth.names), threads)
        for depth in depths
    )
    for sample, column in enumerate(chain.from_iterable(columns)):
        cells[:, sample] = column
    return with_site_verdicts(Genotypes(sites, names, cells))


def _layout(targets: Targets) -> tuple[list[tuple[str, slice]], list[int]]:
    return [(plain_name(contig), rows) for contig, rows in targets.rows.items()], targets.start.tolist()


def with_inheritance(calls: CallSet, genotypes: Genotypes) -> CallSet:
    rows = {(site.chrom, site.start, site.end, site.type): row for row, site in enumerate(genotypes.sites.calls)}
    columns, noted = {name: column for column, name in enumerate(genotypes.samples)}, []
    for call in calls.calls:
        extra = {"inheritance": MISSING, "dq": MISSING}
        if (row := rows.get((call.chrom, call.start, call.end, call.type))) is not None:
            cell = genotypes.cells[row, columns[call.sample]]
            extra = {"inheritance": INHERITANCE[cell["inheritance"]], "dq": format_value(value_of(cell, "dq"))}
        noted.append(replace(call, extra=call.extra | extra))
    return replace(calls, calls=noted)
