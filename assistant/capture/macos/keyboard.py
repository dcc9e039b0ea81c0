"""Says what a key is from its event alone: the calls that read the layout crash outside the main thread."""

from typing import Any

from Quartz import (
    CGEventGetFlags,
    CGEventGetIntegerValueField,
    CGEventKeyboardGetUnicodeString,
    kCGEventFlagMaskAlternate,
    kCGEventFlagMaskCommand,
    kCGEventFlagMaskControl,
    kCGEventFlagMaskShift,
    kCGKeyboardEventKeycode,
)

from assistant.capture.signals import Key, Modifier

_MODIFIERS = {
    kCGEventFlagMaskShift: Modifier.SHIFT,
    kCGEventFlagMaskControl: Modifier.CTRL,
    kCGEventFlagMaskAlternate: Modifier.ALT,
    kCGEventFlagMaskCommand: Modifier.COMMAND,
}
# kVK_..., which name places on the keyboard.
_FUNCTION_KEYS = (122, 120, 99, 118, 96, 97, 98, 100, 101, 109, 103, 111, 105, 107, 113, 106, 64, 79, 80, 90)
_NAMES = {
    36: "Enter",
    48: "Tab",
    49: "Space",
    51: "Backspace",
    53: "Escape",
    76: "Enter",
    110: "Menu",
    114: "Insert",
    115: "Home",
    116: "PageUp",
    117: "Delete",
    119: "End",
    121: "PageDown",
    **dict(enumerate(("Left", "Right", "Down", "Up"), 123)),
    **{code: f"F{number}" for number, code in enumerate(_FUNCTION_KEYS, 1)},
}
_US_LAYOUT = {
    code: key for code, key in enumerate("asdfhgzxcv§bqweryt123465=97-80]ou[ip lj'k;\\,/nm.  `") if key != " "
}
_LAST_CONTROL_LETTER = 26
_LONGEST_TEXT = 32


def modifiers_of(event: Any) -> Modifier:
    flags, modifiers = CGEventGetFlags(event), Modifier.NONE
    for mask, modifier in _MODIFIERS.items():
        if flags & mask:
            modifiers |= modifier
    return modifiers


def key_of(event: Any, now: float) -> Key | None:
    """None for a key that neither types nor has a name."""
    code, modifiers = CGEventGetIntegerValueField(event, kCGKeyboardEventKeycode), modifiers_of(event)
    is_command = bool(modifiers & (Modifier.COMMAND | Modifier.CTRL))
    if Modifier.ALT in modifiers and not is_command:
        modifiers = modifiers & ~Modifier.ALT | Modifier.ALT_GR
    if code in _NAMES:
        return Key(now, _NAMES[code], modifiers)
    latin = _US_LAYOUT.get(code, "")
    length, text = CGEventKeyboardGetUnicodeString(event, _LONGEST_TEXT, None, None)
    symbol = str(text)[:length].lower()[:1]
    if is_command and symbol and 0 < ord(symbol[0]) <= _LAST_CONTROL_LETTER:
        symbol = chr(ord(symbol[0]) + ord("a") - 1)
    elif is_command and (not symbol or symbol < " " or (Modifier.ALT in modifiers and not symbol.isascii())):
        symbol = latin  # Option has made another character of it.
    return Key(now, symbol, modifiers, latin) if symbol or latin else None
