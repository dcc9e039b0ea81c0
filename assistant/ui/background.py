"""Keeping slow work off the interface thread, and bringing its results and faults back."""

from collections.abc import Callable
from functools import cache, partial
from typing import Generic, ParamSpec

import shiboken6
from PySide6.QtCore import QCoreApplication, QObject, Qt, Signal
from PySide6.QtWidgets import QWidget

from assistant.errors import FAULT
from assistant.home import Home
from assistant.jobs import Result, start_thread
from assistant.logs import log_to
from assistant.ui.widgets.dialogs import Dialog, show_error

Arguments = ParamSpec("Arguments")


class _Courier(QObject):
    """Lives as long as the process, so that no thread ever signals an object that is being destroyed."""

    posted = Signal(object)

    def __init__(self) -> None:
        super().__init__()
        self.unfinished = 0
        self.posted.connect(self._deliver, Qt.ConnectionType.QueuedConnection)
        if qt := QCoreApplication.instance():
            self.moveToThread(qt.thread())

    def _deliver(self, call: Callable[[], None]) -> None:
        call()


_courier = cache(_Courier)


def post(work: Callable[[], object]) -> None:
    """Run `work` later on the interface thread. Any thread may call this."""
    _courier().posted.emit(work)


def on_interface_thread(owner: QObject, callback: Callable[Arguments, object]) -> Callable[Arguments, None]:
    """Wrap `callback` so that any thread may call it. It runs later, and only if `owner` still exists."""
    return lambda *arguments, **keywords: post(lambda: shiboken6.isValid(owner) and callback(*arguments, **keywords))


def report_faults(home: Home) -> None:
    """Log any thread's unexpected error, and say so in a window that does not take the keyboard."""

    def show() -> None:
        dialog = Dialog(None, "Foretask had a fault", f"{FAULT} It is in {home.folder}.", "OK", can_cancel=False)
        dialog.setAttribute(Qt.WidgetAttribute.WA_ShowWithoutActivating)
        dialog.show()

    _courier()
    log_to(home.log, partial(post, show))


def awaited(owner: QObject, callback: Callable[[Result], object]) -> Callable[[Result], None]:
    """Like `on_interface_thread`, for the one answer to some work. Until it comes, `is_idle` is false."""

    def deliver(result: Result) -> None:
        _courier().unfinished -= 1
        if shiboken6.isValid(owner):
            callback(result)

    _courier().unfinished += 1
    return lambda result: post(partial(deliver, result))


def run_in_background(
    owner: QObject,
    work: Callable[[], Result],
    done: Callable[[Result], object] = lambda _: None,
    failed: Callable[[str], object] | None = None,
) -> None:
    """Run `work`, which must touch no widget, on another thread; then, if `owner` still exists, `done` or `failed`.

    Without `failed`, the message is shown in a dialog.
    """
    failed = failed or partial(show_error, owner if isinstance(owner, QWidget) else None)
    start_thread(work, awaited(owner, lambda outcome: outcome()), done, failed)


def is_idle() -> bool:
    """Whether all background work has finished and been delivered."""
    return _courier().unfinished == 0


class Loader(Generic[Result]):
    """Reloads something in the background. Requests made during a load become one more load, whose result alone shows.

    `prepare` runs on the interface thread and returns the work, so that it can read widgets first.
    """

    def __init__(
        self,
        owner: QObject,
        prepare: Callable[[], Callable[[], Result]],
        show: Callable[[Result], object],
        failed: Callable[[str], object],
    ) -> None:
        self._owner, self._prepare, self._show, self._failed = owner, prepare, show, failed
        self._loading = self._stale = False

    def request(self) -> None:
        if self._loading:
            self._stale = True
            return
        self._loading, self._stale = True, False
        run_in_background(
            self._owner,
            self._prepare(),
            lambda result: self._finish(lambda: self._show(result)),
            lambda message: self._finish(lambda: self._failed(message)),
        )

    def _finish(self, deliver: Callable[[], object]) -> None:
        self._loading = False
        if self._stale:
            self.request()
        else:
            deliver()
