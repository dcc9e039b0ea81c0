"""The tray icon, which shows the state, and its menu."""

import sys
from collections.abc import Callable, Mapping
from datetime import datetime
from functools import partial

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QApplication, QMenu, QSystemTrayIcon

from assistant.engine.assistant import Assistant, State
from assistant.engine.topics import Topic
from assistant.ui.icons import tray_icon
from assistant.ui.overlay.teaching import ask_to_teach
from assistant.ui.widgets import attempt, literal

PAUSES = {"For 15 minutes": 15, "For an hour": 60, "For 8 hours": 480, "Until I resume": None}
_LONGEST_ENTRY = 70
_MOST_LISTED_TASKS = 15
"""More are found by searching."""


def _clock_time(moment: datetime) -> str:
    return moment.astimezone().strftime("%H:%M")


def state_in_words(assistant: Assistant) -> str:
    until = assistant.settings.paused_until
    return {
        State.OFF: "Not recording",
        State.RECORDING: f"Recording {', '.join(assistant.settings.apps)}",
        State.PAUSED: f"Paused until {_clock_time(until)}" if until else "Paused",
        State.TEACHING: f"Teaching “{assistant.teaching.name}”",
        State.TRAINING: "Recording, and learning your tasks",
        State.PROBLEM: f"Not recording: {assistant.problem}",
    }[assistant.state]


class Tray(QSystemTrayIcon):
    window_requested = Signal(str)
    """With the name of a view, or empty for the last one."""
    exercise_requested = Signal()
    search_requested = Signal()

    def __init__(self, assistant: Assistant) -> None:
        super().__init__()
        self._assistant = assistant
        self.study_entries: Callable[[], Mapping[str, Callable[[], object] | None]] = dict
        """What a joined field study puts at the top of the menu."""
        self.is_study_over: Callable[[], bool] = bool
        self._menu = QMenu()
        self._menu.setAccessibleName("Foretask")
        self._menu.aboutToShow.connect(self._fill_menu)
        self.setContextMenu(self._menu)
        self.activated.connect(self._on_activated)
        assistant.subscribe(Topic.STATE, self._show_state)
        assistant.subscribe(Topic.TEAM, self._announce_team_guides)
        self._announced: set[str] = set()
        self.messageClicked.connect(lambda: self.window_requested.emit("guides"))
        self._show_state()
        # QUIRK: some panels do not open a menu that is empty when they first read it.
        self._fill_menu()

    def _on_activated(self, reason: QSystemTrayIcon.ActivationReason) -> None:
        # On macOS the same click opens the menu.
        if reason == QSystemTrayIcon.ActivationReason.Trigger and sys.platform != "darwin":
            self.window_requested.emit("")

    def _show_state(self) -> None:
        state = self._assistant.shown_state
        self.setIcon(tray_icon(state))
        # Only our own words: panels differ on whether a tooltip is markup.
        self.setToolTip(f"Foretask: {state}")

    def _announce_team_guides(self) -> None:
        if new := {offer.edition.id for offer in self._assistant.team.asking} - self._announced:
            self._announced |= new
            self.showMessage("Foretask", "A guide in your team’s folder needs another application or site. See Guides.")

    def _fill_menu(self) -> None:
        assistant, menu = self._assistant, self._menu
        for submenu in menu.findChildren(QMenu):
            submenu.deleteLater()
        menu.clear()
        study = self.study_entries()
        for text, command in study.items():
            _add(menu, text if command else _quoted(text), command)
        if not study or assistant.state is not State.OFF:
            _add(menu, _quoted(state_in_words(assistant)))
        if assistant.home.behaviour_model.exists():
            _add(menu, _quoted(assistant.behaviour.current.text))
        menu.addSeparator()
        if assistant.library.goals:
            _add(menu, "How do &I…?", self.search_requested.emit)
        if assistant.team.asking:
            _add(menu, "A team &guide needs your consent…", lambda: self.window_requested.emit("guides"))
        self._add_teaching()
        self._add_hints()
        menu.addSeparator()
        can_record = assistant.state is not State.OFF or (study and not self.is_study_over())
        if can_record and assistant.settings.paused:
            _add(menu, "&Resume recording", assistant.switch.resume)
        elif can_record:
            pauses = menu.addMenu("&Pause recording")
            for text, minutes in PAUSES.items():
                _add(pauses, text, partial(assistant.switch.pause, minutes))
        _add(menu, "Open Foret&ask", lambda: self.window_requested.emit(""))
        _add(menu, "&Settings", lambda: self.window_requested.emit("settings"))
        menu.addSeparator()
        _add(menu, "&Quit", QApplication.quit)

    def _add_teaching(self) -> None:
        assistant, menu = self._assistant, self._menu
        if assistant.teaching.name:
            _add(menu, "&Finish teaching", assistant.teaching.finish)
            _add(menu, "&Discard this example", assistant.teaching.discard)
        elif assistant.state is State.OFF:
            _add(menu, "&Choose applications…", lambda: self.window_requested.emit("settings"))
        else:
            _add(menu, "&Teach a task…", lambda: ask_to_teach(assistant))
            _add(menu, "Find &my routines…", lambda: self.window_requested.emit("routines"))
            # Researchers' items appear once they have been used from the window.
            if assistant.home.behaviour_model.exists():
                _add(menu, "Teach how I &browse…", self.exercise_requested.emit)
        if assistant.home.recent_studies.exists():
            _add(menu, "Run a stud&y…", lambda: self.window_requested.emit("studies"))

    def _add_hints(self) -> None:
        assistant, menu = self._assistant, self._menu
        guidance, goals = assistant.guidance, assistant.library.goals
        if not goals:
            return
        if hint := guidance.coach.hint:
            _add(menu, f"&Not this: {_quoted(hint.goal)}", partial(guidance.reject, hint.goal))
            _add(menu, "Mut&e this task", partial(guidance.mute, hint.goal))
            _add(menu, "S&kip this step", guidance.skip_step)
        if len(goals) <= _MOST_LISTED_TASKS:
            walks = menu.addMenu("&Walk me through")
            for goal in goals:
                _add(walks, _quoted(goal), partial(guidance.walk_through, goal))
        if until := assistant.settings.snoozed_until:
            _add(menu, f"Show &hints again (snoozed until {_clock_time(until)})", assistant.switch.end_snooze)
        else:
            _add(menu, "Snooze &hints for an hour", assistant.switch.snooze)
        if muted := guidance.coach.feedback.muted_goals:
            unmute = menu.addMenu("&Unmute")
            for goal in muted:
                _add(unmute, _quoted(goal), partial(guidance.unmute, goal))
        if guidance.last_rejection:
            _add(menu, f"Und&o “Not this” for {_quoted(guidance.last_rejection.goal)}", guidance.undo_rejection)


def _quoted(text: str) -> str:
    return literal(text if len(text) <= _LONGEST_ENTRY else f"{text[:_LONGEST_ENTRY]}…")


def _add(menu: QMenu, text: str, command: Callable[[], object] | None = None) -> None:
    entry = menu.addAction(text)
    entry.setEnabled(command is not None)
    if command:
        entry.triggered.connect(lambda: attempt(None, command))
