"""Gathers what capture reports, from its own process or from threads of this one."""

import os
import queue
import threading
import time

from assistant.capture.actions import Action
from assistant.capture.backend import Unavailable
from assistant.capture.events import Event, EventKind, Health, Policy
from assistant.capture.process import wire
from assistant.capture.process.child import Service
from assistant.capture.signals import Broken

PATIENCE = float(os.environ.get("DESKTOP_PATIENCE", 60))


def wait_until(condition, what):
    deadline = time.monotonic() + PATIENCE
    while not (value := condition()):
        assert time.monotonic() < deadline, f"Waited in vain for {what() if callable(what) else what}"
        time.sleep(0.01)
    return value


class Hearing:
    def __init__(self, capture, *apps, **policy):
        self.capture = capture
        self.reports = []
        capture.start(Policy(apps, **policy), self.reports.append)
        wait_until(lambda: self.of_type(Health), "capture to start")

    @property
    def health(self):
        return self.of_type(Health)[-1]

    def of_type(self, kind):
        return [report for report in self.reports if isinstance(report, kind)]

    def events(self):
        """All but changes of window and page readings."""
        return [event for event in self.of_type(Event) if event.kind not in (EventKind.WINDOW, EventKind.PAGE)]

    def names(self):
        return [event.action.canonical for event in self.events()]

    def wait_for(self, canonical):
        wait_until(lambda: canonical in self.names(), lambda: f"{canonical!r} in {self.names()}; {self.health}")
        return next(event for event in self.of_type(Event) if event.action.canonical == canonical)

    def locate(self, canonical):
        return self.location(canonical).place

    def location(self, canonical, clues=None):
        return self._ask(lambda answer: self.capture.locate(Action.parse(canonical), clues, answer))

    def find(self, canonical):
        return wait_until(lambda: self.locate(canonical), lambda: f"the place of {canonical!r}; {self.health}")

    def running(self):
        return {app.name: app for app in self._ask(self.capture.running_apps)}

    @staticmethod
    def _ask(request):
        answers = queue.SimpleQueue()
        request(answers.put)
        return answers.get(timeout=PATIENCE)


class CaptureThreads:
    """The capture process's own service, run here so that it meets the faked system."""

    def __init__(self, backend, own_processes):
        self._backend, self._own_processes = backend, own_processes
        self._answers = []
        self._content_tracker = queue.SimpleQueue()

    def start(self, policy, report):
        self._report = report
        self._service = Service(self._backend, self._receive, self._own_processes)
        self._thread = threading.Thread(target=self._run, daemon=True)
        self._service.inbox.post(policy)
        self._thread.start()
        for work in (self._service.queries.run, self._service.survey, self._service.describe):
            threading.Thread(target=work, daemon=True).start()

    def catch_up(self):
        """Return once every signal so far has been looked at."""
        self._service.inbox.post(wire.Ping())
        self._content_tracker.get(timeout=PATIENCE)

    def locate(self, action, clues, answer):
        self._answers.append(answer)
        self._service.queries.ask(wire.Locate(len(self._answers) - 1, action, clues))

    def running_apps(self, answer):
        self._answers.append(answer)
        self._service.queries.ask(wire.ListApps(len(self._answers) - 1))

    def stop(self):
        self._service.inbox.post(Broken(""))
        self._thread.join(PATIENCE)
        self._backend.stop_listening()

    def _run(self):
        try:
            self._service.run()
        except Unavailable as error:
            self._report(Health(listening=False, problem=str(error)))

    def _receive(self, message):
        if isinstance(message, wire.Ping):
            self._content_tracker.put(message)
        elif isinstance(message, wire.Reply):
            self._answers[message.number](message.value)
        else:
            self._report(message)
