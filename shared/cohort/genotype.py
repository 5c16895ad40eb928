"""Genotyping genomes at sites."""

import logging
from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from cnvlet.shared.arrays import Array
from cnvlet.shared.depth.options import NormalizeOptions
from cnvlet.shared.formats.calls import CARRIERS, NO_CARRIER, PASS, Call, CallSet, by_contig
from cnvlet.shared.formats.genotypes import LARGEST_IN_CELL, Genotypes, unknown_cells
from cnvlet.shared.formats.header import Header
from cnvlet.shared.formats.readings import readings_of
from cnvlet.shared.formats.table_io import read_table
from cnvlet.shared.genome.overlaps import CallIndex
from cnvlet.shared.genome.reference import Reference
from cnvlet.shared.judge.around import scan_around
from cnvlet.shared.judge.copies import DOUBT_OF_A_CALL, likeliest_copies, no_readings, take_readings
from cnvlet.shared.judge.locate import SampleTables, locate
from cnvlet.shared.judge.samples import Given, KeptTables
from cnvlet.shared.parallel import map_contigs
from cnvlet.shared.reads.scan import Progress, Reads

log = logging.getLogger(__name__)

QUALITY_OF_COVER = 30  # Both flanks must show the longer CNV at least this well.


def as_sites(calls: Sequence[Call], contigs: dict[str, int]) -> CallSet:
    """One site for each place and type, in genome order. It lists the samples whose calls there passed."""
    alike: dict[tuple[str, int, int, str], list[Call]] = {}
    for call in calls:
        alike.setdefault((call.chrom, call.start, call.end, call.type), []).append(call)
    sites = []
    for place, own in alike.items():
        best = max(own, key=lambda call: (call.filter == PASS, call.qual or 0))
        carriers = {name for c in own if c.filter == PASS for name in c.listed(CARRIERS) or [c.sample]} - {""}
        kept = {name: getattr(best, name) for name in ("qual", "filter", "claim", "start_ci", "end_ci", "paralog_set")}
        sites.append(Call(*place, **kept, extra={CARRIERS: ",".join(sorted(carriers))}))
    return CallSet(Header("calls", contigs=contigs), sites).in_genome_order()


def claims(sites: Sequence[Call], samples: Sequence[str]) -> Array:
    """[site, sample]: whether a caller saw it there."""
    places = {name: place for place, name in enumerate(samples)}
    is_claimed = np.zeros((len(sites), len(samples)), bool)
    for row, site in zip(is_claimed, sites, strict=True):
        row[[places[name] for name in site.listed(CARRIERS) if name in places]] = True
    return is_claimed


def read_tables(sites: Sequence[Call], sample: SampleTables, threads: int = 1) -> Array:
    is_claimed = claims(sites, [sample.header.sample]).ravel()

    def of_contig(item: tuple[str, dict[int, Call]]) -> Array:
        contig, own = item
        located = locate(sample, contig, list(own.values()), is_claimed[list(own)])
        return take_readings(located) if located else no_readings(len(own))

    gathered, readings = sample.depth.gather(sites), no_readings(len(sites))
    for numbers, own in zip(gathered.values(), map_contigs(of_contig, gathered.items(), threads), strict=True):
        readings[list(numbers)] = own
    return readings


def read_samples(
    sites: Sequence[Call],
    samples: Sequence[Given],
    reference: Reference | None,
    options: NormalizeOptions,
    threads: int = 1,
    progress: Progress | None = None,
) -> Array:
    """[site, sample]. Only one sample's tables are held at a time."""
    columns, earlier = [], {}
    for sample in samples:
        if isinstance(sample.data, KeptTables):
            columns.append(read_tables(sites, sample.data.load(), threads))
        elif isinstance(sample.data, Reads):
            assert reference
            tables, _ = scan_around(sample.data, sites, reference, options, None, threads, progress)
            columns.append(read_tables(sites, tables, threads))
        else:
            if sample.source not in earlier:
                earlier = {sample.source: _earlier_readings(sites, sample.source)}
            columns.append(earlier[sample.source][:, sample.data])
    return np.stack(columns, axis=1)


def _earlier_readings(sites: Sequence[Call], path: str) -> Array:
    """A site that was merged anew may have taken another sample's ends."""
    known, readings = readings_of(read_table(path, "readings"), path)
    rows = {(site.chrom, site.start, site.end, site.type): row for row, site in enumerate(known)}
    indexes = {contig: CallIndex(own) for contig, own in by_contig(known).items()}

    def row_of(site: Call) -> int:
        if (place := (site.chrom, site.start, site.end, site.type)) in rows:
            return rows[place]
        number = indexes[site.chrom].most_alike(site) if site.chrom in indexes else None
        return -1 if number is None else row_of(indexes[site.chrom].calls[number])

    found = [row_of(site) for site in sites]
    if lacking := found.count(-1):
        log.warning("%s lacks %d of the sites, where its samples get no copy number; their tables would", path, lacking)
    return np.vstack([readings, no_readings(readings.shape[1])])[found]


def genotype(sites: CallSet, samples: Sequence[str], readings: Array) -> Genotypes:
    is_claimed, signs = claims(sites.calls, samples), np.array([site.sign for site in sites.calls], np.int64)
    copies = likeliest_copies(readings, signs, np.where(is_claimed, DOUBT_OF_A_CALL, 1))
    # Depth at one of several indistinguishable regions does not count its copies.
    is_known = (copies.cn >= 0) & np.array([not site.paralog_set for site in sites.calls], bool)[:, None]
    cells = unknown_cells(*readings.shape)
    known = {
        "cn": copies.cn,
        "gq": copies.quality,
        "carrier_quality": copies.carrier_quality,
        "nq": copies.plain_quality,
    }
    for name in ("cn_estimate", "pairs", "splits", "clips", *known):
        cells[name][is_known] = (known[name] if name in known else readings[name])[is_known].clip(None, LARGEST_IN_CELL)
    cells["expected_cn"] = readings["expected_cn"]
    cells["is_carrier"] = np.where(is_known, (copies.cn - readings["expected_cn"]) * signs[:, None] > 0, is_claimed)
    # A sample whose longer CNV covers the site has the site's change too.
    is_covered = is_known & ((readings["expected_cn"] - readings["usual_cn"]) * signs[:, None] > 0)
    is_covered &= (copies.cn - readings["usual_cn"]) * signs[:, None] > 0
    cells["is_carrier"] |= is_covered
    cells["expected_cn"][is_covered], cells["nq"][is_covered] = readings["usual_cn"][is_covered], 0
    cells["carrier_quality"][is_covered] = np.maximum(cells["carrier_quality"][is_covered], QUALITY_OF_COVER)
    cells["mosaic_fraction"] = np.where(cells["is_carrier"] & is_known, readings["mosaic_fraction"], np.nan)
    return with_site_verdicts(Genotypes(sites, list(samples), cells))


def with_site_verdicts(genotypes: Genotypes) -> Genotypes:
    """A site is no surer than its surest carrier."""
    cells, sites = genotypes.cells, []
    surest = np.fmax.reduce(cells["carrier_quality"], axis=1).astype(float).round(1).tolist()
    for site, quality, has_carrier in zip(genotypes.sites.calls, surest, cells["is_carrier"].sum(axis=1), strict=True):
        qual = min((own for own in (site.qual, quality) if own is not None and own == own), default=None)
        verdict = NO_CARRIER if site.filter == PASS and not has_carrier else site.filter
        sites.append(replace(site, qual=qual, filter=verdict, extra={}))
    return replace(genotypes, sites=replace(genotypes.sites, calls=sites))
