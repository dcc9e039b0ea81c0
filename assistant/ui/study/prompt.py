"""The small window that stays beside the application during a task."""

from PySide6.QtCore import QPoint, Qt
from PySide6.QtGui import QCloseEvent, QHideEvent, QKeySequence
from PySide6.QtWidgets import QWidget

from assistant.study.analysis.outcomes import Ending
from assistant.study.session.runner import Runner, SessionKey, Stage
from assistant.ui.overlay.hint_text import HintText
from assistant.ui.overlay.ring import Rings
from assistant.ui.study.moderator import ask_before_closing, moderator_button
from assistant.ui.study.pages import action
from assistant.ui.widgets import STRETCH, Notice, button, column, holding, label, line_edit, row, rule, scrolling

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
        self.buttons = {SessionKey.START: self._start, SessionKey.GIVE_UP: self._give_up, SessionKey.DONE: self._done}
        for keys, control in self.buttons.items():
            control.setShortcut(QKeySequence(f"Alt+{keys[-1]}"))
            control.setToolTip(keys)
        self._question, self._answer = label(role="strong"), line_edit("Your answer", "", "Your answer", longest=500)
        self._answer.textChanged.connect(runner.write_answer)
        self._answering = holding(column(self._question, self._answer, spacing=6))
        self._step, self.rings = HintText(), Rings(lambda: runner.trial.guidance.look() if runner.trial else None)
        skip = button("Skip step", lambda: runner.trial.guidance.skip_step() if runner.trial else None, "quiet")
        self._walkthrough = holding(column(rule(), self._step, row(skip, STRETCH)))
        # Start is where no other button appears, so that a double click does not end the task too.
        buttons = row(self._start, STRETCH, self._give_up, self._done)
        heading = row(self._place, self._state, STRETCH, moderator_button(runner))
        self._layout = column(
            heading,
            self._text,
            self._answering,
            self._walkthrough,
            self._problem,
            buttons,
            spacing=12,
            grow=self._text,
            margins=(_MARGIN, 14, _MARGIN, 16),
        )
        self.setLayout(self._layout)
        self.setFixedWidth(self.fontMetrics().averageCharWidth() * _WIDTH_IN_LETTERS + 2 * _MARGIN)
        self.move(self.screen().availableGeometry().topRight() + QPoint(-self.width() - 24, 24))

    def refresh(self) -> None:
        runner, session = self._runner, self._runner.seated
        if (assignment := session.next_assignment) is None:
            return
        task = assignment.task
        is_running = runner.stage is Stage.TASK
        order = [each for each in session.assignments if not each.task.practice]
        self._place.setText("Practice" if task.practice else f"Task {order.index(assignment) + 1} of {len(order)}")
        is_paused = bool(runner.trial and runner.trial.is_paused)
        self._state.setText("Paused" if is_paused else "Recording" if is_running else "Not recording")
        self._question.setText(task.question or "")
        self._answering.setVisible(bool(task.question))
        self._answer.setEnabled(is_running)
        hint = runner.walkthrough_hint
        self.rings.follow(hint if runner.health.can_locate else None)
        self._walkthrough.setVisible(hint is not None)
        if hint:
            self._step.show_hint(hint, runner.health.can_locate, says_why=False)
        self._prompt.setText(task.prompt)
        self._text.setAccessibleName(task.prompt)
        self._problem.say(runner.problem)
        if (showing := (assignment, is_running)) != self._showing:
            self._showing = showing
            self._answer.clear()
            self._text.setFocus()
        self._start.setVisible(not is_running)
        for ending in (self._give_up, self._done):
            ending.setVisible(is_running)
            ending.setEnabled(bool(runner.trial and not runner.trial.has_ended))
        self._fit()

    def hideEvent(self, event: QHideEvent) -> None:
        self.rings.follow(None)

    def closeEvent(self, event: QCloseEvent) -> None:
        ask_before_closing(self, self._runner, event)

    def _fit(self) -> None:
        self.ensurePolished()
        needed = self._prompt.heightForWidth(self.width() - 2 * _MARGIN) + 4
        self._text.setFixedHeight(min(needed, self.screen().availableSize().height() // 2))
        self._layout.invalidate()
        self.setFixedHeight(max(self._layout.totalHeightForWidth(self.width()), self._layout.minimumSize().height()))
