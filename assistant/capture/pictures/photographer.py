"""Gives each step a picture from just before it.

A click changes the screen sooner than anyone could check what may be shown. So snapshots are taken ahead, whenever
input pauses, and stay in memory until a step claims the latest.
"""

import contextlib
import time
from collections import deque
from collections.abc import Callable, Hashable
from typing import NamedTuple

from assistant.capture.backend import Unanswered, Window
from assistant.capture.events import Event, EventKind, Picture, Rect
from assistant.capture.naming import controls
from assistant.capture.observe.filtered_screen import FilteredScreen, Target
from assistant.capture.pictures.camera import Camera
from assistant.capture.pictures.snapshots import Snapshot, expose, still_holds, survey

_KEPT = 3
_NEAR_POINTER = 12
"""Half the side of the square that stands for a control whose place is unknown."""


class _Look(NamedTuple):
    time: float
    window: Window
    control: Rect | None


class Photographer:
    """For one thread. `inputs` counts the keys, clicks and turns of the wheel so far."""

    def __init__(self, filtered: FilteredScreen, camera: Camera, inputs: Callable[[], int]) -> None:
        self._filtered, self._camera, self._inputs = filtered, camera, inputs
        self._snapshots: deque[Snapshot] = deque(maxlen=_KEPT)
        self._pointed: deque[tuple[tuple[int, int], _Look]] = deque(maxlen=_KEPT)
        self._focused: deque[_Look] = deque(maxlen=_KEPT)
        self._passwords: set[Hashable] = set()
        self._steps: deque[float] = deque([0.0], maxlen=2)

    def look_at_pointer(self, point: tuple[int, int]) -> None:
        now, window = time.time(), self._filtered.screen.window_at(*point)
        if window and self._filtered.consent.app_of(window):
            self._pointed.append((point, _Look(now, window, self._place(self._filtered.at(window, *point)))))

    def take(self, point: tuple[int, int] | None) -> None:
        """Of the active window and the one under the pointer or, if neither was chosen, the foremost that was."""
        screen, consent = self._filtered.screen, self._filtered.consent
        likely = (screen.window_at(*point) if point else None, screen.active_window())
        windows = {each.main: each for each in likely if each and consent.app_of(each)}
        for window in list(windows.values()) or [each for each in screen.windows() if consent.app_of(each)][:1]:
            inputs = self._inputs()
            if scene := survey(self._filtered, self._camera, window, self._passwords):
                snapshot = expose(scene, self._camera, time.time())
                if self._inputs() != inputs or not still_holds(scene, self._filtered, self._camera):
                    raise Unanswered
                self._snapshots.append(snapshot)
        now = time.time()
        with contextlib.suppress(Unanswered):
            if focus := self._filtered.focus():
                self._focused.append(_Look(now, focus.window, self._place(focus)))

    def picture_for(self, step: Event, point: tuple[int, int] | None) -> Picture | None:
        """`point` is where the pointer was pressed. None if no snapshot shows the screen that the step was made on."""
        if step.time != self._steps[-1]:
            self._steps.append(step.time)
        look = self._look_at(point, step.time) if point else self._look_at_focus(step)
        for snapshot in reversed(self._snapshots):
            if self._steps[0] < snapshot.time <= step.time and look and look.window.handle in snapshot.scene.panes:
                return snapshot.picture(step.time, look.control)
        return None

    def _look_at(self, point: tuple[int, int], moment: float) -> _Look | None:
        x, y = point
        square = Rect(x - _NEAR_POINTER, y - _NEAR_POINTER, 2 * _NEAR_POINTER, 2 * _NEAR_POINTER)
        for rested, look in reversed(self._pointed):
            if self._steps[0] < look.time <= moment and square.holds(*rested):
                return look if look.control and look.control.holds(x, y) else look._replace(control=square)
        window = self._filtered.screen.window_at(x, y)
        return _Look(moment, window, square) if window else None

    def _look_at_focus(self, step: Event) -> _Look | None:
        look = next((each for each in reversed(self._focused) if each.time <= step.time), None)
        return look._replace(control=None) if look and step.kind is EventKind.SHORTCUT else look

    def _place(self, target: Target | None) -> Rect | None:
        control = controls.control_of(target.ancestors) if target else ()
        return self._filtered.screen.place(target.window, control) if target and control else None
