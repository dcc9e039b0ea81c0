"""Frames out of the store, into a model or a file, as far as each person's consent allows."""

from collections import defaultdict, deque
from collections.abc import Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass
from functools import partial
from itertools import groupby
from pathlib import Path
from uuid import UUID

from assistant.engine.behaviour.frames import Frame, FrameMaker, gather
from assistant.engine.behaviour.frames_file import write_frames_file
from assistant.errors import UserError
from db.deletion.copies import note_export
from db.deletion.model_files import last_erasure, people_in_model, register_model
from db.queries.activity import (
    LabelledStretch,
    StoredEvent,
    StoredGap,
    read_behaviour_stretches,
    read_events,
    read_gaps,
)
from db.queries.people import list_people, refusals
from db.store import Store
from trainer.behaviour.options import BehaviourMethod, Options
from trainer.runtime.behaviour.frames import UNLABELLED, Frames
from trainer.runtime.behaviour.model_file import load_model, save_model
from trainer.runtime.errors import TrainerError


@dataclass
class _LabelledTime:
    name: str
    start: float
    end: float


def read_frames(
    store: Store, seconds: float, start: float | None = None, end: float | None = None, person: str | None = None
) -> list[Frame]:
    gaps: dict[UUID, deque[StoredGap]] = defaultdict(deque)
    for gap in read_gaps(store, start, end, person):
        gaps[gap.recording].append(gap)
    stretches: dict[UUID, deque[LabelledStretch]] = defaultdict(deque)
    for stretch in read_behaviour_stretches(store):
        stretches[stretch.recording].append(stretch)
    recordings = groupby(read_events(store, start, end, person), key=lambda event: event.recording)
    return [frame for key, events in recordings for frame in _frames_of(events, gaps[key], stretches[key], seconds)]


def _frames_of(
    events: Iterable[StoredEvent], gaps: deque[StoredGap], stretches: deque[LabelledStretch], seconds: float
) -> Iterator[Frame]:
    frames: list[Frame] = []
    maker = FrameMaker(seconds, frames.append)
    times: dict[LabelledStretch, _LabelledTime] = {}
    for event in events:
        while gaps and gaps[0].sequence <= event.sequence:
            maker.end_session(gaps.popleft().start)
        maker.add(event.time, event.kind, event.numbers)
        while stretches and stretches[0].last < event.sequence:
            stretches.popleft()
        if stretches and stretches[0].first <= event.sequence:
            labelled = times.setdefault(stretches[0], _LabelledTime(stretches[0].name, event.time, event.time))
            labelled.end = max(labelled.end, event.time)
    maker.end_session(gaps[0].start if gaps else event.time)
    for frame in frames:
        middle = frame.start + seconds / 2
        label = next((time.name for time in times.values() if time.start <= middle <= time.end), UNLABELLED)
        yield frame._replace(label=label, user=event.person)


def export_frames(store: Store, out: Path | None, seconds: float, person: str | None) -> tuple[int, int]:
    """The number of frames written, and of people left out because they refused sharing."""
    frames, refusing = _frames_or_error(store, seconds, person), refusals(store).sharing
    shared = [frame for frame in frames if frame.user not in refusing]
    write_frames_file(shared, out)
    if out:
        note_export(store, out, (frame.user for frame in shared))
    return len(shared), len(refusing & {frame.user for frame in frames})


def train_from_store(store: Store, out: Path, options: Options, seconds: float, person: str | None) -> Frames:
    """Write a model that forgetting any of its people deletes. Returns the frames that it learned from."""
    from trainer.behaviour.fitting import fit

    mark, refusing = last_erasure(store), refusals(store).training
    allowed = [frame for frame in _frames_or_error(store, seconds, person) if frame.user not in refusing]
    if not any(frame.label for frame in allowed):
        raise UserError(
            "Nothing that may be learned from was recorded under a named behaviour."
            " Do the exercise in the tray menu, or use `foretask record --behaviour NAME`."
        )
    everything = gather(allowed, seconds)
    frames = everything.select(everything.labelled_sessions.nonzero()[0])
    register_model(store, out, frames.users.tolist(), mark, partial(save_model, fit(frames, options)))
    return frames


def train_again(store: Store, path: Path) -> None:
    """Replace an outdated model with one of the same people, by the same method if that needs no further options.

    If too little of its data is left to learn from, it is deleted.
    """
    model, people = load_model(path), people_in_model(store, path)
    for method in dict.fromkeys((BehaviourMethod(model.method), BehaviourMethod.AUTO)):
        with suppress(UserError, TrainerError):
            train_from_store(store, path, Options(method), model.seconds, people[0] if len(people) == 1 else None)
            return
    path.unlink()


def _frames_or_error(store: Store, seconds: float, person: str | None) -> list[Frame]:
    if person is not None and person not in list_people(store):
        raise UserError(f'The store has no person "{person}".')
    frames = read_frames(store, seconds, person=person)
    if not frames:
        raise UserError(
            f"The store has no frames. One needs at least {seconds / 2:g} seconds on a chosen site,"
            " with page reading switched on."
        )
    return frames
