"""The pictures that were taken at steps. Each is kept only as long as its event is part of an episode."""

from typing import Any, NamedTuple
from uuid import UUID

from sqlalchemy import Connection, Select, delete, exists, select

from db.schema import IN_EPISODE, episodes, events, pictures, recordings
from db.store import Store


class StoredPicture(NamedTuple):
    png: bytes
    control: tuple[int, int, int, int] | None
    """Its left, top, width and height, in the picture's pixels."""


def recording_pictures(store: Store, recording: UUID) -> dict[int, StoredPicture]:
    """By sequence number."""
    return _read(store, select(pictures).join(recordings).where(recordings.c.id == recording))


def example_pictures(store: Store, example: UUID) -> dict[int, StoredPicture]:
    """By sequence number, which also keys the example's clues."""
    within = (pictures.c.recording == episodes.c.recording) & pictures.c.sequence.between(
        episodes.c.first, episodes.c.last
    )
    return _read(store, select(pictures).join(episodes, within).where(episodes.c.id == example))


def _read(store: Store, query: Select[Any]) -> dict[int, StoredPicture]:
    with store.reading() as connection:
        rows = connection.execute(query.order_by(pictures.c.sequence))
        return {row.sequence: StoredPicture(row.png, row.control and tuple(row.control)) for row in rows}


def drop_unheld_pictures(connection: Connection) -> None:
    is_its_event = (events.c.recording == pictures.c.recording) & (events.c.sequence == pictures.c.sequence)
    connection.execute(delete(pictures).where(~exists().where(is_its_event, IN_EPISODE)))
