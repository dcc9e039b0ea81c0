"""Deleting, which is slow on a large store and so is done on another thread."""

import logging
import shutil
import threading
from collections.abc import Callable
from contextlib import suppress

from assistant.errors import EXPECTED_ERRORS, UserError
from assistant.home import Home
from db.deletion.erasure import erase_store
from db.deletion.expiry import expire
from db.store import Store

_FIRST_EXPIRY_SECONDS = 20.0
_EXPIRY_EVERY_SECONDS = 3600.0
_log = logging.getLogger(__name__)


class Retention:
    """Removes passive history once it is older than the person wants, then calls `expired` on another thread."""

    def __init__(self, store: Store, clock: Callable[[], float], expired: Callable[[], object]) -> None:
        self._store, self._clock, self._expired = store, clock, expired
        self._checked = clock()
        self._due = self._checked + _FIRST_EXPIRY_SECONDS

    def tick(self, keep_days: int, now: float) -> None:
        if keep_days and (steady := self._clock()) >= self._due:
            arguments = (keep_days, now, steady - self._checked)
            self._checked, self._due = steady, steady + _EXPIRY_EVERY_SECONDS
            threading.Thread(target=self._expire, args=arguments, name="retention", daemon=True).start()

    def _expire(self, keep_days: int, now: float, steady_seconds: float) -> None:
        try:
            if expire(self._store, keep_days, now, steady_seconds):
                self._expired()
        except EXPECTED_ERRORS:
            _log.exception("Old history could not be removed; it will be tried again")


def erase_home(home: Home, store: Store) -> None:
    """Remove all that Foretask keeps, and nothing that was saved by another name or elsewhere.

    What cannot be deleted is named in an error once all the rest has gone.
    """
    # The files first: consent ends whatever happens next, and the store needs room to be rebuilt.
    models = (home.model, home.background, home.behaviour_model)
    unfinished = home.folder.glob(".*.part")
    left = []
    for path in (
        home.settings,
        home.training_options,
        *models,
        home.recent_studies,
        home.used_invitations,
        *unfinished,
        home.guides,
        home.workspaces,
        home.demo.folder,
    ):
        if path.is_dir() and not path.is_symlink():
            shutil.rmtree(path, ignore_errors=True)
        else:
            with suppress(OSError):
                path.unlink()
        if path.exists():
            left.append(str(path))
    try:
        if home.log.exists():
            home.log.write_bytes(b"")
    except OSError:
        left.append(str(home.log))
    erase_store(store)
    if left:
        raise UserError(f"Everything else is erased, but this could not be deleted: {', '.join(left)}.")
