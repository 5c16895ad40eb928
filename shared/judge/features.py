"""Measuring every feature of some calls in one sample."""

from dataclasses import dataclass, replace

import numpy as np

from cnvlet.shared.arrays import Array, runs
from cnvlet.shared.formats.bed import Regions
from cnvlet.shared.formats.calls import NOT_ASSESSED, Call, CallSet
from cnvlet.shared.formats.table import Table
from cnvlet.shared.genome.reference import Reference
from cnvlet.shared.judge.copies import DOUBT_OF_A_CALL, likeliest_copies, take_readings
from cnvlet.shared.judge.depth_features import depth_features
from cnvlet.shared.judge.feature_table import Features
from cnvlet.shared.judge.locate import Located, SampleTables, locate
from cnvlet.shared.judge.names import FEATURES, SNP_FEATURES
from cnvlet.shared.judge.read_features import read_features
from cnvlet.shared.judge.sequence_features import sequence_features
from cnvlet.shared.judge.snp_features import SnpFeatures
from cnvlet.shared.parallel import map_contigs
from cnvlet.shared.segment.depth_calls import rounded_copies

DECIMALS = 3


@dataclass(frozen=True)
class Extras:
    """What features can do without."""

    repeats: Regions | None = None
    snps: SnpFeatures | None = None
    alleles: Table | None = None


def measure_features(
    given: CallSet, sample: SampleTables, reference: Reference, extras: Extras, threads: int = 1
) -> Features:
    """The calls lie on the sample's contigs. They come back in genome order, with the copy numbers that it shows."""
    header = sample.header
    names = [name for name in FEATURES if extras.snps or name not in SNP_FEATURES]
    in_reference = reference.match(header.contigs, f"the tables of {header.sample}")

    calls = CallSet(header, [replace(call, sample=header.sample) for call in given.calls]).in_genome_order().calls

    def of_contig(item: tuple[str, dict[int, Call]]) -> tuple[list[Call], Array]:
        contig, sites, own = item[0], list(item[1].values()), [calls[number] for number in item[1]]
        is_known = all(call.chrom in in_reference for call in own)
        if (located := locate(sample, contig, sites, np.ones(len(own), bool)) if is_known else None) is None:
            unknown = [call if call.is_settled else replace(call, filter=NOT_ASSESSED) for call in own]
            return unknown, np.full((len(own), len(names)), np.nan)
        columns = {"Length": np.array([call.size for call in own])} | depth_features(located)
        columns |= read_features(sample, contig, located)
        ends = located.ends - [site.start - call.start for site, call in zip(sites, own, strict=True)]
        parts = [
            of_sequence(own[first:stop], ends[:, first:stop]) for first, stop in runs(np.array([c.chrom for c in own]))
        ]
        columns |= {name: np.concatenate([part[name] for part in parts]) for name in parts[0]}
        values = np.column_stack([columns[name] for name in names]).astype(np.float64).round(DECIMALS) + 0.0
        return _with_copies(own, located), values

    def of_sequence(own: list[Call], ends: Array) -> dict[str, Array]:
        contig = own[0].chrom
        repeats = None if extras.repeats is None else extras.repeats.get(contig, [])
        columns = sequence_features(reference, in_reference[contig], ends, repeats)
        return columns | (
            extras.snps.of(contig, own, extras.alleles) if extras.snps and extras.alleles is not None else {}
        )

    gathered, measured, values = sample.depth.gather(calls), list(calls), np.empty((len(calls), len(names)))
    for numbers, (own, rows) in zip(gathered.values(), map_contigs(of_contig, gathered.items(), threads), strict=True):
        values[list(numbers)] = rows
        for number, call in zip(numbers, own, strict=True):
            measured[number] = call
    facts = given.header.facts if given.header.sample == header.sample else {}
    return Features(CallSet(header.derive("calls", **facts), measured), names, values)


def _with_copies(calls: list[Call], located: Located) -> list[Call]:
    """The copy number that each call has if it is true. Whether it is, the forest decides."""
    readings = take_readings(located)
    copies = likeliest_copies(readings[:, None], located.sign, np.full((len(calls), 1), DOUBT_OF_A_CALL))
    columns = [readings[name].tolist() for name in ("expected_cn", "cn_estimate", "mosaic_fraction")]
    columns += [readings[name].tolist() for name in ("pairs", "splits", "clips")]
    measured = []
    for call, cn, gq, expected, estimate, fraction, pairs, splits, clips in zip(
        calls, copies.cn.ravel().tolist(), copies.quality.ravel().tolist(), *columns, strict=True
    ):
        if not call.is_settled:
            call = replace(
                call, cn=cn if cn >= 0 else None, gq=gq if cn >= 0 else None, expected_cn=expected,
                cn_estimate=rounded_copies(estimate),
                mosaic_fraction=rounded_copies(fraction) if (cn - expected) * call.sign > 0 else None,
            )  # fmt: skip
            call = replace(call, pairs=pairs, splits=splits, clips=clips) if pairs or splits or not call.clips else call
        measured.append(call)
    return measured
