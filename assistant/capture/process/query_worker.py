"""The capture process's second thread. Searches and page readings are slow, and must not delay a click."""

import contextlib
import queue
import threading
import time
from collections.abc import Callable
from dataclasses import replace

from assistant.capture.actions import Action, Role
from assistant.capture.backend import Backend, Screen, Unanswered
from assistant.capture.clues import Clues
from assistant.capture.events import Event, EventKind, Location, RunningApp
from assistant.capture.locating.locator import Locator
from assistant.capture.naming import applications
from assistant.capture.observe.echoes import Echoes
from assistant.capture.observe.filtered_screen import FilteredScreen
from assistant.capture.observe.privacy import Consent, PrivateWindows
from assistant.capture.pages.meter import PageMeter
from assistant.capture.process.wire import ListApps, Locate, Reply

_TIMEOUT = 1.0
_MOST_WAITING = 64
_PAGE_DELAYS = (0.1, 0.3, 0.6)
"""Pauses between the readings that follow some input: scrolling glides, and text arrives after its page."""
_SETTLING_SECONDS = 1.0
_LONGEST_ABSENCE = 3.0
"""Once the screen has settled, a control that was not found is searched for ever less often, down to this."""


class QueryWorker:
    def __init__(
        self, backend: Backend, send: Callable[[object], None], private_windows: PrivateWindows, own_processes: set[int]
    ) -> None:
        self._backend = backend
        self._own_processes = own_processes
        self._private_windows = private_windows
        self.echoes = Echoes()
        self._send = send
        self._requests: queue.Queue[Locate | ListApps | None] = queue.Queue(_MOST_WAITING)
        self._reading: tuple[Consent, PageMeter] | None = None
        self._page_times: list[float] = []
        self._site = ""
        self._absent: dict[tuple[Action, Clues | None], tuple[Location, float]] = {}
        self._idle = threading.Event()
        self._idle.set()
        self._has_changed = False
        self._active_at = 0.0

    def ask(self, request: Locate | ListApps) -> None:
        try:
            self._requests.put_nowait(request)
        except queue.Full:
            self._send(Reply(request.number, None))

    def wait_until_idle(self) -> None:
        self._idle.wait(_TIMEOUT)

    def read_pages(self, reading: tuple[Consent, PageMeter] | None) -> None:
        self._reading = reading

    def note_activity(self, is_input: bool) -> None:
        """The hint's own windows move too, so what was found is searched for afresh only just after input."""
        now = time.monotonic()
        self._active_at = now if is_input else self._active_at
        self._has_changed |= now - self._active_at < _SETTLING_SECONDS
        self._absent = {}
        if self._reading:
            was_waiting = bool(self._page_times)
            later = [now + sum(_PAGE_DELAYS[: count + 1]) for count in range(len(_PAGE_DELAYS))]
            self._page_times = [*self._page_times[:1], *later[1:]] if self._is_due_soon(now) else later
            if not was_waiting or self._page_times is later:
                with contextlib.suppress(queue.Full):
                    self._requests.put_nowait(None)

    def run(self) -> None:
        screen = self._backend.open_screen(_TIMEOUT)
        locator = Locator(screen, self._private_windows, self.echoes, self._own_processes)
        while True:
            times = self._page_times
            try:
                request = self._requests.get(timeout=max(times[0] - time.monotonic(), 0) if times else None)
            except queue.Empty:
                self._page_times = self._page_times[1:]
                with contextlib.suppress(Unanswered):
                    self._read_page(screen)
                continue
            if isinstance(request, Locate):
                self._idle.clear()
                self._send(Reply(request.number, self._locate(locator, request)))
                self._idle.set()
            elif isinstance(request, ListApps):
                self._send(Reply(request.number, running_apps(screen)))

    def _is_due_soon(self, now: float) -> bool:
        return any(due <= now + _PAGE_DELAYS[0] for due in self._page_times[:1])

    def _locate(self, locator: Locator, request: Locate) -> Location:
        if not self._backend.has_pointer:
            return Location()
        if self._has_changed:
            self._has_changed = False
            locator.forget()
        key, began, absent = (request.action, request.clues), time.monotonic(), self._absent
        location, until = absent.get(key, (Location(), 0))
        if began >= until:
            location = locator.locate(request.action, request.clues)
            now = time.monotonic()
            if location.place is None and now - self._active_at > _SETTLING_SECONDS:
                absent[key] = (location, now + min((now - self._active_at) / 4, _LONGEST_ABSENCE))
        return location

    def _read_page(self, screen: Screen) -> None:
        reading = self._reading
        if reading is None:
            return
        consent, meter = reading
        window = screen.active_window()
        if window and consent.is_own(window):
            return
        is_browser = window is not None and applications.is_browser(window.program)
        target = FilteredScreen(screen, consent).look(window, screen.page) if is_browser else None
        numbers = meter.measure(screen.read_page(target.ancestors) if target else None)
        self._site = target.owner if target else self._site
        if numbers and reading is self._reading:
            self._send(Event(time.time(), EventKind.PAGE, Action(self._site, Role.DOCUMENT), numbers))


def running_apps(screen: Screen) -> list[RunningApp]:
    """Those that could be chosen, under their everyday names."""
    try:
        named = {applications.everyday_name(app.name): app for app in screen.running()}
    except Unanswered:
        return []
    return [
        replace(app, name=name, is_browser=applications.is_browser(name))
        for name, app in sorted(named.items())
        if name and not applications.is_never_recorded(name)
    ]
