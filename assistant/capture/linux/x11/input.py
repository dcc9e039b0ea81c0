"""Keys and clicks from X11, through pynput. Importing this needs a display."""

import struct
import time
from collections.abc import Callable, Iterator
from typing import Any

from pynput import mouse
from pynput._util.xorg_keysyms import SYMBOLS  # type: ignore[import-not-found]
from Xlib import XK, X
from Xlib.ext import record

from assistant.capture.linux.keysyms import CLICK_BUTTONS, KEY_NAMES, SCAN_CODE_OFFSET
from assistant.capture.observe.keyboard import US_LAYOUT
from assistant.capture.process.inbox import MOVE_INTERVAL
from assistant.capture.signals import Broken, Key, Modifier, Moved, Pressed, Released, Scrolled, Signal

_REQUEST = struct.Struct("=BBHI")
_ENABLE_CONTEXT = 5
_HEADER = struct.Struct("=BB2xI24x")
"""Of a message: its type and, for a reply, its category and the length of its data in words."""
_ERROR, _REPLY = 0, 1


def recorded_events(connection: Any, context: int) -> Iterator[bytes]:
    """All the events that have arrived, each time, until the context is disabled. Xlib must not be reading."""
    opcode = connection.get_extension_major(record.extname)
    connection.socket.sendall(_REQUEST.pack(opcode, _ENABLE_CONTEXT, _REQUEST.size // 4, context))
    unread = bytearray()
    while received := connection.socket.recv(2**16):
        unread += received
        events = bytearray()
        while len(unread) >= _HEADER.size:
            kind, category, words = _HEADER.unpack_from(unread)
            if kind == _ERROR or (kind == _REPLY and category == record.EndOfData):
                return
            end = _HEADER.size + (4 * words if kind == _REPLY else 0)
            if end > len(unread):
                break
            events += unread[_HEADER.size : end]
            del unread[:end]
        yield bytes(events)


_WHEEL_BUTTONS = (4, 5, 6, 7)
_CHARACTERS = {keysym: character for keysym, character in SYMBOLS.values() if character}
_UNICODE = 0x01000000
_DEAD_KEYS = range(0xFE50, 0xFE94)
_KEYPAD = range(XK.XK_KP_Multiply, XK.XK_KP_9 + 1)
_MODIFIERS = {
    XK.XK_Alt_L: Modifier.ALT,
    XK.XK_Super_L: Modifier.SUPER,
    XK.XK_Mode_switch: Modifier.ALT_GR,
    0xFE03: Modifier.ALT_GR,  # ISO_Level3_Shift
    0xFE11: Modifier.ALT_GR,  # ISO_Level5_Shift
}
_EVENT = struct.Struct("=BB18xhh4xH2x")
"""Of a core input event: its type, key or button, place on the root window, and modifiers."""
_NOTHING = {
    **dict.fromkeys(("core_requests", "core_replies", "delivered_events", "errors"), (0, 0)),
    **dict.fromkeys(("ext_requests", "ext_replies"), (0, 0, 0, 0)),
    **dict.fromkeys(("client_started", "client_died"), False),
}
_RANGES = [
    {**_NOTHING, "device_events": kinds} for kinds in ((X.KeyPress, X.KeyPress), (X.ButtonPress, X.MotionNotify))
]
"""Without the keys' releases, which would fill the socket twice as fast. pynput can ask for one range only."""
_GROUP_SHIFT = 13
_LAYOUT_SECONDS = 0.1


class InputListener(mouse.Listener):
    """One listener for keys and buttons.

    pynput's public listeners do not serve here; docs/actions.md has the measurements. The one for keys drops the key
    code, which names a shortcut on a Russian layout. The one for the mouse tells no modifiers. In a burst the two lose
    their order, and with it which field a key went to. So this overrides private names, and pynput is pinned.
    """

    _context: int
    _display_record: Any

    def __init__(self, post: Callable[[Signal], None]) -> None:
        super().__init__()
        self._post = post
        self._layout: dict[int, list[int]] = {}
        self._last_key = 0.0
        self._masks: dict[int, Modifier] = {}

    def run(self) -> None:
        try:
            super().run()
        finally:
            if self.running:
                self._post(Broken("The keyboard and mouse can no longer be heard; trying again."))

    def _initialize(self, display: Any) -> None:
        self._display = display
        self._display_record.record_register_clients(self._context, 0, [record.AllClients], _RANGES)
        self._display_record.sync()
        self._display_record.record_enable_context = self._listen
        self._masks = {X.ShiftMask: Modifier.SHIFT, X.ControlMask: Modifier.CTRL}
        for index, codes in enumerate(display.get_modifier_mapping()):
            for code in filter(None, codes):
                if modifier := _MODIFIERS.get(display.keycode_to_keysym(code, 0)):
                    self._masks.setdefault(1 << index, modifier)

    def _stop_platform(self) -> None:
        """`_listen` ends the recording itself, and may have closed the connection that pynput would use here."""

    def _listen(self, context: int, _handler: object) -> None:
        """A gliding mouse reports up to a thousand times a second, and waking for each is dear.

        A lone move is not waited on: a touch screen's tap follows it at once.
        """
        moved_at = 0.0
        for data in recorded_events(self._display_record.display, context):
            if not self.running:  # Read on to the end: Xlib fails on closing if any reply is left.
                self._display.record_disable_context(context)
                self._display.flush()
                continue
            events, now = list(_EVENT.iter_unpack(data)), time.time()
            self._post_events(events, now)
            if {event[0] for event in events} == {X.MotionNotify}:
                if abs(now - moved_at) < 2 * MOVE_INTERVAL:
                    time.sleep(MOVE_INTERVAL)
                moved_at = now

    def _post_events(self, events: list[tuple[int, ...]], now: float) -> None:
        for kind, detail, x, y, state in events:
            if kind == X.MotionNotify:
                self._post(Moved(now, x, y))
            elif kind == X.KeyPress:
                if key := self._key(detail, state, now):
                    self._post(key)
            elif kind == X.ButtonPress and detail in _WHEEL_BUTTONS:
                self._post(Scrolled(now, x, y))
            elif kind == X.ButtonPress and detail in CLICK_BUTTONS:
                self._post(Pressed(now, x, y, CLICK_BUTTONS[detail], self._modifiers(state)))
            elif kind == X.ButtonRelease and detail in CLICK_BUTTONS:
                self._post(Released(now, x, y))

    def _modifiers(self, state: int) -> Modifier:
        modifiers = Modifier.NONE
        for mask, modifier in self._masks.items():
            if state & mask:
                modifiers |= modifier
        return modifiers

    def _key(self, code: int, state: int, now: float) -> Key | None:
        # The layout may have changed in a pause. Asking within a burst stalls the reading, and the server drops input.
        if not 0 <= now - self._last_key < _LAYOUT_SECONDS:
            self._layout = {}
        self._last_key = now
        if code not in self._layout:
            self._layout[code] = self._display.get_keyboard_mapping(code, 1)[0]
        keysyms = self._layout[code]
        group = state >> _GROUP_SHIFT & 3
        keysym = (keysyms[2] if group == 1 and len(keysyms) > 2 else 0) or keysyms[0]
        if len(keysyms) > 1 and keysyms[1] in _KEYPAD:
            keysym = keysyms[1]
        symbol = _symbol(keysym)
        return (
            None
            if symbol is None
            else Key(now, symbol, self._modifiers(state), US_LAYOUT.get(code - SCAN_CODE_OFFSET, ""))
        )


def _symbol(keysym: int) -> str | None:
    """None for a modifier or a media key."""
    if keysym in KEY_NAMES:
        return KEY_NAMES[keysym]
    if keysym in _DEAD_KEYS:
        return ""
    if keysym in _KEYPAD:
        return chr(keysym & 0x7F)
    return chr(keysym - _UNICODE) if _UNICODE < keysym < _UNICODE + 0x110000 else _CHARACTERS.get(keysym)
