"""A hint in words, as both the card and the walk-through window show it."""

from PySide6.QtGui import QAccessible, QAccessibleAnnouncementEvent
from PySide6.QtWidgets import QLabel, QProgressBar, QWidget

from assistant.capture.events import Sight
from assistant.engine.hints.hint import Hint
from assistant.engine.hints.phrases import place_of
from assistant.engine.hints.step import Step
from assistant.ui.widgets import Notice, column, label
from assistant.ui.widgets.picture import PictureView

_LONGEST_LINE = 160
_LONGEST_NOTE = 600
_PICTURE_HEIGHT = 200


class HintText(QWidget):
    def __init__(self) -> None:
        super().__init__()
        self._note, self._warning, self._picture = label(), Notice(warning=True), PictureView()
        self._picture.setFixedHeight(_PICTURE_HEIGHT)
        self._pictured: Step | None = None
        self._correction, self._step = label(role="danger"), label(role="heading")
        self._step.setAccessibleDescription("Next step")
        self._alternatives, self._where, self._tip = label(), label(role="muted"), label(role="muted")
        self._progress = QProgressBar()
        self._progress.setAccessibleName("Progress")
        self._why = label(role="caption")
        self._spoken = ""
        self._typing = Notice()
        step = (
            self._typing,
            self._correction,
            self._step,
            self._alternatives,
            self._note,
            self._warning,
            self._where,
            self._picture,
        )
        self._layout = column(*step, self._tip, 2, self._progress, self._why, spacing=6)
        self.setLayout(self._layout)

    def show_hint(self, hint: Hint, can_locate: bool, says_why: bool = True) -> None:
        step, *others = hint.steps
        self._typing.say(_shortened(hint.typing_note, _LONGEST_NOTE))
        set_line(self._correction, hint.cue.correction)
        set_line(self._step, hint.instruction)
        set_line(self._alternatives, "\n".join(f"or {other.clause}" for other in others))
        is_blind = step.has_place and not can_locate
        set_line(self._where, f"Look in {place_of(step.action)}" if is_blind and step.action else hint.note)
        set_line(self._tip, hint.tip)
        set_line(self._note, step.note, _LONGEST_NOTE)
        self._warning.say(_shortened(step.warning, _LONGEST_NOTE))
        is_unringed = not (can_locate and step.has_place) or hint.cue.is_missing
        self._show_picture(step if is_unringed or hint.cue.location.sight is Sight.AMBIGUOUS else None)
        optional = "Optional" if step.is_optional and not step.is_manual else ""
        set_line(self._why, " · ".join(filter(None, (hint.progress, optional, hint.explanation * says_why))))
        self._progress.setRange(0, hint.cue.done + hint.cue.remaining)
        self._progress.setValue(hint.cue.done)
        # Qt would measure the new text only at the next turn of its loop, after the card has been sized.
        self._layout.invalidate()
        self.updateGeometry()
        if hint.spoken != self._spoken:
            self._spoken = hint.spoken
            QAccessible.updateAccessibility(QAccessibleAnnouncementEvent(self, hint.spoken))

    def _show_picture(self, step: Step | None) -> None:
        if step != self._pictured:
            self._pictured = step
            png, control = (step.picture() if step and step.picture else None) or (None, None)
            self._picture.show_picture(png, control, is_close_up=True)
        self._picture.setVisible(self._picture.has_picture)

    def forget(self) -> None:
        """Announce the next hint even if it is the same as the last."""
        self._spoken = ""


def set_line(line: QLabel, text: str, longest: int = _LONGEST_LINE) -> None:
    """A name from a page can be of any length, and the card must stay small."""
    line.setText(_shortened(text, longest))
    line.setVisible(bool(text))


def _shortened(text: str, longest: int) -> str:
    return text if len(text) <= longest else f"{text[:longest]}…"
