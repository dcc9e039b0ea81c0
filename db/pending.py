"""What a writer has accepted but not yet stored, and how each piece is stored."""

import time
import uuid
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any, NamedTuple
from uuid import UUID

from sqlalchemy import Connection, select, update
from sqlalchemy.dialects.sqlite import insert

from db.queries.goals import add_goal
from db.queries.people import read_profiles, write_profile
from db.schema import Source, actions, episodes, events, gaps, hints, manners, pictures, prompts


class OpenRecording(NamedTuple):
    """The recording being written."""

    recording: int
    person_id: UUID
    person_code: str


@dataclass(frozen=True)
class PendingGap:
    sequence: int
    reason: str
    start: float
    end: float

    def store(self, connection: Connection, target: OpenRecording) -> None:
        connection.execute(insert(gaps).on_conflict_do_nothing(), {"recording": target.recording, **vars(self)})


@dataclass(frozen=True)
class PendingEpisode:
    label: str
    first: int
    last: int
    source: str
    readable: Mapping[str, str]
    """Names by token."""
    is_trainable: bool
    clues: Mapping[str, Any]
    id: UUID = field(default_factory=uuid.uuid4)

    def store(self, connection: Connection, target: OpenRecording) -> None:
        in_range = (events.c.recording == target.recording) & events.c.sequence.between(self.first, self.last)
        held = select(actions.c.token, actions.c.family).join(events, events.c.action == actions.c.number)
        tokens = {token for row in connection.execute(held.where(in_range)) for token in row}
        if not tokens:
            return
        for token in tokens & self.readable.keys():
            connection.execute(update(actions).where(actions.c.token == token).values(name=self.readable[token]))
        is_behaviour = self.source == Source.BEHAVIOUR
        connection.execute(
            insert(episodes).values(
                id=self.id,
                recording=target.recording,
                first=self.first,
                last=self.last,
                goal=None if is_behaviour else add_goal(connection, self.label),
                name=self.label if is_behaviour else None,
                source=self.source,
                profile=read_profiles(connection, target.person_code).get(target.person_code, {}),
                is_trainable=self.is_trainable,
                is_readable=bool(self.readable),
                clues=self.clues or None,
                updated_at=time.time(),
            )
        )


@dataclass(frozen=True)
class PendingPicture:
    sequence: int
    png: bytes
    control: tuple[int, ...] | None

    def store(self, connection: Connection, target: OpenRecording) -> None:
        # Its event may have been deleted while the example went on.
        if connection.execute(select(events).filter_by(recording=target.recording, sequence=self.sequence)).first():
            connection.execute(insert(pictures).on_conflict_do_nothing(), {"recording": target.recording, **vars(self)})


@dataclass(frozen=True)
class PendingHint:
    goal: str
    values: Mapping[str, Any]

    def store(self, connection: Connection, target: OpenRecording) -> None:
        goal = add_goal(connection, self.goal)
        row = {"recording": target.recording, "goal": goal, **self.values}
        # A hint whose confidence is NaN is dropped: failing on it would hold up every later event.
        connection.execute(insert(hints).prefix_with("OR IGNORE"), row)


@dataclass(frozen=True)
class PendingOutcome:
    hint: UUID
    outcome: str

    def store(self, connection: Connection, target: OpenRecording) -> None:
        connection.execute(update(hints).where(hints.c.id == self.hint).values(outcome=self.outcome))


@dataclass(frozen=True)
class PendingManners:
    goal: str
    value: Mapping[str, Any]

    def store(self, connection: Connection, target: OpenRecording) -> None:
        row = {"person_id": target.person_id, "goal": add_goal(connection, self.goal), "value": self.value}
        connection.execute(insert(manners).prefix_with("OR REPLACE"), row)


@dataclass(frozen=True)
class PendingProfile:
    values: Mapping[str, str]

    def store(self, connection: Connection, target: OpenRecording) -> None:
        write_profile(connection, target.person_id, self.values)


@dataclass(frozen=True)
class PendingPrompt:
    values: Mapping[str, Any]
    is_new: bool

    def store(self, connection: Connection, target: OpenRecording) -> None:
        row = {**self.values, "recording": target.recording, "updated_at": time.time(), "is_sent": False}
        # An answer does not bring back a prompt that was removed while it was open.
        statement = insert(prompts) if self.is_new else update(prompts).where(prompts.c.id == row["id"])
        connection.execute(statement.values(row))


Note = (
    PendingGap
    | PendingEpisode
    | PendingPicture
    | PendingHint
    | PendingOutcome
    | PendingManners
    | PendingProfile
    | PendingPrompt
)
