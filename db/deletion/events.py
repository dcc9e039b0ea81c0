"""Deleting recorded history: by time or application when asked, and by age as a matter of course."""

import time
from pathlib import Path
from typing import NamedTuple

from sqlalchemy import ColumnElement, Connection, delete, exists, select

from db.deletion.erasure import Erasure, erasing
from db.errors import StoreError
from db.queries.goals import drop_episodes
from db.schema import IN_EPISODE, Source, actions, events, gaps, hints, recordings
from db.store import Store

_DAY_SECONDS = 24 * 3600


class Deleted(NamedTuple):
    events: int
    retired_models: list[Path]


def delete_events(
    store: Store, start: float | None = None, end: float | None = None, app: str | None = None
) -> Deleted:
    """Delete events with `start <= time < end`, of one application or all, inside examples too."""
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
        count = _delete(connection, erasure, which)
        drop_episodes(connection, ~exists().where(IN_EPISODE))
    return Deleted(count, erasure.retired_models)


def expire(store: Store, days: int, now: float | None = None) -> Deleted:
    """Delete passive history older than `days`. Examples, imports and studies never expire.

    The limit moves in whole days, so however often this is called it deletes, and retires models, once a day at most.
    """
    limit = ((time.time() if now is None else now) // _DAY_SECONDS - days) * _DAY_SECONDS
    passive = select(recordings.c.number).where(recordings.c.source == Source.PASSIVE, ~recordings.c.is_merged)
    which = [
        events.c.utc_offset.is_not(None),
        events.c.time < limit,
        # "+ 0" has SQLite use the index on time, not read every passive recording.
        (events.c.recording + 0).in_(passive),
        ~exists().where(IN_EPISODE),
    ]
    with store.reading() as connection:
        if connection.execute(select(events.c.sequence).where(*which).limit(1)).first() is None:
            return Deleted(0, [])
    with erasing(store) as (connection, erasure):
        erasure.set_aside_before = limit
        connection.execute(delete(hints).where(hints.c.time < limit, hints.c.recording.in_(passive)))
        connection.execute(delete(gaps).where(gaps.c.end < limit, gaps.c.recording.in_(passive)))
        count = _delete(connection, erasure, which)
    return Deleted(count, erasure.retired_models)


def _delete(connection: Connection, erasure: Erasure, which: list[ColumnElement[bool]]) -> int:
    touched = select(events.c.recording).where(*which)
    erasure.people.update(connection.scalars(select(recordings.c.person_id).where(recordings.c.number.in_(touched))))
    return connection.execute(delete(events).where(*which)).rowcount
