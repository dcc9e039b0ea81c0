"""Finds routines in the store's unlabelled history, and makes one a goal."""

import json
from collections.abc import Sequence
from typing import NamedTuple
from uuid import UUID

from assistant.capture.actions import ANY_NAME, GETTING_ABOUT, Action, Role
from assistant.engine.learning.any_row import recurring_members
from assistant.engine.tasks import task_name
from db.keys import is_token
from db.queries.goals import add_examples
from db.queries.sequences import StoredSequence, read_families, read_sequences
from db.store import Store
from trainer.discovery import Occurrence, discover


class RoutineStretch(NamedTuple):
    recording: UUID
    first: int
    last: int


class Routine(NamedTuple):
    steps: tuple[str, ...]
    """Labels; one that the store may not hold readable is a token."""
    occurrences: tuple[RoutineStretch, ...]
    people: int

    @property
    def has_scrambled_step(self) -> bool:
        return any(map(is_token, self.steps))


def find_routines(store: Store, person: str | None = None) -> list[Routine]:
    return routines_among(store, read_sequences(store, person))


def routines_among(store: Store, sequences: Sequence[StoredSequence], includes_known: bool = False) -> list[Routine]:
    """What is done again and again, the most worthwhile first; unless it `includes_known`, only what is no goal yet."""
    families = read_families(store)
    kept = recurring_members((label for each in sequences for label in each.labels) if families else (), families)
    folded = {label: family for label, family in families.items() if label not in kept}

    def actions(sequence: StoredSequence) -> list[str]:
        return [folded.get(label, label) for label in sequence.labels] if folded else sequence.labels

    runs = [sequence for sequence in sequences if sequence.goal is None]
    known = (actions(sequence) for sequence in sequences if sequence.goal is not None and not includes_known)
    return [
        Routine(
            pattern.steps,
            tuple(_stretch(runs[each.run], each) for each in pattern.occurrences),
            len({runs[each.run].person for each in pattern.occurrences}),
        )
        for pattern in discover([actions(run) for run in runs], known)
        if _is_worth_teaching(pattern.steps)
    ]


def adopt_routine(store: Store, routine: Routine, name: str) -> int:
    """Make every occurrence an example of the goal `name`, or none of them; return how many."""
    return len(add_examples(store, task_name(store, name), routine.occurrences))


def routines_to_json(routines: Sequence[Routine]) -> str:
    listed = [
        {
            "number": number,
            "steps": routine.steps,
            "count": len(routine.occurrences),
            "people": routine.people,
            "occurrences": [each._asdict() for each in routine.occurrences],
        }
        for number, routine in enumerate(routines, 1)
    ]
    return json.dumps({"routines": listed}, default=str)


def _is_worth_teaching(steps: Sequence[str]) -> bool:
    """Opening a menu for one command is not a routine, however often it is done."""
    return sum(action is None or action.role not in GETTING_ABOUT for action in map(Action.parse, steps)) > 1


def _stretch(run: StoredSequence, occurrence: Occurrence) -> RoutineStretch:
    return RoutineStretch(run.recording, run.sequence_numbers[occurrence.first], run.sequence_numbers[occurrence.last])


def suggested_name(routine: Routine, taken: set[str]) -> str:
    """After the last named control, since a routine usually ends with what it was for; never a known task's name."""
    named = [action for step in routine.steps if (action := Action.parse(step)) and action.name not in ("", ANY_NAME)]
    stem = "Routine"
    if named:
        last = named[-1]
        # A dialog's name says more than its "OK".
        stem = f"{last.path[0] if last.role is Role.BUTTON and last.path else last.name} in {last.app}"
    names = (f"{stem} {number}" if number > 1 else stem for number in range(1, len(taken) + 2))
    return next(name for name in names if name not in taken)
