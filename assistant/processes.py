"""Starting Foretask's other processes, from a checkout, a wheel or a frozen build alike."""

import sys
from pathlib import Path

PRACTICE_APP = "Practice Mail"
CHILD_FLAG = "--child"
CHILD_MODULES = {
    "capture": "assistant.capture.process.child",
    "job": "assistant.jobs",
    "practice": "assistant.ui.onboarding.practice_mail",
}


def own_command(*arguments: str) -> list[str]:
    """The command line that runs `foretask ARGUMENTS` from this installation."""
    if getattr(sys, "frozen", False):
        return [sys.executable, *arguments]
    # -P: a folder named `db` in the working directory must not hide the package.
    return [sys.executable, "-P", "-m", "assistant", *arguments]


def login_command() -> list[str]:
    """Starts the tray; on Windows by the program's twin that opens no console (pythonw.exe, foretaskw.exe)."""
    program, *arguments = own_command()
    twin = Path(program).with_stem(f"{Path(program).stem}w")
    return [str(twin) if sys.platform == "win32" and twin.exists() else program, *arguments]


def child_command(name: str, *arguments: str) -> list[str]:
    """The command line that calls `main(arguments)` in one of CHILD_MODULES."""
    return own_command(CHILD_FLAG, name, *arguments)
