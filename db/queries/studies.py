"""A study's records: who took part under which protocol, how each trial ended, and what they answered."""

import time
from collections import defaultdict
from collections.abc import Mapping
from dataclasses import asdict, dataclass, field, fields
from enum import StrEnum
from typing import Any, NamedTuple, TypeAlias, TypeVar
from uuid import UUID, uuid4

from sqlalchemy import ColumnElement, Connection, Table, exists, func, select, update
from sqlalchemy.dialects.sqlite import insert

from db import schema
from db.deletion.copies import CopyKind
from db.deletion.tombstones import forgotten_codes
from db.queries.people import list_people
from db.store import Store


class Status(StrEnum):
    UNFINISHED = "unfinished"
    FINISHED = "finished"
    DROPPED_OUT = "dropped out"


class Ending(StrEnum):
    INTERRUPTED = "interrupted"
    """How every trial is first written, so that a crash needs no further write."""
    REACHED = "success action"
    DONE = "done"
    GAVE_UP = "gave up"
    TIMED_OUT = "timed out"


class Mark(StrEnum):
    NONE = ""
    ASSISTED = "assisted"
    FAULTY = "faulty"
    EXCLUDED = "excluded"


class Flag(StrEnum):
    """Why a trial deserves a second look. A flag alone does not change its outcome."""

    APPLICATION_DIED = "application died"
    RETRY = "retry"
    EARLY_WORK = "work before Start"


@dataclass(frozen=True, kw_only=True)
class _Record:
    id: UUID = field(default_factory=uuid4)


@dataclass(frozen=True, kw_only=True)
class StoredProtocol(_Record):
    study: str
    digest: str
    text: str
    frozen_at: float | None = None


@dataclass(frozen=True, kw_only=True)
class PreparedMachine(_Record):
    study: str
    number: int
    first_block: int


@dataclass(frozen=True, kw_only=True)
class Arrival(_Record):
    study: str
    consented: bool


@dataclass(frozen=True, kw_only=True)
class Participant(_Record):
    person_id: UUID
    protocol_id: UUID
    machine: int
    slot: int | None
    condition: str
    """The between-subjects group: the one condition, or the group of conditions, that they were allocated to."""
    condition_order: list[str]
    """The condition of each period. They do every task in each, in `task_order`, and practise in the first."""
    task_order: list[str]
    consented_at: float
    status: str = Status.UNFINISHED
    is_excluded: bool = False
    reason: str = ""
    allows_pictures: bool = False

    @property
    def is_pilot(self) -> bool:
        return self.slot is None


@dataclass(frozen=True, kw_only=True)
class Trial(_Record):
    person_id: UUID
    participant_id: UUID
    task: str
    condition: str
    period: int = 1
    recording: UUID
    started_at: float
    seconds: float | None = None
    """On the task's clock, which stands still during `pauses`."""
    ending: str = Ending.INTERRUPTED
    succeeded: bool = False
    mark: str = Mark.NONE
    reason: str = ""
    flags: list[str] = field(default_factory=list)
    pauses: list[list[float]] = field(default_factory=list)
    """The start and end of each time that the moderator had the screen."""
    pages: list[list[Any]] = field(default_factory=list)
    """The time, address and title of each page reached. Both are tokens unless content is readable."""
    files: dict[str, bool] = field(default_factory=dict)
    """Whether each file check held at the end, by the check's digest. The content is never kept."""
    answer: str | None = None
    overruled_as: str = ""
    overruled_because: str = ""
    first_score: dict[str, Any] | None = None
    """`succeeded`, `ending` and `seconds` as they were before rescoring changed them."""

    def clock_at(self, time: float) -> float:
        """The seconds on the task's clock at a moment."""
        return time - self.started_at - sum(min(end, time) - start for start, end in self.pauses if start < time)


@dataclass(frozen=True, kw_only=True)
class Answer(_Record):
    person_id: UUID
    participant_id: UUID
    trial_id: UUID | None
    item: str
    value: int | None
    text: str | None = None
    period: int = 1
    """0 for the questions at the very end."""


@dataclass(frozen=True, kw_only=True)
class SessionNote(_Record):
    person_id: UUID
    participant_id: UUID
    trial_id: UUID | None
    time: float
    tag: str = ""
    text: str = ""


Record: TypeAlias = StoredProtocol | PreparedMachine | Arrival | Participant | Trial | Answer | SessionNote
RecordT = TypeVar("RecordT", bound=Record)
OwnedT = TypeVar("OwnedT", Trial, Answer, SessionNote)

_TABLES: dict[type[Any], Table] = {
    StoredProtocol: schema.protocols,
    PreparedMachine: schema.machines,
    Arrival: schema.arrivals,
    Participant: schema.participants,
    Trial: schema.trials,
    Answer: schema.answers,
    SessionNote: schema.notes,
}
NOT_JOINED = 0.0
"""The time of consent of someone invited to a field study, from whom no package has come."""
_DAY = 86_400


class Person(NamedTuple):
    code: str
    may_train: bool
    may_share: bool
    profile: Mapping[str, str]


@dataclass(frozen=True)
class StudyRecords:
    """One study as a store held it at one moment. Participants and trials are in the order they began."""

    protocols: Mapping[UUID, StoredProtocol] = field(default_factory=dict)
    machines: tuple[PreparedMachine, ...] = ()
    arrivals: tuple[Arrival, ...] = ()
    participants: tuple[Participant, ...] = ()
    people: Mapping[UUID, Person] = field(default_factory=dict)
    trials: Mapping[UUID, list[Trial]] = field(default_factory=dict)
    answers: Mapping[UUID, list[Answer]] = field(default_factory=dict)
    notes: Mapping[UUID, list[SessionNote]] = field(default_factory=dict)
    """All three by participant."""


def save(store: Store, *records: Record, trainable: Mapping[UUID, bool] | None = None) -> None:
    """Add or replace records in one transaction. `trainable` says by recording whether its episode may be learned."""
    now = time.time()
    with store.writing() as connection:
        for record in records:
            # An arrival outlives a withdrawal, so it must not tell when the person came.
            values = asdict(record) | {"updated_at": now // _DAY * _DAY if isinstance(record, Arrival) else now}
            table = _TABLES[type(record)]
            changes = values | {"updated_at": _later(table, values["updated_at"])}
            connection.execute(insert(table).values(values).on_conflict_do_update(["id"], set_=changes))
        episodes = schema.episodes.c
        for recording, allowed in (trainable or {}).items():
            number = _number_of(recording)
            change = update(schema.episodes).where(episodes.recording == number, episodes.is_trainable != allowed)
            connection.execute(change.values(is_trainable=allowed, updated_at=_later(schema.episodes, now)))


def _later(table: Table, now: float) -> ColumnElement[float]:
    """A merge keeps the newer row, so a change must be newer than what it changes, whatever the clocks say."""
    return func.max(now, table.c.updated_at + 0.001)


def known_code(store: Store, typed: str) -> str | None:
    """The store's spelling of a participant's code, also if they have been forgotten."""
    code = typed.strip().upper()
    with store.reading() as connection:
        is_buried = forgotten_codes(connection, [code])
    return next((each for each in list_people(store) if each.upper() == code), code if is_buried else None)


def model_digests(store: Store, code: str) -> set[str]:
    """How the SHA-256 of each model that was trained on this person begins."""
    query = select(schema.copies.c.digest).join(schema.people).where(schema.people.c.code == code)
    with store.reading() as connection:
        return set(connection.scalars(query.where(schema.copies.c.kind == CopyKind.MODEL)))


def study_names(store: Store) -> list[str]:
    name = schema.protocols.c.study
    with store.reading() as connection:
        return list(connection.scalars(select(name).distinct().order_by(name)))


def study_digests(store: Store) -> dict[str, set[str]]:
    """Each study that has participants or machines here, with the digests of the protocols that were frozen."""
    with store.reading() as connection:
        digests: dict[str, set[str]] = {name: set() for name in connection.scalars(select(schema.machines.c.study))}
        for stored in _read(connection, StoredProtocol):
            if stored.frozen_at is not None:
                digests.setdefault(stored.study, set()).add(stored.digest)
    return digests


def read_study(store: Store, study: str) -> StudyRecords:
    with store.reading() as connection:
        protocols = {row.id: row for row in _read(connection, StoredProtocol) if row.study == study}
        participants = [row for row in _read(connection, Participant, "consented_at") if row.protocol_id in protocols]
        return StudyRecords(
            protocols,
            tuple(row for row in _read(connection, PreparedMachine, "number") if row.study == study),
            tuple(row for row in _read(connection, Arrival) if row.study == study),
            tuple(participants),
            read_people(connection),
            _by_participant(_read(connection, Trial, "started_at")),
            _by_participant(_read(connection, Answer, "item")),
            _by_participant(_read(connection, SessionNote, "time")),
        )


class TrialEvent(NamedTuple):
    sequence: int
    time: float
    kind: str
    token: str
    name: str | None
    family: str | None
    family_name: str | None
    has_picture: bool


class TrialHint(NamedTuple):
    time: float
    goal: str
    step: str
    is_shown: bool
    outcome: str | None


def read_trial_events(store: Store, trial: Trial) -> list[TrialEvent]:
    events, actions, families = schema.events.c, schema.actions.c, schema.actions.alias()
    has_picture = exists().where(
        schema.pictures.c.recording == events.recording, schema.pictures.c.sequence == events.sequence
    )
    query = (
        select(events.sequence, events.time, events.kind, actions.token, actions.name, actions.family)
        .add_columns(families.c.name, has_picture)
        .join_from(schema.events, schema.actions, events.action == actions.number)
        .outerjoin(families, families.c.token == actions.family)
        .where(events.recording == _number_of(trial.recording))
    )
    with store.reading() as connection:
        return list(map(TrialEvent._make, connection.execute(query.order_by(events.sequence))))


def read_trial_hints(store: Store, trial: Trial) -> list[TrialHint]:
    hints, step = schema.hints.c, func.coalesce(schema.actions.c.name, schema.hints.c.token)
    query = (
        select(hints.time, schema.goals.c.name, step, hints.is_shown, hints.outcome)
        .join_from(schema.hints, schema.goals)
        .outerjoin(schema.actions, schema.actions.c.token == hints.token)
        .where(hints.recording == _number_of(trial.recording))
    )
    with store.reading() as connection:
        return list(map(TrialHint._make, connection.execute(query)))


def _number_of(recording: UUID) -> ColumnElement[int]:
    return select(schema.recordings.c.number).where(schema.recordings.c.id == recording).scalar_subquery()


def read_people(connection: Connection) -> dict[UUID, Person]:
    profiles: dict[UUID, dict[str, str]] = defaultdict(dict)
    for row in connection.execute(select(schema.attribute_values)):
        profiles[row.person_id][row.name] = row.value
    rows = connection.execute(select(schema.people))
    return {row.id: Person(row.code, row.may_train, row.may_share, profiles[row.id]) for row in rows}


def _by_participant(rows: list[OwnedT]) -> dict[UUID, list[OwnedT]]:
    grouped = defaultdict(list)
    for row in rows:
        grouped[row.participant_id].append(row)
    return grouped


def _read(connection: Connection, kind: type[RecordT], order: str = "id") -> list[RecordT]:
    columns: Any = _TABLES[kind].c
    names = [declared.name for declared in fields(kind)]
    rows = connection.execute(select(*(columns[name] for name in names)).order_by(columns[order]))
    return [kind(**dict(zip(names, row, strict=True))) for row in rows]
