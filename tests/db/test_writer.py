import threading

import pytest

from db import writer as writer_module
from db.errors import StoreError
from db.keys import ActionKey, is_token
from db.queries import activity
from db.queries.goals import list_goals, rename_goal
from db.queries.hints import read_feedback, read_hints
from db.queries.people import set_consent, set_profile
from db.queries.sequences import read_families, read_sequences
from db.writer import NewEvent, Writer
from tests.db.helpers import NOON, ROWS, click, files_holding, learned, record, teach, wait_until


def test_tokens_depend_on_the_key_and_map_to_themselves():
    key = ActionKey()
    token = key.token("Mail: button Send")
    assert is_token(token) and key.token(token) == token == ActionKey(key.secret).token("Mail: button Send")
    assert token not in (ActionKey().token("Mail: button Send"), key.token("Mail: button Save"))


def test_events_are_stored_without_being_asked(store):
    with Writer(store, "me") as writer:
        writer.add(click("a"))
        wait_until(lambda: learned(store) == [("me", None, ["a"])])


def test_content_is_unreadable_until_taught_and_then_matches_its_history(store):
    record(store, "me", ["open", "<Salary review>"])
    assert learned(store) == [("me", None, ["open", store.key.token("<Salary review>")])]
    assert files_holding(store, "Salary") == files_holding(store, ROWS) == []
    record(store, "me", ["<Salary review>", "send"], goal="Reply")
    assert learned(store) == [("me", None, ["open", "<Salary review>"]), ("me", "Reply", ["<Salary review>", "send"])]
    assert read_families(store) == {"<Salary review>": ROWS}


def test_an_example_makes_only_its_own_names_readable(store):
    with Writer(store, "me") as writer:
        writer.add(click("<private>"))
        step = writer.add(click("send"))
        writer.episode("Reply", step, step, readable=["<private>"])
    assert files_holding(store, "private") == []


def test_gaps_cut_history_but_not_examples_and_non_actions_are_skipped(store):
    with Writer(store, "me") as writer:
        writer.add(click("a"))
        writer.add(NewEvent(NOON, "unknown", "Mail", "Mail: unknown"))
        writer.add(NewEvent(NOON, "page", "example.org", "page", numbers={"words": 3}))
        writer.add(click("b"))
        writer.gap("idle", NOON, NOON + 400)
        writer.add(click("c"))
        first = writer.add(click("d"))
        writer.gap("idle", NOON + 500, NOON + 900)
        writer.episode("Reply", first, writer.add(click("e")))
        writer.add(click("f"))
    assert learned(store) == [
        ("me", None, ["a", "b"]),
        ("me", None, ["c"]),
        ("me", "Reply", ["d", "e"]),
        ("me", None, ["f"]),
    ]


def test_what_may_not_be_learned_from_is_left_out(store):
    with Writer(store, "guided") as writer:
        teach(writer, "Reply", ["a"], trainable=False)
    record(store, "crashed", ["b"], source="study")
    record(store, "refused", ["c"], goal="Reply")
    set_consent(store, "refused", may_train=False, may_share=True)
    record(store, "private", ["d"], goal="Reply")
    set_consent(store, "private", may_train=True, may_share=False)
    assert learned(store) == [("private", "Reply", ["d"])]
    assert read_sequences(store, shared_only=True) == []


def test_chosen_goals_come_without_history(store):
    with Writer(store, "me") as writer:
        writer.add(click("history"))
        teach(writer, "Reply", ["a", "b"])
        teach(writer, "Print", ["c"])
        teach(writer, "Reply", ["d"])
    assert [each.labels for each in read_sequences(store, goals=["Reply"])] == [["a", "b"], ["d"]]


def test_a_behaviour_is_no_goal(store):
    with Writer(store, "me") as writer:
        writer.episode("scanning", writer.add(click("a")), writer.add(click("b")), source="behaviour")
    assert list_goals(store) == [] and learned(store) == [("me", None, ["a", "b"])]
    assert activity.read_behaviour_stretches(store) == [("scanning", "me", writer.recording, 0, 1)]


def test_an_example_keeps_the_profile_as_it_was(store):
    set_profile(store, "me", {"experience": "new", "role": ""})
    record(store, "me", ["a"], goal="Reply")
    set_profile(store, "me", {"experience": "expert"})
    record(store, "me", ["b"])
    assert [each.profile for each in read_sequences(store)] == [{"experience": "new"}, {"experience": "expert"}]


def test_hints_and_manners_follow_a_renamed_goal(store):
    with Writer(store, "me") as writer:
        teach(writer, "Reply", ["a"])
        writer.hint_outcome(writer.hint(NOON, "Reply", "a", 0.9, "sure", shown=True), "followed")
        writer.hint(NOON + 1, "From a guide", "<their secret>", 0.8, "sure", shown=False)
        writer.manners("Reply", {"muted": True})
    rename_goal(store, "Reply", "Answer")
    assert [(hint.goal, hint.step_label, hint.outcome) for hint in read_hints(store)] == [
        ("Answer", "a", "followed"),
        ("From a guide", store.key.token("<their secret>"), None),
    ]
    assert read_feedback(store, "me") == {"Answer": {"muted": True}}
    assert list_goals(store) == [("Answer", 1)]


def test_a_burst_of_ten_thousand_from_four_threads_loses_none(store):
    with Writer(store, "me") as writer:
        threads = [
            threading.Thread(target=lambda name=name: [writer.add(click(name)) for _ in range(2500)]) for name in "abcd"
        ]
        for thread in threads:
            thread.start()
        for thread in threads:
            thread.join()
    ((_, _, labels),) = learned(store)
    assert sorted(labels) == sorted("abcd" * 2500)
    store.close()
    assert store.path.stat().st_size / 10_000 < 100


def test_a_clock_set_back_keeps_the_order(store):
    with Writer(store, "me") as writer:
        for name, at in (("a", NOON), ("b", NOON - 3600), ("c", NOON - 3599)):
            writer.add(click(name, at))
    assert learned(store) == [("me", None, ["a", "b", "c"])]
    assert [event.time for event in activity.read_events(store, start=0)] == [NOON, NOON - 3600, NOON - 3599]


def test_odd_input_does_not_hold_up_later_events(store):
    with Writer(store, "me") as writer:
        writer.add(click("half \ud83d pair"))
        writer.hint(NOON, "Reply", "a", float("nan"), "", shown=True)
        writer.add(click("b"))
        with pytest.raises(StoreError, match="needs a name"):
            writer.episode("  ", 0, 1)
    assert learned(store) == [("me", None, ["half ? pair", "b"])]


def test_events_past_the_waiting_limit_leave_a_gap(store, monkeypatch):
    monkeypatch.setattr(writer_module, "MAX_WAITING_EVENTS", 2)
    monkeypatch.setattr(writer_module, "BATCH_SECONDS", 600)
    with Writer(store, "me") as writer:
        for step, name in enumerate("abcd"):
            writer.add(click(name, NOON + step))
    assert learned(store) == [("me", None, ["a", "b"])]
    assert [gap[3:] for gap in activity.read_gaps(store)] == [("storage", NOON + 2, NOON + 3)]
