"""From a tumour's segments to its purity, ploidy, whole copy numbers and calls."""

import logging
from collections.abc import Mapping
from itertools import pairwise
from typing import Any

import numpy as np
from scipy.special import logsumexp

from cnvlet.shared.arrays import Array
from cnvlet.shared.errors import InputError
from cnvlet.shared.formats.schemas import AMBIGUOUS, DECIDED, FITTED, GIVEN, NO_SIGNAL, types_of
from cnvlet.shared.formats.table import Table, TableBuilder
from cnvlet.shared.segment.segment_calls import LEAST_LOG2, each_contig
from cnvlet.shared.segment.somatic_calls import usual_copies
from cnvlet.shared.tumor.allele_model import FEWEST_SNVS, FRACTIONS, AlleleModel
from cnvlet.shared.tumor.purity import (
    BASELINES,
    PURITIES,
    RATIO_SD,
    Evidence,
    Solution,
    local_optima,
    mean_ploidy,
    minor_copies,
    score_grid,
    tumor_copies,
)  # fmt: skip

log = logging.getLogger(__name__)

# High, because the prior on copy numbers is counted for every segment, though a tumour's segments are not independent.
DECISIVE_LOG_ODDS = 8.0
PLAUSIBLE_LOG_ODDS = 3.0
SAME_PURITY, SAME_PLOIDY = 0.06, 0.4
# At a purity under this, one copy moves a ratio no more than biases do.
LOWEST_MEASURABLE = 0.05
CLEAR_CHANGE, LEAST_CHANGED, LONGEST_INHERITED = 0.12, 0.02, 10_000_000
PLOIDY_TOLERANCE = 0.15
MOST_SOLUTIONS, WORST_LISTED = 5, 30
LEAST_MAPPABILITY = 0.5
MOSAIC_SDS, LEAST_MOSAIC = 3.5, 0.2


def fit_purity(
    segments: Table, alleles: Mapping[str, Array], purity: float | None = None, ploidy: float | None = None
) -> Table:
    """The segments with their copy numbers, and the fit in the header. `purity` and `ploidy` are overrides."""
    if not len(segments):
        raise InputError(f"sample {segments.header.sample} has no segments. Check its depth table.")
    model = AlleleModel(alleles)
    segments = _parted_by_alleles(segments, model)
    columns = {name: column[0 : len(segments)] for name, column in segments.columns.items()}
    measured = [
        model.likelihoods(contig, start, end)
        for contig in segments.rows
        for start, end in zip(*segments.read(contig, "start", "end"), strict=True)
    ]
    likelihoods, snvs = (np.array(own) for own in zip(*measured, strict=True))
    ratio = 2.0 ** columns["log2"].astype(np.float64)
    length = columns["bins"] * columns["mappability"].astype(np.float64) * segments.header.facts["bin_size"]
    every = Evidence(
        ratio, ratio * np.log(2) * columns["log2_se"], columns["copies"].astype(np.int64), length, likelihoods
    )
    is_usable = (every.copies == 2) & (columns["mappability"] >= LEAST_MAPPABILITY)
    is_usable &= ~(np.abs(columns["normal_log2"]) > LEAST_LOG2)
    if not is_usable.any():
        raise InputError(
            f"sample {segments.header.sample} has no segments where two copies are expected. Give a diploid genome."
        )
    usable = every.rows(is_usable)

    purities = PURITIES if purity is None else np.array([purity])
    scores = score_grid(usable, purities)
    if purity is None and _has_clear_change(usable):
        scores[:, purities < LOWEST_MEASURABLE] = -np.inf
    if ploidy is not None:
        distance = np.abs(mean_ploidy(usable, purities[:, None], BASELINES) - ploidy)
        scores[:, distance > max(PLOIDY_TOLERANCE, distance.min())] = -np.inf
    solutions = _distinct(local_optima(usable, scores, purities))
    by_purity = logsumexp(scores, axis=(0, 2))
    verdict = GIVEN if purity is not None else _verdict(solutions, by_purity)
    best = solutions[0]
    _log_verdict(verdict, solutions)

    fitted = _copy_numbers(every, best, has_signal=verdict != NO_SIGNAL)
    fitted["snvs"] = snvs
    fitted["minor_fraction"] = np.where(snvs >= FEWEST_SNVS, FRACTIONS[likelihoods.argmax(axis=1)].round(3), np.nan)
    added = {name: fitted[name].astype(dtype) for name, dtype in types_of(FITTED).items()}
    facts = {
        "verdict": verdict,
        "snvs": int(snvs.sum()),
        "solutions": [
            _describe(solution, best)
            for solution in solutions[:MOST_SOLUTIONS]
            if solution is best or _is_worth_listing(solution, best)
        ],
        # For the report: the best score at each purity, if the tumour is near diploid, near triploid or doubled.
        "profile": (scores.max(axis=2) - scores.max()).clip(-99, 0)[:, 1::2].round(1).tolist()
        if purity is None
        else [],
    }
    return Table(segments.header.derive("segments", purity_fit=facts), segments.rows, segments.columns | added)


def _parted_by_alleles(segments: Table, model: AlleleModel) -> Table:
    """The parts of a segment keep its ratio, and share its bins and reads by their length."""
    builder = TableBuilder({name: column[0:0].dtype for name, column in segments.columns.items()})
    for contig, rows in each_contig(segments):
        edges = [
            [start, *model.changes(contig, start, end), end]
            for start, end in zip(rows["start"], rows["end"], strict=True)
        ]
        whole = np.repeat(np.arange(len(edges)), [len(own) - 1 for own in edges])
        parts = {name: values[whole] for name, values in rows.items()}
        parts["start"], parts["end"] = np.array([span for own in edges for span in pairwise(own)]).T
        share = (parts["end"] - parts["start"]) / (rows["end"] - rows["start"])[whole]
        parts["bins"] = np.maximum(np.rint(parts["bins"] * share), 1)
        parts["count"], parts["expected"] = np.rint(parts["count"] * share), (parts["expected"] * share).round(2)
        builder.append(contig, parts)
    return builder.finish(segments.header)


def _has_clear_change(evidence: Evidence) -> bool:
    """In depth or in alleles, over more than an inherited CNV would span. The lowest purities cannot give that."""
    is_changed = np.abs(evidence.ratio - 1) > np.maximum(CLEAR_CHANGE, 4 * evidence.ratio_sd)
    is_changed |= evidence.allele_likelihoods[:, FRACTIONS >= 0.5 - CLEAR_CHANGE / 2].max(axis=1) < -10
    lengths = evidence.length[is_changed]
    return bool(lengths.sum() > LEAST_CHANGED * evidence.length.sum() or lengths.max(initial=0) > LONGEST_INHERITED)


def _distinct(solutions: list[Solution]) -> list[Solution]:
    kept: list[Solution] = []
    for one in solutions:
        if all(
            abs(one.purity - other.purity) > SAME_PURITY or abs(one.ploidy - other.ploidy) > SAME_PLOIDY
            for other in kept
        ):
            kept.append(one)
    return kept


def _verdict(solutions: list[Solution], by_purity: Array) -> str:
    if solutions[0].purity < LOWEST_MEASURABLE or by_purity[PURITIES < LOWEST_MEASURABLE].max() > by_purity.max() - 1:
        return NO_SIGNAL
    is_close = len(solutions) > 1 and solutions[0].log_score - solutions[1].log_score < DECISIVE_LOG_ODDS
    plausible = PURITIES[by_purity > by_purity.max() - PLAUSIBLE_LOG_ODDS]
    return AMBIGUOUS if is_close or np.ptp(plausible) > 3 * SAME_PURITY else DECIDED


def _log_verdict(verdict: str, solutions: list[Solution]) -> None:
    best, *others = (f"purity {solution.purity:.2f} with ploidy {solution.ploidy:.1f}" for solution in solutions)
    if verdict == NO_SIGNAL:
        log.warning(
            "the data cannot decide: the sample has under %.0f%% tumour, or a tumour without large copy-number changes",
            100 * LOWEST_MEASURABLE,
        )
    elif verdict == AMBIGUOUS:
        log.warning(
            "the data cannot decide: %s is used, but %s fits nearly as well", best, others[0] if others else "a range"
        )
    else:
        log.info("%s", best)


def _copy_numbers(evidence: Evidence, best: Solution, has_signal: bool) -> dict[str, Array]:
    estimate = np.maximum(tumor_copies(evidence, best.purity, best.baseline), 0)
    copies = np.rint(estimate).astype(np.int64)
    sd = np.hypot(evidence.ratio_sd, RATIO_SD) * evidence.copies * (best.baseline / 2 + (1 - best.purity) / best.purity)
    usual = usual_copies(evidence.copies, best.baseline)
    is_between = (np.abs(estimate - copies) > np.maximum(MOSAIC_SDS * sd, LEAST_MOSAIC)) & (
        np.abs(estimate - usual) < 1
    )
    minor = minor_copies(evidence, copies, best.purity)
    fitted = {
        "cn": copies,
        "cn_estimate": estimate.round(2),
        "minor_cn": minor,
        "loh": np.where((minor < 0) | (evidence.copies < 2), -1, minor == 0),
        "mosaic_fraction": np.where(is_between, np.abs(estimate - usual).round(2), np.nan),
    }
    return (
        fitted
        if has_signal
        else {name: np.full(len(copies), np.nan if own.dtype.kind == "f" else -1) for name, own in fitted.items()}
    )


def _is_worth_listing(solution: Solution, best: Solution) -> bool:
    return solution.purity >= LOWEST_MEASURABLE and solution.log_score > best.log_score - WORST_LISTED


def _describe(solution: Solution, best: Solution) -> dict[str, Any]:
    is_measurable = solution.purity >= LOWEST_MEASURABLE
    return {
        "purity": round(solution.purity, 3),
        "ploidy": round(solution.ploidy, 2) if is_measurable else None,
        "baseline": round(solution.baseline, 2),
        "log_odds": round(solution.log_score - best.log_score, 1),
    }
