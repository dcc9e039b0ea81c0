"""The window in which an author reviews a task's steps and approves them."""

from collections.abc import Callable, Sequence
from functools import partial

from PySide6.QtCore import QEvent, QObject, QSize, Qt
from PySide6.QtGui import QCloseEvent, QKeySequence, QPixmap, QShortcut
from PySide6.QtWidgets import QWidget

from assistant.capture.events import Event, Picture
from assistant.capture.platforms import can_take_pictures
from assistant.engine.assistant import Assistant
from assistant.engine.hints.phrases import place_of
from assistant.engine.hints.step import Step
from assistant.engine.procedures.drafting import steps_of_events
from assistant.engine.procedures.editing import Review
from assistant.engine.procedures.procedure import MAX_NOTE, ProcedureStep
from assistant.engine.tasks import Edit
from assistant.engine.topics import Topic
from assistant.ui.background import run_in_background
from assistant.ui.overlay.teaching import PICTURES_SWITCH
from assistant.ui.qt import bring_forward
from assistant.ui.views.edits import EditNotice
from assistant.ui.views.tasks.step_form import StepForm
from assistant.ui.widgets import (
    STRETCH,
    Dialog,
    Notice,
    attempt,
    button,
    check_box,
    column,
    confirm,
    form,
    label,
    line_edit,
    menu_button,
    move_focus,
    row,
)
from assistant.ui.widgets.step_list import THUMBNAIL, StepList, StepMark, StepRow
from trainer.runtime.trees.describe import counted

open_editors: dict[str, "Editor"] = {}
"""By task. They have no parent, since the main window may be closed."""


def edit_task(assistant: Assistant, task: str, owner: QObject, after_teaching: bool = False) -> None:
    """An editor that has changes is only brought to the front."""

    def read() -> Review:
        assistant.flush()
        return Review.open(assistant.store, task, assistant.settings.person, after_teaching)

    def show(review: Review) -> None:
        if (editor := open_editors.get(task)) and not editor.review.is_changed:
            editor.close()
        if task not in open_editors:
            open_editors[task] = Editor(assistant, review)
        open_editors[task].come_forward()

    run_in_background(owner, read, show)


class Editor(QWidget):
    def __init__(self, assistant: Assistant, review: Review) -> None:
        super().__init__()
        self.review, self._assistant, self._store_key = review, assistant, assistant.store.key
        self._is_settled = self._is_recording = False
        self._thumbnails: dict[str, QPixmap] = {}
        self.setWindowTitle("Review the steps")
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        self._edits, self._summary = EditNotice(self, assistant), label(role="muted")
        self._undo = button("Undo", lambda: self._refresh(review.undo(self._form.index)), "quiet")
        self._redo = button("Redo", lambda: self._refresh(review.redo(self._form.index)), "quiet")
        self._description = line_edit("Description", placeholder="What it is for, and when to do it", longest=MAX_NOTE)
        self._start = line_edit("Starts at", placeholder="An application, or https://…", longest=MAX_NOTE)
        self._description.textEdited.connect(lambda text: self._do(partial(review.describe, description=text.strip())))
        self._start.textEdited.connect(lambda text: self._do(partial(review.describe, start=text.strip())))
        self._list = StepList()
        self._list.currentRowChanged.connect(self._refresh)
        self._up, self._down = button("Move up", partial(self._move, -1)), button("Move down", partial(self._move, 1))
        self._delete = button("Delete step", self._delete_step, "quiet")
        again = button("Record again…", partial(self._ask_to_record, None), "quiet")
        self._form = StepForm(review, self._refresh, again, self._delete)
        self._lay_out()
        self._add_shortcuts()
        stop_watching = assistant.subscribe(Topic.STATE, self._follow_state)
        self.destroyed.connect(lambda: stop_watching())
        self.resize(QSize(1100, 780).boundedTo(self.screen().availableSize() * 0.92))
        self._refresh(next((at for at, doubt in enumerate(review.doubts) if doubt), 0))
        self._list.setFocus()

    def come_forward(self) -> None:
        bring_forward(self)

    def closeEvent(self, event: QCloseEvent) -> None:
        if self._is_settled or (self.isEnabled() and not self.review.is_changed):
            open_editors.pop(self.review.task, None)
            return
        event.ignore()
        if self.isEnabled():
            confirm(self, "Discard your changes?", "The task stays as it was before.", "Discard", self._leave)

    def changeEvent(self, event: QEvent) -> None:
        if event.type() == QEvent.Type.EnabledChange and self.isEnabled():
            self._refresh()

    def focusNextPrevChild(self, forward: bool) -> bool:
        return move_focus(self, forward)

    def _lay_out(self) -> None:
        review = self.review
        additions = {
            "Record steps after this one…": partial(self._ask_to_record, 1),
            "Record steps before this one…": partial(self._ask_to_record, 0),
            "Manual step after this one": partial(self._add_manual, 1),
            "Manual step before this one": partial(self._add_manual, 0),
        }
        title = column(label(review.task, "title"), self._summary, spacing=2)
        about = row(form({"Description": self._description}), form({"Starts at": self._start}), spacing=22)
        steps = column(self._list, row(menu_button("Add", additions, "Add a step"), STRETCH, self._up, self._down))
        both = row(steps, self._form, spacing=18)
        for layout, shares in ((about, (3, 2)), (both, (2, 3))):
            for at, share in enumerate(shares):
                layout.setStretch(at, share)
        offers = [button("Use its steps instead", partial(self._do, review.take_newer_steps))]
        if review.newer and review.newer.pngs:
            offers.insert(0, button("Add its pictures", partial(self._do, review.take_newer_pictures)))
        newer = Notice("The new example is kept, and your steps stay as they are." if review.newer else "", *offers)
        ending = row(
            STRETCH,
            button("Close", self.close) if review.is_approved else button("Later", self._postpone),
            button("Approve", self._approve, "primary"),
        )
        header = row(title, self._undo, self._redo, grow=title, spacing=0)
        self.setLayout(column(header, newer, self._edits, about, both, ending, spacing=14, grow=both))
        self.setContentsMargins(24, 20, 24, 18)

    def _add_shortcuts(self) -> None:
        keys = QKeySequence.StandardKey
        for key, command in (
            (QKeySequence(keys.Undo), self._undo.click),
            (QKeySequence(keys.Redo), self._redo.click),
            (QKeySequence("Alt+Up"), self._up.click),
            (QKeySequence("Alt+Down"), self._down.click),
            (QKeySequence("Ctrl+Return"), self._approve),
            (QKeySequence("Ctrl+W"), self.close),
        ):
            QShortcut(key, self).activated.connect(command)
        in_list = Qt.ShortcutContext.WidgetShortcut
        QShortcut(QKeySequence(keys.Delete), self._list, context=in_list).activated.connect(self._delete.click)

    def _refresh(self, current: int | None = None) -> None:
        review = self.review
        steps, doubts = review.steps, review.doubts
        at = min(max(self._form.index if current is None else current, 0), len(steps) - 1)
        self._list.fill(list(map(self._row, steps, review.procedure.steps, doubts)), at)
        self._form.show_step(at)
        for field, text in ((self._description, review.procedure.description), (self._start, review.procedure.start)):
            if field.text().strip() != text:
                field.setText(text)
                field.setCursorPosition(0)
        marked = sum(map(bool, doubts))
        to_check = f", {marked} to check" if marked else ""
        self._summary.setText(f"{counted(len(steps), 'step')}{to_check}. Hints follow what you approve.")
        self._undo.setEnabled(review.can_undo)
        self._redo.setEnabled(review.can_redo)
        self._up.setEnabled(at > 0)
        self._down.setEnabled(at < len(steps) - 1)
        self._delete.setEnabled(len(steps) > 1)

    def _row(self, step: Step, own: ProcedureStep, doubt: str) -> StepRow:
        where = "Manual step" if step.is_manual else place_of(step.action) if step.action else ""
        detail = " · ".join(filter(None, ("Optional" if own.is_optional else "", own.warning or own.note or where)))
        name = own.picture.name if own.picture else ""
        if name not in self._thumbnails and (picture := step.picture and step.picture()):
            whole, ratio = QPixmap(), self.devicePixelRatioF()
            whole.loadFromData(picture.png)
            fit, smooth = Qt.AspectRatioMode.KeepAspectRatio, Qt.TransformationMode.SmoothTransformation
            self._thumbnails[name] = whole.scaled(THUMBNAIL * ratio, fit, smooth)
            self._thumbnails[name].setDevicePixelRatio(ratio)
        mark = StepMark.DOUBTFUL if doubt else StepMark.PLAIN
        return StepRow(step.text, doubt or detail, mark, self._thumbnails.get(name))

    def _do(self, change: Callable[[], object], then_show: int | None = None) -> None:
        self._refresh(then_show if attempt(self, change) else None)

    def _move(self, by: int) -> None:
        at = self._form.index
        self._do(partial(self.review.move, at, at + by), at + by)

    def _delete_step(self) -> None:
        self._do(partial(self.review.delete, self._form.index))

    def _add_manual(self, offset: int) -> None:
        at = self._form.index + offset
        self._do(partial(self.review.add_manual, at), at)
        self._form.words.setFocus()

    def _ask_to_record(self, offset: int | None) -> None:
        """`offset` 0 inserts before the current step and 1 after it. None replaces it."""
        at, review = self._form.index + (offset or 0), self.review
        pictures = check_box(PICTURES_SWITCH)
        if not can_take_pictures():
            pictures.hide()

        def receive(events: Sequence[Event], taken: Sequence[Picture]) -> None:
            splice = review.retake if offset is None else review.insert
            self._do(partial(splice, at, *steps_of_events(events, taken)), at)

        def start() -> None:
            self._assistant.teaching.start(review.task, pictures=pictures.isChecked(), receiver=receive)
            self._is_recording = True
            self.hide()

        title, what = ("Record this step again", "the step") if offset is None else ("Record more steps", "the steps")
        advice = f"Bring the application to that point of the task. Then press Start, do {what}, and press Finish."
        Dialog(self, title, advice, "Start", pictures).ask(start)

    def _follow_state(self) -> None:
        if self._assistant.store.key != self._store_key:
            self._leave()  # Everything has been erased.
        elif self._is_recording and not self._assistant.teaching.name:
            self._is_recording = False
            self.come_forward()
            self._list.setFocus()

    def _approve(self) -> None:
        self._save(self.review.approval)

    def _postpone(self) -> None:
        self._save(self.review.postponement) if self.review.is_changed else self._leave()

    def _save(self, edit: Callable[[], Edit]) -> None:
        if attempt(self, lambda: self._edits.run(edit(), self._leave)):
            # Erasing what was cut from pictures rewrites the store and its backups, which may take a while.
            self._summary.setText("Saving…")

    def _leave(self) -> None:
        self._is_settled = True
        self.close()
