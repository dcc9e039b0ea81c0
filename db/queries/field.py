"""A field study's data: what a participant's store has yet to send, and taking that into the researcher's."""

import json
import time
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import asdict, dataclass, field, fields
from enum import StrEnum
from typing import Any, NamedTuple, TypeAlias
from uuid import UUID, uuid4

from sqlalchemy import ColumnElement, Connection, delete, exists, func, or_, select, update
from sqlalchemy.dialects.sqlite import insert

from db import schema
from db.connections import insert_rows, run_sql
from db.deletion.erasure import erasing
from db.deletion.events import delete_matching
from db.errors import StoreError
from db.facts import read_fact, write_fact
from db.queries.actions import ActionRow, store_actions
from db.queries.goals import add_goal
from db.queries.studies import Participant, Status
from db.schema import EVENT_ROW, Source, actions, episodes, events, gaps, prompts, recordings
from db.store import Store

_SENT = "sent"
"""The fact that holds, for each recording, the sequence number of its first unsent event."""

EventRow: TypeAlias = tuple[int, int, str, float, int, str | None]
"""Sequence number, index among the actions that come with it, kind, time, minutes from UTC, and numbers as JSON."""
GapRow: TypeAlias = tuple[int, float, str, float]
"""Sequence number of the next event, start, reason and end."""


class ForeignRecordingError(StoreError):
    """A part claims a recording that is someone else's."""


class PromptOutcome(StrEnum):
    MISSED = "missed"
    """How every prompt is first written, so that a crash needs no further write."""
    DECLINED = "declined"
    ANSWERED = "answered"


@dataclass(frozen=True, kw_only=True)
class AskedPrompt:
    id: UUID = field(default_factory=uuid4)
    name: str
    time: float
    utc_offset: int
    first: int = 0
    last: int = -1
    """The events that it asks about, inclusive; none for a closing question."""
    outcome: PromptOutcome = PromptOutcome.MISSED
    value: int | None = None
    text: str | None = None


class RecordingPart(NamedTuple):
    """Some of one recording, complete in itself."""

    recording: UUID
    actions: list[ActionRow]
    events: list[EventRow]
    gaps: list[GapRow]
    prompts: list[AskedPrompt]


class EpisodeLabel(NamedTuple):
    name: str
    is_behaviour: bool


_PROMPT_FIELDS = [each.name for each in fields(AskedPrompt)]


def read_prompts(connection: Connection, *where: ColumnElement[bool]) -> list[tuple[UUID, AskedPrompt]]:
    """In the order of time, each with its person."""
    query = select(recordings.c.person_id, *(prompts.c[name] for name in _PROMPT_FIELDS)).join_from(prompts, recordings)
    found = []
    for person, *cells in connection.execute(query.where(*where).order_by(prompts.c.time, prompts.c.name)):
        values = dict(zip(_PROMPT_FIELDS, cells, strict=True))
        values["outcome"] = PromptOutcome(values["outcome"])
        found.append((person, AskedPrompt(**values)))
    return found


def read_unsent(store: Store, most_events: int, before: float = float("inf")) -> list[RecordingPart]:
    """Each recording's unsent events up to the first that is not `before`, in parts of at most `most_events`."""
    parts = []
    with store.reading() as connection:
        sent, known = _sent(connection), {row.number: row for row in connection.execute(select(actions))}
        for recording in connection.execute(select(recordings).order_by(recordings.c.number)).all():
            start = sent.get(recording.id.hex, 0)
            own = list(_parts(connection, recording.id, recording.number, start, before, most_events, known))
            unsent = (prompts.c.recording == recording.number, ~prompts.c.is_sent, prompts.c.time < before)
            if asked := [prompt for _, prompt in read_prompts(connection, *unsent)]:
                last = own.pop() if own else RecordingPart(recording.id, [], [], [], [])
                own.append(last._replace(prompts=asked))
            parts += own
    return parts


def _parts(
    connection: Connection, recording: UUID, number: int, start: int, before: float, most: int, known: Mapping[int, Any]
) -> Iterator[RecordingPart]:
    query = "SELECT sequence, action, kind, time, utc_offset, numbers FROM events WHERE recording = ? AND sequence >= ?"
    rows = run_sql(connection, f"{query} ORDER BY sequence", number, start).fetchall()
    rows = rows[: next((at for at, row in enumerate(rows) if row[3] >= before), len(rows))]
    for at in range(0, len(rows), most):
        chunk = rows[at : at + most]
        index = {action: place for place, action in enumerate(dict.fromkeys(row[1] for row in chunk))}
        query = "SELECT sequence, start, reason, end FROM gaps WHERE recording = ? AND sequence BETWEEN ? AND ?"
        yield RecordingPart(
            recording,
            [ActionRow(*(getattr(known[action], name) for name in ActionRow._fields)) for action in index],
            [(row[0], index[row[1]], row[2], row[3], row[4], row[5]) for row in chunk],
            run_sql(connection, query, number, start, chunk[-1][0]).fetchall(),
            [],
        )
        start = chunk[-1][0] + 1


def _sent(connection: Connection) -> dict[str, int]:
    return dict(json.loads(read_fact(connection, _SENT) or "{}"))


def mark_sent(store: Store, parts: Sequence[RecordingPart]) -> None:
    with store.writing() as connection:
        sent = _sent(connection)
        for part in parts:
            if part.events:
                sent[part.recording.hex] = max(part.events[-1][0] + 1, sent.get(part.recording.hex, 0))
            for prompt in part.prompts:  # One that has been answered meanwhile must go again.
                connection.execute(update(prompts).filter_by(id=prompt.id, outcome=prompt.outcome).values(is_sent=True))
        write_fact(connection, _SENT, json.dumps(sent))


def remove_activity(
    store: Store,
    spans: Sequence[tuple[float, float]] = (),
    apps: Sequence[str] = (),
    answers: Sequence[UUID] = (),
    single_events: Sequence[tuple[UUID, int]] = (),
) -> None:
    """Erase these spans (inclusive), applications, answers and (recording, sequence), and every answer about them."""
    removals: list[ColumnElement[bool]] = [events.c.time.between(start, end) for start, end in spans]
    removals.append(events.c.action.in_(select(actions.c.number).where(actions.c.app.in_(apps))))
    for recording in {recording for recording, _ in single_events}:
        own = events.c.recording.in_(select(recordings.c.number).filter_by(id=recording))
        removals.append(own & events.c.sequence.in_([at for each, at in single_events if each == recording]))
    is_about = (events.c.recording == prompts.c.recording) & events.c.sequence.between(prompts.c.first, prompts.c.last)
    with erasing(store) as (connection, erasure):
        connection.execute(delete(prompts).where(prompts.c.id.in_(answers)))
        for removed in removals:
            connection.execute(delete(prompts).where(exists().where(is_about, removed)))
            delete_matching(connection, erasure, [removed])
        for start, end in spans:
            connection.execute(
                delete(gaps).where(or_(gaps.c.start.between(start, end), gaps.c.end.between(start, end)))
            )


def add_part(connection: Connection, person: UUID, part: RecordingPart, labels: Mapping[UUID, EpisodeLabel]) -> int:
    """Add what the store lacks of it, and count the new events. `labels` are by prompt.

    Parts may come in any order and may overlap, unlike in a merge, which takes each recording from its start.
    """
    began = min([row[3] for row in part.events] + [prompt.time for prompt in part.prompts])
    length = 1 + max([row[0] for row in part.events] + [prompt.last for prompt in part.prompts])
    values = {"person_id": person, "source": Source.PASSIVE, "started_at": began, "length": length, "is_merged": True}
    widened = {"started_at": func.min(recordings.c.started_at, began), "length": func.max(recordings.c.length, length)}
    statement = insert(recordings).values(id=part.recording, **values)
    statement = statement.on_conflict_do_update(["id"], set_=widened, where=recordings.c.person_id == person)
    number = connection.scalar(statement.returning(recordings.c.number))
    if number is None:
        raise ForeignRecordingError("It holds a recording of another participant.")
    families = [ActionRow(row.family, None, row.app, True) for row in part.actions if row.family]
    by_token = store_actions(connection, [*part.actions, *families])
    numbers = [by_token[row.token] for row in part.actions]
    query = "SELECT sequence FROM events WHERE recording = ? AND sequence BETWEEN ? AND ?"
    held = {row[0] for row in run_sql(connection, query, number, part.events[0][0] if part.events else length, length)}
    rows = [(number, row[0], numbers[row[1]], *row[2:]) for row in part.events if row[0] not in held]
    insert_rows(connection, EVENT_ROW, rows)
    for gap in part.gaps:
        query = "INSERT OR IGNORE INTO gaps (recording, sequence, start, reason, end) VALUES (?, ?, ?, ?, ?)"
        run_sql(connection, query, number, *gap)
    for prompt in part.prompts:
        _add_prompt(connection, number, prompt, labels.get(prompt.id))
    return len(rows)


def _add_prompt(connection: Connection, recording: int, prompt: AskedPrompt, label: EpisodeLabel | None) -> None:
    shared = {"recording": recording, "updated_at": prompt.time}
    values = asdict(prompt) | shared | {"is_sent": True}
    is_open = (prompts.c.outcome == PromptOutcome.MISSED) & (prompts.c.recording == recording)
    connection.execute(insert(prompts).values(values).on_conflict_do_update(["id"], set_=values, where=is_open))
    if label:
        episode = insert(episodes).values(
            id=prompt.id,
            first=prompt.first,
            last=prompt.last,
            goal=None if label.is_behaviour else add_goal(connection, label.name),
            name=label.name if label.is_behaviour else None,
            source=Source.BEHAVIOUR if label.is_behaviour else Source.STUDY,
            is_trainable=not label.is_behaviour,
            is_readable=False,
            **shared,
        )
        connection.execute(episode.on_conflict_do_nothing())


def note_package(
    connection: Connection,
    participant: Participant,
    study: str,
    receipt: Mapping[str, Any],
    consented_at: float,
    choices: Mapping[str, bool],
    is_last: bool,
) -> bool:
    """Note a package and the consent in it; of two consents the stricter holds. True if this one is the latest."""
    now, people, participants = time.time(), schema.people, schema.participants
    connection.execute(insert(schema.packages).values(person_id=participant.person_id, updated_at=now, **receipt))
    own = participants.c.id == participant.id
    earlier = connection.execute(select(participants.c.consented_at).where(own)).scalar_one()
    if not earlier:
        connection.execute(insert(schema.arrivals).values(id=uuid4(), updated_at=0, study=study, consented=True))
    if changes := {name: allowed for name, allowed in choices.items() if not (earlier and allowed)}:
        connection.execute(update(people).where(people.c.id == participant.person_id).values(changes))
    connection.execute(update(participants).where(own).values(consented_at=max(earlier, consented_at), updated_at=now))
    if is_last:
        is_unfinished = participants.c.status == Status.UNFINISHED
        connection.execute(update(participants).where(own, is_unfinished).values(status=Status.FINISHED))
    return bool(consented_at > earlier)
