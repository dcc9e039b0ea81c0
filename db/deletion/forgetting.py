"""Withdrawing a person: every byte goes, and a tombstone keeps merges and imports from bringing them back."""

import mmap
from collections.abc import Collection, Iterable
from dataclasses import dataclass, field
from pathlib import Path
from uuid import UUID

from sqlalchemy import Connection, func, select

from db.deletion.copies import CopyKind
from db.deletion.erasure import Erasure, erasing
from db.deletion.model_files import models_of
from db.deletion.tombstones import bury, forgotten_codes
from db.errors import StoreError
from db.queries.people import find_person
from db.recovery.backups import Backups
from db.schema import copies, events, participants, recordings
from db.store import Store
from db.words import counted


@dataclass
class Forgotten:
    events: int = 0
    deleted_models: list[Path] = field(default_factory=list)
    undeletable: list[Path] = field(default_factory=list)
    set_aside: list[Path] = field(default_factory=list)
    """Damaged files that may hold the person, and also data that the store has lost."""
    exports: list[str] = field(default_factory=list)
    machines: list[str] = field(default_factory=list)

    def delete_models(self, files: Iterable[Path]) -> None:
        for file in files:
            try:
                file.unlink(missing_ok=True)
                self.deleted_models.append(file)
            except OSError:
                self.undeletable.append(file)

    def file_lines(self) -> list[str]:
        lines = []
        for title, places in (
            ("Models trained on them, now deleted (train again)", self.deleted_models),
            ("Files that hold them and could not be deleted (delete them by hand)", self.undeletable),
            (
                "Damaged files that may hold them, kept because they may hold lost data too"
                " (`foretask backups --delete-set-aside --db STORE` deletes them)",
                self.set_aside,
            ),
            ("Exports that may still hold them (delete them or export again)", self.exports),
            ("Stores that may still hold them (forget them there too)", self.machines),
        ):
            if places:
                lines += [f"{title}:", *(f"  {place}" for place in dict.fromkeys(places))]
        return lines

    def __str__(self) -> str:
        summary = f"Forgotten, with {counted(self.events, 'event')}: nothing is left in the store or its backups."
        return "\n".join([summary, *self.file_lines()])


def forget(store: Store, code: str) -> Forgotten:
    """Forgetting someone a second time is no error, and finishes the wiping if the first time was cut short."""
    result = Forgotten()
    with erasing(store) as (connection, _):
        if person := find_person(connection, code):
            result = remove_people(connection, [person], store.path.parent)
        elif not forgotten_codes(connection, [code]):
            raise StoreError(f'There is nobody with the code "{code}" in {store.path}.')
    result.set_aside = set_aside_with(store.backups, [code, *([person.hex] if person else [])])
    return result


def remove_people(connection: Connection, gone: Collection[UUID], folder: Path) -> Forgotten:
    """Bury people and delete the models of them, in a transaction on the store in `folder`. A purge must follow."""
    result = Forgotten()
    result.delete_models(models_of(connection, gone, folder))
    for person in gone:
        count = select(func.count()).select_from(events.join(recordings)).where(recordings.c.person_id == person)
        result.events += connection.execute(count).scalar_one()
        for places, kind in ((result.exports, CopyKind.EXPORT), (result.machines, CopyKind.MACHINE)):
            places += sorted(connection.scalars(select(copies.c.place).filter_by(person_id=person, kind=kind)))
        bundles = select(participants.c.machine).where(participants.c.person_id == person, participants.c.machine != 0)
        result.machines += [f"the study's machine {number}" for number in connection.scalars(bundles)]
        bury(connection, person)
    Erasure(set(gone)).note(connection)
    return result


def set_aside_with(backups: Backups, names: Collection[str]) -> list[Path]:
    """The files set aside whose bytes, or whose log's, hold any of these codes or ids."""
    files = backups.set_aside_files()
    return [file for file in files if any(_holds(Path(f"{file}{suffix}"), names) for suffix in ("", "-wal"))]


def _holds(file: Path, names: Collection[str]) -> bool:
    if not file.exists() or not file.stat().st_size:
        return False
    with file.open("rb") as opened, mmap.mmap(opened.fileno(), 0, access=mmap.ACCESS_READ) as content:
        return any(content.find(name.encode()) >= 0 for name in names)
