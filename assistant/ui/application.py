"""The tray process: joins the assistant to the tray, the overlay and the windows, each built when first needed."""

import gc
import linecache
import signal
import subprocess
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING

import shiboken6
from PySide6.QtCore import QEvent, QFileSystemWatcher, QObject, QTimer
from PySide6.QtGui import QFileOpenEvent
from PySide6.QtWidgets import QApplication, QSystemTrayIcon, QWidget

from assistant.capture.process.supervisor import CaptureProcess
from assistant.engine.assistant import Assistant
from assistant.engine.topics import Topic
from assistant.errors import explain
from assistant.home import INVITATION_SUFFIX, SEARCH, Home
from assistant.processes import own_command
from assistant.ui.background import post, report_faults
from assistant.ui.instance import is_study_running, take_tray_lock
from assistant.ui.overlay.card import Overlay
from assistant.ui.overlay.floating import Floating, is_on_xwayland
from assistant.ui.overlay.teaching import TeachingBar
from assistant.ui.qt import bring_forward, start_qt
from assistant.ui.tray import Tray
from assistant.ui.widgets import Dialog, attempt

if TYPE_CHECKING:
    from assistant.ui.field.desk import FieldDesk
    from assistant.ui.overlay.finder import Finder
    from assistant.ui.overlay.walkthrough import WalkthroughWindow
    from assistant.ui.views.main_window import MainWindow

_TICK_MS = 1000
_LATE_TRAY_MS = 3000
"""At login the panel may come up after Foretask."""


class Application(QObject):
    def __init__(self, home: Home, in_tray: bool) -> None:
        super().__init__()
        self._study_is_running = False
        self.assistant = assistant = Assistant(home, CaptureProcess(), post)
        self._tray = Tray(assistant)
        self._tray.window_requested.connect(self.show_window)
        self._tray.exercise_requested.connect(self._start_exercise)
        self._tray.search_requested.connect(self._search)
        self._tray.setVisible(in_tray)
        self._exercise: QWidget | None = None
        self._first_run: QWidget | None = None
        self._demo: subprocess.Popen[bytes] | None = None
        self._teaching_bar = TeachingBar(assistant)
        self._overlay = Overlay(lambda: assistant.guidance.look())
        self._overlay.rejected.connect(lambda goal: assistant.guidance.reject(goal))
        self._overlay.muted.connect(lambda goal: assistant.guidance.mute(goal))
        self._overlay.skipped.connect(lambda: assistant.guidance.skip_step())
        self._overlay.snoozed.connect(lambda: attempt(None, assistant.switch.snooze))
        self._walk: object = None
        assistant.subscribe(Topic.HINT, self._show_hint)
        assistant.subscribe(Topic.TAUGHT, self._review)
        assistant.subscribe(Topic.HINT_KEY, self._reach_hint)
        self._ticks = QTimer(self, interval=_TICK_MS)
        self._ticks.timeout.connect(self._tick)
        self._ticks.start()
        # A second launch, a study and a new model each put a file there, and need not wait for the next tick.
        QFileSystemWatcher([str(home.folder)], self).directoryChanged.connect(self._tick)
        if sys.platform == "darwin" and (qt := QApplication.instance()):
            qt.installEventFilter(self)
        self._field: FieldDesk | None = None
        if home.membership.exists():
            attempt(None, self._begin_field_study)
        if home.workspaces.exists():
            from assistant.study.session.workspace import clear_abandoned_workspaces

            attempt(None, lambda: clear_abandoned_workspaces(home.workspaces))

    def close(self) -> None:
        if self._field:
            self._field.close()
        self.assistant.close()

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        """macOS starts no second process for a double-clicked guide, or for opening Foretask again."""
        if isinstance(event, QFileOpenEvent):
            self.open(event.file())
        elif event.type() == QEvent.Type.ApplicationActivate and watched is QApplication.instance():
            windows = (each for each in QApplication.topLevelWidgets() if not isinstance(each, Floating))
            if self.assistant.settings.consented and not any(each.isVisible() for each in windows):
                self.show_window()
        return False

    def greet(self, guide: str) -> None:
        """Stay in the tray, unless there is something to ask or no tray to stay in."""
        assistant = self.assistant
        has_news = assistant.problem or assistant.store.notice or assistant.library.problems
        if guide or has_news or not (assistant.settings.consented or self._field):
            self.open(guide)
        QTimer.singleShot(_LATE_TRAY_MS, self, self._manage_without_tray)

    def open(self, guide: str) -> None:
        if guide == SEARCH:
            self._search()
            return
        if guide.lower().endswith(INVITATION_SUFFIX):
            attempt(None, lambda: self._open_invitation(Path(guide)))
            return
        self.show_window("guides" if guide else "")
        if guide:
            self._main_window.open_guide(Path(guide))

    def show_window(self, view: str = "") -> None:
        assistant = self.assistant
        is_new = not (assistant.settings.consented or assistant.problem or assistant.store.notice)
        if is_new and self._field and not view:
            self._field.show_window()
            return
        if is_new and view not in ("studies", "guides"):
            self._welcome()
            return
        if view:
            self._main_window.show_view(view)
        bring_forward(self._main_window)

    @cached_property
    def _main_window(self) -> "MainWindow":
        from assistant.ui.views.main_window import MainWindow

        window = MainWindow(self.assistant)
        window.demo_requested.connect(self._start_demo)
        window.exercise_requested.connect(self._start_exercise)
        return window

    @cached_property
    def _walkthrough(self) -> "WalkthroughWindow":
        from assistant.ui.overlay.walkthrough import WalkthroughWindow

        return WalkthroughWindow(self.assistant)

    @cached_property
    def _finder(self) -> "Finder":
        from assistant.ui.overlay.finder import Finder

        return Finder(self.assistant)

    def _open_invitation(self, path: Path) -> None:
        from assistant.ui.field.joining import open_invitation

        bring_forward(open_invitation(self.assistant, path, lambda: self._begin_field_study().show_window()))

    def _begin_field_study(self) -> "FieldDesk":
        from assistant.ui.field.desk import FieldDesk

        def end() -> None:
            self._field, self._tray.study_entries = None, dict

        self._field = desk = FieldDesk(self.assistant, CaptureProcess())
        self._tray.study_entries = lambda: desk.menu_entries
        self._tray.is_study_over = lambda: desk.is_over
        desk.left.connect(end)
        return desk

    def _search(self) -> None:
        self._finder.begin()
        bring_forward(self._finder)

    def _welcome(self) -> None:
        from assistant.ui.onboarding.first_run import FirstRun

        if self._first_run is None or self._first_run.isHidden():
            self._first_run = flow = FirstRun(self.assistant)
            flow.demo_requested.connect(self._start_demo)
            flow.finished.connect(self.show_window)
            flow.studies_requested.connect(lambda: self.show_window("studies"))
        bring_forward(self._first_run)

    def _review(self) -> None:
        from assistant.ui.views.tasks.editor import edit_task

        edit_task(self.assistant, self.assistant.teaching.taught, self, after_teaching=True)

    def _start_demo(self) -> None:
        if self._tray.isVisible() and (self._demo is None or self._demo.poll() is not None):
            self._demo = subprocess.Popen(own_command("demo"))

    def _start_exercise(self) -> None:
        from assistant.ui.onboarding.exercise import ExerciseWindow

        if self._exercise is None or not shiboken6.isValid(self._exercise):
            self._exercise = ExerciseWindow(self.assistant)
        bring_forward(self._exercise)

    def _manage_without_tray(self) -> None:
        if QSystemTrayIcon.isSystemTrayAvailable():
            return
        if is_on_xwayland():
            from assistant.ui.overlay.indicator import Indicator

            self._indicator = Indicator(self.assistant, self.show_window)
            self._indicator.show()
        else:
            # With no icon, a window is the only sign that Foretask is recording.
            QApplication.setQuitOnLastWindowClosed(True)
            self.show_window()

    def _tick(self) -> None:
        if is_study_running(self.assistant.home) != self._study_is_running:
            self._study_is_running = not self._study_is_running
            self.assistant.switch.suspend() if self._study_is_running else self.assistant.switch.unsuspend()
        self.assistant.tick()
        if (guide := self.assistant.home.take_request()) is not None:
            self.open(guide)

    def _show_hint(self) -> None:
        self._overlay.can_locate = self.assistant.health.can_locate
        self._overlay.present(self.assistant.guidance.hint)
        earlier, self._walk = self._walk, self.assistant.guidance.walkthrough
        if self._walk and self._walk is not earlier:
            # It would cover the application in which the task is done.
            if "_main_window" in vars(self) and self._main_window.isVisible():
                self._main_window.showMinimized()
            bring_forward(self._walkthrough)

    def _reach_hint(self) -> None:
        guidance = self.assistant.guidance
        if guidance.hint:
            guidance.walk_through(guidance.hint.goal)
        if guidance.walkthrough and guidance.walkthrough.hint:
            bring_forward(self._walkthrough)
        else:
            self._search()


def _say_why_not_started(reason: str) -> None:
    dialog = Dialog(None, "Foretask cannot start", reason, "Close", can_cancel=False)
    dialog.exec()


@contextmanager
def running(home: Home, in_tray: bool = True) -> Iterator[Application]:
    """Start Qt and the assistant; however the block ends, what was recorded is stored."""
    qt = start_qt()
    report_faults(home)
    try:
        application = Application(home, in_tray)
    except Exception as error:
        # Started from a menu or at login, Foretask would otherwise just not appear.
        if not (sys.stderr and sys.stderr.isatty()):
            _say_why_not_started(explain(error))
        raise
    for ending in (signal.SIGINT, signal.SIGTERM):
        signal.signal(ending, lambda *_: QApplication.exit())
    # When Windows logs off, the process may end before the event loop returns.
    qt.aboutToQuit.connect(application.assistant.close)
    try:
        yield application
    finally:
        application.close()


def run(home: Home, guide: str = "") -> None:
    lock = take_tray_lock(home)
    if lock is None:
        home.leave_request(guide)
        print("Foretask is already running; its window is opening.", file=sys.stderr)
        return
    with running(home) as application:
        application.greet(guide)
        # Qt and SQLAlchemy bring many objects that never die; without this each full collection walks them all.
        gc.freeze()
        linecache.clearcache()  # PySide6 has filled it with the source of each module imported since.
        QApplication.exec()
