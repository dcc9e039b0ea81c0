"""Follows the focus and turns keys into actions. In a password field or an unknown focus, keys leave nothing.

No character outlives the decision between typing and a shortcut, unless it names a shortcut.
"""

import unicodedata
from collections.abc import Hashable
from enum import Enum, auto

from assistant.capture.actions import Action, Role
from assistant.capture.backend import Kind
from assistant.capture.events import Event, EventKind
from assistant.capture.naming import controls
from assistant.capture.observe import privacy
from assistant.capture.observe.filtered_screen import FilteredScreen, Target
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
_PRESSED_BY_ENTER = (Kind.MENU, Kind.MENU_ITEM, Kind.BUTTON, Kind.LINK)
_PRESSED_BY_SPACE = (Kind.MENU, Kind.MENU_ITEM, Kind.BUTTON, Kind.CHECK_BOX, Kind.OPTION)


class Keyboard:
    def __init__(self, filtered: FilteredScreen, inbox: Inbox) -> None:
        self.focus: Target | None = None
        self._filtered = filtered
        self._inbox = inbox
        self._is_known = False
        self._may_have_moved = False
        self._leaving: tuple[Hashable, float] | None = None
        self._undecided: Key | None = None

    def forget_focus(self) -> None:
        self._is_known = False

    def note_click(self, target: Target | None) -> None:
        """A click in a field gives it the focus, sooner than the application says so."""
        self._leaving = self._undecided = None
        self._is_known = bool(target and target.ancestors and target.ancestors[-1].kind in _TEXT_KINDS)
        self._may_have_moved = False
        self.focus = target if target and self._is_known and not privacy.holds_secret(target.ancestors) else None

    def settle(self, now: float) -> Event | None:
        """Find the focus ahead of the next key, and name typing that began before the focus was known."""
        if not self._is_known or self._may_have_moved:
            self._find_focus(now)
        if not self._is_known or self._undecided is None:
            return None
        key, self._undecided = self._undecided, None
        return self._event(key)

    def press(self, key: Key) -> Event | None:
        moves_focus = may_move_focus(key)
        if moves_focus:
            self._undecided = None
        if not self._is_known or (self._may_have_moved and not moves_focus):
            self._find_focus(key.time)
            if key.symbol == "Enter" and self._inbox.holds(Changed):
                self._is_known = False  # This very key has moved the focus, perhaps out of a password field.
        event = self._event(key) if self._is_known else None
        if not self._is_known and not moves_focus:
            self._undecided = self._undecided or key
        if key.symbol == "Tab" and self._is_known and not self._is_in_lines():
            self._leaving = (self._handle(), key.time)
            self._is_known = False
        self._may_have_moved |= moves_focus and not (event and event.kind is EventKind.TYPING)
        return event

    def _find_focus(self, now: float) -> None:
        self._is_known = self._may_have_moved = False
        self.focus = self._filtered.focus()
        if self._leaving and self._leaving[0] == self._handle() and 0 <= now - self._leaving[1] < _FOCUS_LAG:
            return
        self._leaving = None
        # After a later click or Tab, what was just seen need not be where this key went.
        self._is_known = not self._inbox.holds(Pressed, *LEAVING_KEYS)

    def _event(self, key: Key) -> Event | None:
        if self.focus is None:
            return None
        control = controls.control_of(self.focus.ancestors)
        pressed = _PRESSED_BY_ENTER if key.symbol == "Enter" else _PRESSED_BY_SPACE
        if presses_control(key) and control and control[-1].kind in pressed:
            action = self.focus.click
            return Event(key.time, EventKind.CLICK, action) if action else None
        typing = self.focus.typing
        match meaning_of(key, in_text=typing is not None, in_lines=self._is_in_lines()):
            case Meaning.TEXT if typing:
                return Event(key.time, EventKind.TYPING, typing)
            case Meaning.SHORTCUT:
                shortcut = Action(self.focus.app, Role.SHORTCUT, shortcut_name(key))
                return Event(key.time, EventKind.SHORTCUT, shortcut)
        return None

    def _is_in_lines(self) -> bool:
        return bool(self.focus and any(node.kind in (Kind.TEXT_AREA, Kind.DOCUMENT) for node in self.focus.ancestors))

    def _handle(self) -> Hashable:
        return self.focus.ancestors[-1].handle if self.focus and self.focus.ancestors else None
