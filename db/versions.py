"""What marks a file as a store, and of which format."""

import sqlite3
from contextlib import closing, suppress
from pathlib import Path

from sqlalchemy import Connection

from db.connections import connect, plain_errors
from db.errors import StoreError
from db.schema import metadata

FORMAT_VERSION = 2
"""The newest migration. Revisions are this number with four digits."""
APPLICATION_ID = int.from_bytes(b"FTSK")


def create_tables(connection: Connection) -> None:
    """What the migrations build, without the time that Alembic takes to import."""
    connection.exec_driver_sql(f"PRAGMA application_id = {APPLICATION_ID}")
    connection.exec_driver_sql("CREATE TABLE alembic_version (version_num VARCHAR(32) NOT NULL PRIMARY KEY)")
    connection.exec_driver_sql("INSERT INTO alembic_version VALUES (?)", (f"{FORMAT_VERSION:04}",))
    metadata.create_all(connection, checkfirst=False)


def read_version(path: Path, shown_as: Path | None = None) -> int:
    """The format version of a store, or 0 for an empty database. Anything else is refused."""
    with plain_errors(path), closing(connect(path)) as connection:
        connection.execute("BEGIN")
        if not connection.execute("SELECT count(*) FROM sqlite_master").fetchone()[0]:
            return 0
        if connection.execute("PRAGMA application_id").fetchone() != (APPLICATION_ID,):
            raise StoreError(f"{shown_as or path} is not a Foretask store.")
        revision = "unknown"
        with suppress(sqlite3.OperationalError):
            (revision,) = connection.execute("SELECT max(version_num) FROM alembic_version").fetchone()
    if not str(revision).isdecimal() or int(revision) > FORMAT_VERSION:
        raise StoreError(
            f"{shown_as or path} is from a newer Foretask and was left as it is. Update Foretask to open it."
        )
    return int(revision)
