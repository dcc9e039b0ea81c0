"""Follows the focus and turns keys into actions. In a password field or an unknown focus, keys leave nothing.

No character outlives the decision between typing and a shortcut, unless it names a shortcut.
"""

import contextlib
import unicodedata
from collections.abc import Hashable
from dataclasses import replace
from enum import Enum, auto

from assistant.capture.actions import Action, Gesture, Role
from assistant.capture.backend import Kind, Unanswered
from assistant.capture.events import Event, EventKind
from assistant.capture.observe import privacy
from assistant.capture.observe.filtered_screen import FilteredScreen, Observed, Target
from assistant.capture.observe.gestures import clicked
from assistant.capture.observe.pointer import Pointer
from assistant.capture.process.inbox import LEAVING_KEYS, Inbox
from assistant.capture.signals import Changed, Key, Modifier, Pressed

_MOVING_KEYS = frozenset({"Left", "Right", "Up", "Down", "Home", "End", "PageUp", "PageDown", "Tab"})
_ERASING_KEYS = frozenset({"Backspace", "Delete"})
_FUNCTION_KEYS = frozenset(f"F{number}" for number in range(1, 25))
NAMED_KEYS = _MOVING_KEYS | _ERASING_KEYS | _FUNCTION_KEYS | {"Enter", "Space", "Escape", "Insert", "Menu"}

_US_ROWS = {0x02: "1234567890-=", 0x10: "qwertyuiop[]", 0x1E: "asdfghjkl;'`", 0x2B: "\\zxcvbnm,./"}
US_LAYOUT = {first + index: key for first, row in _US_ROWS.items() for index, key in enumerate(row)}
"""The characters of a US keyboard, by a PC's scan codes."""

_COMMANDING = Modifier.CTRL | Modifier.ALT | Modifier.COMMAND
_OUTSIDE_MENUS = Modifier.CTRL | Modifier.COMMAND
_NAMES = {Modifier.CTRL: "Ctrl", Modifier.COMMAND: "Cmd", Modifier.ALT: "Alt", Modifier.SHIFT: "Shift"}
_TAB_SWITCHES = frozenset({"Ctrl+Tab", "Ctrl+Shift+Tab", "Ctrl+PageUp", "Ctrl+PageDown"})
_BROWSING = frozenset({"Alt+Left", "Alt+Right", "Alt+Up", "Alt+Down", "Alt+Home"})


class Meaning(Enum):
    TEXT = auto()
    SHORTCUT = auto()
    MOVEMENT = auto()
    """Of the caret, the selection or the focus, or a command to the desktop: no action."""


def meaning_of(key: Key, in_text: bool, in_lines: bool) -> Meaning:
    """`in_text`: the focus takes typing; `in_lines`: Enter starts a new line there."""
    if Modifier.SUPER in key.modifiers:
        return Meaning.MOVEMENT
    if key.symbol in _MOVING_KEYS:
        return Meaning.SHORTCUT if shortcut_name(key) in _TAB_SWITCHES | _BROWSING else Meaning.MOVEMENT
    if key.symbol in _ERASING_KEYS and in_text:
        return Meaning.TEXT
    is_character = key.symbol == "Space" or key.symbol not in NAMED_KEYS
    if is_character and (Modifier.ALT_GR in key.modifiers or not key.symbol):
        return Meaning.TEXT
    if key.modifiers & _COMMANDING:
        return Meaning.SHORTCUT
    return Meaning.TEXT if is_character or (key.symbol == "Enter" and in_lines) else Meaning.SHORTCUT


def shortcut_name(key: Key) -> str:
    """Such as "Ctrl+Shift+S", also when the layout is Russian or Greek."""
    symbol = key.symbol
    if len(symbol) == 1:
        is_latin = symbol.isascii() or unicodedata.name(symbol, "").startswith("LATIN")
        symbol = symbol if is_latin else key.latin or symbol
        symbol = symbol.upper() if len(symbol.upper()) == 1 else symbol
    return "+".join([*(name for modifier, name in _NAMES.items() if modifier in key.modifiers), symbol])


def presses_control(key: Key) -> bool:
    return key.symbol in ("Enter", "Space") and not key.modifiers


def may_move_focus(key: Key) -> bool:
    return key.symbol in ("Tab", "Enter", "Escape") or key.symbol in _FUNCTION_KEYS or bool(key.modifiers & _COMMANDING)


_FOCUS_LAG = 0.5
"""Seconds that a browser may take to tell that Tab moved the focus."""
_TEXT_KINDS = (Kind.FIELD, Kind.TEXT_AREA, Kind.PASSWORD)
_MENU_KINDS = (Kind.MENU, Kind.MENU_ITEM)
_PRESSED_BY_ENTER = (*_MENU_KINDS, Kind.BUTTON, Kind.LINK)
_PRESSED_BY_SPACE = (*_MENU_KINDS, Kind.BUTTON, Kind.CHECK_BOX, Kind.OPTION)
_EDITING = frozenset(f"{modifier}+{key}" for modifier in ("Ctrl", "Cmd") for key in "ACVXZ")
_JUMPS = ("Ctrl+Home", "Ctrl+End")
_LINE_KEYS = ("Home", "End", "Tab", "Shift+Tab")
"""In an editor or a document these are steps, unless they come in the course of typing. The jumps always are."""
_CHOSEN_BY_ARROWS = (Role.ROW, Role.TAB, Role.OPTION)


class Keyboard:
    def __init__(self, filtered: FilteredScreen, inbox: Inbox, pointer: Pointer) -> None:
        self.focus: Target | None = None
        self._filtered = filtered
        self._inbox = inbox
        self._pointer = pointer
        self._is_known = False
        self._may_have_moved = False
        self._is_typing = False
        self._clicked_field: Target | None = None
        self._leaving: tuple[Hashable, float] | None = None
        self._undecided: Key | None = None
        self._arrow: tuple[Key, Hashable] | None = None
        """An arrow key whose effect has not been seen yet, and the control that it left."""
        self._is_choice_by_arrows = False
        """The last event was a row, tab or option that the arrows reached, and may yet pass over."""
        self._submit: tuple[Hashable, Target | None] = (None, None)

    def forget_focus(self) -> None:
        self._is_known = False

    def note_highlight(self) -> None:
        """A caret's field keeps the focus, whatever is lit in a list of suggestions."""
        if not (self.focus and self.focus.typing):
            self._is_known = False

    def note_click(self, target: Target | None) -> None:
        """A click in a field gives it the focus, sooner than the application says so."""
        self._leaving = self._undecided = self._arrow = None
        self._is_known = bool(target and target.ancestors and target.ancestors[-1].kind in _TEXT_KINDS)
        self._may_have_moved = self._is_choice_by_arrows = self._is_typing = False
        self.focus = target if target and self._is_known and not privacy.holds_secret(target.ancestors) else None
        self._clicked_field = self.focus

    def settle(self, now: float) -> Observed | None:
        """Find the focus ahead of the next key, and name what was done before the focus was known."""
        if not self._is_known or self._may_have_moved:
            self._find_focus(now)
        if not self._is_known:
            return None
        key, self._undecided = self._undecided, None
        observed = self._observed(key) if key else self._reached(now)
        with contextlib.suppress(Unanswered):
            self._find_submit()
        return observed

    def press(self, key: Key) -> Observed | None:
        was_in_menu, earlier = self._is_in_menu(), self.focus
        moves_focus = may_move_focus(key) or (was_in_menu and key.symbol not in _MOVING_KEYS)
        if moves_focus:
            self._undecided = None
            self._clicked_field = self._clicked_field if shortcut_name(key) in _EDITING else None
        if not self._is_known or (self._may_have_moved and not moves_focus):
            self._find_focus(key.time)
            # A menu takes no key with Ctrl or Cmd, so that is a shortcut whenever the menu closed.
            has_closed_menu = was_in_menu and not (self._is_in_menu() or key.modifiers & _OUTSIDE_MENUS)
            if (key.symbol == "Enter" and self._inbox.holds(Changed)) or has_closed_menu:
                self._is_known = False  # This very key has moved the focus, perhaps out of a password field.
        observed = self._observed(key) if self._is_known else None
        if earlier and was_in_menu and self._arrow and key.symbol == "Enter" and not self._is_known:
            observed = clicked(replace(earlier, ancestors=()), key.time)  # The menu closed before its item was seen.
        if not self._is_known and not moves_focus:
            self._undecided = self._undecided or key
        is_arrow = key.symbol in _MOVING_KEYS and key.symbol != "Tab" and not key.modifiers
        self._is_choice_by_arrows &= is_arrow
        self._arrow = (key, self._handle()) if is_arrow and self.focus and not self.focus.typing else None
        if key.symbol == "Tab" and self._is_known and not self._is_in_lines():
            self._leaving = (self._handle(), key.time)
            self._is_known = False
        elif self._arrow or (observed and observed.event.kind is EventKind.CLICK):
            self._is_known = False  # Another item is lit now, or a box has another state.
        self._may_have_moved |= moves_focus and not (observed and observed.event.kind is EventKind.TYPING)
        return observed

    def _find_focus(self, now: float) -> None:
        self._is_known = self._may_have_moved = False
        self.focus = self._filtered.focus(self._clicked_field)
        if self._leaving and self._leaving[0] == self._handle() and 0 <= now - self._leaving[1] < _FOCUS_LAG:
            return
        self._leaving = None
        # After a later click or Tab, what was just seen need not be where this key went.
        self._is_known = not self._inbox.holds(Pressed, *LEAVING_KEYS)

    def _observed(self, key: Key) -> Observed | None:
        focus = self.focus
        if focus is None:
            return None
        kind = focus.control[-1].kind if focus.control else None
        is_entry = kind is Kind.ROW and focus.down_to(Kind.CHOICE) is not None
        is_pressed = is_entry or kind in (_PRESSED_BY_ENTER if key.symbol == "Enter" else _PRESSED_BY_SPACE)
        if presses_control(key) and is_pressed:
            return clicked(focus, key.time) if focus.click else None
        typing = focus.typing
        meaning = meaning_of(key, in_text=typing is not None, in_lines=self._is_in_lines())
        if typing and self._is_in_lines() and not focus.page:
            steps = _JUMPS if self._is_typing or kind is Kind.CELL else _JUMPS + _LINE_KEYS
            meaning = Meaning.SHORTCUT if shortcut_name(key) in steps else meaning
        self._is_typing = meaning is Meaning.TEXT or (self._is_typing and meaning is Meaning.MOVEMENT)
        match meaning:
            case Meaning.TEXT if typing:
                return Observed(Event(key.time, EventKind.TYPING, typing), focus)
            case Meaning.TEXT if self._is_in_menu():
                return self._by_mnemonic(key)
            case Meaning.SHORTCUT:
                shortcut = Action(focus.app, Role.SHORTCUT, shortcut_name(key))
                aliases = self._done_by_enter(focus) if shortcut.name == "Enter" else ()
                return Observed(Event(key.time, EventKind.SHORTCUT, shortcut, aliases=aliases), focus)
        return None

    def _by_mnemonic(self, key: Key) -> Observed | None:
        menu = self._pointer.last_transient
        items = [item for _, item in menu.controls if item.ancestors[-1].keys.mnemonic == key.symbol] if menu else []
        return clicked(items[0], key.time) if key.symbol and len(items) == 1 else None

    def _reached(self, now: float) -> Observed | None:
        """The row, tab or option that an arrow key has moved to."""
        if self._arrow is None or self.focus is None or self._arrow[1] == self._handle():
            return None
        (key, _), self._arrow = self._arrow, None
        action = self.focus.click
        if not action or action.role not in _CHOSEN_BY_ARROWS or self.focus.down_to(Kind.CHOICE):
            return None
        if now - key.time > 2 * _FOCUS_LAG or self.focus.control[-1].is_on is False:
            return None
        event = replace(clicked(self.focus, key.time).event, replaces_last=self._is_choice_by_arrows)
        self._is_choice_by_arrows = True
        return Observed(event, self.focus)

    def _done_by_enter(self, focus: Target) -> tuple[Action, ...]:
        """It opens a row, or else presses the default button of a form or dialog."""
        dialog, row = self._pointer.last_transient, focus.click
        if row and row.role is Role.ROW:
            return (replace(row, gesture=Gesture.DOUBLE_CLICK),)
        form = focus.down_to(Kind.AREA)
        button = self._submit[1] if form and form.ancestors[-1].handle == self._submit[0] else None
        button = button or (dialog.default if dialog and dialog.window == focus.window else None)
        return (button.click,) if button and button.click else ()

    def _find_submit(self) -> None:
        """Ahead of Enter, which leaves the page."""
        focus, screen = self.focus, self._filtered.screen
        form = focus.down_to(Kind.AREA) if focus and focus.page and focus.typing else None
        if form is None or (handle := form.ancestors[-1].handle) == self._submit[0]:
            return
        buttons = screen.node(handle).find({Kind.BUTTON})
        self._submit = (handle, None)
        for node in (each for each in buttons if each.is_default or len(buttons) == 1):
            button = self._filtered.narrow(form, screen.ancestors(form.window, node.handle))
            if button and (own := button.down_to(Kind.AREA)) and own.ancestors[-1].handle == handle:
                self._submit = (handle, button)

    def _is_in_menu(self) -> bool:
        return bool(self.focus and self.focus.ancestors and self.focus.ancestors[-1].kind in _MENU_KINDS)

    def _is_in_lines(self) -> bool:
        return bool(self.focus and any(node.kind in (Kind.TEXT_AREA, Kind.DOCUMENT) for node in self.focus.ancestors))

    def _handle(self) -> Hashable:
        return self.focus.ancestors[-1].handle if self.focus and self.focus.ancestors else None
