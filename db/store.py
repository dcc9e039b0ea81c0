"""Opening a store, and transactions on it."""

import logging
import platform
import sqlite3
from collections.abc import Iterator
from contextlib import AbstractContextManager, closing, contextmanager, suppress
from pathlib import Path
from typing import Self

from sqlalchemy import Connection, QueuePool, create_engine

from db import schema  # noqa: F401  (adds its tables to the metadata)
from db.backups import Backups
from db.connections import check_pages, connect, plain_errors
from db.errors import DamagedStoreError, StoreError
from db.facts import read_key, write_fact
from db.keys import ActionKey
from db.schema import metadata

FORMAT_VERSION = 2
"""The newest migration. Revisions are this number with four digits."""
LAST_BATCH = "last batch"
"""The fact that holds when an import or merge ended. What they bring keeps its own, older times."""
_APPLICATION_ID = int.from_bytes(b"FTSK")
_CHECKED_AT_OPENING_BYTES = 4 * 2**20

log = logging.getLogger(__name__)


class Store:
    """One SQLite file, usable from any thread and by several processes at once."""

    key: ActionKey

    def __init__(self, path: Path) -> None:
        self.path = path
        self.backups = Backups(path)
        self.notice = ""
        """What was done about damage found on opening, for the person to read."""
        self._engine = create_engine(
            "sqlite://", creator=lambda: connect(path), poolclass=QueuePool, pool_size=2, max_overflow=-1
        )

    @classmethod
    def open(cls, path: Path | str, create: bool = True, key: ActionKey | None = None) -> Self:
        """Open, and if need be create, migrate or restore, a store. `key` is the key of a new one."""
        store = cls(Path(path).resolve())
        if store.path.is_dir():
            raise StoreError(f"{path} is a folder. A store is a file, such as {Path(path) / 'store.db'}.")
        if not create and not store.path.exists():
            raise StoreError(f"There is no store at {path}. Record or import something first.")
        try:
            if not store._is_ready():
                with store.backups.long_job():
                    store._prepare(key or ActionKey())
            store.read_key()
        except BaseException:
            store.close()
            raise
        return store

    def read_key(self) -> None:
        with self.reading() as connection:
            self.key = read_key(connection)

    def close(self) -> None:
        self._engine.dispose()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()

    def reading(self) -> AbstractContextManager[Connection]:
        """One snapshot, which neither waits for a writer nor holds one up."""
        return self._transaction("BEGIN")

    def writing(self) -> AbstractContextManager[Connection]:
        """One transaction. Keep it short: the recorder waits for it."""
        return self._transaction("BEGIN IMMEDIATE")

    @contextmanager
    def _transaction(self, begin: str) -> Iterator[Connection]:
        try:
            with plain_errors(self.path), self._engine.begin() as connection:
                connection.exec_driver_sql(begin)
                yield connection
        except DamagedStoreError:
            with suppress(OSError):
                self.backups.mark_damage()
            raise

    def _is_ready(self) -> bool:
        """Whether the file can be used as it is. A file that is not ours to change is refused before anything is."""
        if not self.path.exists() or self.path.stat().st_size == 0:
            return False
        try:
            return self._check() == FORMAT_VERSION and not self.backups.is_damage_marked
        except DamagedStoreError:
            with self.path.open("rb") as file:
                header = file.read(72)
            if not self.backups.folder.is_dir() and header[68:] != _APPLICATION_ID.to_bytes(4):
                raise StoreError(f"{self.path} is not a Foretask store.") from None
            return False

    def _check(self) -> int:
        version = read_version(self.path)
        if self.backups.is_damage_marked or self.path.stat().st_size <= _CHECKED_AT_OPENING_BYTES:
            check_pages(self.path)
        return version

    def _prepare(self, key: ActionKey) -> None:
        """Decide again under the lock: another process may have done the work meanwhile."""
        version = 0
        if not self.path.exists():
            for orphan in self.backups.newest_first():
                self.backups.set_aside(orphan)
        else:
            try:
                version = self._check()
                if version == 0 and self.backups.newest_first():
                    raise DamagedStoreError
            except DamagedStoreError:
                self.notice = self.backups.restore()
                log.warning(self.notice)
                version = read_version(self.path) if self.path.exists() else 0
        self.backups.clear_damage_mark()
        self.path.touch(mode=0o600)
        with plain_errors(self.path), closing(connect(self.path)) as connection:
            connection.execute("PRAGMA journal_mode = WAL")
        if version == 0:
            self._create(key)
        elif version < FORMAT_VERSION:
            from db.migrations import upgrade  # Alembic is slow to import and large.

            self.backups.make()
            upgrade(self.path)

    def _create(self, key: ActionKey) -> None:
        self.path.chmod(0o600)
        with self.writing() as connection:
            connection.exec_driver_sql(f"PRAGMA application_id = {_APPLICATION_ID}")
            connection.exec_driver_sql("CREATE TABLE alembic_version (version_num VARCHAR(32) NOT NULL PRIMARY KEY)")
            connection.exec_driver_sql("INSERT INTO alembic_version VALUES (?)", (f"{FORMAT_VERSION:04}",))
            metadata.create_all(connection, checkfirst=False)
            write_fact(connection, "key", key.secret.hex())
            write_fact(connection, "machine", platform.node())


def read_version(path: Path, shown_as: Path | None = None) -> int:
    """The format version of a store, or 0 for an empty database. Anything else is refused."""
    with plain_errors(path), closing(connect(path)) as connection:
        connection.execute("BEGIN")
        if not connection.execute("SELECT count(*) FROM sqlite_master").fetchone()[0]:
            return 0
        if connection.execute("PRAGMA application_id").fetchone() != (_APPLICATION_ID,):
            raise StoreError(f"{shown_as or path} is not a Foretask store.")
        revision = "unknown"
        with suppress(sqlite3.OperationalError):
            (revision,) = connection.execute("SELECT max(version_num) FROM alembic_version").fetchone()
    if not str(revision).isdecimal() or int(revision) > FORMAT_VERSION:
        raise StoreError(
            f"{shown_as or path} is from a newer Foretask and was left as it is. Update Foretask to open it."
        )
    return int(revision)
