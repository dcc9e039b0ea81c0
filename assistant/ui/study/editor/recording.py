"""The small window that follows the researcher through a task, to record its path and its success rule."""

from collections.abc import Callable, Mapping
from typing import Any

from PySide6.QtCore import QPoint, Qt, QTimer
from PySide6.QtWidgets import QListWidget, QWidget

from assistant.capture.events import Capture, Policy, Report
from assistant.study.session.demonstration import Demonstration
from assistant.study.session.timeline import describe_action
from assistant.ui.background import on_interface_thread
from assistant.ui.widgets import STRETCH, Dialog, Notice, attempt, button, choice, form, label, row

_POLL_MS = 700
"""A file is saved a moment after the step that saves it."""


class RecordingWindow(Dialog):
    enter_accepts = False

    def __init__(
        self,
        parent: QWidget,
        prompt: str,
        demonstration: Demonstration,
        capture: Capture,
        policy: Policy,
        take: Callable[[Mapping[str, Any]], None],
    ) -> None:
        self._demonstration = demonstration
        self._steps, self._rule = QListWidget(), choice("Success is when", {})
        self._state, self._problem = label(role="pill"), Notice(warning=True)
        self._undo = button("Remove the last step", self._remove_last, "quiet")
        self._is_rule_chosen = False
        parts = (
            row(self._state, STRETCH, self._undo),
            self._steps,
            self._problem,
            form({"Success is when": self._rule}),
        )
        super().__init__(parent, "Do the task now", prompt, "Use this", *parts)
        self._steps.setAccessibleName("Steps")
        self._steps.setFixedHeight(self.fontMetrics().lineSpacing() * 11)
        self._rule.activated.connect(self._note_choice)
        self.setWindowFlag(Qt.WindowType.WindowStaysOnTopHint)
        self.adjustSize()
        self.move(self.screen().availableGeometry().bottomRight() - QPoint(self.width() + 24, self.height() + 64))

        def end() -> None:
            poll.stop()
            capture.stop()
            demonstration.close()

        poll = QTimer(self, interval=_POLL_MS)
        poll.timeout.connect(self._refresh)
        poll.start()
        self.accepted.connect(lambda: attempt(parent, lambda: take(demonstration.finish(self._rule.currentText()))))
        self.finished.connect(end)
        capture.start(policy, on_interface_thread(self, self._observe))
        self._refresh()

    def _observe(self, report: Report) -> None:
        self._demonstration.observe(report)
        self._refresh()

    def _remove_last(self) -> None:
        self._demonstration.steps.pop()
        self._refresh()

    def _note_choice(self) -> None:
        self._is_rule_chosen = True

    def _refresh(self) -> None:
        try:
            health, rules = self._demonstration.health, list(self._demonstration.rules())
        except OSError:
            return  # A file is being saved just now.
        steps = [
            f"{at}.  {describe_action(step.action.canonical)}" for at, step in enumerate(self._demonstration.steps, 1)
        ]
        self._state.setText("Following your steps" if health.listening else "Starting…")
        self._problem.say(self._demonstration.obstacle or health.problem)
        if steps != [self._steps.item(index).text() for index in range(self._steps.count())]:
            self._steps.clear()
            self._steps.addItems(steps)
            self._steps.scrollToBottom()
        if rules != [self._rule.itemText(index) for index in range(self._rule.count())]:
            chosen = self._rule.currentText() if self._is_rule_chosen else ""
            self._rule.clear()
            self._rule.addItems(rules)
            self._rule.setCurrentText(chosen)
        for control in (self.verb, self._undo, self._rule):
            control.setEnabled(bool(steps))
