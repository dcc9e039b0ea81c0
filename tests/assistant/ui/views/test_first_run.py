import pytest
from PySide6.QtCore import Qt
from PySide6.QtTest import QTest

from assistant.capture.events import Health, Policy
from assistant.home import Home
from assistant.settings import load_settings
from assistant.ui.onboarding.first_run import FirstRun
from db.queries.people import list_attributes


@pytest.fixture
def visitor(start):
    return start(Home.default(), FirstRun)


def reach_applications(visitor):
    visitor.press("Set up Foretask")
    assert "What you type" in visitor.text
    visitor.press("I agree")


def test_the_demo_is_one_click_away_and_needs_no_consent(visitor, qtbot):
    with qtbot.waitSignal(visitor.window.demo_requested):
        visitor.press("Try the demo")
    assert not visitor.assistant.settings.consented


def test_recording_starts_with_the_last_answer_and_a_real_click_proves_it(visitor, qtbot):
    assistant = visitor.assistant
    reach_applications(visitor)
    assert not visitor.find("Continue").isEnabled()
    visitor.press("Writer")
    visitor.type("Site to add", "https://WWW.Shop.example:8080/orders?id=7")
    visitor.press("Continue")
    visitor.choose("Experience", "expert")
    visitor.choose("Keep history for", "30 days")
    assert (assistant.capture.policy, assistant.home.settings.exists()) == (Policy(), False)
    visitor.press("Start recording")
    assert assistant.capture.policy == Policy(("Writer",), ("shop.example",))
    assert (load_settings(assistant.home.settings).keep_days, assistant.profile) == (30, {"experience": "expert"})
    assert list(list_attributes(assistant.store)) == ["role", "experience"]
    assert "Waiting for a click" in visitor.text
    assistant.capture.report(Health(listening=False, problem="Turn accessibility on."))
    visitor.settle()
    assert "Turn accessibility on." in visitor.text
    visitor.do("Writer: menu File")
    assert "recognised “File” in Writer" in visitor.text
    with qtbot.waitSignal(visitor.window.finished):
        visitor.press("Finish")


def test_what_is_no_site_is_explained_and_kept_for_mending(visitor):
    reach_applications(visitor)
    visitor.press("Writer")
    visitor.type("Site to add", "my bank")
    visitor.press("Continue")
    assert "That is not a site" in visitor.text
    visitor.type("Site to add", "bank.example")
    QTest.keyClick(visitor.find("Site to add"), Qt.Key.Key_Return)
    assert visitor.find("bank.example").isChecked()
    assert "Open your browser and tick it too" in visitor.text
    visitor.press("Chromium")
    assert "Open your browser" not in visitor.text


def test_a_researcher_reaches_the_studies_without_recording(visitor, qtbot):
    with qtbot.waitSignal(visitor.window.studies_requested):
        visitor.press("Run a study, without recording yourself")
    assert not visitor.assistant.settings.consented


def test_the_first_pages_say_that_once_is_enough_and_when_pictures_are_taken(visitor):
    assert "Show it a task once" in visitor.text
    visitor.press("Set up Foretask")
    assert "Pictures of the window, only if you switch them on" in visitor.text
    assert "your screen" not in visitor.text
