import pytest
from PySide6.QtCore import Qt
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QProgressBar

from assistant.engine.assistant import Assistant
from assistant.home import Home
from assistant.settings import load_settings
from assistant.ui.views.model.threshold import measured_at
from tests.assistant.engine.traces import EXPORT
from tests.assistant.ui.views.samples import practice_people, record
from trainer.fitting import fit
from trainer.runtime.episodes import Episode
from trainer.runtime.stream.model import CurvePoint


def test_a_node_is_chosen_by_click_or_key_and_shows_its_people_and_paths(start):
    home = Home.default().create()
    fit(practice_people(30)).save(home.model)
    person = start(home)
    person.assistant.set_profile({"experience": "expert"})
    person.go("model")
    person.choose("Task", "File a paid invoice")
    assert "People whose experience is expert\n15 episodes by 15 people" in person.text
    assert "Click “File invoice”" in person.text
    start_row, first_step = map(person.find("Transition probabilities").topLevelItem, (0, 1))
    assert (start_row.text(0), start_row.text(1), first_step.text(1)) == ("The start", "1.00", "·")
    drawing = person.find("Goal tree")
    beginner = [box.label for box in drawing.boxes].index("experience: beginner")
    QTest.mouseClick(drawing, Qt.MouseButton.LeftButton, pos=drawing.place(beginner).center().toPoint())
    person.settle()
    assert "Choose “Move to Invoices”" in person.text
    QTest.keyClick(drawing, Qt.Key.Key_Left)
    person.settle()
    assert "Everyone\n30 episodes by 30 people. Their steps differ by experience." in person.text
    person.window.grab()


def test_confidence_is_live_and_the_threshold_is_saved(person):
    person.go("model", "Confidence")
    assert person.find("None of these", QProgressBar).value() == 100
    person.do(*EXPORT[:3])
    person.wait_until(lambda: person.find("Export", QProgressBar).value() > 70)
    QTest.keyClick(person.find("Confidence that a hint needs, in per cent"), Qt.Key.Key_PageUp)
    assert load_settings(person.assistant.home.settings).threshold == 0.75


def test_training_shows_progress_and_can_be_cancelled(start):
    person = start(Home.default(), assistant_type=Assistant)
    record(person.assistant.store, [Episode("me", "Export", EXPORT)])
    person.go("model")
    person.press("Train now")
    assert person.find("Training", QProgressBar).isVisible()
    person.press("Cancel training")
    assert (person.assistant.training.running, person.visible(QProgressBar)) == (False, [])


@pytest.mark.parametrize(
    ("threshold", "expected"),
    [(0.5, ("80%", "60%")), (0.6, ("85%", "50%")), (0.8, ("90%", "20%")), (0.9, ("no task",)), (0.3, ("not tested",))],
)
def test_the_slider_reads_the_held_out_curve(threshold, expected):
    curve = [CurvePoint(0.5, 0.8, 0.6), CurvePoint(0.7, 0.9, 0.4), CurvePoint(0.9, 0.0, 0.0)]
    assert all(part in measured_at(curve, threshold) for part in expected)
