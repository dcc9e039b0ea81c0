"""Looks now and then for what macOS announces only to a main thread's run loop, or not at all."""

import threading
import time
from collections.abc import Callable

import objc
from Quartz import CGSessionCopyCurrentDictionary

from assistant.capture.events import GapReason
from assistant.capture.macos import permission, window_system
from assistant.capture.signals import Away, Broken, Changed, Signal

_SECONDS = 1.0
_AFTER_A_CLICK = (0.04, 0.1, 0.3)
"""Pauses between looks at the windows, since not every toolkit announces its menus."""
_SHORTEST_SLEEP = 5.0


class Watch:
    def __init__(self, post: Callable[[Signal], None]) -> None:
        self._post = post
        self._thread = threading.Thread(target=self._run, daemon=True)
        self._nudge = threading.Event()
        self._is_stopping = False
        self._is_locked = False
        self._front = 0
        self._windows: list[int] = []
        self._clocks = (time.time(), time.monotonic())
        self._comparing = threading.Lock()

    def start(self) -> None:
        self._thread.start()

    def stop(self) -> None:
        self._is_stopping = True
        self._nudge.set()
        self._thread.join()

    def hurry(self) -> None:
        self._nudge.set()

    def note_waking(self) -> None:
        """The monotonic clock stands still while a Mac sleeps."""
        with self._comparing:
            (then, earlier), self._clocks = self._clocks, (time.time(), time.monotonic())
            now, later = self._clocks
        if now - then - (later - earlier) > _SHORTEST_SLEEP:
            self._post(Away(then, GapReason.SLEEP, began=True))
            self._post(Away(now, GapReason.SLEEP, began=False))

    def _run(self) -> None:
        pauses: tuple[float, ...] = ()
        while True:
            is_nudged = self._nudge.wait(pauses[0] if pauses else _SECONDS)
            self._nudge.clear()
            if self._is_stopping:
                return
            if not permission.is_granted():
                self._post(Broken(permission.NOT_ALLOWED))
                return
            self.note_waking()
            self._note_lock()
            if not is_nudged:
                self._note_windows(is_after_click=bool(pauses))
            pauses = _AFTER_A_CLICK if is_nudged else pauses[1:]

    def _note_lock(self) -> None:
        with objc.autorelease_pool():
            session = CGSessionCopyCurrentDictionary() or {}
            is_locked = bool(session.get("CGSSessionScreenIsLocked") or not session.get("kCGSSessionOnConsoleKey"))
        if is_locked != self._is_locked:
            self._is_locked = is_locked
            self._post(Away(time.time(), GapReason.LOCK, is_locked))

    def _note_windows(self, is_after_click: bool) -> None:
        front = window_system.front_process()
        windows = self._windows
        if is_after_click or front != self._front:
            windows = [each.number for each in window_system.surfaces() if each.process == front]
        if (front, windows) != (self._front, self._windows):
            self._front, self._windows = front, windows
            self._post(Changed())
