"""Locks between processes: one tray per home, and no tray at work while a study's participant is at the computer."""

from PySide6.QtCore import QLockFile

from assistant.home import Home
from db.files import write_text


class Instance:
    def __init__(self, home: Home) -> None:
        self._request = home.create().folder / "open.request"
        self._lock = QLockFile(str(home.folder / "foretask.lock"))
        # Only the death of its owner makes the lock stale, never its age.
        self._lock.setStaleLockTime(0)
        self.is_first = self._lock.tryLock(0) or self._lock.error() != QLockFile.LockError.LockFailedError

    def ask_first_to_open(self, guide: str) -> None:
        write_text(self._request, guide)

    def take_request(self) -> str | None:
        """The path of a guide to open, "" for the window alone, or None if nothing was asked."""
        if not self._request.exists():
            return None
        guide = self._request.read_text(encoding="utf-8")
        self._request.unlink()
        return guide


_LOCK_FILE = "desk.lock"
_WAIT_MS = 200
"""Long enough to outlast someone who only looks whether the desk is taken."""


def take_desk(home: Home, wait_ms: int = _WAIT_MS) -> QLockFile | None:
    """The lock, to keep for as long as the desk is needed; None if someone else has it."""
    lock = QLockFile(str(home.folder / _LOCK_FILE))
    # Only the death of its owner makes the lock stale, never its age.
    lock.setStaleLockTime(0)
    return lock if lock.tryLock(wait_ms) or lock.error() != QLockFile.LockError.LockFailedError else None


def is_desk_taken(home: Home) -> bool:
    return (home.folder / _LOCK_FILE).exists() and take_desk(home, wait_ms=0) is None
