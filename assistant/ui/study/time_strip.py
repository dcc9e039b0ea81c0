"""A trial drawn along its time: steps as dots, pauses as bands, hints and notes as marks above."""

from collections.abc import Callable

from PySide6.QtCore import QPointF, QRectF, Qt
from PySide6.QtGui import QColor, QMouseEvent, QPainter, QPaintEvent, QPen
from PySide6.QtWidgets import QWidget

from assistant.study.session.timeline import EntryKind, TrialTimeline, minutes_and_seconds
from assistant.ui.theme import colours

_INSET, _MARKS_Y, _TRACK_Y, _BEHAVIOUR_Y, _AXIS_Y = 10, 9, 28, 42, 48
_COLOUR_NAMES = {
    EntryKind.STEP: "link",
    EntryKind.PAUSE: "warning",
    EntryKind.HINT: "good",
    EntryKind.NOTE: "danger",
    EntryKind.SYNC: "text",
}


def colour_of(kind: EntryKind) -> QColor:
    return QColor(getattr(colours(), _COLOUR_NAMES.get(kind, "muted")))


class TimeStrip(QWidget):
    """The list beside it says the same in words, and serves the keyboard."""

    def __init__(self, seek: Callable[[float], object]) -> None:
        super().__init__()
        self._seek = seek
        self._trial: TrialTimeline | None = None
        self._position = 0.0
        self.setFixedHeight(_AXIS_Y + self.fontMetrics().height())
        self.setCursor(Qt.CursorShape.PointingHandCursor)

    def show_moment(self, trial: TrialTimeline, position: float) -> None:
        self._trial, self._position = trial, position
        self.update()

    def mousePressEvent(self, event: QMouseEvent) -> None:
        self.mouseMoveEvent(event)

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        if self._trial:
            share = min(max((event.position().x() - _INSET) / (self.width() - 2 * _INSET), 0), 1)
            start = self._trial.trial.started_at
            self._seek(start + share * (self._trial.end - start))

    def paintEvent(self, event: QPaintEvent) -> None:
        if (trial := self._trial) is None:
            return
        theme, start = colours(), trial.trial.started_at

        def x(time: float) -> float:
            return _INSET + (self.width() - 2 * _INSET) * min(max(time - start, 0) / max(trial.end - start, 0.001), 1)

        with QPainter(self) as painter:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            painter.setPen(Qt.PenStyle.NoPen)

            def band(begin: float, end: float, y: float, height: float, colour: QColor) -> None:
                painter.setBrush(colour)
                painter.drawRoundedRect(QRectF(x(begin), y - height / 2, x(end) - x(begin), height), 3, 3)

            band(start, trial.end, _TRACK_Y, 6, QColor(theme.line))
            for entry in (each for each in trial.entries if each.seconds):
                colour, is_behaviour = colour_of(entry.kind), entry.kind is EntryKind.BEHAVIOUR
                colour.setAlphaF(0.35)
                y, height = (_BEHAVIOUR_Y, 5) if is_behaviour else (_TRACK_Y, 14)
                band(entry.time, entry.time + entry.seconds, y, height, colour)
            painter.setPen(QPen(QColor(theme.window), 1.5))
            for entry in (each for each in trial.entries if each.kind in _COLOUR_NAMES and not each.seconds):
                painter.setBrush(colour_of(entry.kind))
                at = x(entry.time)
                if entry.kind is EntryKind.STEP:
                    painter.drawEllipse(QPointF(at, _TRACK_Y), 5.5, 5.5)
                else:
                    corners = ((at - 7, _MARKS_Y - 5), (at + 7, _MARKS_Y - 5), (at, _MARKS_Y + 7))
                    painter.drawPolygon([QPointF(*corner) for corner in corners])
            painter.setPen(QPen(QColor(theme.text), 2, c=Qt.PenCapStyle.RoundCap))
            painter.drawLine(QPointF(x(self._position), _TRACK_Y - 11), QPointF(x(self._position), _TRACK_Y + 11))
            painter.setPen(QColor(theme.muted))
            axis = QRectF(_INSET, _AXIS_Y - 2, self.width() - 2 * _INSET, self.fontMetrics().height())
            painter.drawText(axis, Qt.AlignmentFlag.AlignLeft, minutes_and_seconds(self._position - start))
            painter.drawText(axis, Qt.AlignmentFlag.AlignRight, minutes_and_seconds(trial.end - start))
