import pytest
from PySide6.QtCore import QPoint, Qt
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QLineEdit

from assistant.capture.events import Picture
from assistant.engine.hints.step import Illustration
from assistant.engine.procedures.editing import Review
from assistant.ui.views.tasks.editor import open_editors
from tests.assistant.engine.procedures.authoring import CONTROL, SECRET, colours_in, png
from tests.assistant.engine.traces import EXPORT, UNRELATED
from tests.assistant.ui.views.test_access import check_screen
from tests.assistant.ui.views.test_guides import pick_file


@pytest.fixture
def author(person):
    """In front of the editor for "Export"."""
    main = person.window
    person.press("Edit steps…")
    person.window = open_editors["Export"]
    yield person
    person.window = main
    for editor in list(open_editors.values()):
        editor._leave()


def write(person, name, text):
    QTest.keyClicks(person.find(name), text)


def drag(person, start, end):
    view = person.find("Picture")
    corner = view.place.topLeft().toPoint()
    QTest.mousePress(view, Qt.MouseButton.LeftButton, pos=corner + QPoint(*start))
    QTest.mouseMove(view, corner + QPoint(*end))
    QTest.mouseRelease(view, Qt.MouseButton.LeftButton, pos=corner + QPoint(*end))


def hinted_steps(person):
    return person.assistant.library.own_ways("Export", {})[0].steps


def test_what_is_approved_is_what_the_hint_says(author):
    check_screen(author)
    author.select("Steps", 2)
    write(author, "Step’s words", "Tick this, for screen readers")
    write(author, "Note", "<b>Always</b>")
    author.select("Steps", 3)
    author.press("Delete step")
    author.press("Add a step", "Manual step before this one")
    author.press("Approve")
    assert "manual step without words" in author.text
    author.press("OK")
    write(author, "Step’s words", "Count the pages")
    author.press("Undo")
    assert author.find("Step’s words", QLineEdit).text() == ""
    author.press("Redo")
    author.press("Move up")
    author.press("Approve")
    assert not open_editors
    assert [step.text for step in hinted_steps(author)][2:4] == ["Count the pages", "Tick this, for screen readers"]
    author.do(*EXPORT[:2])
    assert author.assistant.guidance.hint.instruction == "Count the pages"
    assert hinted_steps(author)[3].note == "<b>Always</b>"


def test_a_step_is_recorded_again_with_a_picture_that_is_then_blacked_out(author):
    assistant = author.assistant
    author.select("Steps", 3)
    write(author, "Warning", "Large files")
    author.press("Record again…")
    author.press("Take a picture of the window at each step")
    author.press("Start")
    assert (author.window.isVisible(), assistant.capture.policy.pictures) == (False, True)
    author.do("Writer: option PDF Options > JPEG")
    assistant.capture.report(Picture(assistant.latest_event.time, png(), CONTROL))
    author.settle()
    assistant.teaching.finish()
    assert (author.rows("Steps")[3], assistant.capture.policy.pictures) == ("Select “JPEG”", False)
    author.press("Crop or black out…")
    drag(author, (90, 60), (-5, -5))
    assert not author.find("Keep changes").isEnabled()
    author.press("Black out")
    author.press("Keep changes")
    author.press("Approve")
    step = hinted_steps(author)[3]
    assert (step.warning, SECRET in colours_in(step.picture().png)) == ("Large files", False)


def test_closing_with_changes_asks_first_and_changes_nothing(author):
    author.press("Delete step")
    author.window.close()
    author.press("Cancel")
    assert author.window.isVisible()
    author.window.close()
    author.press("Discard")
    assert (open_editors, author.assistant.library.approved) == ({}, {})


def test_a_picture_is_seen_again_before_it_is_shared_and_the_task_is_saved_as_a_document(person, tmp_path):
    review = Review.open(person.assistant.store, "Export", "me")
    review.set_picture(1, Illustration(png(), CONTROL))
    review.approval().change(person.assistant.store)
    person.assistant.reload()
    person.go("guides")
    person.press("Share tasks…")
    person.type("Title", "Office")
    person.press("Review the names")
    person.select("Names in the guide", person.rows("Names in the guide").index("Export, step 2"))
    assert person.find("Picture").has_picture
    person.press("Cancel")
    person.press("Save as a document: Export")
    person.choose("Format", "PDF")
    person.press("Save…")
    pick_file(person, tmp_path / "export")
    assert "The document is saved" in person.text
    assert (tmp_path / "export.pdf").read_bytes().count(b"/Subtype /Image") == 1


def test_a_black_out_is_offered_for_the_other_pictures_of_the_window(author):
    pictures = {0: png(0), 1: png(1), 2: png(2, (500, 300)), 4: png(4)}
    author.window.review.set_pictures({at: Illustration(each, CONTROL) for at, each in pictures.items()})
    author.select("Steps", 1)
    author.press("Crop or black out…")
    drag(author, (15, 15), (200, 150))
    author.press("Crop")
    drag(author, (2, 2), (68, 38))
    author.press("Black out")
    author.press("Keep changes")
    check_screen(author)
    assert [text[0] for text in author.rows("Other pictures")] == ["1", "3", "5"]
    author.press("Black out")
    author.press("Approve")
    assert [at for at in pictures if SECRET in colours_in(hinted_steps(author)[at].picture().png)] == [2]


@pytest.mark.parametrize("command", [("Record again…",), ("Add a step", "Record steps after this one…")])
def test_recording_takes_no_picture_unless_asked_although_the_task_has_some(author, command):
    author.window.review.set_picture(0, Illustration(png(), CONTROL))
    author.press(*command)
    author.press("Start")
    assert (author.assistant.teaching.name, author.assistant.capture.policy.pictures) == ("Export", False)
    author.assistant.teaching.discard()


def test_later_keeps_the_edits_unapproved(author):
    write(author, "Note", "Half done")
    author.press("Later")
    assert (open_editors, author.assistant.library.approved) == ({}, {})
    assert Review.open(author.assistant.store, "Export", "me").steps[0].note == "Half done"


def test_the_selection_follows_undo_and_redo(author):
    steps = author.find("Steps")
    author.select("Steps", 2)
    for command, selected in (("Move down", 3), ("Undo", 2), ("Redo", 3), ("Undo", 2), ("Delete step", 2)):
        author.press(command)
        assert steps.currentRow() == selected
    author.select("Steps", 0)
    author.press("Undo")
    assert steps.currentRow() == 2


@pytest.mark.parametrize("task", ["Zoom", "Table"])
def test_tasks_shows_the_task_that_was_just_taught(person, task):
    person.assistant.teaching.start(task)
    person.do(*UNRELATED[:3])
    person.assistant.teaching.finish()
    person.wait_until(lambda: person.find("Tasks").current.name == task)
