"""Checks what a click or key brought about, where only its control's later state can tell."""

import contextlib
from collections.abc import Hashable
from dataclasses import replace

from assistant.capture.actions import COLLAPSED, EXPANDED, OFF, ON, Gesture, Role
from assistant.capture.backend import Control, Kind, Unanswered
from assistant.capture.events import Event, EventKind
from assistant.capture.naming import controls
from assistant.capture.observe.filtered_screen import FilteredScreen, Observed, Target
from assistant.capture.observe.gestures import clicked

_LAG_SECONDS = 1.2
"""The longest that an application takes to show a new state. A browser gathers its changes first."""
_SHORTEST_LAG = 0.5
_TOGGLES = (Kind.CHECK_BOX, Kind.OPTION)
_LABEL_REACH = 80
"""Pixels above or below a check box within which its label lies."""


class Outcomes:
    def __init__(self, filtered: FilteredScreen) -> None:
        self._filtered = filtered
        self._screen = filtered.screen
        self._input_time = 0.0
        self._toggle: Observed | None = None
        self._row: Observed | None = None
        self._near_toggles: tuple[Observed, dict[Hashable, bool | None]] | None = None
        self._choice: Target | None = None
        self._entry = ""
        self._is_choice_open = False
        self._is_entry_provisional = False
        """The last event was an entry that the keys passed over, or a click on an entry that had no name."""

    def is_pending(self, now: float) -> bool:
        return (
            bool(self._toggle or self._row or self._near_toggles or self._choice)
            and now - self._input_time < _LAG_SECONDS
        )

    def is_choosing(self, target: Target) -> bool:
        """Whether this is a drop-down whose list is open."""
        return self._choice is not None and self._choice.handle == target.handle and self._is_choice_open

    def holds_back(self, observed: Observed) -> bool:
        """A click on a blank part of a page waits, since it may prove to have been on a label or a control."""
        is_watched = self._near_toggles is not None and self._near_toggles[0] is observed
        return is_watched and observed.event.action.role is Role.DOCUMENT

    def note_input(self, time: float) -> None:
        self._input_time = time

    def note_key(self, focus: Target | None) -> None:
        """Keys may change a closed drop-down."""
        is_new = focus is not None and (self._choice is None or self._choice.handle != focus.handle)
        if focus and is_new and focus.control and focus.control[-1].kind is Kind.CHOICE:
            self._watch_choice(focus)

    def as_entry(self, observed: Observed) -> Observed:
        """A row of the list that a drop-down has just opened, also where the tree keeps the two apart."""
        event, target = observed.event, observed.target
        is_row = event.action.role in (Role.ROW, Role.MENU_ITEM, Role.CHOICE) and event.action.gesture is Gesture.CLICK
        is_listed = target.window.is_popup or (self._is_choice_open and target.down_to(Kind.LIST, Kind.MENU))
        if not (self._choice and is_row and is_listed) or target.control[-1].kind in (Kind.MENU, Kind.CHOICE):
            return observed
        if (own := target.down_to(Kind.CHOICE)) and own.handle != self._choice.handle:
            return observed
        row = Control(Kind.ROW, target.control[-1].name, target.handle)
        entry = clicked(replace(self._choice, ancestors=(*self._choice.control, row)), event.time, event.point)
        return entry._replace(event=replace(entry.event, legacy=target.legacy.click))

    def follow(self, observed: Observed) -> Observed | None:
        """Begin to watch what this brings about. Returns what the one before it turned out to have done."""
        event, target = observed.event, observed.target
        if event.kind is EventKind.SCROLL:
            return None
        if self._choice and (target.window.is_popup or self._is_choice_open) and event.action.role is not Role.CHOICE:
            self._is_entry_provisional = event.kind is EventKind.UNKNOWN
            if event.kind is not EventKind.CLICK or event.action.role is Role.ROW:
                return None
        is_same = event.replaces_last or (event.action.role is Role.CHOICE and bool(event.action.value))
        self._toggle = None if target.window.is_popup else self._toggle  # It was a button that opens a menu.
        late = None if is_same else self.settle(event.time, lag=_SHORTEST_LAG)
        late = late or self._release_held()
        self._toggle = self._row = self._near_toggles = self._choice = None
        self._input_time = event.time
        if event.kind is EventKind.CLICK and event.action.gesture is Gesture.CLICK:
            with contextlib.suppress(Unanswered):
                self._watch(observed)
        return late

    def settle(self, now: float, lag: float = _LAG_SECONDS) -> Observed | None:
        """An event that the state of the watched control calls for."""
        is_late = now - self._input_time >= lag
        try:
            return (
                self._check_toggle(is_late)
                or self._check_near_toggles(is_late)
                or self._check_row(is_late)
                or self._check_choice()
            )
        except Unanswered:
            return self._release_held() if is_late else None

    def _release_held(self) -> Observed | None:
        if self._near_toggles is None or not self.holds_back(blank := self._near_toggles[0]):
            return None
        self._near_toggles = None
        return blank

    def _watch(self, observed: Observed) -> None:
        action, target, point = observed.event.action, observed.target, observed.event.point
        self._row = observed if action.role is Role.ROW and point and not target.window.is_popup else None
        if action.value in (ON, OFF) and action.role in (Role.CHECK_BOX, Role.BUTTON):
            self._toggle = observed
        elif action.role is Role.CHOICE and not action.value:
            self._watch_choice(target)
        elif point and target.page and action.role in (Role.DOCUMENT, Role.ROW):
            # Chromium leaves the label of a check box out of its tree, so a click there seems to hit nothing.
            toggles = self._screen.node(target.ancestors[-1].handle).find(_TOGGLES)
            near = [each for each in toggles if each.place and abs(each.place.middle[1] - point[1]) <= _LABEL_REACH]
            if near or action.role is Role.DOCUMENT:
                self._near_toggles = (observed, {each.handle: each.is_on for each in near})

    def _watch_choice(self, choice: Target) -> None:
        self._choice, self._entry = choice, choice.control[-1].entry
        self._is_choice_open = self._is_entry_provisional = False

    def _check_toggle(self, is_late: bool) -> Observed | None:
        """A click is taken to reverse the state. It may not have, or the state may have been read after it."""
        if self._toggle is None:
            return None
        event, target, _ = self._toggle
        is_on = self._screen.node(target.handle).is_on
        is_as_reported = is_on is None or is_on == (event.action.value == ON)
        if is_as_reported or is_late:
            self._toggle = None
        if is_as_reported or not is_late or self._screen.place(target.window, target.control) is None:
            return None
        action = replace(event.action, value=ON if is_on else OFF)
        return Observed(replace(event, action=action, replaces_last=True), target)

    def _check_near_toggles(self, is_late: bool) -> Observed | None:
        if self._near_toggles is None:
            return None
        (event, blank, _), before = self._near_toggles
        if event.action.role is Role.DOCUMENT and (found := self._focused_at(event, blank)):
            self._near_toggles = None
            return found
        now = {handle: self._screen.node(handle) for handle in before}
        changed = [node for handle, node in now.items() if node.is_on != before[handle]]
        changed = [node for node in changed if node.is_on or node.kind is Kind.CHECK_BOX]
        if is_late and not changed and event.action.role is Role.DOCUMENT and (focus := self._filtered.focus()):
            # The states may have been read too late. A label gives its box the focus, and a blank spot takes it away.
            changed = [node for handle, node in now.items() if handle == focus.handle]
        self._near_toggles = None if changed or is_late else self._near_toggles
        is_held = event.action.role is Role.DOCUMENT
        if len(changed) != 1:
            return Observed(event, blank) if is_held and self._near_toggles is None else None
        target = self._filtered.narrow(blank, self._screen.ancestors(blank.window, changed[0].handle))
        if target is None:
            return None
        as_it_was = replace(target.ancestors[-1], is_on=not changed[0].is_on)
        found = clicked(replace(target, ancestors=(*target.ancestors[:-1], as_it_was)), event.time, event.point)
        return found._replace(event=replace(found.event, replaces_last=not is_held, legacy=blank.legacy.click))

    def _focused_at(self, click: Event, blank: Target) -> Observed | None:
        """Just after scrolling, a browser may give the old places. A control there that now has the focus was hit."""
        hit = self._filtered.at(blank.window, *click.point) if click.point else None
        focus = self._filtered.focus() if hit and hit.page == blank.page and not hit.is_bare_page else None
        if not (hit and focus and focus.ancestors[-1:]) or focus.ancestors[-1].kind in (Kind.PAGE, Kind.DIALOG):
            return None
        if hit.control[-1].kind is Kind.CHECK_BOX or focus.ancestors[-1].handle not in (
            each.handle for each in hit.ancestors
        ):
            return None
        return clicked(hit, click.time, click.point)

    def _check_row(self, is_late: bool) -> Observed | None:
        """A click on a row may have been on its arrow or its box, which the tree does not tell from the rest."""
        if self._row is None:
            return None
        (event, target, _), self._row = self._row, None
        before, now = target.control[-1], self._screen.node(target.handle)
        if now.is_open != before.is_open:
            value = EXPANDED if now.is_open else COLLAPSED
        elif None not in (now.is_on, before.is_on) and now.is_on != before.is_on:
            value = ON if now.is_on else OFF
        else:
            self._row = None if is_late else Observed(event, target)
            return None
        is_same_row = now.name == "" or now.name in (before.name, before.legacy_name)
        action = replace(event.action, value=value)
        return (
            Observed(replace(event, action=action, replaces_last=True), target) if is_same_row and now.place else None
        )

    def _check_choice(self) -> Observed | None:
        if (choice := self._choice) is None:
            return None
        node = self._screen.node(choice.handle)
        self._is_choice_open = node.is_open or any(each.main == choice.window.main for each in self._screen.popups())
        if self._is_choice_open or not node.entry or node.entry == self._entry:
            return None
        self._entry = node.entry
        action = choice.guarded(controls.entry_action(choice.owner, choice.control, node.entry, choice.documents))
        replaces_last, self._is_entry_provisional = self._is_entry_provisional, True
        return (
            Observed(Event(self._input_time, EventKind.CLICK, action, replaces_last=replaces_last), choice)
            if action
            else None
        )
