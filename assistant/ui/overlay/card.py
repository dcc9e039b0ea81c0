"""A hint on screen: a card that names the task and its next step, and a ring round that control."""

from collections.abc import Callable
from functools import cached_property
from typing import TYPE_CHECKING

from PySide6.QtCore import QObject, QRect, QSize, QTimer, Signal, SignalInstance
from PySide6.QtGui import QCursor, QGuiApplication

from assistant.capture.events import Sight
from assistant.engine.hints.hint import Hint
from assistant.ui.background import on_interface_thread
from assistant.ui.overlay.floating import Panel
from assistant.ui.overlay.hint_text import HintText, set_line
from assistant.ui.overlay.placement import card_place, corner_place, on_screen
from assistant.ui.overlay.ring import Rings
from assistant.ui.widgets import STRETCH, Glyph, button, column, label, row

if TYPE_CHECKING:
    from assistant.capture.linux.notifications import Notification

_CARD_CHARACTERS = 52
_FIRST_LOOK_MS = 150
"""A new card waits this long for its ring, rather than appear in a corner and jump."""


class Overlay(QObject):
    rejected = Signal(str)
    snoozed = Signal()
    muted = Signal(str)
    skipped = Signal()

    def __init__(self, look: Callable[[], None], with_choices: bool = True) -> None:
        """`look` checks the hint against the screen. Without choices there is no snooze or mute, as in a study."""
        super().__init__()
        self.can_locate = True
        self._has_choices = with_choices
        self.rings, self.card = Rings(look), Panel("Foretask hint")
        self._hint: Hint | None = None
        self._goal, self._confidence, self._text = label(role="strong"), label(role="pill"), HintText()
        self._last_controls: list[QRect] = []
        self._first_look = QTimer(self, singleShot=True, interval=_FIRST_LOOK_MS)
        self._first_look.timeout.connect(self._draw)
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

    def present(self, hint: Hint | None) -> None:
        if hint == self._hint:
            return
        earlier, self._hint = self._hint, hint
        if QGuiApplication.platformName() == "wayland":
            self._notify(hint)
            return
        if not (hint and earlier):
            self._last_controls = []
            self._first_look.start() if hint and self.can_locate and hint.steps[
                0
            ].has_place else self._first_look.stop()
        elif earlier.steps[0] != hint.steps[0] and earlier.steps[0].fills_in:
            # The person may still be typing there.
            self._last_controls = self.rings.places[:1]
        self.rings.follow(hint if self.can_locate else None)
        self._draw()

    def _answer(self, choice: SignalInstance) -> None:
        if self._hint:
            choice.emit(self._hint.goal)

    @cached_property
    def _notification(self) -> "Notification":
        from assistant.capture.linux.notifications import Notification

        buttons = {"Not this": lambda: self._answer(self.rejected), "Skip step": self.skipped.emit}
        if self._has_choices:
            buttons |= {"Snooze": self.snoozed.emit, "Mute task": lambda: self._answer(self.muted)}
        return Notification({words: on_interface_thread(self, press) for words, press in buttons.items()})

    def _notify(self, hint: Hint | None) -> None:
        """Without XWayland a card would take the focus, and close the very menu that it speaks of."""
        if hint:
            self._notification.show(hint.goal, f"{hint.instructions}\n{hint.progress} · {hint.explanation}")
        else:
            self._notification.close()

    def _draw(self) -> None:
        hint, rings = self._hint, self.rings.places
        if hint is None:
            self.card.hide()
            self._text.forget()
            return
        if self._first_look.isActive() and hint.cue.location.sight is Sight.UNKNOWN:
            return
        set_line(self._goal, hint.goal)
        self._confidence.setText(f"{min(hint.confidence, 0.99):.0%} sure")
        self._text.show_hint(hint, self.can_locate)
        self._skip.setText("Done" if hint.steps[0].is_manual else "Skip step")
        self._layout.invalidate()
        width = max(self.card.fontMetrics().averageCharWidth() * _CARD_CHARACTERS, self._layout.minimumSize().width())
        place = self._place(hint, QSize(width, self._layout.totalHeightForWidth(width)), rings)
        self.card.setFixedSize(place.size())
        self.card.move(place.topLeft())
        self.card.show()
        self.card.raise_()

    def _place(self, hint: Hint, size: QSize, rings: list[QRect]) -> QRect:
        screen = QGuiApplication.screenAt(rings[0].center() if rings else QCursor.pos()) or self.card.screen()
        now = self.card.geometry() if self.card.isVisible() else None
        if rings:
            work = [*filter(None, [on_screen(hint.cue.location.surround)]), *self._last_controls]
            return card_place(size, screen.availableGeometry(), rings, work, now)
        is_awaited = (
            hint.cue.location.sight not in (Sight.ABOVE, Sight.BELOW, Sight.AMBIGUOUS) and not hint.cue.is_missing
        )
        if now and is_awaited and hint.steps[0].has_place:
            return QRect(now.topLeft(), size)
        return corner_place(size, screen.availableGeometry(), self._last_controls)
