"""BIC-seq2's normalisation: for each library a model of single positions, refined by a model of bins."""

import logging
from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np

from cnvlet.shared.arrays import Array, runs
from cnvlet.shared.depth.bin_model import BinModel, fit_bin_models
from cnvlet.shared.depth.position_model import FEWEST_READS, Features, PositionModel, features_at
from cnvlet.shared.depth.sequence import BinSequence
from cnvlet.shared.depth.survey import Survey
from cnvlet.shared.formats.header import Library
from cnvlet.shared.formats.table import Table, TableBuilder, lane_columns
from cnvlet.shared.parallel import map_contigs
from cnvlet.shared.reads.inserts import CONFIDENT_MAPQ

log = logging.getLogger(__name__)

BACKGROUND_POSITIONS = 200_000
MOST_READS = 200_000
SEED = 1
LEVEL_WINDOW = 20_000_000  # Bases over which the copy number is taken to be steady, but for outliers.
FULLY_MAPPABLE = 0.95


@dataclass(frozen=True)
class Gam:
    """Expected reads per base for each lane, up to a common scale."""

    position_rates: Table | None  # A column per lane.
    refinements: list[BinModel]

    def rates(self, contig: str, covariates: Mapping[str, Array]) -> Array:
        factors = np.array([model.factor(covariates) for model in self.refinements])
        if self.position_rates is None:
            return factors
        rates: Array = factors * np.array(self.position_rates.read(contig, *self.position_rates.columns))
        return rates


def fit_gam(
    counts: Table, survey: Survey, sample: Array, sequence: BinSequence, starts: Table | None, threads: int
) -> tuple[Gam, Array]:
    """Also returns the total expected of each bin of `sample`, which holds the survey's bins that are fit to use."""
    contigs = list(counts.rows)

    def gather(table: Table, names: list[str]) -> Array:
        parts = [
            np.array(table.read(contigs[sample["contig"][first]], *names))[:, sample["row"][first:stop]]
            for first, stop in runs(sample["contig"])
        ]
        return np.concatenate(parts, axis=1).astype(np.float64)

    lanes, parts = gather(counts, lane_columns(counts)), 2 * sample["contig"] + sample["par"]
    covariates = {name: sample[name] for name in sequence.covariates}
    neighbourhood = min(
        LEVEL_WINDOW / sum(survey.bins.read(contig, "usable")[0].sum(dtype=float) for contig in contigs), 1
    )
    first_guess = np.tile(sample["usable"].astype(np.float64), (len(lanes), 1))
    refinements, level = fit_bin_models(lanes, first_guess, covariates, parts, neighbourhood)
    position_rates = None
    if starts is not None:
        models = [
            _fit_positions(counts, sample, level, sequence, starts, number)
            for number in range(1, len(counts.header.libraries) + 1)
        ]
        position_rates = _predict_positions(counts, survey, sequence, models, threads)
        first_guess *= gather(position_rates, list(position_rates.columns))
        refinements, level = fit_bin_models(lanes, first_guess, covariates, parts, neighbourhood)
    fitted = sum(model.factor(covariates) * guess for model, guess in zip(refinements, first_guess, strict=True))
    return Gam(position_rates, refinements), np.asarray(fitted)


def _fit_positions(
    counts: Table, sample: Array, level: Array, sequence: BinSequence, starts: Table, number: int
) -> PositionModel | None:
    """From the sampled reads that start in ordinary bins, against positions drawn at random from the same bins."""
    library: Library = counts.header.libraries[number - 1]
    random, contigs = np.random.default_rng(SEED), list(counts.rows)
    is_ordinary = (level > 0) & (sample["mappability"] >= FULLY_MAPPABLE)
    sample, level = sample[is_ordinary], level[is_ordinary]
    if not len(sample):
        return None
    drawn = np.sort(
        random.choice(len(sample), BACKGROUND_POSITIONS, p=sample["usable"] / sample["usable"].sum(dtype=float))
    )
    least_mapq = CONFIDENT_MAPQ if counts.header.facts.get("unique_reads") else 0
    reads, background = [], []
    for first, stop in runs(sample["contig"]):
        contig = contigs[sample["contig"][first]]
        begin, end = (
            column[sample["row"][first:stop]].astype(np.int64) for column in counts.read(contig, "start", "end")
        )
        own = drawn[slice(*np.searchsorted(drawn, (first, stop)))] - first
        positions, is_reverse = np.sort(random.integers(begin[own], end[own])), random.random(len(own)) < 0.5
        background.append(features_at(sequence.fetch(contig), positions, is_reverse, library))

        position, reverse, mapq, lane = starts.read(contig, "start", "reverse", "mapq", "library")
        row = np.searchsorted(begin, position, "right") - 1
        kept = (row >= 0) & (position < end[row]) & (lane == number) & (mapq >= least_mapq)
        reads.append(features_at(sequence.fetch(contig), position[kept], reverse[kept] > 0, library))
    found = Features.join(reads)
    if len(found.gc_bases) < FEWEST_READS:
        log.info("library %s has too few reads for a model of single positions; bins alone are used", library.name)
        return None
    thinned = slice(None, None, -(-len(found.gc_bases) // MOST_READS))
    found = Features(found.gc_bases[thinned], found.letters[thinned])
    return PositionModel.fit(library, found, Features.join(background), level[drawn])


def _predict_positions(
    counts: Table, survey: Survey, sequence: BinSequence, models: list[PositionModel | None], threads: int
) -> Table:
    def predict(contig: str) -> dict[str, Array]:
        start, end = counts.read(contig, "start", "end")
        rows = np.flatnonzero(survey.bins.read(contig, "usable")[0])
        rates = np.ones((len(models), len(start)), np.float32)
        for lane, model in enumerate(models):
            if model and len(rows):
                rates[lane, rows] = model.rate_in_bins(sequence.fetch(contig), start[rows], end[rows])
        return {str(lane): own for lane, own in enumerate(rates)}

    builder = TableBuilder({str(lane): np.dtype("f4") for lane in range(len(models))})
    for contig, columns in zip(counts.rows, map_contigs(predict, counts.rows, threads), strict=True):
        builder.append(contig, columns)
    return builder.finish(counts.header)
