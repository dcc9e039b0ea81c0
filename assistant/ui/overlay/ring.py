"""The ring round the next control. Clicks pass through it, and it follows the control as that moves."""

from PySide6.QtCore import QElapsedTimer, QRect, Qt, QTimer, Signal
from PySide6.QtGui import QColor, QPainter, QPaintEvent

from assistant.capture.actions import Action, Role
from assistant.capture.events import Capture, Rect
from assistant.ui.background import on_interface_thread
from assistant.ui.overlay.floating import Floating, rounded_region
from assistant.ui.overlay.placement import screen_scales, to_logical

_THICKNESS = 4
_RADIUS = 8
_APPEARING_MS = 700
"""A menu or dialog may take this long to open: until then, look often and do not call its control missing."""
_EAGER_POLL_MS = 25
_POLL_MS = 200
_PLACELESS = frozenset({Role.SHORTCUT, Role.WINDOW})


class Ring(Floating):
    changed = Signal()
    """`target` or `is_missing` changed."""

    def __init__(self, capture: Capture) -> None:
        super().__init__("Foretask ring")
        self.setWindowFlag(Qt.WindowType.WindowTransparentForInput)
        self.target: QRect | None = None
        self.is_missing = False
        self._capture = capture
        self._action: Action | None = None
        self._request = 0
        self._age = QElapsedTimer()
        self._next_look = QTimer(self, singleShot=True)
        self._next_look.timeout.connect(self._look)

    def follow(self, action: Action | None) -> None:
        action = None if action is None or action.role in _PLACELESS else action
        if action == self._action:
            return
        self._action = action
        self._request += 1
        self._next_look.stop()
        self._age.start()
        self._show_at(None, is_missing=False)
        self._look()

    def paintEvent(self, event: QPaintEvent) -> None:
        # Amber with a dark rim shows on light and dark applications alike.
        with QPainter(self) as painter:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            painter.fillRect(self.rect(), QColor("#9a5b00"))
            painter.setPen(Qt.PenStyle.NoPen)
            painter.setBrush(QColor("#ffb020"))
            painter.drawRoundedRect(self.rect().adjusted(1, 1, -1, -1), _RADIUS - 1, _RADIUS - 1)

    def _look(self) -> None:
        if self._action:
            request = self._request
            self._capture.locate(
                self._action, None, on_interface_thread(self, lambda at: self._found(request, at.place))
            )

    def _found(self, request: int, place: Rect | None) -> None:
        if request != self._request:
            return
        appearing = self._age.elapsed() < _APPEARING_MS
        target = to_logical(place, screen_scales()) if place else None
        self._show_at(target, is_missing=target is None and not appearing)
        self._next_look.start(_EAGER_POLL_MS if appearing and target is None else _POLL_MS)

    def _show_at(self, target: QRect | None, is_missing: bool) -> None:
        if target and target != self.target:
            self.setGeometry(target.adjusted(-_THICKNESS, -_THICKNESS, _THICKNESS, _THICKNESS))
            hole = self.rect().adjusted(_THICKNESS, _THICKNESS, -_THICKNESS, -_THICKNESS)
            self.setMask(rounded_region(self.rect(), _RADIUS) - rounded_region(hole, _RADIUS - _THICKNESS))
        self.setVisible(target is not None)
        if target:
            # QUIRK: a menu that opened since the last look has covered the ring.
            self.raise_()
        if (target, is_missing) != (self.target, self.is_missing):
            self.target, self.is_missing = target, is_missing
            self.changed.emit()
