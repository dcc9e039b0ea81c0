import math
from itertools import product

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests.trainer.trees.hmm.oracle import fit_with_hmmlearn
from trainer.runtime.episodes import Episode
from trainer.runtime.trees.hmm import Hmm
from trainer.trees.branch import root_groups
from trainer.trees.corpus import Corpus
from trainer.trees.hmm import batching, baum_welch, forward_backward, layout
from trainer.trees.hmm.learner import HmmLearner

pytestmark = pytest.mark.usefixtures("quiet_hmmlearn")


@pytest.fixture
def quiet_hmmlearn(caplog):
    caplog.set_level("ERROR", "hmmlearn")


def corpus_of(goals):
    return Corpus.of([Episode("me", f"goal {n}", list(text)) for n, texts in enumerate(goals) for text in texts])


def fits_of(corpus, iterations, states=128):
    return HmmLearner((states,) * len(corpus.goal_names), iterations).fit(corpus, root_groups(corpus))


def assert_agrees_with_hmmlearn(corpus, iterations, states):
    for start, fitted in zip(fits_of(corpus, 0, states), fits_of(corpus, iterations, states), strict=True):
        sequences = [corpus.sequence(episode) for episode in fitted.episodes]
        peer, log_likelihood = fit_with_hmmlearn(start.model, sequences, len(corpus.vocabulary), iterations)
        assert fitted.log_likelihoods.sum() == pytest.approx(log_likelihood, abs=1e-7)
        np.testing.assert_allclose(fitted.model.start, peer.startprob_, atol=1e-9)
        np.testing.assert_allclose(fitted.model.transition, peer.transmat_, atol=1e-9)
        np.testing.assert_allclose(fitted.model.emission, peer.emissionprob_, atol=1e-9)


def paths_of(hmm, symbols):
    """Every state path with its joint probability."""
    for path in product(range(len(hmm.start)), repeat=len(symbols)):
        transitions = math.prod(hmm.transition[path[:-1], path[1:]]) if len(path) > 1 else 1
        yield path, hmm.start[path[0]] * transitions * math.prod(hmm.emission[path, symbols])


goals = st.lists(st.lists(st.text("abcdef", min_size=1, max_size=40), min_size=1, max_size=6), min_size=1, max_size=4)


@given(goals, st.integers(1, 4), st.sampled_from([1, 2, 3, 128]))
def test_fits_of_any_shapes_in_one_batch_agree_with_hmmlearn(goals, iterations, states):
    assert_agrees_with_hmmlearn(corpus_of(goals), iterations, states)


@pytest.mark.parametrize("chunk_cells", [100, 2**19])
@pytest.mark.parametrize(("stack_cost", "lone_cost"), [(10**6, 10**9), (100, 10**9), (100, 0)])
def test_fits_cut_into_any_stacks_and_chunks_agree_with_hmmlearn(monkeypatch, chunk_cells, stack_cost, lone_cost):
    monkeypatch.setattr(baum_welch, "_CHUNK_CELLS", chunk_cells)
    monkeypatch.setattr(forward_backward, "_TRANSITIONS_AT_ONCE", 50)
    monkeypatch.setattr(batching, "_STACK_COST", stack_cost)
    monkeypatch.setattr(batching, "_LONE_COST", lone_cost)
    random = np.random.default_rng(0)
    shapes = (12, 30), (11, 30), (2, 30), (2, 30), (7, 30), (3, 2), (2, 400), (2, 400)
    goals = [[random.choice(list("abcd"), random.integers(1, most)) for _ in range(count)] for count, most in shapes]
    assert_agrees_with_hmmlearn(corpus_of(goals), 3, 128)


@given(
    st.lists(st.lists(st.text("ab", min_size=1, max_size=7), min_size=1, max_size=14), min_size=1, max_size=4),
    st.sampled_from([30, 2**19]),
    st.sampled_from([0, 10**9]),
    st.sampled_from([1e-6, 1e-250]),
)
def test_fits_that_share_every_common_prefix_agree_with_hmmlearn(goals, chunk_cells, lone_cost, least_unscaled):
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(layout, "_SHARING_COST", 0)
        patch.setattr(baum_welch, "_CHUNK_CELLS", chunk_cells)
        patch.setattr(baum_welch, "_LEAST_UNSCALED", least_unscaled)
        patch.setattr(batching, "_LONE_COST", lone_cost)
        assert_agrees_with_hmmlearn(corpus_of(goals), 2, 128)


def test_a_common_prefix_is_computed_once(monkeypatch):
    monkeypatch.setattr(layout, "_SHARING_COST", 0)
    corpus = corpus_of([["abcd", "abce", "abf", "g"]])
    sequences, _ = batching.Sequences.of(corpus, [np.arange(4)])
    assert layout.Layout(sequences, np.array([1]), states=7).size == len(["a", "g", "ab", "abc", "abf", "abcd", "abce"])


def test_a_very_long_sequence_does_not_underflow():
    assert_agrees_with_hmmlearn(corpus_of([[np.random.default_rng(0).choice(list("abcdefgh"), 3000), "ab"]]), 2, 128)


def test_a_long_run_of_the_least_likely_action_does_not_underflow():
    corpus = corpus_of([["a" * 50] * 2000, ["b" * 1000]])
    model, stranger = fits_of(corpus, 2)[0].model, np.array([2000])
    (scores,) = HmmLearner(()).prefix_scores(corpus, [model], [stranger])
    np.testing.assert_allclose(scores, np.arange(1, 1001) * np.log(model.action_emission(2)[0, -1]))


def test_one_step_is_the_expected_counts_over_all_state_paths():
    corpus = corpus_of([["abca", "abca", "cb", "b"]])
    (before,), (after,) = fits_of(corpus, 0, states=2), fits_of(corpus, 1, states=2)
    start, transition = np.full(2, baum_welch.SMOOTHING / 2), np.full((2, 2), baum_welch.SMOOTHING / 2)
    emission = np.full((2, 4), baum_welch.SMOOTHING / 4)
    for episode in range(4):
        symbols = corpus.sequence(episode)
        paths = dict(paths_of(before.model, symbols))
        likelihood = sum(paths.values())
        assert before.log_likelihoods[episode] == pytest.approx(math.log(likelihood), abs=1e-12)
        for path, probability in paths.items():
            states = np.array(path)
            start[path[0]] += probability / likelihood
            np.add.at(transition, (states[:-1], states[1:]), probability / likelihood)
            np.add.at(emission, (states, symbols), probability / likelihood)
    for name, counts in {"start": start, "transition": transition, "emission": emission}.items():
        np.testing.assert_allclose(getattr(after.model, name), counts / counts.sum(axis=-1, keepdims=True), atol=1e-12)


def test_every_step_raises_the_smoothed_likelihood():
    corpus = corpus_of([["abcabd", "abd", "ccabd", "dab"]])

    def objective(fitted):
        hmm = fitted.model
        prior = (np.log(hmm.start).sum() + np.log(hmm.transition).sum()) / 3 + np.log(hmm.emission).sum() / 5
        return fitted.log_likelihoods.sum() + baum_welch.SMOOTHING * prior

    assert (np.diff([objective(fits_of(corpus, steps, states=3)[0]) for steps in range(8)]) > 0).all()


def test_the_forward_algorithm_gives_the_values_worked_out_on_paper():
    """0.34 is 0.6 x 0.5 + 0.4 x 0.1, and so on."""
    emission = np.array([[0.5, 0.4, 0.1, 0], [0.1, 0.3, 0.6, 0]])
    scorer = Hmm.scorer([Hmm(np.arange(3), np.array([0.6, 0.4]), np.array([[0.7, 0.3], [0.4, 0.6]]), emission)], 3)
    assert [math.exp(scorer.update(action)[0]) for action in range(3)] == pytest.approx([0.34, 0.1246, 0.03628])


@given(goals)
def test_batched_prefix_scores_are_those_of_the_live_scorer(goals):
    corpus = corpus_of(goals)
    models, everyone = [fitted.model for fitted in fits_of(corpus, 2)], np.arange(len(corpus.goals))
    scorer, live = Hmm.scorer(models, len(corpus.vocabulary)), []
    for episode in everyone:
        scorer.reset()
        live += map(scorer.update, corpus.sequence(episode))
    np.testing.assert_allclose(
        np.transpose(HmmLearner(()).prefix_scores(corpus, models, [everyone] * len(models))), live
    )


def test_cross_validation_gives_order_more_states_than_noise():
    random = np.random.default_rng(0)
    corpus = corpus_of([["abcdefgh" * 2] * 30, [random.choice(list("abcdefgh"), 16) for _ in range(30)]])
    ordered, noise = HmmLearner((128, 128)).cross_validated(corpus, seed=0).states
    assert ordered >= 8 and noise <= 2
