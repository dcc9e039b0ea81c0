"""Where people's data has gone outside the store, so that forgetting someone can say so."""

from collections.abc import Iterable
from enum import StrEnum
from pathlib import Path

from sqlalchemy import Connection

from db.facts import read_fact, write_fact
from db.schema import PathText
from db.store import Store


class CopyKind(StrEnum):
    MODEL = "model"
    DRAFT = "draft"
    """A model that was being written."""
    EXPORT = "export"
    MACHINE = "machine"


def add_copies(connection: Connection, kind: CopyKind, place: str, codes: Iterable[str], digest: str = "") -> None:
    stored = PathText().process_bind_param(place, connection.dialect)
    if rows := [(kind.value, stored, digest, code) for code in set(codes)]:
        connection.exec_driver_sql(
            "INSERT OR REPLACE INTO copies (person_id, kind, place, digest) "
            "SELECT id, ?, ?, ? FROM people WHERE code = ?",
            rows,
        )


def was_exported_to(store: Store, path: Path) -> bool:
    with store.reading() as connection:
        return bool(read_fact(connection, _export_mark(store, path)))


def note_export(store: Store, path: Path, codes: Iterable[str]) -> None:
    with store.writing() as connection:
        add_copies(connection, CopyKind.EXPORT, str(path.resolve()), codes)
        write_fact(connection, _export_mark(store, path), "yes")


def _export_mark(store: Store, path: Path) -> str:
    """Hashed, because it outlasts the people who were exported and a folder may be named after one."""
    return f"export {store.key.token(str(path.resolve()))}"
