"""A task's usual paths, step by step, in the words of its hints."""

from collections.abc import Sequence

from PySide6.QtWidgets import QWidget

from assistant.engine.assistant import Assistant
from assistant.engine.hints.phrases import place_of
from assistant.engine.hints.step import Step, Way
from assistant.engine.tasks import ListedTask
from assistant.ui.widgets import choice, column, label
from assistant.ui.widgets.tables import current_row, table, table_row
from trainer.runtime.trees.describe import counted

_MOST_PATHS = 8


class TaskPaths(QWidget):
    def __init__(self, assistant: Assistant) -> None:
        super().__init__()
        self._assistant = assistant
        self._goal = ""
        self._routes: Sequence[Way] = ()
        self._which = choice("Path", {})
        self._which.currentIndexChanged.connect(self._list_steps)
        self._steps = table("Steps", {"": 5, "Hint": 0, "Where": 23})
        self.activated = self._steps.itemActivated
        self._note = label(role="caption")
        self.setLayout(column(self._which, self._steps, self._note, spacing=10, margins=(0, 12, 0, 0)))

    def show_task(self, task: ListedTask) -> None:
        same = task.name == self._goal
        path, step = (self._which.currentIndex(), current_row(self._steps)) if same else (0, 0)
        self._goal, self._routes = task.name, ()
        self._which.clear()
        if (task.model or task.is_approved) and task.name in self._assistant.library.goals:
            self._routes = self._assistant.library.own_ways(task.name, self._assistant.profile)[:_MOST_PATHS]
        self._which.addItems(
            [
                f"Path {number}: {counted(len(route.steps), 'step')}, taken {route.share:.0%} of the time"
                for number, route in enumerate(self._routes, 1)
            ]
        )
        self._which.setVisible(len(self._routes) > 1)
        self._which.setCurrentIndex(path if 0 <= path < len(self._routes) else 0)
        self._steps.setCurrentIndex(self._steps.model().index(max(step, 0), 0))
        origin = "As its author approved them." if task.is_approved else "Slips and detours are left out."
        self._note.setText(origin if self._routes else "The steps appear once it is learned.")

    def _listed(self) -> Sequence[Step]:
        return self._routes[self._which.currentIndex()].steps if self._routes else ()

    def _list_steps(self) -> None:
        self._steps.clear()
        for number, step in enumerate(self._listed(), 1):
            place = step.flaw.capitalize() or (place_of(step.action) if step.action else "")
            self._steps.addTopLevelItem(table_row((str(number), step.text, place)))
        self._steps.setCurrentIndex(self._steps.model().index(0, 0))
