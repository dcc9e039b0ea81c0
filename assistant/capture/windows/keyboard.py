"""Says what a key is in the layout of the window that it goes to."""

import ctypes

from assistant.capture.observe.keyboard import US_LAYOUT
from assistant.capture.signals import Key, Modifier
from assistant.capture.windows.win32 import KBDLLHOOKSTRUCT, Api

_VK_SHIFT, _VK_CONTROL, _VK_MENU, _VK_LWIN, _VK_RWIN, _VK_RMENU = 0x10, 0x11, 0x12, 0x5B, 0x5C, 0xA5
_VK_PACKET = 0xE7
_MODIFIERS = {
    _VK_SHIFT: Modifier.SHIFT,
    _VK_CONTROL: Modifier.CTRL,
    _VK_MENU: Modifier.ALT,
    _VK_LWIN: Modifier.SUPER,
    _VK_RWIN: Modifier.SUPER,
}
_CTRL_ALT = Modifier.CTRL | Modifier.ALT
_NAMES = {
    0x08: "Backspace",
    0x09: "Tab",
    0x0D: "Enter",
    0x1B: "Escape",
    0x2D: "Insert",
    0x2E: "Delete",
    0x5D: "Menu",
    **dict(enumerate(("Space", "PageUp", "PageDown", "End", "Home", "Left", "Up", "Right", "Down"), 0x20)),
    **{0x70 + index: f"F{index + 1}" for index in range(24)},
}
_KEYPAD_SCAN_CODES = range(0x47, 0x54)
_LLKHF_EXTENDED = 0x1
_MAPVK_VK_TO_CHAR = 2
_DEAD = 0x80000000
_KEEP_KEYBOARD_STATE = 0x4
"""Without this flag ToUnicodeEx would swallow the accent of a dead key."""


def held_modifiers(api: Api) -> Modifier:
    """Asked afresh, since a modifier's release may have been missed on the lock screen."""
    modifiers = Modifier.NONE
    for key, modifier in _MODIFIERS.items():
        if api.GetAsyncKeyState(key) < 0:
            modifiers |= modifier
    return modifiers


def key_of(api: Api, event: KBDLLHOOKSTRUCT, now: float) -> Key | None:
    """None for a modifier or a media key. No call here waits for another program."""
    code, scan = event.vkCode, event.scanCode
    if code == _VK_PACKET:
        return Key(now, "")  # A character from the touch keyboard or an input method.
    layout = api.GetKeyboardLayout(api.GetWindowThreadProcessId(api.GetForegroundWindow(), None))
    symbol = _NAMES.get(code) or _character(api, code, layout)
    if symbol is None:
        return None
    modifiers = held_modifiers(api)
    is_alt_code = modifiers == Modifier.ALT and scan in _KEYPAD_SCAN_CODES and not event.flags & _LLKHF_EXTENDED
    if is_alt_code:
        return Key(now, "", Modifier.ALT_GR)  # Alt with 0233 on the keypad types "é".
    if _CTRL_ALT in modifiers and (api.GetAsyncKeyState(_VK_RMENU) < 0 or _types(api, event, modifiers, layout)):
        modifiers = modifiers & ~_CTRL_ALT | Modifier.ALT_GR
    return Key(now, symbol, modifiers, US_LAYOUT.get(scan, ""))


def _character(api: Api, code: int, layout: int) -> str | None:
    if chr(code).isascii() and (chr(code).isdigit() or chr(code).isupper()):
        return chr(code).lower()  # Shortcuts go by these codes, which are Latin in every layout.
    character = api.MapVirtualKeyExW(code, _MAPVK_VK_TO_CHAR, layout)
    if character & _DEAD:
        return ""
    return chr(character & 0xFFFF) if character >= ord(" ") else None


def _types(api: Api, event: KBDLLHOOKSTRUCT, modifiers: Modifier, layout: int) -> bool:
    """Whether Ctrl+Alt stands for AltGr on this key."""
    state, typed = (ctypes.c_ubyte * 256)(), ctypes.create_unicode_buffer(8)
    for key in (_VK_SHIFT, _VK_CONTROL, _VK_MENU):
        state[key] = 0x80 * (_MODIFIERS[key] in modifiers)
    count = api.ToUnicodeEx(event.vkCode, event.scanCode, state, typed, len(typed), _KEEP_KEYBOARD_STATE, layout)
    return bool(count < 0 or (count > 0 and typed[0] >= " "))
