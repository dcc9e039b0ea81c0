"""Locks between processes: one tray per home, and no tray at work while a study's participant is at the computer."""

from pathlib import Path

from PySide6.QtCore import QLockFile

from assistant.home import Home

_WAIT_MS = 200
"""Long enough to outlast someone who only looks whether a study is running."""


def take_tray_lock(home: Home) -> QLockFile | None:
    """The lock, to keep for as long as it is needed; None if another process has it."""
    return _take(home.create().folder / "foretask.lock", 0)


def take_study_lock(home: Home) -> QLockFile | None:
    return _take(home.folder / "study.lock", _WAIT_MS)


def is_study_running(home: Home) -> bool:
    path = home.folder / "study.lock"
    return path.exists() and _take(path, 0) is None


def _take(path: Path, wait_ms: int) -> QLockFile | None:
    lock = QLockFile(str(path))
    # Only the death of its owner makes the lock stale, never its age.
    lock.setStaleLockTime(0)
    return lock if lock.tryLock(wait_ms) or lock.error() != QLockFile.LockError.LockFailedError else None
