"""A task's steps in an ordinary window, for whoever picks it by name or reaches for a hint by keyboard."""

from collections.abc import Callable

from PySide6.QtCore import QMargins, Qt
from PySide6.QtGui import QCloseEvent, QKeySequence, QShortcut
from PySide6.QtWidgets import QWidget

from assistant.engine.assistant import Assistant, State
from assistant.engine.topics import Topic
from assistant.ui.overlay.hint_text import HintText, set_line
from assistant.ui.overlay.placement import corner_place
from assistant.ui.overlay.ring import Rings
from assistant.ui.widgets import STRETCH, Notice, attempt, button, column, label, row

_TITLE_BAR = QMargins(0, 40, 0, 0)
"""Its real height is not known before the window is shown."""
_WHY_BLIND = {State.PAUSED: "recording is paused", State.TEACHING: "you are teaching"}


class WalkthroughWindow(QWidget):
    def __init__(self, assistant: Assistant) -> None:
        super().__init__(None, Qt.WindowType.Window | Qt.WindowType.WindowStaysOnTopHint)
        self.setWindowTitle("Foretask walk-through")
        self._assistant = assistant
        self.rings = Rings(lambda: assistant.guidance.look())
        self._goal, self._text, self._done = label(role="strong"), HintText(), label(role="heading")
        self._skip = button("Skip step", lambda: assistant.guidance.skip_step())
        choices = {
            "Not this": lambda goal: assistant.guidance.reject(goal),
            "Snooze": lambda _: attempt(None, assistant.switch.snooze),
            "Mute task": lambda goal: assistant.guidance.mute(goal),
        }
        self._choices = QWidget()
        self._choices.setLayout(row(*(self._choice(text, act) for text, act in choices.items()), spacing=0))
        buttons = row(self._choices, STRETCH, self._skip, button("Close", self.close))
        self._blind = Notice(warning=True)
        self._layout = layout = column(self._goal, self._text, self._blind, self._done, STRETCH, buttons, spacing=10)
        layout.setContentsMargins(20, 16, 20, 16)
        self.setLayout(layout)
        self.setMinimumSize(self.fontMetrics().averageCharWidth() * 56, self.fontMetrics().height() * 13)
        QShortcut(QKeySequence(QKeySequence.StandardKey.Cancel), self, self.close)
        for topic in (Topic.HINT, Topic.STATE):
            assistant.subscribe(topic, self._refresh)
        self._refresh()

    def closeEvent(self, event: QCloseEvent) -> None:
        self._assistant.guidance.end_walkthrough()

    def _choice(self, text: str, act: Callable[[str], object]) -> QWidget:
        def choose() -> None:
            if walk := self._assistant.guidance.walkthrough:
                act(walk.goal)
                self.close()

        return button(text, choose, "quiet")

    def _refresh(self) -> None:
        walk, can_locate = self._assistant.guidance.walkthrough, self._assistant.health.can_locate
        hint = walk.hint if walk else None
        self.rings.follow(hint if can_locate else None)
        if walk is None:
            self.hide()
            return
        set_line(self._goal, walk.goal)
        self._choices.setVisible(walk.was_offered and hint is not None)
        set_line(self._done, "" if hint else walk.ending)
        self._text.setVisible(hint is not None)
        self._skip.setVisible(hint is not None)
        if hint:
            self._text.show_hint(hint, can_locate)
        state = self._assistant.state
        is_blind = hint and state not in (State.RECORDING, State.TRAINING)
        why = _WHY_BLIND.get(state, "nothing is being recorded")
        self._blind.say(f"Foretask cannot follow your steps while {why}." if is_blind else "")
        if self.isHidden():
            self.adjustSize()
            self._move_aside()
            self.show()
            self.activateWindow()
        self._grow_to_fit()
        if any(map(self.frameGeometry().intersects, self.rings.places)):
            self._move_aside()

    def _move_aside(self) -> None:
        size = self.size().grownBy(_TITLE_BAR)
        self.move(corner_place(size, self.screen().availableGeometry(), self.rings.places, on_left=True).topLeft())

    def _grow_to_fit(self) -> None:
        """Qt does not make a window taller for wrapped text. At the foot of the screen it must grow upward."""
        self._layout.invalidate()
        lacking = self._layout.totalHeightForWidth(self.width()) - self.height()
        if lacking > 0:
            room_above = max(self.y() - self.screen().availableGeometry().top(), 0)
            rise = min(lacking, room_above)
            self.setGeometry(self.geometry().adjusted(0, -rise, 0, lacking - rise))
