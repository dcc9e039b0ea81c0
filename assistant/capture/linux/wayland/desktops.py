"""Which helper this desktop takes."""

from assistant.capture.linux.session import helper_desktop
from assistant.capture.linux.wayland.gnome import GnomeHelper
from assistant.capture.linux.wayland.helper import Helper
from assistant.capture.linux.wayland.kwin import KwinHelper


def desktop_helper() -> Helper | None:
    """None on X11, which needs no helper, and on a compositor for which there is none."""
    helpers: dict[str, Helper] = {"GNOME": GnomeHelper(), "KDE": KwinHelper()}
    return helpers.get(helper_desktop())
