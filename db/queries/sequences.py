"""The store as sequences of actions, for training and for export."""

import sys
from bisect import bisect_left, bisect_right
from collections import defaultdict
from collections.abc import Collection, Iterator, Mapping, Sequence
from itertools import chain, pairwise
from typing import Any, NamedTuple
from uuid import UUID

from sqlalchemy import Connection, Row, func, select

from db import schema
from db.connections import run_sql
from db.queries.actions import LABEL, read_labels
from db.queries.people import read_profiles
from db.schema import NOT_ACTIONS, Source, actions, episodes, gaps, people, recordings
from db.store import Store
from db.tabular.memory import without_cycle_collection


class StoredSequence(NamedTuple):
    person: str
    goal: str | None
    labels: list[str]
    profile: Mapping[str, str]
    recording: UUID
    sequence_numbers: Sequence[int]
    name: str | None = None
    """An imported episode's own name."""
    is_trainable: bool = True
    succeeded: bool | None = None
    condition: str | None = None


@without_cycle_collection()
def read_sequences(
    store: Store,
    person: str | None = None,
    goals: Collection[str] | None = None,
    shared_only: bool = False,
    most_history: int | None = None,
) -> list[StoredSequence]:
    """What may be learned from, by person and then in order: episodes, and unlabelled runs cut at gaps.

    With `goals`, only their episodes are read. `shared_only` leaves out people who did not agree to sharing.
    With `most_history`, only about that many unlabelled events are read: the latest.
    """
    with store.reading() as connection:
        found = walk_sequences(connection, person, goals, shared_only, most_history if goals is None else 0)
        return [each for each in found if each.is_trainable]


def read_families(store: Store) -> dict[str, str]:
    """The label of each content action's family, by the action's label."""
    kin = actions.alias()
    query = select(LABEL, func.coalesce(kin.c.name, kin.c.token)).join_from(
        actions, kin, kin.c.token == actions.c.family
    )
    with store.reading() as connection:
        return {label: family for label, family in connection.execute(query)}  # noqa: C416


def read_clues(store: Store) -> dict[UUID, dict[str, Any]]:
    """What was noted of taught steps' controls: by recording, then by the event's sequence number as text."""
    query = select(recordings.c.id, episodes.c.clues).join_from(episodes, recordings)
    found: dict[UUID, dict[str, Any]] = defaultdict(dict)
    with store.reading() as connection:
        for recording, clues in connection.execute(query.where(episodes.c.clues.is_not(None))):
            found[recording] |= clues
    return dict(found)


def walk_sequences(
    connection: Connection,
    person: str | None = None,
    goals: Collection[str] | None = None,
    shared_only: bool = False,
    most_history: int | None = None,
) -> Iterator[StoredSequence]:
    """Every sequence, trainable or not, in an order that does not depend on the order of merges."""
    labels = read_labels(connection)
    profiles = read_profiles(connection, person)
    spans = _by_recording(connection, _EPISODES if goals is None else _EPISODES.where(schema.goals.c.name.in_(goals)))
    breaks = _by_recording(connection, select(gaps.c.recording, gaps.c.sequence))
    query = select(recordings, people.c.code, people.c.may_train).join_from(recordings, people)
    if person is not None:
        query = query.where(people.c.code == person)
    if shared_only:
        query = query.where(people.c.may_share)
    found = connection.execute(query.order_by(people.c.code, *recordings.c["started_at", "id"])).all()
    history_starts = _history_starts(found, spans, most_history) if most_history is not None else {}
    for recording in found:
        ranges = _ranges(spans[recording.number], history_starts.get(recording.number, 0))
        numbers, names, cuts = _read_recording(connection, recording.number, ranges, labels)
        cuts += (bisect_left(numbers, gap.sequence) for gap in breaks[recording.number])
        profile = profiles.get(recording.code, {})
        for start, stop, episode in _partition(numbers, spans[recording.number], cuts):
            # What a study recorded outside its episodes, such as a crashed trial, may have been guided.
            is_trainable = episode.is_trainable if episode else recording.source != Source.STUDY
            yield StoredSequence(
                recording.code,
                episode.goal if episode else None,
                names[start:stop],
                profile if episode is None or episode.profile is None else episode.profile,
                recording.id,
                numbers[start:stop],
                episode.name if episode else None,
                recording.may_train and is_trainable,
                episode.succeeded if episode else None,
                episode.condition if episode else None,
            )


_EPISODES = (
    select(
        *episodes.c["recording", "first", "last", "name", "profile", "is_trainable", "succeeded", "condition"],
        schema.goals.c.name.label("goal"),
    )
    .outerjoin_from(episodes, schema.goals)
    .where(episodes.c.source != Source.BEHAVIOUR)
    .order_by(episodes.c.recording, episodes.c.first)
)


def _by_recording(connection: Connection, query: Any) -> dict[int, list[Row[Any]]]:
    grouped = defaultdict(list)
    for row in connection.execute(query):
        grouped[row.recording].append(row)
    return grouped


def _history_starts(found: Sequence[Row[Any]], spans: Mapping[int, list[Row[Any]]], room: int) -> dict[int, int]:
    """The sequence number from which each recording's unlabelled events are among the latest."""
    starts = {}
    for recording in sorted(found, key=lambda each: each.started_at, reverse=True):
        labelled = sum(span.last + 1 - span.first for span in spans[recording.number] if span.goal is not None)
        unlabelled = recording.length - labelled
        if room > 0 and recording.may_train and recording.source != Source.STUDY:
            starts[recording.number] = max(unlabelled - room, 0)
            room -= unlabelled
        else:
            starts[recording.number] = sys.maxsize
    return starts


def _ranges(spans: list[Row[Any]], history_start: int) -> list[tuple[int, int]]:
    """The goals' episodes before `history_start`, and everything from there on."""
    earlier = [span for span in spans if span.goal is not None and span.first < history_start]
    return [*((span.first, min(span.last, history_start - 1)) for span in earlier), (history_start, sys.maxsize)]


def _read_recording(
    connection: Connection, recording: int, ranges: list[tuple[int, int]], labels: Mapping[int, str]
) -> tuple[list[int], list[str], list[int]]:
    """The sequence numbers and labels of a recording's actions, and the positions before which events were deleted."""
    numbers: list[int] = []
    names: list[str] = []
    holes: list[int] = []
    expected = 0
    query = "SELECT sequence, action, kind IN (?, ?) FROM events WHERE recording = ? AND sequence BETWEEN ? AND ?"
    rows = (run_sql(connection, f"{query} ORDER BY sequence", *NOT_ACTIONS, recording, *each) for each in ranges)
    for sequence, action, is_skipped in chain.from_iterable(rows):
        if sequence != expected:
            holes.append(len(numbers))
        expected = sequence + 1
        if not is_skipped:
            numbers.append(sequence)
            names.append(labels[action])
    return numbers, names, holes


def _partition(
    numbers: list[int], spans: list[Row[Any]], cuts: list[int]
) -> Iterator[tuple[int, int, Row[Any] | None]]:
    """Slices of a recording's actions, each with its episode or None. A gap cuts a run, but never a goal's episode."""
    labelled = []
    opened_at = {}
    for span in spans:
        start, stop = bisect_left(numbers, span.first), bisect_right(numbers, span.last)
        if span.goal is not None:
            labelled.append((start, stop, span))
        else:
            opened_at[start] = span
    cuts = sorted({*cuts, *opened_at})
    done = 0
    for start, stop, episode in (*labelled, (len(numbers), len(numbers), None)):
        if done < start:
            edges = [done, *cuts[bisect_right(cuts, done) : bisect_left(cuts, start)], start]
            yield from ((left, right, opened_at.get(left)) for left, right in pairwise(edges))
        if start < stop:
            yield start, stop, episode
        done = max(done, stop)
