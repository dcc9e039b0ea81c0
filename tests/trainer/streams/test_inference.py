"""The recursions against enumeration and hmmlearn, and the sparse chains against what they should sum to."""

from itertools import product

import numpy as np
import pytest
from hmmlearn.hmm import CategoricalHMM
from hypothesis import given
from hypothesis import strategies as st

from trainer.runtime.stream.chains import BORDER, FIRST_ACTION, Moves, SmoothedChains
from trainer.runtime.stream.dynamics import INTERRUPTION, Dynamics
from trainer.runtime.stream.filter import StreamFilter
from trainer.streams.history import StepScores, posterior

SIZE, OWNERS = 6, 3


def random_counts(rng, scale=5):
    moves = Moves(rng.integers(SIZE, size=20), rng.integers(SIZE, size=20), SIZE)
    return moves, scale * rng.poisson(1.0, (len(moves), OWNERS)).astype(float)


@given(st.integers(0, 10**6), st.booleans())
def test_every_smoothed_chain_is_a_distribution_with_no_impossible_move(seed, by_type):
    rng = np.random.default_rng(seed)
    moves, counts = random_counts(rng)
    chains = SmoothedChains(moves, counts).chains(
        rng.binomial(counts.sum(axis=1).astype(int), 0.3) if by_type else None
    )
    before, after = np.indices((SIZE, SIZE))
    chances = chains.chance(before, after)
    assert chances.min() > 0
    np.testing.assert_allclose(chances.sum(axis=1), 1)


def test_with_plenty_of_counts_smoothing_leaves_the_observed_shares():
    moves, counts = random_counts(np.random.default_rng(0))
    counts = 1e7 * (counts + 1)
    shares = counts / moves.sum_by_before(counts)[moves.before]
    np.testing.assert_allclose(SmoothedChains(moves, counts).chains().of_each_move(), shares, atol=1e-4)


@given(st.integers(0, 10**6), st.integers(1, 4))
def test_the_history_posterior_equals_enumeration_of_every_border_and_owner(seed, length):
    rng = np.random.default_rng(seed)
    chances, prior = StepScores(*rng.uniform(0.05, 1, (3, length, 1, OWNERS))), rng.dirichlet(np.ones(OWNERS))
    expected, total = StepScores(*np.zeros((3, length, 1, OWNERS))), 0.0
    for owners, begins in product(product(range(OWNERS), repeat=length), product([True, False], repeat=length - 1)):
        events = [(0, 0, owners[0])]
        for step, is_new in enumerate(begins, 1):
            events += [(2, step, owners[step - 1]), (0, step, owners[step])] if is_new else [(1, step, owners[step])]
        if all(is_new or owners[at] == owners[at + 1] for at, is_new in enumerate(begins)):
            weight = np.prod(
                [chances[k][step, 0, owner] * (prior[owner] if k == 0 else 1) for k, step, owner in events]
            )
            total += weight
            for kind, step, owner in events:
                expected[kind][step, 0, owner] += weight
    np.testing.assert_allclose(posterior(chances, prior), np.array(expected) / total, atol=1e-12)


def enumerate_beliefs(dynamics, actions, interruption):
    """The filter's model spelled out with nothing merged: (owner, its latest steps since, strays, waiting task)."""
    states = {(OWNERS - 1, BORDER, 0, None): 1.0}
    for action in actions:
        new = {}

        def add(state, weight, new=new):
            new[state] = new.get(state, 0) + weight

        for (owner, place, strays, waiting), mass in states.items():
            going_on = dynamics.going_on(np.array([place]), action)[0]
            add((owner, action, 0, waiting), mass * going_on[owner])
            beginning = interruption if strays else dynamics.end[place, owner]
            unfinished = 1 if strays else dynamics.unfinished[place, owner]
            if waiting:
                resumed = dynamics.going_on(np.array([waiting[1]]), action)[0] / dynamics.unfinished[waiting[1]]
                add((waiting[0], action, 0, None), mass * dynamics.resuming[place, owner] * resumed[waiting[0]])
                beginning -= dynamics.resuming[place, owner]
            elif strays < 2:
                add((owner, place, strays + 1, None), mass * unfinished * dynamics.stray[action, owner])
            for other, start in enumerate(dynamics.start[action]):
                add((other, action, 0, waiting), mass * beginning * start)
                if not waiting and not strays:
                    add((other, action, 0, (owner, place)), mass * unfinished * interruption * start)
        states = new
        beliefs = np.bincount([state[0] for state in states], list(states.values()))
        yield beliefs / beliefs.sum()


@given(
    st.integers(0, 10**6), st.lists(st.integers(1, SIZE - 1), min_size=1, max_size=5), st.sampled_from([0, 200, 9000])
)
def test_the_filter_is_exact_while_it_has_a_row_for_every_interruption(seed, actions, history):
    dynamics = Dynamics(*random_counts(np.random.default_rng(seed), scale=1), None, history, np.ones(OWNERS))
    follower = StreamFilter(dynamics)
    expected = list(enumerate_beliefs(dynamics, actions, INTERRUPTION))
    np.testing.assert_allclose([follower.update(action) for action in actions], expected, atol=1e-7)


def test_without_strays_and_interruptions_the_filter_is_hmmlearns_forward_pass(monkeypatch):
    monkeypatch.setattr("trainer.runtime.stream.filter.INTERRUPTION", 0.0)
    rng = np.random.default_rng(1)
    dynamics = Dynamics(*random_counts(rng), None, 10_000, np.ones(OWNERS))
    dynamics.stray[:] = 0
    # One hidden state for each (action, owner), which emits its action; a last one takes up the rest of each row.
    before, after = np.indices((SIZE, SIZE))
    moves = dynamics.going_on(before, after).transpose(0, 2, 1)[..., None] * np.eye(OWNERS)[None, :, None, :]
    moves = (moves + dynamics.end[:, :, None, None] * dynamics.start).reshape(SIZE * OWNERS, -1) / 10
    hmm = CategoricalHMM(SIZE * OWNERS + 1, n_features=SIZE + 1)
    hmm.transmat_ = np.block([[moves, 1 - moves.sum(axis=1, keepdims=True)], [np.zeros(SIZE * OWNERS), 1]])
    hmm.startprob_ = np.append(dynamics.start.ravel() / dynamics.start.sum(), 0)
    hmm.emissionprob_ = np.eye(SIZE + 1)[[*np.repeat(range(SIZE), OWNERS), SIZE]]

    actions = rng.integers(FIRST_ACTION, SIZE, 25)
    follower = StreamFilter(dynamics)
    for step, action in enumerate(actions.tolist(), 1):
        expected = hmm.predict_proba(actions[:step, None])[-1, :-1].reshape(SIZE, OWNERS).sum(axis=0)
        assert follower.update(action) == pytest.approx(expected, abs=1e-6)
