import math

import pytest
from PySide6.QtCore import Qt
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QFileDialog

from assistant.capture.events import Policy, RunningApp
from assistant.engine.guides.installed import read_guide
from assistant.home import Home
from tests.assistant.engine.procedures.authoring import approve, show
from tests.assistant.engine.traces import EXPORT, UNRELATED, Desk
from tests.assistant.ui.views.samples import record
from tests.assistant.ui.views.test_access import check_screen
from trainer.runtime.episodes import Episode

BEGINNING = ["Writer: menu Edit", "Writer: menu item Edit > Copy", "shop.example: row Orders > Mrs Smith"]
ENDINGS = {"beginner": "shop.example: link Step by step", "expert": "shop.example: link Quick form"}


def pick_file(person, path):
    dialog = person.front
    assert isinstance(dialog, QFileDialog)
    dialog.focusWidget().setText(str(path))
    dialog.accept()
    person.settle()


def test_a_guide_is_reviewed_saved_and_followed_in_another_home(person, start, tmp_path):
    levels = {f"colleague-{number}": level for number, level in enumerate([*ENDINGS] * 10)}
    examples = [
        Episode(code, "Refund", [*BEGINNING, ENDINGS[level], "shop.example: button Send"], {"experience": level})
        for code, level in levels.items()
    ]
    record(person.assistant.store, examples)
    person.go("guides")
    person.press("Share tasks…")
    person.type("Title", "Refunds")
    tasks = person.find("Tasks to share")
    for index in (0, 2):
        tasks.topLevelItem(index).setCheckState(0, Qt.CheckState.Unchecked)
    person.press("Review the names")
    check_screen(person)
    assert "Writer 7.4.7 (en-GB)" in person.text
    place = person.rows("Names in the guide").index("shop.example: Row “Mrs Smith” in Orders")
    person.select("Names in the guide", place)
    QTest.keyClick(person.find("Names in the guide"), Qt.Key.Key_Space)
    assert person.rows("Names in the guide")[place + 1] == "shop.example: Any row in Orders"
    person.press("Save guide…")
    pick_file(person, tmp_path / "refunds")
    assert "The guide is saved" in person.text
    assert "Smith" not in " ".join(read_guide(tmp_path / "refunds.foretask").model.vocabulary)

    colleague = start(Home(tmp_path / "colleague"))
    assistant = colleague.assistant
    assistant.capture.running[0] = RunningApp("Writer", version="24.2.1", language="en-US")
    colleague.go("guides")
    colleague.press("Open a guide…")
    pick_file(colleague, tmp_path / "refunds.foretask")
    check_screen(colleague)
    assert "Made with Writer 7.4.7; you have 24.2.1" in colleague.text
    assert "What you type" in colleague.text
    QTest.keyClick(colleague.find("Site to add"), Qt.Key.Key_Return)
    assert assistant.capture.policy == Policy()
    colleague.choose("Experience", "expert")
    colleague.press("Agree and add guide")
    assert assistant.capture.policy == Policy(("Writer", "Chromium"), ("shop.example",))
    colleague.do(*UNRELATED)
    assert assistant.guidance.hint is None
    colleague.do(*BEGINNING[:2], "shop.example: row Orders > Mr Jones")
    assert assistant.guidance.hint.steps[0].text == "Follow the “Quick form” link"
    colleague.go("tasks")
    assert "From the guide “Refunds”" in colleague.text
    colleague.go("guides")
    colleague.press("More for Refunds", "Remove…")
    colleague.press("Remove")
    assert (assistant.library.goals, "No guides yet" in colleague.text) == ([], True)


def test_a_file_that_is_no_guide_changes_nothing(person, tmp_path):
    (tmp_path / "letter.foretask").write_text("Dear colleague")
    for path, cause in (
        (person.assistant.home.model, "not a guide"),
        (tmp_path / "letter.foretask", "letter.foretask"),
    ):
        person.window.open_guide(path)
        person.settle()
        assert cause in person.text
        person.press("OK")
    assert person.assistant.library.goals == ["Export", "Table"]


def test_a_damaged_guide_can_be_removed(person):
    damaged = person.assistant.home.guides / "old.foretask"
    damaged.parent.mkdir()
    damaged.write_bytes(b"PK")
    person.go("guides")
    person.press("Remove old.foretask")
    person.press("Remove")
    assert not damaged.exists()


@pytest.mark.parametrize("name", ["Letter to Mrs Smith " * 9, "letter_to_mrs_smith_" * 9], ids=["words", "one word"])
def test_the_review_has_room_for_the_whole_of_a_long_name(person, name):
    record(person.assistant.store, [Episode("me", "Answer", [f"Writer: link {name.strip()}", *BEGINNING])])
    person.go("guides")
    person.press("Share tasks…")
    person.type("Title", "Letters")
    person.press("Review the names")
    rows = person.find("Names in the guide")
    (item,) = rows.findItems(name.strip(), Qt.MatchFlag.MatchContains)
    for width in (720, 450):
        person.front.resize(width, 560)
        person.settle()
        lines = math.ceil(rows.fontMetrics().horizontalAdvance(item.text(0)) / rows.columnWidth(0))
        assert rows.visualItemRect(item).height() >= lines * rows.fontMetrics().height()


def test_the_review_opens_on_the_first_picture_and_its_list_keeps_its_size(start, tmp_path):
    desk = Desk(Home(tmp_path / "author"))
    desk.assistant.update_settings(consented=True, apps=("Writer",))
    approve(desk, show(desk, "Export", EXPORT, pictures=True))
    desk.assistant.close()
    person = start(desk.home)
    person.go("guides")
    person.press("Share tasks…")
    person.type("Title", "Exports")
    person.press("Review the names")
    check_screen(person)
    rows, picture = person.find("Names in the guide"), person.find("Picture")
    assert person.rows("Names in the guide", 1)[:6] == ["Picture"] * 5 + ["Task"]
    assert picture.has_picture
    size = rows.size()
    person.select("Names in the guide", 5)
    assert (picture.has_picture, rows.size()) == (False, size)


def test_my_guide_is_listed_and_its_next_edition_withholds_the_same(start, tmp_path):
    desk = Desk(Home(tmp_path / "author"))
    desk.assistant.update_settings(consented=True, apps=("Writer",))
    approve(desk, show(desk, "Export", EXPORT, pictures=True))
    approve(desk, show(desk, "Private", UNRELATED[:2]))
    desk.assistant.close()
    person = start(desk.home)

    def save(name):
        person.press("Save guide…")
        pick_file(person, tmp_path / name)
        person.press("OK")
        guide = read_guide(tmp_path / f"{name}.foretask")
        return list(guide.model.goals), len(guide.pngs)

    person.go("guides")
    person.press("Share tasks…")
    person.type("Title", "Office")
    person.find("Tasks to share").topLevelItem(1).setCheckState(0, Qt.CheckState.Unchecked)
    person.press("Review the names")
    person.find("Names in the guide").topLevelItem(1).setCheckState(0, Qt.CheckState.Unchecked)
    assert save("first") == (["Export"], 4)
    assert ("Shared by me" in person.text, "No guides yet" in person.text) == (True, False)
    check_screen(person)
    person.press("New edition: Office")
    check_screen(person)
    person.press("Review the names")
    assert "still unticked: 1 item" in person.text
    assert save("second") == (["Export"], 4)
    person.press("Share tasks…")
    person.choose("Make", "A new edition of “Office”")
    person.press("Review the names")
    person.find("Names in the guide").topLevelItem(1).setCheckState(0, Qt.CheckState.Checked)
    assert save("third") == (["Export"], 5)
    assert person.text.count("Shared by me") == 1
    person.press("More for Office", "Remove from this list…")
    person.press("Remove")
    assert ("Shared by me" in person.text, (tmp_path / "third.foretask").exists()) == (False, True)
