"""Exactly what was stored, newest first: live at the top, and a page more whenever the end comes into view."""

from collections.abc import Callable
from functools import partial

from PySide6.QtCore import QEvent, QObject, Signal
from PySide6.QtWidgets import QAbstractItemView, QTreeWidgetItem, QWidget

from assistant.engine.assistant import Assistant
from assistant.engine.history import PAGE_SIZE, Entry, EventPage, describe, read_page
from assistant.ui.background import Loader
from assistant.ui.widgets import column
from assistant.ui.widgets.tables import table, table_row

_MOST_LIVE_ROWS = 2000
_WHAT_COLUMN, _PERSON_COLUMN = 2, 4


class ActivityTimeline(QWidget):
    changed = Signal()
    """The entries or the selection."""

    def __init__(self, assistant: Assistant, failed: Callable[[str], object]) -> None:
        super().__init__()
        self._assistant = assistant
        self.entries: list[Entry] = []
        self.before: float | None = None
        """Where the list starts; None follows what is being recorded."""
        self._older: tuple[float, int, int] | None = None
        self._people: set[str] = set()
        columns = {"When": 20, "Application": 14, "What was stored": 30, "Example of": 15, "Person": 13}
        self.rows = table("Timeline", columns)
        self._least_width = self.rows.columnWidth(_WHAT_COLUMN)
        self.rows.viewport().installEventFilter(self)
        self.rows.setColumnHidden(_PERSON_COLUMN, True)
        self.rows.setSelectionMode(QAbstractItemView.SelectionMode.ContiguousSelection)
        self.rows.itemSelectionChanged.connect(self.changed)
        self.rows.verticalScrollBar().valueChanged.connect(self._reach_further)
        self.setLayout(column(self.rows))
        self._top = Loader(self, lambda: partial(read_page, assistant, self.before), self._add_newer, failed)
        self._bottom = Loader(self, self._read_older, self._add_older, failed)

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        if event.type() == QEvent.Type.Resize:
            self._share_width()
        return False

    def selected(self) -> list[Entry]:
        chosen = self.rows.selectionModel().selection()
        spans = (chosen.at(index) for index in range(chosen.count()))
        return [self.entries[index] for span in spans for index in range(span.top(), span.bottom() + 1)]

    def refresh(self) -> None:
        self._top.request()

    def start_afresh(self) -> None:
        """For when older history may have changed: `refresh` compares only the top of the list with the store."""
        self._forget()
        self.refresh()

    def go_to(self, before: float | None) -> None:
        self.before = before
        self.refresh()

    def _read_older(self) -> Callable[[], tuple[object, EventPage]]:
        older = self._older
        return lambda: (older, read_page(self._assistant, older))

    def _add_newer(self, page: EventPage) -> None:
        """Rows that are still true stay, with their selection and place; any other change starts the list afresh."""
        fresh = page.entries.index(self.entries[0]) if self.entries and self.entries[0] in page.entries else None
        overlap = page.entries[fresh:]
        at_rest = not self.rows.verticalScrollBar().value() and not self.rows.selectionModel().hasSelection()
        is_whole = page.older is not None or len(overlap) == len(self.entries)
        overgrown = at_rest and len(self.entries) > _MOST_LIVE_ROWS
        if fresh is None or overlap != self.entries[: len(overlap)] or not is_whole or overgrown:
            self._forget()
            self._older, fresh = page.older, len(page.entries)
        bar = self.rows.verticalScrollBar()
        place = bar.value()
        self.entries[:0] = page.entries[:fresh]
        self.rows.insertTopLevelItems(0, self._rows_for(page.entries[:fresh]))
        if place and fresh:
            self.rows.doItemsLayout()
            bar.setValue(place + fresh)
        self.changed.emit()

    def _forget(self) -> None:
        self._older = None
        self.rows.clear()
        self.rows.scrollToTop()
        self.entries = []

    def _reach_further(self, place: int) -> None:
        if self._older and place >= self.rows.verticalScrollBar().maximum() - PAGE_SIZE // 4:
            self._bottom.request()

    def _add_older(self, found: tuple[object, EventPage]) -> None:
        after, page = found
        if after is not None and after == self._older:
            self._older = page.older
            self.entries += page.entries
            self.rows.addTopLevelItems(self._rows_for(page.entries))

    def _rows_for(self, entries: list[Entry]) -> list[QTreeWidgetItem]:
        self._people.update(entry.person for entry in entries)
        self.rows.setColumnHidden(_PERSON_COLUMN, len(self._people) < 2)
        self._share_width()
        return [table_row(describe(entry)) for entry in entries]

    def _share_width(self) -> None:
        """What was stored takes the spare width. Qt's own stretching would squeeze it to nothing in a small window."""
        others = self.rows.header().length() - self.rows.columnWidth(_WHAT_COLUMN)
        self.rows.setColumnWidth(_WHAT_COLUMN, max(self.rows.viewport().width() - others, self._least_width))
