"""Starting at login, which the person switches on and off."""

import re
import sys
from collections.abc import Sequence

if sys.platform == "win32":
    import subprocess
    import winreg
    from contextlib import suppress

    _RUN_KEY = r"Software\Microsoft\Windows\CurrentVersion\Run"
    _VALUE = "Foretask"

    def is_enabled() -> bool:
        with suppress(FileNotFoundError), winreg.OpenKey(winreg.HKEY_CURRENT_USER, _RUN_KEY) as key:
            winreg.QueryValueEx(key, _VALUE)
            return True
        return False

    def enable(command: Sequence[str]) -> None:
        with winreg.CreateKey(winreg.HKEY_CURRENT_USER, _RUN_KEY) as key:
            winreg.SetValueEx(key, _VALUE, 0, winreg.REG_SZ, subprocess.list2cmdline(command))

    def disable() -> None:
        with suppress(FileNotFoundError), winreg.CreateKey(winreg.HKEY_CURRENT_USER, _RUN_KEY) as key:
            winreg.DeleteValue(key, _VALUE)

else:
    import plistlib
    from pathlib import Path

    import platformdirs

    from db.files import write_text

    _AGENT = "org.foretask.Foretask"

    def _entry_file() -> Path:
        if sys.platform == "darwin":
            return Path.home() / "Library" / "LaunchAgents" / f"{_AGENT}.plist"
        return platformdirs.user_config_path("autostart") / "foretask.desktop"

    def is_enabled() -> bool:
        return _entry_file().exists()

    def enable(command: Sequence[str]) -> None:
        if sys.platform == "darwin":
            # Without the process type, launchd throttles the agent as a background job.
            agent = {
                "Label": _AGENT,
                "ProgramArguments": list(command),
                "RunAtLoad": True,
                "ProcessType": "Interactive",
            }
            entry = plistlib.dumps(agent).decode()
        else:
            entry = f"[Desktop Entry]\nType=Application\nName=Foretask\nIcon=foretask\nExec={exec_line(command)}\n"
        write_text(_entry_file(), entry)

    def disable() -> None:
        _entry_file().unlink(missing_ok=True)


def exec_line(command: Sequence[str]) -> str:
    """A desktop entry's Exec value: arguments are quoted first, and then the whole is escaped as a string."""
    quoted = ('"{}"'.format(re.sub(r'(["`$\\])', r"\\\1", argument)) for argument in command)
    return " ".join(quoted).replace("\\", "\\\\").replace("%", "%%")
