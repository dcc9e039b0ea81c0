"""Importing a file of events, all of it or nothing."""

import hashlib
import struct
import time
import uuid
from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import chain, count, repeat
from operator import itemgetter
from os import PathLike
from pathlib import Path
from typing import Any

from sqlalchemy import Connection, select

from db.batches import Batch, hidden_batch
from db.connections import insert_rows
from db.deletion.tombstones import forgotten_codes
from db.errors import StoreError
from db.keys import imported_id, is_token
from db.queries.actions import ActionRow
from db.queries.people import add_attributes, own_spellings, write_values
from db.reimporting.plan import plan_import
from db.schema import EVENT_ROW, Source, people
from db.store import Store
from db.tabular.episodes import LoggedEpisode, group_episodes
from db.tabular.event_logs import read_events_file
from db.tabular.memory import without_cycle_collection
from db.tabular.options import ReadingOptions
from db.tabular.profiles import read_profiles_for
from db.words import counted, listed

_EPISODE_COLUMNS = (
    "episodes (id, recording, first, last, goal, name, is_trainable, succeeded, condition, "
    "is_readable, source, updated_at)"
)
_NO_TIME = (None, None)


@dataclass(frozen=True)
class Log:
    """A file that has been read and found sound."""

    episodes: list[LoggedEpisode]
    profiles: Mapping[str, Mapping[str, str]]
    notes: Sequence[str] = ()
    columns: Sequence[str] = ()
    """Those that the file of events has. An empty outcome or condition among them empties a stored one."""
    attributes: Sequence[str] = ()
    """The columns of the file of users, likewise."""


@dataclass(frozen=True)
class ImportResult:
    events: int
    episodes: int
    people: int
    goals: int
    notes: Sequence[str]

    def __str__(self) -> str:
        counts = (
            f"Imported {counted(self.events, 'event')} in {counted(self.episodes, 'episode')}: "
            f"{counted(self.people, 'person', 'people')}, {counted(self.goals, 'goal')}."
        )
        return "\n".join([counts, *self.notes])


def import_file(
    store: Store, path: Path, users: Path | None = None, options: ReadingOptions | None = None
) -> ImportResult:
    return import_log(store, read_log(path, users, options))


@without_cycle_collection()
def read_log(
    path: str | PathLike[str], users: str | PathLike[str] | None = None, options: ReadingOptions | None = None
) -> Log:
    read = read_events_file(Path(path), options)
    table, notes = read.table, read.notes
    if not len(table):
        raise StoreError(f"{path} has no events.")
    episodes = group_episodes(table, read.times)
    if table.unread:
        notes.append(f"Columns not used: {listed(table.unread)}.")
    if not any(episode.goal for episode in episodes):
        notes.append("No event has a goal, so all is unlabelled activity.")
    if "episode" in table.options.columns and (shared := _shared_names(episodes)):
        notes.append(f"Kept apart by user: the episodes {listed(shared)}. If people share a case, give --whole-cases.")
    if users is None:
        return Log(episodes, {}, notes, list(table.columns))
    profiles = read_profiles_for(Path(users), {episode.user for episode in episodes}, table.options.decimal)
    return Log(episodes, profiles.by_user, notes + profiles.notes, list(table.columns), profiles.attributes)


def _shared_names(episodes: Sequence[LoggedEpisode]) -> list[str]:
    users = Counter(name for _, name in dict.fromkeys(episode[:2] for episode in episodes) if name)
    return [name for name, count in users.items() if count > 1]


@without_cycle_collection()
def import_log(store: Store, log: Log) -> ImportResult:
    """Add the events that the store lacks, whichever file it had the others from, and label those that it has."""
    notes = list(log.notes)
    with hidden_batch(store) as batch:
        with store.reading() as connection:
            forgotten = forgotten_codes(connection, {episode.user for episode in log.episodes} | log.profiles.keys())
            wanted = _identify([episode for episode in log.episodes if episode.user not in forgotten])
            plan = plan_import(connection, store.key, wanted, log.columns)
        recordings = _stage(store, batch, plan.new)
        profiles = {code: profile for code, profile in log.profiles.items() if code not in forgotten}
        with store.writing() as connection:
            _publish(connection, recordings, profiles, log.attributes)
            plan.apply(connection)
    notes += plan.notes()
    if forgotten:
        notes.append(f"Left out, because they were forgotten in this store: {listed(sorted(forgotten))}.")
    return ImportResult(
        sum(len(episode.actions) for episode in plan.new.values()) - plan.rewritten,
        len(plan.new),
        len(recordings),
        len({episode.goal for episode in plan.new.values()} - {None}),
        notes,
    )


def _identify(episodes: list[LoggedEpisode]) -> dict[str, LoggedEpisode]:
    """Episodes by a UUID made from their content. Equal unnamed ones are repetitions, and told apart by count."""
    identified: dict[str, LoggedEpisode] = {}
    repeats: dict[str, int] = {}
    for episode in episodes:
        content = "\0".join([episode.user, episode.name, episode.goal or "", *episode.actions]).encode()
        digest = hashlib.blake2b(content, digest_size=16)
        seconds = [moment[0] for moment in episode.times if moment]
        digest.update(struct.pack(f"<{len(seconds)}d", *seconds))
        if (identity := digest.hexdigest()) in identified:
            repeats[identity] = repeats.get(identity, 0) + 1
            digest.update(str(repeats[identity]).encode())
        identified[digest.hexdigest()] = episode
    return identified


def _stage(store: Store, batch: Batch, episodes: Mapping[str, LoggedEpisode]) -> dict[str, int]:
    """Write the episodes under one hidden recording for each person, and give its number by the person's code."""
    tokens = {
        label: store.key.token(label)
        for label in dict.fromkeys(chain.from_iterable(e.actions for e in episodes.values()))
    }
    by_token = batch.add_actions(
        ActionRow(token, None if is_token(label) else label) for label, token in tokens.items()
    )
    numbers = {label: by_token[token] for label, token in tokens.items()}
    goals = batch.add_goals({episode.goal for episode in episodes.values() if episode.goal})
    by_person = defaultdict(list)
    for identity, episode in episodes.items():
        by_person[episode.user].append((identity, episode))
    now, source = time.time(), Source.IMPORT.value
    lengths = (sum(len(episode.actions) for _, episode in own) for own in by_person.values())
    recordings = dict(zip(by_person, batch.add_recordings((source, now, length) for length in lengths), strict=True))
    rows = (_event_rows(recordings[code], [episode for _, episode in own], numbers) for code, own in by_person.items())
    batch.add_rows(EVENT_ROW, chain.from_iterable(rows))
    rows = (_episode_rows(recordings[code], own, goals) for code, own in by_person.items())
    batch.add_rows(_EPISODE_COLUMNS, chain.from_iterable(rows))
    return recordings


def _event_rows(recording: int, episodes: list[LoggedEpisode], numbers: Mapping[str, int]) -> Iterator[tuple[Any, ...]]:
    actions = map(numbers.__getitem__, chain.from_iterable(episode.actions for episode in episodes))
    times = [moment or _NO_TIME for episode in episodes for moment in episode.times]
    seconds, offsets = map(itemgetter(0), times), map(itemgetter(1), times)
    return zip(repeat(recording), count(), actions, repeat(Source.IMPORT.value), seconds, offsets, repeat(None))


def _episode_rows(
    recording: int, episodes: list[tuple[str, LoggedEpisode]], goals: Mapping[str, int]
) -> Iterator[tuple[Any, ...]]:
    # Readable, and never updated, so that in a merge any edit wins.
    fixed = (1, Source.IMPORT.value, 0)
    stop = 0
    for identity, episode in episodes:
        first, stop = stop, stop + len(episode.actions)
        goal = goals.get(episode.goal or "")
        labels = int(episode.is_trainable), episode.succeeded, episode.condition
        yield identity, recording, first, stop - 1, goal, episode.name, *labels, *fixed


def _publish(
    connection: Connection,
    recordings: Mapping[str, int],
    profiles: Mapping[str, Mapping[str, str]],
    attributes: Sequence[str],
) -> None:
    ids = {person.code: person.id for person in connection.execute(select(people.c.code, people.c.id))}
    taken = set(ids.values())
    new = {code: imported_id(code) for code in (*recordings, *profiles) if code not in ids}
    # A merge may have given an imported person another code; the plain code then means somebody new.
    new = {code: uuid.uuid4() if person in taken else person for code, person in new.items()}
    insert_rows(connection, "people (id, code)", [(person.hex, code) for code, person in new.items()])
    ids |= new
    held = dict.fromkeys(chain.from_iterable(profiles.values()))
    spelling, now = own_spellings(connection, [*attributes, *held]), time.time()
    add_attributes(connection, [spelled for name, spelled in spelling.items() if name in held])
    emptied = [
        (ids[code].hex, spelling[name]) for code, own in profiles.items() for name in attributes if name not in own
    ]
    if emptied:
        connection.exec_driver_sql("DELETE FROM attribute_values WHERE person_id = ? AND name = ?", emptied)
    values = [(ids[code], spelling[name], value, now) for code, own in profiles.items() for name, value in own.items()]
    write_values(connection, values)
    if rows := [(ids[code].hex, number) for code, number in recordings.items()]:
        connection.exec_driver_sql("UPDATE recordings SET person_id = ? WHERE number = ?", rows)
