"""Rebuilding a damaged or missing store from what it still holds and its newest sound backup."""

from contextlib import suppress
from datetime import datetime
from itertools import count
from pathlib import Path
from shutil import copyfile

from sqlalchemy import (
    JSON,
    ColumnElement,
    Connection,
    Float,
    Integer,
    Uuid,
    delete,
    exists,
    func,
    literal,
    not_,
    or_,
    select,
    update,
)

from db.connections import check_pages, transaction_on
from db.deletion.tombstones import drop_buried, read_marks
from db.errors import DamagedStoreError
from db.facts import read_key
from db.files import replacing
from db.keys import ActionKey
from db.migrations import upgrade
from db.recovery.backups import Backups, holds_more
from db.recovery.salvage import salvage
from db.schema import IN_EPISODE, actions, episodes, events, metadata, recordings
from db.versions import read_version


def restore(path: Path, backups: Backups, key: ActionKey) -> str:
    """Put the best store that can be had at `path`, if any, and say what was done. Needs the lock on long jobs."""
    is_missing = not path.exists()
    with backups.scratch() as scratch:
        base, unsound = _newest_sound(backups, scratch / "backup.db")
        if base:
            with transaction_on(scratch / "backup.db") as connection:
                key = read_key(connection)
        draft, is_whole, source = scratch / "backup.db", False, None
        for number, damaged in enumerate([path] * (not is_missing) + unsound):
            with suppress(DamagedStoreError):
                salvaged = scratch / f"salvaged-{number}.db"
                is_whole = rebuild(damaged, salvaged, backups.newest_first(), key, draft if base else None)
                draft, source = salvaged, damaged
                break
        is_whole &= source == path
        made = datetime.fromtimestamp(base.stat().st_mtime) if base else None
        for backup in [] if is_whole else unsound:
            backups.set_aside(backup)
        if source:
            # A backup first: if this is killed while the store is out of its place, the next start has it all.
            backups.add(draft)
        if not draft.exists():
            kept = backups.set_aside(path)
        else:
            with replacing(path) as restored:  # Copied first: on a full disk nothing has moved yet.
                copyfile(draft, restored)
                kept = backups.set_aside(path, is_salvaged=is_whole)
    fault = "missing" if is_missing else "damaged"
    backup_of = f"the backup of {made:%Y-%m-%d %H:%M}" if made else ""
    if is_whole:
        outcome = "has been repaired. Nothing was lost"
    elif source:
        added = f", and {backup_of}" if made else ""
        outcome = f"has been restored from what could still be read{added}. Some data may be lost"
    elif made:
        outcome = f"has been restored from {backup_of}. Anything stored after that is lost"
    else:
        outcome = "had no backup, so an empty one was begun"
    return f"The store was {fault} and {outcome}." + ("" if is_missing else f" The damaged file is {kept}.")


def rebuild(damaged: Path, target: Path, donors: list[Path], key: ActionKey, backup: Path | None = None) -> bool:
    """Make a sound store at `target` from a damaged one and a backup in the current format. True if no row was lost."""
    incomplete = salvage(damaged, target, donors, key)
    with transaction_on(target, beside=backup, foreign_keys=False) as connection:
        lost = _drop_garbled(connection)
        if backup and read_key(connection) == key:
            # A table that was read to its end lacks only what was deleted, unless the store's log is gone too.
            is_behind = holds_more(connection, "beside", than="main")
            for table in metadata.sorted_tables:
                if is_behind or lost or table.name in incomplete:
                    names = ", ".join(f'"{name}"' for name in table.c.keys())  # noqa: SIM118
                    connection.exec_driver_sql(
                        f"INSERT OR IGNORE INTO main.{table.name} ({names}) SELECT {names} FROM beside.{table.name}"
                    )
        lost += _drop_orphans(connection)
        if lost or "events" in incomplete:
            _reopen_merged_recordings(connection, has_backup=backup is not None)
    with transaction_on(target) as connection:
        drop_buried(connection, read_marks(connection), [read_key(connection)])
    return not (incomplete or lost)


def _newest_sound(backups: Backups, copy: Path) -> tuple[Path | None, list[Path]]:
    """The backup that was copied to `copy` and migrated there, and the newer ones, which are damaged."""
    unsound: list[Path] = []
    for backup in backups.newest_first():
        with suppress(DamagedStoreError):
            check_pages(backup)
            if read_version(backup):
                copyfile(backup, copy)
                upgrade(copy)
                return backup, unsound
        unsound.append(backup)
    return None, unsound


def _drop_garbled(connection: Connection) -> int:
    """A page that was partly overwritten gives rows whose values are of the wrong kind."""
    dropped = 0
    for table in metadata.sorted_tables:
        wrong: list[ColumnElement[bool]] = []
        for column in table.c:
            if isinstance(column.type, Integer | Float):
                wrong.append(func.typeof(column).not_in(["integer", "real", "null"]))
            elif isinstance(column.type, Uuid):
                wrong.append(not_(column.op("GLOB", is_comparison=True)(literal("[0-9a-f]" * 32))))
            elif isinstance(column.type, JSON):
                wrong.append(column.is_not(None) & (func.json_valid(column) == 0))
        if wrong:
            dropped += connection.execute(delete(table).where(or_(*wrong))).rowcount
    return dropped


def _drop_orphans(connection: Connection) -> int:
    """Remove the rows that refer to a lost one, and let each recording's length cover its events."""
    dropped = connection.execute(delete(events).where(events.c.action.not_in(select(actions.c.number)))).rowcount
    for table in metadata.sorted_tables:
        for reference in table.foreign_keys:
            is_orphan = reference.parent.is_not(None) & reference.parent.not_in(select(reference.column))
            dropped += connection.execute(delete(table).where(is_orphan)).rowcount
    dropped += connection.execute(delete(episodes).where(~exists().where(IN_EPISODE))).rowcount
    used = select(func.coalesce(func.max(events.c.sequence) + 1, 0)).where(events.c.recording == recordings.c.number)
    connection.execute(update(recordings).values(length=func.max(recordings.c.length, used.scalar_subquery())))
    return dropped


def _reopen_merged_recordings(connection: Connection, has_backup: bool) -> None:
    """A merge takes a missing event for a deleted one. End each recording at its first, so that merging again helps."""
    lengths = "SELECT id, length FROM beside.recordings"
    backed_up = {row.id: row.length for row in connection.exec_driver_sql(lengths)} if has_backup else {}
    for recording in connection.execute(select(recordings).where(recordings.c.is_merged)).all():
        held = set(connection.scalars(select(events.c.sequence).where(events.c.recording == recording.number)))
        length = next(sequence for sequence in count(backed_up.get(recording.id.hex, 0)) if sequence not in held)
        connection.execute(update(recordings).where(recordings.c.number == recording.number).values(length=length))
