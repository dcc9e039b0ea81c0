"""The walk-through, the teaching bar and the demo's panel."""

import pytest
from PySide6.QtWidgets import QLabel, QPushButton

from assistant.capture.events import Health, Obstacle, Unheard
from assistant.ui.onboarding.demo import DemoPanel
from assistant.ui.overlay.teaching import TeachingBar
from assistant.ui.overlay.walkthrough import WalkthroughWindow
from db.queries.goals import set_wording
from tests.assistant.engine.traces import EXPORT


def reword(person, step, text):
    set_wording(person.assistant.store, "Export", step, text)
    person.assistant.reload()
    person.settle()


@pytest.fixture
def walker(person_at):
    walker = person_at(WalkthroughWindow)
    walker.assistant.guidance.walk_through("Export")
    return walker


def test_the_walk_through_grows_with_a_long_step(walker):
    reword(walker, EXPORT[1], "CHOOSE THE COMMAND WHICH MAKES A DOCUMENT, WHEREVER. " * 3)
    walker.assistant.guidance.walk_through("Export")
    walker.do(EXPORT[0])
    walker.settle()
    for line in walker.visible(QLabel):
        assert line.height() >= line.heightForWidth(line.width()), line.text()


def test_the_walk_through_follows_a_rewording_and_keeps_its_place(walker):
    walker.do(EXPORT[0])
    reword(walker, EXPORT[1], "Not the direct export")
    assert "Not the direct export" in walker.text


def test_the_walk_through_says_when_it_cannot_see_the_steps(walker):
    walker.assistant.switch.pause()
    assert "cannot follow" in walker.text
    walker.assistant.switch.resume()
    assert "cannot follow" not in walker.text


def test_the_teaching_bar_asks_for_nothing_while_recording_is_paused(person_at):
    teacher = person_at(TeachingBar)
    teacher.assistant.teaching.start("Print")
    teacher.assistant.switch.pause()
    assert "Do the task now" not in teacher.text
    teacher.assistant.switch.resume()
    assert "Do the task now" in teacher.text
    teacher.assistant.capture.report(Health(listening=False))
    teacher.settle()
    assert "Do the task now" not in teacher.text


def test_the_teaching_bar_offers_the_remedy_and_its_buttons_stay_in_place(person_at):
    teacher = person_at(TeachingBar)
    teacher.assistant.teaching.start("Crop")
    bar = teacher.window.geometry()
    assert bar.height() >= teacher.window.minimumSizeHint().height() > 0
    teacher.assistant.capture.report(Unheard(Obstacle.APP_NOT_CHOSEN, "GIMP", "GIMP is not recorded."))
    teacher.settle()
    assert "GIMP is not recorded." in teacher.text
    assert teacher.window.geometry().bottom() == bar.bottom()
    teacher.press("Record it")
    assert "GIMP" in teacher.assistant.settings.apps and teacher.window.geometry() == bar


@pytest.mark.parametrize(
    "silence",
    [
        lambda assistant: assistant.switch.snooze(),
        lambda assistant: assistant.guidance.mute("Export"),
        lambda assistant: assistant.guidance.reject("Export"),
    ],
    ids=["snooze", "mute", "not this"],
)
def test_the_demo_has_no_tray_so_its_panel_brings_hints_back(person_at, silence):
    visitor = person_at(lambda assistant: DemoPanel(assistant, lambda: None))
    assert "Show them again" not in [button.text() for button in visitor.visible(QPushButton)]
    visitor.do(*EXPORT[:2])
    silence(visitor.assistant)
    visitor.press("Show them again")
    visitor.do(*EXPORT[:2])
    assert visitor.assistant.guidance.hint
    assert "Show them again" not in [button.text() for button in visitor.visible(QPushButton)]
