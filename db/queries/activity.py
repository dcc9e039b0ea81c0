"""Reading what was recorded, by time. Imported events appear only if their file gave clock times."""

from collections.abc import Iterator, Mapping, Sequence
from typing import Any, NamedTuple
from uuid import UUID

from sqlalchemy import Select, case, func, select, tuple_

from db.queries.actions import LABEL
from db.queries.hints import HINTS, StoredHint
from db.schema import Source, actions, episodes, events, gaps, goals, hints, people, recordings
from db.store import Store


class StoredEvent(NamedTuple):
    person: str
    recording: UUID
    sequence: int
    time: float
    utc_offset: int
    """Minutes."""
    kind: str
    app: str
    label: str
    numbers: Mapping[str, float]
    goal: str | None = None
    """The goal of which it is part of an example. Only the timeline fills this in."""


class StoredGap(NamedTuple):
    person: str
    recording: UUID
    sequence: int
    """Of the first event after the gap."""
    reason: str
    start: float
    end: float


class LabelledStretch(NamedTuple):
    name: str
    person: str
    recording: UUID
    first: int
    last: int


Entry = StoredEvent | StoredGap | StoredHint


def entry_time(entry: Entry) -> float:
    return entry.end if isinstance(entry, StoredGap) else entry.time


class EventPage(NamedTuple):
    entries: list[Entry]
    """Newest first."""
    older: tuple[float, int, int] | None
    """Pass it as `before` for the next page; None on the last one."""


_EVENTS = (
    select(
        people.c.code,
        recordings.c.id,
        *events.c["sequence", "time", "utc_offset", "kind"],
        actions.c.app,
        LABEL,
        events.c.numbers,
    )
    # Outer joins make SQLite walk the events by time; inner ones let it start from a person and sort millions.
    .select_from(events.outerjoin(recordings).outerjoin(people).outerjoin(actions, actions.c.number == events.c.action))
    .where(events.c.utc_offset.is_not(None))
)
_GAPS = select(people.c.code, recordings.c.id, *gaps.c["sequence", "reason", "start", "end"]).select_from(
    gaps.outerjoin(recordings).outerjoin(people)
)


def timeline(store: Store, before: tuple[float, int, int] | float | None = None, limit: int = 200) -> EventPage:
    """The latest events, and the gaps and hints among them, before a time or before the previous page."""
    position = events.c["time", "recording", "sequence"]
    example = (
        select(goals.c.name, episodes.c.last)
        .join_from(episodes, goals)
        .where(episodes.c.recording == events.c.recording, episodes.c.first <= events.c.sequence)
        .order_by(episodes.c.first.desc())
        .limit(1)
    )
    query = _of(None, _EVENTS).add_columns(
        example.with_only_columns(case((episodes.c.last >= events.c.sequence, goals.c.name))).scalar_subquery(),
        events.c.recording,
    )
    gap_query, hint_query = _of(None, _GAPS), HINTS
    if before is not None:
        bound = before if isinstance(before, tuple) else (before, -1, -1)
        query = query.where(tuple_(*position) < bound)
        gap_query = gap_query.where(gaps.c.end <= bound[0])
        hint_query = hint_query.where(hints.c.time <= bound[0])
    with store.reading() as connection:
        rows = connection.execute(query.order_by(*(part.desc() for part in position)).limit(limit + 1)).all()
        last = rows[limit - 1] if len(rows) > limit else None
        if last is not None:
            gap_query = gap_query.where(gaps.c.end > last.time)
            hint_query = hint_query.where(hints.c.time > last.time)
        found_gaps = [StoredGap(*row) for row in connection.execute(gap_query.order_by(gaps.c.end.desc()).limit(limit))]
        found_hints = [StoredHint(*row) for row in connection.execute(hint_query.order_by(hints.c.time.desc()))]
    entries: list[Entry] = [*found_hints, *(_event(row, goal=row[9]) for row in rows[:limit]), *found_gaps]
    entries.sort(key=lambda entry: -entry_time(entry))
    return EventPage(entries, (last.time, last.recording, last.sequence) if last is not None else None)


def read_events(
    store: Store, start: float | None = None, end: float | None = None, person: str | None = None
) -> Iterator[StoredEvent]:
    """Events with `start <= time < end`, recording by recording and in order, from one snapshot."""
    query = _of(person, _EVENTS)
    if start is not None:
        query = query.where(events.c.time >= start)
    if end is not None:
        query = query.where(events.c.time < end)
    # With "+ 0" SQLite takes a short stretch from the index on time, instead of reading every event in key order.
    order = events.c.recording if start is None else events.c.recording + 0
    with store.reading() as connection:
        for row in connection.execute(query.order_by(order, events.c.sequence)):
            yield _event(row)


def read_gaps(
    store: Store, start: float | None = None, end: float | None = None, person: str | None = None
) -> list[StoredGap]:
    """Gaps that overlap the given time, recording by recording and in order."""
    query = _of(person, _GAPS)
    if start is not None:
        query = query.where(gaps.c.end >= start)
    if end is not None:
        query = query.where(gaps.c.start < end)
    with store.reading() as connection:
        return [StoredGap(*row) for row in connection.execute(query.order_by(gaps.c.recording, gaps.c.sequence))]


def read_behaviour_stretches(store: Store) -> list[LabelledStretch]:
    query = (
        select(episodes.c.name, people.c.code, recordings.c.id, episodes.c.first, episodes.c.last)
        .select_from(episodes.join(recordings).join(people))
        .where(episodes.c.source == Source.BEHAVIOUR)
        .where((recordings.c.source != Source.STUDY) | episodes.c.is_trainable)  # Not pilots or excluded trials.
        .order_by(episodes.c.recording, episodes.c.first)
    )
    with store.reading() as connection:
        return [LabelledStretch(*row) for row in connection.execute(query)]


def count_events(store: Store, since: float, most: int) -> int:
    """How many events came after that time, counting no further than `most`."""
    later = select(events.c.time).where(events.c.utc_offset.is_not(None), events.c.time > since).limit(most)
    with store.reading() as connection:
        return connection.execute(select(func.count()).select_from(later.subquery())).scalar_one()


def list_apps(store: Store) -> list[str]:
    """The applications and sites of which something is stored."""
    with store.reading() as connection:
        return sorted(connection.scalars(select(actions.c.app).where(actions.c.app != "").distinct()), key=str.casefold)


def _event(row: Sequence[Any], goal: str | None = None) -> StoredEvent:
    return StoredEvent._make((*row[:8], row[8] or {}, goal))


def _of(person: str | None, query: Select[*tuple[Any, ...]]) -> Select[*tuple[Any, ...]]:
    # Coalescing keeps the filter from turning the outer joins back into inner ones.
    code = func.coalesce(people.c.code, "")
    return query.where(code != "" if person is None else code == person)
