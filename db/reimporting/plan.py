"""What to add, label and replace, given the stored events that a file repeats."""

import time
import uuid
from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cache

from sqlalchemy import Connection

from db.connections import run_sql
from db.keys import ActionKey
from db.queries.goals import add_goal
from db.reimporting.pairing import EventPairing, EventPlace, differ
from db.reimporting.stored import StoredData, StoredEpisode, StoredStretch
from db.schema import Source
from db.tabular.episodes import EXPORTED_NAME, LoggedEpisode
from db.words import counted, listed


@dataclass
class ImportPlan:
    new: dict[str, LoggedEpisode] = field(default_factory=dict)
    """The episodes to write, by id."""
    grown: dict[str, str] = field(default_factory=dict)
    """The stored episode that each of these new ones replaces."""
    moved: list[tuple[int, int]] = field(default_factory=list)
    """The (recording, sequence) of stored events that new episodes take over."""
    rewritten: int = 0
    """How many of the new episodes' events were stored before."""
    labelled: list[tuple[StoredStretch, int, int, LoggedEpisode]] = field(default_factory=list)
    edited: list[StoredEpisode] = field(default_factory=list)
    present: int = 0
    namesakes: list[str] = field(default_factory=list)
    """New episodes that have a stored one's user and name."""
    disputed: int = 0
    """Episodes that are part of a stored example of another goal."""

    def notes(self) -> Iterator[str]:
        for count, what in (
            (self.present, "Already in the store"),
            (len(self.grown), "Continued with new rows"),
            (len(self.labelled) + len(self.edited), "Already in the store, and given the file's labels"),
            (self.disputed, "Left as they are, because they are part of a stored example of another goal"),
        ):
            if count:
                yield f"{what}: {counted(count, 'episode')}."
        if self.namesakes:
            yield f"Kept beside earlier episodes with the same user and name but other rows: {listed(self.namesakes)}."

    def apply(self, connection: Connection) -> None:
        """Change what was stored, in the transaction that publishes the new episodes."""
        now, goal_number = time.time(), cache(lambda name: add_goal(connection, name) if name else None)
        for new, old in self.grown.items():
            replace_episode(connection, old, new, now)
        if self.moved:
            connection.exec_driver_sql("DELETE FROM events WHERE recording = ? AND sequence = ?", self.moved)
            emptied = (
                "DELETE FROM episodes WHERE recording = ? AND NOT EXISTS "
                "(SELECT 1 FROM events WHERE recording = episodes.recording AND sequence BETWEEN first AND last)"
            )
            connection.exec_driver_sql(emptied, [(number,) for number in {number for number, _ in self.moved}])
        for each in self.edited:
            query = "UPDATE episodes SET name = ?, goal = ?, succeeded = ?, condition = ?, updated_at = ? WHERE id = ?"
            run_sql(connection, query, each.name, goal_number(each.goal), each.succeeded, each.condition, now, each.id)
        for stretch, first, last, episode in self.labelled:
            row = {
                "id": uuid.uuid4().hex,
                "recording": stretch.recording,
                "first": first,
                "last": last,
                "goal": goal_number(episode.goal),
                "source": stretch.source if stretch.source in (Source.IMPORT, Source.STUDY) else Source.TAUGHT.value,
                "name": None if EXPORTED_NAME.fullmatch(episode.name) else episode.name,
                "is_trainable": episode.is_trainable,
                "is_readable": stretch.source == Source.IMPORT,
                "succeeded": episode.succeeded,
                "condition": episode.condition,
                "updated_at": now,
            }
            query = f"INSERT INTO episodes ({', '.join(row)}) VALUES ({', '.join('?' * len(row))})"
            run_sql(connection, query, *row.values())


def replace_episode(connection: Connection, old: str, new: str, updated_at: float) -> None:
    """Delete an episode with its events. The new one takes its id, by which merges know it."""
    span = run_sql(connection, "DELETE FROM episodes WHERE id = ? RETURNING recording, first, last", old).fetchall()
    for recording, first, last in span:
        run_sql(
            connection, "DELETE FROM events WHERE recording = ? AND sequence BETWEEN ? AND ?", recording, first, last
        )
    run_sql(connection, "UPDATE episodes SET id = ?, updated_at = ? WHERE id = ?", old, updated_at, new)


def plan_import(
    connection: Connection, key: ActionKey, episodes: Mapping[str, LoggedEpisode], columns: Sequence[str]
) -> ImportPlan:
    """`episodes` are by the id that their content gives them. Empty cells in `columns` empty what is stored."""
    stored = StoredData(connection)
    planner = _Planner(columns)
    token = cache(key.token)
    by_person: dict[str, dict[str, LoggedEpisode]] = defaultdict(dict)
    for identity, episode in episodes.items():
        by_person[episode.user][identity] = episode
    for person, own in by_person.items():
        if person not in stored.recordings:
            planner.plan.new.update(own)
            continue
        stretches = [] if own.keys() <= stored.episodes.keys() else list(stored.stretches(person, list(own.values())))
        places = EventPairing(list(own.values()), stretches, token).places() if stretches else [[]] * len(own)
        names = {stretch.name for stretch in stretches} - {""}
        paired = [{place[0].episode.id for place in found if place and place[0].episode} for found in places]
        repeated = set().union(*paired)
        for (identity, episode), found, ids in zip(own.items(), places, paired, strict=True):
            if identity not in stored.episodes:
                planner.decide(identity, episode, found, names)
            elif identity in repeated and identity not in ids:  # A grown episode has kept the id of its beginning.
                planner.decide(uuid.uuid4().hex, episode, found, names)
            else:  # Its goal may have been renamed here since, or its ends trimmed.
                planner.edit(stored.episodes[identity], episode._replace(goal=None))
    return planner.plan


class _Planner:
    def __init__(self, columns: Sequence[str]) -> None:
        self.plan = ImportPlan()
        self._columns = columns

    def decide(
        self, identity: str, episode: LoggedEpisode, places: Sequence[EventPlace | None], names: set[str]
    ) -> None:
        found = list(filter(None, places))
        owners = Counter(stretch for stretch, _ in found)
        if not found:
            self._add(identity, episode, names)
        elif len(found) == len(places) and self._label(episode, found, owners):
            pass
        elif len(found) < len(places) and len(owners) == 1 and _has_grown(episode, found):
            self._grow(identity, episode, places, found[0][0])
        elif not episode.goal:
            rest = [at for at, place in enumerate(places) if not place]
            actions, times = [episode.actions[at] for at in rest], [episode.times[at] for at in rest]
            self.plan.new[identity] = episode._replace(actions=actions, times=times)
        elif all(stretch.source == Source.IMPORT and not stretch.goal for stretch in owners):
            self.plan.new[identity] = episode
            self.plan.moved += ((stretch.recording, stretch.sequences[index]) for stretch, index in found)
            self.plan.rewritten += len(found)
        elif any(stretch.source != Source.IMPORT and stretch.goal for stretch in owners):
            self.plan.present += 1  # A taught example that has been trimmed since its export.
        else:
            self._add(identity, episode, names)

    def _add(self, identity: str, episode: LoggedEpisode, names: set[str]) -> None:
        self.plan.new[identity] = episode
        if episode.name in names:
            self.plan.namesakes.append(episode.name)

    def edit(self, stored: StoredEpisode, episode: LoggedEpisode) -> None:
        """An empty goal leaves the stored one: the file may be older than the label."""
        edited = self._with_labels(stored, episode)
        if edited == stored:
            self.plan.present += 1
        else:
            self.plan.edited.append(edited)

    def _with_labels(self, stored: StoredEpisode, episode: LoggedEpisode) -> StoredEpisode:
        is_renamed = episode.goal and episode.name and not EXPORTED_NAME.fullmatch(episode.name)
        return stored._replace(
            name=episode.name if is_renamed else stored.name,
            goal=episode.goal or stored.goal,
            succeeded=episode.succeeded if "outcome" in self._columns else stored.succeeded,
            condition=episode.condition if "condition" in self._columns else stored.condition,
        )

    def _label(self, episode: LoggedEpisode, found: list[EventPlace], owners: Mapping[StoredStretch, int]) -> bool:
        """Deal with an episode whose events are all stored, unless they are unlabelled and lie apart."""
        stretch, start = found[0]
        if stretch.episode and stretch.is_whole and owners[stretch] == len(found) == len(stretch.keys):
            self.edit(stretch.episode, episode)
        elif any(differ(owner.goal, episode.goal) for owner in owners):
            self.plan.disputed += 1
        elif not episode.goal or any(owner.goal for owner in owners):
            self.plan.present += 1
        elif found == [(stretch, index) for index in range(start, start + len(found))]:
            first, last = stretch.sequences[start], stretch.sequences[start + len(found) - 1]
            self.plan.labelled.append((stretch, first, last, episode))
        else:
            return False
        return True

    def _grow(
        self, identity: str, episode: LoggedEpisode, places: Sequence[EventPlace | None], stretch: StoredStretch
    ) -> None:
        assert stretch.episode
        # A log that rolls over no longer has the first events; only dates can have paired the others.
        earlier = [index for index in range(len(stretch.keys)) if index not in stretch.paired]
        steps = [(stretch.keys[index][0], stretch.times[index]) for index in earlier]
        steps += zip(episode.actions, episode.times, strict=True)
        if earlier and all(moment for _, moment in steps):
            steps.sort(key=lambda step: step[1].seconds if step[1] else 0)
        labels = self._with_labels(stretch.episode, episode)
        self.plan.new[identity] = episode._replace(
            name=episode.name or stretch.name,
            goal=labels.goal,
            actions=[action for action, _ in steps],
            times=[moment for _, moment in steps],
            succeeded=None if labels.succeeded is None else bool(labels.succeeded),
            condition=labels.condition,
        )
        self.plan.grown[identity] = stretch.episode.id
        self.plan.rewritten += len(stretch.keys)


def _has_grown(episode: LoggedEpisode, found: list[EventPlace]) -> bool:
    """Whether an episode with new events continues the one stored episode that holds its others."""
    stretch = found[0][0]
    if stretch.source != Source.IMPORT or not stretch.is_whole or len(stretch.paired) > len(found):
        return False
    is_covered = len(found) == len(stretch.keys)
    if stretch.name and stretch.name == episode.name:
        # Stored rows that are missing from its middle or end were changed, not rolled over.
        return is_covered or min(stretch.paired) == len(stretch.keys) - len(found)
    return stretch.goal == episode.goal or (is_covered and not stretch.goal)
