"""Finds an action's control on screen. A place counts only if a click there would be that very action."""

import contextlib
from collections.abc import Collection, Iterator, Sequence
from dataclasses import replace

from assistant.capture.actions import ANY_NAME, COLLAPSED, EXPANDED, OFF, ON, Action, Role
from assistant.capture.backend import Control, Kind, Screen, Unanswered, Window
from assistant.capture.clues import Clues, Layer
from assistant.capture.events import Location, Policy, Rect, Sight
from assistant.capture.locating import matching
from assistant.capture.locating.places import Places
from assistant.capture.naming import applications, controls, labels
from assistant.capture.observe import privacy
from assistant.capture.observe.echoes import Echoes
from assistant.capture.observe.filtered_screen import FilteredScreen, Target
from assistant.capture.observe.privacy import EVERY_SITE, Consent, PrivateWindows

_NO_CLUES = Clues()
_ENTRY_KINDS = (Kind.MENU_ITEM, Kind.ROW, Kind.CELL)
_LARGEST_AREA = 0.6
"""A ring round more than this share of a window marks no list, but a page."""
_REMEMBERED = 256


class Locator:
    def __init__(
        self,
        screen: Screen,
        private_windows: PrivateWindows | None = None,
        echoes: Echoes | None = None,
        own_processes: Collection[int] = (),
    ) -> None:
        self._screen = screen
        self._own_processes = own_processes
        self._private_windows = private_windows
        self._echoes = echoes
        self._found: dict[tuple[Action, Clues | None], Target] = {}

    def forget(self) -> None:
        """After input, a twin may have come or gone."""
        self._found = {}

    def locate(self, action: Action, clues: Clues | None = None) -> Location:
        if not matching.KINDS[action.role] or (action.role is Role.DOCUMENT and privacy.is_site(action.app)):
            return Location()
        location = self._locate(replace(action, onto=None), clues)
        if action.onto and location.place:
            return replace(location, drop=self.locate(action.onto, clues and (clues.onto or _NO_CLUES)).place)
        return location

    def _locate(self, action: Action, clues: Clues | None) -> Location:
        wholes, is_answered = [], True
        for window in self._screen.windows():
            filtered = self._filter(window, action)
            try:
                if not ((whole := filtered.enter(window)) and self._shows_owner(whole, action)):
                    continue
                wholes.append(whole)
                if _may_hold(window, action, clues) and (found := self._in_window(filtered, whole, action, clues)):
                    if any(each.window.is_modal and each.window.main == window.main for each in wholes[:-1]):
                        return Location(Sight.COVERED, value=found.value, is_satisfied=found.is_satisfied)
                    return replace(found, surround=found.surround or window.place) if window.is_transient else found
            except Unanswered:
                is_answered = False
        if not (is_answered and wholes):
            return Location(Sight.ELSEWHERE if is_answered else Sight.UNKNOWN)
        with contextlib.suppress(Unanswered):
            return Location(Sight.CLOSED if self._is_closed(wholes, action, clues) else Sight.MISSING)
        return Location()

    def _filter(self, window: Window, action: Action) -> FilteredScreen:
        """Nothing is recorded here, so the action's own application needs no consent; private windows stay closed."""
        is_browser = privacy.is_site(action.app) and applications.is_browser(window.program)
        policy = Policy((window.program if is_browser else action.app,), (EVERY_SITE,))
        return FilteredScreen(self._screen, Consent(policy, self._own_processes, self._private_windows, self._echoes))

    def _shows_owner(self, whole: Target, action: Action) -> bool:
        if applications.is_named_by(whole.app, action.app):
            return True
        page = self._screen.page(whole.window)
        return page is not None and privacy.site_of(page[-1].address) == action.app

    def _in_window(
        self, filtered: FilteredScreen, whole: Target, action: Action, clues: Clues | None
    ) -> Location | None:
        places = Places(filtered)
        if action.name == ANY_NAME and not (action.role is Role.OPTION and action.value):
            return self._any_of(filtered, whole, action, clues or _NO_CLUES)
        wanted = matching.sought(action)
        if wanted.value == ANY_NAME:
            return places.around(matching.controls_for(filtered, whole, wanted, clues, scrolled=False))
        left = self._remembered(filtered, whole, wanted, clues) or self._search(filtered, whole, wanted, clues)
        if len(left) > 1:
            # The same control in each row, where the row is the record at hand: those are ringed together.
            rows = {matching.read(self._screen, each, "row") for each in left[:3]}
            is_per_row = clues and not clues.row and len(rows - {""}) == len(left[:3])
            return (places.around(left) if is_per_row else None) or Location(Sight.AMBIGUOUS)
        if not left:
            return None
        if len(self._found) >= _REMEMBERED:
            self.forget()
        target = self._found[wanted, clues] = left[0]
        if action.role is Role.CHOICE and action.value and (entry := self._entry(filtered, target, action)):
            return entry
        location = places.of_control(target, lambda hit: matching.means(hit, wanted, clues is None))
        if location and location.place and (dialog := target.down_to(Kind.DIALOG)) and not whole.window.is_transient:
            location = replace(location, surround=self._screen.place(whole.window, dialog.ancestors))
        if location and location.place and action.role is Role.CHOICE:
            location = replace(location, place=places.beside_field(target, location.place))
        if location and (row := location.place) and clues and clues.offset:
            x = min(row.x + row.height * clues.offset // 100, row.x + row.width)
            location = replace(location, place=Rect(x - row.height // 2, row.y, row.height, row.height))
        return location and _with_state(location, target.ancestors[-1], action)

    def _remembered(self, filtered: FilteredScreen, whole: Target, action: Action, clues: Clues | None) -> list[Target]:
        known = self._found.pop((action, clues), None)
        if known and known.window == whole.window and action.role is not Role.CELL:
            with contextlib.suppress(Unanswered):
                now = filtered.narrow(whole, self._screen.ancestors(whole.window, known.ancestors[-1].handle))
                if now and matching.means(now, action, clues is None) and self._screen.place(now.window, now.ancestors):
                    return [now]
        return []

    def _search(self, filtered: FilteredScreen, whole: Target, action: Action, clues: Clues | None) -> list[Target]:
        """In a page, what shows is far less to search, and is enough for a control that had no twin."""
        is_page = privacy.is_site(action.app)
        for scrolled in (False, True) if is_page and (clues is None or clues.twins <= 1) else (True,):
            twins = matching.controls_for(filtered, whole, action, clues, scrolled)
            if left := matching.choose_control(self._screen, twins, clues or _NO_CLUES):
                return left
        return []

    def _any_of(self, filtered: FilteredScreen, whole: Target, action: Action, clues: Clues) -> Location | None:
        """The list that holds such controls or, where there is none, the part of the page that they take up."""
        places, window = Places(filtered), whole.window
        if window.is_popup:
            return places.around(matching.controls_for(filtered, whole, action.control, clues, scrolled=False))
        if lists := matching.lists_for(filtered, whole, action):
            left = matching.choose_list(self._screen, lists, clues)
            return Location(Sight.AMBIGUOUS) if len(left) > 1 else places.of_area(left[0]) if left else None
        if action.role is Role.CELL or clues.holder_twins:
            return None
        members = matching.controls_for(filtered, whole, action.control, clues, scrolled=False)
        if clues.caption:
            members = [each for each in members if matching.read(self._screen, each, "caption") == clues.caption]
        location = places.around(members)
        is_page = (
            location and location.place and window.place and _area(location.place) > _LARGEST_AREA * _area(window.place)
        )
        return Location(Sight.AMBIGUOUS) if is_page else location

    def _entry(self, filtered: FilteredScreen, choice: Target, action: Action) -> Location | None:
        """In the drop-down's open list; None while that is closed."""
        popups = [each for each in self._screen.popups() if each.main == choice.window.main]
        if not popups and not self._screen.node(choice.handle).is_open:
            return None
        if action.value == ANY_NAME:
            return Location(Sight.SHOWING, popups[0].place) if popups else None
        places, value = Places(filtered), labels.tidy(choice.ancestors[-1].entry)
        for window in popups or [choice.window]:
            entries = list(self._entries(filtered, replace(choice, window=window), action.value))
            if len(entries) > 1:
                return Location(Sight.AMBIGUOUS, value=value)
            if entries and (found := places.of_control(entries[0], lambda hit: _entry_name(hit) == action.value)):
                return replace(found, value=value, surround=window.place if popups else None)
        return Location(Sight.COVERED if popups else Sight.MISSING, value=value)

    def _entries(self, filtered: FilteredScreen, choice: Target, name: str) -> Iterator[Target]:
        seen = set()
        for ancestors in self._screen.search(choice.window, _ENTRY_KINDS, lambda own: labels.tidy(own) == name, True):
            entry = filtered.narrow(choice, ancestors)
            if entry is None or any(node.handle in seen for node in ancestors):
                continue
            seen.add(ancestors[-1].handle)
            if own := entry.down_to(Kind.CHOICE):
                if own.ancestors[-1].handle == choice.ancestors[-1].handle:
                    yield entry
            elif choice.window.is_popup or (
                ancestors[-1].kind is not Kind.CELL and _hangs_from(self._screen, entry, choice)
            ):
                yield entry

    def _is_closed(self, wholes: Sequence[Target], action: Action, clues: Clues | None) -> bool:
        """Whether the menu or dialog that the control belongs to is not open."""
        layer = clues.layer if clues else ""
        if layer == Layer.MENU or action.role is Role.MENU_ITEM or (action.role is Role.MENU and action.path):
            return True
        # Without clues, a lone name in the path of a row or link is that of its list.
        is_listed = action.role in (Role.ROW, Role.CELL, Role.TAB, Role.LINK) or privacy.is_site(action.app)
        if layer == Layer.MAIN or not (layer or action.path[is_listed:]):
            return False
        for whole in wholes:
            if whole.window.is_popup or (layer == Layer.DIALOG and not whole.window.is_transient):
                continue
            dialogs = []
            with contextlib.suppress(Unanswered):
                dialogs += (
                    [self._screen.control_at(whole.window, *whole.window.place.middle)] if whole.window.place else []
                )
            if layer == Layer.INLINE_DIALOG:
                dialogs += self._screen.search(whole.window, {Kind.DIALOG}, lambda _: True)
            elif whole.window.is_transient and not dialogs:
                return False
            if any(controls.dialog_of(each, whole.documents) == action.path[:1] for each in dialogs):
                return False
        return True


def _may_hold(window: Window, action: Action, clues: Clues | None) -> bool:
    """Saves searching a large main window for what can only be in a menu or dialog."""
    if clues and clues.layer:
        layer = Layer.MENU if window.is_popup else Layer.DIALOG if window.is_transient else Layer.MAIN
        return layer == (Layer.MAIN if clues.layer == Layer.INLINE_DIALOG else clues.layer)
    is_native = applications.is_named_by(action.app, window.program)
    is_in_menu = action.role is Role.MENU_ITEM or (action.role is Role.MENU and bool(action.path))
    return window.is_popup or not (is_native and is_in_menu)


def _with_state(location: Location, control: Control, action: Action) -> Location:
    if action.role is Role.CHOICE:
        value = labels.tidy(control.entry)
    elif action.value in (EXPANDED, COLLAPSED) and action.role is Role.ROW:
        value = EXPANDED if control.is_open else COLLAPSED
    elif action.role is Role.OPTION:
        value = (action.value or action.name) if control.is_on else ""
    else:
        value = "" if control.is_on is None else ON if control.is_on else OFF
    is_chosen = action.role in (Role.TAB, Role.OPTION) and bool(control.is_on) and not action.gesture
    return replace(location, value=value, is_satisfied=is_chosen or bool(action.value and value == action.value))


def _entry_name(hit: Target) -> str:
    return labels.tidy(hit.control[-1].name) if hit.control else ""


def _hangs_from(screen: Screen, entry: Target, choice: Target) -> bool:
    """Whether the entry's list lies right above, below or on the drop-down."""
    holder = entry.down_to(Kind.LIST, Kind.MENU)
    boxes = [screen.place(choice.window, each.ancestors) for each in (holder, choice) if each]
    if len(boxes) < 2 or not (boxes[0] and boxes[1]):
        return False
    both = Rect.around([boxes[0], boxes[1]])
    return both.width < boxes[0].width + boxes[1].width and both.height <= boxes[0].height + 2 * boxes[1].height


def _area(place: Rect) -> int:
    return place.width * place.height
