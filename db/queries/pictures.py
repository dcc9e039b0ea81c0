"""The pictures that were taken at steps. Each is kept only as long as its event is part of an episode."""

from typing import NamedTuple
from uuid import UUID

from sqlalchemy import Connection, delete, exists, select

from db.schema import IN_EPISODE, episodes, events, pictures, recordings
from db.store import Store


class StoredPicture(NamedTuple):
    png: bytes
    control: tuple[int, int, int, int] | None
    """Its left, top, width and height, in the picture's pixels."""


def read_picture(store: Store, recording: UUID, sequence: int) -> StoredPicture | None:
    query = select(pictures.c.png, pictures.c.control).join(recordings).where(recordings.c.id == recording)
    with store.reading() as connection:
        row = connection.execute(query.where(pictures.c.sequence == sequence)).first()
    return StoredPicture(row.png, row.control and tuple(row.control)) if row else None


def example_pictures(store: Store, example: UUID) -> dict[int, StoredPicture]:
    """By sequence number, which also keys the example's clues."""
    within = (pictures.c.recording == episodes.c.recording) & pictures.c.sequence.between(
        episodes.c.first, episodes.c.last
    )
    query = select(pictures).join(episodes, within).where(episodes.c.id == example).order_by(pictures.c.sequence)
    with store.reading() as connection:
        rows = connection.execute(query)
        return {row.sequence: StoredPicture(row.png, row.control and tuple(row.control)) for row in rows}


def drop_unheld_pictures(connection: Connection) -> None:
    is_its_event = (events.c.recording == pictures.c.recording) & (events.c.sequence == pictures.c.sequence)
    connection.execute(delete(pictures).where(~exists().where(is_its_event, IN_EPISODE)))
