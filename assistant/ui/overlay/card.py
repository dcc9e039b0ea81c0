"""A hint on screen: a card that names the task and its next step, and a ring round that control."""

from functools import cached_property
from typing import TYPE_CHECKING

from PySide6.QtCore import QObject, QSize, Signal, SignalInstance
from PySide6.QtGui import QCursor, QGuiApplication

from assistant.capture.events import Capture
from assistant.engine.hints.hint import Hint
from assistant.ui.overlay.floating import Panel
from assistant.ui.overlay.hint_text import HintText, set_line
from assistant.ui.overlay.placement import card_place
from assistant.ui.overlay.ring import Ring
from assistant.ui.widgets import STRETCH, Glyph, button, column, label, row

if TYPE_CHECKING:
    from assistant.capture.linux.notifications import Notification

_CARD_CHARACTERS = 58


class Overlay(QObject):
    rejected = Signal(str)
    snoozed = Signal()
    muted = Signal(str)
    skipped = Signal()

    def __init__(self, capture: Capture, with_choices: bool = True) -> None:
        """Without choices there is no snooze or mute, as in a study."""
        super().__init__()
        self.can_locate = True
        self.ring, self.card = Ring(capture), Panel("Foretask hint")
        self._hint: Hint | None = None
        self._goal, self._confidence, self._text = label(role="strong"), label(role="pill"), HintText()
        self._skip = button("Skip step", self.skipped.emit, "quiet")
        choices = [button("Not this", lambda: self._answer(self.rejected), "quiet")]
        if with_choices:
            choices.append(button("Snooze", self.snoozed.emit, "quiet", "Snooze hints for an hour"))
            choices.append(button("Mute task", lambda: self._answer(self.muted), "quiet", "Mute this task"))
        heading = row(Glyph("pointer"), self._goal, self._confidence, grow=self._goal)
        self._layout = column(heading, self._text, row(self._skip, STRETCH, *choices, spacing=0), spacing=8)
        self._layout.setContentsMargins(18, 14, 16, 10)
        self.card.setLayout(self._layout)
        self.card.ensurePolished()
        self.ring.changed.connect(self._draw)

    def present(self, hint: Hint | None) -> None:
        if hint == self._hint:
            return
        self._hint = hint
        if QGuiApplication.platformName() == "wayland":
            self._notify(hint)
            return
        self.ring.follow(hint.steps[0].action if hint and self.can_locate else None)
        self._draw()

    def _answer(self, choice: SignalInstance) -> None:
        if self._hint:
            choice.emit(self._hint.goal)

    @cached_property
    def _notification(self) -> "Notification":
        from assistant.capture.linux.notifications import Notification

        return Notification()

    def _notify(self, hint: Hint | None) -> None:
        """On Wayland a card would take the focus, and close the very menu that it speaks of."""
        if hint:
            self._notification.show(hint.goal, f"{hint.instructions}\n{hint.progress} · {hint.explanation}")
        else:
            self._notification.close()

    def _draw(self) -> None:
        hint, target = self._hint, self.ring.target
        if hint is None:
            self.card.hide()
            self._text.forget()
            return
        is_missing = self.ring.is_missing or not self.can_locate
        set_line(self._goal, hint.goal)
        self._confidence.setText(f"{min(hint.confidence, 0.99):.0%} sure")
        self._skip.setVisible(is_missing or hint.steps[0].action is None)
        self._text.show_hint(hint, is_missing)
        self._layout.invalidate()
        width = max(self.card.fontMetrics().averageCharWidth() * _CARD_CHARACTERS, self._layout.minimumSize().width())
        screen = QGuiApplication.screenAt(target.center() if target else QCursor.pos()) or self.card.screen()
        place = card_place(QSize(width, self._layout.totalHeightForWidth(width)), screen.availableGeometry(), target)
        self.card.setFixedSize(place.size())
        self.card.move(place.topLeft())
        self.card.show()
        self.card.raise_()
