"""What follows every deletion: its bytes leave the file, the log, the backups and the models."""

import time
import uuid
from collections.abc import Iterator
from contextlib import closing, contextmanager, suppress
from dataclasses import dataclass, field
from pathlib import Path
from uuid import UUID

from sqlalchemy import Connection, delete, exists, select

from db.connections import connect, plain_errors
from db.deletion import model_files
from db.errors import BusyStoreError, StoreError
from db.facts import read_fact, write_fact
from db.keys import ActionKey
from db.queries.actions import drop_unused_actions, hide_unheld_names
from db.schema import actions, episodes, facts, goals, hints, manners, metadata, people, recordings, wordings
from db.store import Store

_LOG_WAIT_SECONDS = 120.0
_PURGE_DUE = "purge due"
_DROP_HIDDEN = delete(recordings).where(recordings.c.person_id.is_(None))


@dataclass
class Erasure:
    people: set[UUID] = field(default_factory=set)
    """Whose data is being deleted."""
    retired_models: list[Path] = field(default_factory=list)
    set_aside_before: float = float("inf")
    """Damaged files that were set aside before this time are deleted too."""

    def note(self, connection: Connection) -> None:
        """Retire the models and note a purge as due, in the deleting transaction, so that a crash skips neither."""
        if self.people:
            self.retired_models += model_files.retire_models(connection, self.people)
            write_fact(connection, "erasure", uuid.uuid4().hex)
        write_fact(connection, _PURGE_DUE, str(self.set_aside_before))


@contextmanager
def erasing(store: Store) -> Iterator[tuple[Connection, Erasure]]:
    """A transaction that deletes. On a large store what follows takes seconds, so keep it off the interface thread."""
    erasure = Erasure()
    with store.backups.long_job():
        with store.writing() as connection:
            yield connection, erasure
            erasure.note(connection)
        purge_if_due(store)


def purge_if_due(store: Store) -> None:
    """Finish the latest deletion, which a crash may have cut short. Needs the lock on long jobs."""
    with store.reading() as connection:
        if not (set_aside_before := read_fact(connection, _PURGE_DUE)):
            return
    with store.writing() as connection:
        connection.execute(_DROP_HIDDEN)
        drop_leftovers(connection)
    # The backups go only once the store has proved readable from end to end.
    _rewrite(store.path)
    store.backups.discard(float(set_aside_before))
    with store.writing() as connection:
        connection.execute(delete(facts).where(facts.c.name == _PURGE_DUE))
    # The deletion has succeeded even if there is no room for a new backup; the next one that is due reports that.
    with suppress(StoreError, OSError):
        store.backups.make()


def drop_leftovers(connection: Connection) -> None:
    """Remove the actions, readable names, wordings and goals that nothing refers to any more."""
    drop_unused_actions(connection)
    hide_unheld_names(connection)
    connection.execute(delete(wordings).where(wordings.c.token.not_in(select(actions.c.token))))
    unused = (~exists().where(table.c.goal == goals.c.number) for table in (episodes, hints, manners))
    connection.execute(delete(goals).where(*unused))


def drop_unfinished_batches(connection: Connection) -> None:
    """Remove what a failed or killed import or merge had staged. Needs the lock on long jobs."""
    if connection.execute(_DROP_HIDDEN).rowcount:
        drop_leftovers(connection)


def erase_store(store: Store) -> list[Path]:
    """Empty the store, give it a new key and return the models that were deleted. Close its writers first."""
    try:
        with erasing(store) as (connection, erasure):
            erasure.people.update(connection.scalars(select(people.c.id)))
            erasure.note(connection)
            for table in reversed(metadata.sorted_tables):
                if table is not facts:
                    connection.execute(delete(table))
            write_fact(connection, "key", ActionKey().secret.hex())
    finally:
        # The key has changed even if the wiping then failed, as it does on a full disk.
        store.read_key()
    return erasure.retired_models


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
