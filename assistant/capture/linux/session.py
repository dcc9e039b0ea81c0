"""What kind of desktop session this is."""

import os


def is_wayland() -> bool:
    """Also when XWayland offers a display: it would show the input of some windows only."""
    session = os.environ.get("XDG_SESSION_TYPE")
    return session == "wayland" or (session != "x11" and bool(os.environ.get("WAYLAND_DISPLAY")))


def helper_desktop() -> str:
    """The desktop, if it is GNOME or KDE under Wayland and so has a helper; otherwise empty."""
    desktops = os.environ.get("XDG_CURRENT_DESKTOP", "").upper().split(":") if is_wayland() else []
    return next((each for each in ("GNOME", "KDE") if each in desktops), "")
