"""Linux: AT-SPI says which control; input and windows come from X11, or from a helper in the Wayland compositor."""

from assistant.capture.backend import Backend
from assistant.capture.linux.session import is_wayland


def open_backend() -> Backend:
    from assistant.capture.linux.x11.windows import is_xwayland

    if is_wayland() or is_xwayland():
        from assistant.capture.linux.wayland.backend import CompositorBackend
        from assistant.capture.linux.wayland.desktops import desktop_helper
        from assistant.capture.linux.wayland.unaided import UnaidedBackend

        helper = desktop_helper()
        return CompositorBackend(helper) if helper and helper.is_running() else UnaidedBackend(helper)
    from assistant.capture.linux.x11.backend import X11Backend

    return X11Backend()
