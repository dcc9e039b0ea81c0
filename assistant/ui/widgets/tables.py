"""Lists with columns."""

from collections.abc import Sequence

from PySide6.QtCore import QModelIndex, QPersistentModelIndex
from PySide6.QtGui import QTextLayout, QTextOption
from PySide6.QtWidgets import QHeaderView, QStyledItemDelegate, QStyleOptionViewItem, QTreeWidget, QTreeWidgetItem

from assistant.ui.widgets import plain_tooltip

_TOOLTIP_FROM = 13
_TICK_AND_PADDING = 48


def table(name: str, columns: dict[str, int]) -> QTreeWidget:
    """`columns` gives each heading its width in characters; a width of 0 takes what is left."""
    made = QTreeWidget()
    made.setAccessibleName(name)
    made.setHeaderLabels(list(columns))
    made.setRootIsDecorated(False)
    made.setUniformRowHeights(True)
    made.setAllColumnsShowFocus(True)
    # Rows that are laid out before the style sheet applies would keep the wrong height.
    made.ensurePolished()
    header = made.header()
    header.setStretchLastSection(False)
    header.setSectionsMovable(False)
    for index, width in enumerate(columns.values()):
        if width:
            header.resizeSection(index, made.fontMetrics().horizontalAdvance("0") * width)
        else:
            header.setSectionResizeMode(index, QHeaderView.ResizeMode.Stretch)
    return made


def table_row(cells: Sequence[str]) -> QTreeWidgetItem:
    """A cell that may be cut short can be read whole in its tooltip."""
    made = QTreeWidgetItem(list(cells))
    for index, text in enumerate(cells):
        if len(text) >= _TOOLTIP_FROM:
            made.setToolTip(index, plain_tooltip(text))
    return made


def current_row(rows: QTreeWidget) -> int:
    """The index of the current row, or -1."""
    return rows.currentIndex().row()


def wrap_first_column(rows: QTreeWidget) -> None:
    """Show its text whole, on as many lines as that takes."""
    rows.setUniformRowHeights(False)
    rows.setItemDelegateForColumn(0, _Wrapping(rows))
    rows.header().sectionResized.connect(lambda: rows.scheduleDelayedItemsLayout())


class _Wrapping(QStyledItemDelegate):
    """QUIRK: a tree measures its rows without their width, so its own word wrap never gets a second line."""

    def __init__(self, rows: QTreeWidget) -> None:
        super().__init__(rows)
        self._rows = rows

    def initStyleOption(self, option: QStyleOptionViewItem, index: QModelIndex | QPersistentModelIndex) -> None:
        super().initStyleOption(option, index)
        wrapping = QTextOption()
        wrapping.setWrapMode(QTextOption.WrapMode.WrapAtWordBoundaryOrAnywhere)
        layout = QTextLayout(option.text, option.font)
        layout.setTextOption(wrapping)
        # Qt counts in UTF-16 units, of which an emoji takes two.
        units, lines = option.text.encode("utf-16-le"), []
        layout.beginLayout()
        while (line := layout.createLine()).isValid():
            line.setLineWidth(self._rows.columnWidth(0) - _TICK_AND_PADDING)
            lines.append(units[2 * line.textStart() :][: 2 * line.textLength()].decode("utf-16-le"))
        layout.endLayout()
        option.text = "\N{LINE SEPARATOR}".join(lines)
