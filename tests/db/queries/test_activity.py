import time

import pytest

from db.deletion.forgetting import forget
from db.exporting import export_store
from db.queries import activity
from db.queries.sequences import read_sequences
from db.tabular.tables import read_table
from db.writer import NewEvent, Writer
from tests.db.helpers import NOON, click, record, teach


@pytest.mark.parametrize("limit", [1, 2, 3, 50])
def test_pages_give_every_event_and_gap_once_newest_first(store, limit):
    with Writer(store, "me") as writer:
        writer.add(click("a"))
        writer.add(click("b"))
        writer.gap("idle", NOON, NOON + 400)
        teach(writer, "Reply", ["c", "d"], at=NOON + 401)
        writer.add(click("e", NOON + 500))
    pages = [activity.timeline(store, limit=limit)]
    while pages[-1].older:
        pages.append(activity.timeline(store, pages[-1].older, limit))
    entries = [entry for page in pages for entry in page.entries]
    shown = [each.reason if isinstance(each, activity.StoredGap) else (each.label, each.goal) for each in entries]
    assert shown == [("e", None), ("d", "Reply"), ("c", "Reply"), "idle", ("b", None), ("a", None)]


def test_events_are_chosen_by_time_and_person(store):
    record(store, "ann", list("abcd"))
    record(store, "bob", list("wxyz"))
    assert [event.label for event in activity.read_events(store, NOON + 1, NOON + 3)] == list("bcxy")
    assert [event.label for event in activity.read_events(store, person="bob")] == list("wxyz")


@pytest.mark.skipif(not hasattr(time, "tzset"), reason="the zone cannot be set here")
def test_an_event_keeps_its_offset_and_numbers(store, monkeypatch):
    with monkeypatch.context() as patch:
        patch.setenv("TZ", "IST-5:30")
        time.tzset()
        with Writer(store, "me") as writer:
            writer.add(NewEvent(NOON, "scroll", "example.org", "scroll", numbers={"steps": 3, "share": 0.25}))
    time.tzset()
    (event,) = activity.read_events(store)
    assert (event.time, event.utc_offset, event.numbers) == (NOON, 330, {"steps": 3, "share": 0.25})
    assert activity.list_apps(store) == ["example.org"]


def test_hints_are_on_the_timeline_and_in_the_export_until_their_person_is_forgotten(store, tmp_path):
    with Writer(store, "me") as writer:
        writer.add(click("File"))
        writer.hint_outcome(writer.hint(NOON + 1, "=Send", "Send", 0.8, "learning", True), "followed")
        writer.add(click("Send", NOON + 2))
    first = activity.timeline(store, limit=1)
    entries = first.entries + activity.timeline(store, first.older, 1).entries
    assert [getattr(entry, "outcome", None) for entry in entries] == [None, "followed", None]
    export_store(store, tmp_path / "out")
    table = read_table(tmp_path / "out" / "hints.csv", required=("user", "goal", "step", "time", "outcome"))
    said = [table.columns[name] for name in ("user", "goal", "step", "time", "outcome")]
    assert said == [["me"], ["=Send"], ["Send"], ["2023-11-14T22:13:21+00:00"], ["followed"]]
    forget(store, "me")
    export_store(store, tmp_path / "out")
    assert "Send" not in (tmp_path / "out" / "hints.csv").read_text()


@pytest.mark.parametrize("most", [0, 1, 3, 6, 7, 99])
def test_bounded_history_is_the_latest_and_every_example_stays_whole(store, most):
    record(store, "zoe", ["old 1", "old 2"])
    with Writer(store, "ann") as writer:
        for stretch in "abc":
            teach(writer, "Send", ["one", "two", "three"])
            writer.add(click(f"{stretch} 1"))
            writer.add(click(f"{stretch} 2"))
    found = read_sequences(store, most_history=most)
    history = {label for each in found if each.goal is None for label in each.labels}
    latest_first = ["c 2", "c 1", "b 2", "b 1", "a 2", "a 1", "old 2", "old 1"]
    assert history == set(latest_first[: len(history)]) and len(history) >= min(most, 8)
    assert len(history) == min(most, 8) or 0 < most < 6
    assert [each.labels for each in found if each.goal] == [["one", "two", "three"]] * 3
