"""The doctor's checks on Linux."""

from jeepney import message_bus

from assistant.capture.backend import Check, Unanswered, Unavailable
from assistant.capture.linux import is_wayland
from assistant.capture.linux.atspi import bus
from assistant.capture.linux.atspi.screen import processes_on
from assistant.capture.linux.wayland.backend import LIMITS
from assistant.capture.linux.x11.pairing import NOT_ON_THE_BUS
from assistant.capture.linux.x11.windows import X11Windows, is_xwayland
from assistant.capture.naming import applications

_TIMEOUT = 5
_NO_TRAY = "There is no tray, so Foretask opens a window instead: on GNOME, switch on the AppIndicator extension."


def checks() -> list[Check]:
    windows = None
    try:
        if is_wayland() or is_xwayland():
            found = [Check("Display", False, LIMITS)]
        else:
            windows = X11Windows()
            found = [_input(windows)]
    except Unavailable as error:
        return [Check("Display", False, str(error)), _accessibility()]
    found.append(_accessibility())
    if windows and found[-1].ok:
        found.append(_browsers(windows))
    return [*found, _tray(windows)]


def _input(windows: X11Windows) -> Check:
    if windows.can_record():
        return Check("Display", True, "X11: clicks, shortcuts and rings all work.")
    return Check("Display", False, "The X server hides all input: switch on its RECORD extension.")


def _accessibility() -> Check:
    try:
        bus.connect().close()
        state = "is on" if bus.is_enabled() else "is off until you consent to recording"
    except Unavailable as error:
        return Check("Accessibility", False, str(error))
    return Check("Accessibility", True, f"The accessibility bus is running, and accessibility {state}.")


def _browsers(windows: X11Windows) -> Check:
    connection = bus.Bus(_TIMEOUT)
    try:
        accessible = set(processes_on(connection, {}).values())
    except Unanswered:
        return Check("Browsers", False, bus.NO_BUS)
    finally:
        connection.close()
    browsers = [window for window in windows.applications() if applications.is_browser(window.program)]
    for window in browsers:
        if window.process not in accessible:
            remedy = NOT_ON_THE_BUS if bus.is_enabled() else f"{NOT_ON_THE_BUS[:-1]} once Foretask is recording."
            return Check("Browsers", False, f"{applications.everyday_name(window.program)} {remedy}")
    return Check("Browsers", True, "Every open browser can be read." if browsers else "No browser is open.")


def _tray(windows: X11Windows | None) -> Check:
    try:
        (has_tray,) = bus.ask_session(message_bus.NameHasOwner("org.kde.StatusNotifierWatcher"))
    except Unavailable:
        has_tray = False
    if has_tray or (windows and windows.has_tray()):
        return Check("Tray", True, "There is a tray for Foretask's icon.")
    return Check("Tray", False, _NO_TRAY)
