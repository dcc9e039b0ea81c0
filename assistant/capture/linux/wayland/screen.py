"""The screen on GNOME and KDE under Wayland."""

import contextlib
import itertools
from collections.abc import Callable, Collection, Hashable, Iterator
from dataclasses import replace

from assistant.capture.backend import Ancestors, Control, Kind, Unanswered, Window
from assistant.capture.events import RunningApp
from assistant.capture.linux.atspi import walking
from assistant.capture.linux.atspi.bus import ROOT, Ref
from assistant.capture.linux.atspi.notices import Announcements
from assistant.capture.linux.atspi.roles import KINDS, AtspiState
from assistant.capture.linux.wayland.placing import CompositorPairings, CompositorPopups
from assistant.capture.linux.wayland.unaided import UnaidedScreen
from assistant.capture.linux.wayland.windows import CompositorWindows
from assistant.capture.linux.windowed.screen import WindowedScreen
from assistant.capture.naming import applications


class CompositorScreen(WindowedScreen):
    """Chromium's bubbles and alerts are part of their window to the compositor, as under X11, but lie beside it in the
    accessibility tree. They are put back into the window here, so that their actions are the same on both."""

    def __init__(self, windows: CompositorWindows, announcements: Announcements, timeout: float) -> None:
        super().__init__(announcements, timeout)
        self._windows = self._compositor = windows
        self._pairings = pairings = CompositorPairings(self.elements, windows, announcements, self.applications)
        self._popups = CompositorPopups(self.elements, windows, pairings)
        self._timeout = timeout

    def popups(self) -> Iterator[Window]:
        yield from self._compositor.popups()
        yield from self._inner_lists()

    def window_at(self, x: int, y: int) -> Window | None:
        window = super().window_at(x, y)
        lists = () if window and window != self.active_window() else self._inner_lists()
        return next((each for each in lists if each.place and each.place.holds(x, y)), window)

    def running(self) -> list[RunningApp]:
        """The helper is silent until something is recorded, and applications are chosen before that."""
        screen = UnaidedScreen(self._announcements, self._timeout)
        with contextlib.closing(screen.bus):
            return screen.running()

    def control_at(self, window: Window, x: int, y: int) -> Ancestors:
        return self._within(window, super().control_at(window, x, y))

    def focus(self, window: Window) -> Ancestors | None:
        ancestors = super().focus(window)
        return ancestors and self._within(window, ancestors)

    def ancestors(self, window: Window, handle: Hashable) -> Ancestors | None:
        ancestors = super().ancestors(window, handle)
        return ancestors and self._within(window, ancestors)

    def search(
        self, window: Window, kinds: Collection[Kind], wanted: Callable[[str], bool], scrolled: bool = False
    ) -> Iterator[Ancestors]:
        for bubble in self._bubbles(window):
            groups = itertools.chain([[bubble]] * (Kind.DIALOG in kinds), walking.walk(self.elements, bubble, kinds))
            yield from (self._within(window, each) for each in self.describe(groups, wanted))
        yield from super().search(window, kinds, wanted, scrolled)

    def _descend(self, window: Window, top: Ref, x: int, y: int) -> Ref:
        if bubbles := self._bubbles(window):
            point = self._pairings.pixels(window).from_device(x, y)
            boxes = zip(bubbles, self.elements.extents(bubbles), strict=True)
            top = next((bubble for bubble, box in boxes if box and box.holds(*point)), top)
        hit = super()._descend(window, top, x, y)
        # GTK 3 believes that an open menu lies over its menu bar, and answers with one of its items.
        is_in_bar = not window.is_popup and self.elements.holder(hit, Kind.MENU_BAR)
        return (self.elements.holder(hit, Kind.MENU) if is_in_bar else None) or hit

    def _inner_lists(self) -> list[Window]:
        """Firefox draws the open list of a drop-down in a page as part of its window, unknown to the compositor."""
        window = self.active_window()
        if window is None or applications.private_mark(window.program) is not applications.PrivateMark.AFTER_NAME:
            return []
        with contextlib.suppress(Unanswered):
            tops = self.elements.children(self.top_level(window))
            choices = [
                top for top, role in zip(tops, self.elements.roles(tops), strict=True) if KINDS.get(role) is Kind.CHOICE
            ]
            menus = [
                menu
                for choice in self.elements.having(AtspiState.EXPANDED, choices)
                for menu in self.elements.children(choice)
            ]
            boxes = filter(None, self.elements.extents(self.elements.showing(menus)))
            return [replace(window, place=self._pairings.pixels(window).to_device(box), is_popup=True) for box in boxes]
        return []

    def _bubbles(self, window: Window) -> list[Ref]:
        """From the front. Nothing tells whose they are, so only the foremost window has any."""
        if window.is_transient or (pairing := self._pairings.of(window)).toolkit != "Chromium":
            return []
        if next((each for each in self._compositor.showing() if each.process == window.process), None) != window:
            return []
        tops = self.elements.children(Ref(pairing.top_level.app, ROOT))
        return self.elements.showing([top for top in reversed(tops) if self.elements.kind(top) is Kind.DIALOG])

    def _within(self, window: Window, ancestors: Ancestors) -> Ancestors:
        if window.is_transient or not ancestors or ancestors[0].kind is not Kind.DIALOG:
            return ancestors
        if ancestors[0].handle not in self._bubbles(window):
            return ancestors
        top = self.top_level(window)
        return (Control(Kind.WINDOW, self.elements.names([top])[0], top), *ancestors)
