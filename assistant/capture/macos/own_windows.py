"""What AppKit must be told about Foretask's own windows, and Qt does not tell it."""

import objc
from AppKit import NSApplication

from assistant.capture.macos.window_system import ABOVE_MENUS

_NON_ACTIVATING_PANEL = 1 << 7  # NSWindowStyleMaskNonactivatingPanel
_ALL_SPACES_AND_FULL_SCREEN = 1 << 0 | 1 << 8  # NSWindowCollectionBehaviorCanJoinAllSpaces, ...FullScreenAuxiliary


def float_above_menus(view: int) -> None:
    """`view` is Qt's `winId` of a tool window: the address of an NSView in an NSPanel."""
    panel = objc.objc_object(c_void_p=view).window()
    panel.setStyleMask_(panel.styleMask() | _NON_ACTIVATING_PANEL)
    # QUIRK: AppKit heeds that style only when it makes a panel. Later, only this private method has the effect.
    if panel.respondsToSelector_("_setPreventsActivation:"):
        panel._setPreventsActivation_(True)
    panel.setCollectionBehavior_(_ALL_SPACES_AND_FULL_SCREEN)
    panel.setLevel_(ABOVE_MENUS)


def activate_foretask() -> None:
    NSApplication.sharedApplication().activateIgnoringOtherApps_(True)
