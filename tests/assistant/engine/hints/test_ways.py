"""The follower without a screen: where in which way a person is, judged by their actions alone."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from assistant.capture.actions import Action, Role
from assistant.engine.hints.follower import Follower
from assistant.engine.hints.library import Library
from assistant.engine.hints.step import Deed, Step, Way
from db.keys import ActionKey
from tests.trainer.simulated import ROUTES, planted
from trainer.fitting import fit


def button(letter):
    return Step(letter, Action("App", Role.BUTTON, letter))


def joining(examples, recent):
    """Each letter is a button."""
    paths = examples.split()
    ways = [Way(tuple(map(button, path)), paths.count(path) / len(paths)) for path in dict.fromkeys(paths)]
    return Follower.joining(ways, float, [Deed.of_step(button(letter)) for letter in recent])


def letters(steps):
    return "".join(step.token for step in steps)


def follow(follower):
    """The steps of someone who does only what is asked."""
    done = []
    while follower.cue:
        done.append(follower.cue.steps[0])
        follower.hear(Deed.of_step(done[-1]))
        assert len(done) < 200, "the hints loop"
    return done


@pytest.mark.parametrize(
    ("recent", "step"),
    [
        ("", "A"),
        ("xyz", "A"),
        ("xyAB", "C"),
        ("ABx", "C"),
        ("ABxyzwC", "D"),
        ("ABD", "E"),  # A step was skipped.
        ("ABCxAB", "C"),  # Begun again.
        ("ABCAD", "E"),  # The first button pressed by mistake.
        ("ABExC", "D"),  # Another dialog's OK.
        ("ABCDEAB", "C"),
        ("CD", "E"),
    ],
)
def test_the_place_in_the_way_is_found_among_other_actions(recent, step):
    cue = joining("ABCDE", recent).cue
    assert (letters(cue.steps), cue.done + cue.remaining) == (step, 5)


def test_it_is_finished_after_the_last_step_only():
    assert [joining("ABCB", "xABCB"[:length]).is_finished for length in range(6)] == [False] * 5 + [True]


def test_alternatives_are_offered_only_when_the_step_is_unsure():
    assert letters(joining("AXZ AYZ", "A").cue.steps) == "XY"
    assert letters(joining("AXZ AXZ AXZ AYZ", "A").cue.steps) == "X"
    assert letters(joining("AXZ AYZ", "AY").cue.steps) == "Z"


def test_a_quicker_way_is_mentioned_until_its_fork_is_passed():
    examples = "AMIOZ AMIOZ AMIOZ AkOZ"
    assert [letters(joining(examples, recent).cue.quicker) for recent in ("", "A", "AM")] == ["k", "k", ""]


def test_each_user_type_is_led_along_its_own_way_and_may_take_another():
    key = ActionKey()
    library = Library(key, [fit(planted(80))])

    def led(habit, done=()):
        deeds = [Deed(None, (key.token(label),)) for label in done]
        return [step.text for step in follow(Follower(library.ways("export", {"habit": habit}), float, deeds))]

    for habit, route in ROUTES["export"].items():
        assert led(habit) == route
    keys = ROUTES["export"]["keys"]
    assert led("mouse", keys[:1]) == keys[1:]


@given(st.lists(st.text("abcde", min_size=1, max_size=9), min_size=1, max_size=5), st.text("abcdex", max_size=30))
def test_doing_what_is_asked_always_finishes_some_way(examples, recent):
    rest = letters(follow(joining(" ".join(examples), recent)))
    assert any(example.endswith(rest) for example in examples)
    assert letters(follow(joining(" ".join(examples), ""))) in examples
