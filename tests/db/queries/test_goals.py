import pytest

from db.errors import StoreError
from db.queries import goals
from db.queries.hints import read_feedback
from db.writer import Writer
from tests.db.helpers import NOON, ROWS, learned, record


def test_examples_are_listed_latest_first_with_their_steps(store):
    older = record(store, "ann", ["a", "<row>"], goal="Reply")
    newer = record(store, "bob", ["c"], goal="Reply", at=NOON + 60)
    assert goals.list_goals(store) == [("Reply", 2)]
    found = [(each.id, each.person, each.time, each.steps) for each in goals.list_examples(store, "Reply")]
    assert found == [(newer, "bob", NOON + 60, 1), (older, "ann", NOON, 2)]
    assert goals.example_steps(store, older) == [(0, "a", "Mail", None), (1, "<row>", "Mail", ROWS)]


def test_merging_goals_moves_examples_wordings_and_manners(store):
    record(store, "me", ["a"], goal="Reply")
    record(store, "me", ["a", "b"], goal="Answer")
    for goal, label, text in (("Reply", "a", "kept"), ("Answer", "a", "lost"), ("Answer", "b", "moved")):
        goals.set_wording(store, goal, label, text)
    with Writer(store, "me") as writer:
        writer.manners("Answer", {"muted": True})
    with pytest.raises(StoreError, match="Merge the two"):
        goals.rename_goal(store, "Answer", "Reply")
    goals.merge_goals(store, "Answer", into="Reply")
    assert goals.list_goals(store) == [("Reply", 2)]
    assert goals.read_wordings(store) == {"Reply": {"a": "kept", "b": "moved"}}
    assert read_feedback(store, "me") == {"Reply": {"muted": True}}


def test_a_stretch_of_history_becomes_an_example_but_stays_unreadable(store):
    recording = record(store, "me", ["a", "<row>", "c", "d"])
    goals.add_example(store, "Reply", recording, 1, 2)
    assert learned(store) == [
        ("me", None, ["a"]),
        ("me", "Reply", [store.key.token("<row>"), "c"]),
        ("me", None, ["d"]),
    ]


def test_examples_are_added_all_or_none(store):
    recording = record(store, "me", list("abcd"))
    with pytest.raises(StoreError, match='already an example of "Reply"'):
        goals.add_examples(store, "Reply", [(recording, 0, 1), (recording, 1, 3)])
    with pytest.raises(StoreError, match="no actions"):
        goals.add_example(store, "Reply", recording, 7, 9)
    assert goals.list_goals(store) == []


def test_an_example_can_only_be_shortened(store):
    example = record(store, "me", list("abcd"), goal="Reply")
    for first, last in ((0, 4), (2, 1)):
        with pytest.raises(StoreError, match="only be shortened"):
            goals.trim_example(store, example, first, last)
    goals.trim_example(store, example, 1, 2)
    assert learned(store) == [("me", "Reply", ["b", "c"])]
