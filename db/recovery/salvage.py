"""Copying whatever can still be read in a damaged store into a new file, whose indexes are thereby built anew."""

import sqlite3
from collections.abc import Iterator, Sequence
from contextlib import closing, suppress
from pathlib import Path
from shutil import copyfile
from typing import Any

from db.connections import connect, plain_errors, transaction_on
from db.errors import DamagedStoreError
from db.keys import ActionKey
from db.migrations import upgrade
from db.schema import metadata
from db.versions import APPLICATION_ID, FORMAT_VERSION, create_tables

_PAGE_BYTES = 4096
_PAGE_COUNT_IN_HEADER = slice(28, 32)
_ROWS_PER_QUERY = 4096
_MOST_FAILED_PROBES = 20_000
"""In a row. After that many keys on damaged pages, the rest of a table or a recording is taken to be lost."""

Key = tuple[Any, ...]


def salvage(damaged: Path, target: Path, backups: Sequence[Path], key: ActionKey) -> set[str]:
    """Write a store of the current format at `target`, and give the names of the tables that lost rows.

    It works on a copy beside `target`, so `damaged` stays as it is. `key` is used if the store's own is lost. Rows
    whose owner is lost are still there. Raises DamagedStoreError if not even the list of tables can be read.
    """
    copy = target.with_suffix(".damaged")
    for suffix in ("", "-wal", "-journal"):
        if Path(f"{damaged}{suffix}").exists():
            copyfile(f"{damaged}{suffix}", f"{copy}{suffix}")
    columns = _mend_first_page(copy, target.with_suffix(".empty"), backups)
    _create_like(target, columns)
    with plain_errors(target), closing(_open_damaged(copy)) as old, closing(connect(target)) as new:
        new.execute("PRAGMA foreign_keys = OFF")
        new.execute(f"PRAGMA application_id = {APPLICATION_ID}")
        new.execute("BEGIN")
        # Owners first: their keys say where to look for the rows beyond a damaged page.
        order = {table.name: position for position, table in enumerate(metadata.sorted_tables)}
        tables = sorted(columns, key=lambda name: order.get(name, len(order)))
        incomplete = {table for table in tables if not _copy_table(old, new, table)}
        new.execute("INSERT OR IGNORE INTO facts VALUES ('key', ?)", [key.secret.hex()])
        new.execute("COMMIT")
    upgrade(target)
    return incomplete


def _open_damaged(path: Path) -> sqlite3.Connection:
    connection = sqlite3.connect(path, isolation_level=None)
    connection.execute("PRAGMA writable_schema = ON")  # So that a file that was cut short opens.
    connection.execute("PRAGMA cell_size_check = ON")
    return connection


def _read_columns(path: Path) -> dict[str, list[str]]:
    """By table; nothing if the file's list of tables is unreadable."""
    with suppress(sqlite3.DatabaseError, UnicodeError), closing(_open_damaged(path)) as connection:
        tables = connection.execute("SELECT name FROM sqlite_master WHERE type = 'table' AND name != 'alembic_version'")
        query = "SELECT name FROM pragma_table_info(?) ORDER BY name"
        return {table: [row[0] for row in connection.execute(query, [table])] for (table,) in tables.fetchall()}
    return {}


def _mend_first_page(copy: Path, empty: Path, backups: Sequence[Path]) -> dict[str, list[str]]:
    """The first page only points to the pages that list the tables, so a kindred store's can stand in for it."""
    if columns := _read_columns(copy):
        return columns
    empty.touch(mode=0o600)
    with transaction_on(empty) as connection:
        create_tables(connection)
    for donor in (*backups, empty):
        with donor.open("rb") as file:
            page = bytearray(file.read(_PAGE_BYTES))
        page[_PAGE_COUNT_IN_HEADER] = bytes(4)
        with copy.open("rb+") as file:
            file.write(page)
        if columns := _read_columns(copy):
            return columns
    raise DamagedStoreError


def _create_like(target: Path, columns: dict[str, list[str]]) -> None:
    """The table that names the format may be the damaged one, so the format is told by its columns."""
    target.touch(mode=0o600)
    for version in range(1, FORMAT_VERSION + 1):
        upgrade(target, version)
        if _read_columns(target) == columns:
            return
    raise DamagedStoreError


def _copy_table(old: sqlite3.Connection, new: sqlite3.Connection, table: str) -> bool:
    """Whether every row was read."""
    declared = new.execute("SELECT name, pk FROM pragma_table_info(?)", [table]).fetchall()
    (definition,) = new.execute("SELECT sql FROM sqlite_master WHERE name = ?", [table]).fetchone()
    has_rowid = "WITHOUT ROWID" not in definition
    key = ["rowid"] if has_rowid else [f'"{name}"' for name, pk in sorted(declared, key=lambda row: row[1]) if pk]
    names = ", ".join(f'"{name}"' for name, _ in declared)
    reader = _Reader(old, table, key, names)
    insert = f'INSERT OR IGNORE INTO "{table}" ({names}) VALUES ({", ".join("?" * len(declared))})'
    new.executemany(insert, reader.rows_from(()))
    if reader.is_at_end:
        return True
    for probes in [reader.later_rowids()] if has_rowid else _owners_keys(new, table):
        failures = 0
        for probe in probes:
            if reader.is_at_end or failures > _MOST_FAILED_PROBES:
                break
            if _is_after(probe, before := reader.last_key):
                new.executemany(insert, reader.rows_from(probe))
                failures = failures + 1 if reader.last_key == before else 0
    return False


def _owners_keys(new: sqlite3.Connection, table: str) -> Iterator[Iterator[Key]]:
    """Ascending keys at which rows may begin, in a table that is keyed by its owner; one series for each owner."""
    if table == "events":
        for number, length in new.execute("SELECT number, length FROM recordings ORDER BY number").fetchall():
            yield ((number, sequence) for sequence in range(length))
        return
    for owner, column in new.execute('SELECT "table", "to" FROM pragma_foreign_key_list(?)', [table]).fetchall()[:1]:
        yield iter(new.execute(f'SELECT "{column}" FROM "{owner}" ORDER BY 1').fetchall())


def _is_after(key: Key, other: Key) -> bool:
    with suppress(TypeError):  # A garbled key may be of any type.
        return key > other
    return False


class _Reader:
    """Reads a table in the order of its own pages, so that no index is needed."""

    def __init__(self, connection: sqlite3.Connection, table: str, key: list[str], names: str) -> None:
        self._connection, self._key = connection, key
        self._select = f'SELECT {", ".join(key)}, {names} FROM "{table}" NOT INDEXED'
        self.last_key: Key = ()
        self.is_at_end = False

    def later_rowids(self) -> Iterator[Key]:
        rowid = 0
        while True:
            rowid = max(rowid, *self.last_key, 0) + 1
            yield (rowid,)

    def rows_from(self, start: Key) -> Iterator[tuple[Any, ...]]:
        """The rows from the key `start`, or its first columns, up to the end or a damaged page."""
        comparison, size = ">=", 1
        while size:
            left, right = ", ".join(self._key[: len(start)]), ", ".join("?" * len(start))
            where = f"WHERE ({left}) {comparison} ({right})" if start else ""
            query = f"{self._select} {where} ORDER BY {', '.join(self._key)} LIMIT ?"
            try:
                rows = self._connection.execute(query, [*start, size]).fetchall()
            except (sqlite3.DatabaseError, UnicodeError, OverflowError):
                size //= 16  # A query that fails gives none of its rows, so close in on the damage.
                continue
            yield from (row[len(self._key) :] for row in rows)
            if len(rows) < size:
                self.is_at_end = True
                return
            if not _is_after(rows[-1][: len(self._key)], self.last_key):
                return  # Pages out of order would otherwise be read for ever.
            start = self.last_key = rows[-1][: len(self._key)]
            comparison, size = ">", min(16 * size, _ROWS_PER_QUERY)
