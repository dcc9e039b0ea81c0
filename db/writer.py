"""Writes one recording in batches, on a thread of its own, so that capture and the interface never wait for a disk."""

import json
import logging
import threading
import time as clock
import uuid
from collections.abc import Callable, Iterable, Mapping
from contextlib import suppress
from types import MappingProxyType
from typing import Any, NamedTuple, Self
from uuid import UUID

from sqlalchemy import Connection, insert, select

from db.connections import BUSY_SECONDS
from db.errors import BusyStoreError, StoreError
from db.pending import (
    Note,
    OpenRecording,
    PendingEpisode,
    PendingGap,
    PendingHint,
    PendingManners,
    PendingOutcome,
    PendingPicture,
    PendingProfile,
    PendingPrompt,
)
from db.queries.actions import ActionRow
from db.queries.goals import goal_name
from db.queries.people import add_person, find_person
from db.recovery.upkeep import keep_up
from db.recovery.waiting import PendingEvent, Waiting, store_events
from db.schema import Source, recordings
from db.store import Store

BATCH_SECONDS = 0.4
"""How long an event waits for company. With the commit itself, well under the second that a crash may lose."""
RETRY_SECONDS = 2.0
MAX_WAITING_EVENTS = 100_000
STORAGE_GAP = "storage"
_WAIT_IN_MEMORY_SECONDS = 0.3
_UPKEEP_EVERY_SECONDS = 3600.0
_FIRST_UPKEEP_SECONDS = 30.0

log = logging.getLogger(__name__)


class NewEvent(NamedTuple):
    time: float
    kind: str
    app: str
    name: str
    is_content: bool = False
    family: str | None = None
    numbers: Mapping[str, float] = MappingProxyType({})


class _PersonRemovedError(StoreError):
    """They were forgotten while they were being recorded."""


class Writer:
    """No method blocks but `flush` and `close`.

    While the store cannot be written, `problem` says why and events wait in memory. `on_problem` is called from the
    writer's thread with each new problem, and with "" when writing resumes.
    """

    def __init__(
        self,
        store: Store,
        person_code: str,
        source: str = Source.PASSIVE,
        on_problem: Callable[[str], None] = lambda problem: None,
    ) -> None:
        self.recording = uuid.uuid4()
        self.problem = ""
        self._store = store
        self._person_code = person_code
        self._source = str(source)
        self._on_problem = on_problem
        self._started_at = clock.time()
        with store.reading() as connection:
            # Known from the start, so that the first batch cannot bring back someone who was forgotten meanwhile.
            self._person_id = find_person(connection, person_code)
        self._next_sequence = 0
        self._kept_in_file = 0
        """How many events there had been when the waiting file was written; 0 without one."""
        self._events: list[PendingEvent] = []
        self._notes: list[Note] = []
        self._callbacks: list[Callable[[], object]] = []
        self._overflow: tuple[float, float] | None = None
        self._is_closed = False
        self._changed = threading.Condition()
        self._saving = threading.Lock()
        self._thread = threading.Thread(target=self._run, name="store writer", daemon=True)
        self._thread.start()

    def add(self, event: NewEvent) -> int:
        """Accept an event and return its sequence number. A content name is hashed here and goes no further."""
        token = self._store.key.token
        name = None if event.is_content else _storable(event.name)
        family = token(event.family) if event.family else None
        action = ActionRow(token(event.name), name, _storable(event.app), event.is_content, family)
        with self._changed:
            sequence = self._next_sequence
            self._next_sequence += 1
            if len(self._events) < MAX_WAITING_EVENTS:
                self._events.append(PendingEvent(sequence, action, str(event.kind), event.time, dict(event.numbers)))
            else:
                self._overflow = (self._overflow[0] if self._overflow else event.time, event.time)
            self._changed.notify()
        return sequence

    def gap(self, reason: str, start: float, end: float) -> None:
        self._note(PendingGap(self._next_sequence, str(reason), start, end))

    def episode(
        self,
        goal: str,
        first: int,
        last: int,
        source: str = Source.TAUGHT,
        readable: Iterable[str] = (),
        trainable: bool = True,
        clues: Mapping[int, Mapping[str, Any]] = MappingProxyType({}),
    ) -> UUID:
        """Label events `first` to `last`, inclusive. `readable` lists content names and families that may now be kept.

        `clues` find the steps' controls again, by sequence number. With the source "behaviour", `goal` is a
        behaviour's label and makes no goal.
        """
        names = {self._store.key.token(name): _storable(name) for name in readable}
        stored = {str(sequence): dict(each) for sequence, each in clues.items()}
        episode = PendingEpisode(goal_name(goal), first, last, str(source), names, trainable, stored)
        self._note(episode)
        return episode.id

    def picture(self, sequence: int, png: bytes, control: tuple[int, ...] | None) -> None:
        """Of an event in an episode."""
        self._note(PendingPicture(sequence, png, control))

    def hint(
        self,
        time: float,
        goal: str,
        step_label: str,
        confidence: float,
        reason: str,
        shown: bool,
        episode_first: int | None = None,
    ) -> UUID:
        handle = uuid.uuid4()
        values = {
            "id": handle,
            "sequence": self._next_sequence,
            "time": time,
            "token": self._store.key.token(step_label),
            "confidence": float(confidence),
            "reason": str(reason),
            "is_shown": bool(shown),
            "episode_first": episode_first,
        }
        self._note(PendingHint(goal, values))
        return handle

    def hint_outcome(self, handle: UUID, outcome: str) -> None:
        self._note(PendingOutcome(handle, str(outcome)))

    def manners(self, goal: str, value: Mapping[str, Any]) -> None:
        self._note(PendingManners(goal, json.loads(json.dumps(dict(value)))))

    def profile(self, values: Mapping[str, str]) -> None:
        self._note(PendingProfile(dict(values)))

    def prompt(self, values: Mapping[str, Any], is_new: bool) -> None:
        """A field study's prompt as it is asked, or with its answer."""
        self._note(PendingPrompt(dict(values), is_new))

    @property
    def next_sequence(self) -> int:
        return self._next_sequence

    @property
    def has_waiting_notes(self) -> bool:
        """Whether anything but events is yet to be stored."""
        return bool(self._notes)

    def when_stored(self, callback: Callable[[], object]) -> None:
        """Call back, on any thread, once everything accepted so far is stored or the writer has closed."""
        with self._changed:
            self._callbacks.append(callback)
            self._changed.notify()

    def flush(self) -> None:
        """Store everything accepted so far. If that fails, `problem` says why and the data keeps waiting."""
        with self._saving:
            with self._changed:
                batch, notes, callbacks = self._events[:], self._notes[:], len(self._callbacks)
            try:
                if batch or notes:
                    self._save_when_free(batch, notes)
            except StoreError as error:
                # A new connection notices permissions that have been mended.
                self._store.close()
                self._report(f"Recording is paused. {error}")
                return
            with self._changed:
                del self._events[: len(batch)], self._notes[: len(notes)]
                if self._overflow:
                    self.gap(STORAGE_GAP, *self._overflow)
                    self._overflow = None
            self._report("")
            self._call_back(callbacks)

    def close(self) -> None:
        with self._changed:
            self._is_closed = True
            self._changed.notify()
        self._thread.join()
        self.flush()
        self.flush()  # The gap that the first one notes if events had overflowed.
        with self._saving:
            self._call_back(len(self._callbacks))

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()

    def _call_back(self, count: int) -> None:
        for _ in range(count):
            self._callbacks.pop(0)()

    def _note(self, note: Note) -> None:
        with self._changed:
            self._notes.append(note)
            self._changed.notify()

    def _run(self) -> None:
        upkeep_at = clock.monotonic() + _FIRST_UPKEEP_SECONDS
        while True:
            with self._changed:
                self._changed.wait_for(lambda: self._events or self._notes or self._callbacks or self._is_closed)
                self._changed.wait_for(
                    lambda: self._is_closed or (self._callbacks and not self.problem),
                    RETRY_SECONDS if self.problem else BATCH_SECONDS,
                )
                if self._is_closed:
                    return
            try:
                self.flush()
            except Exception:
                log.exception("The writer failed")
                self._report("Recording is paused by a fault in Foretask. Start it again.")
            if clock.monotonic() > upkeep_at:
                upkeep_at = clock.monotonic() + _UPKEEP_EVERY_SECONDS
                threading.Thread(target=keep_up, args=[self._store], name="store upkeep", daemon=True).start()

    def _save_when_free(self, batch: list[PendingEvent], notes: list[Note]) -> None:
        """While another job holds the store, all events so far wait in a file too."""
        deadline = clock.monotonic() + BUSY_SECONDS
        while True:
            try:
                self._save(batch, notes)
                break
            except BusyStoreError:
                self._keep_waiting_events()
                if clock.monotonic() > deadline:
                    raise
            except _PersonRemovedError:
                self._drop_waiting_file()
                raise
        if batch and batch[-1].sequence + 1 >= self._kept_in_file:
            self._drop_waiting_file()

    def _keep_waiting_events(self) -> None:
        with self._changed:
            events = self._events[:]
        if events and events[-1].sequence >= self._kept_in_file:
            owner = self._person_id.hex if self._person_id else None
            waiting = Waiting(self.recording.hex, owner, self._person_code, self._source, self._started_at, events)
            with suppress(OSError):
                waiting.keep(self._store.backups.waiting_file(self.recording))
                self._kept_in_file = events[-1].sequence + 1

    def _drop_waiting_file(self) -> None:
        if self._kept_in_file:
            self._kept_in_file = 0
            with suppress(OSError):
                self._store.backups.waiting_file(self.recording).unlink()

    def _save(self, batch: list[PendingEvent], notes: list[Note]) -> None:
        with self._store.writing(_WAIT_IN_MEMORY_SECONDS) as connection:
            target = self._find_recording(connection)
            store_events(connection, target.recording, batch)
            for note in notes:
                note.store(connection, target)
        self._person_id = target.person_id

    def _find_recording(self, connection: Connection) -> OpenRecording:
        """Looked up for each batch: another process may have forgotten the person, or restored a backup."""
        query = select(recordings.c.number, recordings.c.person_id).where(recordings.c.id == self.recording)
        if found := connection.execute(query).first():
            return OpenRecording(found.number, found.person_id, self._person_code)
        if self._person_id and self._person_id != find_person(connection, self._person_code):
            raise _PersonRemovedError(
                "This person has been removed from the store. Start Foretask again to record anew."
            )
        person = add_person(connection, self._person_code)
        row = {"id": self.recording, "person_id": person, "source": self._source, "started_at": self._started_at}
        number = connection.execute(insert(recordings).returning(recordings.c.number), row).scalar_one()
        return OpenRecording(number, person, self._person_code)

    def _report(self, problem: str) -> None:
        if problem != self.problem:
            self.problem = problem
            self._on_problem(problem)


def _storable(text: str) -> str:
    """SQLite refuses half a surrogate pair, and one such name must not hold up every later event."""
    return text.encode(errors="replace").decode()
