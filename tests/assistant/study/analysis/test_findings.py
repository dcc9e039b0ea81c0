"""Findings, against simulated studies whose problems are known."""

import random

import pytest
from hypothesis import given
from hypothesis import strategies as st

from assistant.study.analysis.findings import findings
from assistant.study.analysis.paths import is_retreat
from assistant.study.analysis.results import Results
from assistant.study.analysis.visits import Trouble, visits
from assistant.study.report import findings as section
from assistant.study.report import paths
from tests.assistant.study.analysis.planted import BACK, KEY, SHORTCUT, TRAP, WAYS, attempt, person, simulated_results
from tests.assistant.study.pages import ReportPage
from trainer.report.page import Report, Section

WAY = A, B, C, D, E = WAYS["Task A"]
SEEDS = range(30)


def results_of(*attempts):
    return Results(list(dict.fromkeys(each.member for each in attempts)), attempts, KEY)


def claimed(results):
    return [each for each in findings(results, visits(results)) if each.is_claimed]


def troubles(steps, succeeded=True, way=WAY):
    found = visits(results_of(attempt(person(0), "Task A", steps, succeeded, way)))
    return [
        (it.place.after, kind, it.instead or it.repeated)
        for it in found
        for kind, occurred in it.troubles.items()
        if occurred
    ]


def text_of(blocks):
    return " ".join(ReportPage(Report("", "", [Section("Section", blocks)]).html()).text["Section"].split())


@pytest.mark.parametrize("is_way_given", [True, False])
def test_three_planted_problems_rank_first(is_way_given):
    studies = (simulated_results(seed, 30, True, is_way_given) for seed in SEEDS)
    hits = [{it.place.after: it.troubles[0] for it in claimed(results)[:3]} == planted for results, planted in studies]
    assert sum(hits) >= len(SEEDS) - 1


@pytest.mark.parametrize("options", [{"people": 30}, {"people": 12, "slip": 0.15}, {"people": 4, "repeats": 8}])
def test_nothing_is_claimed_when_nothing_is_planted(options):
    assert not [seed for seed in SEEDS if claimed(simulated_results(seed, is_planted=False, **options)[0])]


@pytest.mark.parametrize(
    ("steps", "succeeded", "expected"),
    [
        ([A, B, SHORTCUT, E], True, []),
        ([SHORTCUT], True, []),
        ([A, B, B, C, D, E], True, []),
        ([A, TRAP, BACK, B, C, D, E], True, [(A, Trouble.WRONG_TURN, TRAP)]),
        ([A, B, TRAP, BACK, SHORTCUT, E], True, [(B, Trouble.WRONG_TURN, TRAP)]),
        ([A, B, BACK, A, B, C, D, E], True, [(B, Trouble.BACKED_OUT, BACK)]),
        ([A, B, C, A, B, C, D, E], True, [(C, Trouble.BACKED_OUT, A)]),
        ([A, B, C, D, E, E, E], True, [(E, Trouble.REPEATED, E)]),
        ([A, TRAP, TRAP, TRAP, B, C, D, E], True, [(A, Trouble.REPEATED, TRAP)]),
        ([A, B, (C, 9), D, E], True, [(B, Trouble.HESITATED, "")]),
        ([A, B], False, [(B, Trouble.STOPPED, "")]),
        ([A, B, D, E], False, [(B, Trouble.WRONG_TURN, D), (E, Trouble.STOPPED, "")]),
        ([], False, [("", Trouble.STOPPED, "")]),
    ],
)
def test_each_kind_of_trouble_is_put_where_it_happened(steps, succeeded, expected):
    assert troubles(steps, succeeded) == expected


def test_a_path_that_leaves_out_typing_and_a_menu_blames_nobody_for_them():
    way = [A, "App: menu item File > Save"]
    steps = [A, "App: field Name", "App: typing in Name", "App: menu File", way[1]]
    assert troubles(steps, way=way) == []
    assert troubles([A, "App: menu Edit", *steps[1:]], way=way) == [(A, Trouble.WRONG_TURN, "App: menu Edit")]


def test_a_menu_is_no_loss_where_the_way_is_its_shortcut():
    assert troubles([A, B, C, E], way=[A, SHORTCUT, E]) == []


@given(st.lists(st.sampled_from([*WAY, TRAP, BACK]), max_size=12), st.booleans(), st.sampled_from([(), WAY]))
def test_no_attempt_loses_more_than_it_spent(steps, succeeded, way):
    found = visits(results_of(attempt(person(0), "Task A", steps, succeeded, way)))
    assert 0 <= sum(each.steps_lost for each in found) <= len(steps)
    assert sum(each.seconds_lost for each in found if each.seconds_lost > 0) <= len(steps)


def test_a_finding_says_how_many_what_it_cost_what_they_did_and_who():
    detour = [A, B, (TRAP, 2), (BACK, 2), C, D, E]
    attempts = [attempt(person(n, age=str(20 + n)), "Task A", detour if n >= 20 else WAY) for n in range(30)]
    text = text_of(section.ranked(results_of(*attempts)))
    assert "1. Task A: people went wrong after “button Step A1”" in text
    assert "People affected10of 30: 33% (19% to 51%)" in text and "time lost4 s" in text
    assert "Instead they chose “button Trap” (10)" in text
    assert "age is 40 to 49: 10 of 10, against 0 of 20 others" in text


def test_a_detour_that_most_people_take_is_not_mistaken_for_the_way():
    attempts = [attempt(person(n), "Task A", WAY if n < 3 else [A, TRAP, B, C, D, E]) for n in range(20)]
    (finding,) = claimed(results_of(*attempts))
    assert (finding.place.after, finding.count) == (A, (17, 20))


def test_one_recording_that_lacks_a_step_does_not_put_everyone_else_in_the_wrong():
    attempts = [attempt(person(n), "Task A", WAY if n else [A, C, D, E]) for n in range(8)]
    assert not claimed(results_of(*attempts))


def test_an_open_ended_task_has_no_way_and_so_no_wrong_turn():
    chance = random.Random(0)
    scripts = [[*chance.choices([A, B, C, D], k=chance.randint(2, 12)), E] for _ in range(200)]
    results = results_of(*(attempt(person(n), "Task A", steps) for n, steps in enumerate(scripts)))
    assert not results.routes["Task A", "all"].ways
    assert not [each for each in claimed(results) if Trouble.WRONG_TURN in each.troubles]


def test_two_designs_keep_their_own_ways_and_problems():
    other = WAYS["Task B"][:3]
    scripts = {"old": [WAY] * 12, "new": [other] * 4 + [[other[0], TRAP, *other[1:]]] * 8}
    attempts = [
        attempt(person(f"{name}{n}"), "Task", steps, condition=name)
        for name, own in scripts.items()
        for n, steps in enumerate(own)
    ]
    (finding,) = claimed(results_of(*attempts))
    assert (finding.place.after, finding.count_in("new"), finding.count_in("old")) == (other[0], (8, 12), (0, 0))


def test_a_shortcut_is_drawn_as_an_equal_way_and_is_not_lost():
    scripts = [WAY] * 4 + [[A, B, SHORTCUT, E]] * 3
    results = results_of(*(attempt(person(n), "Task A", steps, way=WAY) for n, steps in enumerate(scripts)))
    text = text_of(paths.by_task(results))
    assert "4 of 7 kept to it throughout, and 3 took an equal way." in text and "largest loss" not in text
    assert set(map(results.lostness, results.attempts)) == {0}


def test_only_a_whole_name_is_a_retreat():
    assert all(map(is_retreat, ["[back]", "Cancel", "Writer: button Find > Cancel", "Writer: shortcut Ctrl+Z"]))
    assert not any(map(is_retreat, ["Writer: menu item Arrange > Send to Back", "Feedback", "Work from home"]))
