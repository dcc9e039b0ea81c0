"""The doctor's checks on Windows."""

from assistant.capture.backend import Check, Unavailable
from assistant.capture.naming import applications
from assistant.capture.windows import win32
from assistant.capture.windows.automation import ELEVATED, Automation
from assistant.capture.windows.listener import WindowsListener
from assistant.capture.windows.window_system import Win32WindowSystem

_TIMEOUT = 5
_NO_TRAY = "There is no taskbar, so Foretask opens a window instead: restart Windows Explorer in Task Manager."


def checks() -> list[Check]:
    api = win32.load()
    window_system = Win32WindowSystem(api)
    has_tray = bool(api.FindWindowExW(None, None, "Shell_TrayWnd", None))
    tray = Check("Tray", has_tray, "There is a tray for Foretask's icon." if has_tray else _NO_TRAY)
    return [_input(api), _accessibility(window_system), _reach(window_system), tray]


def _input(api: win32.Api) -> Check:
    listener = WindowsListener(api, lambda signal: None)
    try:
        listener.start()
    except Unavailable as error:
        return Check("Input", False, str(error))
    listener.stop()
    return Check("Input", True, "Clicks and shortcuts can be heard.")


def _accessibility(window_system: Win32WindowSystem) -> Check:
    try:
        Automation(window_system, _TIMEOUT)
    except Unavailable as error:
        return Check("Accessibility", False, str(error))
    return Check("Accessibility", True, "UI Automation answers.")


def _reach(window_system: Win32WindowSystem) -> Check:
    hidden = next(
        (window for window in window_system.windows() if window.program and window_system.is_out_of_reach(window)), None
    )
    if hidden:
        return Check("Applications", False, f"{applications.everyday_name(hidden.program)} {ELEVATED}")
    return Check("Applications", True, "No open application is hidden by running as an administrator.")
