"""What studies and teaching ask for besides actions: hot keys, and a thread that takes pictures and follows pages."""

import contextlib
import queue
import threading
import time
from collections.abc import Callable
from typing import TYPE_CHECKING

from assistant.capture.backend import Backend, Screen, Unanswered
from assistant.capture.events import Event, EventKind, HotKey, Keying, PageReached
from assistant.capture.naming import applications
from assistant.capture.observe.filtered_screen import FilteredScreen
from assistant.capture.observe.keyboard import shortcut_name
from assistant.capture.observe.privacy import Consent
from assistant.capture.platforms import open_camera
from assistant.capture.process.inbox import Inbox
from assistant.capture.signals import Edited, Key, Modifier, Moved, Pressed, Scrolled

if TYPE_CHECKING:
    from assistant.capture.pictures.photographer import Photographer

_TIMEOUT = 1.0
_AFTER_CHANGE = (0.1, 0.4, 1.0, 2.0)
"""Pauses between the looks that follow input: menus fade in, and pages take their time."""
_POINTER_REST = 0.05
_FRESH_SECONDS = 1.0
_STEPS = frozenset({EventKind.CLICK, EventKind.SHORTCUT, EventKind.TYPING, EventKind.UNKNOWN})


class Onlooker:
    def __init__(self, backend: Backend, inbox: Inbox, send: Callable[[object], None]) -> None:
        self._backend, self._inbox, self._send = backend, inbox, send
        self._news: queue.SimpleQueue[object] = queue.SimpleQueue()
        self._consent: Consent | None = None
        self._thread: threading.Thread | None = None
        self._presses: dict[float, tuple[int, int]] = {}
        self._hot_keys: tuple[str, ...] = ()
        self._tells_keying, self._keyed_second = False, 0
        self._page = ("", "")
        self._looked_at = 0.0

    def adopt(self, consent: Consent) -> None:
        policy, self._hot_keys = consent.policy, consent.policy.hot_keys
        self._tells_keying = policy.tells_keying
        self._consent = consent if policy.apps and (policy.pictures or policy.follows_pages) else None
        if self._consent and self._thread is None:
            self._thread = threading.Thread(target=self._run, daemon=True)
            self._thread.start()
        if self._thread:
            self._news.put(consent)

    def note(self, news: object) -> None:
        """Tell it of every signal and every report."""
        if self._tells_keying and isinstance(news, Key | Edited) and int(news.time) != self._keyed_second:
            self._keyed_second = int(news.time)
            self._send(Keying())
        if isinstance(news, Key) and Modifier.ALT_GR not in news.modifiers and shortcut_name(news) in self._hot_keys:
            self._send(HotKey(shortcut_name(news)))
        if self._consent:
            self._news.put(news)

    def _run(self) -> None:
        screen = self._backend.open_screen(_TIMEOUT)
        photographer: Photographer | None = None
        pauses: list[float] = []
        look_at = rest_at = float("inf")
        while True:
            wait = min(look_at, rest_at) - time.monotonic()
            try:
                news = self._news.get(timeout=None if wait == float("inf") else max(wait, 0))
            except queue.Empty:
                is_due, rest_at = look_at <= time.monotonic(), float("inf")
                with contextlib.suppress(Unanswered):
                    self._look(screen, photographer, is_due)
                if is_due:
                    look_at = time.monotonic() + (pauses.pop(0) if pauses else float("inf"))
                continue
            if isinstance(news, Moved):
                rest_at = time.monotonic() + _POINTER_REST
                continue
            if isinstance(news, Consent):
                photographer, self._page = self._photographer(screen, news), ("", "")
            elif isinstance(news, Pressed):
                self._presses = dict(list(self._presses.items())[-8:]) | {news.time: (news.x, news.y)}
            elif isinstance(news, Event) and news.kind in _STEPS and photographer:
                with contextlib.suppress(Unanswered):
                    if picture := photographer.picture_for(news, news.point or self._presses.get(news.time)):
                        self._send(picture)
            first, *pauses = _AFTER_CHANGE
            # A run of keys puts the look off; an application that never stops changing does not.
            is_run = isinstance(news, Key | Scrolled)
            look_at = time.monotonic() + first if is_run else min(look_at, time.monotonic() + first)

    def _photographer(self, screen: Screen, consent: Consent) -> "Photographer | None":
        if not (consent.policy.apps and consent.policy.pictures and self._backend.has_pointer):
            return None
        from assistant.capture.pictures.photographer import Photographer

        camera = open_camera()
        return Photographer(FilteredScreen(screen, consent), camera, lambda: self._inbox.inputs) if camera else None

    def _look(self, screen: Screen, photographer: "Photographer | None", has_changed: bool) -> None:
        consent, pointer = self._consent, self._inbox.pointer
        if consent and consent.policy.follows_pages and has_changed:
            with contextlib.suppress(Unanswered):
                self._follow_page(FilteredScreen(screen, consent))
        if consent and photographer:
            point = (pointer.x, pointer.y) if pointer else None
            with contextlib.suppress(Unanswered):
                if point:
                    photographer.look_at_pointer(point)
            if has_changed or time.monotonic() - self._looked_at > _FRESH_SECONDS:
                photographer.take(point)
                self._looked_at = time.monotonic()

    def _follow_page(self, filtered: FilteredScreen) -> None:
        now, screen = time.time(), filtered.screen
        window = screen.active_window()
        if window and filtered.consent.is_own(window):
            window = next((each for each in screen.windows() if not filtered.consent.is_own(each)), None)
        target = filtered.look(window, screen.page) if window and applications.is_browser(window.program) else None
        if target and target.page and (seen := (target.page.address, target.page.name)) != self._page:
            self._page = seen
            self._send(PageReached(now, *seen))
