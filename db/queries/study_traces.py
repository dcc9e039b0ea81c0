"""What was recorded in a study's trials, or in labelled episodes from elsewhere, ready to be measured."""

import itertools
from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from operator import itemgetter
from typing import Any, NamedTuple
from uuid import UUID

from sqlalchemy import Connection, Integer, literal_column, select

from db.queries.studies import Person, read_people
from db.schema import actions, episodes, events, gaps, goals, hints, recordings, trials
from db.store import Store

_EVENT = (events.c.time, events.c.kind, events.c.action)


class TracedAction(NamedTuple):
    label: str
    token: str
    family: str | None
    """A token."""


class TracedEvent(NamedTuple):
    time: float | None
    kind: str
    control: TracedAction


class TracedHint(NamedTuple):
    time: float
    goal: str
    step: str
    confidence: float
    reason: str
    is_shown: bool
    outcome: str | None


class TracedGap(NamedTuple):
    reason: str
    seconds: float


@dataclass(frozen=True)
class Trace:
    events: Sequence[TracedEvent] = ()
    hints: list[TracedHint] = field(default_factory=list)
    gaps: list[TracedGap] = field(default_factory=list)


class LabelledEpisode(NamedTuple):
    person: Person
    goal: str
    events: Sequence[TracedEvent]
    succeeded: bool | None = None
    """As an imported file's outcome column gave it."""
    condition: str | None = None


def read_traces(store: Store) -> Mapping[UUID, Trace]:
    """Every trial's trace, by recording."""
    with store.reading() as connection:
        controls = _controls(connection)
        in_trials = select(recordings.c.number, recordings.c.id).where(recordings.c.id.in_(select(trials.c.recording)))
        numbers = in_trials.with_only_columns(recordings.c.number)
        traces: dict[int, Trace] = defaultdict(Trace)
        found = select(events.c.recording, *_EVENT).where(events.c.recording.in_(numbers))
        rows = connection.execute(found.order_by(events.c.recording, events.c.sequence))
        traces.update((number, Trace(traced)) for number, traced in _grouped(rows, controls))
        labels = {control.token: control.label for control in controls.values()}
        given = select(hints, goals.c.name).join(goals).where(hints.c.recording.in_(numbers)).order_by(hints.c.time)
        for row in connection.execute(given):
            step = labels.get(row.token, row.token)
            hint = TracedHint(row.time, row.name, step, row.confidence, row.reason, row.is_shown, row.outcome)
            traces[row.recording].hints.append(hint)
        for row in connection.execute(select(gaps).where(gaps.c.recording.in_(numbers))):
            traces[row.recording].gaps.append(TracedGap(row.reason, row.end - row.start))
        return {recording: traces[number] for number, recording in connection.execute(in_trials)}


def read_labelled_episodes(store: Store) -> list[LabelledEpisode]:
    """Every episode with a goal, such as imported and taught ones."""
    with store.reading() as connection:
        people = read_people(connection)
        labelled = episodes.join(goals).join(recordings)
        visible = recordings.c.person_id.is_not(None)
        key = literal_column("episodes.rowid", Integer)  # Cheaper to read for every event than a UUID.
        owners = select(key.label("key"), recordings.c.person_id, goals.c.name, *episodes.c["succeeded", "condition"])
        owner_of = {row.key: row for row in connection.execute(owners.select_from(labelled).where(visible))}
        within = (events.c.recording == episodes.c.recording) & events.c.sequence.between(
            episodes.c.first, episodes.c.last
        )
        found = select(key, *_EVENT).select_from(labelled.join(events, within)).where(visible)
        rows = connection.execute(found.order_by(key, events.c.sequence))
        grouped = ((owner_of[number], traced) for number, traced in _grouped(rows, _controls(connection)))
        return [
            LabelledEpisode(people[row.person_id], row.name, traced, row.succeeded, row.condition)
            for row, traced in grouped
        ]


def _controls(connection: Connection) -> dict[int, TracedAction]:
    rows = connection.execute(select(actions))
    return {row.number: TracedAction(row.name or row.token, row.token, row.family) for row in rows}


def _grouped(
    rows: Iterable[Sequence[Any]], controls: Mapping[int, TracedAction]
) -> Iterable[tuple[int, list[TracedEvent]]]:
    for key, group in itertools.groupby(rows, itemgetter(0)):
        yield key, [TracedEvent(time, kind, controls[action]) for _, time, kind, action in group]
