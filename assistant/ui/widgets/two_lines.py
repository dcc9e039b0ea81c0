"""A list's row as a name and, under it, a quieter line: the item's accessible description."""

from PySide6.QtCore import QModelIndex, QPersistentModelIndex, QSize, Qt
from PySide6.QtGui import QColor, QFont, QPainter
from PySide6.QtWidgets import QStyle, QStyledItemDelegate, QStyleOptionViewItem

from assistant.ui.theme import colours


class TwoLines(QStyledItemDelegate):
    def sizeHint(self, option: QStyleOptionViewItem, index: QModelIndex | QPersistentModelIndex) -> QSize:
        return QSize(0, option.fontMetrics.height() * 2 + 24)

    def paint(
        self, painter: QPainter, option: QStyleOptionViewItem, index: QModelIndex | QPersistentModelIndex
    ) -> None:
        option.widget.style().drawPrimitive(
            QStyle.PrimitiveElement.PE_PanelItemViewItem, option, painter, option.widget
        )
        area = option.rect.adjusted(10, 10, -8, -10)
        strong = QFont(option.font)
        strong.setWeight(QFont.Weight.DemiBold)
        painter.save()
        for role, font, colour, alignment in (
            (Qt.ItemDataRole.DisplayRole, strong, colours().text, Qt.AlignmentFlag.AlignTop),
            (Qt.ItemDataRole.AccessibleDescriptionRole, option.font, colours().muted, Qt.AlignmentFlag.AlignBottom),
        ):
            painter.setFont(font)
            painter.setPen(QColor(colour))
            text = painter.fontMetrics().elidedText(index.data(role), Qt.TextElideMode.ElideRight, area.width())
            painter.drawText(area, alignment | Qt.TextFlag.TextSingleLine, text)
        painter.restore()
