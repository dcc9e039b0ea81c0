"""Which model files were trained on whose data. The store never opens a model; it only deletes one."""

import hashlib
from collections.abc import Callable, Collection, Iterable
from pathlib import Path
from uuid import UUID

from sqlalchemy import Connection, delete, select

from db.deletion.copies import CopyKind, add_copies
from db.errors import StoreError
from db.facts import read_fact
from db.schema import copies
from db.store import Store

_IS_MODEL = copies.c.kind == CopyKind.MODEL


def last_erasure(store: Store) -> str:
    """A mark that changes with every deletion. Take it before reading data to train on."""
    with store.reading() as connection:
        return read_fact(connection, "erasure")


def register_model(
    store: Store,
    path: Path,
    people_codes: Iterable[str],
    erasure: str | None = None,
    write: Callable[[Path], object] | None = None,
) -> None:
    """Note a model file, so that deleting any of these people's data deletes it.

    With `erasure` from `last_erasure`, a model that a deletion overtook during its training is refused. `write` makes
    the file under the store's lock, so that no kill or failure while waiting for that lock leaves an unnoted model.
    """
    place = str(path.resolve())
    with store.writing() as connection:
        if erasure is not None and erasure != read_fact(connection, "erasure"):
            if write is None:
                path.unlink()
            raise StoreError("Data was deleted during training, so the model was discarded. Train again.")
        if write:
            write(path)
        connection.execute(delete(copies).where(_IS_MODEL, copies.c.place == place))
        add_copies(connection, CopyKind.MODEL, place, people_codes, _digest(path))


def retire_models(connection: Connection, people: Collection[UUID]) -> list[Path]:
    """Delete the models that used any of these people. A file that has since been replaced is not ours to delete."""
    folder = Path(connection.exec_driver_sql("PRAGMA database_list").all()[0].file).parent
    registered = connection.execute(select(copies.c.person_id, copies.c.place, copies.c.digest).where(_IS_MODEL))
    retired = []
    for place, digest in sorted({(place, digest) for person, place, digest in registered if person in people}):
        # A model may have been moved, or copied, together with the store.
        for path in (Path(place), folder / Path(place).name):
            if path.is_file() and _digest(path) == digest:
                path.unlink()
                retired.append(path)
        connection.execute(delete(copies).where(_IS_MODEL, copies.c.place == place))
    return retired


def _digest(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()[:16]
