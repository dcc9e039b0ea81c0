"""People, their profiles, and the attributes that a profile may have."""

import time
import uuid
from collections import defaultdict
from collections.abc import Iterable, Mapping
from typing import NamedTuple
from uuid import UUID

from sqlalchemy import Connection, delete, select, update
from sqlalchemy.dialects.sqlite import insert

from db.deletion.erasure import erasing
from db.errors import StoreError
from db.schema import attribute_values, attributes, episodes, people, recordings
from db.store import Store


def find_person(connection: Connection, code: str) -> UUID | None:
    person: UUID | None = connection.scalar(select(people.c.id).where(people.c.code == code))
    return person


def add_person(connection: Connection, code: str) -> UUID:
    """The person's id, inside a transaction of the caller's; a new code makes a new person."""
    if not code.strip():
        raise StoreError("A person's code cannot be empty.")
    person = find_person(connection, code)
    if person is None:
        person = uuid.uuid4()
        connection.execute(insert(people).values(id=person, code=code))
    return person


def ensure_person(store: Store, code: str) -> UUID:
    with store.reading() as connection:
        if person := find_person(connection, code):
            return person
    with store.writing() as connection:
        return add_person(connection, code)


def list_people(store: Store) -> list[str]:
    with store.reading() as connection:
        return list(connection.scalars(select(people.c.code).order_by(people.c.code)))


def set_consent(store: Store, code: str, *, may_train: bool, may_share: bool) -> None:
    """Without `may_train` a person's data is never learned from; without `may_share` it is never exported."""
    with store.writing() as connection:
        chosen = people.c.id == add_person(connection, code)
        connection.execute(update(people).where(chosen).values(may_train=may_train, may_share=may_share))


def read_profiles(connection: Connection, code: str | None = None) -> dict[str, dict[str, str]]:
    """The profiles of everyone who has one, or of one person, by code."""
    query = (
        select(people.c.code, attribute_values.c.name, attribute_values.c.value)
        .join_from(people, attribute_values)
        .outerjoin(attributes, attributes.c.name == attribute_values.c.name)
        .order_by(attributes.c.position)
    )
    profiles: dict[str, dict[str, str]] = defaultdict(dict)
    for person, name, value in connection.execute(query if code is None else query.where(people.c.code == code)):
        profiles[person][name] = value
    return dict(profiles)


def profile_of(store: Store, code: str) -> dict[str, str]:
    with store.reading() as connection:
        return read_profiles(connection, code).get(code, {})


def set_profile(store: Store, code: str, values: Mapping[str, str]) -> None:
    """Replace a person's profile; an empty value is a missing one. Earlier episodes keep the profile they had."""
    with store.writing() as connection:
        write_profile(connection, add_person(connection, code), values)


def write_profile(connection: Connection, person: UUID, values: Mapping[str, str]) -> None:
    given = {name: value for name, value in values.items() if value}
    owned = attribute_values.c.person_id == person
    connection.execute(delete(attribute_values).where(owned, attribute_values.c.name.not_in(given)))
    add_attributes(connection, given)
    write_values(connection, [(person, name, value, time.time()) for name, value in given.items()])


def write_values(connection: Connection, rows: Iterable[tuple[UUID, str, str, float]]) -> None:
    """Store (person, attribute, value, time) rows. A value that stays the same keeps its time."""
    if values := [(person.hex, *rest) for person, *rest in rows]:
        connection.exec_driver_sql(
            "INSERT INTO attribute_values (person_id, name, value, updated_at) VALUES (?, ?, ?, ?) "
            "ON CONFLICT (person_id, name) DO UPDATE SET value = excluded.value, updated_at = excluded.updated_at "
            "WHERE value != excluded.value",
            values,
        )


def add_attributes(connection: Connection, names: Iterable[str]) -> None:
    if rows := [{"name": name, "choices": []} for name in names]:
        connection.execute(insert(attributes).on_conflict_do_nothing(), rows)


def own_spellings(connection: Connection, names: Iterable[str]) -> dict[str, str]:
    """The store's name for each attribute that arrives from elsewhere: "Age" is the "age" that it already has."""
    own = list(connection.scalars(select(attributes.c.name)))
    by_case = {name.casefold(): name for name in own}
    return {name: name if name in own else by_case.get(name.casefold(), name) for name in names}


def list_attributes(store: Store) -> dict[str, tuple[str, ...]]:
    """Each attribute with the values to offer in a form; none means free text."""
    with store.reading() as connection:
        rows = connection.execute(select(attributes.c.name, attributes.c.choices).order_by(attributes.c.position))
        return {name: tuple(choices) for name, choices in rows}


def define_attribute(store: Store, name: str, values: Iterable[str] = ()) -> None:
    if not name.strip() or name.strip().casefold() == "user":
        raise StoreError('An attribute needs a name, and one other than "user".')
    choices = list(dict.fromkeys(values))
    with store.writing() as connection:
        add_attributes(connection, [name])
        connection.execute(update(attributes).where(attributes.c.name == name).values(choices=choices))


def remove_attribute(store: Store, name: str) -> None:
    """Remove an attribute and everyone's value of it, from earlier episodes too."""
    with erasing(store) as (connection, erasure):
        connection.execute(delete(attributes).where(attributes.c.name == name))
        removed = delete(attribute_values).where(attribute_values.c.name == name)
        erasure.people.update(connection.scalars(removed.returning(attribute_values.c.person_id)))
        kept = select(episodes.c.id, episodes.c.profile, recordings.c.person_id).join_from(episodes, recordings)
        for episode, profile, person in connection.execute(kept.where(episodes.c.profile.is_not(None))).all():
            if profile.pop(name, None) is not None:
                connection.execute(update(episodes).where(episodes.c.id == episode).values(profile=profile))
                erasure.people.add(person)


class Refusals(NamedTuple):
    training: set[str]
    sharing: set[str]


def refusals(store: Store) -> Refusals:
    """The codes of the people whose data may not be learned from, and may not be exported."""
    with store.reading() as connection:
        rows = connection.execute(select(people.c.code, people.c.may_train, people.c.may_share)).all()
    return Refusals({row.code for row in rows if not row.may_train}, {row.code for row in rows if not row.may_share})
