"""The list of tasks, each with a line on how well it is known."""

from collections.abc import Iterable

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QListWidget, QListWidgetItem

from assistant.engine.tasks import ListedTask
from assistant.ui.widgets.two_lines import TwoLines


class TaskList(QListWidget):
    def __init__(self) -> None:
        super().__init__()
        self.tasks: list[ListedTask] = []
        self.muted: set[str] = set()
        self.setAccessibleName("Tasks")
        self.setItemDelegate(TwoLines(self))
        self.setUniformItemSizes(True)
        self.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.setMinimumWidth(self.fontMetrics().horizontalAdvance("10 examples") + 60)
        self.setMaximumWidth(self.fontMetrics().horizontalAdvance("10 examples · Show it twice more") + 44)

    @property
    def current(self) -> ListedTask | None:
        return self.tasks[self.currentRow()] if self.currentRow() >= 0 else None

    def fill(self, tasks: list[ListedTask], muted: Iterable[str], select: str = "") -> None:
        """Emits nothing. The selection stays on its task, or on its place if that task has gone."""
        names, self.muted = [task.name for task in tasks], set(muted)
        wanted = select or (self.current.name if self.current else "")
        index = names.index(wanted) if wanted in names else min(max(self.currentRow(), 0), len(tasks) - 1)
        self.blockSignals(True)
        self.clear()
        self.tasks = tasks
        for task in tasks:
            summary = f"Muted · {task.summary}" if task.name in self.muted else task.summary
            QListWidgetItem(task.name, self).setData(Qt.ItemDataRole.AccessibleDescriptionRole, summary)
        self.setCurrentRow(index)
        self.blockSignals(False)
