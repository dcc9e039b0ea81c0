"""The window for everything but the tasks: one page for each stage of the runner."""

from collections.abc import Callable

from PySide6.QtCore import QSize
from PySide6.QtGui import QCloseEvent
from PySide6.QtWidgets import QApplication, QWidget

from assistant.study.session.runner import Runner, Stage
from assistant.ui.study import pages
from assistant.ui.study.moderator import ask_before_closing
from assistant.ui.widgets import clear, column

_WIDTH_IN_LETTERS = 120


class SessionWindow(QWidget):
    def __init__(self, runner: Runner) -> None:
        super().__init__()
        self._runner = runner
        self._showing: object = None
        self._layout = column()
        self.setLayout(self._layout)
        self.setWindowTitle(runner.protocol.name)
        self.page: pages.SessionPage | None = None

    def refresh(self) -> None:
        runner, session = self._runner, self._runner.session
        # Questions on the last task lead straight to the closing ones, in the same stage.
        showing = (runner.stage, session, session and session.open_questions)
        if showing != self._showing or self.page is None:
            self._showing, self.page = showing, _PAGES[runner.stage](runner)
            clear(self._layout)
            self._layout.addWidget(self.page)
            self.page.refresh()
            self._fit(self.page)
            self.page.take_focus()
        else:
            self.page.refresh()

    def _fit(self, page: pages.SessionPage) -> None:
        """As tall as the page, so that a single question does not bury the application."""
        page.ensurePolished()
        room, width = self.screen().availableGeometry(), self.fontMetrics().averageCharWidth() * _WIDTH_IN_LETTERS
        self.resize(QSize(width, page.height_needed(width)).boundedTo(room.size() * 0.9))
        self.move(room.center() - self.rect().center())

    def closeEvent(self, event: QCloseEvent) -> None:
        if self._runner.stage in (Stage.CHECK, Stage.CONSENT, Stage.FINISHED):
            QApplication.exit()
        else:
            ask_before_closing(self, self._runner, event)


_PAGES: dict[Stage, Callable[[Runner], pages.SessionPage]] = {
    Stage.CHECK: pages.CheckPage,
    Stage.CONSENT: pages.consent_page,
    Stage.PROFILE: pages.profile_page,
    Stage.QUESTIONS: pages.questions_page,
    Stage.FINISHED: pages.finished_page,
}
