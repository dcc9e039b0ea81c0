"""Removing from the backups, and from the files set aside, what has been deleted from the store."""

import os
from contextlib import closing
from pathlib import Path

from sqlalchemy import Connection, delete, select

from db.connections import check_pages, connect, plain_errors, transaction_on
from db.deletion.leftovers import drop_leftovers
from db.deletion.tombstones import add_marks, drop_buried, read_marks
from db.errors import DamagedStoreError, StoreError
from db.facts import read_key
from db.recovery.backups import holds_more, remove_database
from db.schema import actions, facts, goals, metadata, people, tombstones
from db.store import Store
from db.versions import FORMAT_VERSION, read_version

# Goals and actions go when nothing refers to them: a goal that was merged into another still owns examples here.
_NOT_MATCHED_BY_KEY = (facts, tombstones, goals, actions)


def purge_copies(store: Store) -> None:
    """Needs the lock on long jobs. A file that cannot be removed is reported once all the others are done."""
    backups, failures = store.backups, []
    backups.drop_unfinished()
    set_aside = backups.set_aside_files()
    for file in (*backups.newest_first(), *set_aside):
        try:
            if file in set_aside:
                if backups.is_salvaged(file) or _try_purge(store, file) is False:
                    remove_database(file)
            elif (has_more := _try_purge(store, file)) is None:
                remove_database(file)  # The store has just proved sound, and is backed up next.
            elif has_more:
                backups.set_aside(file)
        except OSError:
            failures.append(str(file))
    if failures:
        raise StoreError(
            f"The data is deleted from the store, but not from {', '.join(failures)}. Delete that by hand."
        )


def _try_purge(store: Store, file: Path) -> bool | None:
    """Whether the file holds data that the store has lost; None if it cannot be read, or rewritten."""
    try:
        return _purge(store, file)
    except StoreError:
        return None


def _purge(store: Store, file: Path) -> bool:
    made = file.stat()
    check_pages(file)
    if not (version := read_version(file)):
        raise DamagedStoreError
    if version < FORMAT_VERSION:
        from db.migrations import upgrade  # Alembic is slow to import and large.

        upgrade(file)
    with store.reading() as live:
        key, marks, living = read_key(live), read_marks(live), set(live.scalars(select(people.c.id)))
    with transaction_on(file, beside=store.path) as connection:
        add_marks(connection, marks)
        drop_buried(connection, marks, [key])
        if is_same_store := read_key(connection) == key:
            absent = set(connection.scalars(select(people.c.id))) - living
            connection.execute(
                delete(people).where(people.c.id.in_([each for each in absent if key.mark(each) in marks]))
            )
        has_more = holds_more(connection, "main", than="beside")
        if is_same_store and not has_more:
            _drop_what_the_store_lacks(connection)
        drop_leftovers(connection)
    if not (is_same_store or has_more):
        remove_database(file)  # Another store's rows cannot be matched by number, and this one has them all.
        return False
    with plain_errors(file), closing(connect(file)) as rewriting:
        rewriting.execute("VACUUM")
    os.utime(file, ns=(made.st_atime_ns, made.st_mtime_ns))
    return has_more


def _drop_what_the_store_lacks(connection: Connection) -> None:
    """Matching rows, and not repeating the deletion, also finds a task that has been renamed since."""
    for table in metadata.sorted_tables:
        if table not in _NOT_MATCHED_BY_KEY:
            same = " AND ".join(f'kept."{column.name}" = {table.name}."{column.name}"' for column in table.primary_key)
            connection.exec_driver_sql(
                f"DELETE FROM main.{table.name} WHERE NOT EXISTS (SELECT 1 FROM beside.{table.name} kept WHERE {same})"
            )
    connection.exec_driver_sql(  # Importing again has moved these, events and all.
        """DELETE FROM main.episodes WHERE recording != (
            SELECT recording FROM beside.episodes kept WHERE kept.id = episodes.id)"""
    )
    # What a deletion takes out of a row that stays.
    connection.exec_driver_sql(
        """UPDATE main.episodes SET (first, last, profile, clues) = (kept.first, kept.last, kept.profile, kept.clues)
        FROM beside.episodes kept WHERE kept.id = episodes.id AND (kept.first, kept.last, kept.profile, kept.clues)
            IS NOT (episodes.first, episodes.last, episodes.profile, episodes.clues)"""
    )
