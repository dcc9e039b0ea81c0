"""A field study's questions: the brief card in a corner, and the dialogs for words and for the keyboard."""

from collections.abc import Callable
from functools import partial

from PySide6.QtCore import QPoint
from PySide6.QtGui import QAccessible, QAccessibleAnnouncementEvent
from PySide6.QtWidgets import QWidget

from assistant.study.design.field_plan import SamplingPrompt
from assistant.study.field.recording import FieldRecording
from assistant.ui.overlay.floating import Panel
from assistant.ui.widgets import STRETCH, Card, Dialog, add, button, choice, column, label, row, scrolling

_OTHER = "Something else"
_MARGIN = 24


class PromptCard(Panel):
    """It never takes the keyboard, so it cannot catch a key that was meant for the person's work."""

    def __init__(self, recording: FieldRecording, prompt: SamplingPrompt, write: Callable[[], object]) -> None:
        super().__init__("Foretask question")
        item, answer = prompt.item, recording.answer
        study = label(recording.participation.invitation.protocol.name, "caption")
        whole = column(study, label(item.text, "heading"), 2, spacing=6, margins=(18, 14, 18, 12))
        if prompt.options:
            for text, value in _options(prompt).items():
                option = button(text, partial(answer, value))
                option.setSizePolicy(option.sizePolicy().Policy.Minimum, option.sizePolicy().Policy.Fixed)
                whole.addWidget(option)
        elif item.is_open:
            add(whole, row(button("Write an answer…", write, "primary"), STRETCH))
        else:
            points = (button(str(point), partial(answer, point)) for point in range(1, item.points + 1))
            spread = [part for point in points for part in (STRETCH, point)][1:]
            ends = row(label(item.low, "caption", wrap=False), STRETCH, label(item.high, "caption", wrap=False))
            add(whole, row(*spread, spacing=2), ends)
        add(whole, row(STRETCH, button("Not now", partial(answer, None), "quiet")))
        self.setLayout(whole)
        self.setAccessibleDescription(item.text)
        self.ensurePolished()
        width = max(self.fontMetrics().averageCharWidth() * 52, whole.minimumSize().width())
        self.setFixedSize(width, whole.totalHeightForWidth(width))
        corner = self.screen().availableGeometry().bottomRight()
        self.move(corner - QPoint(self.width() + _MARGIN, self.height() + _MARGIN))

    def present(self) -> None:
        self.show()
        spoken = f"{self.accessibleDescription()} Answer from Foretask's tray menu."
        QAccessible.updateAccessibility(QAccessibleAnnouncementEvent(self, spoken))


def _options(prompt: SamplingPrompt) -> dict[str, str]:
    return {option: option for option in prompt.options} | {_OTHER: ""}


def prompt_dialog(recording: FieldRecording, prompt: SamplingPrompt) -> Dialog:
    from assistant.ui.study.pages import OpenAnswer, Rating

    title = recording.participation.invitation.protocol.name
    if prompt.options:
        options = choice(prompt.item.text, {"Choose…": None, **_options(prompt)})
        dialog = Dialog(None, title, prompt.item.text, "Answer", options)
        dialog.accepted.connect(lambda: recording.answer(options.currentData()))
    else:
        field = OpenAnswer(prompt.item) if prompt.item.is_open else Rating(prompt.item)
        dialog = Dialog(None, title, "", "Answer", field)
        dialog.accepted.connect(lambda: recording.answer(field.value))
    dialog.rejected.connect(lambda: recording.answer(None))
    return dialog


def ask_closing_questions(parent: QWidget, recording: FieldRecording, then: Callable[[], object]) -> None:
    from assistant.ui.study.pages import OpenAnswer, Rating

    fields: dict[str, OpenAnswer | Rating] = {
        item.name: OpenAnswer(item) if item.is_open else Rating(item) for item in recording.closing_items
    }
    area = scrolling(column(*(Card("", "", field) for field in fields.values()), STRETCH, spacing=12))
    dialog = Dialog(parent, "A few last questions", "Answer only what you wish to.", "Done", area)
    dialog.enter_accepts = False
    dialog.fit(dialog.fontMetrics().averageCharWidth() * 110, 600)

    def finish() -> None:
        recording.answer_closing({name: field.value for name, field in fields.items()})
        then()

    dialog.ask(finish)
