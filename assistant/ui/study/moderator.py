"""What a moderator can do during a session, and the fields for marking a trial then or later."""

from PySide6.QtGui import QCloseEvent, QKeySequence
from PySide6.QtWidgets import QApplication, QPlainTextEdit, QPushButton, QWidget

from assistant.study.analysis.outcomes import Mark, Trial
from assistant.study.session.runner import Runner
from assistant.ui.widgets import STRETCH, Dialog, ask_text, attempt, button, choice, confirm, form, line_edit, row, rule

_MARKS = {
    "As it ended": Mark.NONE,
    "Assisted: I helped": Mark.ASSISTED,
    "Faulty: something broke": Mark.FAULTY,
    "Excluded": Mark.EXCLUDED,
}


class MarkFields(QWidget):
    """Keeps `save` disabled while a mark lacks its reason."""

    def __init__(self, trial: Trial, save: QPushButton) -> None:
        super().__init__()
        self._mark = choice("Counts as", _MARKS, Mark(trial.mark))
        self._reason = line_edit("Reason", trial.reason, "Shown in the report")
        self._note = QPlainTextEdit(tabChangesFocus=True, placeholderText="Only in the export. Use no names.")
        self._note.setFixedHeight(self.fontMetrics().lineSpacing() * 5)
        self.setLayout(form({"Counts as": self._mark, "Reason": self._reason, "Note": self._note}))

        def allow() -> None:
            mark, reason, _ = self.values()
            self._reason.setEnabled(bool(mark))
            save.setEnabled(bool(reason or not mark))

        self._mark.currentIndexChanged.connect(allow)
        self._reason.textChanged.connect(allow)
        allow()

    def values(self) -> tuple[Mark, str, str]:
        mark = list(_MARKS.values())[self._mark.currentIndex()]
        return mark, self._reason.text().strip(), self._note.toPlainText().strip()


def moderator_button(runner: Runner) -> QPushButton:
    made = button("Moderator", lambda: _open_dialog(made.window(), runner), "quiet")
    made.setShortcut(QKeySequence("Alt+M"))
    made.setToolTip("Alt+M")
    return made


def ask_before_closing(window: QWidget, event: QCloseEvent) -> None:
    event.ignore()
    text = "What is finished is kept. The next run offers to resume, beginning again any task that is under way."
    confirm(window, "Stop for now?", text, "Stop", QApplication.exit)


def _open_dialog(window: QWidget, runner: Runner) -> None:
    trial = runner.latest_trial
    text = f"Task: {trial.task}." + " Its clock keeps running." * bool(runner.trial) if trial else "No task has begun."
    dialog = Dialog(window, f"Participant {runner.seated.code}", text, "Save" if trial else "OK")
    if trial:
        fields = MarkFields(trial, dialog.verb)
        dialog.body.addWidget(fields)
        dialog.accepted.connect(lambda: attempt(window, lambda: runner.annotate(trial, *fields.values())))

    def restart() -> None:
        dialog.verb.click() if dialog.verb.isEnabled() else dialog.reject()
        attempt(window, runner.restart_task)

    def end_session() -> None:
        dialog.verb.click() if dialog.verb.isEnabled() else dialog.reject()
        explanation = "Finished tasks are kept, and the next participant takes this place in the allocation."
        ask_text(window, "Why does the session end?", explanation, "Record a dropout", drop_out)

    def drop_out(reason: str) -> None:
        attempt(window, lambda: runner.drop_out(reason))

    restarting = [button("Begin this task again", restart)] if runner.trial else []
    dialog.body.addWidget(rule())
    dialog.body.addLayout(row(*restarting, button("End the session…", end_session, "danger"), STRETCH))
    dialog.open()
