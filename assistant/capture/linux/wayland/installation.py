"""Installing and removing the helper, for the person alone, and saying what state it is in."""

import shutil
from enum import Enum, auto
from pathlib import Path
from typing import NamedTuple

from assistant.capture.linux.wayland.helper import Helper
from db.files import write_text


class HelperState(Enum):
    MISSING = auto()
    OUTDATED = auto()
    STOPPED = auto()
    RUNNING = auto()


class HelperStatus(NamedTuple):
    state: HelperState
    message: str
    """One line, with the remedy if there is one."""


def status(helper: Helper) -> HelperStatus:
    files, name = helper.files(), f"Foretask’s helper for {helper.desktop}"
    if not all(path.exists() for path in files):
        return HelperStatus(HelperState.MISSING, f"{name} is not installed, so most clicks are not heard.")
    if any(path.read_bytes() != text.encode() for path, text in files.items()):
        return HelperStatus(HelperState.OUTDATED, f"{name} is from another version.")
    if not helper.is_running():
        return HelperStatus(HelperState.STOPPED, f"{name} is installed, but not running. {helper.how_to_start()}")
    but = "" if helper.hears_keys else " KWin shows it no keys, so shortcuts are not heard."
    return HelperStatus(HelperState.RUNNING, f"{name} is running.{but}")


def install(helper: Helper) -> HelperStatus:
    for path, text in helper.files().items():
        write_text(path, text)
    helper.switch_on()
    return status(helper)


def remove(helper: Helper) -> bool:
    """False if it was not installed."""
    folder = _folder(helper)
    helper.switch_off()
    if not folder.exists():
        return False
    shutil.rmtree(folder)
    return True


def _folder(helper: Helper) -> Path:
    return next(path.parent for path in helper.files() if path.name == "metadata.json")
