"""The person's leaves and P(goal | attributes) decide the live belief, for every method. The data is simulated."""

import random
from functools import cache

import pytest

from tests.trainer.simulated import planted
from tests.trainer.streams.simulated import hinted, teach, unrelated_work
from trainer.fitting import METHODS, fit
from trainer.runtime.episodes import Episode
from trainer.runtime.predictor import Predictor

OPEN, LEFT, RIGHT = ["menu", "dialog"], ["left 1", "left 2", "left 3"], ["right 1", "right 2", "right 3"]
NOVICE, EXPERT = {"experience": "novice"}, {"experience": "expert"}


@cache
def crossed(method):
    """Everybody does both goals, and the way that means A for novices means B for experts."""
    ways = [(NOVICE, "A", LEFT), (NOVICE, "B", RIGHT), (EXPERT, "A", RIGHT), (EXPERT, "B", LEFT)]
    return fit(
        [
            Episode(f"{profile} {person}", goal, [*OPEN, *way, f"finish {goal}"], profile)
            for profile, goal, way in ways
            for person in range(20)
        ],
        method,
        prune=method == "auto",  # The published pruning goes by errors alone, and here they tie.
    )


def beliefs(models, profile, actions):
    return list(map(Predictor(models, profile).update, actions))[-1].beliefs


@pytest.mark.parametrize("method", ["auto", "hmm-tree", "crf-tree"])
@pytest.mark.parametrize("as_guide", [False, True])
def test_the_same_actions_mean_each_persons_own_goal(method, as_guide):
    own = [teach({"own": ["x", "y", "z"]}, history=unrelated_work(300, 0))] * as_guide
    shown = [hinted([*own, crossed(method)], [*OPEN, *LEFT], profile) for profile in (NOVICE, EXPERT, {})]
    assert [each[-1] for each in shown] == ["A", "B", None]
    assert not any(goal for each in shown for goal in each[: len(OPEN)])


@pytest.mark.parametrize("method", ["single-hmm", "single-crf"])
def test_single_models_ignore_the_profile(method):
    found = [beliefs(crossed(method), profile, [*OPEN, *LEFT]) for profile in (NOVICE, EXPERT)]
    assert found[0] == found[1]
    assert found[0]["A"] == pytest.approx(found[0]["B"], abs=0.05)


def test_an_unseen_value_stays_at_the_parent():
    model, actions = crossed("auto"), [*OPEN, *LEFT]
    assert beliefs(model, {"experience": "guru"}, actions) == beliefs(model, {}, actions)


def test_the_prior_alone_tells_goals_apart_that_five_people_each_showed():
    roles = {"clerk": "file", "auditor": "check"}
    episodes = [
        Episode(f"{role} {person}", goal, [*OPEN, *LEFT, f"finish {goal}"], {"role": role})
        for role, goal in roles.items()
        for person in range(5)
    ]
    model = fit(episodes)
    assert {role: hinted(model, [*OPEN, *LEFT], {"role": role})[-1] for role in roles} == roles


def test_method_pruning_and_hidden_states_change_the_live_belief():
    options = [{"method": method} for method in METHODS]
    options += [{"method": "hmm-tree", "states": 2}, {"method": "hmm-tree", "prune": False}]
    episodes = planted(30)
    asked = episodes[0]
    found = [beliefs(fit(episodes, **each), asked.profile, asked.actions[:2])[asked.goal] for each in options]
    assert len(set(found)) >= len(options) - 1  # A CRF tree may well be pruned to a single CRF.


def test_the_background_has_user_types_too():
    episodes = [Episode(e.user, e.goal if e.goal != "print" else None, e.actions, e.profile) for e in planted(60)]
    model = fit(episodes)
    assert {model.attributes[node.conditions[0][0]].name for node in model.stream.background[1:]} == {"habit"}
    unrelated = [Episode(e.user, e.goal, e.actions, {"team": e.profile["team"]}) for e in episodes]
    assert len(fit(unrelated).stream.background) == 1


@pytest.mark.parametrize("method", ["auto", "hmm-tree", "crf-tree"])
def test_unknown_actions_are_no_evidence(method):
    model = fit([*planted(30), Episode("person-0", "rare", ["file", "odd"])], method)
    predictor = Predictor(model, {}, bounded=True)
    assert [predictor.update(f"unknown {step}") for step in range(3)][-1].beliefs["rare"] <= 0.25
    known = predictor.update("file").beliefs
    assert predictor.update("unknown").beliefs == known
    assert max(beliefs(model, {}, ["unknown"] * 3).values()) < 0.1


@pytest.mark.parametrize("method", ["auto", "hmm-tree", "crf-tree"])
def test_strange_work_is_no_task_even_where_the_history_of_many_people_is_narrow(method):
    rng, rare, unknown = random.Random(0), [f"rare {n}" for n in range(8)], [f"unknown {n}" for n in range(20)]
    episodes = [Episode(f"person {n}", "A", LEFT) for n in range(24)]
    episodes += [Episode(f"person {n}", None, rng.choices(RIGHT + OPEN, k=40) + rare[n : n + 1]) for n in range(24)]
    model = fit(episodes, method)
    assert not any(hinted(model, unknown) + hinted(model, rare))
    assert not any(hinted(model, LEFT + unknown)[3:])
    broken_off = hinted(model, LEFT[:1] + unknown + LEFT)
    assert not any(broken_off[8:-3])
    assert broken_off[-2:] == ["A", "A"]
