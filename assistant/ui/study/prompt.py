"""The small window that stays beside the application during a task."""

from PySide6.QtCore import QPoint, Qt
from PySide6.QtGui import QCloseEvent, QKeySequence
from PySide6.QtWidgets import QWidget

from assistant.study.analysis.outcomes import Ending
from assistant.study.session.runner import Runner, Stage
from assistant.ui.study.moderator import ask_before_closing, moderator_button
from assistant.ui.study.pages import action
from assistant.ui.widgets import STRETCH, Notice, column, label, row, scrolling

_WIDTH_IN_LETTERS = 50
_MARGIN = 18


class PromptWindow(QWidget):
    """It shows no clock, which would hurry people, and never the condition."""

    def __init__(self, runner: Runner) -> None:
        super().__init__(None, Qt.WindowType.WindowStaysOnTopHint)
        self._runner = runner
        self._showing: object = None
        self.setWindowTitle("Your task")
        self._place, self._state = label(role="heading", wrap=False), label(role="pill")
        self._prompt, self._problem = label(), Notice(warning=True)
        self._text = scrolling(column(self._prompt, STRETCH))
        self._text.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        self._start = action("Start", runner.start_task, primary=True)
        self._give_up = action("Give up", lambda: runner.end_task(Ending.GAVE_UP))
        self._done = action("Done", lambda: runner.end_task(Ending.DONE), primary=True)
        for control, keys in ((self._start, "Alt+S"), (self._give_up, "Alt+G"), (self._done, "Alt+D")):
            control.setShortcut(QKeySequence(keys))
            control.setToolTip(keys)
        # Start is where no other button appears, so that a double click does not end the task too.
        buttons = row(self._start, STRETCH, self._give_up, self._done)
        heading = row(self._place, self._state, STRETCH, moderator_button(runner))
        self._layout = column(
            heading, self._text, self._problem, buttons, spacing=12, grow=self._text, margins=(_MARGIN, 14, _MARGIN, 16)
        )
        self.setLayout(self._layout)
        self.setFixedWidth(self.fontMetrics().averageCharWidth() * _WIDTH_IN_LETTERS + 2 * _MARGIN)
        self.move(self.screen().availableGeometry().topRight() + QPoint(-self.width() - 24, 24))

    def refresh(self) -> None:
        runner, session = self._runner, self._runner.seated
        task = runner.trial.task if runner.trial else session.next_task
        if task is None:
            return
        is_running = runner.stage is Stage.TASK
        order = [name for name in session.participant.task_order if not runner.protocol.task(name).practice]
        self._place.setText("Practice" if task.practice else f"Task {order.index(task.name) + 1} of {len(order)}")
        self._state.setText("Recording" if is_running else "Not recording")
        self._prompt.setText(task.prompt)
        self._text.setAccessibleName(task.prompt)
        self._problem.say(runner.problem)
        if (showing := (task, is_running)) != self._showing:
            self._showing = showing
            self._text.setFocus()
        self._start.setVisible(not is_running)
        for ending in (self._give_up, self._done):
            ending.setVisible(is_running)
            ending.setEnabled(bool(runner.trial and not runner.trial.has_ended))
        self._fit()

    def closeEvent(self, event: QCloseEvent) -> None:
        ask_before_closing(self, event)

    def _fit(self) -> None:
        self.ensurePolished()
        needed = self._prompt.heightForWidth(self.width() - 2 * _MARGIN) + 4
        self._text.setFixedHeight(min(needed, self.screen().availableSize().height() // 2))
        self._layout.invalidate()
        self.setFixedHeight(max(self._layout.totalHeightForWidth(self.width()), self._layout.minimumSize().height()))
