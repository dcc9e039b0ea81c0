"""Deleting recorded history by time or application."""

from sqlalchemy import ColumnElement, Connection, delete, exists, select

from db.deletion.erasure import Erasure, erasing
from db.errors import StoreError
from db.queries.goals import drop_episodes
from db.schema import IN_EPISODE, actions, events, gaps, hints, recordings
from db.store import Store


def delete_events(store: Store, start: float | None = None, end: float | None = None, app: str | None = None) -> int:
    """Delete events with `start <= time < end`, of one application or all, inside examples too, and count them."""
    if start is None and end is None and app is None:
        raise StoreError("Choose a time or an application whose activity to delete.")
    low, high = -float("inf") if start is None else start, float("inf") if end is None else end
    which = [events.c.utc_offset.is_not(None), events.c.time >= low, events.c.time < high]
    hints_too = [hints.c.time >= low, hints.c.time < high]
    if app is not None:
        which.append(events.c.action.in_(select(actions.c.number).where(actions.c.app == app)))
        hints_too.append(hints.c.token.in_(select(actions.c.token).where(actions.c.app == app)))
    with erasing(store) as (connection, erasure):
        connection.execute(delete(hints).where(*hints_too))
        if app is None:
            connection.execute(delete(gaps).where(gaps.c.start >= low, gaps.c.end <= high))
        count = delete_matching(connection, erasure, which)
        drop_episodes(connection, ~exists().where(IN_EPISODE))
    return count


def delete_matching(connection: Connection, erasure: Erasure, which: list[ColumnElement[bool]]) -> int:
    touched = select(events.c.recording).where(*which)
    erasure.people.update(connection.scalars(select(recordings.c.person_id).where(recordings.c.number.in_(touched))))
    return connection.execute(delete(events).where(*which)).rowcount
