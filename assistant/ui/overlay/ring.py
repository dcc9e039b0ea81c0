"""The rings round the next control, the end of its drag and the box to scroll. Clicks pass through them."""

from collections.abc import Callable

from PySide6.QtCore import QElapsedTimer, QObject, QRect, Qt, QTimer
from PySide6.QtGui import QColor, QPainter, QPaintEvent

from assistant.capture.events import Location, Sight
from assistant.engine.hints.hint import Hint
from assistant.ui.overlay.floating import Floating, is_on_xwayland, rounded_region
from assistant.ui.overlay.placement import on_screen

_RADIUS = 8
_SIDES = ("top", "bottom", "left", "right")
_EAGER_POLL_MS, _POLL_MS = 15, 200
_AWAITING, _SETTLING = 0.04, 0.3
"""The pause between looks, as a share of the time since the person acted: while a menu, list or dialog is awaited,
and once the control is found but may still slide into its place."""
# A bright band with a dark rim shows on light and dark applications alike.
_AMBER, _BLUE = ("#ffb020", "#9a5b00"), ("#5cb8ff", "#0b4f8a")


class Ring:
    def __init__(self, title: str, colours: tuple[str, str], thickness: int = 4) -> None:
        self.target: QRect | None = None
        self._thickness = thickness
        # QUIRK: under XWayland a window takes the clicks in its whole rectangle, whatever its shape.
        titles = [f"{title}, {side}" for side in _SIDES] if is_on_xwayland() else [title]
        self.windows = [_Band(each, colours, thickness) for each in titles]

    def surround(self, target: QRect | None) -> None:
        band = self._thickness
        if target and target != self.target:
            outline = target.adjusted(-band, -band, band, band)
            parts = _sides(outline, band) if self.windows[1:] else [outline]
            for window, part in zip(self.windows, parts, strict=True):
                window.cover(part, outline)
        self.target = target
        for window in self.windows:
            window.setVisible(target is not None)

    def raise_(self) -> None:
        for window in self.windows:
            window.raise_()


def _sides(outline: QRect, band: int) -> list[QRect]:
    """In the order of _SIDES."""
    across = QRect(outline.left(), outline.top(), outline.width(), band)
    down = QRect(outline.left(), outline.top() + band, band, outline.height() - 2 * band)
    return [across, across.translated(0, outline.height() - band), down, down.translated(outline.width() - band, 0)]


class _Band(Floating):
    """A window that shows a ring, or one side of it."""

    def __init__(self, title: str, colours: tuple[str, str], thickness: int) -> None:
        super().__init__(title)
        self.setWindowFlag(Qt.WindowType.WindowTransparentForInput)
        self._colours, self._thickness = colours, thickness
        self._outline = QRect()

    def cover(self, part: QRect, outline: QRect) -> None:
        band = self._thickness
        self._outline = outline.translated(-part.topLeft())
        self.setGeometry(part)
        hole = self._outline.adjusted(band, band, -band, -band)
        self.setMask(rounded_region(self._outline, _RADIUS) - rounded_region(hole, _RADIUS - band))
        self.update()

    def paintEvent(self, event: QPaintEvent) -> None:
        band, rim = self._colours
        with QPainter(self) as painter:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            painter.fillRect(self.rect(), QColor(rim))
            painter.setPen(Qt.PenStyle.NoPen)
            painter.setBrush(QColor(band))
            painter.drawRoundedRect(self._outline.adjusted(1, 1, -1, -1), _RADIUS - 1, _RADIUS - 1)


class Rings(QObject):
    """Draws where a hint's control is, and calls `look` for as long as there is a hint, so that it stays true."""

    def __init__(self, look: Callable[[], None]) -> None:
        super().__init__()
        self.control, self.drop = Ring("Foretask ring", _AMBER), Ring("Foretask drop", _BLUE)
        self.scroller = Ring("Foretask area", _BLUE, thickness=3)
        self._look = look
        self._hint: Hint | None = None
        self._age = QElapsedTimer()
        self._outdated: list[QRect] = []
        """The rings as they were when the person last acted."""
        self._next_look = QTimer(self, singleShot=True)
        self._next_look.timeout.connect(self._poll)

    @property
    def places(self) -> list[QRect]:
        """What is ringed, the control first."""
        return [ring.target for ring in (self.control, self.drop, self.scroller) if ring.target]

    def follow(self, hint: Hint | None) -> None:
        earlier, self._hint = self._hint, hint
        location = hint.cue.location if hint else Location()
        self.control.surround(on_screen(location.place))
        self.drop.surround(on_screen(location.drop) if self.control.target else None)
        self.scroller.surround(on_screen(location.scroller) if location.sight in (Sight.ABOVE, Sight.BELOW) else None)
        if hint is None:
            self._next_look.stop()
        elif earlier is None or (earlier.steps[0], earlier.cue.changes) != (hint.steps[0], hint.cue.changes):
            self._outdated = self.places
            self._age.start()
            self._next_look.start(0)

    def _poll(self) -> None:
        is_awaited = self.control.target is None or self.places == self._outdated
        pause = round(self._age.elapsed() * (_AWAITING if is_awaited else _SETTLING))
        self._next_look.start(min(max(pause, _EAGER_POLL_MS), _POLL_MS))
        for ring in (self.control, self.drop, self.scroller):
            if ring.target:
                # QUIRK: a menu that opened since the last look has covered the ring.
                ring.raise_()
        self._look()
