"""Opens an installed application by its name. What is run always comes from this machine's own list of them."""

import configparser
import os
import re
import shlex
import subprocess
import sys
from collections.abc import Callable, Iterator
from contextlib import suppress
from functools import partial
from pathlib import Path

import platformdirs

from assistant.capture.naming.applications import everyday_name, is_named_by

Opener = Callable[[], object]


def opener_of(name: str) -> Opener | None:
    """None if no installed application has this name."""
    return next((opener for names, opener in _installed() if any(_is_called(each, name) for each in names)), None)


def _is_called(program: str, name: str) -> bool:
    return bool(program) and is_named_by(everyday_name(program), name)


def _start(*command: str) -> None:
    quiet = subprocess.DEVNULL
    subprocess.Popen(command, stdin=quiet, stdout=quiet, stderr=quiet, cwd=Path.home(), start_new_session=True)


if sys.platform == "win32":

    def _installed() -> Iterator[tuple[list[str], Opener]]:
        for root in filter(None, map(os.environ.get, ("APPDATA", "PROGRAMDATA"))):
            for link in Path(root, "Microsoft", "Windows", "Start Menu", "Programs").rglob("*.lnk"):
                yield [link.stem], partial(os.startfile, link)

elif sys.platform == "darwin":

    def _installed() -> Iterator[tuple[list[str], Opener]]:
        for folder in (Path.home() / "Applications", Path("/Applications"), Path("/System/Applications")):
            for bundle in folder.glob("*.app"):
                yield [bundle.stem], partial(_start, "open", os.fspath(bundle))

else:

    def _installed() -> Iterator[tuple[list[str], Opener]]:
        """The entries that the desktop's own menu offers."""
        folders = (folder / "applications" for folder in platformdirs.PlatformDirs().iter_data_paths())
        for path in (path for folder in folders for path in sorted(folder.glob("*.desktop"))):
            parser = configparser.ConfigParser(interpolation=None, strict=False)
            with suppress(OSError, ValueError, KeyError, configparser.Error):
                parser.read(path, encoding="utf-8")
                entry = parser["Desktop Entry"]
                command = [part for part in shlex.split(entry["Exec"]) if not re.fullmatch(r"%\w|@@u?", part)]
                if command and "true" not in map(entry.get, ("NoDisplay", "Hidden", "Terminal")):
                    yield [path.stem, entry.get("StartupWMClass", ""), entry["Name"]], partial(_start, *command)
