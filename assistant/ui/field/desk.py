"""Joins a field study's recording to the tray. Nothing here is loaded until a study is joined."""

import time
from collections.abc import Callable, Sequence
from functools import cached_property, partial
from pathlib import Path

from PySide6.QtCore import QObject, Qt, QTimer, Signal

from assistant.capture.events import Capture
from assistant.engine.assistant import Assistant, State
from assistant.engine.topics import Topic
from assistant.study.field.participation import Participation
from assistant.study.field.recording import FieldPhase, FieldRecording
from assistant.ui.background import post, run_in_background
from assistant.ui.field.prompts import PromptCard, prompt_dialog
from assistant.ui.field.window import ParticipantWindow, phase_in_words
from assistant.ui.qt import bring_forward
from assistant.ui.widgets import Dialog, attempt

_TICK_MS = 1000
_DAILY_CHECK_MS = 600_000


class FieldDesk(QObject):
    left = Signal()

    def __init__(self, assistant: Assistant, capture: Capture) -> None:
        super().__init__()
        self._assistant = assistant
        self.recording = FieldRecording(Participation(assistant.home), capture, post, lambda: assistant.switch.is_held)
        self.card: PromptCard | None = None
        self._dialog: Dialog | None = None
        self._shown: object = None
        self._sending_problem = ""
        self._has_told_of_end = False
        self.recording.changed = self._follow
        self._timers = [QTimer(self, interval=_TICK_MS), QTimer(self, interval=_DAILY_CHECK_MS)]
        for timer, work in zip(self._timers, (self.recording.tick, self._send_daily), strict=True):
            timer.timeout.connect(work)
            timer.start()
        assistant.subscribe(Topic.SETTINGS, self._follow_pause)
        self._follow()
        self._send_daily()

    @property
    def menu_entries(self) -> dict[str, Callable[[], object] | None]:
        entries: dict[str, Callable[[], object] | None] = {phase_in_words(self.recording): None}
        if self.recording.open_prompt:
            entries["Answer the stud&y’s question…"] = self.ask_in_dialog
        trouble = "The study’s package was not sent: " * bool(self._sending_problem)
        return entries | {f"{trouble}Re&view and send…": self.show_window}

    @property
    def is_over(self) -> bool:
        return self.recording.phase is FieldPhase.OVER

    @cached_property
    def window(self) -> ParticipantWindow:
        window = ParticipantWindow(self._assistant, self.recording)
        window.left.connect(self._leave)
        window.failure.say(self._sending_problem)
        return window

    def show_window(self, takes_focus: bool = True) -> None:
        window = self.window
        window.setAttribute(Qt.WidgetAttribute.WA_ShowWithoutActivating, not takes_focus)
        bring_forward(window) if takes_focus else window.show()

    def ask_in_dialog(self) -> None:
        if (asking := self.recording.open_prompt) and self.card and not self._dialog:
            self.recording.hold_prompt()
            self.card.hide()
            self._dialog = prompt_dialog(self.recording, asking.prompt)
            self._dialog.finished.connect(lambda: setattr(self, "_dialog", None))
            bring_forward(self._dialog)

    def close(self) -> None:
        for timer in self._timers:
            timer.stop()
        self.recording.close()
        self.recording.changed = lambda: None
        self.recording.participation.store.close()

    def _follow_pause(self) -> None:
        if self._timers[0].isActive():
            self.recording.tick()
            self._follow()

    def _follow(self) -> None:
        recording = self.recording
        state = State.PROBLEM if recording.problem else _STATES.get(recording.phase, State.OFF)
        self._show_state(state)
        asking = recording.open_prompt
        if (shown := asking.record.id if asking else None) != self._shown:
            self._shown = shown
            self._close_prompt()
            if asking:
                self.card = PromptCard(recording, asking.prompt, self.ask_in_dialog)
                self.card.present()
        if "window" in vars(self):
            self.window.refresh()
        if self.is_over and not self._has_told_of_end:
            self._has_told_of_end = True
            if recording.closing_items or not recording.participation.membership.has_sent_all:
                self.show_window(takes_focus=False)

    def _show_state(self, state: State) -> None:
        self._assistant.field_state = state
        self._assistant.notify(Topic.STATE)

    def _close_prompt(self) -> None:
        card, dialog, self.card, self._dialog = self.card, self._dialog, None, None
        if card:
            card.hide()
            card.deleteLater()
        if dialog and dialog.isVisible():
            dialog.close()

    def _send_daily(self) -> None:
        def note(problem: str) -> None:
            if problem != self._sending_problem and "window" in vars(self):
                self.window.failure.say(problem)
            self._sending_problem = problem

        def show_rest(saved: Sequence[Path]) -> None:
            note("")
            if saved and "window" in vars(self) and self.window.isVisible():
                self.window.reload()

        if self.recording.participation.membership.daily_folder:
            run_in_background(self, partial(self.recording.participation.send_daily, time.time()), show_rest, note)

    def _leave(self) -> None:
        self.close()
        self._close_prompt()
        self.left.emit()
        if self._assistant.settings.paused and self._assistant.state is State.OFF:  # Nothing is left to pause.
            attempt(None, self._assistant.switch.resume)
        self._show_state(State.OFF)
        self.window.close()


_STATES = {FieldPhase.RECORDING: State.RECORDING, FieldPhase.PAUSED: State.PAUSED}
