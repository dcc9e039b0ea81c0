"""Simulated Writer tasks, and a desk at which they are done under a clock that the test moves."""

import queue
import time
from dataclasses import replace

from assistant.capture.actions import Action
from assistant.capture.events import Event, EventKind, Health, Location, Sight
from assistant.engine.assistant import Assistant
from assistant.engine.learning.training import train_store

EXPORT = [
    "Writer: menu File",
    "Writer: menu item File > Export as PDF",
    "Writer: check box PDF Options > Tagged PDF",
    "Writer: option PDF Options > Lossless",
    "Writer: button PDF Options > Export",
]
TABLE = [
    "Writer: menu Table",
    "Writer: menu item Table > Insert Table",
    "Writer: check box Insert Table > Heading",
    "Writer: button Insert Table > Insert",
]
UNRELATED = [f"Writer: button Tool {number}" for number in range(12)]


_KINDS = {"window": EventKind.WINDOW, "scroll in": EventKind.SCROLL, "unknown": EventKind.UNKNOWN}


def event(name, when=0.0, **more):
    action = Action.parse(name)
    is_content = action.role in ("row", "link")
    return Event(when, _KINDS.get(action.role, EventKind.CLICK), replace(action, is_content=is_content), **more)


def wait_until(condition):
    deadline = time.monotonic() + 60
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.02)


class SilentCapture:
    """Reports whatever the test says, even against the policy: the assistant must not rely on capture alone."""

    def start(self, policy, report):
        self.policy, self.report, self.screen = policy, report, {}
        report(Health(listening=True))

    def set_policy(self, policy):
        self.policy = policy

    def locate(self, action, clues, answer):
        self.asked = action.canonical, clues
        answer(self.screen.get(action.canonical, Location(Sight.CLOSED if action.path else Sight.MISSING)))

    def stop(self):
        pass


class Desk:
    def __init__(self, home):
        self.home, self.now = home, 1_800_000_000.0
        self._posted = queue.SimpleQueue()
        self.start()

    def start(self):
        self.capture = SilentCapture()
        self.assistant = Assistant(self.home, self.capture, self._posted.put, lambda: self.now, lambda: self.now)
        self.settle()

    def restart(self):
        self.assistant.close()
        self.start()

    def settle(self, until=lambda: True):
        while not (self._posted.empty() and until() and not self.assistant.is_reloading):
            self._posted.get(timeout=60)()

    def report(self, report):
        self.capture.report(report)
        self.settle()

    def do(self, *names):
        """Do each action, a name or an event, a second after the last, and give the hinted step after each."""
        hinted = []
        for name in names:
            self.wait(1)
            self.report(event(name, self.now) if isinstance(name, str) else replace(name, time=self.now))
            hinted.append(self.hinted)
        return hinted

    def wait(self, seconds):
        self.now += seconds
        self.assistant.tick()
        self.settle()

    def look(self, screen=None, seconds=0):
        """Let the guidance see this screen, at once and after some time, and give what it then asks for."""
        guidance = self.assistant.guidance
        self.capture.screen = self.capture.screen if screen is None else screen
        for pause in (0, seconds):
            self.now += pause
            guidance.look()
            self.settle()
        hint = guidance.walkthrough.hint if guidance.walkthrough else guidance.hint
        return hint and hint.instructions

    def teach(self, goal, *examples):
        """Trains in this process, which is quicker than waiting for another to start."""
        for example in examples:
            self.assistant.teaching.start(goal)
            self.do(*example)
            self.assistant.teaching.finish()
            self.assistant.training.cancel()
        self.train()

    def train(self):
        self.assistant.flush()
        train_store(self.assistant.store, self.home.model, lambda *_: None)
        self.assistant.reload()
        self.settle()

    @property
    def hint(self):
        return self.assistant.guidance.hint

    @property
    def hinted(self):
        return self.hint and (step.action.canonical if (step := self.hint.steps[0]).action else step.text)
