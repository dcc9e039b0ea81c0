"""Rows, columns and forms with the same spacing everywhere."""

from collections.abc import Mapping
from typing import TypeAlias, TypeVar

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QBoxLayout, QComboBox, QFormLayout, QHBoxLayout, QLayout, QVBoxLayout, QWidget

from assistant.ui.widgets.controls import label, literal

STRETCH = None
Item: TypeAlias = QWidget | QLayout | int | None
"""A number is that many pixels of space; STRETCH takes what is left."""
Margins: TypeAlias = tuple[int, int, int, int]
"""Left, top, right and bottom, in pixels."""
_Box = TypeVar("_Box", bound=QBoxLayout)


def row(*items: Item, spacing: int = 8, grow: Item = None, margins: Margins = (0, 0, 0, 0)) -> QHBoxLayout:
    """Items side by side; `grow` is the one that takes the spare width."""
    return _filled(QHBoxLayout(), items, spacing, grow, margins)


def column(*items: Item, spacing: int = 8, grow: Item = None, margins: Margins = (0, 0, 0, 0)) -> QVBoxLayout:
    return _filled(QVBoxLayout(), items, spacing, grow, margins)


def holding(layout: QLayout) -> QWidget:
    """A layout as one widget, which can be hidden or placed where a layout cannot."""
    made = QWidget()
    made.setLayout(layout)
    return made


def form(fields: Mapping[str, QWidget]) -> QFormLayout:
    """Captions beside their fields, which take the caption as their accessible name if they have none."""
    made = QFormLayout()
    made.setContentsMargins(0, 0, 0, 0)
    made.setHorizontalSpacing(16)
    made.setVerticalSpacing(8)
    made.setLabelAlignment(Qt.AlignmentFlag.AlignLeft)
    made.setFieldGrowthPolicy(QFormLayout.FieldGrowthPolicy.AllNonFixedFieldsGrow)
    for caption, field in fields.items():
        field.setAccessibleName(field.accessibleName() or caption)
        if isinstance(field, QComboBox):
            field.setMaximumWidth(field.fontMetrics().averageCharWidth() * 48)
        text = label(literal(caption), wrap=False)
        text.setBuddy(field)
        # As tall as a field, so that the two share a baseline.
        text.setContentsMargins(0, 7, 0, 7)
        made.addRow(text, field)
    return made


def add(layout: QBoxLayout, *items: Item) -> None:
    for item in items:
        if item is STRETCH:
            layout.addStretch(1)
        elif isinstance(item, int):
            layout.addSpacing(item)
        elif isinstance(item, QLayout):
            layout.addLayout(item)
        else:
            layout.addWidget(item)


def clear(layout: QLayout) -> None:
    while (item := layout.takeAt(0)) is not None:
        if (widget := item.widget()) is not None:
            widget.hide()
            widget.deleteLater()
        elif (inner := item.layout()) is not None:
            clear(inner)
            inner.deleteLater()


def _filled(layout: _Box, items: tuple[Item, ...], spacing: int, grow: Item, margins: Margins) -> _Box:
    layout.setContentsMargins(*margins)
    layout.setSpacing(spacing)
    add(layout, *items)
    if grow is not None:
        layout.setStretch(items.index(grow), 1)
    return layout
