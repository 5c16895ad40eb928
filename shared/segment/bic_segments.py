"""From depth tables to a table of segments, by BIC-seq2."""

from dataclasses import dataclass, replace

import numpy as np

from cnvlet.shared.arrays import Array, runs, weighted_quantile
from cnvlet.shared.errors import InputError
from cnvlet.shared.formats.schemas import SEGMENTS, types_of
from cnvlet.shared.formats.table import Table, TableBuilder
from cnvlet.shared.parallel import map_contigs
from cnvlet.shared.segment.bic import SCALES, Penalty, merge_bins, polish
from cnvlet.shared.segment.bic_noise import Permutations, dispersion_by_scale, log2_ratio, without_lone_outliers
from cnvlet.shared.segment.lanes import Lanes
from cnvlet.shared.segment.options import BicOptions
from cnvlet.shared.segment.segment_calls import EMPTY_NORMAL_LOG2

PUBLISHED_LAMBDA = 1.2
DEFAULT_LAMBDA = 1.0
COST_OF_FURTHER_LANE = 2.0
READS_PER_PLACE = 20
STRETCH_BINS = 1 << 14
TRAINING_BINS = 1_000_000
WELL_MAPPED = 0.8


@dataclass(frozen=True)
class _Noise:
    dispersion: Array  # [lane, scale]
    permutations: Permutations


def segment(lanes: Lanes, threads: int = 1) -> Table:
    noise, options = _measure_noise(lanes), lanes.options
    reads = [max(table.total("count"), 2) for table in (*lanes.sample, *lanes.normal)]
    count = len(noise.dispersion)
    if options.as_published:
        weight = PUBLISHED_LAMBDA if options.penalty is None else options.penalty
        penalty = Penalty(weight * count * np.log(sum(reads) / count), np.ones((count, SCALES)))
    else:
        weight = DEFAULT_LAMBDA if options.penalty is None else options.penalty
        # Few bins offer few places for a false edge, however many reads they hold.
        log_places = np.log(min(sum(reads), READS_PER_PLACE * len(lanes.pooled)))
        # The paper's binomial treats the expected reads as counted too, which allows for a dispersion of 2.
        penalty = Penalty(weight * log_places + COST_OF_FURTHER_LANE * (count - 1), noise.dispersion / 2)

    contigs = lanes.contigs()
    parts = list(map_contigs(lambda contig: _segment_contig(lanes, contig, penalty, noise), contigs, threads))
    centre = 0.0
    if options.is_tumor and not options.as_published:
        # A tumour has no level that is known to be normal, so ratios are to its typical one.
        every = np.concatenate(parts)
        centre = weighted_quantile(
            every["log2"], every["expected"] * (every["copies"] == np.median(every["copies"]).round()) + 1e-9
        )
        for rows in parts:
            rows["log2"] -= centre
    builder = TableBuilder(types_of(SEGMENTS))
    for contig, rows in zip(contigs, parts, strict=True):
        for name, decimals in (("expected", 2), ("log2", 4), ("log2_se", 4), ("normal_log2", 4), ("mappability", 2)):
            rows[name] = rows[name].round(decimals) + 0.0
        builder.extend(lanes.bundles.rows_apart(contig, rows), rows)
    facts = {
        "caller": "bic-seq2, as published" if options.as_published else "bic-seq2",
        "lambda": weight,
        "centre": round(centre, 4),
        "tumor": options.is_tumor,
        "normal": lanes.normal[0].header.sample if lanes.normal else None,
    }
    return builder.finish(lanes.pooled.header.derive("segments", **facts))


def _measure_noise(lanes: Lanes) -> _Noise:
    """From the longest contigs."""
    shared = set(lanes.contigs())
    stretches: list[tuple[Array, Array]] = []
    for contig in (name for name in lanes.pooled.longest_first() if name in shared):
        bins = lanes.load(contig)
        kept = np.flatnonzero(bins.profile.weight >= WELL_MAPPED)[: TRAINING_BINS // 2]
        stretches.append((bins.observed[kept], bins.expected[kept]))
        if sum(len(observed) for observed, _ in stretches) >= TRAINING_BINS:
            break
    observed, expected = (
        np.concatenate(own)[:, : lanes.sample_lanes].sum(axis=1) for own in zip(*stretches, strict=True)
    )
    if not len(observed):
        raise InputError(
            f"sample {lanes.pooled.header.sample} has no well-mapped bins to segment. Check its depth table."
        )
    dispersion = [
        dispersion_by_scale(
            [(own[means[:, lane] > 0, lane], means[means[:, lane] > 0, lane]) for own, means in stretches]
        )
        for lane in range(stretches[0][0].shape[1])
    ]
    return _Noise(np.array(dispersion), Permutations(observed, expected))


def _edges(observed: Array, expected: Array, sample_lanes: int, penalty: Penalty, options: BicOptions) -> Array:
    if options.as_published:
        return merge_bins(observed, expected, penalty)
    # Merging is local, and much quicker in stretches that fit the processor's cache. Polishing then joins them.
    stretches = [slice(first, first + STRETCH_BINS) for first in range(0, len(observed), STRETCH_BINS)]
    firsts = np.concatenate([own.start + merge_bins(observed[own], expected[own], penalty) for own in stretches])
    firsts = polish(observed, expected, penalty, merge_bins(observed, expected, penalty, firsts))
    if observed.shape[1] == sample_lanes:
        return firsts
    # Edges that tumour and normal share are inherited or artefacts, and need not part a somatic segment.
    normal_reads, normal_expected = (
        np.add.reduceat(own[:, sample_lanes:].sum(axis=1), firsts, dtype=float) for own in (observed, expected)
    )
    ratio = np.repeat(2 ** log2_ratio(normal_reads, normal_expected), np.diff(firsts, append=len(observed)))
    reads, means = (own[:, :sample_lanes].sum(axis=1, keepdims=True) for own in (observed, expected))
    share = means.sum(dtype=float) / normal_expected.sum()
    both = penalty.dispersion[:sample_lanes].mean(axis=0) + share * penalty.dispersion[sample_lanes:].mean(axis=0)
    means, penalty = (means * ratio[:, None]).astype(np.float32), Penalty(penalty.per_segment, both[None])
    return polish(reads, means, penalty, merge_bins(reads, means, penalty, firsts))


def _segment_contig(lanes: Lanes, contig: str, penalty: Penalty, noise: _Noise) -> Array:
    bins, options = lanes.load(contig), lanes.options
    profile = bins.profile
    if not len(profile):
        return np.empty(0, SEGMENTS)
    if options.is_tumor and not options.as_published:
        bin_size = lanes.pooled.header.facts["bin_size"]
        bins = replace(
            bins, observed=without_lone_outliers(bins.observed, bins.expected, noise.dispersion[:, 0], bin_size)
        )
    # No segment crosses the edge of a PAR.
    firsts = np.concatenate(
        [
            first + _edges(bins.observed[first:stop], bins.expected[first:stop], lanes.sample_lanes, penalty, options)
            for first, stop in runs(profile.copies)
        ]
    )
    if profile.member is not None:
        firsts = np.union1d(firsts, np.flatnonzero(np.diff(profile.member)) + 1)
    sizes = np.diff(firsts, append=len(profile))
    observed, expected = (np.add.reduceat(own, firsts, dtype=np.float64) for own in (bins.observed, bins.expected))
    variance = np.array([np.interp(np.log2(sizes), np.arange(SCALES), own) for own in noise.dispersion]).T * (
        observed + 1
    )

    def ratio_of(own: slice) -> tuple[Array, Array]:
        reads, means = observed[:, own].sum(axis=1), expected[:, own].sum(axis=1)
        error = np.sqrt(variance[:, own].sum(axis=1)) / (reads + 1) / np.log(2)
        if options.as_published:
            return log2_ratio(observed[:, own], expected[:, own]).mean(axis=1), error
        return log2_ratio(reads, means), error

    rows, sample = np.zeros(len(firsts), SEGMENTS), slice(lanes.sample_lanes)
    rows["start"], rows["end"] = profile.start[firsts], profile.end[firsts + sizes - 1]
    rows["bins"], rows["copies"] = sizes, profile.copies[firsts]
    rows["count"], rows["expected"] = observed[:, sample].sum(axis=1).round(), expected[:, sample].sum(axis=1)
    rows["mappability"] = np.add.reduceat(profile.weight, firsts, dtype=np.float64) / sizes
    rows["log2"], rows["log2_se"] = ratio_of(sample)
    rows["p_value"] = [float(f"{p:.3g}") if p > 1e-37 else 0 for p in noise.permutations.p_values(rows["log2"], sizes)]
    rows["normal_log2"] = np.nan
    if lanes.normal:
        rows["normal_log2"], error = ratio_of(slice(lanes.sample_lanes, None))
        if not options.as_published:  # What the normal shares is no somatic change.
            rows["log2"] -= np.maximum(rows["normal_log2"], np.minimum(rows["log2"], EMPTY_NORMAL_LOG2))
            rows["log2_se"] = np.hypot(rows["log2_se"], error)
    return rows
