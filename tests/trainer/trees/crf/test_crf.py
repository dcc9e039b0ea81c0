from itertools import product

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.optimize import approx_fprime
from scipy.special import logsumexp

from trainer.runtime.episodes import Episode
from trainer.runtime.trees.crf import ANYTHING, START, Crf
from trainer.trees.corpus import Corpus
from trainer.trees.crf.learner import CrfLearner
from trainer.trees.crf.training import LONGEST_CHAIN, Examples, Objective
from trainer.trees.learner import Group

EPISODES = st.lists(st.tuples(st.sampled_from("GH"), st.text("abc", min_size=1, max_size=5)), min_size=1, max_size=6)


def corpus_of(pairs):
    corpus = Corpus.of([Episode(f"u{number}", goal, list(actions)) for number, (goal, actions) in enumerate(pairs)])
    everyone = np.arange(len(pairs))
    return corpus, [Group(goal, everyone[corpus.goals == goal], everyone) for goal in range(len(corpus.goal_names))]


def every_labelling(crf, actions):
    """log P(labels | actions) from the definition of a linear-chain CRF."""
    weight = dict(zip(map(tuple, crf.features), crf.weights, strict=True))
    begin, enter, leave, stay = crf.label_weights
    scores = {}
    for labels in product((0, 1), repeat=len(actions)):
        scores[labels] = labels[0] * begin
        for t, (before, action) in enumerate(zip([START, *actions], actions, strict=False)):
            scores[labels] += labels[t] * (weight.get((ANYTHING, action), 0) + weight.get((before, action), 0))
            scores[labels] += [[0, enter], [leave, stay]][labels[t - 1]][labels[t]] if t else 0
    total = logsumexp(list(scores.values()))
    return {labels: score - total for labels, score in scores.items()}


@given(EPISODES)
@settings(max_examples=15, derandomize=True, deadline=None)
def test_likelihoods_and_streaming_match_enumeration(pairs):
    corpus, groups = corpus_of(pairs)
    learner = CrfLearner()
    fitted = learner.fit(corpus, groups)
    models = [node.model for node in fitted]
    batched = learner.prefix_scores(corpus, models, [group.population for group in groups])
    scorer = Crf.scorer(models, len(corpus.vocabulary))
    for episode in range(len(pairs)):
        actions = corpus.sequence(episode).tolist()
        scorer.reset()
        streamed = np.array([scorer.update(action) for action in actions])
        for goal, node in enumerate(fitted):
            prefixes = [every_labelling(node.model, actions[:t]) for t in range(1, len(actions) + 1)]
            in_goal = [logsumexp([p for labels, p in prefix.items() if labels[-1]]) for prefix in prefixes]
            assert streamed[:, goal] == pytest.approx(in_goal, abs=1e-9)
            assert batched[goal][corpus.positions(np.array([episode]))] == pytest.approx(in_goal, abs=1e-9)
            label = int(corpus.goals[episode] == goal)
            expected = sum(prefix[(label,) * t] / t for t, prefix in enumerate(prefixes, 1))
            assert node.log_likelihoods[episode] == pytest.approx(expected, abs=1e-9)


@given(EPISODES, st.integers(0, 99))
@settings(max_examples=8, derandomize=True, deadline=None)
def test_gradient_matches_finite_differences(pairs, seed):
    corpus, groups = corpus_of([*pairs, *pairs[:1], ("G", "ab" * LONGEST_CHAIN + "c")])
    objective = Objective([Examples.of(corpus, group) for group in groups], variance=3.0)
    point = np.random.default_rng(seed).normal(size=objective.size)
    assert objective(point)[1] == pytest.approx(approx_fprime(point, lambda x: objective(x)[0], 1e-6), abs=2e-3)


def test_order_alone_tells_goals_apart_and_names_the_next_action():
    corpus, groups = corpus_of([("G", "abc"), ("H", "acb")] * 10)
    scorer = Crf.scorer([node.model for node in CrfLearner().fit(corpus, groups)], 3)
    assert np.exp(scorer.update(0)) == pytest.approx([0.5, 0.5], abs=0.1)
    assert [scorer.next_action(np.array(beliefs)) for beliefs in ([0.9, 0.1], [0.1, 0.9])] == [1, 2]
    assert np.exp(scorer.update(1)) == pytest.approx([1, 0], abs=0.2)
    assert all(np.isfinite(scorer.update(action)).all() for action in [3, *[0, 1, 2] * 300, 3])
    assert scorer.next_action(np.array([0.5, 0.5])) is None


@pytest.mark.parametrize("name", ["features", "weights", "label_weights", "successors"])
def test_damaged_arrays_are_refused(name):
    corpus, groups = corpus_of([("G", "abc"), ("H", "acb")])
    arrays = CrfLearner().fit(corpus, groups)[0].model.to_arrays()
    assert Crf.from_arrays(arrays, 3).evidence(0, 1) > 0
    with pytest.raises(ValueError, match="CRF"):
        Crf.from_arrays(arrays | {name: arrays[name] + 10**13}, 3)
