from dataclasses import replace
from itertools import pairwise

import numpy as np
import pytest
from sklearn.linear_model import LogisticRegression

from tests.trainer.simulated import office, planted
from trainer.fitting import fit
from trainer.runtime.arrays import softmax
from trainer.runtime.episodes import Episode
from trainer.runtime.predictor import predict
from trainer.runtime.trees.blend import TERMS
from trainer.runtime.trees.chain import START, ChainSet, Smoothing
from trainer.trees.auto import blending, growth, logistic
from trainer.trees.auto.calibration import blend_scores, fit_weights
from trainer.trees.auto.prefixes import Prefixes
from trainer.trees.corpus import Corpus


def test_leaving_a_person_out_by_subtraction_equals_refitting_without_them():
    corpus = Corpus.of(planted(6, noise=0.4))
    smoothing, quick = growth._root_probabilities(corpus)
    refitted = []
    for episode, (user, goal) in enumerate(zip(corpus.users, corpus.goals, strict=True)):
        shared = growth.count_chain(corpus, np.flatnonzero(corpus.users != user), Smoothing(1))
        own = growth.count_chain(corpus, np.flatnonzero((corpus.users != user) & (corpus.goals == goal)), smoothing)
        chains = ChainSet(shared, [[own]], len(corpus.vocabulary))
        refitted += [chains.probabilities(*move)[0] for move in pairwise([START, *corpus.sequence(episode).tolist()])]
    np.testing.assert_allclose(quick, refitted)


def test_shuffled_attributes_earn_no_splits():
    episodes, is_bare = planted(noise=0.3), []
    profiles = {episode.user: episode.profile for episode in episodes}
    for seed in range(20):
        shuffled = dict(zip(np.random.default_rng(seed).permutation(list(profiles)), profiles.values(), strict=True))
        corpus = Corpus.of([replace(episode, profile=shuffled[episode.user]) for episode in episodes])
        is_bare += [not root.children for root in growth.grow(corpus, prune=True)]
    assert np.mean(is_bare) >= 0.9


def test_two_peoples_own_ways_are_no_user_types_however_many_episodes():
    assert not any(root.children for root in growth.grow(Corpus.of(planted(2) * 40), prune=True))


def test_one_person_whose_attribute_changes_can_earn_a_split():
    assert (
        fit([replace(episode, user="me") for episode in planted()], stream=False).goals["export"].attribute == "habit"
    )


def test_a_real_split_shows_through_thousands_of_rare_detours():
    roots = growth.grow(corpus := Corpus.of(office(4000, goals=2)), prune=True)
    assert [root.attribute is not None and corpus.attributes[root.attribute].name for root in roots] == [False, "role"]


def test_the_live_predictor_computes_what_calibration_saw():
    episodes = planted(30, noise=0.4) + [replace(episode, actions=episode.actions * 20) for episode in planted(2)]
    corpus, model = Corpus.of(episodes), fit(episodes, stream=False)
    model = replace(model, blend=replace(model.blend, weights=np.random.default_rng(0).random((4, TERMS)) / 9))
    everyone = np.arange(len(episodes))
    prefixes = Prefixes(corpus, everyone)
    trainer = blending._FoldTrainer(corpus, growth.grow(corpus, True), logistic.DesignMatrix(prefixes), None)
    batch = softmax(
        blend_scores(trainer.terms(blending._Fold(everyone, prefixes)), prefixes.steps, model.blend.weights)
    )
    live = predict(model, episodes)
    rows = [list(live[e][step - 1].beliefs.values()) for e, step in zip(prefixes.owners, prefixes.steps, strict=True)]
    np.testing.assert_allclose(rows, batch, atol=1e-5)


def test_the_logistic_term_agrees_with_scikit_learn():
    random = np.random.default_rng(0)
    features, goals = random.random((200, 5)).astype(np.float32), random.integers(3, size=200)
    ours = logistic._descend(logistic.csr_array(features), goals, np.full(5, 2.0), np.zeros((5, 3)), 200)
    theirs = LogisticRegression(C=1 / 2.0, fit_intercept=False, tol=1e-8).fit(features.astype(float), goals)
    np.testing.assert_allclose(ours, theirs.coef_.T, atol=2e-3)


def test_calibration_recovers_the_weights_that_made_the_data():
    random = np.random.default_rng(0)
    terms, steps = random.normal(size=(8000, TERMS, 3)), random.choice([1, 4, 16, 64], 8000)
    truth = np.outer([0.5, 1, 1.5, 1], [1, 0, 0.5, 0.8, 0])
    goals = (blend_scores(terms, steps, truth) + random.gumbel(size=(8000, 3))).argmax(axis=1)
    np.testing.assert_allclose(fit_weights(terms, steps, goals), truth, atol=0.15)


def test_goals_that_cannot_be_told_apart_are_never_shown():
    random = np.random.default_rng(0)
    episodes = [
        Episode(f"u{n % 30}", "abc"[n // 30 % 3], random.choice(list("pqrstu"), 8).tolist()) for n in range(360)
    ]
    answers = predict(fit(episodes[:180], stream=False), episodes[180:])
    assert max(found.confidence for own in answers for found in own) < 0.7


def test_three_examples_a_task_are_enough_to_be_sure_and_right():
    episodes = office(115, goals=5, actions=200, people=1)
    answers = predict(fit(episodes[:15], stream=False), episodes[15:])
    assert (
        np.mean(
            [own[3].goal == e.goal and own[3].confidence > 0.7 for own, e in zip(answers, episodes[15:], strict=True)]
        )
        > 0.95
    )


@pytest.mark.parametrize(("start", "expected"), [("x", "p"), ("y", "q")])
def test_the_next_action_can_depend_on_an_earlier_one(start, expected):
    model = fit([Episode(f"u{n}", "g", list(("xabp", "yabq")[n % 2])) for n in range(6)], stream=False)
    assert predict(model, [Episode("new", None, [start, "a", "b"])])[0][-1].next_action == expected
