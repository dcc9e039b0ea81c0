"""A list of steps, each with its number in a disc, its words and a quieter line."""

from collections.abc import Sequence
from enum import Enum, auto
from typing import NamedTuple

from PySide6.QtCore import QModelIndex, QPersistentModelIndex, QRect, QSize, Qt
from PySide6.QtGui import QColor, QFont, QPainter, QPixmap
from PySide6.QtWidgets import QListWidget, QListWidgetItem, QStyle, QStyledItemDelegate, QStyleOptionViewItem

from assistant.ui.icons import glyph
from assistant.ui.theme import colours

THUMBNAIL = QSize(64, 40)
_Index = QModelIndex | QPersistentModelIndex


class StepMark(Enum):
    PLAIN = auto()
    DOUBTFUL = auto()
    DONE = auto()


class StepRow(NamedTuple):
    text: str
    detail: str = ""
    mark: StepMark = StepMark.PLAIN
    thumbnail: QPixmap | None = None


class StepList(QListWidget):
    def __init__(self, has_details: bool = True) -> None:
        super().__init__()
        self.rows: Sequence[StepRow] = ()
        self.has_details = has_details
        self.setAccessibleName("Steps")
        self.setItemDelegate(_StepPainter(self))
        self.setUniformItemSizes(True)
        self.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)

    @property
    def row_height(self) -> int:
        line = self.fontMetrics().height()
        return 2 * line + 20 if self.has_details else line + 12

    def fill(self, rows: Sequence[StepRow], current: int) -> None:
        """Emits nothing, and stays scrolled as it is unless the current row would be out of sight."""
        self.rows = rows
        self.blockSignals(True)
        while self.count() > len(rows):
            self.takeItem(self.count() - 1)
        for at, row in enumerate(rows):
            item = self.item(at) if at < self.count() else QListWidgetItem(self)
            item.setText(row.text)
            item.setData(Qt.ItemDataRole.AccessibleDescriptionRole, row.detail)
        self.setCurrentRow(current)
        self.blockSignals(False)
        self.viewport().update()


class _StepPainter(QStyledItemDelegate):
    def __init__(self, steps: StepList) -> None:
        super().__init__(steps)
        self._steps = steps

    def sizeHint(self, option: QStyleOptionViewItem, index: _Index) -> QSize:
        return QSize(0, self._steps.row_height)

    def paint(self, painter: QPainter, option: QStyleOptionViewItem, index: _Index) -> None:
        row, theme, align = self._steps.rows[index.row()], colours(), Qt.AlignmentFlag
        self._steps.style().drawPrimitive(QStyle.PrimitiveElement.PE_PanelItemViewItem, option, painter, self._steps)
        painter.save()
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        side = option.fontMetrics.height() + (8 if self._steps.has_details else 4)
        disc = QRect(option.rect.left() + 8, option.rect.center().y() - side // 2 + 1, side, side)
        self._paint_disc(painter, option, disc, index.row() + 1, row.mark)
        area = option.rect.adjusted(side + 18, 0, -8, 0)
        if row.thumbnail:
            place = QRect(area.topLeft(), row.thumbnail.deviceIndependentSize().toSize())
            place.moveCenter(area.center())
            place.moveRight(area.right())
            painter.drawPixmap(place, row.thumbnail)
            painter.setPen(QColor(theme.edge))
            painter.setBrush(Qt.BrushStyle.NoBrush)
            painter.drawRect(place)
            area.setRight(area.right() - THUMBNAIL.width() - 8)
        lines = [(row.text, theme.muted if row.mark is StepMark.DONE else theme.text, align.AlignVCenter)]
        if row.detail and self._steps.has_details:
            area.adjust(0, 9, 0, -9)
            quiet = theme.warning if row.mark is StepMark.DOUBTFUL else theme.muted
            lines = [(row.text, theme.text, align.AlignTop), (row.detail, quiet, align.AlignBottom)]
        painter.setFont(option.font)
        for text, colour, alignment in lines:
            painter.setPen(QColor(colour))
            fitted = option.fontMetrics.elidedText(text, Qt.TextElideMode.ElideRight, area.width())
            painter.drawText(area, alignment | Qt.TextFlag.TextSingleLine, fitted)
        painter.restore()

    @staticmethod
    def _paint_disc(painter: QPainter, option: QStyleOptionViewItem, disc: QRect, number: int, mark: StepMark) -> None:
        theme = colours()
        if mark is StepMark.DONE:
            glyph("tick", theme.good).paint(painter, disc.adjusted(2, 2, -2, -2))
            return
        fill, ink = theme.line, theme.text
        if mark is StepMark.DOUBTFUL:
            fill, ink = theme.warning, theme.surface
        elif option.state & QStyle.StateFlag.State_Selected:
            fill, ink = theme.accent, theme.on_accent
        small = QFont(option.font)
        small.setPointSizeF(small.pointSizeF() * 0.85)
        small.setWeight(QFont.Weight.DemiBold)
        painter.setPen(Qt.PenStyle.NoPen)
        painter.setBrush(QColor(fill))
        painter.drawEllipse(disc)
        painter.setFont(small)
        painter.setPen(QColor(ink))
        painter.drawText(disc, Qt.AlignmentFlag.AlignCenter, str(number))
