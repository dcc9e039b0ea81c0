"""What is learned from history, on simulated streams whose truth is known."""

import random

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests.trainer.simulated import planted
from tests.trainer.streams.simulated import (
    THRESHOLD,
    hinted,
    make_tasks,
    teach,
    three_example_scores,
    unrelated_work,
    with_slips,
    working_day,
)
from trainer.fitting import fit
from trainer.runtime.episodes import Episode
from trainer.runtime.model import Model
from trainer.runtime.predictor import Predictor
from trainer.streams import activity
from trainer.streams.calibration import UNLABELLED, ReplayedTask, calibrate


def tasks_counted(model):
    """How many tasks each goal's counts stand for."""
    return dict(zip(model.goals, np.exp(model.stream.prior.base), strict=False))


@pytest.mark.parametrize("times_in_history", [0, 30])
def test_three_examples_help_on_most_steps_beside_untaught_routines(times_in_history):
    precision, helped = three_example_scores(times_in_history, slips=0.1, seed=4)
    assert precision > 0.95
    assert helped > 0.6


@pytest.mark.parametrize(("shown", "least_helped"), [(3, 0.25), (10, 0.6)])
def test_a_history_of_the_same_tasks_done_in_three_ways_does_not_silence_them(shown, least_helped):
    rng, tasks = random.Random(0), make_tasks(5, seed=0, lengths=(8, 8))

    def done(name):
        way = rng.randrange(3)
        steps = [
            step if at in (0, 1, 7) or (at + way) % 3 == 0 else f"{step} {name} {way}"
            for at, step in enumerate(tasks[name])
        ]
        return with_slips(steps, rng, 0.2)

    def day():
        return [
            step for name in rng.choices(list(tasks), k=20) for step in done(name) + unrelated_work(3, rng.random())
        ]

    episodes = [Episode(f"p{person}", name, done(name)) for name in tasks for person in range(shown)]
    model = fit(episodes + [Episode(f"p{person}", None, day()) for person in range(10)])
    truth, actions = zip(*((name, step) for name in rng.choices(list(tasks), k=60) for step in done(name)), strict=True)
    right = [goal == true for goal, true in zip(hinted(model, actions), truth, strict=True) if goal]
    assert np.mean(right) > 0.9
    assert sum(right) / len(truth) > least_helped


def test_a_goal_adopts_about_as_many_tasks_as_the_history_holds():
    tasks = make_tasks(6, seed=5, lengths=(5, 8))
    done = {name: tasks[name] for name in ("task 0", "task 1", "task 4", "task 5")}
    model = teach({name: tasks[name] for name in list(tasks)[:3]}, history=working_day(done, 40, 0, slips=0.05)[0])
    assert tasks_counted(model) == pytest.approx({"task 0": 43, "task 1": 43, "task 2": 3}, rel=0.25)


def test_a_beginning_shared_with_an_untaught_routine_is_not_enough():
    tasks = {"taught": list("ABCDE"), "untaught": list("ABCXY")}
    model = teach({"taught": tasks["taught"]}, history=working_day(tasks, 40, seed=0)[0])
    assert hinted(model, tasks["untaught"]) == [None] * 5
    assert hinted(model, tasks["taught"]) == [None, None, None, "taught", "taught"]


def test_loose_examples_with_no_history_are_checked_against_goals_held_out():
    rng = random.Random(1)
    tasks = {f"g{number}": ["menu", *rng.sample("abcdefghij", 6), "OK"] for number in range(10)}

    def done(name):
        return with_slips([step for step in tasks[name] if rng.random() < 0.85], rng, 0.2)

    model = fit([Episode("me", name, done(name)) for name in list(tasks)[:7] for _ in range(3)])
    truth, actions = zip(
        *((name, step) for name in rng.choices(list(tasks), k=100) for step in done(name)), strict=True
    )
    right = [goal == true for goal, true in zip(hinted(model, actions), truth, strict=True) if goal]
    assert len(right) > 80
    assert np.mean(right) > 0.87


def test_a_few_examples_of_aimless_wandering_give_no_hints():
    rng = random.Random(0)
    episodes = [Episode("me", goal, rng.choices("abcdefg", k=40)) for goal in ["one", "two"] * 3 + [None] * 30]
    assert set(hinted(fit(episodes), rng.choices("abcdefg", k=1000))) == {None}


def test_confidence_is_the_chance_of_being_right_when_goals_overlap():
    def person(name, rng, is_labelled):
        for goal in rng.choices("abc", k=6):
            weights = [3 if action == goal else 1 for action in "abcde"]
            actions = ["open", *rng.choices("abcde", weights, k=rng.randint(3, 9)), "close"]
            yield Episode(name, goal if goal != "c" or not is_labelled else None, actions)

    rng = random.Random(0)
    model = fit([episode for number in range(150) for episode in person(str(number), rng, True)])
    confidence, right = [], []
    for _ in range(150):
        predictor = Predictor(model, {})
        for episode in person("new", rng, False):
            for prediction in map(predictor.update, episode.actions):
                confidence.append(prediction.confidence)
                right.append(prediction.goal == episode.goal)
    confidence, right = np.array(confidence), np.array(right)
    for least, most in (0.5, 0.7), (0.7, 1):
        band = (confidence > least) & (confidence <= most)
        assert band.sum() > 300
        assert right[band].mean() == pytest.approx(confidence[band].mean(), abs=0.07)
    promised = next(point for point in model.stream.curve if point.threshold == THRESHOLD)
    assert promised.precision == pytest.approx(right[confidence > THRESHOLD].mean(), abs=0.07)


def test_calibration_recovers_a_planted_line():
    rng = np.random.default_rng(0)
    log_odds = rng.uniform(0, 5, 20_000)
    is_right = rng.random(len(log_odds)) < 1 / (1 + np.exp(0.5 - 0.8 * log_odds))
    belief = 1 / (1 + np.exp(-log_odds))
    outcomes = [
        ReplayedTask(goal, np.ones(own.sum(), int), belief[own]) for goal, own in enumerate([~is_right, is_right])
    ]
    line = calibrate(outcomes, may_raise=True, is_absent=np.ones(2, dtype=bool))[0][1]
    assert line[:2] == pytest.approx((0.8, -0.5), abs=0.07)


def test_unlabelled_work_counts_only_against_a_goal_that_the_history_lacks():
    sure, leader = np.full(200, 0.9), np.zeros(200, dtype=int)
    outcomes = [ReplayedTask(0, leader, sure), ReplayedTask(UNLABELLED, leader, sure)]
    assert calibrate(outcomes, may_raise=False, is_absent=np.array([True]))[0][0].apply(0.9) < 0.6
    assert calibrate(outcomes, may_raise=False, is_absent=np.array([False]))[0][0].apply(0.9) == 0.9


def test_a_model_with_no_history_holds_no_background_and_no_other_names():
    model = fit(planted(20))
    assert (model.stream.people, model.stream.background, len(model.stream.counts.times)) == (0, (), 0)
    assert set(model.stream.vocabulary) <= set(model.vocabulary)


def test_saving_and_renaming_change_no_belief(tmp_path):
    tasks = make_tasks(3, seed=0)
    actions, _ = working_day(tasks, 8, seed=0, slips=0.1)
    model = teach(tasks, history=actions)
    model.save(tmp_path / "model")
    renamed = Model.load(tmp_path / "model").renamed(actions=str.upper, goals=str.title)
    before, after = Predictor(model, {}), Predictor(renamed, {})
    for action in actions:
        expected = {goal.title(): belief for goal, belief in before.update(action).beliefs.items()}
        assert after.update(action.upper()).beliefs == pytest.approx(expected)


def test_past_its_limits_the_model_keeps_the_taught_steps_and_the_latest_history(monkeypatch):
    for limit, value in (("MOST_HISTORY", 700), ("MOST_HISTORY_ACTIONS", 20)):
        monkeypatch.setattr(activity, limit, value)
    tasks = make_tasks(3, seed=0)
    model = teach(tasks, history=["long ago"] * 500 + working_day(tasks, 25, seed=0)[0])
    assert len(model.stream.vocabulary) <= len(model.vocabulary) + 20
    assert "long ago" not in model.stream.vocabulary
    assert all(hinted(model, actions)[-2] == name for name, actions in tasks.items())


EPISODES = st.builds(
    Episode, st.sampled_from("pq"), st.sampled_from(["g", "h", None]), st.text("abcd", max_size=12).map(list)
)


@given(st.lists(EPISODES, max_size=8), st.text("abcdx", max_size=20))
def test_any_episodes_give_a_model_that_reopens_and_answers_with_probabilities(tmp_path_factory, episodes, actions):
    path = tmp_path_factory.getbasetemp() / "any.foretask"
    fit([Episode("p", "g", ["a"]), *episodes]).save(path)
    for prediction in map(Predictor(Model.load(path), {}).update, actions):
        assert min(prediction.beliefs.values()) >= 0
        assert sum(prediction.beliefs.values()) <= 1
