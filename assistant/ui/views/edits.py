"""How a view hands an edit to the engine."""

from collections.abc import Callable

from PySide6.QtWidgets import QWidget

from assistant.engine.assistant import Assistant
from assistant.engine.tasks import Edit
from assistant.ui.background import awaited
from assistant.ui.widgets import Notice, confirm, show_error

_DELETING = "Deleting, from the backups too. With a long history this takes a while."


class EditNotice(Notice):
    """Makes one edit at a time of what `view` shows, and says so meanwhile."""

    def __init__(self, view: QWidget, assistant: Assistant) -> None:
        super().__init__()
        self._view, self._assistant = view, assistant

    def run(self, edit: Edit, then: Callable[[], object] = lambda: None) -> None:
        focused = self._view.focusWidget()

        def finish(problem: str) -> None:
            self.say("")
            self._view.setEnabled(True)
            if focused in self._view.findChildren(QWidget):
                focused.setFocus()
            show_error(self._view, problem) if problem else then()

        self.say(_DELETING if edit.deletes else "")
        self._view.setEnabled(False)
        self._assistant.apply(edit, awaited(self, finish))

    def confirm(self, title: str, text: str, verb: str, edit: Edit) -> None:
        confirm(self._view, title, f"{text} This cannot be undone.", verb, lambda: self.run(edit))
