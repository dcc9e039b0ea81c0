"""What a field study's store adds up to. Days are each person's own, counted from 1 January 1970."""

from collections.abc import Iterable
from itertools import pairwise
from typing import NamedTuple
from uuid import UUID

from sqlalchemy import select

from db.connections import run_sql
from db.queries.actions import LABEL
from db.queries.field import AskedPrompt, read_prompts
from db.schema import NOT_ACTIONS, actions, packages, recordings
from db.store import Store

_DAY = "CAST((time + 60 * utc_offset) / 86400 AS INTEGER)"


class DayOfUse(NamedTuple):
    person: UUID
    day: int
    minutes: int
    """Minutes of the clock in which there was an event."""
    events: int
    clicks: int
    unnamed_clicks: int


class ActionUse(NamedTuple):
    person: UUID
    app: str
    label: str
    times: int


class ReceivedPackage(NamedTuple):
    id: UUID
    person_id: UUID
    number: int
    made_at: float


def read_days(store: Store) -> list[DayOfUse]:
    query = f"""SELECT {_DAY}, count(DISTINCT CAST(time / 60 AS INTEGER)), count(*), sum(kind IN ('click', 'unknown')),
        sum(kind = 'unknown') FROM events WHERE recording = ? GROUP BY 1"""
    days: dict[tuple[UUID, int], list[int]] = {}
    with store.reading() as connection:
        for number, person in connection.execute(select(recordings.c.number, recordings.c.person_id)).all():
            for day, *counts in run_sql(connection, query, number):
                earlier = days.get((person, day), [0] * len(counts))
                days[person, day] = [one + other for one, other in zip(earlier, counts, strict=True)]
    return [DayOfUse(person, day, *counts) for (person, day), counts in days.items()]


def read_action_use(store: Store) -> list[ActionUse]:
    """One row for each action in each recording."""
    query = "SELECT action, count(*) FROM events WHERE recording = ? AND kind NOT IN (?, ?) GROUP BY 1"
    with store.reading() as connection:
        known = {
            number: (app, label)
            for number, app, label in connection.execute(select(actions.c.number, actions.c.app, LABEL))
        }
        return [
            ActionUse(person, *known[action], count)
            for number, person in connection.execute(select(recordings.c.number, recordings.c.person_id)).all()
            for action, count in run_sql(connection, query, number, *NOT_ACTIONS)
        ]


def read_stretches(
    store: Store, stretches: Iterable[tuple[UUID, int, int]], longest_pause: float
) -> list[tuple[tuple[str, ...], float]]:
    """The actions' labels and the seconds that they took without longer pauses, of each (recording, first, last)."""
    query = """SELECT coalesce(name, token), time FROM events JOIN actions ON actions.number = action
        WHERE recording = ? AND sequence BETWEEN ? AND ? AND kind NOT IN (?, ?) ORDER BY sequence"""
    found = []
    with store.reading() as connection:
        numbers = {row.id: row.number for row in connection.execute(select(recordings))}
        for recording, first, last in stretches:
            labels, times = zip(*run_sql(connection, query, numbers[recording], first, last, *NOT_ACTIONS), strict=True)
            pauses = (later - earlier for earlier, later in pairwise(sorted(times)))
            found.append((labels, sum(pause for pause in pauses if pause <= longest_pause)))
    return found


def read_all_prompts(store: Store) -> list[tuple[UUID, AskedPrompt]]:
    with store.reading() as connection:
        return read_prompts(connection)


def read_packages(store: Store) -> list[ReceivedPackage]:
    with store.reading() as connection:
        return list(map(ReceivedPackage._make, connection.execute(select(*packages.c[ReceivedPackage._fields]))))
