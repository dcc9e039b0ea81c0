"""A task's examples: looking at one, trimming its ends, removing it."""

from functools import partial

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QAbstractItemView, QWidget

from assistant.engine.assistant import Assistant
from assistant.engine.tasks import (
    EXAMPLES_PER_PAGE,
    Example,
    ListedTask,
    example_removal,
    examples_from,
    steps_of,
    trimming,
)
from assistant.ui.background import Loader, run_in_background
from assistant.ui.views.edits import EditNotice
from assistant.ui.widgets import Dialog, button, column, label, row
from assistant.ui.widgets.tables import current_row, table, table_row
from assistant.words import moment
from trainer.runtime.trees.describe import counted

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
        self._newer = button("Newer", partial(self._turn, -EXAMPLES_PER_PAGE), "quiet", "Newer examples")
        self._older = button("Older", partial(self._turn, EXAMPLES_PER_PAGE), "quiet", "Older examples")
        buttons = button("Look and trim…", self._review), button("Remove…", self._remove, "danger", "Remove example")
        whole = column(
            self._rows,
            row(self._note, self._newer, self._older, *buttons, grow=self._note),
            spacing=10,
            margins=(0, 12, 0, 0),
        )
        self.setLayout(whole)
        self._loader = Loader(
            self,
            lambda: partial(examples_from, assistant.store, self._task.name, self._offset),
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
        self._offset = min(
            max(self._offset + by, 0), (self._task.examples - 1) // EXAMPLES_PER_PAGE * EXAMPLES_PER_PAGE
        )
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
        paged = self._task.examples > EXAMPLES_PER_PAGE
        shown = f"{self._offset + 1:,} to {self._offset + len(examples):,} of {self._task.examples:,}"
        self._note.setText(shown if paged and examples else "")
        self._newer.setVisible(paged and self._offset > 0)
        self._older.setVisible(paged and self._offset + EXAMPLES_PER_PAGE < self._task.examples)

    def _current(self) -> Example | None:
        return self._examples[current_row(self._rows)] if current_row(self._rows) >= 0 else None

    def _remove(self) -> None:
        if example := self._current():
            last = " It is the last one, so the task goes too." if self._task.examples == 1 else ""
            text = f"Its {counted(example.steps, 'step')} will be forgotten.{last}"
            self._edits.confirm("Remove this example?", text, "Remove", example_removal(example))

    def _review(self) -> None:
        if example := self._current():
            run_in_background(self, partial(steps_of, self._assistant.store, example), partial(self._trim, example))

    def _trim(self, example: Example, steps: dict[int, str]) -> None:
        rows = table("Steps to keep", {"": 5, "Step": 0})
        rows.setSelectionMode(QAbstractItemView.SelectionMode.ContiguousSelection)
        rows.addTopLevelItems([table_row((str(number), step)) for number, step in enumerate(steps.values(), 1)])
        rows.setTextElideMode(Qt.TextElideMode.ElideMiddle)
        rows.selectAll()
        advice = "Select the steps to keep: click the first, then Shift-click the last. The others are deleted."
        dialog = Dialog(self, "Trim this example", advice, "Trim", rows, danger=True)
        dialog.fit(620, 460)

        def kept() -> list[int]:
            return [list(steps)[index.row()] for index in rows.selectionModel().selectedRows()]

        dialog.require(lambda: 0 < len(kept()) < len(steps), rows.itemSelectionChanged)
        dialog.ask(lambda: self._edits.run(trimming(example, kept())))
