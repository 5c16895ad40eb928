"""The hidden Markov engine behind every model. It knows nothing of copy numbers."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np

from cnvlet.shared.arrays import Array
from cnvlet.shared.jit import kernel

# Against a step's best state. That one may be out of reach, and the sum over the others must not underflow.
LEAST_LOG_EMISSION = -200.0


@dataclass(frozen=True)
class Chain:
    """One sequence of observations."""

    log_emissions: Array  # [step, state]. Each step needs one finite value.
    matrix_of_step: Array  # Which transition matrix leads into each step. The first step's is not used.
    initial: Array  # Probabilities of the first state.


@dataclass(frozen=True)
class Posterior:
    log_likelihood: float
    states: Array  # [step, state]
    transition_counts: Array  # Expected; [matrix, from, to]
    backward: Array  # [step, state], each step on a scale of its own; empty unless it was asked for.


def viterbi(chain: Chain, matrices: Array) -> Array:
    """The likeliest state at each step. `matrices` holds probabilities as [matrix, from, to]."""
    with np.errstate(divide="ignore"):
        return _viterbi(chain.log_emissions, chain.matrix_of_step, np.log(chain.initial), np.log(matrices))


def forward_backward(chain: Chain, matrices: Array, keep_backward: bool = False) -> Posterior:
    return _posterior(chain, *_scaled_emissions(chain), matrices, keep_backward)


def probability_within(chain: Chain, matrices: Array, posterior: Posterior, spans: Array, allowed: Array) -> Array:
    """For each span of steps (first, stop), the probability that the path keeps to its `allowed` states throughout."""
    chained = chain.log_emissions, chain.matrix_of_step, matrices
    return _within(*chained, posterior.states, posterior.backward, np.ascontiguousarray(spans), allowed.copy())


def baum_welch(
    chains: Sequence[Chain],
    matrices: Array,
    reestimate: Callable[[Array], Array],
    most_iterations: int,
    tolerance: float = 1e-6,
) -> Array:
    """Fit the transitions. `reestimate` turns expected counts into matrices, so a model can tie or steady them.

    It stops when the log likelihood per step gains less than `tolerance`.
    """
    scaled = [_scaled_emissions(chain) for chain in chains]
    steps, last = sum(len(chain.log_emissions) for chain in chains), -np.inf
    for _ in range(most_iterations):
        fits = [_posterior(chain, *emissions, matrices) for chain, emissions in zip(chains, scaled, strict=True)]
        matrices = reestimate(np.sum([fit.transition_counts for fit in fits], axis=0))
        total = sum(fit.log_likelihood for fit in fits)
        if total - last < tolerance * steps:
            break
        last = total
    return matrices


def normalise_rows(counts: Array) -> Array:
    probabilities: Array = counts / counts.sum(axis=-1, keepdims=True)
    return probabilities


def _scaled_emissions(chain: Chain) -> tuple[Array, float]:
    relative, log_scale = _against_peaks(chain.log_emissions)
    return np.exp(relative, out=relative), log_scale


def _posterior(
    chain: Chain, emissions: Array, log_scale: float, matrices: Array, keep_backward: bool = False
) -> Posterior:
    backward = np.ones((len(emissions) * keep_backward, emissions.shape[1]))
    log_likelihood, states, counts = _forward_backward(
        emissions, chain.matrix_of_step, chain.initial, matrices, backward
    )
    return Posterior(log_likelihood + log_scale, states, counts, backward)


@kernel
def _against_peaks(log_emissions: Array) -> tuple[Array, float]:
    relative, total = np.empty(log_emissions.shape), 0.0
    for step in range(len(log_emissions)):
        peak = -np.inf
        for state in range(log_emissions.shape[1]):
            peak = max(peak, log_emissions[step, state])
        for state in range(log_emissions.shape[1]):
            relative[step, state] = max(log_emissions[step, state] - peak, LEAST_LOG_EMISSION)
        total += peak
    return relative, total


@kernel
def _viterbi(log_emissions: Array, matrix_of_step: Array, log_initial: Array, log_matrices: Array) -> Array:
    steps, states = log_emissions.shape
    came_from = np.empty((steps, states), np.uint8)
    path = np.empty(steps, np.uint8)
    scores, next_scores = log_initial.copy(), np.empty(states)
    for step in range(steps):
        matrix = matrix_of_step[step]
        for state in range(states):
            best, origin = scores[state], state
            if step:
                best += log_matrices[matrix, state, state]
                for previous in range(states):
                    score = scores[previous] + log_matrices[matrix, previous, state]
                    if score > best:
                        best, origin = score, previous
            next_scores[state], came_from[step, state] = best + log_emissions[step, state], origin
        for state in range(states):
            scores[state] = next_scores[state]
    last = 0
    for state in range(states):
        last = state if scores[state] > scores[last] else last
    for step in range(steps - 1, -1, -1):
        path[step] = last
        last = came_from[step, last]
    return path


@kernel
def _forward_backward(
    emissions: Array, matrix_of_step: Array, initial: Array, matrices: Array, kept: Array
) -> tuple[float, Array, Array]:
    """Rabiner's scaled recursions. The forward values become the posteriors on the way back."""
    steps, states = emissions.shape
    forward, scales = np.empty((steps, states)), np.empty(steps)
    log_likelihood = 0.0
    for step in range(steps):
        matrix, total = matrix_of_step[step], 0.0
        for state in range(states):
            reached = 0.0 if step else initial[state]
            for previous in range(states if step else 0):
                reached += forward[step - 1, previous] * matrices[matrix, previous, state]
            forward[step, state] = reached * emissions[step, state]
            total += forward[step, state]
        scales[step] = 1 / total
        log_likelihood += np.log(total)
        for state in range(states):
            forward[step, state] *= scales[step]

    counts, backward, ahead = np.zeros(matrices.shape), np.ones(states), np.empty(states)
    for step in range(steps - 1, 0, -1):
        matrix = matrix_of_step[step]
        for state in range(states):
            ahead[state] = backward[state] * emissions[step, state] * scales[step]
            forward[step, state] *= backward[state]
        for previous in range(states):
            total, weight = 0.0, forward[step - 1, previous]
            for state in range(states):
                onward = matrices[matrix, previous, state] * ahead[state]
                counts[matrix, previous, state] += weight * onward
                total += onward
            backward[previous] = total
            if len(kept):
                kept[step - 1, previous] = total
    for state in range(states if steps else 0):
        forward[0, state] *= backward[state]
    return log_likelihood, forward, counts


@kernel
def _within(
    log_emissions: Array,
    matrix_of_step: Array,
    matrices: Array,
    posterior: Array,
    backward: Array,
    spans: Array,
    allowed: Array,
) -> Array:
    """Given the data, the states are still a Markov chain. It is followed through the allowed ones."""
    states = posterior.shape[1]
    found, ahead, onward = np.empty(len(spans)), np.empty(states), np.empty(states)
    for span in range(len(spans)):
        reached = posterior[spans[span, 0]] * allowed[span]
        for step in range(spans[span, 0] + 1, spans[span, 1]):
            matrix, peak = matrices[matrix_of_step[step]], log_emissions[step].max()
            for state in range(states):
                relative = max(log_emissions[step, state] - peak, LEAST_LOG_EMISSION)
                ahead[state], onward[state] = np.exp(relative) * backward[step, state], 0.0
            for previous in range(states):
                total = 0.0
                for state in range(states):
                    total += matrix[previous, state] * ahead[state]
                for state in range(states if total > 0 else 0):
                    onward[state] += reached[previous] * matrix[previous, state] * ahead[state] / total
            for state in range(states):
                reached[state] = onward[state] * allowed[span, state]
        found[span] = reached.sum()
    return found
