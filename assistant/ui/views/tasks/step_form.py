"""One step in the editor: what it says, whether it is needed, and its picture."""

from collections.abc import Callable, Sequence
from functools import partial
from typing import Any

from PySide6.QtWidgets import QPlainTextEdit, QRadioButton, QWidget

from assistant.engine.hints.step import Box, Illustration
from assistant.engine.procedures.editing import Review
from assistant.engine.procedures.procedure import MAX_NOTE, MAX_WORDING
from assistant.ui.background import run_in_background
from assistant.ui.widgets import (
    STRETCH,
    Card,
    Notice,
    button,
    check_box,
    column,
    form,
    holding,
    label,
    line_edit,
    literal,
    row,
    show_error,
)
from assistant.ui.widgets.picture import PictureView

_LONGEST_RECORD = 30


class StepForm(Card):
    """Changes the review's step at `index`, and then calls `changed`."""

    def __init__(self, review: Review, changed: Callable[[], object], *commands: QWidget) -> None:
        super().__init__()
        self.index, self._review, self._changed = 0, review, changed
        self._shown_picture: object = ()
        self._heading, self._doubt = label(role="heading", wrap=False), Notice(warning=True)
        self.words = line_edit("Step’s words", longest=MAX_WORDING)
        self._warning = line_edit("Warning", placeholder="What could go wrong here", longest=MAX_NOTE)
        self._note = QPlainTextEdit(placeholderText="What to type or choose, and why", tabChangesFocus=True)
        self._note.setFixedHeight(self.fontMetrics().lineSpacing() * 2 + 24)
        self._optional = check_box("Optional", lambda is_on: self._change(is_optional=is_on))
        self._this, self._any = QRadioButton(), QRadioButton("Any record")
        self._picture = PictureView("No picture. To get one, record this step again with pictures switched on.")
        retouch = button("Crop or black out…", self._retouch, "quiet")
        remove = button("Remove picture", lambda: self._change(picture=None), "quiet")
        self._picture_tools = holding(row(STRETCH, retouch, remove, spacing=0))
        self.words.textEdited.connect(lambda text: self._change(words=text.strip()))
        self._warning.textEdited.connect(lambda text: self._change(warning=text.strip()))
        self._note.textChanged.connect(lambda: self._change(note=self._note.toPlainText().strip()[:MAX_NOTE]))
        self._this.clicked.connect(lambda: self._change(is_any_record=False))
        self._any.clicked.connect(lambda: self._change(is_any_record=True))
        self.add(
            row(self._heading, STRETCH, *commands, spacing=0),
            self._doubt,
            form({"Words": self.words, "Note": self._note, "Warning": self._warning}),
            row(self._this, self._any, self._optional, STRETCH, spacing=20),
        )
        self.body.addLayout(column(self._picture, self._picture_tools, spacing=4), 1)

    def show_step(self, index: int) -> None:
        self.index = index
        own, step = self._review.procedure.steps[index], self._review.steps[index]
        self._heading.setText(f"Step {index + 1}")
        self._doubt.say(self._review.doubts[index])
        self.words.setPlaceholderText("What to do" if step.is_manual else step.text)
        # A field that is being typed in keeps its cursor and its trailing space.
        for field, text in ((self.words, own.words), (self._warning, own.warning)):
            if field.text().strip() != text:
                field.setText(text)
                field.setCursorPosition(0)
        if self._note.toPlainText().strip() != own.note:
            self._note.blockSignals(True)
            self._note.setPlainText(own.note)
            self._note.blockSignals(False)
        self._optional.setChecked(own.is_optional)
        self._optional.setVisible(not step.is_manual)
        record = own.record if len(own.record) <= _LONGEST_RECORD else f"{own.record[:_LONGEST_RECORD]}…"
        self._this.setText(literal(f"Always “{record}”"))
        self._this.setAccessibleDescription(own.record)
        (self._any if own.is_any_record else self._this).setChecked(True)
        for option in (self._this, self._any):
            option.setVisible(bool(record))
        if own.picture != self._shown_picture:
            self._shown_picture = own.picture
            self._picture.show_picture(*((step.picture and step.picture()) or (None, None)))
        self._picture_tools.setVisible(self._picture.has_picture)

    def _change(self, **changes: Any) -> None:
        self._review.change(self.index, **changes)
        self._changed()

    def _retouch(self) -> None:
        from assistant.ui.views.tasks.retouching import RetouchDialog  # It needs Pillow, which is large.

        index, read = self.index, self._review.steps[self.index].picture
        if not (picture := read and read()):
            return

        def keep() -> None:
            self._set_pictures({index: dialog.picture})
            if dialog.boxes:
                self._offer_for_others(index, picture.png, dialog.boxes)

        dialog = RetouchDialog(self, picture)
        dialog.ask(keep)

    def _offer_for_others(self, index: int, png: bytes, boxes: Sequence[Box]) -> None:
        from assistant.engine.procedures.blacking_out import BlackOut, other_black_outs
        from assistant.ui.views.tasks.retouching import OtherPicturesDialog

        steps = self._review.steps

        def offer(offers: list[BlackOut]) -> None:
            if offers:
                dialog = OtherPicturesDialog(self, steps, offers)
                dialog.ask(lambda: black_out(dialog.chosen))

        def black_out(chosen: list[BlackOut]) -> None:
            self._wait_for(lambda: {each.step: each.applied() for each in chosen}, self._set_pictures)

        self._wait_for(lambda: list(other_black_outs(steps, index, png, boxes)), offer)

    def _wait_for(self, work: Callable[[], Any], then: Callable[[Any], object]) -> None:
        """No step may be moved or approved meanwhile."""

        def resume(tell: Callable[[Any], object], result: object) -> None:
            self.window().setEnabled(True)
            tell(result)

        self.window().setEnabled(False)
        run_in_background(self, work, partial(resume, then), partial(resume, partial(show_error, self)))

    def _set_pictures(self, pictures: dict[int, Illustration]) -> None:
        self._review.set_pictures(pictures)
        self._changed()
