"""The sign of recording where there is no tray, as on GNOME: a small bar with the state and a way to pause."""

from collections.abc import Callable

from PySide6.QtWidgets import QLabel

from assistant.engine.assistant import Assistant, State
from assistant.engine.topics import Topic
from assistant.ui.icons import tray_icon
from assistant.ui.overlay.floating import Panel
from assistant.ui.views.status import STATE_TITLES
from assistant.ui.widgets import attempt, button, label, row

_HEIGHT = 30
_ACROSS = 0.72
"""Where its middle is, as a share of the screen's width: between the clock and the menus of GNOME's top bar."""


class Indicator(Panel):
    def __init__(self, assistant: Assistant, open_window: Callable[[], object]) -> None:
        super().__init__("Foretask status")
        self._assistant = assistant
        self._icon, self._title = QLabel(), label(role="strong", wrap=False)
        self._pause = button("Pause", lambda: attempt(None, lambda: assistant.switch.pause(None)), "quiet")
        self._resume = button("Resume", lambda: attempt(None, assistant.switch.resume), "quiet")
        buttons = (self._pause, self._resume, button("Open", open_window, "quiet", "Open Foretask"))
        self.setStyleSheet("QPushButton { padding: 1px 8px; min-height: 0; }")
        self.setLayout(row(self._icon, 6, self._title, 6, *buttons, spacing=0, margins=(10, 3, 4, 3)))
        assistant.subscribe(Topic.STATE, self._refresh)
        self._refresh()
        screen = self.screen().geometry()
        self.move(screen.x() + round(screen.width() * _ACROSS) - self.width() // 2, screen.y() + 1)

    def _refresh(self) -> None:
        state, is_paused = self._assistant.shown_state, self._assistant.settings.paused
        self._icon.setPixmap(tray_icon(state).pixmap(16, 16))
        self._title.setText(STATE_TITLES[state])
        self._pause.setVisible(not is_paused and state is not State.OFF)
        self._resume.setVisible(is_paused)
        self.setFixedSize(self.sizeHint().width(), max(_HEIGHT, self.sizeHint().height()))
