"""What samples showed at sites, kept so that others can join them later."""

from collections.abc import Sequence

import numpy as np

from cnvlet.shared.arrays import Array, runs
from cnvlet.shared.errors import InputError
from cnvlet.shared.formats.calls import DEL, DUP, Call, CallSet
from cnvlet.shared.formats.header import Header
from cnvlet.shared.formats.schemas import READING, REQUIRED, SAMPLES
from cnvlet.shared.formats.table import Table, TableBuilder


def readings_table(sites: CallSet, samples: Sequence[str], readings: Array) -> Table:
    """`readings` is [site, sample]."""
    builder = TableBuilder(REQUIRED["readings"])
    for first, stop in runs(np.array([site.chrom for site in sites.calls])):
        places = np.array([(site.start, site.end, site.type == DUP) for site in sites.calls[first:stop]])
        columns = dict(zip(("start", "end", "type"), np.repeat(places, len(samples), axis=0).T, strict=True))
        columns["sample"] = np.tile(np.arange(len(samples)) + 1, stop - first)
        columns |= {name: readings[name][first:stop].ravel() for name in READING.names or ()}
        builder.append(sites.calls[first].chrom, columns)
    return builder.finish(Header("readings", contigs=sites.header.contigs, facts={SAMPLES: list(samples)}))


def readings_of(table: Table, source: str) -> tuple[list[Call], Array]:
    """The sites, and [site, sample]."""
    count = len(table.header.facts[SAMPLES])
    sites, parts = [], [np.empty((0, count), READING)]
    for contig in table.rows:
        start, end, is_gain, sample = table.read(contig, "start", "end", "type", "sample")
        if not np.array_equal(sample, np.tile(np.arange(count) + 1, len(sample) // count)):
            raise InputError(f"{source}: its rows on {contig} are out of order. Give it as genotype-calls wrote it.")
        places = np.column_stack([start, end, is_gain])[::count].tolist()
        sites += [Call(contig, first, stop, DUP if gain else DEL) for first, stop, gain in places]
        parts.append(np.rec.fromarrays(table.read(contig, *READING.names or ()), READING).reshape(-1, count))
    return sites, np.concatenate(parts)
