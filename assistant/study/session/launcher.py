"""Runs the tasks' start commands, never through a shell."""

import os
import shlex
import shutil
import signal
import sqlite3
import subprocess
import sys
import webbrowser
from collections.abc import Sequence
from pathlib import Path

from assistant.engine.demo import PRACTICE_APP
from assistant.errors import UserError
from assistant.home import Home
from assistant.processes import child_command
from assistant.study.design.protocol import MATERIALS_FOLDER
from assistant.study.session.workspace import (
    clear_abandoned_workspaces,
    clear_workspaces,
    fresh_workspace,
    hold_workspaces,
)

_SECONDS_TO_CLOSE = 3


def describe(command: Sequence[str]) -> str:
    """The command as the researcher is shown it before it runs."""
    if _is_address(command):
        return f"Open {command[0]} in the browser"
    return (
        f"Open {PRACTICE_APP}, which comes with Foretask" if tuple(command) == (PRACTICE_APP,) else shlex.join(command)
    )


def can_start(command: Sequence[str], folder: Path) -> bool:
    return _is_address(command) or _arguments(command, folder) is not None


class Launcher:
    """Keeps one program open at a time, and its copy of the materials, so that each start command begins afresh."""

    def __init__(self, folder: Path) -> None:
        self.workspace: Path | None = None
        self._folder, self._workspaces = folder, Home.default().workspaces
        self._process: subprocess.Popen[bytes] | None = None
        self._hold: sqlite3.Connection | None = None
        clear_abandoned_workspaces(self._workspaces)

    @property
    def has_crashed(self) -> bool:
        """A program that ends without an error was closed, or handed its work to one that was running."""
        return bool(self._process and self._process.poll())

    def start(self, command: Sequence[str], materials: str | None = None) -> None:
        self.close()
        if _is_address(command):
            if not webbrowser.open(command[0]):
                raise UserError(f"No browser could be started. Open {command[0]} by hand.")
        elif arguments := _arguments(command, self._folder):
            self._hold = hold_workspaces(self._workspaces)
            self.workspace = fresh_workspace(self._workspaces, self._folder, materials or MATERIALS_FOLDER, command[1:])
            quiet = subprocess.DEVNULL
            self._process = subprocess.Popen(
                arguments, cwd=self.workspace, stdin=quiet, stdout=quiet, stderr=quiet, start_new_session=True
            )
        else:
            raise UserError(f"{command[0]} is not on this machine. Open the application by hand.")

    def close(self) -> None:
        self._end_program()
        self.workspace = None
        clear_workspaces(self._workspaces)
        if self._hold:
            self._hold.close()

    def _end_program(self) -> None:
        process, self._process = self._process, None
        if process is None or process.poll() is not None:
            return
        if sys.platform == "win32":
            process.terminate()
        else:
            # The whole group: many applications are started by a script.
            os.killpg(process.pid, signal.SIGTERM)
        try:
            process.wait(_SECONDS_TO_CLOSE)
        except subprocess.TimeoutExpired:
            process.kill()  # Otherwise the next start would be handed to it, with the last trial's work.


def _is_address(command: Sequence[str]) -> bool:
    return len(command) == 1 and command[0].lower().startswith(("http://", "https://"))


def _arguments(command: Sequence[str], folder: Path) -> list[str] | None:
    if tuple(command) == (PRACTICE_APP,):
        return child_command("practice")
    name = command[0]
    program = shutil.which(name if Path(name).name == name else folder / name)
    return [str(program), *command[1:]] if program else None
