"""X11's numbers for keys and buttons, which Wayland's compositors use too."""

from Xlib import XK

from assistant.capture.signals import Button

CLICK_BUTTONS = {1: Button.LEFT, 2: Button.MIDDLE, 3: Button.RIGHT}
SCAN_CODE_OFFSET = 8
KEY_NAMES = {
    XK.XK_Return: "Enter",
    XK.XK_KP_Enter: "Enter",
    XK.XK_space: "Space",
    XK.XK_BackSpace: "Backspace",
    XK.XK_Prior: "PageUp",
    XK.XK_Next: "PageDown",
    **{
        XK.string_to_keysym(name): name
        for name in ("Tab", "Escape", "Delete", "Insert", "Home", "End", "Left", "Right", "Up", "Down", "Menu")
    },
    **{XK.XK_F1 + index: f"F{index + 1}" for index in range(24)},
}
