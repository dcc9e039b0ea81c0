"""The folder that a task's program runs in: a fresh copy of the materials, outside the study's folder.

So the originals never change, and what a participant types does not travel with the study.
"""

import shutil
import sqlite3
import stat
import tempfile
from collections.abc import Sequence
from contextlib import closing, suppress
from pathlib import Path, PurePath

from assistant.study.design.protocol import MATERIALS_FOLDER


def fresh_workspace(root: Path, study_folder: Path, materials: str, arguments: Sequence[str]) -> Path:
    """Copy the folder `materials` as “materials”, and whatever else in the study's folder an argument names."""
    clear_workspaces(root)
    root.mkdir(mode=0o700, parents=True, exist_ok=True)
    # A new name each time, so that a program does not offer to recover the last trial's work.
    workspace = Path(tempfile.mkdtemp(prefix="trial-", dir=root))
    named = {part for argument in arguments for part in PurePath(argument.rpartition("=")[2]).parts[:1]}
    copies = {each.name: each for each in study_folder.iterdir() if each.name in named}
    for name, original in (copies | {MATERIALS_FOLDER: study_folder / materials}).items():
        if original.is_dir():
            shutil.copytree(original, workspace / name, ignore_dangling_symlinks=True)
        elif original.is_file():
            shutil.copy2(original, workspace / name)
    _make_writable(workspace)
    return workspace


def clear_workspaces(root: Path) -> None:
    shutil.rmtree(root, ignore_errors=True)


def hold_workspaces(root: Path) -> sqlite3.Connection:
    """Mark the copy as in use until this is closed or the process dies. SQLite's is a lock that every platform has."""
    root.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
    if not (path := root.with_suffix(".lock")).exists():  # Touching it would drop this process's lock on it.
        path.touch(mode=0o600)
    lock = sqlite3.connect(path, timeout=0, isolation_level=None, check_same_thread=False)
    with suppress(sqlite3.OperationalError):  # Another holds it, which serves as well.
        lock.execute("BEGIN EXCLUSIVE")
    return lock


def clear_abandoned_workspaces(root: Path) -> None:
    """Remove what a crash left, but not the copy that a participant is working on now."""
    if root.exists():
        with closing(hold_workspaces(root)) as lock:
            if lock.in_transaction:
                clear_workspaces(root)


def _make_writable(folder: Path) -> None:
    """Researchers protect their originals, and a copy keeps that."""
    for path in folder.rglob("*"):
        path.chmod(path.stat().st_mode | stat.S_IWUSR)
