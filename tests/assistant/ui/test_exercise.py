import pytest
from PySide6.QtWidgets import QLabel, QPushButton

from assistant.engine.behaviour.exercise import TASKS
from assistant.home import Home
from assistant.ui.onboarding.exercise import ExerciseWindow
from db.queries.activity import read_behaviour_stretches
from db.queries.goals import list_goals
from tests.assistant.engine.behaviour.scripted_browsing import MANNERS, SimulatedBrowser
from tests.assistant.engine.traces import Desk


@pytest.fixture
def desk():
    made = Desk(Home.default())
    made.assistant.update_settings(consented=True, apps=("Chromium",), sites=("site.test",))
    yield made
    made.assistant.close()


@pytest.fixture
def window(desk, qapp):
    made = ExerciseWindow(desk.assistant, lambda: desk.now)
    made.show()
    return made


def press(window, text):
    next(button for button in window.findChildren(QPushButton) if button.text() == text and button.isVisible()).click()


def said(window):
    return " ".join(label.text() for label in window.findChildren(QLabel) if label.isVisible())


def browse(desk, browser, steps):
    for event in browser.browse(steps):
        desk.now = event.time
        desk.report(event)
        desk.assistant.tick()


def test_ten_minutes_give_a_model_that_the_tray_uses(desk, window, qtbot):
    browser = SimulatedBrowser(seed=0)
    assert not desk.capture.policy.read_pages and "never the text" in said(window)
    press(window, "Allow page reading and begin")
    assert desk.capture.policy.read_pages
    for task in TASKS:
        assert task.instruction in said(window)
        press(window, "Start")
        browse(desk, browser, MANNERS[task.behaviour] * 2)
    qtbot.waitUntil(lambda: "Learning" not in said(window), timeout=300_000)
    assert "has not been checked" in said(window)
    assert list_goals(desk.assistant.store) == []
    for behaviour in reversed(MANNERS):
        browse(desk, browser, MANNERS[behaviour])
        assert desk.assistant.behaviour.current.text == f"Behaviour: probably {behaviour}"
    window.close()


def test_time_away_from_pages_does_not_count_and_closing_keeps_nothing(desk, window):
    press(window, "Allow page reading and begin")
    press(window, "Start")
    desk.now += 1000
    desk.do("Writer: button Bold")
    assert "Task 1 of 4" in said(window)
    window.close()
    desk.assistant.flush()
    assert desk.assistant.teaching.name is None and read_behaviour_stretches(desk.assistant.store) == []


def test_it_says_what_is_missing(desk, window):
    desk.assistant.update_settings(sites=())
    press(window, "Allow page reading and begin")
    assert "at least one site" in said(window) and not desk.assistant.settings.read_pages
    desk.assistant.update_settings(sites=("site.test",), paused=True)
    press(window, "Allow page reading and begin")
    press(window, "Start")
    assert "Recording is paused" in said(window)
    window.close()
