"""Which model files were trained on whose data. The store never opens a model.

Deleting data marks its models as outdated, and Foretask trains its own again. Only forgetting a person deletes any.
"""

import hashlib
from collections.abc import Callable, Collection, Iterable
from pathlib import Path
from uuid import UUID

from sqlalchemy import Connection, delete, select, update

from db.deletion.copies import CopyKind, add_copies
from db.errors import StoreError
from db.facts import LAST_ERASURE, read_fact
from db.files import drafts_of
from db.schema import copies, people
from db.store import Store

_IS_MODEL = copies.c.kind == CopyKind.MODEL
_IS_MODEL_OR_DRAFT = copies.c.kind.in_([CopyKind.MODEL, CopyKind.DRAFT])


def last_erasure(store: Store) -> str:
    """A mark that changes with every deletion that was asked for. Take it before reading data to train on."""
    with store.reading() as connection:
        return read_fact(connection, LAST_ERASURE)


def register_model(
    store: Store, path: Path, people_codes: Iterable[str], erasure: str | None, write: Callable[[Path], object]
) -> None:
    """Write a model file and note whose data it holds. With `erasure`, one that a deletion overtook is refused."""
    place, codes = str(path.resolve()), set(people_codes)
    with store.writing() as connection:
        # Noted first, so that what a kill leaves half written can be found.
        add_copies(connection, CopyKind.DRAFT, place, codes)
    with store.writing() as connection:
        if not (is_overtaken := erasure is not None and erasure != read_fact(connection, LAST_ERASURE)):
            for draft in drafts_of(Path(place)):
                draft.unlink(missing_ok=True)
            write(path)
            digest = _digest(path)
            connection.execute(delete(copies).where(_IS_MODEL_OR_DRAFT, copies.c.place == place))
            connection.execute(update(copies).where(_IS_MODEL, copies.c.digest == digest).values(is_outdated=False))
            add_copies(connection, CopyKind.MODEL, place, codes, digest)
    if is_overtaken:
        raise StoreError("Data was deleted during training, so the model was discarded. Train again.")


def mark_outdated(connection: Connection, owners: Collection[UUID]) -> None:
    if owners:
        query = "UPDATE copies SET is_outdated = 1 WHERE person_id = ? AND kind = ?"
        connection.exec_driver_sql(query, [(person.hex, CopyKind.MODEL.value) for person in owners])


def is_outdated(store: Store, path: Path) -> bool:
    """Whether the file is a model that was trained on data which has been deleted since."""
    with store.reading() as connection:
        digests = set(connection.scalars(select(copies.c.digest).where(_IS_MODEL, copies.c.is_outdated)))
    return bool(digests) and path.is_file() and _digest(path) in digests


def people_in_model(store: Store, path: Path) -> list[str]:
    query = select(people.c.code).join_from(copies, people).where(_IS_MODEL, copies.c.digest == _digest(path))
    with store.reading() as connection:
        return list(connection.scalars(query.distinct()))


def models_of(connection: Connection, owners: Collection[UUID], folder: Path) -> list[Path]:
    """The files, finished or not, that hold a model of any of these people. One that has been replaced does not.

    `folder` is the store's: a model may have been moved, or copied, together with it.
    """
    noted = connection.execute(select(copies.c.person_id, copies.c.place, copies.c.digest).where(_IS_MODEL_OR_DRAFT))
    found = set()
    for place, digest in {(place, digest) for person, place, digest in noted if person in owners}:
        for path in (Path(place), folder / Path(place).name):
            found.update(drafts_of(path))
            try:
                if path.is_file() and _digest(path) == digest:
                    found.add(path)
            except OSError:
                found.add(path)  # It cannot be told from theirs.
    return sorted(found)


def _digest(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()[:16]
