"""Goals and their examples."""

import time
import uuid
from collections import defaultdict
from collections.abc import Iterable
from typing import NamedTuple
from uuid import UUID

from sqlalchemy import ColumnElement, Connection, delete, exists, func, select, update
from sqlalchemy.dialects.sqlite import insert

from db.deletion.erasure import erasing
from db.errors import StoreError
from db.facts import read_fact
from db.queries.actions import LABEL
from db.queries.procedures import IS_APPROVED
from db.schema import (
    IN_EPISODE,
    NOT_ACTIONS,
    Source,
    actions,
    attribute_values,
    episodes,
    events,
    goals,
    hints,
    manners,
    people,
    procedures,
    recordings,
    wordings,
)
from db.store import LAST_BATCH, Store
from db.tabular.episodes import MAX_NAME_LENGTH

_IS_ACTION = events.c.kind.not_in(NOT_ACTIONS)


class Goal(NamedTuple):
    name: str
    examples: int


class Example(NamedTuple):
    id: UUID
    person: str
    source: str
    time: float | None
    """When it began; None for an import without clock times."""
    steps: int
    recording: UUID
    first: int
    last: int
    is_trainable: bool


class ExampleStep(NamedTuple):
    sequence: int
    label: str
    app: str
    family: str | None


def goal_name(typed: str) -> str:
    """A name as it is stored, or an error that says what is wrong with it."""
    name = typed.strip()
    if not 0 < len(name) <= MAX_NAME_LENGTH:
        raise StoreError(f"A task needs a name of 1 to {MAX_NAME_LENGTH} characters.")
    return name


def add_goal(connection: Connection, name: str) -> int:
    """The goal's number, inside a transaction of the caller's; a new name makes a new goal."""
    connection.execute(insert(goals).on_conflict_do_nothing().values(id=uuid.uuid4(), name=name))
    return _goal_number(connection, name)


def list_goals(store: Store) -> list[Goal]:
    """The goals that have examples, by name."""
    hidden = select(recordings.c.number).where(recordings.c.person_id.is_(None))
    count = select(func.count()).where(episodes.c.goal == goals.c.number, episodes.c.recording.not_in(hidden))
    with store.reading() as connection:
        found = [Goal(*row) for row in connection.execute(select(goals.c.name, count.scalar_subquery()))]
    return sorted((goal for goal in found if goal.examples), key=lambda goal: goal.name.casefold())


def goal_ids(store: Store) -> dict[str, UUID]:
    """By name. An id outlasts renaming."""
    with store.reading() as connection:
        return {row.name: row.id for row in connection.execute(select(goals.c.name, goals.c.id))}


def last_example_change(store: Store) -> float:
    """When an example was last added, trimmed or given another goal, or anything was imported or merged."""
    with store.reading() as connection:
        edited = connection.scalar(select(func.max(episodes.c.updated_at)).where(episodes.c.goal.is_not(None)))
        return max(edited or 0.0, float(read_fact(connection, LAST_BATCH) or 0))


def list_examples(store: Store, goal: str, limit: int = 200, offset: int = 0) -> list[Example]:
    """A page of a goal's examples, the latest recorded first."""
    began = select(events.c.time).where(IN_EPISODE, events.c.utc_offset.is_not(None)).order_by(events.c.sequence)
    query = (
        select(
            episodes.c.id,
            people.c.code,
            episodes.c.source,
            began.limit(1).scalar_subquery(),
            select(func.count()).where(IN_EPISODE, _IS_ACTION).scalar_subquery(),
            recordings.c.id,
            episodes.c.first,
            episodes.c.last,
            episodes.c.is_trainable,
        )
        .select_from(episodes.join(recordings).join(people))
        .where(episodes.c.goal == select(goals.c.number).where(goals.c.name == goal).scalar_subquery())
        .order_by(episodes.c.recording.desc(), episodes.c.first.desc())
    )
    with store.reading() as connection:
        return [Example(*row) for row in connection.execute(query.limit(limit).offset(offset))]


def example_steps(store: Store, example: UUID) -> list[ExampleStep]:
    kin = actions.alias()
    query = (
        select(events.c.sequence, LABEL, actions.c.app, func.coalesce(kin.c.name, kin.c.token))
        .select_from(episodes.join(events, IN_EPISODE).join(actions, actions.c.number == events.c.action))
        .outerjoin(kin, kin.c.token == actions.c.family)
        .where(episodes.c.id == example, _IS_ACTION)
        .order_by(events.c.sequence)
    )
    with store.reading() as connection:
        return [ExampleStep(*row) for row in connection.execute(query)]


def add_example(store: Store, goal: str, recording: UUID, first: int, last: int) -> UUID:
    """Make a stretch of history an example. Content in it stays unreadable: it was not recorded while teaching."""
    return add_examples(store, goal, [(recording, first, last)])[0]


def add_examples(store: Store, goal: str, stretches: Iterable[tuple[UUID, int, int]]) -> list[UUID]:
    """Make all of these (recording, first, last) stretches examples, or none."""
    with store.writing() as connection:
        number = add_goal(connection, goal_name(goal))
        return [_add_example(connection, number, *stretch) for stretch in stretches]


def _add_example(connection: Connection, goal: int, recording: UUID, first: int, last: int) -> UUID:
    source = connection.execute(select(recordings).where(recordings.c.id == recording)).first()
    if source is None or not _has_actions(connection, source.number, first, last):
        raise StoreError("That stretch holds no actions to learn from.")
    _refuse_overlap(connection, source.number, first, last)
    values = select(attribute_values.c.name, attribute_values.c.value)
    profile = connection.execute(values.where(attribute_values.c.person_id == source.person_id))
    example = uuid.uuid4()
    connection.execute(
        insert(episodes).values(
            id=example,
            recording=source.number,
            first=first,
            last=last,
            goal=goal,
            source=Source.TAUGHT,
            profile={row.name: row.value for row in profile},
            is_trainable=True,
            is_readable=False,
            updated_at=time.time(),
        )
    )
    return example


def rename_goal(store: Store, goal: str, new_name: str) -> None:
    name = goal_name(new_name)
    if name == goal:
        return
    if any(other.name == name for other in list_goals(store)):
        raise StoreError(f'There is already a task called "{name}". Merge the two instead.')
    with store.writing() as connection:
        number = _goal_number(connection, goal)
        # The name may linger from a guide's hints and manners, which the renamed goal takes over.
        if lingering := connection.scalar(select(goals.c.number).where(goals.c.name == name)):
            _move_goal(connection, lingering, number)
        connection.execute(update(goals).where(goals.c.number == number).values(name=name))
        connection.execute(update(episodes).where(episodes.c.goal == number).values(updated_at=time.time()))


def merge_goals(store: Store, goal: str, into: str) -> None:
    """Give `goal`'s examples to `into`, whose procedure, wordings and manners win where both have one."""
    if goal != into:
        with store.writing() as connection:
            _move_goal(connection, _goal_number(connection, goal), _goal_number(connection, into))


def _move_goal(connection: Connection, old: int, new: int) -> None:
    connection.execute(update(episodes).where(episodes.c.goal == old).values(goal=new, updated_at=time.time()))
    if connection.scalar(select(exists().where(procedures.c.goal == old, IS_APPROVED))):
        connection.execute(delete(procedures).where(procedures.c.goal == new, ~IS_APPROVED))
    for table in (hints, wordings, manners, procedures):
        connection.execute(update(table).prefix_with("OR IGNORE").where(table.c.goal == old).values(goal=new))
    connection.execute(delete(goals).where(goals.c.number == old))


def delete_goal(store: Store, goal: str) -> None:
    """Delete a goal with its examples and their events."""
    with erasing(store) as (connection, erasure):
        number = _goal_number(connection, goal)
        erasure.people |= _delete_episodes(connection, episodes.c.goal == number)
        connection.execute(delete(goals).where(goals.c.number == number))


def delete_example(store: Store, example: UUID) -> None:
    """Delete an example and its events."""
    with erasing(store) as (connection, erasure):
        erasure.people |= _delete_episodes(connection, episodes.c.id == example)


def trim_example(store: Store, example: UUID, first: int, last: int) -> None:
    """Keep only the steps with sequence numbers `first` to `last`, and delete the ends."""
    with erasing(store) as (connection, erasure):
        query = select(episodes, recordings.c.person_id).join_from(episodes, recordings)
        old = connection.execute(query.where(episodes.c.id == example)).first()
        if (
            old is None
            or first < old.first
            or last > old.last
            or not _has_actions(connection, old.recording, first, last)
        ):
            raise StoreError("An example can only be shortened, and must keep at least one step.")
        if (first, last) != (old.first, old.last):
            trimmed = update(episodes).values(first=first, last=last, updated_at=time.time())
            connection.execute(trimmed.where(episodes.c.id == example))
            _delete_range(connection, old.recording, old.first, first - 1, old.source)
            _delete_range(connection, old.recording, last + 1, old.last, old.source)
            erasure.people.add(old.person_id)


def set_wording(store: Store, goal: str, label: str, text: str) -> None:
    """Reword the hint for one step of a goal; empty text brings back the usual wording."""
    with store.writing() as connection:
        step = {"goal": _goal_number(connection, goal), "token": store.key.token(label)}
        connection.execute(delete(wordings).filter_by(**step))
        if text.strip():
            connection.execute(insert(wordings).values(**step, text=text.strip(), updated_at=time.time()))


def read_wordings(store: Store) -> dict[str, dict[str, str]]:
    query = (
        select(goals.c.name, LABEL, wordings.c.text)
        .join_from(wordings, goals)
        .join(actions, actions.c.token == wordings.c.token)
    )
    found: dict[str, dict[str, str]] = defaultdict(dict)
    with store.reading() as connection:
        for goal, label, text in connection.execute(query):
            found[goal][label] = text
    return dict(found)


def _goal_number(connection: Connection, name: str) -> int:
    number: int | None = connection.scalar(select(goals.c.number).where(goals.c.name == name))
    if number is None:
        raise StoreError(f'There is no task called "{name}".')
    return number


def _in_range(recording: int, first: int, last: int) -> ColumnElement[bool]:
    return (events.c.recording == recording) & events.c.sequence.between(first, last)


def _has_actions(connection: Connection, recording: int, first: int, last: int) -> bool:
    return connection.execute(select(events).where(_in_range(recording, first, last), _IS_ACTION)).first() is not None


def _refuse_overlap(connection: Connection, recording: int, first: int, last: int) -> None:
    overlaps = (episodes.c.recording == recording, episodes.c.first <= last, episodes.c.last >= first)
    if other := connection.scalar(select(goals.c.name).join_from(episodes, goals).where(*overlaps)):
        raise StoreError(f'Part of that stretch is already an example of "{other}".')


def _delete_episodes(connection: Connection, which: ColumnElement[bool]) -> set[UUID]:
    found = connection.execute(select(episodes, recordings.c.person_id).join_from(episodes, recordings).where(which))
    removed = found.all()
    for episode in removed:
        _delete_range(connection, episode.recording, episode.first, episode.last, episode.source)
    drop_episodes(connection, which)
    return {episode.person_id for episode in removed}


def drop_episodes(connection: Connection, which: ColumnElement[bool]) -> None:
    """A goal goes with its last example: its hints and manners would otherwise keep its name in the store."""
    touched = set(connection.scalars(delete(episodes).where(which).returning(episodes.c.goal))) - {None}
    connection.execute(
        delete(goals).where(goals.c.number.in_(touched), ~exists().where(episodes.c.goal == goals.c.number))
    )


def _delete_range(connection: Connection, recording: int, first: int, last: int, source: str) -> None:
    # A trial's events are the study's measurements, whether or not they serve as an example.
    if source != Source.STUDY:
        connection.execute(delete(events).where(_in_range(recording, first, last)))
