"""What follows every deletion: its bytes leave the file, the log and the backups, and its models are outdated."""

import time
import uuid
from collections.abc import Iterator
from contextlib import closing, contextmanager, suppress
from dataclasses import dataclass, field
from pathlib import Path
from uuid import UUID

from sqlalchemy import Connection, delete

from db.connections import connect, plain_errors
from db.deletion.leftovers import drop_leftovers
from db.deletion.model_files import mark_outdated
from db.deletion.purging import purge_copies
from db.errors import BusyStoreError, StoreError
from db.facts import DAYS_SEEN, LAST_ERASURE, PURGE_DUE, WITHHELD, delete_fact, read_fact, write_fact
from db.keys import ActionKey
from db.recovery.backups import remove_database
from db.schema import facts, metadata
from db.store import LAST_BATCH, Store

_LOG_WAIT_SECONDS = 120.0


@dataclass
class Erasure:
    people: set[UUID] = field(default_factory=set)
    """Whose data is being deleted."""
    discards_training: bool = True
    """Whether a model that is being trained now must not be kept."""

    def note(self, connection: Connection) -> None:
        """Outdate the models and note a purge as due, in the deleting transaction, so that a crash skips neither."""
        mark_outdated(connection, self.people)
        if self.people and self.discards_training:
            write_fact(connection, LAST_ERASURE, uuid.uuid4().hex)
        write_fact(connection, PURGE_DUE, "yes")


@contextmanager
def erasing(store: Store) -> Iterator[tuple[Connection, Erasure]]:
    """A transaction that deletes. On a large store what follows takes seconds, so keep it off the interface thread."""
    erasure = Erasure()
    with store.backups.long_job():
        store.take_in_waiting()
        with store.writing() as connection:
            yield connection, erasure
            erasure.note(connection)
        purge_if_due(store)


def purge_if_due(store: Store) -> None:
    """Finish the latest deletion, which a crash may have cut short. Needs the lock on long jobs."""
    with store.reading() as connection:
        if not read_fact(connection, PURGE_DUE):
            return
    with store.writing() as connection:
        drop_leftovers(connection)
    # The backups are touched only once the store has proved readable from end to end.
    _rewrite(store.path)
    store.take_in_waiting()
    purge_copies(store)
    with store.writing() as connection:
        delete_fact(connection, PURGE_DUE)
        # Importing again may move events, and an earlier backup has now lost them from their old place.
        last_batch = float(read_fact(connection, LAST_BATCH) or 0)
    # The deletion has succeeded even if there is no room for a new backup; the next one that is due reports that.
    with suppress(StoreError, OSError):
        if store.backups.is_due() or store.backups.newest_first()[0].stat().st_mtime < last_batch:
            store.backups.make()


def erase_store(store: Store) -> None:
    """Empty the store, give it a new key, and remove its backups and what was set aside. Close its writers first."""
    kept = []
    try:
        with erasing(store) as (connection, _):
            for file in (*store.backups.newest_first(), *store.backups.set_aside_files()):
                try:
                    remove_database(file)
                except OSError:
                    kept.append(str(file))
            for table in reversed(metadata.sorted_tables):
                if table is not facts:
                    connection.execute(delete(table))
            delete_fact(connection, DAYS_SEEN)
            delete_fact(connection, WITHHELD)
            write_fact(connection, LAST_ERASURE, uuid.uuid4().hex)
            write_fact(connection, "key", ActionKey().secret.hex())
    finally:
        # The key has changed even if the wiping then failed, as it does on a full disk.
        store.read_key()
    if kept:
        raise StoreError(f"The store is erased, but {', '.join(kept)} could not be deleted. Delete that by hand.")


def _rewrite(path: Path) -> None:
    """`secure_delete` misses the copies of rows that page splits left behind, so rebuild the file and empty its log."""
    with plain_errors(path), closing(connect(path)) as connection:
        connection.execute("VACUUM")
        # A waiting checkpoint holds the write lock, so wait in short turns that let the recorder in.
        connection.execute("PRAGMA busy_timeout = 200")
        deadline = time.monotonic() + _LOG_WAIT_SECONDS
        while connection.execute("PRAGMA wal_checkpoint(TRUNCATE)").fetchone()[0]:
            if time.monotonic() > deadline:
                raise BusyStoreError(
                    f"The data is deleted, but another program is reading {path}, so its bytes are not yet wiped. "
                    "Close that program and repeat the command."
                )
            time.sleep(0.2)
