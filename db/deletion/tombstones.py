"""Tombstones: opaque marks by which a forgotten person is known again, and a namesake is not.

A recorded person has a random id, which is their mark in every store. An imported person's id is a plain hash of
their code, so it would confirm a guess and is shared by every "P01". Their marks are hashed with the store's key, and
reach someone of that code only with proof: imported under the same key, or holding some of the same data.
"""

from collections.abc import Collection, Iterable, Iterator
from uuid import UUID

from sqlalchemy import Connection, delete, select
from sqlalchemy.dialects.sqlite import insert

from db.facts import read_key
from db.keys import ActionKey, imported_id, is_imported_id
from db.schema import Source, attribute_values, episodes, people, recordings, tombstones
from db.tabular.episodes import run_prefix

_MOST_MARKED_EPISODES = 64


def read_marks(connection: Connection) -> set[UUID]:
    return set(connection.scalars(select(tombstones.c.id)))


def add_marks(connection: Connection, marks: Iterable[UUID]) -> None:
    if rows := [{"id": mark} for mark in marks]:
        connection.execute(insert(tombstones).on_conflict_do_nothing(), rows)


def bury(connection: Connection, person: UUID) -> None:
    """Delete a person with all that they own, and leave their marks."""
    key = read_key(connection)
    code = connection.execute(select(people.c.code).where(people.c.id == person)).scalar_one()
    own = _recordings(connection, person)
    imported = sorted(episode for episode, _ in _imported_episodes(connection, person))[:_MOST_MARKED_EPISODES]
    evidence = [*(run_prefix(recording.hex) for recording in own), *imported, *_profile_times(connection, person)]
    marks = own if is_imported_id(person) else [person]
    for identity in {person, imported_id(code)}:  # An export brings a recorded person back as an imported one.
        marks.append(key.mark(identity))
        if is_imported_id(identity):
            marks += [key.mark(identity, each) for each in evidence]
    add_marks(connection, marks)
    connection.execute(delete(people).where(people.c.id == person))


def forgotten_codes(connection: Connection, codes: Iterable[str]) -> set[str]:
    """Those of the codes that were forgotten in this store and belong to nobody in it now."""
    if not (marks := read_marks(connection)):
        return set()
    key = read_key(connection)
    absent = set(codes) - set(connection.scalars(select(people.c.code)))
    return {code for code in absent if key.mark(imported_id(code)) in marks}


def find_buried(
    connection: Connection, marks: Collection[UUID], keys: Iterable[ActionKey], arriving_at: ActionKey | None = None
) -> dict[UUID, str]:
    """The code, by id, of each person in a store whom the marks reach. `keys` are those that may have made them.

    A mark from format 1 has no proof beside it. It keeps everyone of its code from `arriving_at` its own store, as it
    always did, and elsewhere reaches only someone who came by a merge.
    """
    if not marks:
        return {}
    own_key, keys = read_key(connection), set(keys)
    found = {}
    for person in connection.execute(select(people)).all():
        if not is_imported_id(person.id):
            is_buried = person.id in marks
        else:
            is_buried = any(recording in marks for recording in _recordings(connection, person.id)) or any(
                key.id == (person.key_id or own_key.id)
                or ((person.is_merged or key == arriving_at) and key.mark(person.id, "format 1") in marks)
                or any(key.mark(person.id, each) in marks for each in _evidence(connection, person.id))
                for key in keys
                if key.mark(person.id) in marks
            )
        if is_buried:
            found[person.id] = person.code
    return found


def drop_buried(
    connection: Connection, marks: Collection[UUID], keys: Iterable[ActionKey], arriving_at: ActionKey | None = None
) -> dict[UUID, str]:
    """Delete from a copy of a store the people whom `find_buried` gives."""
    found = find_buried(connection, marks, keys, arriving_at)
    for person in found:
        connection.execute(delete(people).where(people.c.id == person))
    return found


def _evidence(connection: Connection, person: UUID) -> Iterator[str]:
    """What an imported person shares with themself in another store: a file's rows, an export, a merged profile."""
    for episode, name in _imported_episodes(connection, person):
        yield episode
        if prefix := name.partition("-")[0]:  # With no evidence at all, a mark is that of the code alone.
            yield prefix
    yield from _profile_times(connection, person)


def _recordings(connection: Connection, person: UUID) -> list[UUID]:
    return list(connection.scalars(select(recordings.c.id).where(recordings.c.person_id == person)))


def _imported_episodes(connection: Connection, person: UUID) -> list[tuple[str, str]]:
    query = select(episodes.c.id, episodes.c.name).join_from(episodes, recordings)
    rows = connection.execute(query.where(recordings.c.person_id == person, episodes.c.source == Source.IMPORT))
    return [(row.id.hex, row.name or "") for row in rows]


def _profile_times(connection: Connection, person: UUID) -> set[str]:
    times = select(attribute_values.c.updated_at).where(attribute_values.c.person_id == person)
    return set(map(repr, connection.scalars(times)))
