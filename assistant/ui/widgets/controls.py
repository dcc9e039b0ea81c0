"""Labels, buttons and fields."""

import html
from collections.abc import Callable, Mapping
from typing import Literal, TypeAlias, TypeVar

from PySide6.QtCore import Qt
from PySide6.QtGui import QPainter, QPaintEvent, QWheelEvent
from PySide6.QtWidgets import QCheckBox, QComboBox, QFrame, QLabel, QLineEdit, QMenu, QPushButton, QSizePolicy, QWidget

from assistant.ui.icons import glyph
from assistant.ui.theme import colours

LabelRole: TypeAlias = Literal["body", "title", "heading", "strong", "muted", "caption", "danger", "good", "pill"]
ButtonKind: TypeAlias = Literal["normal", "primary", "danger", "quiet"]
Value = TypeVar("Value")


def literal(text: str) -> str:
    """Text for a button, menu or tab, where a single ampersand would mark a shortcut key."""
    return text.replace("&", "&&")


def plain_tooltip(text: str) -> str:
    """Qt has no plain-text tooltip: it guesses. So give it markup that spells the text out."""
    return f"<qt>{html.escape(text).replace(chr(10), '<br>')}</qt>" if text else ""


def label(text: str = "", role: LabelRole = "body", wrap: bool = True) -> QLabel:
    made = QLabel()
    made.setTextFormat(Qt.TextFormat.PlainText)
    made.setText(text)
    made.setProperty("role", role)
    if role == "pill":
        made.setSizePolicy(QSizePolicy.Policy.Fixed, QSizePolicy.Policy.Fixed)
    elif wrap:
        made.setWordWrap(True)
        # One very long word must not widen the window.
        made.setMinimumWidth(1)
    return made


def button(
    text: str, on_click: Callable[[], object] | None = None, kind: ButtonKind = "normal", name: str = ""
) -> QPushButton:
    """`name` is for screen readers, where the text alone ("Remove") does not say enough."""
    made = QPushButton(literal(text))
    made.setProperty("kind", kind)
    made.setAccessibleName(name)
    # Enter presses the button that has the focus, not a dialog's default.
    made.setAutoDefault(True)
    made.setFocusPolicy(Qt.FocusPolicy.TabFocus)
    made.setSizePolicy(QSizePolicy.Policy.Fixed, QSizePolicy.Policy.Fixed)
    if on_click:
        made.clicked.connect(lambda: on_click())
    return made


def menu_button(text: str, entries: Mapping[str, Callable[[], object]], name: str = "") -> QPushButton:
    made = button(text, name=name)
    made.setProperty("menu", True)
    menu = QMenu(made)
    for entry, on_choice in entries.items():
        menu.addAction(literal(entry)).triggered.connect(lambda _=False, call=on_choice: call())
    made.setMenu(menu)
    return made


def check_box(text: str, on_click: Callable[[bool], object] | None = None) -> QCheckBox:
    made = QCheckBox(literal(text))
    if on_click:
        made.clicked.connect(lambda: on_click(made.isChecked()))
    return made


def line_edit(name: str, text: str = "", placeholder: str = "", longest: int = 32767) -> QLineEdit:
    made = QLineEdit(text, maxLength=longest)
    made.setAccessibleName(name)
    made.setPlaceholderText(placeholder)
    return made


class _Choice(QComboBox):
    def wheelEvent(self, event: QWheelEvent) -> None:
        """Scrolling a page must not change what the pointer happens to cross."""
        event.ignore()


def choice(
    name: str,
    options: Mapping[str, Value],
    current: Value | None = None,
    on_change: Callable[[Value], object] | None = None,
) -> QComboBox:
    """A drop-down list of `options` (text -> value). `on_change` hears only what the person chooses."""
    made = _Choice()
    made.setAccessibleName(name)
    # QUIRK: on Linux, Qt tells screen readers a drop-down list's value in place of its name.
    made.setAccessibleDescription(name)
    made.setFocusPolicy(Qt.FocusPolicy.StrongFocus)
    made.setSizeAdjustPolicy(QComboBox.SizeAdjustPolicy.AdjustToMinimumContentsLengthWithIcon)
    made.setMinimumContentsLength(min(28, max(map(len, options), default=0)))
    values = list(options.values())
    for text, value in options.items():
        made.addItem(text, value)
    if current in values:
        made.setCurrentIndex(values.index(current))
    if on_change:
        made.activated.connect(lambda index: on_change(made.itemData(index)))
    return made


def rule() -> QFrame:
    made = QFrame()
    made.setProperty("role", "rule")
    return made


class Glyph(QWidget):
    """A decorative drawing in one of the theme's colours, named as in `Colours`."""

    def __init__(self, name: str, colour: str = "link", size: int = 20) -> None:
        super().__init__()
        self._name, self._colour = name, colour
        self.setFixedSize(size, size)

    def change(self, name: str, colour: str = "link") -> None:
        self._name, self._colour = name, colour
        self.update()

    def paintEvent(self, event: QPaintEvent) -> None:
        with QPainter(self) as painter:
            glyph(self._name, getattr(colours(), self._colour)).paint(painter, self.rect())
