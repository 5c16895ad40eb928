"""The HMM engine against the enumeration of every path."""

from itertools import pairwise, product

import numpy as np
import pytest

from cnvlet.shared.segment.hmm import Chain, baum_welch, forward_backward, normalise_rows, viterbi


def random_model(seed):
    random = np.random.default_rng(seed)
    steps, states, kinds = random.integers(1, 7), random.integers(2, 5), random.integers(1, 4)
    matrices = random.dirichlet(np.ones(states), (kinds, states))
    matrices[0, 0, -1] = 0  # A forbidden transition.
    emissions = random.normal(-300, 4, (steps, states)).astype(np.float32)
    chain = Chain(emissions, random.integers(0, kinds, steps).astype(np.uint8), random.dirichlet(np.ones(states)))
    return chain, normalise_rows(matrices)


def every_path(chain, matrices):
    steps, states = chain.log_emissions.shape
    for path in product(range(states), repeat=steps):
        moves = [matrices[chain.matrix_of_step[step], a, b] for step, (a, b) in enumerate(pairwise(path), 1)]
        if all(moves):
            emitted = chain.log_emissions[np.arange(steps), path].sum(dtype=float)
            yield path, np.log(chain.initial[path[0]]) + np.log(moves).sum() + emitted


@pytest.mark.parametrize("seed", range(40))
def test_engine_equals_brute_force(seed):
    chain, matrices = random_model(seed)
    paths = dict(every_path(chain, matrices))
    total = np.logaddexp.reduce(list(paths.values()))
    states, counts = np.zeros(chain.log_emissions.shape), np.zeros(matrices.shape)
    for path, log_probability in paths.items():
        states[np.arange(len(path)), path] += np.exp(log_probability - total)
        for step, (a, b) in enumerate(pairwise(path), 1):
            counts[chain.matrix_of_step[step], a, b] += np.exp(log_probability - total)

    posterior = forward_backward(chain, matrices)
    assert tuple(viterbi(chain, matrices)) == max(paths, key=paths.get)
    assert posterior.log_likelihood == pytest.approx(total, abs=1e-8)
    np.testing.assert_allclose(posterior.states, states, atol=1e-9)
    np.testing.assert_allclose(posterior.transition_counts, counts, atol=1e-9)


def test_baum_welch_climbs_to_the_true_transitions():
    random = np.random.default_rng(0)
    true = np.array([[0.98, 0.02], [0.1, 0.9]])
    states = [0]
    for draw in random.random(40_000):
        states.append(int(draw < true[states[-1], 1]))
    observed = random.normal(2 * np.array(states), 1)
    emissions = (-0.5 * (observed[:, None] - [0, 2]) ** 2).astype(np.float32)
    chain = Chain(emissions, np.zeros(len(states), np.uint8), np.array([0.5, 0.5]))

    matrices, likelihoods = np.full((1, 2, 2), 0.5), []
    for _ in range(30):
        likelihoods.append(forward_backward(chain, matrices).log_likelihood)
        matrices = baum_welch([chain], matrices, normalise_rows, most_iterations=1)
    assert np.all(np.diff(likelihoods) > -1e-6)
    np.testing.assert_allclose(matrices[0], true, atol=0.01)


def test_a_best_state_that_cannot_be_reached_does_not_underflow():
    matrices = np.array([[[0.5, 0.5, 0], [0.3, 0.4, 0.3], [0, 0.5, 0.5]]])
    emissions = np.tile([[0, -740, -2000], [-2000, -740, 0]], (3, 1)).astype(np.float32)
    posterior = forward_backward(Chain(emissions, np.zeros(6, np.uint8), np.array([1.0, 0, 0])), matrices)
    assert posterior.states.sum(axis=1) == pytest.approx(np.ones(6))
