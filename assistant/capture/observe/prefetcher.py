"""Notes the open menus and dialogs and where their controls are, before a click closes them.

It also notes the shortcuts that a window's menus offer, before one is pressed.
"""

import contextlib
import itertools
import queue
from collections.abc import Callable, Hashable
from dataclasses import dataclass, field

from assistant.capture.actions import Action
from assistant.capture.backend import Kind, Screen, Unanswered, Window
from assistant.capture.events import Rect
from assistant.capture.observe.filtered_screen import FilteredScreen, Target
from assistant.capture.observe.privacy import Consent
from assistant.capture.process.inbox import Inbox

_CLOSING_KINDS = (Kind.MENU, Kind.MENU_ITEM, Kind.BUTTON)
_MOST_CONTROLS = 80
_REMEMBERED_WINDOWS = 32


@dataclass(slots=True)
class Transient:
    window: Window
    inputs: int
    """`Inbox.inputs` when it was seen. Its controls are true for the next input, and no later one."""
    controls: list[tuple[Rect | None, Target]] = field(default_factory=list)
    default: Target | None = None
    """The button that Enter presses."""

    def holds(self, x: int, y: int) -> bool:
        return self.window.place is not None and self.window.place.holds(x, y)

    def control_at(self, x: int, y: int) -> Target | None:
        held = [(place.width * place.height, target) for place, target in self.controls if place and place.holds(x, y)]
        innermost = min(held, key=lambda control: control[0])[1] if held else None
        # GTK 4 keeps the places of a menu's earlier page, so two items may lie in one place.
        holders = {node.handle for node in innermost.ancestors} if innermost else ()
        return innermost if all(target.ancestors[-1].handle in holders for _, target in held) else None

    def control(self, handle: Hashable) -> Target | None:
        return next((target for _, target in self.controls if target.ancestors[-1].handle == handle), None)


def transient_windows(screen: Screen) -> list[Window]:
    """The open menus and the dialog in front. No application is asked."""
    active = screen.active_window()
    return [*screen.popups(), *([active] if active and active.is_transient else [])]


class Prefetcher:
    """Lists the controls on a thread of its own, so that no click waits for it."""

    def __init__(self, inbox: Inbox, give_way: Callable[[], object] = lambda: None) -> None:
        """`give_way` returns once no ring is being looked for."""
        self._inbox = inbox
        self._give_way = give_way
        self._waiting: queue.Queue[tuple[Transient | Window, Consent]] = queue.Queue(16)
        self._shortcuts: dict[Hashable, dict[str, Action]] = {}

    def survey(self, filtered: FilteredScreen, earlier: list[Transient]) -> list[Transient]:
        """From the front."""
        inputs = self._inbox.inputs
        usable = {(each.window, each.window.place): each for each in earlier if each.inputs == inputs}
        defaults = {each.window: each.default for each in earlier}
        transients = [
            usable.get((window, window.place)) or Transient(window, inputs, default=defaults.get(window))
            for window in transient_windows(filtered.screen)
        ]
        for each in transients:
            if not each.controls and filtered.consent.app_of(each.window):
                self._ask(each, filtered.consent)
        return transients

    def note_front(self, window: Window, consent: Consent) -> None:
        if not window.is_transient and window.main not in self._shortcuts:
            self._shortcuts = dict(list(self._shortcuts.items())[-_REMEMBERED_WINDOWS:]) | {window.main: {}}
            self._ask(window, consent)

    def performed_by(self, window: Window, shortcut: str) -> Action | None:
        """The menu or menu item that has this shortcut."""
        return None if window.is_transient else self._shortcuts.get(window.main, {}).get(shortcut)

    def list_next(self, screen: Screen) -> None:
        """Wait for work, and do all that there is. A menu or dialog is listed until the next input."""
        while True:
            job, consent = self._waiting.get()
            self._give_way()
            with contextlib.suppress(Unanswered):
                if isinstance(job, Window):
                    self._list_shortcuts(FilteredScreen(screen, consent), job)
                elif not job.controls and job.inputs == self._inbox.inputs:
                    self._list(FilteredScreen(screen, consent), job)
            if self._waiting.empty():
                return

    def _ask(self, job: Transient | Window, consent: Consent) -> None:
        with contextlib.suppress(queue.Full):
            self._waiting.put_nowait((job, consent))

    def _list(self, filtered: FilteredScreen, transient: Transient) -> None:
        window, screen = transient.window, filtered.screen
        whole = filtered.enter(window)
        if whole is None:
            return
        for ancestors in itertools.islice(screen.search(window, _CLOSING_KINDS, bool), _MOST_CONTROLS):
            self._give_way()
            target, place = filtered.narrow(whole, ancestors), screen.place(window, ancestors)
            if transient.inputs != self._inbox.inputs:
                return
            if target and (place or window.place is None):  # Wayland tells no places.
                transient.controls.append((place, target))
                transient.default = target if ancestors[-1].is_default else transient.default
                self._note_shortcut(target)

    def _list_shortcuts(self, filtered: FilteredScreen, window: Window) -> None:
        """GTK keeps quiet about an item that is greyed out, so open menus add to these."""
        screen, whole = filtered.screen, filtered.enter(window)
        bar = next(iter(screen.search(window, {Kind.MENU_BAR}, lambda _: True)), None) if whole else None
        for item in screen.node(bar[-1].handle).find({Kind.MENU, Kind.MENU_ITEM}) if bar else ():
            if whole and item.keys.shortcut:
                self._give_way()
                with contextlib.suppress(Unanswered):
                    self._note_shortcut(filtered.narrow(whole, screen.ancestors(window, item.handle)))

    def _note_shortcut(self, item: Target | None) -> None:
        if item and item.down_to(Kind.MENU_BAR) and (keys := item.ancestors[-1].keys.shortcut) and item.click:
            self._shortcuts.get(item.window.main, {})[keys] = item.click
