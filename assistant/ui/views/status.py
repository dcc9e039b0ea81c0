"""What the tray shows and offers, for desktops that have no tray."""

from collections.abc import Callable
from functools import partial

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QApplication, QLabel, QWidget

from assistant.engine.assistant import Assistant, State
from assistant.engine.topics import Topic
from assistant.ui.icons import tray_icon
from assistant.ui.onboarding.helper_offer import HelperOffer
from assistant.ui.tray import PAUSES
from assistant.ui.widgets import STRETCH, Notice, attempt, button, column, label, menu_button, row
from assistant.ui.widgets.watcher import Watcher
from assistant.words import first_few, when

STATE_TITLES = {
    State.OFF: "Not recording",
    State.RECORDING: "Recording",
    State.PAUSED: "Paused",
    State.TEACHING: "Teaching",
    State.TRAINING: "Learning",
    State.PROBLEM: "Stopped",
}


class StatusPanel(QWidget):
    """The foot of the sidebar: the state, pause and quit."""

    def __init__(self, assistant: Assistant) -> None:
        super().__init__()
        self._assistant = assistant
        self._icon, self._title, self._detail = QLabel(), label(role="strong", wrap=False), label(role="caption")
        pauses = {
            text: partial(attempt, self, partial(assistant.switch.pause, minutes)) for text, minutes in PAUSES.items()
        }
        self._pause = menu_button("Pause", pauses)
        self._resume = button("Resume", lambda: attempt(self, assistant.switch.resume), "primary")
        buttons = row(self._pause, self._resume, STRETCH, button("Quit", QApplication.quit, "quiet"), spacing=0)
        whole = column(row(self._icon, self._title, STRETCH), self._detail, 4, buttons, spacing=4, margins=(6, 0, 0, 0))
        self.setLayout(whole)
        Watcher(self, assistant, (Topic.STATE, Topic.SETTINGS), self._refresh)

    def _refresh(self) -> None:
        state, settings = self._assistant.shown_state, self._assistant.settings
        self._icon.setPixmap(tray_icon(state).pixmap(16, 16))
        self._title.setText(STATE_TITLES[state])
        self._detail.setText(
            self._explain(state) if state is self._assistant.state else "For the study that you joined"
        )
        self._pause.setVisible(not settings.paused)
        self._pause.setEnabled(state is not State.OFF)
        self._resume.setVisible(settings.paused)

    def _explain(self, state: State) -> str:
        settings = self._assistant.settings
        match state:
            case State.OFF:
                return "No application is chosen" if settings.consented else "Not set up yet"
            case State.PROBLEM:
                return "Nothing is being recorded"
            case State.PAUSED if not settings.paused:
                return "While the demo or a study runs"
            case State.PAUSED:
                until = settings.paused_until
                return f"Resumes {when(until.timestamp())}" if until else "Until you resume"
            case State.TEACHING:
                name = self._assistant.teaching.name or ""
                return self._detail.fontMetrics().elidedText(name, Qt.TextElideMode.ElideRight, self._detail.width())
        return first_few(settings.apps)


class Banners(QWidget):
    """What holds for every view: a problem, a repair of the store, no consent yet, snoozed hints."""

    def __init__(self, assistant: Assistant, set_up: Callable[[], object]) -> None:
        super().__init__()
        self._assistant = assistant
        self._problem = Notice(warning=True)
        self._unset = Notice("", button("Set up Foretask", set_up))
        self._snoozed = Notice("", button("Show hints again", lambda: attempt(self, assistant.switch.end_snooze)))
        self._repair = Notice(assistant.store.notice, button("Dismiss", self._dismiss_repair), warning=True)
        self._notices = self._problem, self._repair, self._unset, self._snoozed, HelperOffer()
        self._lines = column(*self._notices)
        self.setLayout(self._lines)
        Watcher(self, assistant, (Topic.STATE, Topic.SETTINGS, Topic.LIBRARY), self._refresh)

    def _refresh(self) -> None:
        assistant, settings = self._assistant, self._assistant.settings
        problem = assistant.problem or " ".join(assistant.library.problems)
        self._problem.say(problem)
        self._unset.say("" if settings.consented or problem else "Foretask records nothing until you have set it up.")
        until = settings.snoozed_until
        self._snoozed.say(f"Hints are snoozed. They come back {when(until.timestamp())}." if until else "")
        speaking = any(notice.text for notice in self._notices)
        self._lines.setContentsMargins(28, 18 if speaking else 0, 28, 0)

    def _dismiss_repair(self) -> None:
        self._repair.say("")
        self._refresh()
