"""“How do I…?”: a search over every task, from which Enter starts the walk-through."""

from PySide6.QtCore import QEvent, QObject, QSize, Qt
from PySide6.QtGui import QCursor, QGuiApplication, QKeyEvent, QKeySequence, QShortcut
from PySide6.QtWidgets import QApplication, QListWidget, QListWidgetItem, QWidget

from assistant.engine.assistant import Assistant
from assistant.engine.hints.library import Library
from assistant.engine.procedures.search import SearchEntry, TaskIndex, entries_of
from assistant.engine.topics import Topic
from assistant.ui.background import Loader
from assistant.ui.widgets import column, label, line_edit
from assistant.ui.widgets.two_lines import TwoLines
from assistant.ui.widgets.watcher import Watcher
from assistant.words import first_few
from trainer.runtime.trees.describe import counted

_LIST_KEYS = (Qt.Key.Key_Up, Qt.Key.Key_Down, Qt.Key.Key_PageUp, Qt.Key.Key_PageDown)


class Finder(QWidget):
    def __init__(self, assistant: Assistant) -> None:
        super().__init__(None, Qt.WindowType.Dialog | Qt.WindowType.WindowStaysOnTopHint)
        self.setWindowTitle("How do I…?")
        self._assistant = assistant
        self._indexed: Library | None = None
        self._index: TaskIndex | None = None
        self._found: list[SearchEntry] = []
        self._front_app, self._is_start_due = "", False
        self._query = line_edit("How do I…?", placeholder="How do I…?", longest=200)
        self._query.setProperty("role", "search")
        self._query.installEventFilter(self)
        self._results, self._footer = QListWidget(), label(role="caption")
        self._results.setAccessibleName("Matching tasks")
        self._results.setItemDelegate(TwoLines(self._results))
        self._results.setUniformItemSizes(True)
        self._results.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.setLayout(column(self._query, self._results, self._footer, spacing=10, margins=(16, 16, 16, 12)))
        self.resize(QSize(600, 440).boundedTo(self.screen().availableSize()))
        self._query.textChanged.connect(self._search)
        self._query.returnPressed.connect(self._start)
        self._results.itemClicked.connect(self._start)
        self._results.itemActivated.connect(self._start)
        QShortcut(QKeySequence(QKeySequence.StandardKey.Cancel), self, self.close)

        def indexing() -> tuple[Library, TaskIndex]:
            library = assistant.library
            return library, TaskIndex(entries_of(library, assistant.profile))

        self._loader = Loader(self, lambda: indexing, self._use, self._footer.setText)
        Watcher(self, assistant, (Topic.LIBRARY,), self._follow_library)

    def begin(self) -> None:
        """Start afresh, in the upper part of the screen on which the pointer is."""
        self._front_app, self._is_start_due = self._assistant.front_app, False
        self._query.clear()
        self._search()
        free = (QGuiApplication.screenAt(QCursor.pos()) or self.screen()).availableGeometry()
        self.move(free.center().x() - self.width() // 2, free.top() + (free.height() - self.height()) // 3)
        self._query.setFocus()

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        is_move = isinstance(event, QKeyEvent) and event.type() == QEvent.Type.KeyPress and event.key() in _LIST_KEYS
        return is_move and QApplication.sendEvent(self._results, event)

    def _follow_library(self) -> None:
        if self._indexed is not self._assistant.library:
            self._loader.request()

    def _use(self, indexed: tuple[Library, TaskIndex]) -> None:
        self._indexed, self._index = indexed
        self._search()
        if self._is_start_due:
            self._start()

    def _search(self) -> None:
        self._found = self._index.search(self._query.text(), self._front_app) if self._index else []
        self._results.clear()
        for entry in self._found:
            facts = (first_few(entry.apps) if entry.apps else "", counted(len(entry.steps), "step"), entry.guide)
            lacking = self._index.unmatched(self._query.text(), entry) if self._index else []
            loose = f"Loose match, without “{' '.join(lacking)}”" if lacking else ""
            detail = " · ".join(filter(None, (loose, *facts, entry.description)))
            QListWidgetItem(entry.task, self._results).setData(Qt.ItemDataRole.AccessibleDescriptionRole, detail)
        self._results.setCurrentRow(0)
        if self._index is None:
            self._footer.setText("Reading your tasks…")
        elif self._found:
            self._footer.setText("Enter walks you through it. ↑ and ↓ choose another. Esc closes.")
        elif self._index.entries:
            self._footer.setText("No task has such words in its name, description or steps.")
        else:
            self._footer.setText("There are no tasks yet. Teach one, or open a colleague’s guide.")

    def _start(self) -> None:
        # Enter may come before the tasks have been read.
        self._is_start_due = self._indexed is not self._assistant.library
        if self._found and not self._is_start_due and self.isVisible():
            task = self._found[max(self._results.currentRow(), 0)].task
            self.hide()
            self._assistant.guidance.walk_through(task)
