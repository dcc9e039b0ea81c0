"""Teaching a task: asking for its name, and the bar that stays in view while it is shown."""

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QCompleter, QLabel, QWidget

from assistant.capture.events import EventKind
from assistant.engine.assistant import Assistant, State
from assistant.engine.hints.phrases import instruction
from assistant.engine.tasks import LONGEST_NAME, example_counts
from assistant.engine.topics import Topic
from assistant.ui.overlay.floating import Panel
from assistant.ui.overlay.placement import card_place
from assistant.ui.widgets import STRETCH, Dialog, attempt, button, column, label, line_edit, row
from trainer.runtime.trees.describe import counted

_LINE_WIDTH = 300


def ask_to_teach(assistant: Assistant, parent: QWidget | None = None, name: str = "") -> None:
    field = line_edit("Task name", name, "Export as PDF")
    field.setMaxLength(LONGEST_NAME)
    completer = QCompleter(list(example_counts(assistant.store)), field)
    completer.setCaseSensitivity(Qt.CaseSensitivity.CaseInsensitive)
    field.setCompleter(completer)
    advice = (
        "Name the task, press Start and do it once from beginning to end. Three times is usually enough. "
        "The names of the links, rows and tabs that you use are kept; what you type is not."
    )
    dialog = Dialog(parent, "Teach a task", advice, "Start", field)
    dialog.verb.setEnabled(bool(name))
    field.textChanged.connect(lambda text: dialog.verb.setEnabled(bool(text.strip())))
    dialog.accepted.connect(lambda: attempt(parent, lambda: assistant.teaching.start(field.text())))
    dialog.open()
    dialog.activateWindow()


class TeachingBar(Panel):
    def __init__(self, assistant: Assistant) -> None:
        super().__init__("Foretask teaching")
        self._assistant = assistant
        self._name, self._count = label(role="strong", wrap=False), label(role="caption", wrap=False)
        self._latest = label(wrap=False)
        finish = button("Finish", lambda: attempt(None, lambda: assistant.teaching.finish()), "primary")
        again = button("Finish and repeat", lambda: attempt(None, lambda: assistant.teaching.finish(repeat=True)))
        discard = button("Discard", lambda: assistant.teaching.discard(), "quiet")
        layout = column(
            column(self._name, self._count, self._latest, spacing=3), row(discard, STRETCH, again, finish), spacing=10
        )
        layout.setContentsMargins(18, 14, 16, 14)
        self.setLayout(layout)
        assistant.subscribe(Topic.STATE, self._refresh)
        assistant.subscribe(Topic.EVENT, self._refresh)
        self._refresh()

    def _refresh(self) -> None:
        assistant = self._assistant
        if assistant.teaching.name is None or assistant.teaching.is_exercise:
            self.hide()
            return
        steps, latest = assistant.teaching.steps, assistant.latest_event
        _set_elided(self._name, f"Teaching “{assistant.teaching.name}”")
        progress = f"{counted(steps, 'step')} so far" if steps else "Do the task now"
        self._count.setText(progress if assistant.state is State.TEACHING else "Recording is paused or stopped")
        if steps and latest and latest.kind is EventKind.UNKNOWN:
            _set_elided(self._latest, "That click had no name, so it is no step.")
        elif not (steps and latest and latest.kind is EventKind.PAGE):
            _set_elided(self._latest, instruction(latest.action.canonical) if steps and latest else " ")
        if self.isHidden():
            # A fixed size also keeps a tiling compositor from stretching the bar.
            self.setFixedSize(self.sizeHint())
            # On the right it would cover the OK button of a large dialog.
            self.move(card_place(self.size(), self.screen().availableGeometry(), None, on_left=True).topLeft())
            self.show()


def _set_elided(line: QLabel, text: str) -> None:
    line.setFixedWidth(_LINE_WIDTH)
    line.setText(line.fontMetrics().elidedText(text, Qt.TextElideMode.ElideMiddle, _LINE_WIDTH))
