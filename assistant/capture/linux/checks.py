"""The doctor's checks on Linux."""

from collections.abc import Sequence

from jeepney import message_bus

from assistant.capture.backend import Check, Unanswered, Unavailable
from assistant.capture.linux.atspi import bus
from assistant.capture.linux.atspi.screen import processes_on
from assistant.capture.linux.remedies import RESTART, why_inaccessible
from assistant.capture.linux.session import helper_desktop, is_wayland
from assistant.capture.linux.wayland import installation
from assistant.capture.linux.wayland.installation import HelperState
from assistant.capture.linux.wayland.unaided import NO_HELPER
from assistant.capture.linux.x11.windows import X11Windows, is_xwayland
from assistant.capture.naming import applications
from assistant.errors import UserError

_TIMEOUT = 5
_NO_TRAY = "There is no tray, so Foretask opens a window instead: on GNOME, switch on the AppIndicator extension."


def checks(chosen: Sequence[str] = ()) -> list[Check]:
    windows = None
    try:
        if is_wayland() or is_xwayland():
            found = [_helper()]
        else:
            windows = X11Windows()
            found = [_input(windows)]
    except Unavailable as error:
        return [Check("Display", False, str(error)), _accessibility()]
    found.append(_accessibility())
    if windows and found[-1].ok:
        found += _applications(windows, chosen)
    return [*found, _tray(windows)]


def _helper() -> Check:
    if not helper_desktop():
        return Check("Display", False, NO_HELPER)
    try:
        status = installation.status()
    except UserError as error:
        return Check("Helper", False, str(error))
    remedy = " Run `foretask helper install`." * status.needs_installing
    return Check("Helper", status.state is HelperState.RUNNING, status.message + remedy)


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


def _applications(windows: X11Windows, chosen: Sequence[str]) -> list[Check]:
    """Of those that are open. One that was not chosen is only mentioned, unless it is a browser."""
    connection = bus.Bus(_TIMEOUT)
    try:
        roots, running = processes_on(connection, {}), list(windows.applications())
        # In a sandbox, the window and the bus know a program by different process ids.
        unseen = [root for root, process in roots.items() if all(process != each.process for each in running)]
        sandboxed = [name for root in unseen for name in _name_of(connection, root)]
    except Unanswered:
        return [Check("Applications", False, bus.NO_BUS)]
    finally:
        connection.close()
    hidden = {
        applications.everyday_name(window.program): why_inaccessible(window.process)
        for window in running
        if window.program and window.process not in roots.values()
        if not any(applications.is_named_by(applications.everyday_name(window.program), name) for name in sandboxed)
    }
    found = []
    for app, reason in hidden.items():
        if reason == RESTART and not bus.is_enabled():
            reason = f"{RESTART[:-1]} once Foretask is recording."
        is_needed = applications.is_browser(app) or any(applications.is_named_by(app, name) for name in chosen)
        if not applications.is_never_recorded(app):
            found.append(Check("Applications", not is_needed, f"{app} {reason}"))
    return found or [Check("Applications", True, "Every open application can be read.")]


def _name_of(connection: bus.Bus, root: bus.Ref) -> list[str]:
    try:
        return [connection.ask(bus.attribute(root, "Accessible.Name"))]
    except Unanswered:
        return []


def _tray(windows: X11Windows | None) -> Check:
    try:
        (has_tray,) = bus.ask_session(message_bus.NameHasOwner("org.kde.StatusNotifierWatcher"))
    except Unavailable:
        has_tray = False
    if has_tray or (windows and windows.has_tray()):
        return Check("Tray", True, "There is a tray for Foretask's icon.")
    if helper_desktop():
        return Check("Tray", True, "There is no tray, so a small bar at the top of the screen shows the state.")
    return Check("Tray", False, _NO_TRAY)
