"""The Tasks view."""

from collections.abc import Callable
from functools import partial

from PySide6.QtWidgets import QTabWidget, QWidget

from assistant.engine import tasks
from assistant.engine.assistant import Assistant
from assistant.engine.tasks import ListedTask
from assistant.engine.topics import Topic
from assistant.ui.background import Loader
from assistant.ui.overlay.hint_text import set_line
from assistant.ui.overlay.teaching import ask_to_teach
from assistant.ui.views.edits import EditNotice
from assistant.ui.views.tasks.commands import copy_and_edit, edit_steps, save_as_document
from assistant.ui.views.tasks.examples import TaskExamples
from assistant.ui.views.tasks.paths import TaskPaths
from assistant.ui.views.tasks.task_list import TaskList
from assistant.ui.widgets import (
    STRETCH,
    Dialog,
    EmptyState,
    Page,
    add,
    ask_text,
    button,
    choice,
    column,
    holding,
    label,
    menu_button,
    row,
)
from assistant.ui.widgets.watcher import Watcher
from trainer.runtime.trees.describe import counted


class TasksView(Page):
    def __init__(
        self, assistant: Assistant, start_demo: Callable[[], object], find_routines: Callable[[], object]
    ) -> None:
        super().__init__(
            "Tasks",
            "What Foretask can recognise and walk you through.",
            button("Find my routines…", find_routines),
            button("Teach a task…", lambda: ask_to_teach(assistant, self), "primary"),
        )
        self._assistant = assistant
        self._select_next = assistant.teaching.taught
        self._edits = EditNotice(self, assistant)
        self._list = TaskList()
        self._list.currentRowChanged.connect(self._show_current)
        self._detail = _TaskDetail(assistant, self._list, self._edits, self._select_after_edit)
        both = row(spacing=22)
        both.addWidget(self._list, 1)
        both.addWidget(self._detail, 2)
        advice = "Choose “Teach a task” and do it once. When you next begin it, Foretask points at each step."
        self.body.addWidget(self._edits)
        self.set_content(holding(both), EmptyState("tasks", "No tasks yet", advice, button("Try the demo", start_demo)))
        self._loader = Loader(
            self, lambda: partial(tasks.list_tasks, assistant.store, assistant.library), self._fill, self._edits.say
        )
        Watcher(self, assistant, (Topic.LIBRARY, Topic.SETTINGS), self._loader.request)
        Watcher(self, assistant, (Topic.HINT,), self._follow_mutes)
        stop_watching = assistant.subscribe(Topic.TAUGHT, lambda: self._select_after_edit(assistant.teaching.taught))
        self.destroyed.connect(lambda: stop_watching())

    def _select_after_edit(self, name: str) -> None:
        self._select_next = name
        self._loader.request()

    def _fill(self, listed: list[ListedTask]) -> None:
        """A task that was just taught, copied or renamed is selected as soon as it is listed."""
        own, known = [task.name for task in listed if not task.guide], {task.name for task in self._list.tasks}
        select = next((name for name in own if name not in known), "") if known else ""
        if self._select_next in own:
            select, self._select_next = self._select_next, ""
        self._list.fill(listed, self._assistant.guidance.coach.feedback.muted_goals, select)
        self._show_current()
        self.show_filled(bool(listed))

    def _follow_mutes(self) -> None:
        if set(self._assistant.guidance.coach.feedback.muted_goals) != self._list.muted:
            self._fill(self._list.tasks)

    def _show_current(self) -> None:
        if task := self._list.current:
            self._detail.show_task(task)


class _TaskDetail(QWidget):
    def __init__(
        self, assistant: Assistant, listing: TaskList, edits: EditNotice, select: Callable[[str], object]
    ) -> None:
        super().__init__()
        self._assistant, self._tasks, self._edits, self._select = assistant, listing, edits, select
        self._task = ListedTask("", 0, None)
        self._name, self._description, self._reliability = label(role="heading"), label(), label(role="muted")
        self._walk = button("Walk me through", lambda: assistant.guidance.walk_through(self._task.name))
        self._document = menu_button("More", {"Save as a document…": self._save_document}, "More for this guide’s task")
        self._mute = button("Mute", self._toggle_mute)
        self._steps = button("Edit steps…", self._edit_steps)
        edits_offered = {
            "Show it again…": lambda: ask_to_teach(assistant, self, self._task.name),
            "Save as a document…": self._save_document,
            "Rename…": self._rename,
            "Merge into another task…": self._merge,
            "Delete…": self._delete,
        }
        self._edit = menu_button("More", edits_offered, "More for this task")
        self._paths, self._examples = TaskPaths(assistant), TaskExamples(assistant, edits)
        self._paths.activated.connect(self._edit_steps)
        self._tabs = QTabWidget()
        self._tabs.tabBar().setAccessibleName("Path or examples")
        self._tabs.addTab(self._paths, "Steps")
        self._tabs.addTab(self._examples, "Examples")
        whole = column(2, self._name, self._description, self._reliability, spacing=4)
        add(whole, 8, row(self._walk, self._steps, self._mute, self._document, self._edit, STRETCH), 8)
        whole.addWidget(self._tabs, 1)
        self.setLayout(whole)

    def show_task(self, task: ListedTask) -> None:
        self._task = task
        muted = task.name in self._tasks.muted
        self._name.setText(task.name)
        origin = f"From the guide “{task.guide}”." if task.guide else task.reliability
        self._reliability.setText(f"{origin} It is muted, so it gives no hints." if muted else origin)
        self._mute.setText("Unmute" if muted else "Mute")
        self._walk.setEnabled(task.model is not None or task.is_approved)
        self._steps.setText("Copy and edit…" if task.guide else "Edit steps…")
        self._document.setVisible(bool(task.guide))
        set_line(self._description, task.description)
        self._edit.setVisible(not task.guide)
        self._tabs.setTabVisible(1, not task.guide)
        self._paths.show_task(task)
        self._examples.show_task(task)

    def _edit_steps(self) -> None:
        (copy_and_edit if self._task.guide else edit_steps)(self, self._assistant, self._task.name)

    def _save_document(self) -> None:
        save_as_document(self, self._assistant, [self._task.name], self._task.name)

    def _toggle_mute(self) -> None:
        guidance, name = self._assistant.guidance, self._task.name
        (guidance.unmute if name in self._tasks.muted else guidance.mute)(name)

    def _rename(self) -> None:
        old = self._task.name

        def rename(new: str) -> None:
            self._edits.run(tasks.renaming(old, new), partial(self._select, new))

        ask_text(self, "Rename this task", "", "Rename", rename, old)

    def _merge(self) -> None:
        task = self._task
        others = {other.name: other.name for other in self._tasks.tasks if not other.guide and other.name != task.name}
        target = choice("Task to merge into", others)
        text = f"The {counted(task.examples, 'example')} of “{task.name}” will belong to the task that you choose."
        dialog = Dialog(self, "Merge into another task", text if others else "There is no other task.", "Merge", target)
        dialog.require(lambda: others)
        dialog.ask(
            lambda: self._edits.run(tasks.merger(task.name, into := target.currentData()), partial(self._select, into))
        )

    def _delete(self) -> None:
        text = f"The task and its {counted(self._task.examples, 'example')} will be deleted."
        self._edits.confirm(f"Delete “{self._task.name}”?", text, "Delete", tasks.deletion(self._task.name))
