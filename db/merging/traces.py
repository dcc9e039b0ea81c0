"""The large tables of a merge: recordings, with their events, episodes, gaps and hints."""

import uuid
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from sqlalchemy import Connection, select

from db.batches import Batch
from db.connections import run_sql
from db.deletion.leftovers import drop_unheld_clues
from db.merging.result import MergeResult
from db.queries.actions import ActionRow, hide_unheld_names
from db.queries.goals import add_goal
from db.queries.pictures import drop_unheld_pictures
from db.reimporting.plan import replace_episode
from db.schema import EVENT_ROW, Source, actions, goals
from db.store import Store


class _Episode(NamedTuple):
    id: str
    recording: int
    first: int
    last: int
    goal: str | None
    source: str
    name: str | None
    profile: str | None
    is_trainable: int
    is_readable: int
    updated_at: float
    clues: str | None
    succeeded: int | None
    condition: str | None

    @property
    def edits(self) -> tuple[str, int, int, int, str, str]:
        return self.goal or "", self.first, self.last, self.is_trainable, str(self.succeeded), self.condition or ""


@dataclass
class _Recording:
    """One of their recordings, and the part of it that we lack."""

    number: int
    id: str
    person_id: str
    source: str
    started_at: float
    length: int
    is_merged: int
    our_number: int | None = None
    our_length: int = 0
    episodes: list[_Episode] = field(default_factory=list)
    ranges: list[tuple[int, int]] = field(default_factory=list)
    staged_as: int = 0


_HINT_COLUMNS = "goal, token, id, sequence, time, confidence, reason, is_shown, episode_first, outcome"


def _read_episodes(connection: Connection) -> Iterator[_Episode]:
    columns = ", ".join("goals.name" if name == "goal" else f"episodes.{name}" for name in _Episode._fields)
    query = f"SELECT {columns} FROM episodes LEFT JOIN goals ON goals.number = goal ORDER BY recording, first"
    return map(_Episode._make, run_sql(connection, query))


class Traces:
    def __init__(self, theirs: Connection, store: Store, result: MergeResult) -> None:
        self._theirs = theirs
        self._result = result
        self._key_id = store.key.id
        self._actions = {row.number: row for row in theirs.execute(select(actions))}
        self.tokens = {row.token: store.key.token(row.name or row.token) for row in self._actions.values()}
        """Our token for each of theirs: what is readable is hashed anew, and the rest keeps its own key's id."""
        self._pictured = {row[0] for row in run_sql(theirs, "SELECT DISTINCT recording FROM pictures")}
        self._edited: list[_Episode] = []
        self._grown: dict[str, _Episode] = {}
        """Imported episodes that a later import has continued there, by the id under which each is staged."""
        with store.reading() as ours:
            self._recordings = self._compare(ours)
            self._our_outcomes = dict(run_sql(ours, "SELECT id, outcome FROM hints").fetchall())

    def _compare(self, ours: Connection) -> list[_Recording]:
        held = {row[0]: row[1:] for row in run_sql(ours, "SELECT id, number, length FROM recordings")}
        known = {episode.id: episode for episode in _read_episodes(ours)}
        their_episodes = defaultdict(list)
        for episode in _read_episodes(self._theirs):
            their_episodes[episode.recording].append(episode)
        recordings = []
        columns = "number, id, person_id, source, started_at, length, is_merged"
        for row in run_sql(self._theirs, f"SELECT {columns} FROM recordings"):
            recording = _Recording(*row)
            recording.our_number, recording.our_length = held.get(recording.id, (None, 0))
            start = recording.our_length
            for episode in their_episodes[recording.number]:
                same = known.get(episode.id)
                if same and episode.first >= recording.our_length and _has_grown(episode, same):
                    self._grown[staged_id := uuid.uuid4().hex] = episode
                    recording.episodes.append(episode._replace(id=staged_id))
                elif same:
                    self._compare_episodes(episode, same, is_in_place=same.recording == recording.our_number)
                    if recording.source == episode.source == Source.IMPORT and episode.last >= start:
                        # The same file was imported on both sides.
                        recording.ranges.append((start, episode.first - 1))
                        start = episode.last + 1
                elif episode.last >= recording.our_length or _has_events(ours, recording.our_number, episode):
                    recording.episodes.append(episode)
            recording.ranges.append((start, recording.length - 1))
            recording.ranges = [(first, last) for first, last in recording.ranges if first <= last]
            if recording.ranges or recording.episodes or recording.source != Source.IMPORT:
                recordings.append(recording)
        return recordings

    def _compare_episodes(self, theirs: _Episode, ours: _Episode, is_in_place: bool) -> None:
        if not is_in_place:
            theirs = theirs._replace(first=ours.first, last=ours.last)
        if theirs.edits == ours.edits:
            return
        older, newer = sorted((theirs, ours), key=lambda episode: (episode.updated_at, episode.edits))
        if newer is theirs:
            self._edited.append(theirs)
        if older.goal and older.goal != newer.goal:
            self._result.conflicts.append(
                f'examples of "{older.goal}" are also called "{newer.goal}"; kept the second name, which is newer.'
            )

    def stage(self, batch: Batch) -> None:
        """Copy what we lack under hidden recordings, also where we hold the start of the same recording."""
        staged = batch.add_recordings((each.source, each.started_at, each.length) for each in self._recordings)
        for recording, number in zip(self._recordings, staged, strict=True):
            recording.staged_as = number
        numbers = self._stage_actions(batch)
        self._result.events = batch.add_rows(EVENT_ROW, self._event_rows(numbers))
        their_goals = {goal.number: goal.name for goal in self._theirs.execute(select(goals))}
        hints = [row for row in self._later_rows("hints", _HINT_COLUMNS) if row[3] not in self._our_outcomes]
        episodes = [(each.staged_as, episode) for each in self._recordings for episode in each.episodes]
        ours = batch.add_goals({e.goal for _, e in episodes if e.goal} | {their_goals[hint[1]] for hint in hints})
        self._result.episodes = batch.add_rows(
            f"episodes ({', '.join(_Episode._fields)})",
            ((e.id, number, e.first, e.last, ours.get(e.goal or ""), *e[5:]) for number, e in episodes),
        )
        batch.add_rows(
            "gaps (recording, sequence, start, reason, end)", self._later_rows("gaps", "sequence, start, reason, end")
        )
        # A trial's pictures are stored at its end, so they may be new although we hold its events.
        for each in (recording for recording in self._recordings if recording.number in self._pictured):
            query = "SELECT ?, sequence, control, png FROM pictures WHERE recording = ? AND sequence BETWEEN ? AND ?"
            for episode in each.episodes:
                found = run_sql(self._theirs, query, each.staged_as, each.number, episode.first, episode.last)
                batch.add_rows("pictures (recording, sequence, control, png)", found)
        batch.add_rows(
            f"hints (recording, {_HINT_COLUMNS})",
            (
                (number, ours[their_goals[goal]], self.tokens.get(token, token), *rest)
                for number, goal, token, *rest in hints
            ),
        )

    def _stage_actions(self, batch: Batch) -> dict[int, int]:
        """Our number for each of their actions that comes along. Others stay out: we may have deleted them."""
        wanted: set[int] = set()
        for recording in self._recordings:
            begun = [(e.first, e.last) for e in recording.episodes if e.first < recording.our_length]
            for span in (*recording.ranges, *begun):
                wanted.update(row[0] for row in self._events("DISTINCT action", recording, span))
        families = {self._actions[number].family for number in wanted}
        rows = {
            number: ActionRow(self.tokens[row.token], row.name, row.app, row.is_content, self.tokens.get(row.family))
            for number, row in self._actions.items()
            if number in wanted or row.token in families
        }
        foreign = (rows[number] for number in wanted if not rows[number].token.startswith(f"#{self._key_id}:"))
        self._result.unmatched_actions = sum(1 for _ in foreign)
        by_token = batch.add_actions(rows.values())
        return {number: by_token[row.token] for number, row in rows.items()}

    def _events(self, columns: str, recording: _Recording, span: tuple[int, int]) -> Iterator[tuple[Any, ...]]:
        query = f"SELECT {columns} FROM events WHERE recording = ? AND sequence BETWEEN ? AND ?"
        return run_sql(self._theirs, query, recording.number, *span)

    def _event_rows(self, numbers: dict[int, int]) -> Iterator[tuple[Any, ...]]:
        for recording in self._recordings:
            for span in recording.ranges:
                for row in self._events("sequence, action, kind, time, utc_offset, numbers", recording, span):
                    yield (recording.staged_as, row[0], numbers[row[1]], *row[2:])

    def _later_rows(self, table: str, columns: str) -> Iterator[tuple[Any, ...]]:
        query = f"SELECT ?, {columns} FROM {table} WHERE recording = ? AND sequence >= ?"
        for each in self._recordings:
            yield from run_sql(self._theirs, query, each.staged_as, each.number, each.our_length)

    def publish(self, ours: Connection) -> None:
        for each in self._recordings:
            if each.our_number is None:
                query = "UPDATE recordings SET id = ?, person_id = ?, is_merged = ? WHERE number = ?"
                run_sql(ours, query, each.id, each.person_id, each.is_merged, each.staged_as)
                continue
            for table in ("events", "episodes", "gaps", "hints", "pictures"):
                query = f"UPDATE OR IGNORE {table} SET recording = ? WHERE recording = ?"
                run_sql(ours, query, each.our_number, each.staged_as)
            run_sql(
                ours, "UPDATE recordings SET length = max(length, ?) WHERE number = ?", each.length, each.our_number
            )
            run_sql(ours, "DELETE FROM recordings WHERE number = ?", each.staged_as)
        for hint, outcome in run_sql(self._theirs, "SELECT id, outcome FROM hints WHERE outcome IS NOT NULL"):
            if self._our_outcomes.get(hint, outcome) is None:
                run_sql(ours, "UPDATE hints SET outcome = ? WHERE id = ?", outcome, hint)
        for staged_id, episode in self._grown.items():
            replace_episode(ours, episode.id, staged_id, episode.updated_at)
        for episode in self._edited:
            changes = "goal = ?, first = ?, last = ?, is_trainable = ?, updated_at = ?, clues = ?"
            changes += ", succeeded = ?, condition = ?"
            goal = add_goal(ours, episode.goal) if episode.goal else None
            values = (
                goal,
                *episode.edits[1:4],
                episode.updated_at,
                episode.clues,
                episode.succeeded,
                episode.condition,
            )
            run_sql(ours, f"UPDATE episodes SET {changes} WHERE id = ?", *values, episode.id)
        if self._edited or any(each.our_number and each.episodes for each in self._recordings):
            drop_unheld_clues(ours)
        self._result.updated += len(self._edited)
        if self._pictured:
            drop_unheld_pictures(ours)
        if any(row.is_content and row.name for row in self._actions.values()):
            hide_unheld_names(ours)


def _has_grown(theirs: _Episode, ours: _Episode) -> bool:
    is_longer = theirs.last - theirs.first > ours.last - ours.first
    return theirs.source == Source.IMPORT and is_longer and theirs.updated_at > ours.updated_at


def _has_events(ours: Connection, recording: int | None, episode: _Episode) -> bool:
    """Whether we still hold the episode's events; deleting an example deletes them, and it must stay deleted."""
    query = "SELECT 1 FROM events WHERE recording = ? AND sequence BETWEEN ? AND ? LIMIT 1"
    return run_sql(ours, query, recording, episode.first, episode.last).fetchone() is not None
