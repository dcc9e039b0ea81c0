"""Changes to the store that are slow and outdate the model."""

from collections.abc import Callable

from PySide6.QtWidgets import QWidget

from assistant.engine.assistant import Assistant
from assistant.ui.background import run_in_background
from assistant.ui.widgets import Notice, show_error

DELETING = "Deleting, from the backups too. With a long history this takes a while."


class EditNotice(Notice):
    """Makes one change at a time to what `view` shows, says so meanwhile, and then has the model learn it."""

    def __init__(self, view: QWidget, assistant: Assistant) -> None:
        super().__init__()
        self._view, self._assistant = view, assistant

    def run(self, change: Callable[[], object], saying: str = "", then: Callable[[], object] | None = None) -> None:
        assistant, focused = self._assistant, self._view.focusWidget()

        def work() -> None:
            assistant.flush()
            change()

        def finish(problem: str) -> None:
            self.say("")
            self._view.setEnabled(True)
            if focused in self._view.findChildren(QWidget):
                focused.setFocus()
            assistant.reload()
            assistant.retrain()
            if problem:
                show_error(self._view, problem)
            elif then:
                then()

        # A training under way has read what is about to change.
        assistant.training.cancel()
        self.say(saying)
        self._view.setEnabled(False)
        run_in_background(self, work, lambda _: finish(""), finish)
