"""The Accessibility permission, which also allows listening to input."""

import contextlib
import os
import tempfile
from pathlib import Path

from HIServices import AXIsProcessTrusted, AXIsProcessTrustedWithOptions, kAXTrustedCheckOptionPrompt

from assistant.capture.backend import Unavailable

REMEDY = (
    "in System Settings > Privacy & Security > Accessibility, switch on Foretask, or the terminal that runs it;"
    " if it is on already, remove it and add it again."
)
NOT_ALLOWED = f"macOS does not let Foretask see controls: {REMEDY}"
NO_INPUT = "macOS hides all input: switch on Foretask in System Settings > Privacy & Security > Input Monitoring."


def is_granted() -> bool:
    return bool(AXIsProcessTrusted())


def require() -> None:
    """Shows the system's request once in a run of Foretask, however often the capture process is started again."""
    if is_granted():
        return
    with contextlib.suppress(FileExistsError):
        (Path(tempfile.gettempdir()) / f"foretask-asked-{os.getppid()}").touch(exist_ok=False)
        AXIsProcessTrustedWithOptions({kAXTrustedCheckOptionPrompt: True})
    raise Unavailable(NOT_ALLOWED)
