"""A screen on which the places of windows are known, so that controls can be found by a point and ringed."""

import abc
import contextlib
from collections.abc import Callable, Collection, Hashable, Iterator
from dataclasses import replace

from assistant.capture.backend import Ancestors, Kind, Unanswered, Window
from assistant.capture.events import Rect, RunningApp
from assistant.capture.linux.atspi import gtk4, nodes, walking
from assistant.capture.linux.atspi.bus import Ref
from assistant.capture.linux.atspi.elements import FIREFOX, GTK_3, GTK_4
from assistant.capture.linux.atspi.roles import AtspiState
from assistant.capture.linux.atspi.screen import AccessibleScreen, ref_of
from assistant.capture.linux.windowed.pairing import Pairings
from assistant.capture.linux.windowed.pixels import Pixels
from assistant.capture.linux.windowed.popups import PlacedPopups
from assistant.capture.linux.windowed.windows import WindowList

_SLACK = 4


class WindowedScreen(AccessibleScreen):
    """A display's own screen provides these three."""

    _windows: WindowList
    _pairings: Pairings
    _popups: PlacedPopups

    def active_window(self) -> Window | None:
        return self._windows.active()

    def window_at(self, x: int, y: int) -> Window | None:
        return self._windows.at(x, y)

    @abc.abstractmethod
    def popups(self) -> Iterator[Window]: ...

    def windows(self) -> Iterator[Window]:
        yield from self.popups()
        yield from self._windows.showing()

    def running(self) -> list[RunningApp]:
        roots = {process: root for root, process in self.applications().items()}
        processes = {window.program: window.process for window in self._windows.applications()}
        return [self.running_app(program, process, roots.get(process)) for program, process in processes.items()]

    def top_level(self, window: Window, main: bool = False) -> Ref:
        return self.woken(self._pairings.of(window, main).top_level)

    def title(self, window: Window) -> str:
        name = super().title(window)
        return "" if self._pairings.is_misnamed(window, name) else name

    def control_at(self, window: Window, x: int, y: int) -> Ancestors:
        if not window.is_popup:
            if entry := self._floating_entry(window, x, y):
                return self.ancestors_of(entry)
            hit = self._descend(window, self.top_level(window), x, y)
            # Chromium answers for a closed choice with one of its hidden options.
            choice = None if self.elements.kind(hit) is Kind.FIELD else self.elements.holder(hit, Kind.CHOICE)
            return _as_dialog(window, self.ancestors_of(choice or hit))
        if items := self._popups.items(window):
            point = self._pairings.pixels(window, items[0]).from_device(x, y)
            for item, box in zip(items, self.elements.extents(items), strict=True):
                if box and box.holds(*point):
                    return self.ancestors_of(item)
        elif top := self._popups.top_level(window):
            ancestors = self.ancestors_of(self._descend(window, top, x, y))
            # Where a pop-up tells no entries, a click in it is no second click on what opened it.
            is_opener = ancestors and ancestors[-1].handle in self.elements.ancestry(top)[:-1]
            return ancestors[:1] if is_opener else ancestors
        raise Unanswered

    def focus(self, window: Window) -> Ancestors | None:
        if lit := self._lit_item(window):
            return lit
        ancestors = super().focus(window)
        return ancestors and _as_dialog(window, ancestors)

    def ancestors(self, window: Window, handle: Hashable) -> Ancestors | None:
        ancestors = super().ancestors(window, handle)
        return ancestors if window.is_popup else ancestors and _as_dialog(window, ancestors)

    def search(
        self, window: Window, kinds: Collection[Kind], wanted: Callable[[str], bool], scrolled: bool = False
    ) -> Iterator[Ancestors]:
        if not window.is_popup:
            return (_as_dialog(window, ancestors) for ancestors in super().search(window, kinds, wanted, scrolled))
        groups = [self._popups.items(window)]
        if groups[0] and scrolled:
            groups = [self._popups.with_hidden(groups[0])]
        elif not groups[0] and (top := self._popups.top_level(window)):
            groups = list(walking.walk(self.elements, top, kinds, scrolled))
        return (each for each in self.describe(groups, wanted) if each[-1].kind in kinds)

    def place(self, window: Window, ancestors: Ancestors) -> Rect | None:
        ref = ref_of(ancestors[-1].handle)
        box = next(iter(self.elements.extents(self.elements.showing([ref]))), None)
        if box is None or self.elements.is_in_left_page(ref):
            return None
        return self._pixels(window, ref).to_device(box)

    def _floating_entry(self, window: Window, x: int, y: int) -> Ref | None:
        """A page's own drop-down floats its list over the page, and a browser may answer with what lies beneath."""
        elements, app = self.elements, self.top_level(window).app
        with contextlib.suppress(Unanswered):
            for focus in (each for each in list(self._announcements.focused)[-1:] if each.app == app):
                choice = elements.holder(focus, Kind.PAGE) and elements.holder(focus, Kind.CHOICE)
                if choice and elements.having(AtspiState.EXPANDED, [choice]) and not self._has_popup(window):
                    return walking.entry_at(elements, choice, *self._pixels(window, choice).from_device(x, y))
        return None

    def _has_popup(self, window: Window) -> bool:
        return any(each.main == window.main for each in self.popups())

    def _lit_item(self, window: Window) -> Ancestors | None:
        """An open menu takes the keys, though GTK 3 leaves the focus where it was. With no item lit, the menu."""
        menu = None
        for popup in (each for each in self.popups() if each.main == window.main):
            items = self._popups.items(popup)
            if items and self.elements.kind(items[0]) in (Kind.MENU, Kind.MENU_ITEM):
                for state in (AtspiState.FOCUSED, AtspiState.SELECTED):
                    if lit := self.elements.having(state, items):
                        return self.ancestors_of(lit[0])
                menu = menu or self.ancestors_of(items[0])[:-1]
        return menu

    def _pixels(self, window: Window, ref: Ref) -> Pixels:
        if window.is_popup and self.elements.toolkit(ref) == GTK_4:
            return self._popups.popover_pixels(window)
        return self._pairings.pixels(window, ref)

    def _descend(self, window: Window, top: Ref, x: int, y: int) -> Ref:
        pairings = self._pairings
        if pairings.of(window).toolkit == GTK_4:
            return gtk4.widget_at(self.elements, top, *self._pixels(window, top).from_device(x, y))
        if pairings.of(window).toolkit == "Chromium":
            point = pairings.page_pixels(window).from_device(x, y)  # It is asked so, however it answers.
            hit = walking.descend(self.elements, top, *point)
            if self.elements.is_in_left_page(hit):
                raise Unanswered
            if self.elements.holder(hit, Kind.PAGE):
                hit = walking.refine(self.elements, hit, *pairings.pixels(window, hit).from_device(x, y))
            pixels = pairings.pixels(window, hit)
        elif pairings.of(window).toolkit == FIREFOX:
            point = pairings.page_pixels(window).from_device(x, y)
            hit = self.elements.child_at(top, *point) or top  # It gives the innermost.
            if self.elements.kind(hit) is Kind.PAGE:  # It knows a new page's places before it can look for a point.
                hit = walking.refine(self.elements, hit, *pairings.pixels(window).from_device(x, y))
            pixels = pairings.pixels(window)
        else:
            pixels = pairings.pixels(window)
            point = pixels.from_device(x, y)
            popover = walking.popover_at(self.elements, top, *point) if pairings.of(window).toolkit == GTK_3 else None
            hit = walking.descend(self.elements, popover or top, *point)
            if (inner := pairings.inner_pixels(window, hit)) and inner[1] != pixels:
                pane, pixels = inner
                hit = walking.descend(self.elements, pane, *pixels.from_device(x, y))
        (box,), point = self.elements.extents([hit]), pixels.from_device(x, y)
        if box and self.elements.kind(hit) is Kind.CELL and not self.elements.holder(hit, Kind.PAGE):
            # A tree's arrow lies left of its cell, and GTK does not look for a point among a cell's parts.
            parts = nodes.nodes_of(self.elements, self.elements.children(hit))
            hit = next(
                (each.ref for each in parts if each.place and each.place.holds(*point) and each.kind is Kind.CHECK_BOX),
                hit,
            )
            box = box._replace(x=min(box.x, point[0]), width=box.width + box.x - min(box.x, point[0]))
        if box and not _grown(box).holds(*point):
            raise Unanswered  # A stale or mistaken answer.
        return hit


def _as_dialog(window: Window, ancestors: Ancestors) -> Ancestors:
    if window.is_transient and ancestors and ancestors[0].kind is Kind.WINDOW and ancestors[0].name:
        return (replace(ancestors[0], kind=Kind.DIALOG), *ancestors[1:])
    return ancestors


def _grown(box: Rect) -> Rect:
    return Rect(box.x - _SLACK, box.y - _SLACK, box.width + 2 * _SLACK, box.height + 2 * _SLACK)
