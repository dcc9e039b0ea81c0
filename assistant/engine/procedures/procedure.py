"""A procedure as it is stored and shared. All of it is checked when it is read, since a guide may come from anyone."""

import hashlib
from collections.abc import Callable, Mapping
from dataclasses import replace
from typing import Annotated, Any, Self

from pydantic import BaseModel, ConfigDict, Field, StringConstraints

from assistant.capture.actions import ANY_NAME, OFF, ON, Action, Role
from assistant.capture.clues import Layer
from assistant.capture.observe.privacy import is_site
from assistant.engine.hints.step import MANUAL, Illustration, Step, TaughtControl
from db.keys import is_token

MAX_STEPS = 300
MAX_WORDING = 300
MAX_NOTE = 2000
_LISTED_ROLES = frozenset({Role.ROW, Role.CELL, Role.LINK, Role.TAB})

_Note = Annotated[str, StringConstraints(max_length=MAX_NOTE)]
_Pixels = Annotated[int, Field(ge=0, le=100_000)]
PictureReader = Callable[[str], bytes | None]
"""Gives the PNG with this name, if it can still be read."""


class _Frozen(BaseModel):
    model_config = ConfigDict(frozen=True, defer_build=True)

    def but(self, **changes: Any) -> Self:
        return self.model_copy(update=changes)


class StepPicture(_Frozen):
    name: str = Field(pattern=r"^[0-9a-f]{32}$")
    """The hash of its PNG."""
    control: tuple[_Pixels, _Pixels, _Pixels, _Pixels] | None = None
    """Left, top, width and height of the step's control, in the picture's pixels."""


def picture_name(png: bytes) -> str:
    return hashlib.blake2b(png, digest_size=16).hexdigest()


class ProcedureStep(_Frozen):
    label: str = ""
    """The action as it was shown. Empty for a manual step, which Foretask cannot see being done."""
    lead_in: tuple[str, ...] = ()
    """The labels of the actions that only began it."""
    control: Mapping[str, Any] | None = None
    """A TaughtControl as JSON."""
    is_any_record: bool = False
    general: str = ""
    """The label with any record in it, where the examples decided which end of a drag that is."""
    is_optional: bool = False
    overwrites: bool = False
    words: Annotated[str, StringConstraints(max_length=MAX_WORDING)] = ""
    note: _Note = ""
    warning: _Note = ""
    picture: StepPicture | None = None
    was_put_back: bool = False
    """Its box was changed and at once changed back. Approval forgets this."""

    @property
    def action(self) -> Action | None:
        return Action.parse(self.label)

    @property
    def record(self) -> str:
        """The row, link or entry for which any other could stand; empty if the step has none."""
        action, clues = self.action, TaughtControl.from_json(self.control or {}).clues
        if action is None or ANY_NAME in (action.name, action.value):
            return ""
        if self.general:
            return self.replaced_names[0] if self.replaced_names else ""
        if action.value and action.role in (Role.CHOICE, Role.OPTION):
            return action.value
        if action.role in _LISTED_ROLES or clues.is_record or clues.is_text:
            return action.name
        if clues.twins > 1:
            return clues.row if action.value in ("", ON, OFF) else ""
        # A page may list its records as buttons under a heading, such as cards or sections that fold.
        is_card = action.role is Role.BUTTON and is_site(action.app) and clues.layer == Layer.MAIN and clues.caption
        return action.name if is_card and not action.value else ""

    @property
    def any_label(self) -> str:
        """The label with any record in place of this one. A button in the record's row keeps its own."""
        return self.general or _generalised(self.label, self.record)

    @property
    def replaced_names(self) -> list[str]:
        """The names that `any_label` lacks."""
        own, general = _names_in(self.action), _names_in(Action.parse(self.any_label))
        return [name for name in own if name not in general]

    def as_step(self, token: Callable[[str], str] = str, read: PictureReader | None = None, number: int = 0) -> Step:
        """`number` tells one manual step from another."""
        action, picture = self.action, self.picture
        taught = None if self.control is None else TaughtControl.from_json(self.control)

        def illustration() -> Illustration | None:
            png = read(picture.name) if read and picture else None
            return Illustration(png, picture.control) if png and picture else None

        return Step(
            token(self.label) if self.label else f"{MANUAL}{number}",
            action,
            taught.clues if taught else None,
            self.words or ("" if action or is_token(self.label) else self.label),
            tuple(map(token, taught.aliases)) if taught else (),
            tuple(map(token, self.lead_in)),
            # Doing the next step is how a person shows that a manual one is done.
            is_optional=self.is_optional or not self.label,
            overwrites=self.overwrites,
            note=self.note,
            warning=self.warning,
            picture=illustration if picture else None,
        )


class Procedure(_Frozen):
    steps: tuple[ProcedureStep, ...] = Field(min_length=1, max_length=MAX_STEPS)
    description: _Note = ""
    start: _Note = ""
    """The address or application at which the task begins."""
    deleted: tuple[str, ...] = ()
    """The labels that the author took out, and that no other example may bring back."""

    @property
    def labels(self) -> list[str]:
        """The actions of someone who follows it."""
        return [label for step in self.steps if step.label for label in (*step.lead_in, step.label)]

    @property
    def controls(self) -> dict[str, list[dict[str, Any]]]:
        """By label, one for each time that it is used."""
        found: dict[str, list[dict[str, Any]]] = {}
        for step in self.steps:
            if step.control is not None:
                found.setdefault(step.label, []).append(dict(step.control))
        return found

    @property
    def picture_names(self) -> list[str]:
        return list(dict.fromkeys(step.picture.name for step in self.steps if step.picture))

    def as_asked(self) -> "Procedure":
        """What hints ask for and guides hold: nothing is left of a record for which any may stand."""
        open_steps = [step for step in self.steps if step.is_any_record]
        records = {name for step in open_steps for name in (step.record, *step.replaced_names) if name}
        return self.but(steps=tuple(_without_records(step, records) for step in self.steps), deleted=())

    def as_steps(self, token: Callable[[str], str] = str, read: PictureReader | None = None) -> tuple[Step, ...]:
        return tuple(step.as_step(token, read, number) for number, step in enumerate(self.as_asked().steps))


def _names_in(action: Action | None) -> list[str]:
    return [action.name, action.value, *_names_in(action.onto)] if action else []


def _generalised(label: str, record: str) -> str:
    action = Action.parse(label)
    if action and record and record in (action.name, action.value):
        return (replace(action, is_content=True).family or action).canonical
    return label


def _without_records(step: ProcedureStep, records: set[str]) -> ProcedureStep:
    control = step.control
    if control and records:
        taught = TaughtControl.from_json(control)
        clues = taught.clues
        if clues.row in records:
            clues = replace(clues, row="", position=0, is_record=clues.is_record or clues.twins > 1)
        texts = {name: "" for name in ("label", "caption", "holder") if getattr(clues, name) in records}
        clues = replace(clues, **texts)  # type: ignore[arg-type]
        if step.is_any_record and step.any_label != step.label:
            taught, clues = TaughtControl(clues), replace(clues, label="", row="", identifier="", position=0)
        if clues.onto and records & {clues.onto.label, clues.onto.row}:
            clues = replace(clues, onto=replace(clues.onto, label="", row="", position=0))
        control = TaughtControl(clues, taught.aliases).to_json()
    if not step.is_any_record:
        return step.but(control=control, general="")
    lead_in = tuple(_generalised(label, step.record) for label in step.lead_in)
    return step.but(label=step.any_label, lead_in=lead_in, control=control, is_any_record=False, general="")
