"""Withdrawing a person: every byte goes, and a tombstone keeps merges and imports from bringing them back."""

from dataclasses import dataclass, field
from pathlib import Path
from uuid import UUID

from sqlalchemy import Connection, func, select

from db.deletion.copies import CopyKind
from db.deletion.erasure import erasing
from db.deletion.tombstones import bury, forgotten_codes
from db.errors import StoreError
from db.queries.people import find_person
from db.schema import copies, events, participants, recordings
from db.store import Store
from db.words import counted


@dataclass
class Forgotten:
    events: int = 0
    retired_models: list[Path] = field(default_factory=list)
    exports: list[str] = field(default_factory=list)
    machines: list[str] = field(default_factory=list)

    def __str__(self) -> str:
        lines = [f"Forgotten, with {counted(self.events, 'event')}: nothing is left in the store or its backups."]
        for title, places in (
            ("Models trained on this person, now deleted (train again)", self.retired_models),
            ("Exports that may still hold this person (delete them or export again)", self.exports),
            ("Stores that may still hold this person (forget them there too)", self.machines),
        ):
            if places:
                lines += [f"{title}:", *(f"  {place}" for place in places)]
        return "\n".join(lines)


def forget(store: Store, code: str) -> Forgotten:
    """Forgetting someone a second time is no error, and finishes the wiping if the first time was cut short."""
    result = Forgotten()
    with erasing(store) as (connection, erasure):
        if person := find_person(connection, code):
            result = _traces(connection, person)
            erasure.people.add(person)
            erasure.note(connection)  # While the person's rows still say which models used them.
            bury(connection, person)
        elif not forgotten_codes(connection, [code]):
            raise StoreError(f'There is nobody with the code "{code}" in {store.path}.')
    result.retired_models = erasure.retired_models
    return result


def _traces(connection: Connection, person: UUID) -> Forgotten:
    def places(kind: CopyKind) -> list[str]:
        return sorted(connection.scalars(select(copies.c.place).filter_by(person_id=person, kind=kind)))

    count = select(func.count()).select_from(events.join(recordings)).where(recordings.c.person_id == person)
    bundles = select(participants.c.machine).where(participants.c.person_id == person, participants.c.machine != 0)
    machines = [*places(CopyKind.MACHINE), *(f"the study's machine {number}" for number in connection.scalars(bundles))]
    return Forgotten(connection.execute(count).scalar_one(), [], places(CopyKind.EXPORT), machines)
