"""The hints that were shown or withheld, what came of them, and each person's feedback. `Writer` writes them."""

from typing import Any, NamedTuple
from uuid import UUID

from sqlalchemy import func, select

from db.schema import actions, goals, hints, manners, people, recordings
from db.store import Store


class StoredHint(NamedTuple):
    person: str
    recording: UUID
    sequence: int
    """Of the first event after the hint."""
    time: float
    goal: str
    step_label: str
    confidence: float
    reason: str
    is_shown: bool
    episode_first: int | None
    outcome: str | None


HINTS = (
    select(
        people.c.code,
        recordings.c.id,
        hints.c.sequence,
        hints.c.time,
        goals.c.name,
        func.coalesce(actions.c.name, hints.c.token),
        *hints.c["confidence", "reason", "is_shown", "episode_first", "outcome"],
    )
    .select_from(hints.join(recordings).join(people).join(goals, goals.c.number == hints.c.goal))
    .outerjoin(actions, actions.c.token == hints.c.token)
)
"""Its rows are the fields of StoredHint."""


def read_hints(store: Store, shared_only: bool = False) -> list[StoredHint]:
    """Hints, oldest first. `shared_only` leaves out people who did not agree to sharing."""
    query = HINTS.where(people.c.may_share) if shared_only else HINTS
    with store.reading() as connection:
        return [StoredHint(*row) for row in connection.execute(query.order_by(hints.c.time, hints.c.sequence))]


def read_feedback(store: Store, code: str) -> dict[str, dict[str, Any]]:
    query = select(goals.c.name, manners.c.value).select_from(manners.join(goals).join(people))
    with store.reading() as connection:
        return {row.name: row.value for row in connection.execute(query.where(people.c.code == code))}
