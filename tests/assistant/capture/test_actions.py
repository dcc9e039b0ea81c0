import json

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from assistant.capture.actions import Action, Gesture, Role
from assistant.capture.clues import Clues

WORDS = st.lists(st.sampled_from(["set", "drag", "=", ">", "→", "row", "a:", "Ärger", "*"]), max_size=3).map(" ".join)
CONTROLS = st.builds(
    Action, st.just("App"), st.sampled_from(Role), WORDS, st.lists(WORDS.filter(bool), max_size=2).map(tuple)
)
ACTIONS = st.one_of(
    st.builds(
        lambda c, gesture: Action(c.app, c.role, c.name, c.path, gesture=gesture), CONTROLS, st.sampled_from(Gesture)
    ),
    st.builds(lambda c, value: Action(c.app, c.role, c.name, c.path, value=value), CONTROLS, WORDS),
    st.builds(
        lambda c, onto: Action(c.app, c.role, c.name, c.path, gesture=Gesture.DRAG, onto=onto), CONTROLS, CONTROLS
    ),
)


@settings(derandomize=True, max_examples=300, deadline=None)
@given(ACTIONS)
def test_an_identity_is_read_back_with_its_gesture_and_value(action):
    read = Action.parse(action.canonical)
    assert (read.canonical, read.gesture, read.value) == (action.canonical, action.gesture, action.value)
    assert (read.onto is None) == (action.onto is None)


@pytest.mark.parametrize("name", ["button set a = b", "row list > drag x → y", "menu item File > Save"])
def test_names_of_format_1_stay_plain_clicks(name):
    action = Action.parse(f"App: {name}")
    assert (action.canonical, action.control) == (f"App: {name}", action)


def test_the_family_of_an_entry_is_any_entry_of_that_choice():
    action = Action("App", Role.CHOICE, "Folder", is_content=True, value="Taxes")
    assert action.family.canonical == "App: set choice Folder = *"


def test_clues_survive_json_and_what_is_malformed_is_left_out():
    clues = Clues(caption="Send?", position=2, twins=2, is_findable=False, onto=Clues(holder="Rows"))
    assert Clues.from_json(json.loads(json.dumps(clues.to_json()))) == clues
    assert Clues.from_json({"caption": 3, "position": True, "row": "Ann", "other": "", "onto": []}) == Clues(row="Ann")


def test_examples_share_the_clues_that_most_of_them_have():
    examples = [Clues(row=name, caption="Users", twins=4) for name in ("Ann", "Bob")] + [Clues(row="Eve", twins=4)]
    assert Clues.shared(examples) == Clues(caption="Users", twins=4)
