"""A task's examples: looking at one, trimming its ends, removing it."""

from functools import partial

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QAbstractItemView, QWidget

from assistant.engine.assistant import Assistant
from assistant.ui.background import Loader, run_in_background
from assistant.ui.views.edits import DELETING, EditNotice
from assistant.ui.views.tasks.task_list import ListedTask
from assistant.ui.widgets import Dialog, button, column, confirm, label, row
from assistant.ui.widgets.tables import current_row, table, table_row
from assistant.ui.widgets.words import moment, stored_name
from db.queries.goals import Example, ExampleStep, delete_example, example_steps, list_examples, trim_example
from trainer.runtime.trees.describe import counted

_PAGE = 100
_SOURCES = {"taught": "Taught", "import": "Imported", "study": "Study"}


class TaskExamples(QWidget):
    def __init__(self, assistant: Assistant, edits: EditNotice) -> None:
        super().__init__()
        self._assistant, self._edits = assistant, edits
        self._task = ListedTask("", 0, None)
        self._examples: list[Example] = []
        self._offset = 0
        self._rows = table("Examples", {"When": 0, "Person": 15, "From": 11, "Steps": 8})
        self._rows.itemActivated.connect(self._review)
        self._note = label(role="caption")
        self._newer = button("Newer", partial(self._turn, -_PAGE), "quiet", "Newer examples")
        self._older = button("Older", partial(self._turn, _PAGE), "quiet", "Older examples")
        buttons = button("Look and trim…", self._review), button("Remove…", self._remove, "danger", "Remove example")
        whole = column(self._rows, row(self._note, self._newer, self._older, *buttons, grow=self._note), spacing=10)
        whole.setContentsMargins(0, 12, 0, 0)
        self.setLayout(whole)
        self._loader = Loader(
            self,
            lambda: partial(list_examples, assistant.store, self._task.name, _PAGE, self._offset),
            self._fill,
            self._note.setText,
        )

    def show_task(self, task: ListedTask) -> None:
        if task.name != self._task.name:
            self._fill([])
        if task.name != self._task.name or self._offset >= task.examples:
            self._offset = 0
        self._task = task
        self._loader.request()

    def _turn(self, by: int) -> None:
        self._offset = min(max(self._offset + by, 0), (self._task.examples - 1) // _PAGE * _PAGE)
        self._loader.request()

    def _fill(self, examples: list[Example]) -> None:
        if examples != self._examples:
            self._examples = examples
            self._rows.clear()
            for each in examples:
                when = moment(each.time) if each.time is not None else "No time given"
                cells = (when if each.is_trainable else f"{when} (not learned from)", each.person)
                self._rows.addTopLevelItem(table_row((*cells, _SOURCES.get(each.source, each.source), str(each.steps))))
            self._rows.setCurrentIndex(self._rows.model().index(0, 0))
        paged = self._task.examples > _PAGE
        shown = f"{self._offset + 1:,} to {self._offset + len(examples):,} of {self._task.examples:,}"
        self._note.setText(shown if paged and examples else "")
        self._newer.setVisible(paged and self._offset > 0)
        self._older.setVisible(paged and self._offset + _PAGE < self._task.examples)

    def _current(self) -> Example | None:
        return self._examples[current_row(self._rows)] if current_row(self._rows) >= 0 else None

    def _remove(self) -> None:
        if example := self._current():
            last = " It is the last one, so the task goes too." if self._task.examples == 1 else ""
            confirm(
                self,
                "Remove this example?",
                f"Its {counted(example.steps, 'step')} will be forgotten. This cannot be undone.{last}",
                "Remove",
                lambda: self._edits.run(partial(delete_example, self._assistant.store, example.id), DELETING),
            )

    def _review(self) -> None:
        if example := self._current():
            run_in_background(
                self, partial(example_steps, self._assistant.store, example.id), partial(self._trim, example)
            )

    def _trim(self, example: Example, steps: list[ExampleStep]) -> None:
        rows = table("Steps to keep", {"": 5, "Step": 0})
        rows.setSelectionMode(QAbstractItemView.SelectionMode.ContiguousSelection)
        rows.addTopLevelItems(
            [table_row((str(number), stored_name(step.label))) for number, step in enumerate(steps, 1)]
        )
        rows.setTextElideMode(Qt.TextElideMode.ElideMiddle)
        rows.selectAll()
        advice = "Select the steps to keep: click the first, then Shift-click the last. The others are deleted."
        dialog = Dialog(self, "Trim this example", advice, "Trim", rows, danger=True)
        dialog.fit(620, 460)

        def kept() -> list[int]:
            return [steps[index.row()].sequence for index in rows.selectionModel().selectedRows()]

        def allow() -> None:
            dialog.verb.setEnabled(0 < len(kept()) < len(steps))

        def trim() -> None:
            self._edits.run(
                partial(trim_example, self._assistant.store, example.id, min(kept()), max(kept())), DELETING
            )

        allow()
        rows.itemSelectionChanged.connect(allow)
        dialog.accepted.connect(trim)
        dialog.open()
