"""Keeping slow work off the interface thread, and bringing its results back."""

import logging
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from functools import cache
from typing import Generic, ParamSpec, TypeVar

import shiboken6
from PySide6.QtCore import QCoreApplication, QObject, Qt, Signal
from PySide6.QtWidgets import QWidget

from assistant.errors import EXPECTED_ERRORS, explain
from assistant.ui.widgets.dialogs import show_error

Result = TypeVar("Result")
Arguments = ParamSpec("Arguments")

_log = logging.getLogger(__name__)
_workers = ThreadPoolExecutor(max_workers=6, thread_name_prefix="window")


class _Courier(QObject):
    """Lives as long as the process, so that no thread ever signals an object that is being destroyed."""

    posted = Signal(object)

    def __init__(self) -> None:
        super().__init__()
        self.unfinished = 0
        self.posted.connect(self._deliver, Qt.ConnectionType.QueuedConnection)

    def _deliver(self, call: Callable[[], None]) -> None:
        call()


@cache
def _courier() -> _Courier:
    courier, qt = _Courier(), QCoreApplication.instance()
    if qt:
        courier.moveToThread(qt.thread())
    return courier


def post(work: Callable[[], object]) -> None:
    """Run `work` later on the interface thread. Any thread may call this."""
    _courier().posted.emit(work)


def on_interface_thread(owner: QObject, callback: Callable[Arguments, object]) -> Callable[Arguments, None]:
    """Wrap `callback` so that any thread may call it. It runs later, and only if `owner` still exists."""
    courier = _courier()

    def later(*arguments: Arguments.args, **keywords: Arguments.kwargs) -> None:
        courier.posted.emit(lambda: shiboken6.isValid(owner) and callback(*arguments, **keywords))

    return later


def run_in_background(
    owner: QObject,
    work: Callable[[], Result],
    done: Callable[[Result], object] | None = None,
    failed: Callable[[str], object] | None = None,
) -> None:
    """Run `work`, which must touch no widget, on another thread; then `done` or `failed` on this one.

    Without `failed`, the message is shown in a dialog.
    """
    courier = _courier()
    courier.unfinished += 1
    succeed = on_interface_thread(owner, done or (lambda _: None))
    parent = owner if isinstance(owner, QWidget) else None
    fail = on_interface_thread(owner, failed or (lambda message: show_error(parent, message)))

    def count_as_finished() -> None:
        courier.unfinished -= 1

    def attempt() -> None:
        try:
            succeed(work())
        except EXPECTED_ERRORS as error:
            fail(explain(error))
        except Exception:
            _log.exception("Background work failed")
            fail("Something went wrong inside Foretask. The details are in foretask.log.")
        finally:
            courier.posted.emit(count_as_finished)

    _workers.submit(attempt)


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
