"""One participant's session in the order of time: tasks, steps, pauses, pages, hints, behaviours and notes."""

from collections.abc import Iterator, Sequence
from enum import StrEnum
from typing import NamedTuple, TypeAlias
from uuid import UUID

from assistant.capture.actions import Action, Role
from assistant.capture.events import EventKind
from assistant.engine.behaviour.band import behaviour_band
from assistant.errors import UserError
from assistant.home import Home
from assistant.study.analysis.outcomes import TrialOutcome, outcome_of
from assistant.study.design.protocol import Protocol
from assistant.study.folder import Study, protocol_of
from db.keys import is_token
from db.queries.pictures import StoredPicture, recording_pictures
from db.queries.studies import (
    Ending,
    Flag,
    Participant,
    SessionNote,
    Trial,
    TrialEvent,
    read_study,
    read_trial_events,
    read_trial_hints,
)
from db.store import Store

SYNC_TAG = "Sync"
PAUSE_SECONDS = 5.0
"""The shortest wait between two actions that is shown as a pause."""
BEHAVIOUR_MODEL = "behaviour.foretask"
_ENDINGS: dict[str, str] = {
    Ending.INTERRUPTED: "Interrupted",
    Ending.REACHED: "Reached the goal",
    Ending.DONE: "Pressed Done",
    Ending.GAVE_UP: "Gave up",
    Ending.TIMED_OUT: "Ran out of time",
}


_FLAGS: dict[str, str] = {
    Flag.APPLICATION_DIED: "The application died during this trial.",
    Flag.RETRY: "This is a second go at the task.",
    Flag.EARLY_WORK: "The application was used before Start.",
}

Pictures: TypeAlias = dict[int, StoredPicture]


class EntryKind(StrEnum):
    TASK = "Task"
    STEP = "Step"
    PAGE = "Page"
    PAUSE = "Pause"
    MODERATOR = "Moderator"
    HINT = "Hint"
    BEHAVIOUR = "Behaviour"
    NOTE = "Note"
    SYNC = "Sync"
    END = "End"


class Entry(NamedTuple):
    time: float
    kind: EntryKind
    text: str
    seconds: float = 0.0
    """How long it lasts, if it is more than a moment."""
    picture: int | None = None
    """The sequence number of its picture in its trial's recording."""


class TrialTimeline(NamedTuple):
    trial: Trial
    title: str
    outcome: TrialOutcome
    entries: list[Entry]
    """From the task's start to its end, and then the notes that were taken about it afterwards."""
    end: float


class Timeline(NamedTuple):
    code: str
    participant: Participant
    protocol: Protocol
    trials: list[TrialTimeline]
    other_notes: list[Entry]
    """Those from before the first task."""

    @property
    def entries(self) -> list[Entry]:
        everything = [*self.other_notes, *(entry for each in self.trials for entry in each.entries)]
        return sorted(everything, key=lambda entry: entry.time)


def read_timeline(study: Study, participant_id: UUID) -> Timeline:
    with study.open_store() as store:
        records = read_study(store, study.protocol.name)
        participant = next((each for each in records.participants if each.id == participant_id), None)
        if participant is None:
            raise UserError("This participant has withdrawn.")
        protocol, code = (
            protocol_of(records.protocols[participant.protocol_id]),
            records.people[participant.person_id].code,
        )
        notes, trials = records.notes[participant.id], []
        for trial in records.trials[participant.id]:
            events = read_trial_events(store, trial)
            end = _end_of(trial, events)
            title = f"{trial.task} ({trial.condition})" if len(participant.condition_order) > 1 else trial.task
            outcome = outcome_of(trial, protocol.task(trial.task, trial.condition))
            within = [*_actions(trial, events, end), *_pages(trial), *_hints(store, trial)]
            within += [Entry(at, EntryKind.MODERATOR, "The clock stood still", to - at) for at, to in trial.pauses]
            if protocol.read_pages:
                within += _behaviours(study, store, code, trial.started_at, end)
            answer = f", and answered “{trial.answer}”" if trial.answer else ""
            entries = [
                Entry(trial.started_at, EntryKind.TASK, title),
                *within,
                Entry(end, EntryKind.END, f"{_ENDINGS[trial.ending]}{answer}; counts as {outcome}"),
                *(_note(note) for note in notes if note.trial_id == trial.id),
            ]
            trials.append(TrialTimeline(trial, title, outcome, sorted(entries, key=lambda entry: entry.time), end))
        return Timeline(code, participant, protocol, trials, [_note(note) for note in notes if note.trial_id is None])


def read_pictures(study: Study, trial: Trial) -> Pictures:
    with study.open_store() as store:
        return recording_pictures(store, trial.recording)


def remarks_on(trial: Trial) -> list[str]:
    """Whatever makes the trial deserve a second look, a sentence each."""
    remarks = [_FLAGS.get(flag, flag) for flag in trial.flags]
    if trial.mark:
        remarks.append(f"Marked as {trial.mark}: {trial.reason}")
    if trial.first_score:
        remarks.append("Rescored after an amendment.")
    if trial.overruled_as:
        remarks.append(f"Overruled as {trial.overruled_as}: {trial.overruled_because}")
    return remarks


def describe_action(label: str) -> str:
    """An action in words, without its application."""
    if is_token(label):
        return "A control whose name is not kept"
    action = Action.parse(label)
    if action and action.role in (Role.UNKNOWN, Role.WINDOW):
        return f"Switched to {action.app}" if action.role is Role.WINDOW else "Click on something without a name"
    words = (label.partition(": ")[2] or label).replace(" > ", " › ")
    return words[:1].upper() + words[1:]


def minutes_and_seconds(seconds: float) -> str:
    return "{}:{:02}".format(*divmod(int(max(seconds, 0)), 60))


def _end_of(trial: Trial, events: Sequence[TrialEvent]) -> float:
    end = trial.started_at + (trial.seconds or 0.0)
    for start, resumed in trial.pauses:
        end += resumed - start if start <= end else 0.0
    return max([end, *(event.time for event in events if trial.seconds is None or event.time < end + 0.01)])


def _actions(trial: Trial, events: Sequence[TrialEvent], end: float) -> Iterator[Entry]:
    latest = trial.started_at
    for event in (*(each for each in events if each.kind != EventKind.PAGE), None):
        time = event.time if event else end
        if (waited := trial.clock_at(time) - trial.clock_at(latest)) >= PAUSE_SECONDS:
            yield Entry(latest, EntryKind.PAUSE, f"Nothing for {waited:.0f} s", time - latest)
        if event:
            text = describe_action(event.name or event.family_name or event.token)
            yield Entry(time, EntryKind.STEP, text, picture=event.sequence if event.has_picture else None)
        latest = time


def _pages(trial: Trial) -> Iterator[Entry]:
    for time, address, title in trial.pages:
        text = "A page whose name is not kept" if is_token(address) else " · ".join(filter(None, (title, address)))
        yield Entry(time, EntryKind.PAGE, text)


def _hints(store: Store, trial: Trial) -> Iterator[Entry]:
    for hint in read_trial_hints(store, trial):
        fate = (hint.outcome or "shown") if hint.is_shown else "withheld"
        yield Entry(hint.time, EntryKind.HINT, f"{describe_action(hint.step)}, for “{hint.goal}” ({fate})")


def _behaviours(study: Study, store: Store, code: str, start: float, end: float) -> list[Entry]:
    """By the study's own behaviour model or, without one, this machine's."""
    own = study.folder / BEHAVIOUR_MODEL
    band = behaviour_band(store, own if own.exists() else Home.default().behaviour_model, start, end, code)
    return [
        Entry(max(each.start, start), EntryKind.BEHAVIOUR, f"Probably {each.label}", each.end - max(each.start, start))
        for each in band
    ]


def _note(note: SessionNote) -> Entry:
    if note.tag == SYNC_TAG:
        return Entry(note.time, EntryKind.SYNC, "Sync mark")
    return Entry(note.time, EntryKind.NOTE, ": ".join(filter(None, (note.tag, note.text))))
