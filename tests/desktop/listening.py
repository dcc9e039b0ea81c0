"""Runs capture on a private desktop and gathers what it reports."""

import queue
import time

from assistant.capture.events import Event, EventKind, Health, Policy
from assistant.capture.process.supervisor import CaptureProcess
from assistant.processes import child_command
from tests.desktop.session import PATIENCE, wait_until


class Listening:
    def __init__(self, desktop, *apps, **policy):
        variables = [f"{name}={value}" for name, value in desktop.env.items()]
        self.capture = CaptureProcess(["env", "-i", *variables, *child_command("capture")])
        self.reports = []
        self.arrivals = {}
        self.capture.start(Policy(apps, **policy), self._take)
        desktop.cleanup.callback(self.capture.stop)
        wait_until(lambda: self.health and self.health.listening == bool(apps), "capture to start")

    def _take(self, report):
        self.arrivals[id(report)] = time.time()
        self.reports.append(report)

    def catch_up(self):
        """Return once capture has had nothing to report for a moment."""
        count = None
        while count != len(self.reports):
            count = len(self.reports)
            time.sleep(0.4)

    @property
    def health(self):
        return next(reversed(self.of_type(Health)), None)

    def of_type(self, kind):
        return [report for report in self.reports if isinstance(report, kind)]

    def events(self, *kinds):
        """By default all but changes of window and page readings."""
        kinds = kinds or set(EventKind) - {EventKind.WINDOW, EventKind.PAGE}
        return [event for event in self.of_type(Event) if event.kind in kinds]

    def names(self):
        return [event.action.canonical for event in self.events()]

    def wait_for(self, canonical):
        """Return the latest event of this action."""
        try:
            wait_until(lambda: canonical in self.names(), timeout=PATIENCE / 3)
        except TimeoutError:
            raise AssertionError(f"{canonical!r} is not among {self.names()}; {self.health}") from None
        return next(event for event in reversed(self.events()) if event.action.canonical == canonical)

    def locate(self, action, clues=None):
        return self.location(action, clues).place

    def location(self, action, clues=None):
        answers = queue.SimpleQueue()
        self.capture.locate(action, clues, answers.put)
        return answers.get(timeout=PATIENCE)

    def running_apps(self):
        answers = queue.SimpleQueue()
        self.capture.running_apps(answers.put)
        return answers.get(timeout=PATIENCE)
