"""Finds an action's control on screen. A place counts only if a click there would be that very action."""

import contextlib
import re
from collections.abc import Iterator
from dataclasses import replace

from assistant.capture.actions import ANY_NAME, Action, Role
from assistant.capture.backend import Ancestors, Control, Kind, Screen, Unanswered, Window
from assistant.capture.events import Policy, Rect
from assistant.capture.naming import applications, controls, labels
from assistant.capture.observe.filtered_screen import FilteredScreen, Target
from assistant.capture.observe.privacy import EVERY_SITE, Consent, PrivateWindows, is_site

_TEXT_KINDS = {Kind.FIELD, Kind.TEXT_AREA, Kind.DOCUMENT, Kind.CHOICE}
_KINDS = {role: {kind for kind in controls.ROLES if controls.ROLES[kind] is role} for role in Role} | {
    Role.MENU: {Kind.MENU, Kind.MENU_ITEM},
    Role.ROW: {Kind.ROW, Kind.CELL, Kind.MENU_ITEM},
    Role.CELL: {Kind.LIST},
    Role.DOCUMENT: {Kind.DOCUMENT, Kind.PAGE, Kind.TEXT_AREA},
    Role.TYPING: _TEXT_KINDS,
    Role.SCROLL: {Kind.DOCUMENT, Kind.PAGE, Kind.TEXT_AREA, Kind.LIST},
}
_MEMBERS = {role: kind for kind, role in reversed(controls.ROLES.items())} | {
    Role.CELL: Kind.CELL,
    Role.TYPING: Kind.FIELD,
}
_HOLDERS = controls.AREA_KINDS | {Kind.PAGE, Kind.TOOLBAR}
_CELL_NAME = re.compile(r"([A-Z]{1,3})([1-9]\d{0,6})")
_REMEMBERED = 256


class Locator:
    def __init__(self, screen: Screen, private_windows: PrivateWindows | None = None) -> None:
        self._screen = screen
        self._private_windows = private_windows
        self._found: dict[Action, Target] = {}

    def locate(self, action: Action) -> Rect | None:
        if not _KINDS[action.role]:
            return None
        # Nothing is recorded here, so the action's own application needs no consent; private windows stay closed.
        for window in self._screen.windows():
            is_browser = is_site(action.app) and applications.is_browser(window.program)
            policy = Policy((window.program if is_browser else action.app,), (EVERY_SITE,))
            filtered = FilteredScreen(self._screen, Consent(policy, private_windows=self._private_windows))
            with contextlib.suppress(Unanswered):
                if (whole := filtered.enter(window)) and (place := self._find(filtered, whole, action)):
                    return place
        return None

    def _find(self, filtered: FilteredScreen, whole: Target, action: Action) -> Rect | None:
        known = self._found.get(action)
        if known and known.window == whole.window:
            with contextlib.suppress(Unanswered):
                if place := self._showing_place(filtered, known, action):
                    return place
        for ancestors in self._candidates(whole.window, action):
            target = filtered.narrow(whole, ancestors)
            if target and _means(target, action) and (place := self._showing_place(filtered, target, action)):
                if len(self._found) >= _REMEMBERED:
                    self._found.clear()
                self._found[action] = target
                return place
        return None

    def _candidates(self, window: Window, action: Action) -> Iterator[Ancestors]:
        if not _may_hold(window, action):
            return
        if action.name == ANY_NAME:
            yield from self._screen.search(window, controls.MENU_KINDS if window.is_popup else _HOLDERS, lambda _: True)
        elif action.role is Role.CELL:
            if cell := _CELL_NAME.fullmatch(action.name):
                column = sum(26**power * (ord(letter) - 64) for power, letter in enumerate(reversed(cell[1])))
                for sheet in self._screen.search(window, _KINDS[Role.CELL], lambda _: True):
                    if any(node.kind is Kind.DOCUMENT for node in sheet):
                        yield self._screen.cell(sheet, int(cell[2]) - 1, column - 1)
        else:
            is_nameless = action.role in (Role.DOCUMENT, Role.SCROLL) or action.name == Role.DOCUMENT
            start = action.name.partition(labels.LEFT_OUT)[0]
            yield from self._screen.search(
                window, _KINDS[action.role], lambda name: is_nameless or start in labels.tidy(name)
            )

    def _showing_place(self, filtered: FilteredScreen, target: Target, action: Action) -> Rect | None:
        place = self._screen.place(target.window, target.ancestors)
        window = target.window
        if place and action.name == ANY_NAME and window.is_popup:
            place = window.place
        for holder in (node for node in target.ancestors[:-1] if node.kind is Kind.PAGE and not window.is_popup):
            place = _overlap(place, self._screen.place(window, target.ancestors[: target.ancestors.index(holder) + 1]))
        place = _overlap(place, window.place)
        if place is None:
            return None
        is_area = action.name == ANY_NAME or action.role in (Role.DOCUMENT, Role.SCROLL) or action.name == Role.DOCUMENT
        # A menu may cover the middle of a control, and a row's middle may be a link of its own.
        for share in (0.5, 0.1, 0.9):
            x, y = place.x + int(place.width * share), place.y + place.height // 2
            top = self._screen.window_at(x, y)
            # The hint's card makes way, but only once it is told that the control is beneath it.
            if top != window and not (top and top.is_popup and filtered.consent.is_own(top)):
                continue
            if is_area:
                return place
            if (hit := filtered.at(window, x, y)) and _means(hit, action):
                return place
        return None


def _may_hold(window: Window, action: Action) -> bool:
    """Saves searching a large main window for what can only be in a menu."""
    is_native = applications.is_named_by(action.app, window.program)
    is_in_menu = action.role is Role.MENU_ITEM or (action.role is Role.MENU and bool(action.path))
    return window.is_popup or not (is_native and is_in_menu)


def _means(target: Target, action: Action) -> bool:
    if action.name == ANY_NAME and action.role in _MEMBERS:
        ancestors = (
            target.ancestors if target.window.is_popup else (*target.ancestors, Control(_MEMBERS[action.role], "any"))
        )
        target = replace(target, ancestors=ancestors)
    elif action.role is Role.TYPING and target.ancestors and target.ancestors[-1].kind is Kind.CHOICE:
        target = replace(target, ancestors=(*target.ancestors, Control(Kind.FIELD)))
    found = (
        target.typing if action.role is Role.TYPING else target.scroll if action.role is Role.SCROLL else target.click
    )
    return found is not None and action in (found, found.family)


def _overlap(one: Rect | None, other: Rect | None) -> Rect | None:
    if one is None or other is None:
        return None
    left, top = max(one.x, other.x), max(one.y, other.y)
    right, bottom = min(one.x + one.width, other.x + other.width), min(one.y + one.height, other.y + other.height)
    return Rect(left, top, right - left, bottom - top) if right > left and bottom > top else None
