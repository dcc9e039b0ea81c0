"""Chores that keep a store recoverable, done now and then by whoever writes to it."""

import logging

from db.deletion.erasure import purge_if_due
from db.deletion.leftovers import drop_unfinished_batches
from db.errors import BusyStoreError, StoreError
from db.store import Store

_WAIT_FOR_BACKUP_SECONDS = 10.0

log = logging.getLogger(__name__)


def keep_up(store: Store, backs_up_now: bool = False) -> None:
    """Clear up after a crashed import or deletion, and make the day's backup. A failure is logged, not raised."""
    try:
        with store.backups.long_job(wait_seconds=_WAIT_FOR_BACKUP_SECONDS if backs_up_now else 0):
            with store.writing() as connection:
                drop_unfinished_batches(connection)
            purge_if_due(store)
            if backs_up_now or store.backups.is_due():
                store.backups.make()
    except BusyStoreError:
        pass  # Another long job has the store; the chores can wait.
    except (StoreError, OSError) as error:
        log.warning("The store could not be backed up: %s", error)
