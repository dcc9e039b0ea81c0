"""Runs the tasks' start commands, never through a shell."""

import os
import shlex
import shutil
import signal
import subprocess
import sys
import webbrowser
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path

from assistant.engine.demo import PRACTICE_APP
from assistant.errors import UserError
from assistant.processes import child_command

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
    """Keeps one program open at a time, so that each start command begins afresh."""

    def __init__(self, folder: Path) -> None:
        self._folder = folder
        self._process: subprocess.Popen[bytes] | None = None

    def start(self, command: Sequence[str]) -> None:
        self.close()
        if _is_address(command):
            if not webbrowser.open(command[0]):
                raise UserError(f"No browser could be started. Open {command[0]} by hand.")
        elif arguments := _arguments(command, self._folder):
            quiet = subprocess.DEVNULL
            self._process = subprocess.Popen(
                arguments, cwd=self._folder, stdin=quiet, stdout=quiet, stderr=quiet, start_new_session=True
            )
        else:
            raise UserError(f"{command[0]} is not on this machine. Open the application by hand.")

    def close(self) -> None:
        process, self._process = self._process, None
        if process is None or process.poll() is not None:
            return
        if sys.platform == "win32":
            process.terminate()
        else:
            # The whole group: many applications are started by a script.
            os.killpg(process.pid, signal.SIGTERM)
        with suppress(subprocess.TimeoutExpired):
            process.wait(_SECONDS_TO_CLOSE)


def _is_address(command: Sequence[str]) -> bool:
    return len(command) == 1 and command[0].lower().startswith(("http://", "https://"))


def _arguments(command: Sequence[str], folder: Path) -> list[str] | None:
    if tuple(command) == (PRACTICE_APP,):
        return child_command("practice")
    name = command[0]
    program = shutil.which(name if Path(name).name == name else folder / name)
    return [str(program), *command[1:]] if program else None
