"""Chooses the back end for this desktop, and says what works on it and how to mend what does not."""

import sys

from assistant.capture.backend import Backend, Check, Unavailable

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
        from assistant.capture import linux

        return not linux.is_wayland()
    return False


def platform_checks() -> list[Check]:
    if sys.platform == "linux":
        from assistant.capture.linux.checks import checks

        return checks()
    if sys.platform == "win32":
        from assistant.capture.windows.checks import checks

        return checks()
    if sys.platform == "darwin":
        from assistant.capture.macos.checks import checks

        return checks()
    return [Check("Platform", False, _UNSUPPORTED)]


def checks() -> list[Check]:
    """Changes nothing, and asks no application about its content."""
    return platform_checks()
