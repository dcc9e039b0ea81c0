"""Starting Qt, for every process that shows a window."""

import os
import sys

from PySide6.QtWidgets import QApplication, QWidget

from assistant.capture.linux.session import helper_desktop
from assistant.errors import UserError
from assistant.ui.icons import app_icon
from assistant.ui.theme import apply_theme


def start_qt(name: str = "Foretask") -> QApplication:
    # Qt aborts the process when it finds no display.
    if sys.platform == "linux" and not any(map(os.environ.get, ("DISPLAY", "WAYLAND_DISPLAY", "QT_QPA_PLATFORM"))):
        raise UserError("There is no display to open a window on. Run this in a desktop session.")
    # QUIRK: on macOS, raising a hint's window would otherwise take the focus from the application beneath it.
    if sys.platform == "darwin":
        os.environ["QT_MAC_SET_RAISE_PROCESS"] = "0"
    # On GNOME and KDE only XWayland lets a card float above menus, at a place of our choosing, without the focus.
    is_free = os.environ.get("QT_QPA_PLATFORM", "wayland").startswith("wayland")
    wants_xwayland = helper_desktop() and os.environ.get("DISPLAY") and is_free
    app = QApplication([name, "-platform", "xcb;wayland"] if wants_xwayland else [name])
    if name == "Foretask":
        app.setDesktopFileName("foretask")
    app.setApplicationName(name)
    app.setWindowIcon(app_icon())
    app.setQuitOnLastWindowClosed(False)
    apply_theme(app)
    return app


def bring_forward(window: QWidget) -> None:
    """Show a window that the person asked for, and give it the keyboard."""
    window.showNormal() if window.isMinimized() else window.show()
    window.raise_()
    if sys.platform == "darwin":
        from assistant.capture.macos.own_windows import activate_foretask

        activate_foretask()
    window.activateWindow()
