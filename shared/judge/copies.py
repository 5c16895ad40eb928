"""Copy numbers from depth and junction reads, for one sample or for many together.

Each sample is in one of four states at a site: 0, 1, 2 or more copies from its baseline. How many of a junction's reads
an aligner shows differs from site to site but not between samples, so they learn it from each other, as they do the
allele frequency.
"""

from dataclasses import dataclass

import numpy as np

from cnvlet.shared.arrays import Array
from cnvlet.shared.depth.likelihood import COST_OF_MOSAIC, READS_TO_ROUND, SHORTEST_MOSAIC
from cnvlet.shared.formats.schemas import READING
from cnvlet.shared.judge.locate import Located
from cnvlet.shared.junctions.judge import expected_support, is_contradicted
from cnvlet.shared.segment.depth_calls import mosaic_fractions, phred

STATES = np.arange(4)
DEPTH_COLUMNS = [f"depth_{state}" for state in STATES]
IMPOSSIBLE = -999.0
LEAST_MOSAIC_CHANGE = 0.2
LEAST_PART, SHORTEST_WITH_PARTS = 0.4, 1000
# The share of a junction's reads that may be seen, and how common each is: at any site, and at one that is known to
# the base and well mapped. Measured on the genomes that the forests learn from.
EFFICIENCIES = np.array([0.01, 0.1, 0.25, 0.4, 0.55, 0.7, 0.85, 1.0, 1.15, 1.35])
EFFICIENCY_PRIORS = np.array(
    [
        [0.3, 0.08, 0.1, 0.1, 0.1, 0.1, 0.1, 0.07, 0.04, 0.01],
        [0.001, 0.004, 0.02, 0.03, 0.05, 0.09, 0.2, 0.3, 0.22, 0.085],
    ]
)
LONGEST_CLEAN_HOMOLOGY, LEAST_CLEAN_MAPPABILITY = 25, 0.9
CLIPS_PER_CROSSING = 1.4  # At two ends together. A clip must be longer than the part that a junction needs.
STRAY_SUPPORT, OVERDISPERSION = 0.05, 1.3
JUNCTION_WITHOUT_CHANGE = 0.002  # As at an insertion that shares the site's ends.
# The allele frequency's prior, as made-up chromosomes with and without the allele.
PRIOR_CARRYING, PRIOR_PLAIN = 0.6, 1.4
MULTIPLE_COPIES = 0.12  # The share of a duplication's carriers with more than one extra copy on a chromosome.
DOUBT_OF_A_CALL = 0.01
OPPOSITE_LOG_ODDS = 8.0  # For a sample without the event to be given the copy number of its opposite.
FEWEST_READS = 1.0  # Expected of one copy, for depth to say anything.
ROUNDS = 4
CELLS_AT_ONCE = 50_000


@dataclass(frozen=True)
class Copies:
    """[site, sample]."""

    cn: Array  # -1 where the reads say nothing.
    quality: Array  # Phred-scaled probabilities: that `cn` is wrong,
    carrier_quality: Array  # that the sample has no change,
    plain_quality: Array  # and that it has one.


def no_readings(count: int) -> Array:
    readings = np.zeros(count, READING)
    readings["usual_cn"] = readings["expected_cn"] = readings["plain_cn"] = readings["far_cn"] = -1
    readings["cn_estimate"] = readings["mosaic_fraction"] = np.nan
    return readings


def take_readings(located: Located) -> Array:
    (starts, ends), baseline, sign = located.ends, located.baseline, located.sign
    depths = located.measure(starts, ends)
    change = np.nan_to_num((depths.copies - baseline) * sign)
    steps = np.vstack([np.broadcast_to(STATES[:3, None], (3, len(change))), np.maximum(change.round(), 3)])
    options = baseline + sign * steps
    scores = depths.log_likelihood(np.maximum(options, 0))
    # With many reads, the nearest whole number is surer than the tails of any distribution.
    is_nearest = (steps == np.clip(change.round(), 0, None)) & (depths.per_copy >= READS_TO_ROUND) & (options >= 0)
    scores = np.where(is_nearest, np.maximum(scores, scores.max(axis=0) + 0.5 * (scores < scores.max(axis=0))), scores)
    may_be_mosaic = (located.length >= SHORTEST_MOSAIC) & (change >= LEAST_MOSAIC_CHANGE) & (change < 1)
    as_mosaic = depths.log_likelihood(np.nan_to_num(depths.copies)) - COST_OF_MOSAIC
    scores[1] = np.where(may_be_mosaic, np.maximum(scores[1], as_mosaic), scores[1])
    opposite, opposite_odds = depths.best_change(baseline, ~located.is_gain)
    without = scores[0] + np.maximum(opposite_odds - OPPOSITE_LOG_ODDS, 0)
    scores = np.where(depths.per_copy >= FEWEST_READS, scores - without, 0)

    readings, junctions = no_readings(len(change)), located.junctions
    for name, own, option in zip(DEPTH_COLUMNS[1:], scores[1:], options[1:], strict=True):
        readings[name] = np.where(option >= 0, own, IMPOSSIBLE).round(2)
    readings["expected_cn"], readings["far_cn"] = baseline, np.maximum(options[3], 0)
    readings["plain_cn"] = np.where(opposite_odds > OPPOSITE_LOG_ODDS, opposite, baseline)
    readings["cn_estimate"] = np.where(depths.per_copy >= FEWEST_READS, depths.copies, np.nan).round(2)
    readings["mosaic_fraction"] = np.where(change > 0, mosaic_fractions(depths, baseline), np.nan).round(2)
    # The stacks at a dispersed copy's two ends do for it what a junction does for the others.
    has_junction, stacks = junctions["support"] > 0, located.stack_weights
    by_stacks = ~has_junction & (stacks.min(axis=0) > 0)
    readings["support"] = np.where(by_stacks, stacks.sum(axis=0), junctions["support"]).round(2)
    per_copy = expected_support(located.length, located.coverage)
    readings["support_per_copy"] = np.where(
        by_stacks, CLIPS_PER_CROSSING * located.coverage.crossing_reads, per_copy
    ).round(2)
    reach = located.coverage.read_length
    flanks = located.measure(starts - reach, starts), located.measure(ends, ends + reach)
    is_mappable = np.minimum(*(flank.mappability for flank in flanks)) >= LEAST_CLEAN_MAPPABILITY
    readings["clean"] = junctions["is_precise"] & (junctions["homology"] <= LONGEST_CLEAN_HOMOLOGY) & is_mappable
    for name in ("pairs", "splits", "clips"):
        readings[name] = junctions[name]
    readings["usual_cn"] = located.usual
    # A sample with another CNV over part of the site has no one copy number there.
    may_be_part = np.flatnonzero(located.is_exact & (change > LEAST_PART) & (located.length > SHORTEST_WITH_PARTS))
    own = starts[may_be_part], ends[may_be_part], baseline[may_be_part], np.maximum(baseline + sign, 0)[may_be_part]
    parts = may_be_part[is_contradicted(located.meter, *own)]
    readings["cn_estimate"][parts], readings["support"][parts] = np.nan, 0
    for name in DEPTH_COLUMNS[1:]:
        readings[name][parts] = 0
    return readings


def likeliest_copies(readings: Array, signs: Array, doubt: Array) -> Copies:
    """`doubt` scales each sample's prior of having no change. It and `readings` are [site, sample]."""
    step = max(CELLS_AT_ONCE // readings.shape[1], 1)
    parts = [slice(first, first + step) for first in range(0, len(readings), step)]
    posterior = np.concatenate(
        [np.empty((0, readings.shape[1], len(STATES)), np.float32)]
        + [_posterior(readings[part], signs[part], doubt[part]).astype(np.float32) for part in parts]
    )
    state = posterior.argmax(axis=2)
    cn = np.where(state == STATES[-1], readings["far_cn"], readings["expected_cn"] + signs[:, None] * state)
    cn = np.where(state == 0, readings["plain_cn"], cn)
    is_unknown = (readings["expected_cn"] < 0) | (np.isnan(readings["cn_estimate"]) & (readings["support"] == 0))
    others = (posterior * (state[..., None] != STATES)).sum(axis=2)
    wrong = others, posterior[..., 0], posterior[..., 1:].sum(axis=2)
    return Copies(np.where(is_unknown, -1, cn), *map(phred, wrong))


def _posterior(readings: Array, signs: Array, doubt: Array) -> Array:
    by_depth = np.stack([np.zeros(readings.shape), *(readings[name] for name in DEPTH_COLUMNS[1:])], axis=2)
    copies = np.maximum(readings["expected_cn"], 0).astype(np.int64)
    steps = np.where(STATES[-1] == STATES, np.maximum(np.abs(readings["far_cn"] - copies), 3)[..., None], STATES)
    scores = by_depth[..., None] + _junction_scores(readings, steps)  # [site, sample, state, efficiency]
    likelihood = np.exp(scores - scores.max(axis=(2, 3), keepdims=True)) + 1e-300
    likelihood[:, :, 0] *= doubt[..., None]

    is_clean = 2 * (readings["clean"] * readings["support"]).sum(axis=1) > readings["support"].sum(axis=1)
    frequency = np.full(readings.shape, PRIOR_CARRYING / (PRIOR_CARRYING + PRIOR_PLAIN))
    for _ in range(ROUNDS if readings.shape[1] > 1 else 1):
        joint = likelihood * _prior(frequency, copies, signs > 0)[..., None]
        of_sample = joint.sum(axis=2)
        # Each sample is judged with what the others say of the site, so that nothing counts twice.
        logs = np.log(of_sample + 1e-300)
        of_others = logs.sum(axis=1, keepdims=True) - logs + np.log(EFFICIENCY_PRIORS[is_clean.astype(int)])[:, None]
        efficiency = np.exp(of_others - of_others.max(axis=2, keepdims=True)) + 1e-6
        posterior: Array = (joint * efficiency[:, :, None]).sum(axis=3)
        posterior /= posterior.sum(axis=2, keepdims=True)
        carried = (posterior * np.minimum(STATES, copies[..., None])).sum(axis=2)
        carried_by_others, of_all_others = (own.sum(axis=1, keepdims=True) - own for own in (carried, copies))
        frequency = (carried_by_others + PRIOR_CARRYING) / (of_all_others + PRIOR_CARRYING + PRIOR_PLAIN)
    return posterior


def _junction_scores(readings: Array, steps: Array) -> Array:
    support, per_copy = (readings[name].astype(np.float64)[..., None, None] for name in ("support", "support_per_copy"))
    mean = steps[..., None] * per_copy * EFFICIENCIES + STRAY_SUPPORT
    scores: Array = (support * np.log(mean) - mean) / OVERDISPERSION
    scores[:, :, 0] = np.logaddexp(scores[:, :, 0], np.log(JUNCTION_WITHOUT_CHANGE) + scores[:, :, 1:3].max(axis=2))
    return scores


def _prior(frequency: Array, copies: Array, is_gain: Array) -> Array:
    """Hardy and Weinberg's, for any number of chromosomes."""
    n, odds = np.maximum(copies, 1), frequency / (1 - frequency)
    none = (1 - frequency) ** n
    one, two = none * n * odds, none * n * (n - 1) / 2 * odds**2
    prior = np.stack([none, one, two, np.maximum(1 - none - one - two, 0)], axis=2)
    prior[..., 2:] += (MULTIPLE_COPIES * is_gain[:, None] * (1 - none))[..., None]
    # No cohort is quite in equilibrium.
    prior += 0.002 * (is_gain[:, None, None] | (n[..., None] >= STATES)) * np.minimum(1, 20 * (1 - none))[..., None]
    return prior
