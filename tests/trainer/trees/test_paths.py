import random

import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests.trainer.streams.simulated import make_tasks, with_slips
from trainer.trees.paths import usual_paths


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
def test_the_commonest_route_is_the_clean_one(examples, route):
    assert "".join(usual_paths(examples.split())[0].actions) == route


def test_a_rarer_way_keeps_the_steps_that_it_needs():
    assert [route.actions for route in usual_paths(["12", "12", "FbFi"])] == [("1", "2"), tuple("FbFi")]


@given(st.lists(st.text("abcde", min_size=1, max_size=9), min_size=1, max_size=5))
def test_a_route_ends_where_some_example_did_by_moves_that_some_example_made(examples):
    route = "^" + "".join(usual_paths(examples)[0].actions) + "$"
    assert all(any(route[at : at + 2] in f"^{example}$" for example in examples) for at in range(len(route) - 1))


@given(st.integers(0, 10**6))
def test_slips_in_one_example_of_three_are_never_advised(seed):
    actions = make_tasks(1, seed)["task 0"]
    routes = usual_paths([with_slips(actions, random.Random(seed), 0.4), actions, actions])
    assert [list(route.actions) for route in routes] == [actions]
