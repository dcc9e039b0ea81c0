"""Finds what opened a menu or drop-down list, since many are not within it in the tree.

That matters for privacy as well as for names: only the entry that opened it shows a menu to be a list of recent files.
"""

import itertools
import time
from dataclasses import replace

from assistant.capture.backend import Kind, Unanswered, Window
from assistant.capture.naming import applications
from assistant.capture.tree import walking
from assistant.capture.tree.element import Chain, Element, Tree, WindowSystem, meet

_OPENERS = (Kind.MENU_ITEM, Kind.CHOICE, Kind.PAGE)
_SHADOW = 24
"""The most by which a pop-up's edge misses that of its opener."""
_OPENED_FOR_A_BAR = 30
_REMEMBERED_SECONDS = 1.0


class Popups:
    def __init__(self, window_system: WindowSystem, tree: Tree) -> None:
        self._window_system = window_system
        self._tree = tree
        self._remembered: tuple[object, float, Chain] = (None, 0, ())

    def chain_to(self, popup: Window) -> Chain:
        """From the main window down to the pop-up's own top element."""
        key, until, chain = self._remembered
        if key != (popup, popup.place) or time.monotonic() > until:
            chain = self._find_chain(popup)
            self._remembered = ((popup, popup.place), time.monotonic() + _REMEMBERED_SECONDS, chain)
        return chain

    def _find_chain(self, popup: Window) -> Chain:
        top = self._tree.top(popup)
        chain = walking.ancestry(self._tree, top)
        if any(each.kind in _OPENERS for each in chain[:-1]):
            return chain
        opener = self._submenu_entry(popup, top) or self._choice(popup) or self._bar_entry(popup, top)
        if not opener and self._tree.pages_use_menus and applications.is_browser(popup.program):
            raise Unanswered  # It may belong to a site that was not chosen.
        return (*opener, replace(top, kind=Kind.MENU) if top.kind in (Kind.WINDOW, None) else top)

    def _submenu_entry(self, popup: Window, top: Element) -> Chain:
        behind = list(itertools.dropwhile(lambda window: window != popup, self._window_system.windows()))[1:]
        for earlier in (window for window in behind if window.is_popup and window.main == popup.main):
            entries = list(walking.walk(self._tree, earlier, self._find_chain(earlier), {Kind.MENU_ITEM}))
            if not entries:
                continue
            # Only a submenu that has not been pushed up by the screen's edge begins level with its entry.
            first = next(walking.walk(self._tree, popup, (top,), {Kind.MENU_ITEM}), (top,))[-1].place
            level = [each for each in entries if first and (at := each[-1].place) and at.holds(at.x, first.middle[1])]
            if entry := _told(entries, top) or (level[0] if level else ()):
                return entry
            raise Unanswered
        return ()

    def _choice(self, popup: Window) -> Chain:
        focus = self._tree.focused(popup)
        chain = walking.ancestry(self._tree, focus) if focus else ()
        for end, element in enumerate(chain, 1):
            if element.kind is Kind.CHOICE and meet(element.place, popup.place, _SHADOW):
                return chain[:end]
        return ()

    def _bar_entry(self, popup: Window, top: Element) -> Chain:
        active, place = self._window_system.active_window(), popup.place
        if active is None or active.main != popup.main or place is None:
            return ()
        start = (self._tree.top(active),)
        for bar in walking.walk(self._tree, active, start, {Kind.MENU_BAR}, most=_OPENED_FOR_A_BAR):
            entries = walking.walk(self._tree, active, bar, {Kind.MENU_ITEM})
            near = [each for each in entries if meet(each[-1].place, place, _SHADOW)]
            offsets = [abs(at.x - place.x) if (at := each[-1].place) else _SHADOW for each in near]
            if entry := _told(near, top):
                return entry
            if near and min(offsets) < _SHADOW:
                return near[offsets.index(min(offsets))]
        return ()


def _told(entries: list[Chain], menu: Element) -> Chain:
    """The entry that says that it is open, or whose name the menu bears."""
    return next((each for each in entries if each[-1].is_open or (menu.name and each[-1].name == menu.name)), ())
