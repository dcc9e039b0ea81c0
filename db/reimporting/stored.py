"""The stored events that a file may repeat."""

from bisect import bisect_left, bisect_right
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from datetime import timedelta
from itertools import groupby
from typing import NamedTuple

from sqlalchemy import Connection

from db.connections import run_sql
from db.schema import NOT_ACTIONS, Source
from db.tabular.cells import Moment
from db.tabular.episodes import EXPORTED_NAME, LoggedEpisode, run_prefix

_MILLISECOND = timedelta(milliseconds=1)

EventKey = tuple[str, int | None]
"""An event's token, and its time in milliseconds."""


class StoredEpisode(NamedTuple):
    id: str
    recording: int
    first: int
    last: int
    name: str | None
    goal: str | None
    succeeded: int | None
    condition: str | None


@dataclass(eq=False)
class StoredStretch:
    """Stored events in a row that belong to one episode, or to none."""

    recording: int
    recording_id: str
    source: str
    episode: StoredEpisode | None
    is_whole: bool
    """Whether they are all of that episode's."""
    sequences: list[int]
    keys: list[EventKey]
    times: list[Moment | None]
    paired: set[int] = field(default_factory=set)

    @property
    def name(self) -> str:
        return (self.episode and self.episode.name) or ""

    @property
    def goal(self) -> str | None:
        return self.episode.goal if self.episode else None


class StoredData:
    def __init__(self, connection: Connection) -> None:
        self._connection = connection
        self.recordings: dict[str, list[tuple[int, str, str]]] = defaultdict(list)
        query = "SELECT code, number, recordings.id, source FROM recordings JOIN people ON people.id = person_id"
        for code, number, recording_id, source in run_sql(connection, f"{query} ORDER BY started_at, number"):
            self.recordings[code].append((number, recording_id, source))
        query = (
            "SELECT episodes.id, recording, first, last, episodes.name, goals.name, succeeded, condition "
            "FROM episodes LEFT JOIN goals ON goals.number = goal WHERE source != ? ORDER BY goal IS NOT NULL"
        )
        self.episodes = {row[0]: StoredEpisode(*row) for row in run_sql(connection, query, Source.BEHAVIOUR.value)}
        self._by_recording = defaultdict(list)
        for episode in self.episodes.values():
            self._by_recording[episode.recording].append(episode)

    def stretches(self, person: str, episodes: Sequence[LoggedEpisode]) -> Iterator[StoredStretch]:
        """All that was imported for the person, and the recordings that the file names or shares a time with."""
        named = {match[1] for episode in episodes if (match := EXPORTED_NAME.fullmatch(episode.name))}
        dated = [at.seconds for episode in episodes for at in episode.times if at and at.utc_offset is not None]
        during = set()
        if dated and any(source != Source.IMPORT for _, _, source in self.recordings[person]):
            query = "SELECT DISTINCT recording FROM events WHERE utc_offset IS NOT NULL AND time BETWEEN ? AND ?"
            during = {row[0] for row in run_sql(self._connection, query, min(dated) - 1, max(dated) + 1)}
        for number, recording_id, source in self.recordings[person]:
            if source == Source.IMPORT or number in during or run_prefix(recording_id) in named:
                yield from self._cut(number, recording_id, source)

    def _cut(self, number: int, recording_id: str, source: str) -> Iterator[StoredStretch]:
        query = (
            "SELECT sequence, token, time, utc_offset FROM events JOIN actions ON actions.number = action "
            "WHERE recording = ? AND kind NOT IN (?, ?) ORDER BY sequence"
        )
        rows = run_sql(self._connection, query, number, *NOT_ACTIONS).fetchall()
        sequences = [row[0] for row in rows]
        times = [None if row[2] is None else Moment(row[2], row[3]) for row in rows]
        keys = [(row[1], milliseconds(moment)) for row, moment in zip(rows, times, strict=True)]
        owners: list[StoredEpisode | None] = [None] * len(rows)
        sizes: dict[StoredEpisode | None, int] = {}
        for episode in self._by_recording[number]:  # Labelled ones come last: they may lie inside unlabelled ones.
            start, stop = bisect_left(sequences, episode.first), bisect_right(sequences, episode.last)
            owners[start:stop], sizes[episode] = [episode] * (stop - start), stop - start
        stop = 0
        for owner, run in groupby(owners):
            start, stop = stop, stop + len(list(run))
            parts = sequences[start:stop], keys[start:stop], times[start:stop]
            yield StoredStretch(number, recording_id, source, owner, sizes.get(owner) == stop - start, *parts)


def milliseconds(moment: Moment | None) -> int | None:
    """Rounded to microseconds first, as an export is. A store may hold numbers too large for that."""
    if moment is None:
        return None
    return timedelta(seconds=moment.seconds) // _MILLISECOND if abs(moment.seconds) < 1e13 else int(moment.seconds)
