"""Deleting passive history by its age, which a jump of the clock must not add to."""

import json
import time
from itertools import pairwise

from sqlalchemy import Connection, Integer, cast, delete, exists, func, select

from db.deletion.erasure import erasing
from db.deletion.events import delete_matching
from db.facts import DAYS_SEEN, read_fact, write_fact
from db.schema import IN_EPISODE, Source, events, gaps, hints, recordings
from db.store import Store

_DAY_SECONDS = 24 * 3600
_LONGEST_COUNTED_BREAK_DAYS = 7
_IS_OWN_HISTORY = (recordings.c.source == Source.PASSIVE) & ~recordings.c.is_merged


def expire(store: Store, days: int, now: float | None = None, steady_seconds: float = 0.0) -> int:
    """Delete the passive history recorded here that is older than `days`, and count its events.

    `steady_seconds` is how long before `now` a clock that cannot be set has been running. The limit moves in whole
    days, so however often this is called it deletes once a day at most.
    """
    now = time.time() if now is None else now
    limit = _first_day_kept(_note_days_seen(store, now, steady_seconds), int(now // _DAY_SECONDS), days) * _DAY_SECONDS
    # What was recorded after something recent only seems old: the clock was behind.
    first_recent = select(func.min(recordings.c.number)).where(
        _IS_OWN_HISTORY, recordings.c.started_at.between(limit, now)
    )
    with store.reading() as connection:
        expiring = select(recordings.c.number).where(_IS_OWN_HISTORY)
        if (recent := connection.scalar(first_recent)) is not None:
            expiring = expiring.where((recordings.c.number <= recent) | (recordings.c.started_at >= limit))
        which = [
            events.c.utc_offset.is_not(None),
            events.c.time < limit,
            # "+ 0" has SQLite use the index on time, not read every passive recording.
            (events.c.recording + 0).in_(expiring),
            ~exists().where(IN_EPISODE),
        ]
        if connection.execute(select(events.c.sequence).where(*which).limit(1)).first() is None:
            return 0
    with erasing(store) as (connection, erasure):
        erasure.discards_training = False
        connection.execute(delete(hints).where(hints.c.time < limit, hints.c.recording.in_(expiring)))
        connection.execute(delete(gaps).where(gaps.c.end < limit, gaps.c.recording.in_(expiring)))
        return delete_matching(connection, erasure, which)


def _first_day_kept(seen: set[int], today: int, days: int) -> int:
    """Count `days` back from today, through the days on which Foretask ran.

    A break between two of them may be a jump of the clock. So it counts for a week at most, and for nothing on the
    day that it ends.
    """
    past = sorted((day for day in seen if day <= today), reverse=True)
    for later, earlier in pairwise(past):
        length = later - earlier
        counted = 0 if later == today and length > 1 else min(length, _LONGEST_COUNTED_BREAK_DAYS)
        if counted >= days:
            return earlier + counted - days
        days -= counted
    return past[-1] - days


def _note_days_seen(store: Store, now: float, steady_seconds: float) -> set[int]:
    """The days, counted from 1970, on which the store was in use by its clock, today among them."""
    with store.reading() as connection:
        noted = set(json.loads(read_fact(connection, DAYS_SEEN) or "[]"))
        seen = set(noted or _days_recorded(connection))
    seen.update(range(int((now - steady_seconds) // _DAY_SECONDS), int(now // _DAY_SECONDS) + 1))
    if seen != noted:
        with store.writing() as connection:
            write_fact(connection, DAYS_SEEN, json.dumps(sorted(seen)))
    return seen


def _days_recorded(connection: Connection) -> set[int]:
    starts = list(connection.scalars(select(recordings.c.started_at).where(_IS_OWN_HISTORY)))
    own = (events.c.recording + 0).in_(select(recordings.c.number).where(_IS_OWN_HISTORY))
    days = select(cast(events.c.time / _DAY_SECONDS, Integer)).distinct()
    since = events.c.time >= min(starts, default=0)
    found = connection.scalars(days.where(events.c.utc_offset.is_not(None), since, own))
    return {*found, *(int(start // _DAY_SECONDS) for start in starts)}
