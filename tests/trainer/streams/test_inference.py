"""The recursions against enumeration and hmmlearn, and the automata against what they should sum to."""

from itertools import product

import numpy as np
import pytest
from hmmlearn.hmm import CategoricalHMM
from hypothesis import given
from hypothesis import strategies as st

from trainer.runtime.episodes import Episode
from trainer.runtime.stream.automaton import Root, look_alike
from trainer.runtime.stream.constants import Tuned
from trainer.runtime.stream.counts import BORDER, FIRST_ACTION, Transitions
from trainer.runtime.stream.filter import SharedActions, StreamFilter
from trainer.runtime.trees.chain import OWN_ACTION_SHARE, Smoothing
from trainer.runtime.trees.hmm import Hmm
from trainer.streams.activity import Activity
from trainer.streams.history import posterior
from trainer.trees.corpus import Corpus

SIZE, CLASSES = 6, 3
ACTIONS = np.arange(FIRST_ACTION, SIZE)


def random_counts(rng, tasks=6):
    """Of tasks that lack one action."""
    used = rng.permutation(ACTIONS)[1:]
    after = np.concatenate([[*rng.choice(used, rng.integers(1, 6)), BORDER] for _ in range(tasks)])
    return Transitions.pooled([Transitions(np.roll(after, 1), after, np.ones(len(after)))])


def random_hmm(rng, states=3):
    start, *transition = rng.dirichlet(np.full(states, 5), states + 1)
    return Hmm(np.arange(len(ACTIONS)), start, np.array(transition), rng.dirichlet(np.full(5, 5), states))


def random_classes(rng):
    """A chain two levels down, an HMM and a look-alike; and what they share."""
    counts = [random_counts(rng) for _ in range(2)]
    shared = SharedActions(Transitions.pooled(counts), *rng.dirichlet(np.ones(SIZE), 2))
    path = [(counts[0], Smoothing(2.0, 0.1)), (counts[0].scaled(rng.random(len(counts[0].times))), Smoothing(0.5))]
    chain = Root(counts[0]).chain(path, shared.opening)
    return [
        chain,
        Root(counts[1]).hmm(random_hmm(rng), ACTIONS, shared.opening),
        look_alike(chain, 5, rng.random(SIZE) < 0.5),
    ], shared


@given(st.integers(0, 10**6))
def test_what_may_follow_a_state_sums_to_one(seed):
    for automaton in random_classes(np.random.default_rng(seed))[0]:
        total = np.bincount(automaton.arcs.source, automaton.arcs.probability, len(automaton.end))
        total += automaton.backoff + automaton.stray
        np.testing.assert_allclose(total[1:], 1)
        assert total[0] <= 1 + 1e-9


def test_with_plenty_of_counts_a_leaf_has_its_own_observed_shares(monkeypatch):
    monkeypatch.setattr(Tuned, "missed_first_step", 0)
    rng = np.random.default_rng(0)
    root = random_counts(rng, 200).scaled(1e7)
    leaf = root.scaled(rng.uniform(0.1, 1, len(root.times)))
    arcs = Root(root).chain([(root, Smoothing(2.0)), (leaf, Smoothing(2.0))], np.zeros(SIZE)).arcs
    first = leaf.where(leaf.before == BORDER)
    found = np.bincount(arcs.action, arcs.probability * (arcs.source == 0))
    np.testing.assert_allclose(found[first.after], first.times / first.times.sum(), atol=1e-5)


@given(st.integers(0, 10**6), st.integers(1, 4))
def test_the_history_posterior_equals_enumeration_of_every_border_and_class(seed, length):
    rng = np.random.default_rng(seed)
    chances, prior = rng.uniform(0.05, 1, (3, length, 1, CLASSES)), rng.dirichlet(np.ones(CLASSES))
    expected, total = np.zeros_like(chances), 0.0
    for classes, begins in product(product(range(CLASSES), repeat=length), product([True, False], repeat=length - 1)):
        events = [(0, 0, classes[0])]
        for step, is_new in enumerate(begins, 1):
            events += [(2, step, classes[step - 1]), (0, step, classes[step])] if is_new else [(1, step, classes[step])]
        if all(is_new or classes[at] == classes[at + 1] for at, is_new in enumerate(begins)):
            weight = np.prod([chances[k, step, 0, own] * (prior[own] if k == 0 else 1) for k, step, own in events])
            total += weight
            for kind, step, own in events:
                expected[kind, step, 0, own] += weight
    example = Episode("me", "goal", ["a"])
    activity = Activity([example, Episode("me", None, ["a"] * length)], Corpus.of([example]))
    np.testing.assert_allclose(posterior(activity, chances, prior), expected / total, atol=1e-12)


def enumerate_beliefs(classes, prior, shared, actions):
    """The model of docs/methods/streams.md without resumption, one (class, state) at a time."""
    states, recent = {}, [BORDER]
    for action in actions:
        predicted = {
            (number, state): mass * (1 - Tuned.interruption) * (1 - classes[number].end[state])
            for (number, state), mass in states.items()
        }
        repeating = recent[-2:].count(action) / 2 * (action >= FIRST_ACTION)
        new = {(k, s): mass * repeating * classes[k].repetition[s] for (k, s), mass in predicted.items()}
        ended = 1 - sum(predicted.values())
        for number, share in enumerate(prior):
            predicted[number, 0] = predicted.get((number, 0), 0) + ended * share
        for (number, state), mass in predicted.items():
            own, common = classes[number], (1 - OWN_ACTION_SHARE) * shared.following(recent[-1], action)
            landings = [row[1:] for row in zip(*own.landings, strict=True) if row[0] == action]
            moves = [(to, p) for at, by, to, p in zip(*own.arcs, strict=True) if (at, by) == (state, action)]
            moves += [(to, own.backoff[state] * (OWN_ACTION_SHARE * f + common * s)) for to, s, f in landings]
            moves += [(state, own.stray[state] * shared.stray[action] + own.backoff[state] * common * (not landings))]
            for target, probability in moves:
                new[number, target] = new.get((number, target), 0) + mass * probability
        total = sum(new.values()) + ended * (1 - prior.sum()) * shared.ordinary[action]
        states, recent = {key: mass / total for key, mass in new.items()}, [*recent, action]
        yield np.bincount([key[0] for key in states], list(states.values()))


@given(st.integers(0, 10**6), st.lists(st.integers(1, SIZE - 1), min_size=1, max_size=8))
def test_the_filter_is_exact_where_no_task_is_resumed(seed, actions):
    rng = np.random.default_rng(seed)
    (classes, shared), prior = random_classes(rng), rng.dirichlet(np.ones(CLASSES + 1))[:-1]
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(Tuned, "resumption", 0.0)
        found = list(map(StreamFilter(classes, prior, shared).update, actions))
    np.testing.assert_allclose(found, list(enumerate_beliefs(classes, prior, shared, actions)), atol=1e-9)


def test_within_one_task_baum_welch_leaves_give_hmmlearns_posterior(monkeypatch):
    for name, value in (
        ("interruption", 0.0),
        ("repetition", 0.0),
        ("missed_first_step", 0),
        ("stray_prior", (0.0, 1.0)),
    ):
        monkeypatch.setattr(Tuned, name, value)
    rng = np.random.default_rng(1)
    after = np.append(ACTIONS, BORDER)
    counts = Transitions.pooled([Transitions(np.roll(after, 1), after, np.full(len(after), 1e9))])
    shared, actions = SharedActions(counts, *np.full((2, SIZE), 0.1)), rng.choice(ACTIONS, 12)
    classes, scores = [], []
    for hmm in (random_hmm(rng, states) for states in (2, 3, 4)):
        hmm.emission[:, -1] = 0
        hmm.emission[:] /= hmm.emission.sum(axis=1, keepdims=True)
        classes.append(Root(counts).hmm(hmm, ACTIONS, shared.opening)._replace(end=np.zeros(len(hmm.start) + 1)))
        oracle = CategoricalHMM(len(hmm.start), n_features=5)
        oracle.startprob_, oracle.transmat_, oracle.emissionprob_ = hmm.start, hmm.transition, hmm.emission
        scores.append([oracle.score(actions[:step, None] - FIRST_ACTION) for step in range(1, 13)])
    prior = np.array([0.5, 0.25, 0.25])
    expected = np.exp(scores).T * prior
    found = list(map(StreamFilter(classes, prior, shared).update, actions.tolist()))
    np.testing.assert_allclose(found, expected / expected.sum(axis=1, keepdims=True), atol=1e-5)
