"""Cropping a step's picture, and blacking out parts of it."""

from collections.abc import Sequence
from typing import NamedTuple

from PySide6.QtCore import QPointF, QRectF, Qt, Signal
from PySide6.QtGui import QColor, QMouseEvent, QPainter, QPaintEvent, QPen
from PySide6.QtWidgets import QWidget

from assistant.engine.hints.step import Box, Illustration, Step
from assistant.engine.procedures.blacking_out import BlackOut
from assistant.engine.procedures.pictures import blacked_out, cropped
from assistant.ui.theme import colours
from assistant.ui.widgets import STRETCH, Dialog, button, row
from assistant.ui.widgets.picture import PictureView
from assistant.ui.widgets.tables import table, table_row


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


class _Version(NamedTuple):
    picture: Illustration
    corner: tuple[int, int] = (0, 0)
    """Where it begins in the original."""
    boxes: tuple[Box, ...] = ()


class RetouchDialog(Dialog):
    def __init__(self, parent: QWidget, picture: Illustration) -> None:
        advice = "Drag over a part of the picture. What you black out or crop away is erased when you approve the task."
        super().__init__(parent, "Crop or black out", advice, "Keep changes")
        self._versions, self._view = [_Version(picture)], _Selecting()
        self._tools = [button("Black out", self._black_out), button("Crop", self._crop)]
        self._undo = button("Undo", self._take_back, "quiet")
        self.body.addLayout(row(*self._tools, self._undo, STRETCH))
        self.body.addWidget(self._view, 1)
        self._view.selected.connect(self._enable)
        self.fit(1200, 860)
        self._show()

    @property
    def picture(self) -> Illustration:
        return self._versions[-1].picture

    @property
    def boxes(self) -> tuple[Box, ...]:
        """What was blacked out, in the original's pixels."""
        return self._versions[-1].boxes

    def _black_out(self) -> None:
        if box := self._view.box:
            corner = self._versions[-1].corner
            self._add(_Version(blacked_out(self.picture, box), corner, (*self.boxes, self._in_original(box))))

    def _crop(self) -> None:
        if box := self._view.box:
            self._add(_Version(cropped(self.picture, box), self._in_original(box)[:2], self.boxes))

    def _in_original(self, box: Box) -> Box:
        left, top = self._versions[-1].corner
        return box[0] + left, box[1] + top, box[2], box[3]

    def _add(self, version: _Version) -> None:
        self._versions.append(version)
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


class OtherPicturesDialog(Dialog):
    def __init__(self, parent: QWidget, steps: Sequence[Step], offers: Sequence[BlackOut]) -> None:
        advice = (
            "Those that show the same window are ticked. Look at each: what has moved or scrolled "
            "needs a black-out of its own."
        )
        super().__init__(parent, "Black out the same in other pictures?", advice, "Black out")
        self._offers = offers
        self._rows, self._view = table("Other pictures", {"Step": 0}), PictureView()
        for offer in offers:
            item = table_row((f"{offer.step + 1}. {steps[offer.step].text}",))
            item.setCheckState(0, Qt.CheckState.Checked if offer.is_same_window else Qt.CheckState.Unchecked)
            self._rows.addTopLevelItem(item)
        beside = row(spacing=12)
        beside.addWidget(self._rows, 1)
        beside.addWidget(self._view, 2)
        self.body.addLayout(beside, 1)
        self._rows.currentItemChanged.connect(self._preview)
        self._rows.itemChanged.connect(self._preview)
        self._rows.setCurrentIndex(self._rows.model().index(0, 0))
        self.require(lambda: self.chosen, self._rows.itemChanged)
        self.fit(1100, 640)
        self._rows.setFocus()

    @property
    def chosen(self) -> list[BlackOut]:
        items = map(self._rows.topLevelItem, range(len(self._offers)))
        ticks = (item is not None and item.checkState(0) == Qt.CheckState.Checked for item in items)
        return [offer for offer, is_ticked in zip(self._offers, ticks, strict=True) if is_ticked]

    def _preview(self) -> None:
        offer = self._offers[self._rows.currentIndex().row()]
        self._view.show_picture(*(offer.applied() if offer in self.chosen else offer.original))
