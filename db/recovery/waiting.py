"""Events that wait for a busy store, as during a deletion, are kept in a file meanwhile, so that a crash loses none."""

import json
import time
from collections.abc import Mapping
from pathlib import Path
from typing import Any, NamedTuple
from uuid import UUID, uuid4

from sqlalchemy import Connection, insert, select, update

from db.connections import insert_rows
from db.deletion.tombstones import forgotten_codes
from db.files import write_text
from db.queries.actions import ActionRow, store_actions
from db.schema import EVENT_ROW, people, recordings


class PendingEvent(NamedTuple):
    sequence: int
    action: ActionRow
    kind: str
    time: float
    numbers: Mapping[str, float]


def store_events(connection: Connection, recording: int, batch: list[PendingEvent]) -> None:
    """Those that a waiting file has brought already are passed over."""
    stored = connection.execute(select(recordings.c.length).where(recordings.c.number == recording)).scalar_one()
    batch = [event for event in batch if event.sequence >= stored]
    # Looked up anew for each batch: a deletion in another process may have removed an action.
    families = (ActionRow(e.action.family, None, e.action.app, True) for e in batch if e.action.family)
    numbers = store_actions(connection, [*(event.action for event in batch), *families])
    rows = [
        (
            recording,
            event.sequence,
            numbers[event.action.token],
            event.kind,
            event.time,
            time.localtime(event.time).tm_gmtoff // 60,
            _compact(event.numbers),
        )
        for event in batch
    ]
    insert_rows(connection, EVENT_ROW, rows)
    if batch:
        connection.execute(
            update(recordings).where(recordings.c.number == recording).values(length=batch[-1].sequence + 1)
        )


def _compact(numbers: Mapping[str, float]) -> str | None:
    return (
        json.dumps({name: float(f"{value:.7g}") for name, value in numbers.items()}, separators=(",", ":"))
        if numbers
        else None
    )


class Waiting(NamedTuple):
    recording: str
    person_id: str | None
    """None until the person is in the store."""
    person_code: str
    source: str
    started_at: float
    events: list[PendingEvent]

    def keep(self, file: Path) -> None:
        write_text(file, json.dumps(self, default=float))


def store_waiting(connection: Connection, file: Path) -> None:
    """Store a file's events. Doing so twice, or while their writer still lives, does no harm."""
    try:
        fields: list[Any] = json.loads(file.read_bytes())
    except (FileNotFoundError, ValueError):
        return
    waiting = Waiting(*fields)
    recording, code = UUID(waiting.recording), waiting.person_code
    number = connection.scalar(select(recordings.c.number).where(recordings.c.id == recording))
    if number is None:
        person = connection.scalar(select(people.c.id).where(people.c.code == code))
        if (person != UUID(waiting.person_id)) if waiting.person_id else forgotten_codes(connection, [code]):
            return
        if person is None:
            connection.execute(insert(people).values(id=(person := uuid4()), code=code))
        row = {"id": recording, "person_id": person, "source": waiting.source, "started_at": waiting.started_at}
        number = connection.execute(insert(recordings).returning(recordings.c.number), row).scalar_one()
    events = [PendingEvent(sequence, ActionRow(*action), *rest) for sequence, action, *rest in fields[-1]]
    store_events(connection, number, events)
