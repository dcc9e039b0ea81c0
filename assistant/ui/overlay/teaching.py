"""Teaching a task: asking for its name, and the bar that stays in view while it is shown."""

from PySide6.QtCore import QSize, Qt
from PySide6.QtWidgets import QCompleter, QLabel, QLayout, QWidget

from assistant.capture.platforms import can_take_pictures
from assistant.engine.assistant import Assistant, State
from assistant.engine.tasks import LONGEST_NAME, example_counts
from assistant.engine.topics import Topic
from assistant.ui.overlay.floating import Panel
from assistant.ui.overlay.placement import corner_place
from assistant.ui.qt import bring_forward
from assistant.ui.widgets import (
    STRETCH,
    Dialog,
    Notice,
    attempt,
    button,
    check_box,
    column,
    holding,
    label,
    line_edit,
    row,
)
from trainer.runtime.trees.describe import counted

PICTURES_SWITCH = "Take a picture of the window at each step"
_LINE_WIDTH = 340


def ask_to_teach(assistant: Assistant, parent: QWidget | None = None, name: str = "") -> None:
    field = line_edit("Task name", name, "Export as PDF")
    field.setMaxLength(LONGEST_NAME)
    completer = QCompleter(list(example_counts(assistant.store)), field)
    completer.setCaseSensitivity(Qt.CaseSensitivity.CaseInsensitive)
    field.setCompleter(completer)
    advice = (
        "Name the task, press Start and do it once from beginning to end. Then you can mend the steps. "
        "The names of the links, rows and tabs that you use are kept; what you type is not."
    )
    pictures = check_box(PICTURES_SWITCH)
    caution = label("A picture shows what is in the window, typed text too. You see each one first.", "caption")
    offer = holding(column(pictures, caution, spacing=2))
    dialog = Dialog(parent, "Teach a task", advice, "Start", field, offer)
    offer.setVisible(can_take_pictures())
    dialog.verb.setEnabled(bool(name))
    field.textChanged.connect(lambda text: dialog.verb.setEnabled(bool(text.strip())))
    dialog.ask(lambda: assistant.teaching.start(field.text(), pictures=pictures.isChecked()))
    bring_forward(dialog)


class TeachingBar(Panel):
    def __init__(self, assistant: Assistant) -> None:
        super().__init__("Foretask teaching")
        self._assistant = assistant
        self._name, self._count = label(role="strong", wrap=False), label(role="caption", wrap=False)
        self._latest = label(wrap=False)
        self._allow = button("Record it", lambda: attempt(None, lambda: assistant.teaching.allow()))
        self._warning = Notice("", self._allow, warning=True)
        self._start_here = button("Start here", lambda: assistant.teaching.start_here(), "quiet")
        finish = button("Finish", lambda: attempt(None, lambda: assistant.teaching.finish()), "primary")
        self._again = button("Finish and repeat", lambda: attempt(None, lambda: assistant.teaching.finish(repeat=True)))
        discard = button("Discard", lambda: assistant.teaching.discard(), "quiet")
        lines = column(self._name, self._count, self._latest, spacing=3)
        buttons = row(row(discard, self._start_here, spacing=0), STRETCH, self._again, finish)
        self._layout = column(self._warning, lines, buttons, spacing=10, margins=(18, 14, 16, 14))
        self._layout.setSizeConstraint(QLayout.SizeConstraint.SetNoConstraint)
        self.setLayout(self._layout)
        assistant.subscribe(Topic.STATE, self._refresh)
        assistant.subscribe(Topic.EVENT, self._refresh)
        self._refresh()

    def _refresh(self) -> None:
        teaching = self._assistant.teaching
        if not teaching.is_showing_task:
            self.hide()
            return
        steps, awaited = teaching.steps, teaching.awaited_step
        _set_elided(self._name, f"Teaching “{teaching.name}”{', with pictures' if teaching.takes_pictures else ''}")
        self._again.setVisible(teaching.receiver is None)
        self.setEnabled(not teaching.is_finishing)
        if teaching.is_finishing:
            self._count.setText("Waiting for the last step’s picture")
        elif self._assistant.state is not State.TEACHING:
            self._count.setText("Recording is paused or stopped")
        elif not self._assistant.health.listening:
            self._count.setText("Wait a moment: recording is starting")
        elif awaited:
            self._count.setText("Go back to the start. The next example begins with:")
        else:
            pictured = ", the last with its picture" if teaching.has_latest_picture else ""
            self._count.setText(f"{counted(len(steps), 'step')} so far{pictured}" if steps else "Do the task now")
        latest = awaited or (steps[-1] if steps else None)
        _set_elided(self._latest, latest.text if latest else " ")
        flaw = (
            f"Step {len(steps)} {steps[-1].flaw}. It is kept: describe it after Finish."
            if steps and steps[-1].flaw
            else ""
        )
        self._warning.say(teaching.obstacle.message if teaching.obstacle else flaw)
        self._allow.setVisible(teaching.can_allow)
        self._fit()

    def _fit(self) -> None:
        """A warning makes the bar taller at the top, so that its buttons stay where they were."""
        self._layout.invalidate()
        width = max(self._layout.minimumSize().width(), 0 if self.isHidden() else self.width())
        # Without the warning no text wraps, and Qt then gives no height for a width.
        height = max(self._layout.totalHeightForWidth(width), self._layout.minimumSize().height())
        size, free = QSize(width, height), self.screen().availableGeometry()
        if self.isHidden():
            # On the right it would cover the OK button of a large dialog.
            self.move(corner_place(size, free, on_left=True).topLeft())
        elif size != self.size():
            self.move(self.x(), max(self.y() + self.height() - size.height(), free.top()))
        # A fixed size also keeps a tiling compositor from stretching the bar.
        self.setFixedSize(size)
        self.show()


def _set_elided(line: QLabel, text: str) -> None:
    line.setFixedWidth(_LINE_WIDTH)
    line.setText(line.fontMetrics().elidedText(text, Qt.TextElideMode.ElideMiddle, _LINE_WIDTH))
