"""Routines that the person repeats, found by another process and offered as tasks."""

from functools import partial

from PySide6.QtWidgets import QProgressBar, QWidget

from assistant.engine.assistant import Assistant
from assistant.engine.hints.phrases import instruction
from assistant.engine.learning.routines import Routine, adopt_routine, find_routines, suggested_name
from assistant.engine.tasks import LONGEST_NAME, Edit
from assistant.jobs import Job
from assistant.ui.background import run_in_background
from assistant.ui.views.edits import EditNotice
from assistant.ui.views.settings.privacy import SHOW_SCRAMBLED_ONCE
from assistant.ui.widgets import STRETCH, Card, Dialog, add, button, column, label, line_edit, row, scrolling
from trainer.runtime.trees.describe import brief_steps, counted

_MOST_ROUTINES = 10


class RoutinesDialog(Dialog):
    enter_accepts = False

    def __init__(self, parent: QWidget, assistant: Assistant) -> None:
        super().__init__(parent, "Your routines", "", "Close", can_cancel=False)
        self._assistant = assistant
        self._status = label("Looking through your history for steps that you repeat…", "muted")
        self._busy = QProgressBar(maximum=0)
        self._busy.setAccessibleName("Searching")
        self._edits = EditNotice(self, assistant)
        self._cards = column(spacing=10)
        add(self.body, self._status, self._busy)
        self.body.addWidget(scrolling(column(self._edits, self._cards, STRETCH)), 1)
        self.fit(640, 560)
        self.setFocus()
        job = Job(partial(find_routines, assistant.store))

        def search() -> list[Routine]:
            assistant.flush()
            return job.run()

        run_in_background(self, search, self._offer, self._say)
        self.finished.connect(job.cancel)

    def _say(self, text: str) -> None:
        self._busy.hide()
        self._status.setText(text)

    def _offer(self, routines: list[Routine]) -> None:
        if routines:
            self._say("You do these again and again. Make one a task, and each time becomes an example of it.")
        else:
            self._say("None found yet. A routine is a run of steps that you did at least three times and never taught.")
        taken = set(self._assistant.library.goals)
        for routine in routines[:_MOST_ROUTINES]:
            name = suggested_name(routine, taken)
            taken.add(name)
            self._cards.addWidget(self._card(routine, name))

    def _card(self, routine: Routine, suggestion: str) -> Card:
        name = line_edit("Task name", suggestion, longest=LONGEST_NAME)
        done = label("It is a task now.", "good", wrap=False)
        done.hide()

        def show_adopted() -> None:
            name.setEnabled(False)
            adopt.hide()
            done.show()

        def make_task() -> None:
            self._edits.run(Edit(partial(adopt_routine, routine=routine, name=name.text())), show_adopted)

        adopt = button("Make it a task", make_task)
        name.returnPressed.connect(make_task)
        size = f"{counted(len(routine.steps), 'step')}, done {counted(len(routine.occurrences), 'time')}"
        steps = "  →  ".join(brief_steps([instruction(step) for step in routine.steps]))
        card = Card("", "", label(size, "strong"), label(steps, "muted"), row(name, adopt, done))
        if routine.has_scrambled_step:
            card.add(label(SHOW_SCRAMBLED_ONCE, "caption"))
        return card
