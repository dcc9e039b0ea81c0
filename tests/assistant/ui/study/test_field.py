"""A participant's windows, from the consent form to leaving."""

import time
from datetime import date

import pytest
from PySide6.QtWidgets import QAbstractButton, QApplication, QComboBox, QDialog

from assistant.capture import autostart
from assistant.capture.actions import Action, Role
from assistant.capture.events import Event, EventKind, Policy
from assistant.engine.assistant import Assistant, State
from assistant.home import Home
from assistant.study.field import sampling
from assistant.study.field.collecting import collect
from assistant.ui.background import is_idle, post
from assistant.ui.field.desk import FieldDesk
from assistant.ui.field.joining import open_invitation
from db.queries.activity import read_events
from db.queries.field_totals import read_all_prompts
from tests.assistant.engine.traces import SilentCapture
from tests.assistant.study.field.deployment import PROTOCOL, invited


def press(window, text):
    next(each for each in window.findChildren(QAbstractButton) if each.text() == text).click()


class Participant:
    def __init__(self, qtbot, folder):
        self.qtbot = qtbot
        self.study, (invitation,) = invited(folder / "study", 1, PROTOCOL.replace('hours = ["9:00", "17:00"]', ""))
        self.assistant, self.capture = Assistant(Home(folder / "home"), SilentCapture(), post), SilentCapture()
        self.form = open_invitation(self.assistant.home, invitation, self.begin)

    def begin(self):
        self.desk = FieldDesk(self.assistant, self.capture)
        self.desk.recording.participation.first_day = date(2020, 1, 1)  # So that earlier work counts, even at midnight.

    def work(self, app, *names, ago=0):
        for name in names:
            self.desk.recording.observe(Event(time.time() - ago, EventKind.CLICK, Action(app, Role.BUTTON, name)))

    def settle(self):
        self.qtbot.waitUntil(is_idle, timeout=60_000)


@pytest.fixture
def participant(qtbot, tmp_path, monkeypatch):
    monkeypatch.setattr(autostart, "enable", lambda command: None)
    monkeypatch.setattr(sampling, "QUIET_SECONDS", 0)
    made = Participant(qtbot, tmp_path)
    yield made
    made.settle()
    made.desk.close()
    made.assistant.close()
    for window in QApplication.topLevelWidgets():
        window.close()


def test_joining_answering_removing_sending_and_leaving(participant, tmp_path):
    assistant, study = participant.assistant, participant.study
    assert not assistant.home.membership.parent.exists()
    participant.form.findChild(QComboBox).setCurrentIndex(1)
    press(participant.form, "I agree to take part")
    desk = participant.desk
    assert (assistant.state, assistant.shown_state) == (State.OFF, State.RECORDING)

    participant.work("Diary", "Secret", ago=900)
    participant.work("Editor", "Layout", "Send")
    desk.recording.tick()
    press(desk.card, "4")
    assert desk.card is None
    assistant.switch.pause()
    assert (assistant.shown_state, participant.capture.policy) == (State.PAUSED, Policy())
    participant.work("Editor", "While paused")

    desk.show_window()
    participant.settle()
    window = desk.window
    assert window.stretches.topLevelItemCount() == 2 and "Secret" in window.events.topLevelItem(0).text(1)
    window.stretches.topLevelItem(0).setSelected(True)
    press(window, "Remove the selected…")
    press(window.findChild(QDialog), "Remove")
    participant.settle()
    window.send(tmp_path)
    participant.settle()
    assert window.stretches.topLevelItemCount() == 0
    collect(study, tmp_path)
    with study.open_store() as store:
        assert [event.label for event in read_events(store)] == ["Editor: button Layout", "Editor: button Send"]
        assert [prompt.value for _, prompt in read_all_prompts(store)] == [4]
    assert [person.profile for person in study.records().people.values()] == [{"role": "clerk"}]

    window.leave(tmp_path)
    participant.settle()
    assert not assistant.home.membership.parent.exists() and assistant.shown_state is State.OFF
    assert "has withdrawn" in str(collect(study, tmp_path)) and not study.records().people


def test_the_end_stops_recording_and_brings_the_closing_questions(participant):
    press(participant.form, "I agree to take part")
    assert not participant.assistant.home.membership.exists()  # It first shows the profile's questions.
    press(participant.form, "Join the study")
    recording = participant.desk.recording
    recording.participation.last_day = date(2020, 1, 2)
    recording.tick()
    participant.settle()
    window = participant.desk.window
    assert window.isVisible() and participant.capture.policy == Policy()
    press(window, "Answer them…")
    press(window.findChild(QDialog), "6")
    press(window.findChild(QDialog), "Done")
    participant.settle()
    assert sorted(window.answers.topLevelItem(at).text(2) for at in range(3)) == ["(declined)", "(declined)", "6"]
    assert not recording.closing_items


def test_erasing_everything_does_not_end_the_pause_of_a_study(participant):
    press(participant.form, "I agree to take part")
    press(participant.form, "Join the study")
    participant.assistant.switch.pause()
    problems = []
    participant.assistant.erase_everything(problems.append)
    participant.qtbot.waitUntil(lambda: problems == [""], timeout=60_000)
    assert (participant.assistant.shown_state, participant.capture.policy) == (State.PAUSED, Policy())
