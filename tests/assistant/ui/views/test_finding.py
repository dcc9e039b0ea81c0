"""From “How do I…?” to the end of the walk-through."""

import pytest
from PySide6.QtCore import Qt
from PySide6.QtGui import QDesktopServices
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QPushButton

from assistant.capture.events import Location, Rect, Sight
from assistant.engine.hints.step import Illustration
from assistant.engine.procedures.editing import Review
from assistant.ui.overlay.finder import Finder
from assistant.ui.overlay.walkthrough import WalkthroughWindow
from assistant.ui.tray import Tray
from assistant.ui.widgets.picture import PictureView
from tests.assistant.engine.procedures.authoring import CONTROL, png
from tests.assistant.engine.traces import EXPORT
from tests.assistant.ui.views.test_access import check_screen


def walking(person_at, start):
    walker = person_at(WalkthroughWindow)
    review = Review.open(walker.assistant.store, "Export", "me")
    review.describe(start=start)
    review.change(2, note="For <i>screen readers</i>", warning="Makes the file larger")
    review.set_picture(2, Illustration(png(), CONTROL))
    review.approval().change(walker.assistant.store)
    walker.assistant.reload()
    walker.settle()
    walker.assistant.guidance.walk_through("Export")
    walker.settle()
    return walker


@pytest.fixture
def walker(person_at):
    return walking(person_at, "")


def show_screen(walker, location):
    walker.assistant.capture.locate = lambda action, clues, answer: answer(
        location if action.canonical == EXPORT[2] else Location()
    )
    walker.assistant.guidance.go_to_step(2)
    walker.assistant.guidance.look()
    walker.settle()


def test_a_misspelt_query_and_enter_start_the_walk_through(person_at):
    seeker = person_at(Finder)
    check_screen(seeker)
    assert seeker.rows("Matching tasks") == ["Export", "Table"]
    field = seeker.find("How do I…?")
    QTest.keyClicks(field, "zebra")
    QTest.keyClick(field, Qt.Key.Key_Return)
    assert ("No task has such words" in seeker.text, seeker.assistant.guidance.walkthrough) == (True, None)
    seeker.type("How do I…?", "tabel insrt")
    QTest.keyClick(field, Qt.Key.Key_Return)
    assert (seeker.assistant.guidance.walkthrough.goal, seeker.window.isVisible()) == ("Table", False)


def test_it_can_be_read_to_the_end_with_recording_off(walker):
    walker.assistant.switch.pause()
    check_screen(walker)
    assert len(walker.rows("Steps")) == 5
    for name in ("Next", "Next", "Next", "Back"):
        walker.press(name)
    assert "For <i>screen readers</i>\nMakes the file larger" in walker.text
    assert walker.visible(PictureView)
    walker.select("Steps", 4)
    walker.press("Next")
    assert "Done" in walker.text


def test_back_stays_on_a_step_that_is_satisfied_and_a_ring_needs_no_picture(walker):
    walker.do(*EXPORT[:3])
    show_screen(walker, Location(Sight.SHOWING, Rect(900, 20, 30, 30), is_satisfied=True))
    assert ("Step 3 of 5" in walker.text, walker.visible(PictureView)) == (True, [])
    show_screen(walker, Location(Sight.MISSING))
    assert walker.visible(PictureView)


def test_the_starting_place_is_opened_only_when_asked(person_at, monkeypatch):
    opened = []
    monkeypatch.setattr(QDesktopServices, "openUrl", lambda address: opened.append(address.toString()))
    walker = walking(person_at, "https://intranet.example/hr")
    assert ("https://intranet.example/hr" in walker.text, opened) == (True, [])
    walker.press("Open the starting place")
    assert opened == ["https://intranet.example/hr"]
    assert "Open" not in [each.text() for each in walker.visible(QPushButton)]


def test_research_items_are_in_the_tray_only_once_they_are_used(person):
    def items():
        tray.contextMenu().aboutToShow.emit()
        return " ".join(action.text().replace("&", "") for action in tray.contextMenu().actions())

    tray = Tray(person.assistant)
    assert ["How do I" in items(), "study" in items(), "browse" in items()] == [True, False, False]
    person.assistant.home.recent_studies.touch()
    assert "Run a study" in items()


def test_a_task_that_lacks_a_word_is_shown_as_a_loose_match(person_at):
    seeker = person_at(Finder)
    for query, is_loose in (("how do i print a file", True), ("how do i exprot a file", False)):
        seeker.type("How do I…?", query)
        detail = seeker.find("Matching tasks").item(0).data(Qt.ItemDataRole.AccessibleDescriptionRole)
        assert detail.startswith("Loose match, without “print”") == ("Loose" in detail) == is_loose
