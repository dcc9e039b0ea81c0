"""The guided first try: the practice application, real capture, and a panel that says what to do."""

import subprocess
from collections.abc import Callable
from functools import partial

from PySide6.QtCore import Qt, QTimer
from PySide6.QtGui import QCloseEvent
from PySide6.QtWidgets import QApplication, QRadioButton, QWidget

from assistant.engine.assistant import Assistant
from assistant.engine.demo import ATTRIBUTE, BEGINNER, EXPERT, TASKS, prepare_demo
from assistant.engine.topics import Topic
from assistant.errors import UserError
from assistant.home import Home
from assistant.processes import child_command
from assistant.ui.application import running
from assistant.ui.instance import take_tray_lock
from assistant.ui.onboarding.helper_offer import HelperOffer
from assistant.ui.widgets import STRETCH, Notice, attempt, button, column, holding, label, row, rule

_PANEL_CHARACTERS = 50
_WATCH_MS = 300
_HONESTY = "This model learned from simulated users. Only Practice Mail is recorded, in a store of its own."


class DemoPanel(QWidget):
    def __init__(self, assistant: Assistant, open_window: Callable[[], object]) -> None:
        super().__init__(None, Qt.WindowType.Window)
        self.setWindowTitle("Foretask demo")
        self.setAttribute(Qt.WidgetAttribute.WA_ShowWithoutActivating)
        self._assistant = assistant
        self._status = label(role="good")
        self._problem, self._offer = Notice(warning=True), HelperOffer()
        # The demo has no tray in which to undo what was said to a hint.
        self._unsilence = button("Show them again", lambda: attempt(self, self._bring_hints_back))
        self._tasks = {
            goal: holding(column(label(goal, "strong"), label(task.how_to_begin, "muted"), spacing=1))
            for goal, task in TASKS.items()
        }
        layout = column(
            label("Begin a task in Practice Mail", "heading"),
            *self._tasks.values(),
            rule(),
            row(label("I am", wrap=False), *self._experience_choices(), STRETCH, spacing=12),
            label("The suggested path changes with your profile.", "caption"),
            rule(),
            label(_HONESTY, "caption"),
            row(self._status, self._unsilence, grow=self._status),
            self._problem,
            self._offer,
            row(button("Look inside", open_window), STRETCH, button("End the demo", self.close)),
            spacing=10,
        )
        layout.setContentsMargins(20, 16, 20, 16)
        self.setLayout(layout)
        self.setFixedWidth(self.fontMetrics().averageCharWidth() * _PANEL_CHARACTERS)
        for topic in (Topic.STATE, Topic.LIBRARY, Topic.HINT):
            assistant.subscribe(topic, self._show_status)
        self._show_status()
        free = self.screen().availableGeometry()
        self.move(free.right() - self.width() - 24, free.top() + 60)

    def closeEvent(self, event: QCloseEvent) -> None:
        QApplication.exit()

    def _experience_choices(self) -> list[QRadioButton]:
        choices = []
        for text, value in (("a beginner", BEGINNER), ("an expert", EXPERT)):
            choice = QRadioButton(text)
            choice.setChecked(self._assistant.profile.get(ATTRIBUTE) == value)
            choice.toggled.connect(partial(self._become, value))
            choices.append(choice)
        return choices

    def _become(self, experience: str, is_chosen: bool) -> None:
        if is_chosen:
            self._assistant.set_profile({ATTRIBUTE: experience})

    def _bring_hints_back(self) -> None:
        self._assistant.guidance.unsilence_all()
        self._assistant.switch.end_snooze()

    def _show_status(self) -> None:
        assistant = self._assistant
        ready = assistant.library.goals and assistant.health.listening
        silenced = assistant.settings.snoozed_until or assistant.guidance.coach.feedback.silenced_goals
        watching = "You silenced some hints." if silenced else "Ready. Foretask is watching."
        self._status.setText(watching if ready else "Getting ready…")
        self._unsilence.setVisible(bool(ready and silenced))
        limits = "" if self._offer.is_awaited else assistant.health.problem
        self._problem.say(assistant.problem or assistant.training.problem or limits)
        for goal, lines in self._tasks.items():
            lines.setVisible(assistant.health.can_locate or TASKS[goal].begins_in_menu)


def run_demo(home: Home) -> None:
    lock = take_tray_lock(home)
    if lock is None:
        raise UserError("The demo is already running.")
    prepare_demo(home)
    with running(home, in_tray=False) as application:
        practice = subprocess.Popen(child_command("practice"))
        try:
            panel = DemoPanel(application.assistant, application.show_window)
            panel.show()
            watch = QTimer(panel, interval=_WATCH_MS)
            watch.timeout.connect(lambda: practice.poll() is None or QApplication.exit())
            watch.start()
            QApplication.exec()
        finally:
            practice.terminate()
            practice.wait()
