"""Shows that capture works, by naming a real click."""

from PySide6.QtWidgets import QWidget

from assistant.capture.events import EventKind
from assistant.engine.assistant import Assistant
from assistant.engine.topics import Topic
from assistant.ui.widgets import EmptyState, Notice, column
from assistant.ui.widgets.watcher import Watcher
from assistant.words import first_few


class CaptureCheck(QWidget):
    def __init__(self, assistant: Assistant) -> None:
        super().__init__()
        self._assistant = assistant
        self._before = assistant.latest_event
        self._passed = False
        self._verdict = EmptyState("pointer", "", "")
        self._problem = Notice(warning=True)
        self.setLayout(column(self._problem, self._verdict, grow=self._verdict))
        Watcher(self, assistant, (Topic.EVENT, Topic.STATE), self._refresh)

    def _refresh(self) -> None:
        assistant = self._assistant
        event = assistant.latest_event if assistant.latest_event is not self._before else None
        self._problem.say(assistant.problem or assistant.health.problem)
        if event and event.kind is EventKind.CLICK:
            self._passed = True
            self._verdict.drawing.change("tick", "good")
            self._say(
                "It works", f"Foretask recognised “{event.action.name or event.action.role}” in {event.action.app}."
            )
        elif self._passed:
            return
        elif event and event.kind is EventKind.UNKNOWN:
            self._say(
                "That click had no name",
                f"Try a menu or a button. If those have none either, restart {event.action.app}.",
            )
        else:
            self._say("Waiting for a click…", f"Click a menu or a button in {first_few(assistant.settings.apps)}.")

    def _say(self, verdict: str, detail: str) -> None:
        self._verdict.heading.setText(verdict)
        self._verdict.explanation.setText(detail)
