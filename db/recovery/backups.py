"""The folder beside a store: its rotating backups, the files set aside, and the lock on long jobs."""

import re
import sqlite3
import time
from collections.abc import Iterator
from contextlib import closing, contextmanager
from datetime import UTC, datetime
from pathlib import Path
from shutil import copyfile, rmtree
from tempfile import TemporaryDirectory
from uuid import UUID

from sqlalchemy import Connection

from db.connections import check_pages, connect, plain_errors
from db.errors import DamagedStoreError
from db.files import drafts_of, replacing

BACKUPS_KEPT = 3
BACKUP_EVERY_SECONDS = 24 * 3600
LONG_JOB_WAIT_SECONDS = 600.0
_SCRATCH_PREFIX = ".scratch-"
_SALVAGED = "-salvaged-"
_PARTS = ("-wal", "-shm", "-journal", "")
_STAMP = "%Y%m%d-%H%M%S-%f"


class Backups:
    def __init__(self, store_path: Path) -> None:
        self._store = store_path
        self.folder = store_path.with_name(f"{store_path.name}.backups")
        self._damage_mark = self.folder / "damage-seen"

    @contextmanager
    def long_job(self, wait_seconds: float = LONG_JOB_WAIT_SECONDS) -> Iterator[None]:
        """Let one import, merge, deletion, backup or repair run at a time. Recording never waits for this lock."""
        self._store.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
        self.folder.mkdir(mode=0o700, exist_ok=True)
        lock = self.folder / "lock"
        if not lock.exists():
            lock.touch(mode=0o600)
        # An empty database is a lock that works on every platform and dies with its process.
        with plain_errors(self._store), closing(connect(lock, wait_seconds)) as connection:
            connection.execute("PRAGMA journal_mode = OFF")
            connection.execute("BEGIN IMMEDIATE")
            yield

    def newest_first(self) -> list[Path]:
        return sorted(self.folder.glob("backup-*.db"), reverse=True)

    def is_due(self) -> bool:
        return all(abs(time.time() - backup.stat().st_mtime) > BACKUP_EVERY_SECONDS for backup in self.newest_first())

    def make(self) -> None:
        """Copy the store, and drop the oldest backup only once the copy has proved sound. Needs `long_job`."""
        self.drop_unfinished()
        with self._rotating() as draft:
            copy_store(self._store, draft)
            try:
                check_pages(draft)
            except DamagedStoreError:
                self.mark_damage()
                check_pages(self._store)
                raise

    def add(self, file: Path) -> None:
        """Take a sound, closed file as the newest backup."""
        with self._rotating() as draft:
            copyfile(file, draft)

    @contextmanager
    def _rotating(self) -> Iterator[Path]:
        earlier = self.newest_first()
        # Numbered, not dated: the order must survive a clock that is set back.
        number = int(earlier[0].stem.removeprefix("backup-")) + 1 if earlier else 1
        with replacing(self.folder / f"backup-{number:06}.db") as draft:
            yield draft
        for backup in earlier[BACKUPS_KEPT - 1 :]:
            remove_database(backup)

    @contextmanager
    def scratch(self) -> Iterator[Path]:
        """A folder for working copies, which the next long job removes if this one is killed."""
        with TemporaryDirectory(prefix=_SCRATCH_PREFIX, dir=self.folder) as folder:
            yield Path(folder)

    def drop_unfinished(self) -> None:
        """Remove what a killed backup, repair or merge left behind. Needs `long_job`."""
        for draft in (*self.folder.glob(".*.part"), *drafts_of(self._store)):
            draft.unlink(missing_ok=True)
        for scratch in self.folder.glob(f"{_SCRATCH_PREFIX}*"):
            rmtree(scratch)

    def waiting_file(self, recording: UUID) -> Path:
        return self.folder / f"waiting-{recording.hex}.json"

    def waiting_files(self) -> list[Path]:
        return sorted(self.folder.glob("waiting-*.json"))

    def mark_damage(self) -> None:
        """Have the next opening check the whole file, which takes too long to do every time."""
        self.folder.mkdir(mode=0o700, exist_ok=True)
        self._damage_mark.touch(mode=0o600)

    @property
    def is_damage_marked(self) -> bool:
        return self._damage_mark.exists()

    def clear_damage_mark(self) -> None:
        self._damage_mark.unlink(missing_ok=True)

    def set_aside(self, file: Path, is_salvaged: bool = False) -> Path:
        """Move a database and its log to a name that no rotation will take.

        If it `is_salvaged`, the store has all that it holds, and the next deletion removes it.
        """
        parts = [suffix for suffix in _PARTS if Path(f"{file}{suffix}").exists()]
        is_salvaged |= not any(Path(f"{file}{suffix}").stat().st_size for suffix in parts)
        target = self.folder / f"set-aside-{datetime.now(UTC):{_STAMP}}{_SALVAGED if is_salvaged else '-'}{file.name}"
        if parts:
            target.touch(mode=0o600)  # A log without its file is listed under this name too.
        for suffix in parts:
            Path(f"{file}{suffix}").replace(f"{target}{suffix}")
        return target

    def set_aside_files(self) -> list[Path]:
        return sorted(file for file in self.folder.glob("set-aside-*") if not file.name.endswith(_PARTS[:-1]))

    def is_salvaged(self, file: Path) -> bool:
        return re.match(rf"set-aside-\d+-\d+-\d+{_SALVAGED}", file.name) is not None

    def delete_set_aside(self, files: list[Path] | None = None) -> list[Path]:
        """These or, by default, all. They may hold data that the store has lost, so the person must have agreed."""
        with self.long_job():
            files = self.set_aside_files() if files is None else files
            for file in files:
                remove_database(file)
        return files


def remove_database(file: Path) -> None:
    for suffix in _PARTS:
        Path(f"{file}{suffix}").unlink(missing_ok=True)


def holds_more(connection: Connection, schema: str, than: str) -> bool:
    """Whether one attached store has a person, or a stretch of recording, that the other never had or has lost.

    A deletion leaves the row of a recording and its length, so what was deleted does not count.
    """
    query = f"""SELECT EXISTS (SELECT 1 FROM {schema}.people WHERE id NOT IN (SELECT id FROM {than}.people))
        OR EXISTS (SELECT 1 FROM {schema}.recordings mine WHERE person_id IS NOT NULL AND NOT EXISTS (
            SELECT 1 FROM {than}.recordings other WHERE other.id = mine.id AND other.length >= mine.length))"""
    return bool(connection.exec_driver_sql(query).scalar_one())


def copy_store(source: Path, target: Path) -> None:
    """Copy one consistent state of a store that may be in use over an existing file, as a single file."""
    with plain_errors(source), closing(connect(source)) as original, closing(sqlite3.connect(target)) as copy:
        copy.execute("PRAGMA journal_mode = OFF")
        original.backup(copy)
        copy.execute("PRAGMA journal_mode = DELETE")
