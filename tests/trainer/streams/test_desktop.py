"""Traces on a simulated desktop: one person, a few tasks shown a few times, and much unrelated work."""

import random
from functools import cache

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tests.trainer.streams.simulated import (
    MENUS,
    THRESHOLD,
    count_hints,
    hinted,
    make_tasks,
    teach,
    unrelated_work,
    with_slips,
    working_day,
)
from trainer.fitting import fit
from trainer.runtime.episodes import Episode
from trainer.runtime.predictor import Predictor

EXPORT = ["menu File", "Export", "typing in Name", "option PDF", "button Apply", "button OK"]
TASKS = {"export": EXPORT, "table": ["menu Insert", "Table", "typing in Rows", "button OK"]}
HISTORIES = {
    "none": lambda tasks, seed: [],
    "a few minutes": lambda tasks, seed: unrelated_work(30, seed),
    "unrelated work": lambda tasks, seed: unrelated_work(1500, seed),
    "another application": lambda tasks, seed: [f"elsewhere {action}" for action in unrelated_work(1000, seed)],
    "full of the same tasks": lambda tasks, seed: working_day(tasks, 25, seed, slips=0.05)[0],
}


@cache
def model():
    return teach(TASKS)


def check_recognised(models, tasks, seed):
    """Not on opening the menu, and then from the second action that no other task has, to the end."""
    for name, actions in tasks.items():
        shown = hinted(models, unrelated_work(15, seed) + actions)[15:]
        assert shown[0] is None
        assert shown[1] in (None, name)
        assert shown[2:] == [name] * (len(actions) - 2)


@settings(max_examples=15)
@given(count=st.integers(1, 5), times=st.integers(1, 3), seed=st.integers(0, 10**6))
def test_with_no_history_tasks_pass_by_their_third_action_and_unrelated_work_is_quiet(count, times, seed):
    tasks = make_tasks(count, seed)
    taught = teach(tasks, times)
    check_recognised(taught, tasks, seed)
    assert count_hints(taught, unrelated_work(500, seed + 1)) <= 1


@pytest.mark.parametrize("history", ["none", "a few minutes", "unrelated work", "another application"])
@pytest.mark.parametrize("as_guide", [False, True])
def test_a_short_task_passes_at_its_second_step_and_a_search_that_begins_a_long_one_does_not(history, as_guide):
    search = ["typing in Search", "button Search"]
    tasks = {"case": ["menu Format", "Text", "UPPERCASE"], "grant": [*search, "any user", "Staff", "Group", "Save"]}
    history = HISTORIES[history](tasks, 1)
    models = [teach({"own": list("xyz")}, history=history), teach(tasks)] if as_guide else teach(tasks, 3, history)
    assert hinted(models, tasks["case"] * 2) == [None, "case", "case"] * 2
    assert hinted(models, search * 3) == [None] * 6
    assert hinted(models, tasks["grant"])[2:] == ["grant"] * 4


@pytest.mark.parametrize("history", HISTORIES)
@pytest.mark.parametrize(("count", "times"), [(1, 3), (5, 3), (3, 1)])
def test_whatever_the_history_tasks_are_recognised_and_unrelated_work_is_quiet(history, count, times):
    tasks = make_tasks(count, seed=count)
    taught = teach(tasks, times, HISTORIES[history](tasks, 1))
    check_recognised(taught, tasks, seed=2)
    # Unrelated work sometimes takes a task's last three steps in their order.
    assert count_hints(taught, unrelated_work(500, seed=3)) <= 2


@pytest.mark.parametrize("history", HISTORIES)
def test_a_guide_runs_beside_own_tasks(history):
    tasks = make_tasks(4, seed=7)
    own_tasks = {"own": ["menu Tools", "Macros", "Run", "button OK"]}
    models = [teach(own_tasks, history=HISTORIES[history](tasks, 1)), teach(tasks, times=40)]
    check_recognised(models, own_tasks | tasks, seed=2)
    assert count_hints(models, unrelated_work(500, seed=3)) <= 1


def test_the_first_model_wins_a_name():
    guide = teach({"export": ["Ctrl+E", "Choose", "Enter"], "other": ["a", "b", "c"]})
    assert Predictor([model(), guide], {}).goals == ("export", "table", "other")
    assert hinted([model(), guide], ["Ctrl+E", "Choose", *EXPORT[:3], "a", "b", "c"])[1::3] == [None, "export", "other"]


@settings(max_examples=10)
@given(seed=st.integers(0, 10**6))
def test_examples_with_slips_in_them_still_teach(seed):
    tasks, rng = make_tasks(3, seed, lengths=(5, 8)), random.Random(seed)
    shown = [Episode("me", name, with_slips(actions, rng, 0.1)) for name, actions in tasks.items() for _ in range(3)]
    taught = fit(shown)
    for name, actions in tasks.items():
        assert hinted(taught, actions)[-2:] == [name, name]
    assert count_hints(taught, unrelated_work(500, seed)) <= 3


def test_tasks_that_begin_alike_wait_for_the_action_that_tells_them_apart():
    tasks = {name: ["menu Format", "Character", name, f"pick {name}", "button OK"] for name in "abcde"}
    assert hinted(teach(tasks), tasks["c"]) == [None, None, "c", "c", "c"]


def test_a_task_may_take_the_same_step_twice():
    actions = ["menu Format", "Bold", "menu Format", "Italic", "button Next", "button Next", "button OK"]
    assert hinted(teach({"style": actions}), actions) == [None] * 2 + ["style"] * 5


@pytest.mark.parametrize("strays", [["never seen"], ["menu Insert"], ["never seen", "Ctrl+S"]])
@pytest.mark.parametrize("at", [2, 3, 4])
def test_strays_do_not_derail(strays, at):
    shown = hinted(model(), EXPORT[:at] + strays + EXPORT[at:])
    assert shown[at + len(strays) :] == ["export"] * (len(EXPORT) - at)
    assert "table" not in shown


def test_one_stray_late_in_a_task_does_not_even_hide_the_hint():
    assert hinted(model(), [*EXPORT[:5], "never seen"])[-1] == "export"


def test_a_step_that_was_not_captured_is_survived():
    assert hinted(model(), EXPORT[:3] + EXPORT[4:])[-1] == "export"
    assert hinted(model(), EXPORT[1:])[-1] == "export"


def test_a_task_broken_off_for_another_is_resumed_at_once():
    shown = hinted(model(), EXPORT[:3] + TASKS["table"] + EXPORT[3:])
    assert shown[4:] == ["table"] * 3 + ["export"] * 3


def test_a_task_broken_off_for_unrelated_work_goes_quiet_and_is_resumed():
    shown = hinted(model(), [*EXPORT[:3], *(f"phone call {n}" for n in range(8)), *EXPORT[3:]])
    assert shown[6:11] == [None] * 5
    assert shown[12:] == ["export"] * 2


def test_a_task_left_long_ago_is_not_resumed_by_one_action():
    assert hinted(model(), [*EXPORT[:4], *(f"other work {n}" for n in range(200)), EXPORT[4]])[-1] is None


def test_the_belief_ends_with_the_task_and_the_task_can_be_done_again():
    once = [None] * 2 + ["export"] * 4
    assert hinted(model(), [*EXPORT, "Ctrl+S", *EXPORT, *EXPORT]) == [*once, None, *once, *once]


def test_browsing_the_menus_is_no_task():
    assert count_hints(model(), [*MENUS, "menu File", "menu File", "button OK"] * 30) == 0


def test_drop_and_reset_forget_the_task():
    predictor = Predictor(model(), {})
    for forget in (lambda: predictor.drop("export"), predictor.reset):
        assert [predictor.update(action) for action in EXPORT[:3]][-1].confidence > THRESHOLD
        forget()
        assert predictor.update("never seen").confidence < 0.05


def test_the_next_action_is_what_the_examples_did():
    predictor = Predictor(model(), {})
    assert [predictor.update(action).next_action for action in EXPORT[:-1]] == EXPORT[1:]


@given(st.lists(st.sampled_from([*EXPORT, *TASKS["table"], "", "never seen"]), max_size=60), st.booleans())
def test_beliefs_are_probabilities_on_any_stream(actions, drops):
    predictor = Predictor(model(), {})
    for action in actions:
        prediction = predictor.update(action)
        assert min(prediction.beliefs.values()) >= 0
        assert sum(prediction.beliefs.values()) <= 1 + 1e-9
        if drops and action == "Export":
            predictor.drop(prediction.goal)


def test_recognition_says_when_to_show_a_task_again():
    erratic = [Episode("me", "erratic", [f"way {n} step {k}" for k in range(4)]) for n in range(3)]
    once = Episode("me", "once", ["x", "y", "z"])
    recognition = fit([*erratic, once, *[Episode("me", "export", EXPORT)] * 3]).stream.recognition
    assert recognition == {"erratic": (0.0, 2), "once": (None, 2), "export": (1.0, 0)}
