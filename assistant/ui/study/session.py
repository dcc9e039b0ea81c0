"""The process of `foretask study run`: joins the runner to capture, the overlay and the participant's windows."""

import signal

from PySide6.QtCore import QObject, QTimer
from PySide6.QtWidgets import QApplication, QWidget

from assistant.capture.events import Capture
from assistant.capture.process.supervisor import CaptureProcess
from assistant.errors import UserError
from assistant.home import Home
from assistant.study.folder import Study
from assistant.study.session.runner import Runner, SessionKey, Stage
from assistant.ui.background import on_interface_thread, post, report_faults
from assistant.ui.instance import take_study_lock
from assistant.ui.overlay.card import Overlay
from assistant.ui.qt import bring_forward, start_qt
from assistant.ui.study.moderator import open_moderator
from assistant.ui.study.prompt import PromptWindow
from assistant.ui.study.session_window import SessionWindow
from assistant.ui.widgets import attempt

_TICK_MS = 100


class StudyWindows(QObject):
    def __init__(self, runner: Runner, capture: Capture) -> None:
        super().__init__()
        self._runner = runner
        self.window, self.prompt = SessionWindow(runner), PromptWindow(runner)
        self.overlay = Overlay(lambda: runner.trial.guidance.look() if runner.trial else None, with_choices=False)
        self.overlay.rejected.connect(lambda goal: runner.trial.guidance.reject(goal) if runner.trial else None)
        self.overlay.skipped.connect(lambda: runner.trial.guidance.skip_step() if runner.trial else None)
        runner.changed = self._show
        runner.hint_key_pressed = lambda: bring_forward(self.prompt)
        runner.key_pressed = self._press
        self._ticks = QTimer(self, interval=_TICK_MS)
        self._ticks.timeout.connect(lambda: attempt(self._front, runner.tick))
        self._ticks.start()
        observe = on_interface_thread(self, lambda report: attempt(self._front, lambda: runner.observe(report)))
        capture.start(runner.policy, observe)
        self._show()

    @property
    def _front(self) -> QWidget:
        return self.prompt if self._runner.stage in (Stage.PROMPT, Stage.TASK) else self.window

    def _press(self, key: SessionKey) -> None:
        if key is SessionKey.MODERATOR:
            if self._runner.session and self._runner.stage is not Stage.CHECK:
                open_moderator(self._front, self._runner)
        elif (control := self.prompt.buttons[key]).isVisible() and not QApplication.activeModalWidget():
            control.click()

    def _show(self) -> None:
        runner = self._runner
        self.overlay.can_locate = runner.health.can_locate
        self.overlay.present(runner.hint)
        front, back = (self.prompt, self.window) if self._front is self.prompt else (self.window, self.prompt)
        front.refresh()
        if not front.isVisible():
            bring_forward(front)
            back.hide()


def run(study: Study, pilot: bool, condition: str | None) -> str:
    """Take one participant through the study. When the window is closed, returns their code and status."""
    home = Home.default().create()
    lock = take_study_lock(home)
    if lock is None:
        raise UserError("A study is already running on this desktop. Finish that first.")
    qt = start_qt()
    report_faults(home)
    capture = CaptureProcess()
    with study.open_store() as store:
        runner = Runner(study, store, capture, pilot=pilot, condition=condition, post=post)
        for ending in (signal.SIGINT, signal.SIGTERM):
            signal.signal(ending, lambda *_: QApplication.exit())
        try:
            windows = StudyWindows(runner, capture)
            qt.exec()
            windows.deleteLater()
        finally:
            runner.changed = lambda: None
            capture.stop()
            runner.close()
            lock.unlock()
    return f"{runner.session.code}: {runner.session.participant.status}" if runner.session else ""
