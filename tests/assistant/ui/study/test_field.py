"""A participant's windows, from the consent form to leaving."""

import time
from datetime import date
from types import SimpleNamespace

import pytest
from PySide6.QtCore import Qt, QTimer
from PySide6.QtGui import QAction
from PySide6.QtWidgets import QAbstractButton, QApplication, QComboBox, QDialog, QLabel, QMenu

from assistant.capture import autostart
from assistant.capture.actions import Action, Role
from assistant.capture.events import Event, EventKind, Policy
from assistant.engine.assistant import Assistant, State
from assistant.errors import UserError
from assistant.home import Home
from assistant.study.field import sampling
from assistant.study.field.collecting import collect
from assistant.ui.background import is_idle, post
from assistant.ui.field.desk import FieldDesk
from assistant.ui.field.joining import open_invitation
from assistant.ui.tray import Tray
from db.queries.activity import read_events
from db.queries.field_totals import read_all_prompts
from tests.assistant.engine.traces import SilentCapture
from tests.assistant.study.field.deployment import PROTOCOL, invited


def press(window, text):
    next(each for each in window.findChildren(QAbstractButton) if each.text() == text).click()


def words(window):
    parts = (*window.findChildren(QLabel), *window.findChildren(QAbstractButton))
    return " ".join(each.text() for each in parts if each.isVisibleTo(window))


def dialog_of(window):
    return next(each for each in window.findChildren(QDialog) if each.isVisible())


def choose(window, entry):
    for menu in window.findChildren(QMenu):
        menu.aboutToShow.emit()
    next(each for each in window.findChildren(QAction) if each.text() == entry).trigger()


class Participant:
    def __init__(self, qtbot, folder):
        self.qtbot = qtbot
        self.study, (invitation,) = invited(folder / "study", 1, PROTOCOL.replace('hours = ["9:00", "17:00"]', ""))
        self.assistant, self.capture = Assistant(Home(folder / "home"), SilentCapture(), post), SilentCapture()
        self.form = open_invitation(self.assistant, invitation, self.begin)
        self.invitation = invitation

    def join(self):
        press(self.form, "Continue")
        press(self.form, "I agree to take part")

    def review(self):
        self.desk.show_window()
        self.settle()
        return self.desk.window

    def reach_the_end(self):
        self.desk.recording.participation.last_day = date(2020, 1, 2)
        self.desk.recording.tick()
        self.settle()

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
    at_login = []
    monkeypatch.setattr(autostart, "enable", at_login.append)
    monkeypatch.setattr(autostart, "disable", at_login.clear)
    monkeypatch.setattr(autostart, "is_enabled", lambda: bool(at_login))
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
    participant.join()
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
    press(window, "Remove 1 stretch of 1 action…")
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
    assert not (assistant.settings.paused or autostart.is_enabled())
    assert "has withdrawn" in str(collect(study, tmp_path)) and not study.records().people


def test_the_end_stops_recording_and_brings_the_closing_questions(participant):
    participant.join()
    participant.reach_the_end()
    recording, window = participant.desk.recording, participant.desk.window
    assert window.isVisible() and participant.capture.policy == Policy()
    press(window, "Answer them…")
    press(window.findChild(QDialog), "6")
    press(window.findChild(QDialog), "Done")
    participant.settle()
    assert sorted(window.answers.topLevelItem(at).text(2) for at in range(3)) == ["(declined)", "(declined)", "6"]
    assert not recording.closing_items
    assert "It recorded" in words(window) and "save the last package" in words(window)


def test_erasing_everything_does_not_end_the_pause_of_a_study(participant):
    participant.join()
    participant.assistant.switch.pause()
    problems = []
    participant.assistant.erase_everything(problems.append)
    participant.qtbot.waitUntil(lambda: problems == [""], timeout=60_000)
    assert (participant.assistant.shown_state, participant.capture.policy) == (State.PAUSED, Policy())


def test_agreeing_is_offered_only_where_it_joins(participant, qtbot):
    form, membership = participant.form, participant.assistant.home.membership
    form.show()
    assert "I agree" not in words(form) and "Step 1 of 2" in words(form)
    press(form, "Continue")
    assert "About you" in words(form) and "You have not joined yet" in words(form) and not membership.exists()
    press(form, "Back to the consent form")
    assert "What is stored" in words(form)
    participant.join()
    assert participant.assistant.shown_state is State.RECORDING


def test_removing_takes_only_what_is_selected_and_says_what_that_is(participant, qtbot, tmp_path):
    participant.join()
    participant.work("Editor", "Open", "Secret", "Layout", "Send")
    participant.desk.recording.tick()
    press(participant.desk.card, "4")
    window = participant.review()

    def click(rows, at):
        qtbot.mouseClick(
            rows.viewport(), Qt.MouseButton.LeftButton, pos=rows.visualItemRect(rows.topLevelItem(at)).center()
        )

    click(window.events, 1)
    click(window.stretches, 0)
    assert "Remove 1 stretch of 4 actions…" in words(window)
    click(window.events, 1)
    press(window, "Remove 1 action…")
    assert "“Secret”" in words(dialog_of(window)) and "with 1 answer about it" in words(dialog_of(window))
    press(dialog_of(window), "Remove")
    participant.settle()
    window.send(tmp_path)
    participant.settle()
    collect(participant.study, tmp_path)
    with participant.study.open_store() as store:
        assert [event.label.split()[-1] for event in read_events(store)] == ["Open", "Layout", "Send"]
        assert not read_all_prompts(store)


def test_joining_ends_an_old_pause_and_says_so_if_it_holds_ones_own_history(participant):
    assistant = participant.assistant
    assistant.update_settings(consented=True, apps=("Editor",), paused=True)
    participant.form = open_invitation(assistant, participant.invitation, participant.begin)
    press(participant.form, "Continue")
    assert "Joining ends the pause" in words(participant.form)
    press(participant.form, "I agree to take part")
    assert assistant.field_state is State.RECORDING


@pytest.mark.parametrize("started_at_login", [False, True])
def test_a_finished_study_is_removed_only_after_its_last_package(participant, tmp_path, started_at_login):
    assistant = participant.assistant
    if started_at_login:
        autostart.enable(["foretask"])
    participant.join()
    participant.work("Editor", "Open")
    assistant.switch.pause()
    participant.reach_the_end()
    window, tray = participant.desk.window, Tray(assistant)
    tray.study_entries, tray.is_study_over = lambda: participant.desk.menu_entries, lambda: participant.desk.is_over
    tray.contextMenu().aboutToShow.emit()
    assert not [each for each in tray.contextMenu().actions() if "recording" in each.text()]

    choose(window, "Remove the study from this computer…")
    assert "has not been saved" in words(dialog_of(window)) and dialog_of(window).verb.text() == "Save a package…"
    press(dialog_of(window), "Cancel")
    window.send(tmp_path)
    participant.settle()
    choose(window, "Remove the study from this computer…")
    press(dialog_of(window), "Remove")
    participant.settle()
    assert not assistant.home.membership.parent.exists() and autostart.is_enabled() == started_at_login
    assert collect(participant.study, tmp_path).events == 1
    with pytest.raises(UserError, match="new invitation"):
        open_invitation(assistant, participant.invitation, participant.begin)


def test_daily_sending_takes_old_work_off_the_open_review(participant, tmp_path, monkeypatch):
    participant.join()
    participant.work("Editor", "Open", ago=900)
    participant.work("Editor", "Write")
    window = participant.review()
    participant.desk.recording.participation.set_daily_folder(tmp_path)
    monkeypatch.setattr("assistant.ui.field.desk.time", SimpleNamespace(time=lambda: time.time() + 86_400))
    participant.work("Editor", "Later", ago=-900)
    for timer in participant.desk.findChildren(QTimer):
        timer.timeout.emit()
    participant.qtbot.waitUntil(lambda: window.stretches.topLevelItemCount() == 1, timeout=60_000)
    assert collect(participant.study, tmp_path).events == 2 and "Later" in window.events.topLevelItem(0).text(1)
