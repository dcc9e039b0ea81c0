"""Runs the capture process, and starts it again when it dies or hangs."""

import contextlib
import itertools
import logging
import os
import queue
import subprocess
import threading
import time
from collections.abc import Callable
from typing import IO, Any

from assistant.capture.actions import Action
from assistant.capture.clues import Clues
from assistant.capture.events import (
    Event,
    Gap,
    GapReason,
    Health,
    HotKey,
    Keying,
    Location,
    PageReached,
    Picture,
    Policy,
    Presence,
    Report,
    RunningApp,
    Unheard,
)
from assistant.capture.process import wire
from assistant.processes import child_command

_log = logging.getLogger(__name__)

_RESTART_SECONDS = (0.1, 0.5, 1, 2, 5, 10, 30)
_STEADY_SECONDS = 30
_PING_SECONDS = 10
_MISSED_PINGS = 3
_STARTING_PINGS = 30
"""Further pings that a child may miss before its first word, since a cold start can be slow."""
_STOP_SECONDS = 3
_MOST_UNANSWERED = 64
_STOPPED = "Recording stopped unexpectedly and is starting again."


class CaptureProcess:
    """Implements `events.Capture`."""

    def __init__(self, command: list[str] | None = None, ping_seconds: float = _PING_SECONDS) -> None:
        self._command = command or child_command("capture", str(os.getpid()))
        self._ping_seconds = ping_seconds
        self._policy = Policy()
        self._report: Callable[[Report], None] = lambda report: None
        self._lock = threading.Lock()
        self._outbox: queue.SimpleQueue[object] = queue.SimpleQueue()
        self._answers: dict[int, Callable[[Any], None]] = {}
        self._numbers = itertools.count()
        self._stopping = threading.Event()
        self._thread: threading.Thread | None = None
        self._child: subprocess.Popen[bytes] | None = None
        self._health: Health | None = None
        self._deaf_since: float | None = None
        self._last_heard = 0.0
        self._missed_pings = 0

    @property
    def process_id(self) -> int | None:
        return self._child.pid if self._child else None

    def start(self, policy: Policy, report: Callable[[Report], None]) -> None:
        self._report, self._health, self._deaf_since = report, None, None
        self._stopping.clear()
        self.set_policy(policy)
        self._thread = threading.Thread(target=self._supervise, name="capture", daemon=True)
        self._thread.start()

    def set_policy(self, policy: Policy) -> None:
        with self._lock:
            self._policy = policy
            self._outbox.put(policy)

    def locate(self, action: Action, clues: Clues | None, answer: Callable[[Location], None]) -> None:
        self._ask(wire.Locate(next(self._numbers), action, clues), lambda location: answer(location or Location()))

    def running_apps(self, answer: Callable[[list[RunningApp]], None]) -> None:
        self._ask(wire.ListApps(next(self._numbers)), lambda apps: answer(apps or []))

    def stop(self) -> None:
        """Returns once the last events have been reported, which takes a few milliseconds."""
        with self._lock:
            self._stopping.set()
            self._outbox.put(None)
        thread, self._thread = self._thread, None
        if thread and thread is not threading.current_thread():
            thread.join(_STOP_SECONDS)
            if child := self._child:
                child.kill()
            thread.join(_STOP_SECONDS)

    def _ask(self, request: wire.Locate | wire.ListApps, answer: Callable[[Any], None]) -> None:
        with self._lock:
            if not self._stopping.is_set() and len(self._answers) < _MOST_UNANSWERED:
                self._answers[request.number] = answer
                self._outbox.put(request)
                return
        answer(None)

    def _supervise(self) -> None:
        failures = 0
        while not self._stopping.is_set():
            began = time.monotonic()
            problem = self._run_child()
            with self._lock:
                self._outbox.put(None)
                self._outbox = queue.SimpleQueue()
                self._outbox.put(self._policy)
                unanswered, self._answers = self._answers, {}
            for answer in unanswered.values():
                self._call(answer, None)
            if self._stopping.is_set():
                break
            if self._health and self._health.listening:
                self._deaf_since = self._last_heard if self._missed_pings > 1 else time.time()
            self._note_health(Health(listening=False, problem=problem))
            failures = 0 if time.monotonic() - began > _STEADY_SECONDS else failures
            self._stopping.wait(_RESTART_SECONDS[min(failures, len(_RESTART_SECONDS) - 1)])
            failures += 1
        self._end_gap()

    def _run_child(self) -> str:
        """Returns why it ended."""
        problem = _STOPPED
        try:
            # Its standard error is dropped, because a library's warning may quote what is on screen.
            pipe = subprocess.PIPE
            child = subprocess.Popen(self._command, stdin=pipe, stdout=pipe, stderr=subprocess.DEVNULL)
        except OSError as error:
            return f"Recording could not start: {error.strerror}."
        assert child.stdin and child.stdout
        self._child, self._missed_pings = child, -_STARTING_PINGS
        threading.Thread(target=self._write, args=(child, child.stdin, self._outbox), daemon=True).start()
        with child.stdout:
            for message in wire.receive(child.stdout):
                self._last_heard, self._missed_pings = time.time(), 0
                self._dispatch(message)
                if isinstance(message, Health):
                    problem = _STOPPED if message.listening else message.problem or _STOPPED
        child.kill()
        if child.wait() and not self._stopping.is_set() and problem == _STOPPED:
            _log.warning("The capture process ended with status %s", child.returncode)
        self._child = None
        return problem

    def _write(self, child: subprocess.Popen[bytes], pipe: IO[bytes], outbox: queue.SimpleQueue[object]) -> None:
        ping_at = time.monotonic() + self._ping_seconds
        with contextlib.suppress(OSError), pipe:
            while True:
                try:
                    message = outbox.get(timeout=max(ping_at - time.monotonic(), 0))
                except queue.Empty:
                    ping_at, message = time.monotonic() + self._ping_seconds, wire.Ping()
                    self._missed_pings += 1
                    if self._missed_pings > _MISSED_PINGS:
                        child.kill()
                if message is None:
                    return
                wire.send(pipe, message)

    def _dispatch(self, message: object) -> None:
        match message:
            case Event() | Gap() | Presence() | Unheard() | HotKey() | Keying() if self._policy.apps:
                self._call(self._report, message)
            case Picture() if self._policy.apps and self._policy.pictures:
                self._call(self._report, message)
            case PageReached() if self._policy.apps and self._policy.follows_pages:
                self._call(self._report, message)
            case Health():
                self._note_health(message)
            case wire.Reply(number, value):
                self._call(self._answers.pop(number), value)
            case wire.Failure(trace):
                _log.error("The capture process failed:\n%s", trace)

    def _note_health(self, health: Health) -> None:
        if health.listening:
            self._end_gap()
        elif self._health and self._health.listening and health.problem and self._policy.apps:
            self._deaf_since = self._deaf_since or time.time()
        if health != self._health:
            self._health = health
            self._call(self._report, health)

    def _end_gap(self) -> None:
        start, self._deaf_since = self._deaf_since, None
        if start is not None:
            self._call(self._report, Gap(GapReason.LISTENER, start, max(start, time.time())))

    @staticmethod
    def _call(callback: Callable[[Any], None], value: object) -> None:
        try:
            callback(value)
        except Exception:
            _log.exception("A listener to capture failed")
