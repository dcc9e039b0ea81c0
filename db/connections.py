"""SQLite connections with Foretask's settings, and SQLite's failures in plain words."""

import os
import sqlite3
from collections.abc import Iterator, Sequence
from contextlib import closing, contextmanager, suppress
from itertools import chain, compress
from pathlib import Path
from typing import Any, cast
from urllib.parse import quote

from sqlalchemy import Connection, NullPool, create_engine
from sqlalchemy.exc import DBAPIError

from db.errors import BusyStoreError, DamagedStoreError, StoreError

BUSY_SECONDS = 60.0
_ROWS_PER_STATEMENT = 200
_LOG_LIMIT_BYTES = 4 * 2**20
_SETTINGS = (
    "foreign_keys = ON",
    "secure_delete = ON",
    "synchronous = FULL",
    "checkpoint_fullfsync = ON",  # On macOS a plain fsync stops at the disk's cache.
    "trusted_schema = OFF",
    "wal_autocheckpoint = 0",  # See `checkpoint_if_due`.
    f"journal_size_limit = {_LOG_LIMIT_BYTES}",
)
_UNWRITABLE = (sqlite3.SQLITE_READONLY, sqlite3.SQLITE_CANTOPEN, sqlite3.SQLITE_PERM)


def connect(path: Path, wait_seconds: float = BUSY_SECONDS) -> sqlite3.Connection:
    """A connection to an existing file that begins no transaction by itself."""
    # Each size of batch is a statement of its own, and the usual cache of 128 such grew to 20 MiB.
    connection = sqlite3.connect(
        _address(path),
        uri=True,
        timeout=wait_seconds,
        isolation_level=None,
        check_same_thread=False,
        cached_statements=16,
    )
    try:
        for setting in _SETTINGS:
            connection.execute(f"PRAGMA {setting}")
    except sqlite3.Error:
        connection.close()
        raise
    return connection


def _address(path: Path) -> str:
    # The empty authority keeps a Windows network path (//server/share) from being read as a host name.
    return f"file:///{quote(os.fsencode(path.absolute().as_posix().removeprefix('/')), safe='/:')}?mode=rw"


@contextmanager
def transaction_on(path: Path, beside: Path | None = None, foreign_keys: bool = True) -> Iterator[Connection]:
    """One transaction on a file that nobody else writes to. The tables of `beside` are there to read, by that name."""
    engine = create_engine("sqlite://", creator=lambda: connect(path), poolclass=NullPool)
    with plain_errors(path), engine.begin() as connection:
        connection.exec_driver_sql(f"PRAGMA foreign_keys = {foreign_keys:d}")
        if beside:
            connection.exec_driver_sql("ATTACH ? AS beside", (_address(beside),))
        connection.exec_driver_sql("BEGIN" if beside else "BEGIN IMMEDIATE")
        yield connection


def checkpoint_if_due(path: Path) -> None:
    """Move a long log into the file while holding the write lock.

    SQLite's automatic checkpoint holds none, and up to version 3.51.2 can then lose another process's commit.
    """
    with suppress(OSError, sqlite3.OperationalError):  # The next commit tries again.
        if Path(f"{path}-wal").stat().st_size > _LOG_LIMIT_BYTES:
            with closing(connect(path, 0)) as holder, closing(connect(path, 0)) as mover:
                holder.execute("BEGIN IMMEDIATE")
                mover.execute("PRAGMA wal_checkpoint(PASSIVE)")


def check_pages(path: Path) -> None:
    """Read the whole file; raise DamagedStoreError if it is not sound."""
    with plain_errors(path), closing(connect(path)) as connection:
        if connection.execute("PRAGMA quick_check(1)").fetchone() != ("ok",):
            raise _damaged(path)


def insert_rows(connection: Connection, target: str, rows: Sequence[tuple[Any, ...]]) -> None:
    """Insert tuples into `target`, written "table (column, ...)".

    Many rows to a statement, and no binding of columns that are all None, halve the time that it takes.
    """
    for start in range(0, len(rows), _ROWS_PER_STATEMENT):
        part = rows[start : start + _ROWS_PER_STATEMENT]
        columns = list(zip(*part, strict=True))
        is_bound = [column[0] is not None or column.count(None) < len(part) for column in columns]
        row = f"({','.join('?' if bound else 'NULL' for bound in is_bound)})"
        values = chain.from_iterable(zip(*compress(columns, is_bound), strict=True))
        run_sql(connection, f"INSERT INTO {target} VALUES {','.join([row] * len(part))}", *values)


def run_sql(connection: Connection, query: str, *values: Any) -> sqlite3.Cursor:
    """Go straight to the driver, in the same transaction, where a statement or its rows number in the millions."""
    return cast(sqlite3.Connection, connection.connection.driver_connection).execute(query, values)


@contextmanager
def plain_errors(path: Path) -> Iterator[None]:
    """Turn failures that the environment causes into StoreError; bugs pass unchanged."""
    try:
        yield
    except (sqlite3.Error, DBAPIError) as error:
        cause = error.orig if isinstance(error, DBAPIError) else error
        code = getattr(cause, "sqlite_errorcode", 0) & 0xFF
        if code in (sqlite3.SQLITE_CORRUPT, sqlite3.SQLITE_NOTADB):
            raise _damaged(path) from error
        if code == sqlite3.SQLITE_BUSY:
            raise BusyStoreError(f"{path} is busy with another Foretask command. Try again when that ends.") from error
        if code in (sqlite3.SQLITE_FULL, sqlite3.SQLITE_IOERR):
            raise StoreError(f"The disk that holds {path} is full or failing. Free some space on it.") from error
        if code in _UNWRITABLE:
            raise StoreError(f"{path} cannot be written. Check the permissions of it and its folder.") from error
        raise


def _damaged(path: Path) -> DamagedStoreError:
    return DamagedStoreError(f"{path} is damaged. Start Foretask again to repair it.")
