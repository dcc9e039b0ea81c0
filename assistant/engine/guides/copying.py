"""Making a guide's task one's own, so that it can be edited and shared again."""

import time
from functools import partial

from assistant.capture.actions import Action, Role
from assistant.capture.events import EventKind
from assistant.engine.hints.library import Approved, Library
from assistant.engine.hints.step import Step, TaughtControl
from assistant.engine.procedures.drafting import Illustrated
from assistant.engine.procedures.editing import Review
from assistant.engine.procedures.procedure import MAX_STEPS, Procedure, ProcedureStep
from assistant.engine.procedures.starting import starting_place
from assistant.engine.tasks import Edit, example_counts, task_name
from assistant.errors import UserError
from db.schema import Source
from db.store import Store
from db.writer import NewEvent, Writer
from trainer.runtime.episodes import Profile

_KINDS = {Role.SHORTCUT: EventKind.SHORTCUT, Role.TYPING: EventKind.TYPING}


def copying(library: Library, task: str, profile: Profile, person: str, name: str) -> Edit:
    """The copy has the guide's procedure, or else the person's usual way, and that as its one example."""
    return Edit(
        partial(_copy, approved=library.approved.get(task) or _usual(library, task, profile), person=person, name=name)
    )


def _usual(library: Library, task: str, profile: Profile) -> Approved:
    def written(step: Step) -> ProcedureStep:
        aliases = tuple(label for alias in step.aliases if Action.parse(label := library.label(alias)))
        return ProcedureStep(
            label=library.label(step.token),
            lead_in=tuple(map(library.label, step.lead_in)),
            control=TaughtControl(step.clues, aliases).to_json() if step.clues else None,
            overwrites=step.overwrites,
            words=step.words if step.words != library.label(step.token) else "",
        )

    steps = library.ways(task, profile)[0].steps
    if not 0 < len(steps) <= MAX_STEPS:
        raise UserError(f"Only a task of 1 to {MAX_STEPS} steps can be copied.")
    start = starting_place(step.action for step in steps)
    return Approved(Procedure(steps=tuple(map(written, steps)), start=start), lambda _: None)


def _copy(store: Store, approved: Approved, person: str, name: str) -> None:
    procedure, name = approved.procedure, task_name(store, name)
    if name in example_counts(store):
        raise UserError(f"You already have a task called “{name}”. Choose another name.")
    pngs = {each: png for each in procedure.picture_names if (png := approved.read_picture(each))}
    approval = Review(name, Illustrated(procedure, pngs), person).approval()
    with Writer(store, person, Source.IMPORT) as writer:
        numbers = [writer.add(_event(label)) for label in procedure.labels]
        writer.episode(name, numbers[0], numbers[-1], Source.IMPORT, procedure.labels)
    if writer.problem:
        raise UserError(writer.problem)
    approval.change(store)


def _event(label: str) -> NewEvent:
    action = Action.parse(label)
    if action is None:
        return NewEvent(time.time(), EventKind.CLICK, "", label)
    # A record's name must not stay readable in history once the copy is deleted.
    is_content = bool(ProcedureStep(label=label).record)
    return NewEvent(time.time(), _KINDS.get(action.role, EventKind.CLICK), action.app, label, is_content)
