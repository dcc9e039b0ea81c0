"""Linux: AT-SPI says which control; input and windows come from X11, or from a helper in the Wayland compositor."""

import os

from assistant.capture.backend import Backend


def is_wayland() -> bool:
    """Also when XWayland offers a display: it would show the input of some windows only."""
    session = os.environ.get("XDG_SESSION_TYPE")
    return session == "wayland" or (session != "x11" and bool(os.environ.get("WAYLAND_DISPLAY")))


def helper_desktop() -> str:
    """The desktop, if it is GNOME or KDE under Wayland and so has a helper; otherwise empty."""
    desktops = os.environ.get("XDG_CURRENT_DESKTOP", "").upper().split(":") if is_wayland() else []
    return next((each for each in ("GNOME", "KDE") if each in desktops), "")


def open_backend() -> Backend:
    from assistant.capture.linux.x11.windows import is_xwayland

    if is_wayland() or is_xwayland():
        from assistant.capture.linux.wayland.backend import CompositorBackend
        from assistant.capture.linux.wayland.helper import desktop_helper
        from assistant.capture.linux.wayland.unaided import UnaidedBackend

        helper = desktop_helper()
        return CompositorBackend(helper) if helper and helper.is_running() else UnaidedBackend(helper)
    from assistant.capture.linux.x11.backend import X11Backend

    return X11Backend()
