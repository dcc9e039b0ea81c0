"""Notes the open menus and dialogs and where their controls are, before a click closes them."""

import contextlib
import itertools
import queue
from collections.abc import Hashable
from dataclasses import dataclass, field

from assistant.capture.backend import Kind, Screen, Unanswered, Window
from assistant.capture.events import Rect
from assistant.capture.observe.filtered_screen import FilteredScreen, Target
from assistant.capture.observe.privacy import Consent
from assistant.capture.process.inbox import Inbox

_CLOSING_KINDS = (Kind.MENU, Kind.MENU_ITEM, Kind.BUTTON)
_MOST_CONTROLS = 80


@dataclass(slots=True)
class Transient:
    window: Window
    inputs: int
    """`Inbox.inputs` when it was seen. Its controls are true for the next input, and no later one."""
    controls: list[tuple[Rect | None, Target]] = field(default_factory=list)

    def holds(self, x: int, y: int) -> bool:
        return self.window.place is not None and self.window.place.holds(x, y)

    def control_at(self, x: int, y: int) -> Target | None:
        held = [(place.width * place.height, target) for place, target in self.controls if place and place.holds(x, y)]
        return min(held, key=lambda control: control[0])[1] if held else None

    def control(self, handle: Hashable) -> Target | None:
        return next((target for _, target in self.controls if target.ancestors[-1].handle == handle), None)


def transient_windows(screen: Screen) -> list[Window]:
    """The open menus and the dialog in front. No application is asked."""
    active = screen.active_window()
    return [*screen.popups(), *([active] if active and active.is_transient else [])]


class Prefetcher:
    """Lists the controls on a thread of its own, so that no click waits for it."""

    def __init__(self, inbox: Inbox) -> None:
        self._inbox = inbox
        self._waiting: queue.Queue[tuple[list[Transient], Consent]] = queue.Queue(8)

    def survey(self, filtered: FilteredScreen, earlier: list[Transient]) -> list[Transient]:
        """From the front."""
        inputs = self._inbox.inputs
        usable = {(each.window, each.window.place): each for each in earlier if each.inputs == inputs}
        windows = transient_windows(filtered.screen)
        transients = [usable.get((window, window.place)) or Transient(window, inputs) for window in windows]
        if unlisted := [each for each in transients if not each.controls and filtered.consent.app_of(each.window)]:
            with contextlib.suppress(queue.Full):
                self._waiting.put_nowait((unlisted, filtered.consent))
        return transients

    def list_next(self, screen: Screen) -> None:
        """Wait for a survey, and list its controls until the next input."""
        transients, consent = self._waiting.get()
        for transient in transients:
            with contextlib.suppress(Unanswered):
                if not transient.controls and transient.inputs == self._inbox.inputs:
                    self._list(FilteredScreen(screen, consent), transient)

    def _list(self, filtered: FilteredScreen, transient: Transient) -> None:
        window, screen = transient.window, filtered.screen
        whole = filtered.enter(window)
        if whole is None:
            return
        for ancestors in itertools.islice(screen.search(window, _CLOSING_KINDS, bool), _MOST_CONTROLS):
            target, place = filtered.narrow(whole, ancestors), screen.place(window, ancestors)
            if transient.inputs != self._inbox.inputs:
                return
            if target and (place or window.place is None):  # Wayland tells no places.
                transient.controls.append((place, target))
