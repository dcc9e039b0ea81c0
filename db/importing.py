"""Importing a file of events, all of it or nothing."""

import hashlib
import struct
import time
import uuid
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import chain, count, repeat
from operator import itemgetter
from pathlib import Path
from typing import Any

from sqlalchemy import Connection, select

from db.batches import Batch, hidden_batch
from db.connections import insert_rows, run_sql
from db.deletion.tombstones import forgotten_codes
from db.errors import StoreError
from db.keys import imported_id, is_token
from db.queries.actions import ActionRow
from db.queries.people import add_attributes, own_spellings, write_values
from db.schema import EVENT_ROW, Source, people
from db.store import Store
from db.tabular.episodes import LoggedEpisode, group_episodes, run_prefix
from db.tabular.event_logs import EVENT_COLUMNS, LogOptions, read_events_file, read_profiles_for
from db.tabular.memory import without_cycle_collection
from db.words import counted, listed

_EPISODE_COLUMNS = "episodes (id, recording, first, last, goal, name, is_trainable, is_readable, source, updated_at)"
_STORED_EPISODES = (
    "SELECT episodes.id, code, name "
    "FROM episodes JOIN recordings ON number = recording JOIN people ON people.id = person_id"
)
_NO_TIME = (None, None)


@dataclass(frozen=True)
class Log:
    """A file that has been read and found sound."""

    episodes: list[LoggedEpisode]
    profiles: Mapping[str, Mapping[str, str]]
    notes: Sequence[str] = ()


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


def import_file(store: Store, path: Path, users: Path | None = None, options: LogOptions | None = None) -> ImportResult:
    return import_log(store, read_log(path, users, options))


@without_cycle_collection()
def read_log(path: Path, users: Path | None = None, options: LogOptions | None = None) -> Log:
    options = options or LogOptions()
    table = read_events_file(path, options)
    if not len(table):
        raise StoreError(f"{path} has no events.")
    episodes = group_episodes(table, options.dates)
    notes = []
    if unused := [name for name in table.columns if name not in EVENT_COLUMNS]:
        notes.append(f"Columns not used: {listed(unused)}.")
    if not any(episode.goal for episode in episodes):
        notes.append("No event has a goal, so all is unlabelled activity.")
    if users is None:
        return Log(episodes, {}, notes)
    profiles, remarks = read_profiles_for(users, {episode.user for episode in episodes})
    return Log(episodes, profiles, notes + remarks)


@without_cycle_collection()
def import_log(store: Store, log: Log) -> ImportResult:
    """Add the episodes that the store lacks. An episode is known by its content, whichever file it comes in."""
    notes = list(log.notes)
    with hidden_batch(store) as batch:
        with store.reading() as connection:
            forgotten = forgotten_codes(connection, {episode.user for episode in log.episodes} | log.profiles.keys())
            stored = run_sql(connection, _STORED_EPISODES).fetchall()
            own = {run_prefix(row[0]) for row in run_sql(connection, "SELECT id FROM recordings")}
        known, names = {row[0] for row in stored}, {row[1:] for row in stored if row[2]}
        wanted = _identify([episode for episode in log.episodes if episode.user not in forgotten])
        # An episode that this store's own export named after one of its recordings is here already.
        new = {
            identity: episode
            for identity, episode in wanted.items()
            if identity not in known and episode.name.partition("-")[0] not in own
        }
        recordings = _stage(store, batch, new)
        profiles = {code: profile for code, profile in log.profiles.items() if code not in forgotten}
        with store.writing() as connection:
            _publish(connection, recordings, profiles)
    if len(new) < len(wanted):
        notes.append(f"Already in the store: {counted(len(wanted) - len(new), 'episode')}.")
    if namesakes := [episode.name for episode in new.values() if (episode.user, episode.name) in names]:
        notes.append(f"Kept beside earlier episodes with the same user and name but other rows: {listed(namesakes)}.")
    if forgotten:
        notes.append(f"Left out, because they were forgotten in this store: {listed(sorted(forgotten))}.")
    return ImportResult(
        sum(len(episode.actions) for episode in new.values()),
        len(new),
        len(recordings),
        len({episode.goal for episode in new.values()} - {None}),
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
        yield identity, recording, first, stop - 1, goal, episode.name, int(episode.is_trainable), *fixed


def _publish(connection: Connection, recordings: Mapping[str, int], profiles: Mapping[str, Mapping[str, str]]) -> None:
    ids = {person.code: person.id for person in connection.execute(select(people.c.code, people.c.id))}
    taken = set(ids.values())
    new = {code: imported_id(code) for code in (*recordings, *profiles) if code not in ids}
    # A merge may have given an imported person another code; the plain code then means somebody new.
    new = {code: uuid.uuid4() if person in taken else person for code, person in new.items()}
    insert_rows(connection, "people (id, code)", [(person.hex, code) for code, person in new.items()])
    ids |= new
    # The fullest profile comes first, because it has the attributes in the order of the file's columns.
    fullest_first = sorted(profiles.values(), key=len, reverse=True)
    names = dict.fromkeys(chain.from_iterable(fullest_first))
    spelling, now = own_spellings(connection, names), time.time()
    add_attributes(connection, spelling.values())
    values = [(ids[code], spelling[name], value, now) for code, own in profiles.items() for name, value in own.items()]
    write_values(connection, values)
    if rows := [(ids[code].hex, number) for code, number in recordings.items()]:
        connection.exec_driver_sql("UPDATE recordings SET person_id = ? WHERE number = ?", rows)
