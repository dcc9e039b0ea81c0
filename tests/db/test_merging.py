import uuid
from itertools import permutations

import pytest
from sqlalchemy import insert, select, update

from db import merging
from db.deletion import events
from db.deletion.forgetting import forget
from db.errors import StoreError
from db.importing import import_file
from db.keys import ActionKey
from db.merging import merge_stores
from db.queries import activity, goals, people
from db.queries.hints import read_feedback, read_hints
from db.queries.sequences import read_families, read_sequences
from db.schema import arrivals
from db.writer import Writer
from tests.db.helpers import NOON, ROWS, click, files_holding, learned, record, teach

HEADER = "episode,user,goal,action\n"


def contents(store):
    sequences = sorted((s.person, s.goal or "", s.labels, sorted(s.profile.items())) for s in read_sequences(store))
    return sequences, people.list_people(store), sorted(read_hints(store)), sorted(activity.read_gaps(store))


def test_the_result_is_the_same_in_any_order_at_once_or_twice(new_store, file):
    key = ActionKey()
    sources = a, b, c = [new_store(name, key) for name in "abc"]
    for number, source in enumerate(sources):
        people.set_profile(source, "me", {"desk": str(number)})
        with Writer(source, "me") as writer:
            writer.add(click("<row>"))
            writer.gap("idle", NOON, NOON + 400)
            teach(writer, "Reply", ["a", f"b{number}"])
            writer.hint(NOON, "Reply", "a", 0.9, "sure", True)
    import_file(a, file(f"{HEADER}1,u,g,x\n2,u,g,y\n"), file("user,age\nu,30\n", "users.csv"))
    import_file(b, file(f"{HEADER}2,u,g,y\n3,u,g,z\n4,gone,g,x\n"), file("user,age,role\nu,31,clerk\n", "users.csv"))
    import_file(c, file(f"{HEADER}5,gone,g,x\n"))
    forget(c, "gone")

    together = new_store("together", key)
    result = merge_stores(together, [source.path for source in sources])
    assert (result.people, result.episodes, result.events) == (4, 6, 12)
    assert 'different people have the code "me"' in str(result) and 'the age "30" and "31"' in str(result)
    assert people.profile_of(together, "u") == {"age": "31", "role": "clerk"}
    expected = contents(together)
    for number, order in enumerate(permutations(sources)):
        target = new_store(f"order{number}", key)
        for source in order:
            merge_stores(target, [source.path], may_remove=True)
        assert contents(target) == expected
    again = merge_stores(together, [target.path, a.path])
    assert (again.people, again.episodes, again.events) == (0, 0, 0) and contents(together) == expected


def test_an_attribute_is_one_in_any_letter_case(store, new_store):
    people.set_profile(store, "ann", {"age": "30"})
    people.set_profile(other := new_store("other"), "bob", {"Age": "40"})
    merge_stores(store, [other.path])
    assert people.list_attributes(store) == {"age": ()} and people.profile_of(store, "bob") == {"age": "40"}


def test_our_own_person_keeps_their_code(store, new_store):
    record(store, "me", ["mine"])
    record(other := new_store("other"), "me", ["theirs"])
    merge_stores(store, [other.path])
    assert [(person[:3], labels) for person, _, labels in learned(store)] == [("me", ["mine"]), ("me~", ["theirs"])]


def test_a_recording_that_has_grown_adds_only_its_end(store, new_store):
    other = new_store("other")
    with Writer(other, "ann") as writer:
        first = writer.add(click("<row>"))
        hint = writer.hint(NOON, "Reply", "b", 0.9, "sure", True)
        writer.flush()
        merge_stores(store, [other.path], adopt_key=True)
        writer.episode("Reply", first, writer.add(click("b")), readable=["<row>"])
        writer.hint_outcome(hint, "followed")
    assert merge_stores(store, [other.path]).events == 1
    assert learned(store) == [("ann", "Reply", ["<row>", "b"])]
    assert [(hint.step_label, hint.outcome) for hint in read_hints(store)] == [("b", "followed")]


def test_readable_names_are_rekeyed_and_unreadable_ones_are_reported(store, new_store):
    other = new_store("other")
    record(store, "ann", ["<taught there>"])
    record(other, "bob", ["<taught there>"], goal="Reply")
    record(other, "bob", ["<private>"])
    result = merge_stores(store, [other.path])
    labels = [labels for _, _, labels in learned(store)]
    assert labels == [["<taught there>"], ["<taught there>"], [other.key.token("<private>")]]
    assert read_families(store) == {"<taught there>": ROWS, other.key.token("<private>"): ROWS}
    assert result.unmatched_actions == 1 and "will not match" in str(result)


def test_what_was_deleted_here_does_not_come_back(store, new_store):
    other = new_store("other")
    example = record(other, "ann", ["<Salary review>"], goal="Reply")
    record(other, "ann", ["a", "Overdraft"], at=NOON + 10)
    merge_stores(store, [other.path])
    goals.delete_example(store, example)
    events.delete_events(store, NOON + 11)
    merge_stores(store, [other.path])
    assert learned(store) == [("ann", None, ["a"])]
    assert files_holding(store, "Salary") == files_holding(store, "Overdraft") == []


def test_newer_edits_the_stricter_consent_and_withdrawals_travel(store, new_store):
    other = new_store("other")
    record(other, "ann", ["a"], goal="Reply")
    record(other, "bob-17", ["b"])
    arrival = {"id": uuid.uuid4(), "updated_at": 1, "study": "first", "consented": True}
    with other.writing() as connection:
        connection.execute(insert(arrivals), arrival)
    assert merge_stores(store, [other.path]).study_records == 1
    goals.rename_goal(other, "Reply", "Answer")
    goals.set_wording(other, "Answer", "a", "Press it")
    people.set_consent(other, "ann", may_train=True, may_share=False)
    forget(other, "bob-17")
    with other.writing() as connection:
        connection.execute(update(arrivals).values(study="second", updated_at=2))

    result = merge_stores(store, [other.path], may_remove=True)

    assert learned(store) == [("ann", "Answer", ["a"])] and people.refusals(store).sharing == {"ann"}
    assert goals.read_wordings(store) == {"Answer": {"a": "Press it"}}
    assert (result.updated, result.removed, len(result.conflicts)) == (2, ["bob-17"], 3)
    assert files_holding(store, "bob-17") == []
    with store.reading() as connection:
        assert connection.scalar(select(arrivals.c.study)) == "second"


def test_a_table_without_a_rule_of_its_own_merges_by_goal_name(store, new_store):
    record(store, "me", ["a"], goal="Print")
    with Writer(other := new_store("other"), "ann") as writer:
        writer.manners("Reply", {"muted": True})
    merge_stores(store, [other.path])
    assert read_feedback(store, "ann") == {"Reply": {"muted": True}}


def test_a_preview_a_bad_file_and_a_failure_add_nothing(store, new_store, file, monkeypatch):
    record(other := new_store("other"), "ann", ["a"], goal="Reply")
    other.close()
    before = other.path.read_bytes()
    assert str(merge_stores(store, [other.path], preview=True)) == "Preview: would add 1 person, 1 episode, 1 event."
    for bad, problem in (
        (file(HEADER * 99), "not a Foretask store"),
        (file("", "0.db"), "damaged"),
        (store.path, "into"),
    ):
        with pytest.raises(StoreError, match=problem):
            merge_stores(store, [other.path, bad])
    monkeypatch.setattr(merging, "merge_records", lambda *_: 1 / 0)
    with pytest.raises(ZeroDivisionError):
        merge_stores(store, [other.path])
    assert contents(store) == ([], [], [], []) and activity.list_apps(store) == goals.list_goals(store) == []
    assert other.path.read_bytes() == before
