"""Scripted browsing in the four manners. No person browsed like this: it tests the machinery, not the method."""

from itertools import accumulate
from typing import NamedTuple

import numpy as np

from assistant.capture.actions import Action, Role
from assistant.capture.events import Event, EventKind
from assistant.capture.pages.meter import PageMeter, RawPage
from assistant.engine.recorder import Recorder
from db.writer import Writer

START = 1_800_000_000.0
SCREENS = 4
# Cosine distances: rivers to boats 0.5, as they share one word of two; music to either 1.
THEMES = {"rivers": "river water ", "boats": "water boats ", "music": "viola flute "}


class Step(NamedTuple):
    """Open a page of this kind, or with the kind "scroll" move down one screen, and stay for `seconds`."""

    kind: str
    theme: str
    seconds: float

    @property
    def screen_text(self):
        """720 characters, which take 30 seconds to read."""
        return THEMES[self.theme] * 60

    def address(self, number):
        return f"page{number}.html" + "?q=x" * (self.kind == "search")


MANNERS = {
    "scanning": [Step("contents", "rivers", 12), *[Step("article", "rivers", 16)] * 3] * 2,
    "exploring": [Step("article", "rivers", 30), *[Step("scroll", "rivers", 30)] * 3],
    "searching": [Step("search", "rivers", 20), Step("article", "boats", 10)] * 4,
    "wandering": [Step("article", "music", 30), Step("article", "rivers", 20), Step("article", "boats", 10)] * 2,
}
# The nine features of each minute of MANNERS, worked out from the definitions. A first quarter is one screen.
EXPECTED_FRAMES = [
    [48 / 90, 0, 15, 3, 0.8, 0.2, 0, 0, 0],  # Nothing was clicked to open the first page.
    [48 / 90, 0, 15, 4, 0.8, 0.2, 0, 0, 0],
    [30 / 30, 30 / 30, 60, 2, 1, 0, 0, 0, 0],
    [30 / 30, 90 / 90, 120, 2, 1, 0, 0, 0, 0],
    [20 / 60, 0, 15, 4, 1 / 3, 0, 2 / 3, 1.5 / 4, 40 * 0.5 / 60],  # The first search follows a page of its own theme.
    [20 / 60, 0, 15, 4, 1 / 3, 0, 2 / 3, 2 / 4, 40 * 0.5 / 60],
    [
        60 / 90,
        0,
        20,
        3,
        1,
        0,
        0,
        2.5 / 3,
        (30 * 1 + 10 * 0.5) / 60,
    ],  # Rivers ties with boats as the focus, but is longer.
    [60 / 90, 0, 20, 3, 1, 0, 0, 2.5 / 3, (30 * 1 + 10 * 0.5) / 60],
]


def times_of(steps, start=START):
    """When each step begins, and when the last ends."""
    return list(accumulate((step.seconds for step in steps), initial=start))


class SimulatedBrowser:
    """Gives the events that capture would report."""

    def __init__(self, seed=None):
        self.now = START
        self._meter, self._pages, self._screen, self._page = PageMeter(), 0, 0, None
        self._random = None if seed is None else np.random.default_rng(seed)

    def browse(self, steps):
        events = [event for step in steps for event in self._take(step)]
        return [*events, event_at(self.now - 0.001, EventKind.SHORTCUT)]

    def _take(self, step):
        if step.kind == "scroll":
            self._screen += 1
        else:
            self._pages, self._screen, self._page = self._pages + 1, 0, step
        text = self._page.screen_text * SCREENS
        links = len(text) if self._page.kind == "contents" else 0
        address = f"https://site.test/{self._page.address(self._pages)}"
        numbers = self._meter.measure(RawPage(address, text, len(text), links, self._screen, 1, SCREENS))
        yield event_at(self.now, EventKind.SCROLL if step.kind == "scroll" else EventKind.CLICK)
        yield event_at(self.now, EventKind.PAGE, numbers)
        self.now += step.seconds * (self._random.lognormal(0, 0.25) if self._random else 1)


def event_at(time, kind, numbers=None):
    return Event(time, kind, Action("site.test", Role.DOCUMENT), numbers or {})


def record_manners(store, person, seed, rounds=3):
    """Each manner as a stretch under its name."""
    writer, browser = Writer(store, person), SimulatedBrowser(seed)
    recorder = Recorder(writer)
    for behaviour, steps in MANNERS.items():
        recorder.begin_episode()
        for event in browser.browse(steps * rounds):
            recorder.record(event)
        recorder.end_episode(behaviour, "behaviour", readable=False, trainable=False)
    writer.close()
