"""Turns the helper's messages into signals. Each is a JSON array, and places are in the compositor's pixels.

    ["programs", ["PID main|popup CLASS", ...]]   Every program that has a window.
    ["windows", [WINDOW, ...], ACTIVE_ID, WIDTH]  From the front, with the desktop's width. A WINDOW has `id` and
                                                  `frame`, and if its program was chosen also the rest of `Surface`.
    ["move", X, Y]                                At the latest when the pointer comes to rest.
    ["scroll", X, Y]  ["press", X, Y, BUTTON, STATE]  ["release", X, Y]
    ["key", KEYSYM, STATE]                        A key that types nothing, such as Enter.
    ["shortcut", CODE_POINT, KEYCODE, STATE]      Any other key, with Ctrl, Alt or Super.
    ["typing"]                                    Any other key.

BUTTON, KEYSYM, KEYCODE and STATE, the modifiers, are numbered as in X11.
"""

import contextlib
import functools
import itertools
import json
import time
from collections.abc import Callable, Sequence
from typing import Any

from assistant.capture.backend import Unavailable
from assistant.capture.events import Rect
from assistant.capture.linux.keysyms import CLICK_BUTTONS, KEY_NAMES, SCAN_CODE_OFFSET
from assistant.capture.linux.wayland.programs import Programs
from assistant.capture.linux.wayland.windows import CompositorWindows, Stack, Surface
from assistant.capture.linux.x11.windows import open_display
from assistant.capture.observe.keyboard import US_LAYOUT
from assistant.capture.signals import Changed, Key, Modifier, Moved, Pressed, Released, Scrolled, Signal

_MODIFIERS = {1: Modifier.SHIFT, 4: Modifier.CTRL, 8: Modifier.ALT, 64: Modifier.SUPER, 128: Modifier.ALT_GR}
_LEFT_TAB = 0xFE20
_KEYPAD_MOVES = dict(enumerate(("Home", "Left", "Up", "Right", "Down", "PageUp", "PageDown", "End"), 0xFF95))
_NAMES = KEY_NAMES | _KEYPAD_MOVES | {_LEFT_TAB: "Tab"}


class MessageReader:
    def __init__(self, windows: CompositorWindows, programs: Programs, post: Callable[[Signal], None]) -> None:
        self._windows = windows
        self._programs = programs
        self._post = post
        self._numbers: dict[object, int] = {}
        self._new_numbers = itertools.count(1)

    def hear(self, text: str) -> None:
        now = time.time()
        match json.loads(text):
            case ["move", x, y]:
                self._post(Moved(now, *self._point(x, y)))
            case ["scroll", x, y]:
                self._post(Scrolled(now, *self._point(x, y)))
            case ["press", x, y, button, state] if button in CLICK_BUTTONS:
                self._post(Pressed(now, *self._point(x, y), CLICK_BUTTONS[button], _modifiers(state)))
            case ["release", x, y]:
                self._post(Released(now, *self._point(x, y)))
            case ["key", keysym, state] if keysym in _NAMES:
                self._post(Key(now, _NAMES[keysym], _modifiers(state)))
            case ["shortcut", code_point, keycode, state] if code_point:
                self._post(_shortcut(now, chr(code_point), US_LAYOUT.get(keycode - SCAN_CODE_OFFSET, ""), state))
            case ["typing"]:
                self._post(Key(now, symbol=""))
            case ["programs", labels]:
                self._programs.note(labels)
            case ["windows", windows, active, width]:
                self._note_windows(windows, active, width)

    def _point(self, x: float, y: float) -> tuple[int, int]:
        scale = self._windows.stack.scale
        return int(x * scale), int(y * scale)

    def _note_windows(self, windows: Sequence[dict[str, Any]], active: object, width: int) -> None:
        known = self._numbers
        numbers = self._numbers = {each["id"]: known.get(each["id"]) or next(self._new_numbers) for each in windows}
        scale, surfaces = _device_scale(width), {}
        for each in windows:
            number = numbers[each["id"]]
            frame, buffer = (
                Rect(*(round(value * scale) for value in box))
                for box in (each["frame"], each.get("buffer", each["frame"]))
            )
            program = self._programs.named(each.get("program"))
            if program:
                parent, kind = numbers.get(each.get("parent")), (each["is_popup"], each.get("is_modal", False))
                surfaces[number] = Surface(number, frame, buffer, program, parent, each["title"], *kind)
            else:
                surfaces[number] = Surface(number, frame, buffer)
        self._windows.stack = Stack(surfaces, numbers.get(active), scale)
        self._post(Changed())


def _modifiers(state: int) -> Modifier:
    return functools.reduce(Modifier.__or__, (each for mask, each in _MODIFIERS.items() if state & mask), Modifier.NONE)


def _shortcut(now: float, character: str, latin: str, state: int) -> Key:
    """The compositor has applied Shift, but a shortcut is named by the plain key: Ctrl+Shift+7, not Ctrl+Shift+&."""
    modifiers = _modifiers(state)
    if Modifier.SHIFT in modifiers and not character.isalnum():
        character = latin or character
    return Key(now, "Space" if character == " " else character.lower(), modifiers, latin)


@functools.lru_cache(1)
def _device_scale(width: int) -> float:
    """Foretask's own windows are XWayland's, so its pixels are the device's. Some desktops give it finer ones."""
    try:
        with contextlib.closing(open_display()) as display:
            return round(float(display.screen().width_in_pixels / width), 2)
    except Unavailable:
        return 1
