"""Decoding against the enumeration of every path, and Baum-Welch against hmmlearn."""

from dataclasses import replace
from itertools import pairwise, product

import numpy as np
import pytest
from hmmlearn.hmm import GaussianHMM
from hypothesis import given
from hypothesis import strategies as st
from scipy.stats import norm

from trainer.behaviour.markov import MEAN_WEIGHT, PSEUDO_COUNT, reestimate, scatter_prior
from trainer.runtime.behaviour.frames import by_step
from trainer.runtime.behaviour.lattice import Lattice
from trainer.runtime.behaviour.markov import MarkovModels, Stream


def random_stream(random, column, behaviours, states, is_gaussian=True):
    means = random.normal(size=(behaviours, states, 1))
    return Stream(
        np.array([column]),
        random.dirichlet(np.ones(states), behaviours),
        random.dirichlet(np.ones(states), (behaviours, states)),
        means if is_gaussian else np.tile(means[0], (behaviours, 1, 1)),
        random.uniform(0.3, 2, means.shape) if is_gaussian else None,
    )


def emission_table(stream, values):
    """[frame, behaviour, state]"""
    seen, means = values[:, stream.columns[0], None, None], stream.means[..., 0]
    if stream.variances is None:
        return abs(seen - means) == abs(seen - means).min(axis=2, keepdims=True)
    return norm.pdf(seen, means, np.sqrt(stream.variances[..., 0]))


def every_path(models, values):
    """The paper's equation 6: each stream takes its own path, and all change behaviour together."""
    count = len(models.exit_probability)
    tables = [emission_table(stream, values) for stream in models.streams]
    for behaviours in product(range(count), repeat=len(values)):
        probability = 1 / count
        for before, after in pairwise(behaviours):
            probability *= (
                1 - models.exit_probability[before]
                if before == after
                else models.exit_probability[before] / (count - 1)
            )
        total = best = probability
        for stream, table in zip(models.streams, tables, strict=True):
            paths = product(range(stream.initial.shape[1]), repeat=len(values))
            probabilities = [path_probability(stream, table, behaviours, states) for states in paths]
            total, best = total * sum(probabilities), best * max(probabilities)
        yield behaviours, total, best


def path_probability(stream, table, behaviours, states):
    probability = 1
    for t, (behaviour, state) in enumerate(zip(behaviours, states, strict=True)):
        stays = t and behaviours[t - 1] == behaviour
        probability *= stream.transition[behaviour, states[t - 1], state] if stays else stream.initial[behaviour, state]
        probability *= table[t, behaviour, state]
    return probability


@pytest.mark.parametrize("seed", range(3))
@pytest.mark.parametrize("is_gaussian", [True, False])
@pytest.mark.parametrize(("behaviours", "states"), [(3, [2]), (2, [2, 3]), (3, [2, 1, 2])])
def test_markov_decoding_agrees_with_brute_force(behaviours, states, is_gaussian, seed):
    random = np.random.default_rng(seed)
    streams = tuple(random_stream(random, i, behaviours, count, is_gaussian) for i, count in enumerate(states))
    models = MarkovModels(streams, random.uniform(0.2, 0.7, behaviours))
    lengths = np.array([2, 4, 1])
    values = random.normal(size=(7, len(states)))
    filtered, path = models.filtered(values, lengths), models.best_path(values, lengths)
    likelihoods = models.log_likelihoods(values, lengths)
    for session, rows in enumerate(np.split(np.arange(7), [2, 6])):
        for end, row in enumerate(rows, 1):
            paths = list(every_path(models, values[rows[:end]]))
            mass = np.bincount([way[-1] for way, _, _ in paths], [total for _, total, _ in paths])
            np.testing.assert_allclose(filtered[row], mass / mass.sum())
        assert tuple(path[rows]) == max(paths, key=lambda found: found[2])[0]
        unchanging = np.array([total for way, total, _ in paths if len(set(way)) == 1])
        without_switches = unchanging * behaviours / (1 - models.exit_probability) ** (len(rows) - 1)
        np.testing.assert_allclose(likelihoods[session], np.log(without_switches))


@given(st.integers(0, 10**6), st.integers(1, 5))
def test_switches_that_differ_by_frame_agree_with_brute_force(seed, length):
    random = np.random.default_rng(seed)
    start, switches = random.dirichlet(np.ones(3), 1), random.dirichlet(np.ones(3), (length, 3))
    log_emission = random.normal(size=(length, 3))
    paths = np.array(list(product(range(3), repeat=length)))
    probabilities = start[0, paths[:, 0]] * switches[range(1, length), paths[:, :-1], paths[:, 1:]].prod(axis=1)
    probabilities *= np.exp(log_emission[range(length), paths].sum(axis=1))
    lattice = Lattice.stateless(np.array([length]), start, switches, log_emission)
    np.testing.assert_array_equal(lattice.best_path(), paths[probabilities.argmax()])
    np.testing.assert_allclose(lattice.filtered()[-1], np.bincount(paths[:, -1], probabilities) / probabilities.sum())


def test_every_frame_of_many_sessions_is_visited_once_and_in_order():
    lengths = np.random.default_rng(0).integers(1, 6, 1300)
    visited = np.concatenate([step.rows for step in by_step(lengths)])
    assert sorted(visited) == list(range(lengths.sum()))
    assert all((np.diff(turns) > 0).all() for turns in np.split(np.argsort(visited), np.cumsum(lengths)))


def test_likelihoods_agree_with_hmmlearn():
    random = np.random.default_rng(0)
    stream, values = random_stream(random, 0, 2, 4), 3 * random.normal(size=(300, 1))
    hmm = GaussianHMM(4)
    hmm.startprob_, hmm.transmat_ = stream.initial[1], stream.transition[1]
    hmm.means_, hmm.covars_ = stream.means[1], stream.variances[1]
    likelihoods = stream.forward(stream.log_emission(values), np.array([100, 200]))[1]
    np.testing.assert_allclose(likelihoods[:, 1], [hmm.score(values[:100]), hmm.score(values[100:])])


def stepped(stream, values, lengths, weights):
    return reestimate(stream, stream.forward(stream.log_emission(values), lengths)[0], values, lengths, weights)


@pytest.mark.parametrize("behaviour", [0, 1])
def test_a_weighted_step_is_hmmlearns_step_on_repeated_recordings(behaviour):
    random = np.random.default_rng(1)
    stream, values, lengths = random_stream(random, 0, 2, 3), random.normal(size=(20, 1)), np.array([5, 1, 8, 6])
    weights = np.array([[2, 0], [1, 0], [1, 1], [0, 3]])
    recordings, repeated = np.split(values, np.cumsum(lengths)[:-1]), np.repeat(range(4), weights[:, behaviour])
    priors = {"startprob_prior": 1 + PSEUDO_COUNT, "transmat_prior": 1 + PSEUDO_COUNT, "means_weight": MEAN_WEIGHT}
    scatter = scatter_prior(lengths[repeated].sum(), 3)
    hmm = GaussianHMM(3, n_iter=1, init_params="", covars_prior=scatter, covars_weight=2, **priors)
    hmm.startprob_, hmm.transmat_ = stream.initial[behaviour], stream.transition[behaviour]
    hmm.means_, hmm.covars_ = stream.means[behaviour], stream.variances[behaviour]
    hmm.fit(np.vstack([recordings[i] for i in repeated]), lengths[repeated])
    found = stepped(stream, values, lengths, weights)
    np.testing.assert_allclose(found.initial[behaviour], hmm.startprob_)
    np.testing.assert_allclose(found.transition[behaviour], hmm.transmat_)
    np.testing.assert_allclose(found.means[behaviour], hmm.means_)
    np.testing.assert_allclose(found.variances[behaviour], hmm.covars_[..., 0])


def test_a_markov_chain_counts_its_transitions():
    chain = replace(random_stream(np.random.default_rng(0), 0, 1, 2, False), means=np.array([[[0.0], [1.0]]]))
    fitted = stepped(chain, np.array([[0.1], [0.2], [0.9], [0.0], [0.8]]), np.array([5]), np.ones((1, 1)))
    np.testing.assert_allclose(fitted.transition[0], [[1.2 / 3.4, 2.2 / 3.4], [1.2 / 1.4, 0.2 / 1.4]])
