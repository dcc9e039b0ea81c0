"""Turns presses and releases into gestures.

A click is reported when the button goes down, so that the next hint does not wait. If it grows into a double-click or
a drag, that follows as an event that replaces it.
"""

import math
from dataclasses import replace

from assistant.capture.actions import Action, Gesture, Role
from assistant.capture.backend import Kind
from assistant.capture.events import Event, EventKind
from assistant.capture.naming import controls
from assistant.capture.observe.filtered_screen import Observed, Target
from assistant.capture.observe.pointer import Pointer, is_near
from assistant.capture.signals import Button, Modifier, Pressed, Released

_DOUBLE_CLICK_SECONDS = 0.4
_SHORTEST_DRAG = 12
_OPENED_BY_DOUBLE_CLICK = (Role.ROW, Role.CELL, Role.LIST, Role.UNKNOWN)
_SELECTED_BY_DOUBLE_CLICK = (Role.FIELD, Role.DOCUMENT)
_DRAGGED = (*_OPENED_BY_DOUBLE_CLICK, Role.TAB, Role.LINK, Role.BUTTON, Role.SLIDER)
_DRAGGED_WITHIN_ITSELF = (Role.LIST, Role.UNKNOWN, Role.SLIDER)
_BY_BUTTON = {Button.RIGHT: Gesture.RIGHT_CLICK, Button.MIDDLE: Gesture.MIDDLE_CLICK}
_BY_MODIFIER = {
    Modifier.CTRL | Modifier.COMMAND: Gesture.CTRL_CLICK,
    Modifier.SHIFT: Gesture.SHIFT_CLICK,
    Modifier.ALT: Gesture.ALT_CLICK,
}


def clicked(target: Target, time: float, point: tuple[int, int] | None = None) -> Observed:
    """A plain click, or the key that does the same."""
    if target.down_to(Kind.SCROLL_BAR):
        return Observed(Event(time, EventKind.SCROLL, target.scroll), target)
    if action := target.valued_click:
        return Observed(Event(time, EventKind.CLICK, action, point=point), target)
    # A dialog's title is content unless it is known not to be, and nothing else is known here.
    dialog = () if target.is_browsers_own else controls.dialog_of(target.ancestors, target.documents)
    unknown = Action(target.owner, Role.UNKNOWN, path=dialog, is_content=bool(dialog))
    return Observed(Event(time, EventKind.UNKNOWN, unknown, point=point), target)


class Gestures:
    def __init__(self, pointer: Pointer) -> None:
        self._pointer = pointer
        self._press: Pressed | None = None
        self._first: Observed | None = None
        """What the last press was taken for, while it may yet become more."""

    def press(self, press: Pressed) -> Observed | None:
        earlier, first, self._press, self._first = self._press, self._first, press, None
        if earlier and first and _is_double(earlier, press):
            role = first.event.action.role
            if role in _OPENED_BY_DOUBLE_CLICK:
                self._pointer.note_other_input()
                return _grown(first, press.time, Gesture.DOUBLE_CLICK)
            if role in _SELECTED_BY_DOUBLE_CLICK:
                self._first = first
                return None
        target = self._pointer.resolve(press)
        if target is None:
            return None
        self._first = clicked(target, press.time, (press.x, press.y))
        event, held = self._first.event, (each for keys, each in _BY_MODIFIER.items() if keys & press.modifiers)
        gesture = _BY_BUTTON.get(press.button) or (None if event.action.value else next(held, None))
        if gesture and event.kind is not EventKind.SCROLL:
            action = replace(target.click or event.action, gesture=gesture)
            self._first = Observed(replace(event, action=action), target)
        is_row = event.action.role in (Role.ROW, Role.LIST) and not target.window.is_popup
        self._pointer.carried_from = target.window if is_row and press.button is Button.LEFT else None
        return self._first

    def release(self, release: Released) -> Observed | None:
        press, first = self._press, self._first
        is_carried, self._pointer.carried_from = self._pointer.carried_from is not None, None
        if press is None or is_near(press, release):
            return None
        self._press = self._first = None
        if self._pointer.is_on_menu(release) and not is_carried:
            # A menu item may be chosen by pressing on its menu, dragging and letting go.
            target = self._pointer.resolve(release)
            action = target.click if target and not (first and first.target.handle == target.handle) else None
            is_item = action is not None and action.role in (Role.MENU_ITEM, Role.ROW)
            return clicked(target, release.time, (release.x, release.y)) if target and is_item else None
        is_far = math.dist(press[1:3], release[1:3]) >= _SHORTEST_DRAG
        if not (first and is_far and press.button is Button.LEFT and first.event.action.role in _DRAGGED):
            return None
        drop = self._pointer.look_again(release, first.target.window)
        is_same = drop is not None and drop.handle == first.target.handle
        return (
            None if is_same and first.event.action.role not in _DRAGGED_WITHIN_ITSELF else _drag(first, release, drop)
        )


def _is_double(first: Pressed, second: Pressed) -> bool:
    is_soon = 0 <= second.time - first.time < _DOUBLE_CLICK_SECONDS
    return is_soon and is_near(first, second) and first.button is second.button is Button.LEFT


def _grown(first: Observed, time: float, gesture: Gesture) -> Observed:
    action = replace(first.event.action.control, gesture=gesture)
    return Observed(replace(first.event, time=time, action=action, replaces_last=True), first.target)


def _drag(first: Observed, release: Released, drop: Target | None) -> Observed:
    """Between two lists of a dialog, a drag ends on the list. Elsewhere it ends on the row, such as a folder."""
    event = _grown(first, release.time, Gesture.DRAG).event
    onto = drop.click if drop else None
    if drop is None or onto is None:
        return Observed(event, first.target)

    def ending_on(end: Action) -> Action:
        return replace(event.action, onto=end, is_content=event.action.is_content or end.is_content)

    holder, source = drop.down_to(Kind.LIST), first.target.down_to(Kind.LIST)
    any_row = holder.any_member(Role.ROW) if holder and onto.role in (Role.ROW, Role.LIST) else None
    if holder is None or any_row is None:
        return Observed(replace(event, action=ending_on(onto)), first.target, drop)
    is_other_list = source is None or source.ancestors[-1].handle != holder.ancestors[-1].handle
    if onto.role is Role.LIST or (is_other_list and drop.down_to(Kind.DIALOG)):
        return Observed(replace(event, action=ending_on(any_row)), first.target, holder)
    return Observed(replace(event, action=ending_on(onto), aliases=(ending_on(any_row),)), first.target, drop)
