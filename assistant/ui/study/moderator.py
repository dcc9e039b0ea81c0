"""What a moderator can do during a session, and the fields for judging a trial and taking a note then or later."""

from collections.abc import Sequence

from PySide6.QtCore import Qt, QTimer
from PySide6.QtGui import QCloseEvent, QKeySequence
from PySide6.QtWidgets import QApplication, QLabel, QPlainTextEdit, QPushButton, QWidget

from assistant.study.analysis.outcomes import OVERRULINGS, Ending, Mark, Trial, TrialOutcome, marked, overruled
from assistant.study.session.runner import Runner, SessionKey
from assistant.ui.qt import bring_forward
from assistant.ui.widgets import STRETCH, Dialog, attempt, button, choice, form, line_edit, row, rule

_AS_SCORED = "As it was scored"
_MARKS = {"Assisted: I helped": Mark.ASSISTED, "Faulty: something broke": Mark.FAULTY, "Excluded": Mark.EXCLUDED}
_OUTCOMES = {outcome.capitalize(): outcome for outcome in OVERRULINGS}
_FLASH_MS = 700


class OutcomeFields:
    """Keeps `save` disabled while a mark or an overruling lacks its reason."""

    def __init__(self, trial: Trial, save: QPushButton, is_running: bool = False) -> None:
        options: dict[str, Mark | TrialOutcome | None] = {
            _AS_SCORED: None,
            **({} if is_running else _OUTCOMES),
            **_MARKS,
        }
        is_overruled = trial.overruled_as and trial.mark in (Mark.NONE, Mark.FAULTY)
        current = trial.overruled_as if is_overruled else trial.mark
        shown = next((text for text, value in options.items() if value == current), _AS_SCORED)
        self._verdict = choice("Counts as", {text: text for text in options}, shown)
        self._reason = line_edit(
            "Reason", trial.overruled_because if is_overruled else trial.reason, "Shown in the report"
        )
        self._first = self._values
        self.fields: dict[str, QWidget] = {"Counts as": self._verdict, "Reason": self._reason}

        def allow() -> None:
            verdict, reason = self._values
            self._reason.setEnabled(verdict != _AS_SCORED)
            save.setEnabled(bool(reason) or verdict == _AS_SCORED)

        # A reason belongs to its verdict.
        self._verdict.currentTextChanged.connect(lambda text: self._reason.setText(self._first[1] * (text == shown)))
        self._verdict.currentIndexChanged.connect(allow)
        self._reason.textChanged.connect(allow)
        allow()

    def apply(self, trial: Trial) -> Trial:
        """Left alone, the fields change nothing: the trial may have been found faulty meanwhile."""
        verdict, reason = self._values
        if self._values == self._first:
            return trial
        if verdict in _OUTCOMES:
            return overruled(
                trial if trial.mark == Mark.FAULTY else marked(trial, Mark.NONE, ""), _OUTCOMES[verdict], reason
            )
        if verdict in _MARKS:
            return marked(
                overruled(trial, None, "") if _MARKS[verdict] is Mark.FAULTY else trial, _MARKS[verdict], reason
            )
        return marked(overruled(trial, None, ""), Mark.NONE, "")

    @property
    def _values(self) -> tuple[str, str]:
        return self._verdict.currentText(), self._reason.text().strip()


class NoteFields:
    def __init__(self, tags: Sequence[str]) -> None:
        self._tag = choice("Tag", {"No tag": ""} | {tag: tag for tag in tags})
        self.text = QPlainTextEdit(tabChangesFocus=True, placeholderText="What you saw or heard. Use no names.")
        self.text.setFixedHeight(self.text.fontMetrics().lineSpacing() * 5)
        self.fields: dict[str, QWidget] = {"Note": self.text, "Tag": self._tag}

    @property
    def values(self) -> tuple[str, str]:
        return self._tag.currentData(), self.text.toPlainText().strip()


def moderator_button(runner: Runner) -> QPushButton:
    made = button("Moderator", lambda: open_moderator(made.window(), runner), "quiet")
    made.setShortcut(QKeySequence("Alt+M"))
    made.setToolTip(SessionKey.MODERATOR)
    return made


def ask_before_closing(window: QWidget, runner: Runner, event: QCloseEvent) -> None:
    event.ignore()
    text = "What is finished is kept. The next run offers to resume, beginning again any task that is under way."
    _holding_the_clock(Dialog(window, "Stop for now?", text, "Stop", danger=True), runner).ask(QApplication.exit)


def open_moderator(window: QWidget, runner: Runner) -> None:
    if any(each.isVisible() for each in window.findChildren(Dialog)):
        return
    trial, note = runner.latest_trial, NoteFields(runner.protocol.note_tags)
    text = f"Task: {trial.task}." + " Its clock stands still." * bool(runner.trial) if trial else "No task has begun."
    dialog = Dialog(window, f"Participant {runner.seated.code}", text, "Save")
    is_running = bool(runner.trial and runner.trial.record.ending == Ending.INTERRUPTED)
    outcome = OutcomeFields(trial, dialog.verb, is_running) if trial else None
    dialog.body.addLayout(form(note.fields | (outcome.fields if outcome else {})))

    def save() -> None:
        if any(note.values):
            runner.add_note(*note.values)
        if outcome and dialog.verb.isEnabled():
            runner.change_trial(outcome.apply)

    def save_and_close() -> None:
        attempt(window, save)
        dialog.reject()

    def restart() -> None:
        save_and_close()
        attempt(window, runner.restart_task)

    def end_session() -> None:
        save_and_close()
        title, reason = "Why does the session end?", line_edit("Why does the session end?", longest=200)
        explanation = "Finished tasks are kept, and the next participant takes this place in the allocation."
        asking = _holding_the_clock(Dialog(window, title, explanation, "Record a dropout", reason), runner)
        asking.require(lambda: reason.text().strip(), reason.textChanged)
        asking.ask(lambda: runner.drop_out(reason.text()))

    restarting = [button("Begin this task again", restart)] if runner.trial or runner.problem else []
    syncing = button("Sync mark", lambda: attempt(dialog, lambda: _flash(window, runner)))
    syncing.setToolTip("Flashes the screen and beeps, to line a video up with the subtitles")
    dialog.body.addWidget(rule())
    dialog.body.addLayout(row(*restarting, syncing, STRETCH, button("End the session…", end_session, "danger")))
    dialog.accepted.connect(lambda: attempt(window, save))
    _holding_the_clock(dialog, runner).open()
    bring_forward(dialog)
    note.text.setFocus()


def _holding_the_clock(dialog: Dialog, runner: Runner) -> Dialog:
    runner.take_screen()
    # `finished` comes after `accepted`, so a note still gets the time at which the dialog opened.
    dialog.finished.connect(lambda: runner.return_screen())
    return dialog


def _flash(window: QWidget, runner: Runner) -> None:
    flags = Qt.WindowType.ToolTip | Qt.WindowType.WindowStaysOnTopHint
    flash = QLabel("SYNC", window, flags, alignment=Qt.AlignmentFlag.AlignCenter, textFormat=Qt.TextFormat.PlainText)
    flash.setStyleSheet("background: #f59e0b; color: black; font-size: 120pt; font-weight: 700")
    flash.setGeometry(window.screen().geometry())
    flash.show()
    flash.repaint()
    QApplication.beep()
    QTimer.singleShot(_FLASH_MS, flash, flash.deleteLater)
    runner.add_sync_mark()
