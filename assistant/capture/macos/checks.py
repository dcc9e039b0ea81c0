"""The doctor's checks on macOS. They never bring up the system's request for the permission."""

from CoreFoundation import CFMachPortInvalidate
from Quartz import CGSessionCopyCurrentDictionary

from assistant.capture.backend import Check, Unavailable
from assistant.capture.macos import permission
from assistant.capture.macos.listener import open_tap

_NO_DISPLAY = "There is no desktop session, as over SSH: run Foretask from the Mac's own screen."
_SECURE_INPUT = (
    "An application has switched on secure input, which hides all keys: leave its password field, or untick Secure"
    " Keyboard Entry in Terminal."
)


def checks() -> list[Check]:
    if CGSessionCopyCurrentDictionary() is None:
        return [Check("Display", False, _NO_DISPLAY)]
    display = Check("Display", True, "There is a desktop session, with a menu bar for Foretask's icon.")
    if not permission.is_granted():
        return [display, Check("Accessibility", False, permission.NOT_ALLOWED)]
    return [display, Check("Accessibility", True, "Foretask has the Accessibility permission."), _input()]


def _input() -> Check:
    try:
        CFMachPortInvalidate(open_tap(lambda _proxy, _kind, event, _data: event))
    except Unavailable:
        return Check("Input", False, permission.NO_INPUT)
    if CGSessionCopyCurrentDictionary().get("kCGSSessionSecureInputPID"):
        return Check("Input", False, _SECURE_INPUT)
    return Check("Input", True, "Clicks and shortcuts can be heard.")
