"""Installing and removing this desktop's helper, for the person alone. Where there is none, UserError says why."""

import os
import shutil
import sys
from enum import Enum, auto
from importlib import resources
from pathlib import Path
from typing import NamedTuple

import platformdirs

from assistant.capture.autostart import exec_line
from assistant.capture.linux.session import is_wayland
from assistant.capture.linux.wayland.desktops import desktop_helper
from assistant.capture.linux.wayland.helper import Helper
from assistant.errors import UserError
from assistant.processes import own_command
from db.files import write_text

_ENTRY = Path("applications", "foretask.desktop")
_ICON = Path("icons", "hicolor", "scalable", "apps", "foretask.svg")
_MARK = "X-Foretask-Helper=true"


class HelperState(Enum):
    MISSING = auto()
    OUTDATED = auto()
    STOPPED = auto()
    RUNNING = auto()


class HelperStatus(NamedTuple):
    state: HelperState
    message: str
    """One line. For a helper that is stopped, it says how to start it."""

    @property
    def needs_installing(self) -> bool:
        return self.state in (HelperState.MISSING, HelperState.OUTDATED)


def status() -> HelperStatus:
    helper = _helper()
    files, name = helper.files(), f"Foretask’s helper for {helper.desktop}"
    if not all(path.exists() for path in files):
        return HelperStatus(HelperState.MISSING, f"{name} is not installed, so buttons are not heard or ringed.")
    if any(path.read_bytes() != text.encode() for path, text in files.items()):
        return HelperStatus(HelperState.OUTDATED, f"{name} is from another version.")
    if not helper.is_running():
        return HelperStatus(HelperState.STOPPED, f"{name} is installed, but not running. {helper.how_to_start()}")
    but = "" if helper.hears_keys else " KWin shows it no keys, so shortcuts are not heard."
    return HelperStatus(HelperState.RUNNING, f"{name} is running.{but}")


def install() -> HelperStatus:
    helper = _helper()
    for path, text in helper.files().items():
        write_text(path, text)
    _add_menu_entry()
    helper.switch_on()
    return status()


def remove() -> bool:
    """False if it was not installed."""
    helper, data = _helper(), platformdirs.user_data_path()
    folder = next(path.parent for path in helper.files() if path.name == "metadata.json")
    helper.switch_off()
    if _is_own_entry(data / _ENTRY):
        (data / _ENTRY).unlink()
        (data / _ICON).unlink(missing_ok=True)
    if not folder.exists():
        return False
    shutil.rmtree(folder)
    return True


def _helper() -> Helper:
    if sys.platform != "linux" or not is_wayland():
        raise UserError("This is not a Wayland session. Only GNOME and KDE under Wayland need the helper.")
    if (helper := desktop_helper()) is None:
        raise UserError("There is no helper for this desktop, only for GNOME and KDE.")
    return helper


def _add_menu_entry() -> None:
    """These desktops take a window's name and icon from its program's entry, which only the Debian package brings."""
    data = platformdirs.user_data_path()
    folders = [data, *map(Path, platformdirs.site_data_dir(multipath=True).split(os.pathsep))]
    if any((folder / _ENTRY).exists() and not _is_own_entry(folder / _ENTRY) for folder in folders):
        return
    lines = ["[Desktop Entry]", "Type=Application", "Name=Foretask", f"Exec={exec_line(own_command())}"]
    lines += ["Icon=foretask", "Categories=Utility;", "StartupWMClass=Foretask", _MARK, ""]
    write_text(data / _ENTRY, "\n".join(lines))
    write_text(data / _ICON, (resources.files("assistant") / "ui" / "assets" / _ICON.name).read_text(encoding="utf-8"))


def _is_own_entry(path: Path) -> bool:
    return path.exists() and _MARK.encode() in path.read_bytes()
