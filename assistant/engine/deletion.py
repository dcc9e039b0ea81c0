"""Deleting, which is slow on a large store and so is done on another thread."""

import logging
import shutil
import threading
from collections.abc import Callable
from contextlib import suppress

from assistant.errors import EXPECTED_ERRORS
from assistant.home import Home
from db.deletion.erasure import erase_store
from db.deletion.events import expire
from db.store import Store

_FIRST_EXPIRY_SECONDS = 20.0
_EXPIRY_EVERY_SECONDS = 3600.0
_log = logging.getLogger(__name__)


class Retention:
    """Removes passive history once it is older than the person wants."""

    def __init__(self, store: Store, clock: Callable[[], float]) -> None:
        self._store, self._clock = store, clock
        self._due = clock() + _FIRST_EXPIRY_SECONDS

    def tick(self, keep_days: int, now: float) -> None:
        if keep_days and self._clock() >= self._due:
            self._due = self._clock() + _EXPIRY_EVERY_SECONDS
            threading.Thread(target=self._expire, args=(keep_days, now), name="retention", daemon=True).start()

    def _expire(self, keep_days: int, now: float) -> None:
        try:
            expire(self._store, keep_days, now)
        except EXPECTED_ERRORS:
            _log.exception("Old history could not be removed; it will be tried again")


def erase_home(home: Home, store: Store) -> None:
    """Remove all that Foretask keeps."""
    # The files first: consent ends whatever happens next, and the store needs room to be rebuilt.
    models = (home.model, home.background, home.behaviour_model)
    unfinished = home.folder.glob(".*.part")
    for file in (home.settings, *models, home.recent_studies, *unfinished):
        file.unlink(missing_ok=True)
    for folder in (home.guides, home.demo.folder):
        with suppress(FileNotFoundError):
            shutil.rmtree(folder)
    if home.log.exists():
        home.log.write_bytes(b"")
    erase_store(store)
