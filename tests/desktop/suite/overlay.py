"""Reads Foretask's card and ring off the screen."""

import time
from typing import NamedTuple

from assistant.capture.events import Rect
from tests.desktop.foretask import APP
from tests.desktop.suite.sight import Sight

BAR = "Foretask teaching"
CARDS = ("Foretask hint", "Foretask walk-through")
_RINGS = ("Foretask ring", "Foretask drop", "Foretask area")


class View(NamedTuple):
    """All that a follower is told."""

    instruction: str = ""
    lines: tuple[str, ...] = ()
    ring: Rect | None = None
    drop: Rect | None = None
    area: Rect | None = None

    def __str__(self):
        rings = (f"{name} {tuple(place)}" for name, place in zip(self._fields[2:], self[2:], strict=True) if place)
        return " | ".join([self.instruction or "(no instruction)", *rings, *self.lines])


class Overlay:
    def __init__(self, desktop):
        self._desktop = desktop
        self._windows, self._sight = desktop.watch_windows(), Sight(desktop, APP)

    def view(self):
        labels = self.labels(*CARDS)
        instruction = next((label.name for label in labels if self._sight.description(label) == "Next step"), "")
        # The share of belief changes by itself, and tells a follower nothing.
        lines = tuple(each.name for each in labels if each.name != instruction and not each.name.endswith("% sure"))
        return View(instruction, lines, *(self._windows.latest(title).place for title in _RINGS))

    def labels(self, *titles):
        windows = [self._sight.read(window) for window in self._sight.windows() if window.name.startswith(titles)]
        return [node for window in windows for node in window.walk() if node.role == "label" and node.name.strip()]

    def covers(self, point):
        card = self._windows.latest(CARDS[0]).place
        return bool(card and card.holds(*point))

    def drag_bar_from(self, point):
        """The teaching bar, to the far side of the screen."""
        if (bar := self._windows.latest(BAR).place) and bar.holds(*point):
            left = 0 if bar.x > self._desktop.size[0] / 2 else self._desktop.size[0] - bar.width
            self._desktop.drag((bar.x + 8, bar.middle[1]), (left + 8, bar.middle[1] - bar.height))

    def wait_for_card(self, seconds):
        deadline = time.monotonic() + seconds
        while not (card := self._windows.latest(CARDS[0]).place) and time.monotonic() < deadline:
            time.sleep(0.05)
        return bool(card)

    def cards_shown(self):
        """How often the card has appeared."""
        places = [change.place for change in self._windows.changes if change.title.startswith(CARDS[0])]
        return sum(bool(now and not before) for before, now in zip([None, *places], places, strict=False))

    def ring_delays(self, since):
        """Seconds until the ring took its place: from `since`, and from the last window that opened meanwhile."""
        ringed = self._windows.latest(_RINGS[0]).time
        changes = self._windows.changes
        opened = [each.time for each in changes if each.place and APP not in each.title and each.time <= ringed]
        return max(ringed - since, 0), max(ringed - max([since, *opened]), 0)
