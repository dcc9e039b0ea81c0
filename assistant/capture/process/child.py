"""The capture process. It is small, and ends when its parent does or when listening breaks; its parent restarts it."""

import functools
import os
import signal
import sys
import threading
import time
import traceback
from collections.abc import Callable
from dataclasses import replace
from typing import IO

from assistant.capture.backend import Backend, Unavailable
from assistant.capture.events import Health, Policy
from assistant.capture.observe.filtered_screen import FilteredScreen
from assistant.capture.observe.observer import Observer
from assistant.capture.observe.prefetcher import Prefetcher
from assistant.capture.observe.privacy import Consent, PrivateWindows, Restrictable
from assistant.capture.observe.teaching import Describer
from assistant.capture.pages.meter import PageMeter
from assistant.capture.pages.site_map import SiteMap
from assistant.capture.platforms import open_backend
from assistant.capture.process import wire
from assistant.capture.process.inbox import Inbox
from assistant.capture.process.onlooker import Onlooker
from assistant.capture.process.query_worker import QueryWorker
from assistant.capture.signals import Broken, Changed, Highlighted, Moved
from assistant.errors import EXPECTED_ERRORS, explain

_TIMEOUT = 0.25
_SURVEY_TIMEOUT = 1.0
_SETTLE_SECONDS = 0.035
_RETRY_SECONDS = (0.1, 0.3, 1.0, 3.0)
_LAST_SECONDS = 2.0
"""For reporting what is still queued when the parent has finished."""
_PARENT_GONE = Broken("")


class Service:
    def __init__(self, backend: Backend, send: Callable[[object], None], own_processes: set[int]) -> None:
        self.inbox = Inbox()
        self._private_windows = PrivateWindows()
        self.queries = QueryWorker(backend, send, self._private_windows, own_processes)
        self._prefetcher = Prefetcher(self.inbox, self.queries.wait_until_idle)
        self._onlooker = Onlooker(backend, self.inbox, send)
        self._describer = Describer(self._report)
        self._backend = backend
        self._send = send
        self._own_processes = own_processes
        self._observer: Observer | None = None
        self._policy: Policy | None = None
        self._policy_problem = ""
        self._health: Health | None = None
        self._screen = backend.open_screen(_TIMEOUT)

    def run(self) -> None:
        """Until listening breaks. While nothing happens, this thread sleeps without a time-out."""
        pauses: list[float] = []
        settle_at = 0.0
        while True:
            item = self.inbox.take(max(settle_at - time.monotonic(), 0) if pauses else None)
            if isinstance(item, Broken):
                if item.problem:
                    raise Unavailable(item.problem)
                self._describer.finish()
                return
            if item is None:
                pauses = [] if self._observer is None or self._observer.settle() else pauses[1:]
            elif isinstance(item, wire.Ping):
                self._send(item)
                continue
            else:
                if isinstance(item, Policy):
                    self._adopt(item)
                elif self._observer:
                    self._onlooker.note(item)
                    self._observer.observe(item)
                if not isinstance(item, Moved):
                    self.queries.note_activity(is_input=not isinstance(item, Changed | Highlighted))
                if isinstance(item, Changed | Highlighted) and pauses[:1] == [_SETTLE_SECONDS]:
                    continue  # An application that never stops changing must not put the look off for ever.
                pauses = [_SETTLE_SECONDS, *_RETRY_SECONDS]
            settle_at = time.monotonic() + (pauses[0] if pauses else 0)
            self._report_health()

    def survey(self) -> None:
        screen = self._backend.open_screen(_SURVEY_TIMEOUT)
        while True:
            self._prefetcher.list_next(screen)

    def describe(self) -> None:
        open_screen = functools.cache(lambda: self._backend.open_screen(_SURVEY_TIMEOUT))
        while True:
            self._describer.work_next(open_screen)

    def _adopt(self, policy: Policy) -> None:
        if replace(policy, teaching=False) != self._policy:
            self._observe_afresh(replace(policy, teaching=False))
        if self._observer:
            self._observer.reporter.is_teaching = policy.teaching

    def _observe_afresh(self, policy: Policy) -> None:
        self._policy, self._policy_problem = policy, ""
        consent = Consent(policy, self._own_processes, self._private_windows, self.queries.echoes)
        self._onlooker.adopt(consent)
        if isinstance(self._backend, Restrictable):
            self._backend.restrict(consent)
        meter = None
        try:
            meter = PageMeter(SiteMap.load(policy.site_map)) if policy.apps and policy.read_pages else None
        except EXPECTED_ERRORS as error:
            self._policy_problem = f"Pages are not read: {explain(error)}"
        self.queries.read_pages((consent, meter) if meter else None)
        if policy.apps and self._observer is None:
            self._backend.listen(self.inbox.post)
        elif self._observer and not policy.apps:
            self._backend.stop_listening()
        earlier = self._observer
        self._observer = (
            Observer(FilteredScreen(self._screen, consent), self.inbox, self._prefetcher, self._describer)
            if policy.apps
            else None
        )
        if self._observer:
            if earlier:
                self._observer.absence = earlier.absence
            self._observer.settle()

    def _report(self, report: object) -> None:
        self._send(report)
        self._onlooker.note(report)

    def _report_health(self) -> None:
        problem = self._policy_problem or (self._observer and self._observer.problem) or self._backend.limits
        health = Health(self._observer is not None, problem, self._backend.has_pointer, self.inbox.dropped)
        if health != self._health:
            self._health = health
            self._send(health)


def main(arguments: list[str]) -> None:
    """`arguments` are the ids of Foretask's own processes."""
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl+C in a terminal is for the parent.
    sys.setswitchinterval(0.001)  # A search in the other thread must not keep a click waiting.
    requests, reports = os.fdopen(os.dup(0), "rb"), os.fdopen(os.dup(1), "wb")
    os.dup2(os.open(os.devnull, os.O_WRONLY), 1)  # A library that prints must not garble the reports.
    sending = threading.Lock()

    def send(message: object) -> None:
        with sending:
            try:
                wire.send(reports, message)
            except OSError:
                os._exit(0)

    def fail(error: BaseException | None) -> None:
        if isinstance(error, Unavailable):
            send(Health(listening=False, problem=str(error)))
        elif error:
            send(wire.Failure("".join([*traceback.format_tb(error.__traceback__), type(error).__name__])))
        os._exit(1)

    threading.excepthook = lambda failure: fail(failure.exc_value)
    try:
        service = Service(open_backend(), send, set(map(int, arguments)))
        for work in (service.queries.run, service.survey, service.describe):
            threading.Thread(target=work, daemon=True).start()
        threading.Thread(target=_serve, args=(requests, service), daemon=True).start()
        service.run()
    except Exception as error:
        fail(error)
    os._exit(0)  # Native listener threads can hang an orderly exit.


def _serve(requests: IO[bytes], service: Service) -> None:
    for request in wire.receive(requests):
        if isinstance(request, wire.Locate | wire.ListApps):
            service.queries.ask(request)
        elif isinstance(request, Policy | wire.Ping):
            service.inbox.post(request)
    service.inbox.post(_PARENT_GONE)
    time.sleep(_LAST_SECONDS)
    os._exit(0)
