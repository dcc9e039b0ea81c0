import random
from functools import cache

import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests.trainer.simulated import ROUTES, planted
from tests.trainer.streams.simulated import make_tasks, with_slips
from trainer.fitting import fit
from trainer.runtime.episodes import Episode
from trainer.runtime.stream.route import advise
from trainer.streams.routes import find_routes


@cache
def taught(*examples):
    """Each letter is an action."""
    return fit([Episode("me", "goal", list(example)) for example in examples])


def advice(examples, recent):
    return advise(taught(*examples.split()), "goal", {}, list(recent))


def follow(model, goal, recent=(), profile=None):
    """The steps of someone who does only what is advised."""
    done = []
    while not (latest := advise(model, goal, profile or {}, [*recent, *done][-60:])).finished:
        done.append(latest.steps[0].action)
        assert len(done) < 200, "the advice loops"
    return done


@pytest.mark.parametrize(
    ("examples", "route"),
    [
        ("AxBCD ABCD ABCD", "ABCD"),
        ("AxBCD AByCD ABCDz", "ABCD"),  # Every example has a slip of its own.
        ("ABCBCD ABCD", "ABCD"),
        ("AxABC AyABC ABC xABC", "ABC"),
        ("ABCD ABCD ABx", "ABCD"),  # A failed attempt is shorter, but it is no way to the goal.
        ("ABCD ABCD AB", "ABCD"),
        ("FbFi FbFi FbFi", "FbFi"),  # The same menu twice is no loop.
        ("ANNNZ ANNNZ ANNZ", "ANNNZ"),
        ("ABCD ABCD ABD", "ABCD"),  # One example forgot a step.
        ("A", "A"),
    ],
)
def test_following_the_advice_takes_the_clean_route(examples, route):
    assert "".join(follow(taught(*examples.split()), "goal")) == route


def test_a_rarer_way_keeps_the_steps_that_it_needs():
    assert [route.actions for route in find_routes(["12", "12", "FbFi"])] == [("1", "2"), tuple("FbFi")]


@pytest.mark.parametrize(
    ("recent", "step", "done", "on_path"),
    [
        ("", "A", 0, True),
        ("xyz", "A", 0, False),
        ("xyAB", "C", 2, True),
        ("ABx", "C", 2, False),
        ("ABxyzwC", "D", 3, True),
        ("ABD", "E", 4, True),  # A step was skipped.
        ("ABCxAB", "C", 2, True),  # Begun again.
        ("ABCAD", "E", 4, True),  # The first menu opened by mistake.
        ("ABExC", "D", 3, True),  # Another dialog's OK.
        ("ABCDEAB", "C", 2, True),
        ("CD", "E", 4, True),
    ],
)
def test_the_place_in_the_route_is_found_among_other_actions(recent, step, done, on_path):
    given_advice = advice("ABCDE ABCDE ABCDE", recent)
    assert (given_advice.steps[0].action, given_advice.done, given_advice.on_path) == (step, done, on_path)
    assert given_advice.remaining == 5 - done


def test_it_is_finished_after_the_last_step_only():
    assert [advice("ABCB", "xABCBx"[:length]).finished for length in range(7)] == [False] * 5 + [True, False]
    assert advice("ABCB", "ABCB").steps == ()


def test_alternatives_are_offered_only_when_the_step_is_unsure():
    assert advice("AXZ AYZ AXZ AYZ", "A").steps == (("X", 0.5), ("Y", 0.5))
    assert advice("AXZ AXZ AXZ AYZ", "A").steps == (("X", pytest.approx(0.75, abs=0.05)),)
    assert advice("AXZ AYZ AXZ AYZ", "AY").steps == (("Z", 1.0),)


def test_a_shortcut_is_mentioned_until_its_fork_is_passed():
    examples = "AMIOZ AMIOZ AMIOZ AkOZ"
    assert [advice(examples, recent).shorter for recent in ("", "A", "AM")] == [("k",), ("k",), ()]


def test_each_user_type_is_advised_its_own_route_and_may_take_another():
    model = fit(planted(80))
    for habit, route in ROUTES["export"].items():
        assert follow(model, "export", profile={"habit": habit}) == route
    keys = ROUTES["export"]["keys"]
    assert advise(model, "export", {"habit": "mouse"}, []).shorter == tuple(keys)
    assert follow(model, "export", keys[:1], {"habit": "mouse"}) == keys[1:]


def test_a_route_longer_than_the_memory_is_finished():
    steps = [f"field {number // 2} {number % 2}" for number in range(90)]
    assert follow(fit([Episode("me", "form", steps)]), "form") == steps


@given(st.lists(st.text("abcde", min_size=1, max_size=9), min_size=1, max_size=5), st.text("abcdex", max_size=30))
def test_advice_always_finishes_where_some_example_did_by_moves_that_some_example_made(examples, recent):
    model = taught(*examples)
    assert len(follow(model, "goal", recent)) <= max(map(len, examples))
    route = "^" + "".join(follow(model, "goal")) + "$"
    assert all(any(route[at : at + 2] in f"^{example}$" for example in examples) for at in range(len(route) - 1))


@given(st.integers(0, 10**6))
def test_slips_in_one_example_of_three_are_never_advised(seed):
    actions = make_tasks(1, seed)["task 0"]
    routes = find_routes([with_slips(actions, random.Random(seed), 0.4), actions, actions])
    assert [list(route.actions) for route in routes] == [actions]
