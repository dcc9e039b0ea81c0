from dataclasses import replace

import numpy as np
import pytest
from sklearn.metrics import adjusted_rand_score

from tests.trainer.behaviour.simulated import simulate
from trainer.behaviour.mixture import describe_clusters, fit_mixture, named, traits_of
from trainer.behaviour.options import BehaviourMethod, Options
from trainer.runtime.behaviour.frames import Frames
from trainer.runtime.errors import TrainerError

HMM = Options(BehaviourMethod.HMM)


def of_one_feature(values):
    count, length = values.shape
    labels, users = np.full(values.size, ""), np.full(count, "p")
    return Frames(("x",), values.reshape(-1, 1), labels, np.full(count, length), users)


@pytest.mark.parametrize(
    ("method", "planted"),
    [*((method, 4) for method in BehaviourMethod if method.is_markov), ("hmm", 2), ("hmm", 3), ("hmm", 5)],
)
def test_planted_clusters_and_their_number_are_recovered(method, planted):
    recordings = simulate(people=10, behaviours=planted).recordings()
    unlabelled = replace(recordings, labels=np.full_like(recordings.labels, ""))
    mixture = fit_mixture(unlabelled, Options(BehaviourMethod(method)))
    assert len(mixture.model.labels) == planted
    assert adjusted_rand_score(recordings.labels[recordings.starts], mixture.assignments) == 1


def test_clusters_that_differ_only_in_order_are_told_apart():
    """Both go round the same three levels equally often, in opposite directions: only EM can separate them."""
    random, direction = np.random.default_rng(0), np.tile([1, -1], 15)
    levels = (direction[:, None] * np.arange(30) + random.integers(3, size=(30, 1))) % 3
    mixture = fit_mixture(
        of_one_feature(levels + random.normal(0, 0.1, levels.shape)), Options(BehaviourMethod.MC, states=3), 2
    )
    assert adjusted_rand_score(direction, mixture.assignments) == 1


def test_recordings_that_repeat_exactly_give_their_own_number():
    mixture = fit_mixture(of_one_feature(np.tile([[1.0], [5.0], [30.0]], (4, 6))), HMM)
    assert len(mixture.model.labels) == 3


def test_a_description_names_what_sets_a_cluster_apart():
    recordings = simulate(people=10, behaviours=3).recordings()
    mixture = fit_mixture(recordings, HMM)
    searching = mixture.assignments[recordings.labels[recordings.starts] == "searching"][0]
    traits = {trait.feature: trait for trait in traits_of(mixture, recordings, searching)[:2]}
    assert traits["place.searches"].mean == pytest.approx(8, abs=1)
    assert traits["place.articles"].others == pytest.approx(12, abs=1)
    assert "recorded as searching 100%" in describe_clusters(mixture, recordings)


def test_clusters_with_one_name_pool_their_probability():
    recordings = simulate(behaviours=3).recordings()
    model = named(fit_mixture(recordings, HMM), {"1": "same", "2": "same", "3": "same"}).model
    np.testing.assert_allclose(model.track(recordings).confidences, 1)


def test_recordings_that_are_all_alike_are_refused():
    with pytest.raises(TrainerError, match="not all alike"):
        fit_mixture(of_one_feature(np.ones((5, 4))), HMM)


@pytest.mark.parametrize(
    ("low", "high", "words"),
    [
        (100.1, 100.4, "100.4 on average, against 100.1 elsewhere"),
        (1200, 45000, "45,000 on average, against 1,200 elsewhere"),
        (1e40, 3e60, "3e+60 on average, against 1e+40 elsewhere"),
    ],
)
def test_a_description_has_digits_enough_to_show_the_difference(low, high, words):
    recordings = of_one_feature(np.tile([[low], [high]], (3, 4)).astype(float))
    assert words in describe_clusters(fit_mixture(recordings, HMM), recordings)
