"""Chooses the back end for this desktop, and says what works on it and how to mend what does not."""

import sys
from collections.abc import Sequence
from typing import TYPE_CHECKING

from assistant.capture.backend import Backend, Check, Unavailable
from assistant.capture.naming import applications

if TYPE_CHECKING:
    from assistant.capture.pictures.camera import Camera

_UNSUPPORTED = f"Foretask cannot record on {sys.platform}."


def open_backend() -> Backend:
    if sys.platform == "linux":
        from assistant.capture import linux

        return linux.open_backend()
    if sys.platform == "win32":
        from assistant.capture.windows import WindowsBackend

        return WindowsBackend()
    if sys.platform == "darwin":
        from assistant.capture.macos import MacBackend

        return MacBackend()
    raise Unavailable(_UNSUPPORTED)


def can_take_pictures() -> bool:
    if sys.platform == "linux":
        from assistant.capture.linux.session import is_wayland

        return not is_wayland()
    return False


def open_camera() -> "Camera | None":
    """None where it cannot be told what covers a window."""
    if sys.platform == "linux" and can_take_pictures():
        from assistant.capture.linux.x11.camera import X11Camera

        return X11Camera()
    return None


def platform_checks(chosen: Sequence[str]) -> list[Check]:
    if sys.platform == "linux":
        from assistant.capture.linux.checks import checks

        return checks(chosen)
    if sys.platform == "win32":
        from assistant.capture.windows.checks import checks

        return checks()
    if sys.platform == "darwin":
        from assistant.capture.macos.checks import checks

        return checks()
    return [Check("Platform", False, _UNSUPPORTED)]


def checks(chosen: Sequence[str] = ()) -> list[Check]:
    """`chosen` are the applications to be recorded. Changes nothing, and asks no application about its content."""
    reasons = filter(None, map(applications.why_not_recorded, chosen))
    return [*platform_checks(chosen), *(Check("Applications", False, reason) for reason in reasons)]
