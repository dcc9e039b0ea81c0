import time

from assistant.capture.events import Gap, GapReason, Health
from assistant.engine.behaviour.band import BehaviourStretch
from db.queries.activity import read_events
from db.queries.goals import example_steps, list_examples, list_goals
from tests.assistant.engine.traces import UNRELATED, event
from tests.assistant.ui.views.samples import record
from trainer.runtime.episodes import Episode


def shown(person):
    return person.rows("Timeline", 2)


def stored(person):
    return [event.label for event in read_events(person.assistant.store)]


def test_the_timeline_is_live_keeps_the_selection_and_shows_content_as_stored(person):
    person.go("activity")
    person.select("Timeline", 0)
    person.assistant.capture.report(Gap(GapReason.SLEEP, time.time() - 600, time.time() - 1))
    person.do("Writer: row Recent > Divorce papers", "Writer: menu item File > Save")
    person.wait_until(lambda: shown(person)[0] == "Menu item “Save” in File")
    assert shown(person)[1].startswith("A scrambled name")
    assert shown(person)[2] == "— Nothing for 10 minutes: the computer slept"
    assert [item.text(2) for item in person.find("Timeline").selectedItems()] == ["Button “Reload”"]


def test_scrolling_reaches_every_event_once(person):
    names = [f"Writer: button Old {number}" for number in range(250)]
    record(person.assistant.store, [Episode("me", None, names)], time.time() - 3 * 86400)
    person.go("activity")
    assert len(shown(person)) == 100
    for _ in range(3):
        person.find("Timeline").scrollToBottom()
        person.settle()
    assert shown(person)[-250:] == [f"Button “Old {number}”" for number in reversed(range(250))]
    assert len(shown(person)) == len(stored(person))
    person.press("Go to a day…")
    person.press("Go")
    assert person.find("Back to now").isEnabled()
    assert not any(when.startswith("Today") for when in person.rows("Timeline"))


def make_an_example(person, task):
    person.go("activity")
    person.select("Timeline", 1, 3)
    person.press("Make an example…")
    person.type("Which task is this?", task)
    person.press("Make an example")


def test_a_selected_stretch_becomes_an_example(person):
    make_an_example(person, "Tools")
    (example,) = list_examples(person.assistant.store, "Tools")
    assert [step.label for step in example_steps(person.assistant.store, example.id)] == UNRELATED[-3:]
    assert person.rows("Timeline", 3)[:5] == ["", "Tools", "Tools", "Tools", ""]
    assert "Tools" in person.assistant.library.goals


def test_deleting_takes_what_was_chosen_and_no_more(person):
    before = stored(person)
    person.do("Writer: button Just now")
    person.go("activity")
    person.press("Delete activity…")
    person.press("Delete")
    assert stored(person) == before
    person.press("Delete activity…")
    person.choose("Time", "All time")
    person.choose("Application or site", "Chromium")
    person.press("Delete")
    assert stored(person) == before[:-1]
    person.select("Timeline", 1, 2)
    person.press("Delete selected…")
    person.press("Delete")
    assert stored(person) == [*before[:-4], before[-2]]
    assert len(shown(person)) == len(before) - 3


def test_capture_health_and_the_behaviour_band_are_shown(person, monkeypatch):
    stretches = [BehaviourStretch(time.time() - 900, time.time() - 300, "searching", 0.9)]
    monkeypatch.setattr("assistant.ui.views.activity.view.behaviour_band", lambda *_: stretches)
    person.assistant.capture.report(Health(True, "Restart Writer.", dropped_events=3))
    person.go("activity")
    assert "3 events could not be recorded" in person.text
    assert "Restart Writer." in person.text
    person.window.grab()
    assert person.find("Behaviour").accessibleDescription() == "searching 10 minutes"


def test_a_known_task_is_recognised_however_its_name_is_typed(person):
    make_an_example(person, "export")
    assert dict(list_goals(person.assistant.store)) == {"Export": 4, "Table": 2}


def test_deleting_says_so_when_it_takes_more_than_the_selection(person):
    now = time.time()
    for name in UNRELATED[:3]:
        person.assistant.capture.report(event(name, now))
    person.settle()
    person.go("activity")
    person.select("Timeline", 1)
    person.press("Delete selected…")
    assert "Delete 3 events?" in person.text
    assert "same moment" in person.text


def test_in_the_smallest_window_what_was_stored_can_be_read_and_every_view_is_listed(person):
    record(person.assistant.store, [Episode("guest", None, UNRELATED)])
    person.go("activity")
    person.window.resize(1, 1)
    person.settle()
    rows = person.find("Timeline")
    assert rows.columnWidth(2) > rows.fontMetrics().horizontalAdvance("Menu item “Export as PDF”")
    assert not person.find("Views").verticalScrollBar().maximum()
