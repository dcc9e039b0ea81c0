"""Cuts events into frames. The tray and the reader of the store both use this, so their frames are the same."""

import math
from collections import defaultdict
from collections.abc import Callable, Mapping, Sequence
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from assistant.capture.events import EventKind
from assistant.capture.pages.meter import NO_VISIT
from assistant.engine.behaviour.frame_features import FEATURES, Visit, frame_features
from trainer.runtime.behaviour.frames import UNLABELLED, Frames

ABSENT_AFTER = 180.0
"""Seconds without any event after which a page no longer counts as being read."""
BREAK = 300.0
"""Seconds without reading that end a session."""
_INPUTS = (EventKind.CLICK, EventKind.UNKNOWN, EventKind.SCROLL)


class Frame(NamedTuple):
    session_start: float
    start: float
    values: tuple[float, ...]
    label: str = UNLABELLED
    user: str = ""


class FrameMaker:
    """Gives `emit` each frame in which pages were read for at least half the time."""

    def __init__(self, seconds: float, emit: Callable[[Frame], None]) -> None:
        self._seconds, self._emit = seconds, emit
        self._visit: Visit | None = None
        self._is_in_front = False
        self._session_start: float | None = None
        self._now = self._last_event = self._last_read = -math.inf
        self._begin_frame(0.0)

    def add(self, time: float, kind: str, numbers: Mapping[str, float]) -> None:
        """An event that comes a little late counts as happening now."""
        if kind == EventKind.TYPING:
            time = max(time, self._now)  # It is stamped with the start of its run, however long ago.
        elif time < self._now - ABSENT_AFTER:  # The clock was set back.
            self.end_session(self._now)
        self.advance(time)
        self._last_event = self._now
        opened = self._see(numbers) if kind == EventKind.PAGE else None
        if not self._is_in_front:
            return
        if self._session_start is None:
            self._session_start = self._last_read = self._now
            self._begin_frame(self._now)
        elif opened:
            self._opened.append(opened)
        self._inputs += kind in _INPUTS

    def advance(self, time: float) -> None:
        """Let time pass, finishing the frames that end by then."""
        while self._session_start is not None and self._now < time:
            frame_end = self._frame_start + self._seconds
            self._read_until(min(time, frame_end))
            if self._now == frame_end:
                self._finish_frame()
            if self._now - self._last_read >= BREAK:
                self._finish_frame()
                self._session_start = None
        self._now = max(self._now, time)

    def end_session(self, time: float) -> None:
        """Recording stopped at `time`, so what is in front is unknown until the next page event."""
        self.advance(time)
        self._finish_frame()
        self._session_start, self._is_in_front, self._now = None, False, -math.inf

    def _see(self, numbers: Mapping[str, float]) -> Visit | None:
        """The visit, if the event opens one."""
        self._is_in_front = numbers.get("visit", NO_VISIT) != NO_VISIT
        if not self._is_in_front:
            return None
        if self._visit and self._visit.number == numbers["visit"]:
            self._visit.update(numbers)
            return None
        self._visit = Visit(numbers)
        return self._visit

    def _read_until(self, time: float) -> None:
        until = min(time, self._last_event + ABSENT_AFTER)
        if self._visit and self._is_in_front and until > self._now:
            self._visit.spend(until - self._now)
            self._spent[self._visit] += until - self._now
            self._last_read = until
        self._now = time

    def _finish_frame(self) -> None:
        if self._session_start is not None and 2 * sum(self._spent.values()) >= self._seconds:
            values = frame_features(self._spent, self._opened, self._inputs)
            self._emit(Frame(self._session_start, self._frame_start, values))
        self._begin_frame(self._frame_start + self._seconds)

    def _begin_frame(self, start: float) -> None:
        self._frame_start, self._inputs = start, 0
        self._spent: dict[Visit, float] = defaultdict(float)
        self._opened: list[Visit] = []


def gather(frames: Sequence[Frame], seconds: float) -> Frames:
    """At least one frame, as the models take them."""
    each_alone = Frames(
        FEATURES,
        np.array([frame.values for frame in frames]),
        np.array([frame.label for frame in frames]),
        np.ones(len(frames), dtype=np.int64),
        np.array([frame.user for frame in frames]),
        seconds,
    )
    is_new = [(one.user, one.session_start) != (other.user, other.session_start) for one, other in pairwise(frames)]
    return each_alone.joined(np.cumsum([False, *is_new]))
