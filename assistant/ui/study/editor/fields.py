"""Fields that each show one value of a draft, and change it as they are edited."""

from collections.abc import Callable, Mapping, Sequence
from typing import Any

from PySide6.QtCore import Qt
from PySide6.QtWidgets import (
    QAbstractSpinBox,
    QCheckBox,
    QComboBox,
    QDoubleSpinBox,
    QFormLayout,
    QLineEdit,
    QListWidget,
    QPlainTextEdit,
    QWidget,
)

from assistant.study.design.draft import ProtocolDraft, join_command, split_command
from assistant.ui.widgets import (
    STRETCH,
    button,
    check_box,
    choice,
    clear,
    column,
    form,
    holding,
    label,
    line_edit,
    row,
    scrolling,
)
from assistant.ui.widgets.layouts import Item

_CAPTION_LETTERS = 19
_MOST_LINES = 12


class Fields:
    """Those of one section. An empty field removes its key."""

    def __init__(self, draft: ProtocolDraft, *place: str | int) -> None:
        self.draft, self.place = draft, place

    def get(self, key: str, default: Any = None) -> Any:
        return self.draft.get((*self.place, key), default)

    def set(self, key: str, value: Any) -> None:
        self.draft.set((*self.place, key), value)

    def within(self, key: str) -> "Fields":
        return Fields(self.draft, *self.place, key)

    def text(self, key: str, placeholder: str = "") -> QLineEdit:
        made = line_edit("", str(self.get(key, "")), placeholder)
        made.setCursorPosition(0)
        made.textChanged.connect(lambda text: self.set(key, text.strip() or None))
        return made

    def prose(self, key: str, lines: int, placeholder: str = "") -> QPlainTextEdit:
        made = _box(self.get(key, "").strip(), lines, placeholder)
        made.textChanged.connect(lambda: self.set(key, made.toPlainText().strip() or None))
        return made

    def lines(self, key: str, lines: int, placeholder: str = "") -> QPlainTextEdit:
        """A list, with one entry on each line."""
        made = _box("\n".join(map(str, self.draft.get_list((*self.place, key)))), lines, placeholder)
        made.textChanged.connect(lambda: self.set(key, _entries(made.toPlainText().splitlines())))
        return made

    def names(self, key: str, placeholder: str = "") -> QLineEdit:
        """A list, with commas between its entries."""
        made = line_edit("", ", ".join(self.draft.get_list((*self.place, key))), placeholder)
        made.textChanged.connect(lambda text: self.set(key, _entries(text.split(","))))
        return made

    def command(self, placeholder: str) -> QLineEdit:
        made = line_edit("", join_command(self.draft.get_list((*self.place, "start"))), placeholder)
        made.textChanged.connect(lambda text: self.set("start", split_command(text) or None))
        return made

    def flag(self, key: str, text: str, default: bool = False) -> QCheckBox:
        made = check_box(text, lambda is_on: self.set(key, None if is_on == default else is_on))
        made.setChecked(self.get(key, default))
        return made

    def option(self, key: str, options: Mapping[str, str], default: str) -> QComboBox:
        current = str(self.get(key, default)).strip().lower().removesuffix("-subjects")
        return choice("", options, current, lambda value: self.set(key, None if value == default else value))

    def number(self, key: str, least: float, most: float, default: float, unit: str = "", unset: str = "") -> QWidget:
        """With `unset`, the least value shows as that word and removes the key."""
        made = spin_box(
            self.get(key, default), least, most, lambda it: self.set(key, None if unset and it == least else it)
        )
        made.setSuffix(unit)
        made.setSpecialValueText(unset)
        return made


def spin_box(value: float, least: float, most: float, changed: Callable[[float], object]) -> QDoubleSpinBox:
    decimals = 0 if all(float(each).is_integer() for each in (value, least, most)) else 2
    made = QDoubleSpinBox(decimals=decimals, minimum=least, maximum=most, singleStep=0.05 if decimals else 1)
    made.setValue(value)
    made.setCorrectionMode(QAbstractSpinBox.CorrectionMode.CorrectToNearestValue)
    made.setFocusPolicy(Qt.FocusPolicy.StrongFocus)
    made.setFixedWidth(made.fontMetrics().averageCharWidth() * 19)
    made.valueChanged.connect(lambda number: changed(number if decimals else int(number)))
    return made


def aligned(fields: Mapping[str, QWidget]) -> QFormLayout:
    """A form whose fields begin where those of the other forms do."""
    made = form(fields)
    for caption, field in fields.items():
        made.labelForField(field).setMinimumWidth(field.fontMetrics().averageCharWidth() * _CAPTION_LETTERS)
        if isinstance(field, QComboBox):
            field.setAccessibleDescription(caption)
    return made


def page(*parts: Item) -> QWidget:
    return scrolling(column(*parts, STRETCH, spacing=14, margins=(0, 16, 4, 4)))


class EntryList(QWidget):
    """A list of sections, such as the tasks, beside the fields of the one that is chosen."""

    def __init__(
        self,
        draft: ProtocolDraft,
        section: str,
        noun: str,
        new: Callable[[str], Mapping[str, Any]],
        details: Callable[["EntryList", Fields], Sequence[Item]],
        when_empty: str = "",
    ) -> None:
        super().__init__()
        self._draft, self._section, self._noun = draft, section, noun
        self._new, self._details, self._when_empty = new, details, when_empty
        self._names, self._pane = QListWidget(), column()
        self._names.setAccessibleName(section.capitalize())
        # Rows that are laid out before the style sheet applies would keep the wrong height.
        self._names.ensurePolished()
        self._names.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self._remove = button("Remove", self._remove_entry, "quiet", f"Remove this {noun}")
        self._up = button("Move up", self._move_up, "quiet")
        adding = button("Add", self._add_entry, name=f"Add {'an' if noun[0] in 'aeiou' else 'a'} {noun}")
        side = holding(
            column(self._names, row(adding, STRETCH, self._up, self._remove, spacing=0), margins=(0, 16, 0, 4))
        )
        side.setFixedWidth(self.fontMetrics().averageCharWidth() * 33)
        self.setLayout(row(side, self._pane, spacing=16, grow=self._pane))
        self._names.currentRowChanged.connect(lambda: self.rebuild())
        self.choose(0)

    def choose(self, index: int) -> None:
        entries = range(len(self._draft.get((self._section,), [])))
        self._names.blockSignals(True)
        self._names.clear()
        self._names.addItems([self._draft.get((self._section, each, "name"), "") for each in entries])
        self._names.setCurrentRow(min(index, len(entries) - 1))
        self._names.blockSignals(False)
        self.rebuild()

    def rebuild(self) -> None:
        index = self._names.currentRow()
        self._remove.setEnabled(index >= 0)
        self._up.setEnabled(index > 0)
        clear(self._pane)
        fields = Fields(self._draft, self._section, index)
        self._pane.addWidget(
            page(*self._details(self, fields)) if index >= 0 else page(label(self._when_empty, "muted"))
        )

    def name_field(self, fields: Fields) -> QLineEdit:
        """While it is typed a name may be that of another entry, whose variants must not follow it from there."""
        made, item = line_edit(f"{self._noun.capitalize()} name", fields.get("name", "")), self._names.currentItem()

        def rename(text: str) -> None:
            others = [each.get("name") for each in self._draft.get((self._section,))]
            if text.strip() and text.strip() not in others:
                fields.set("name", text.strip())
                item.setText(text.strip())

        made.textChanged.connect(rename)
        made.editingFinished.connect(lambda: made.setText(fields.get("name", "")) if made.isVisible() else None)
        return made

    def _add_entry(self) -> None:
        taken = [self._names.item(index).text() for index in range(self._names.count())]
        names = (f"{self._noun.capitalize()} {number}" for number in range(len(taken) + 1, 2 * len(taken) + 2))
        self.choose(self._draft.add((self._section,), self._new(next(name for name in names if name not in taken))))

    def _remove_entry(self) -> None:
        self._draft.remove((self._section, index := self._names.currentRow()))
        self.choose(index)

    def _move_up(self) -> None:
        self._draft.move(self._section, index := self._names.currentRow(), index - 1)
        self.choose(index - 1)


def _box(text: str, lines: int, placeholder: str) -> QPlainTextEdit:
    made = QPlainTextEdit(text, tabChangesFocus=True, placeholderText=placeholder)

    def grow() -> None:
        shown = min(max(lines, made.document().lineCount()), _MOST_LINES)
        made.setFixedHeight(made.fontMetrics().lineSpacing() * shown + 22)

    made.document().documentLayout().documentSizeChanged.connect(grow)
    grow()
    return made


def _entries(parts: Sequence[str]) -> list[str] | None:
    return [part.strip() for part in parts if part.strip()] or None
