"""Cropping a step's picture, and blacking out parts of it."""

from collections.abc import Callable
from functools import partial

from PySide6.QtCore import QPointF, QRectF, Qt, Signal
from PySide6.QtGui import QColor, QMouseEvent, QPainter, QPaintEvent, QPen
from PySide6.QtWidgets import QWidget

from assistant.engine.hints.step import Box, Illustration
from assistant.ui.theme import colours
from assistant.ui.widgets import STRETCH, Dialog, button, row
from assistant.ui.widgets.picture import PictureView


class _Selecting(PictureView):
    selected = Signal()

    def __init__(self) -> None:
        super().__init__()
        self._dragged = QRectF()
        self.setCursor(Qt.CursorShape.CrossCursor)

    @property
    def box(self) -> Box | None:
        """Every pixel of the picture that the selection touches."""
        area = self._dragged.normalized() & self.place
        if area.isEmpty():
            return None
        area.translate(-self.place.topLeft())
        pixels = QRectF(area.topLeft() / self.scale, area.size() / self.scale).toAlignedRect()
        return pixels.x(), pixels.y(), pixels.width(), pixels.height()

    def select(self, start: QPointF, end: QPointF) -> None:
        self._dragged = QRectF(start, end)
        self.update()
        self.selected.emit()

    def mousePressEvent(self, event: QMouseEvent) -> None:
        self.select(event.position(), event.position())

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        self.select(self._dragged.topLeft(), event.position())

    def paintEvent(self, event: QPaintEvent) -> None:
        super().paintEvent(event)
        if self.box:
            veil = QColor(colours().accent)
            with QPainter(self) as painter:
                painter.setPen(QPen(veil, 2))
                veil.setAlpha(60)
                painter.setBrush(veil)
                painter.drawRect(self._dragged.normalized() & self.place)


class RetouchDialog(Dialog):
    def __init__(self, parent: QWidget, picture: Illustration) -> None:
        from assistant.engine.procedures.pictures import blacked_out, cropped

        advice = "Drag over a part of the picture. What you black out or crop away is erased when you approve the task."
        super().__init__(parent, "Crop or black out", advice, "Keep changes")
        self._versions, self._view = [picture], _Selecting()
        self._tools = [
            button("Black out", partial(self._apply, blacked_out)),
            button("Crop", partial(self._apply, cropped)),
        ]
        self._undo = button("Undo", self._take_back, "quiet")
        self.body.addLayout(row(*self._tools, self._undo, STRETCH))
        self.body.addWidget(self._view, 1)
        self._view.selected.connect(self._enable)
        self.fit(1200, 860)
        self._show()

    @property
    def picture(self) -> Illustration:
        return self._versions[-1]

    def _apply(self, tool: Callable[[Illustration, Box], Illustration]) -> None:
        if box := self._view.box:
            self._versions.append(tool(self.picture, box))
            self._show()

    def _take_back(self) -> None:
        self._versions.pop()
        self._show()

    def _show(self) -> None:
        self._view.show_picture(*self.picture)
        self._view.select(QPointF(), QPointF())

    def _enable(self) -> None:
        """A selection that is still waiting for its tool could be mistaken for a part that is blacked out."""
        is_selected = self._view.box is not None
        for tool in self._tools:
            tool.setEnabled(is_selected)
        self._undo.setEnabled(len(self._versions) > 1)
        self.verb.setEnabled(len(self._versions) > 1 and not is_selected)
