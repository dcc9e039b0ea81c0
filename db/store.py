"""Opening a store, and transactions on it."""

import logging
import platform
from collections.abc import Iterator
from contextlib import AbstractContextManager, closing, contextmanager, suppress
from pathlib import Path
from typing import Self

from sqlalchemy import Connection, QueuePool, create_engine

from db.connections import BUSY_SECONDS, check_pages, checkpoint_if_due, connect, plain_errors, run_sql
from db.errors import DamagedStoreError, StoreError
from db.facts import read_key, write_fact
from db.keys import ActionKey
from db.network import is_on_network
from db.recovery.backups import Backups
from db.recovery.waiting import store_waiting
from db.versions import APPLICATION_ID, FORMAT_VERSION, create_tables, read_version

LAST_BATCH = "last batch"
"""The fact that holds when an import or merge ended. What they bring keeps its own, older times."""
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
        self._journal_mode = "delete" if is_on_network(path) else "wal"
        self._inode = 0
        self._engine = create_engine(
            "sqlite://", creator=lambda: connect(path), poolclass=QueuePool, pool_size=2, max_overflow=-1
        )

    @staticmethod
    def exists(path: Path) -> bool:
        """Also if only its backups are left, from which opening restores it."""
        return path.exists() or bool(Backups(path.resolve()).newest_first())

    @classmethod
    def open(cls, path: Path | str, create: bool = True, key: ActionKey | None = None) -> Self:
        """Open, and if need be create, migrate or restore, a store. `key` is the key of a new one."""
        store = cls(Path(path).resolve())
        if store.path.is_dir():
            raise StoreError(f"{path} is a folder. A store is a file, such as {Path(path) / 'store.db'}.")
        if not create and not cls.exists(store.path):
            raise StoreError(f"There is no store at {path}. Record or import something first.")
        try:
            if not store._is_ready():
                with store.backups.long_job():
                    store._prepare(key or ActionKey())
            store.read_key()
            with suppress(StoreError, OSError):  # They wait for the next opening.
                store.take_in_waiting()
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

    def take_in_waiting(self) -> None:
        """Store the events that were waiting in a file when their writer died."""
        for file in self.backups.waiting_files():
            with self.writing() as connection:
                store_waiting(connection, file)
            file.unlink(missing_ok=True)

    def reading(self) -> AbstractContextManager[Connection]:
        """One snapshot. It neither waits for a writer nor holds one up, except in a network folder."""
        return self._transaction("BEGIN", BUSY_SECONDS)

    @contextmanager
    def writing(self, wait_seconds: float = BUSY_SECONDS) -> Iterator[Connection]:
        """One transaction. Keep it short: the recorder waits for it."""
        with self._transaction("BEGIN IMMEDIATE", wait_seconds) as connection:
            yield connection
        checkpoint_if_due(self.path)

    @contextmanager
    def _transaction(self, begin: str, wait_seconds: float) -> Iterator[Connection]:
        self._follow_file()
        try:
            with plain_errors(self.path), self._engine.begin() as connection:
                run_sql(connection, f"PRAGMA busy_timeout = {1000 * wait_seconds:.0f}")
                connection.exec_driver_sql(begin)
                yield connection
        except DamagedStoreError:
            with suppress(OSError):
                self.backups.mark_damage()
            raise

    def _follow_file(self) -> None:
        """Another process may have repaired the store; an open connection would go on writing to the old file."""
        inode = 0
        with suppress(OSError):
            inode = self.path.stat().st_ino
        if inode != self._inode:
            self._inode = inode
            self.close()

    def _is_ready(self) -> bool:
        """Whether the file can be used as it is. A file that is not ours to change is refused before anything is."""
        if not self.path.exists() or self.path.stat().st_size == 0:
            return False
        try:
            is_current = self._check() == FORMAT_VERSION
            return is_current and not self.backups.is_damage_marked and self._journal() == self._journal_mode
        except DamagedStoreError:
            with self.path.open("rb") as file:
                header = file.read(72)
            if not self.backups.folder.is_dir() and header[68:] != APPLICATION_ID.to_bytes(4):
                raise StoreError(f"{self.path} is not a Foretask store.") from None
            return False

    def _check(self) -> int:
        version = read_version(self.path)
        if self.backups.is_damage_marked or self.path.stat().st_size <= _CHECKED_AT_OPENING_BYTES:
            check_pages(self.path)
        return version

    def _journal(self, change: str = "") -> str:
        with plain_errors(self.path), closing(connect(self.path)) as connection:
            return str(connection.execute(f"PRAGMA journal_mode {change and f'= {change}'}").fetchone()[0])

    def _prepare(self, key: ActionKey) -> None:
        """Decide again under the lock: another process may have done the work meanwhile."""
        try:
            version = self._check() if self.path.exists() else 0
            if version == 0 and self.backups.newest_first():
                raise DamagedStoreError
        except DamagedStoreError:
            from db.recovery.restoring import restore  # It needs Alembic, which is slow to import and large.

            self.notice = restore(self.path, self.backups, key)
            log.warning(self.notice)
            version = read_version(self.path) if self.path.exists() else 0
        self.backups.clear_damage_mark()
        if not self.path.exists():  # Touching a file that is open here would drop this process's locks on it.
            self.path.touch(mode=0o600)
        self._journal(self._journal_mode)
        if version == 0:
            self._create(key)
        elif version < FORMAT_VERSION:
            from db.migrations import upgrade

            self.backups.make()
            upgrade(self.path)

    def _create(self, key: ActionKey) -> None:
        self.path.chmod(0o600)
        with self.writing() as connection:
            create_tables(connection)
            write_fact(connection, "key", key.secret.hex())
            write_fact(connection, "machine", platform.node())
