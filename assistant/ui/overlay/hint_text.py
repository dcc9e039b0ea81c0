"""A hint in words, as both the card and the walk-through window show it."""

from PySide6.QtGui import QAccessible, QAccessibleAnnouncementEvent
from PySide6.QtWidgets import QLabel, QProgressBar, QWidget

from assistant.engine.hints.hint import Hint
from assistant.engine.hints.phrases import place_of
from assistant.ui.widgets import column, label

_LONGEST_LINE = 160


class HintText(QWidget):
    def __init__(self) -> None:
        super().__init__()
        self._correction, self._step = label(role="danger"), label(role="heading")
        self._step.setAccessibleDescription("Next step")
        self._alternatives, self._where, self._tip = label(), label(role="muted"), label(role="muted")
        self._progress = QProgressBar()
        self._progress.setAccessibleName("Progress")
        self._why = label(role="caption")
        self._spoken = ""
        lines = (self._correction, self._step, self._alternatives, self._where, self._tip, 2, self._progress, self._why)
        self._layout = column(*lines, spacing=6)
        self.setLayout(self._layout)

    def show_hint(self, hint: Hint, can_locate: bool, says_why: bool = True) -> None:
        step, *others = hint.steps
        set_line(self._correction, hint.cue.correction)
        set_line(self._step, hint.instruction)
        set_line(self._alternatives, "\n".join(f"or {other.clause}" for other in others))
        is_blind = step.has_place and not can_locate
        set_line(self._where, f"Look in {place_of(step.action)}" if is_blind and step.action else hint.note)
        set_line(self._tip, hint.tip)
        set_line(self._why, f"{hint.progress} · {hint.explanation}" if says_why else hint.progress)
        self._progress.setRange(0, hint.cue.done + hint.cue.remaining)
        self._progress.setValue(hint.cue.done)
        # Qt would measure the new text only at the next turn of its loop, after the card has been sized.
        self._layout.invalidate()
        self.updateGeometry()
        if hint.spoken != self._spoken:
            self._spoken = hint.spoken
            QAccessible.updateAccessibility(QAccessibleAnnouncementEvent(self, hint.spoken))

    def forget(self) -> None:
        """Announce the next hint even if it is the same as the last."""
        self._spoken = ""


def set_line(line: QLabel, text: str) -> None:
    """A name from a page can be of any length, and the card must stay small."""
    line.setText(text if len(text) <= _LONGEST_LINE else f"{text[:_LONGEST_LINE]}…")
    line.setVisible(bool(text))
