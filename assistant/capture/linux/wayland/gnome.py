"""The helper for GNOME: a Shell extension, reached through a socket in the person's runtime folder."""

import ast
import contextlib
import json
import socket
import subprocess
import sys
import threading
import time
from collections.abc import Callable, Collection
from pathlib import Path

import platformdirs
from jeepney import DBusAddress, Properties

from assistant.capture.backend import Unavailable
from assistant.capture.linux.atspi.bus import ask_session
from assistant.capture.linux.wayland.helper import Link, source
from assistant.errors import UserError

UUID = "helper@foretask"
_SHELL = DBusAddress("/org/gnome/Shell", "org.gnome.Shell", "org.gnome.Shell")
_OLDEST, _FIRST_WITH_MODULES, _NEWEST = 43, 45, 50
_LIBRARIES = ("Clutter", "Gio", "GLib", "Meta")
_RECONNECT_PAUSES = (0.2, 0.5, 1.0, 2.0)
"""The Shell restarts an extension when it switches off an earlier one, as it does on locking the screen."""


class GnomeHelper:
    desktop = "GNOME"
    hears_keys = True

    def files(self) -> dict[Path, str]:
        return extension_files(_shell_version())

    def switch_on(self) -> None:
        _set_listed("disabled-extensions", False)
        _set_listed("enabled-extensions", True)

    def switch_off(self) -> None:
        _set_listed("enabled-extensions", False)

    def is_running(self) -> bool:
        with contextlib.suppress(OSError), _connect():
            return True
        return False

    def how_to_start(self) -> str:
        if _gsettings("get", "disable-user-extensions") == "true":
            return "Switch extensions on in GNOME’s Extensions application, then log out and in again."
        if UUID not in _listed("enabled-extensions"):
            return "It is switched off: run `foretask helper install`."
        return "Log out and in again to start it."

    def connect(self, hear: Callable[[str], None], lost: Callable[[], None]) -> Link:
        return _SocketLink(hear, lost)


def extension_files(version: int) -> dict[Path, str]:
    """GNOME 45 changed how an extension is loaded, and no one file suits both ways."""
    if version < _OLDEST:
        raise UserError(f"The helper needs GNOME {_OLDEST} or later, and this is GNOME {version}.")
    if version >= _FIRST_WITH_MODULES:
        versions = range(_FIRST_WITH_MODULES, max(version, _NEWEST) + 1)
        imports = [f"import {name} from 'gi://{name}';" for name in _LIBRARIES]
        imports.append("import * as Main from 'resource:///org/gnome/shell/ui/main.js';")
        entry = "export default Helper;"
    else:
        versions = range(_OLDEST, _FIRST_WITH_MODULES)
        imports = [f"const {{{', '.join(_LIBRARIES)}}} = imports.gi;", "const Main = imports.ui.main;"]
        entry = "function init() {\n    return new Helper();\n}"
    metadata = {
        "uuid": UUID,
        "name": "Foretask",
        "description": "Tells Foretask of clicks, shortcuts and windows in the applications that you chose to record.",
        "shell-version": list(map(str, versions)),
        "session-modes": ["user", "unlock-dialog"],  # So that locking the screen does not end a recording.
    }
    folder = platformdirs.user_data_path("gnome-shell") / "extensions" / UUID
    return {
        folder / "metadata.json": json.dumps(metadata, indent=2),
        folder / "extension.js": "\n".join([*imports, "", source("reporter.js"), source("gnome.js"), entry, ""]),
    }


class _SocketLink:
    def __init__(self, hear: Callable[[str], None], lost: Callable[[], None]) -> None:
        self._hear, self._lost = hear, lost
        self._is_closed = False
        self._choice: list[str] = []
        self._sending = threading.Lock()
        self._socket = _connect()
        self.choose(())
        threading.Thread(target=self._run, daemon=True).start()

    def choose(self, programs: Collection[str]) -> None:
        with self._sending, contextlib.suppress(OSError):
            self._choice = sorted(programs)
            self._socket.sendall(f"{json.dumps(self._choice)}\n".encode())

    def close(self) -> None:
        self._is_closed = True
        with contextlib.suppress(OSError):
            self._socket.shutdown(socket.SHUT_RDWR)

    def _run(self) -> None:
        while True:
            with contextlib.suppress(OSError), self._socket, self._socket.makefile(encoding="utf-8") as lines:
                for line in lines:
                    if self._is_closed or not line.endswith("\n"):
                        break
                    self._hear(line)
            if not self._reconnect():
                break
        if not self._is_closed:
            self._lost()

    def _reconnect(self) -> bool:
        for pause in _RECONNECT_PAUSES:
            time.sleep(pause)
            if self._is_closed:
                break
            with contextlib.suppress(OSError):
                self._socket = _connect()
                self.choose(self._choice)
                return True
        return False


def _connect() -> socket.socket:
    if sys.platform == "win32":
        raise NotImplementedError  # For the type checker: Windows has no AF_UNIX.
    with contextlib.ExitStack() as on_failure:
        connection = on_failure.enter_context(socket.socket(socket.AF_UNIX))
        connection.connect(str(platformdirs.user_runtime_path() / "foretask-helper"))
        on_failure.pop_all()
    return connection


def _shell_version() -> int:
    try:
        ((_, version),) = ask_session(Properties(_SHELL).get("ShellVersion"))
    except Unavailable as error:
        raise UserError("GNOME Shell does not answer. Run this within your GNOME session.") from error
    return int(version.partition(".")[0])


def _gsettings(verb: str, *arguments: str) -> str:
    done = subprocess.run(["gsettings", verb, "org.gnome.shell", *arguments], capture_output=True, text=True)
    if done.returncode:
        raise UserError(f"GNOME’s settings refused: {done.stderr.strip()}")
    return done.stdout.strip()


def _listed(key: str) -> list[str]:
    return list(ast.literal_eval(_gsettings("get", key).removeprefix("@as ")))


def _set_listed(key: str, is_listed: bool) -> None:
    """The Shell's own call refuses an extension that was installed after it started."""
    listed = _listed(key)
    if (UUID in listed) != is_listed:
        _gsettings("set", key, repr([each for each in listed if each != UUID] + [UUID] * is_listed))
