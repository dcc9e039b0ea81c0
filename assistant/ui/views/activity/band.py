"""How the person was navigating, as a coloured band over time."""

from collections import Counter
from collections.abc import Sequence
from datetime import datetime

from PySide6.QtCore import QRectF, Qt
from PySide6.QtGui import QColor, QPainter, QPaintEvent
from PySide6.QtWidgets import QWidget

from assistant.engine.behaviour.band import BehaviourStretch
from assistant.ui.theme import colours
from assistant.words import duration

BAND_SECONDS = 3 * 3600
# Okabe and Ito's colours, which stay apart under colour blindness.
_FILLS = ("#56b4e9", "#e69f00", "#009e73", "#cc79a7", "#0072b2", "#d55e00", "#f0e442")
_BAND_HEIGHT = 14


class Band(QWidget):
    def __init__(self) -> None:
        super().__init__()
        self._stretches: Sequence[BehaviourStretch] = ()
        self._end = 0.0
        self._fills: dict[str, QColor] = {}
        self._legend: dict[str, str] = {}
        self.setAccessibleName("Behaviour")
        self.setFixedHeight(_BAND_HEIGHT + 8 + self.fontMetrics().height())

    def show_stretches(self, stretches: Sequence[BehaviourStretch], end: float) -> None:
        self._stretches, self._end = stretches, end
        seconds: Counter[str] = Counter()
        for stretch in stretches:
            seconds[stretch.label] += round(stretch.end - stretch.start)
        self._legend = {name: f"{name} {duration(seconds[name])}" for name in sorted(seconds)}
        for name in self._legend:
            self._fills.setdefault(name, QColor(_FILLS[len(self._fills) % len(_FILLS)]))
        self.setAccessibleDescription(", ".join(self._legend.values()))
        self.setVisible(bool(stretches))
        self.update()

    def paintEvent(self, event: QPaintEvent) -> None:
        start, scale = self._end - BAND_SECONDS, self.width() / BAND_SECONDS
        with QPainter(self) as painter:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            painter.setPen(Qt.PenStyle.NoPen)
            painter.setBrush(QColor(colours().line))
            painter.drawRoundedRect(QRectF(0, 0, self.width(), _BAND_HEIGHT), 3, 3)
            for stretch in self._stretches:
                place = QRectF((stretch.start - start) * scale, 0, (stretch.end - stretch.start) * scale, _BAND_HEIGHT)
                painter.fillRect(place, self._fills[stretch.label])
            self._paint_legend(painter, start)

    def _paint_legend(self, painter: QPainter, start: float) -> None:
        line = QRectF(self.rect().adjusted(0, _BAND_HEIGHT + 6, 0, 0))
        painter.setPen(QColor(colours().muted))
        for seconds, side in ((start, Qt.AlignmentFlag.AlignLeft), (self._end, Qt.AlignmentFlag.AlignRight)):
            painter.drawText(line, side, f"{datetime.fromtimestamp(seconds):%H:%M}")
        widths = [self.fontMetrics().horizontalAdvance(text) + 32 for text in self._legend.values()]
        left = (self.width() - sum(widths) + 18) / 2
        for (name, text), width in zip(self._legend.items(), widths, strict=True):
            painter.fillRect(QRectF(left, line.center().y() - 6, 9, 9), self._fills[name])
            painter.drawText(QRectF(left + 14, line.top(), width, line.height()), Qt.AlignmentFlag.AlignLeft, text)
            left += width
