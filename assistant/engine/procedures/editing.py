"""An author's review of one task: every change to its procedure, with undo, until it is approved."""

from collections.abc import Hashable, Mapping, Sequence
from functools import partial
from typing import Any

from assistant.capture.actions import Role
from assistant.capture.clues import Layer
from assistant.engine.hints.step import Illustration, Step
from assistant.engine.procedures.drafting import Illustrated, draft_procedure
from assistant.engine.procedures.procedure import MAX_STEPS, Procedure, ProcedureStep, StepPicture, picture_name
from assistant.engine.procedures.starting import checked_start
from assistant.engine.procedures.stored import stored_procedures
from assistant.engine.tasks import Edit
from assistant.errors import UserError
from db.queries.procedures import read_procedure_picture, write_procedure
from db.store import Store

_BACKING_OUT = frozenset({"Esc", "Escape", "Ctrl+Z", "Cmd+Z", "Undo", "Cancel"})


class Review:
    def __init__(self, task: str, opened: Illustrated, person: str, is_approved: bool = False) -> None:
        """`person` showed the example that the steps come from."""
        self.task, self.procedure, self.is_approved = task, opened.procedure, is_approved
        self.newer: Illustrated | None = None
        """An example that was shown after the procedure was approved."""
        self._person, self._opened, self._pngs = person, opened.procedure, dict(opened.pngs)
        self._past: list[Procedure] = []
        self._future: list[Procedure] = []
        self._last_change: Hashable = None
        self._asked: tuple[Procedure | None, tuple[Step, ...]] = None, ()

    @classmethod
    def open(cls, store: Store, task: str, author: str, after_teaching: bool = False) -> "Review":
        if (approved := stored_procedures(store).get(task)) is None:
            return cls(task, *draft_procedure(store, task, author))
        pngs = {name: png for name in approved.picture_names if (png := read_procedure_picture(store, name))}
        review = cls(task, Illustrated(approved, pngs), author, is_approved=True)
        if after_teaching:
            review.newer = draft_procedure(store, task, author, latest=True)[0]
        return review

    # What there is to show

    @property
    def steps(self) -> tuple[Step, ...]:
        """As hints will ask for them."""
        if self._asked[0] is not self.procedure:
            self._asked = self.procedure, self.procedure.as_steps(read=self._pngs.get)
        return self._asked[1]

    @property
    def is_changed(self) -> bool:
        return self.procedure != self._opened

    @property
    def can_undo(self) -> bool:
        return bool(self._past)

    @property
    def can_redo(self) -> bool:
        return bool(self._future)

    @property
    def doubts(self) -> list[str]:
        """For each step, why the author should look at it; mostly nothing."""
        steps, seen = self.steps, self._opened.steps if self.is_approved else ()
        return [
            _lack(step) or ("" if own in seen or own.words or own.note else _slip(steps, at))
            for at, (step, own) in enumerate(zip(steps, self.procedure.steps, strict=True))
        ]

    # Changes

    def describe(self, **changes: str) -> None:
        """Set the description or the start."""
        self._take(self.procedure.but(**changes), tuple(changes))

    def change(self, index: int, **changes: Any) -> None:
        """Set fields of a step. A run of typing in one of them is undone at once."""
        is_typing = all(isinstance(value, str) for value in changes.values())
        self._splice(index, 1, [self.procedure.steps[index].but(**changes)], (index, *changes) if is_typing else None)

    def delete(self, index: int) -> None:
        self._splice(index, 1, [])

    def move(self, index: int, to: int) -> None:
        steps = list(self.procedure.steps)
        steps.insert(to, steps.pop(index))
        self._splice(0, len(steps), steps)

    def add_manual(self, index: int) -> None:
        self._splice(index, 0, [ProcedureStep()])

    def insert(self, index: int, steps: Sequence[ProcedureStep], pngs: Mapping[str, bytes]) -> None:
        self._pngs |= pngs
        self._splice(index, 0, self._numbered(steps))

    def retake(self, index: int, steps: Sequence[ProcedureStep], pngs: Mapping[str, bytes]) -> None:
        """Put what was just recorded in a step's place. The step that is most like it keeps what was written."""
        old, new = self.procedure.steps[index], self._numbered(steps)
        heir = max(range(len(new)), key=lambda at: (new[at].any_label == old.any_label, at))
        new[heir] = _inheriting(new[heir], old)
        # A menu's item cannot be shown again without its menus, which then take the place of the old ones.
        start = index
        while start and new[0].as_step().role is Role.MENU and _opens(self.steps[start - 1], self.steps[index]):
            start -= 1
        for at, (own, earlier) in enumerate(_paired(new[:heir], self.procedure.steps[start:index])):
            new[at] = _inheriting(own, earlier) if earlier else own
        self._pngs |= pngs
        self._splice(start, index + 1 - start, new)

    def set_picture(self, index: int, picture: Illustration | None) -> None:
        mark = StepPicture(name=picture_name(picture.png), control=picture.control) if picture else None
        if mark and picture:
            self._pngs[mark.name] = picture.png
        self.change(index, picture=mark)

    def take_newer_steps(self) -> None:
        """Steps that both have keep what was written."""
        if self.newer:
            self._pngs |= self.newer.pngs
            pairs = _paired(self.newer.procedure.steps, self.procedure.steps)
            steps = [_inheriting(new, old) if old else new for new, old in pairs]
            self._splice(0, len(self.procedure.steps), steps)

    def take_newer_pictures(self) -> None:
        """For the steps that have none."""
        if self.newer:
            self._pngs |= self.newer.pngs
            pairs = _paired(self.procedure.steps, self.newer.procedure.steps)
            steps = [old.but(picture=old.picture or new.picture) if new else old for old, new in pairs]
            self._splice(0, len(steps), steps)

    def undo(self) -> None:
        self._go_back(self._past, self._future)

    def redo(self) -> None:
        self._go_back(self._future, self._past)

    def approval(self) -> Edit:
        """Only the pictures as they look now are stored, and those that were taught are erased."""
        if blank := [number for number, step in enumerate(self.procedure.steps, 1) if not (step.label or step.words)]:
            raise UserError(f"Step {blank[0]} is a manual step without words. Say what to do there, or delete it.")
        asked = self.procedure.as_asked().labels
        if not asked:
            raise UserError("A task needs at least one recorded step.")
        # Other ways through the application may need a menu that this one opened by mistake.
        shown = [
            step for step in self._opened.steps if step.label and not (step.action and step.action.role is Role.MENU)
        ]
        kept = {label for step in self.procedure.steps for label in (step.label, step.any_label)}
        gone = (label for step in shown for label in (step.label, step.any_label if step.is_any_record else step.label))
        deleted = tuple(label for label in dict.fromkeys((*self._opened.deleted, *gone)) if label not in kept)
        procedure = self.procedure.but(deleted=deleted, start=checked_start(self.procedure.start))
        write = partial(
            write_procedure,
            task=self.task,
            person=self._person,
            document=procedure.model_dump(mode="json", exclude_defaults=True),
            pngs={name: self._pngs[name] for name in procedure.picture_names if name in self._pngs},
            labels={*asked, *kept, *deleted},
        )
        return Edit(write)

    def _numbered(self, steps: Sequence[ProcedureStep]) -> list[ProcedureStep]:
        """Each recording numbers its unnamed steps from 1, and they must not be taken for those that are there."""
        taken = [
            action.name for step in self.procedure.steps if (action := step.action) and action.role is Role.UNKNOWN
        ]
        last = max((int(name) for name in taken if name.isdecimal()), default=0)

        def renumbered(step: ProcedureStep) -> ProcedureStep:
            stem, _, number = step.label.rpartition(" ")
            is_unnamed = step.action and step.action.role is Role.UNKNOWN and number.isdecimal()
            return step.but(label=f"{stem} {last + int(number)}") if is_unnamed else step

        return list(map(renumbered, steps))

    def _splice(self, start: int, count: int, new: Sequence[ProcedureStep], change: Hashable = None) -> None:
        steps = (*self.procedure.steps[:start], *new, *self.procedure.steps[start + count :])
        if not 0 < len(steps) <= MAX_STEPS:
            raise UserError(f"A task needs from 1 to {MAX_STEPS} steps.")
        self._take(self.procedure.but(steps=steps), change)

    def _take(self, procedure: Procedure, change: Hashable) -> None:
        if procedure != self.procedure:
            if change is None or change != self._last_change:
                self._past.append(self.procedure)
            self.procedure, self._future, self._last_change = procedure, [], change

    def _go_back(self, source: list[Procedure], target: list[Procedure]) -> None:
        if source:
            target.append(self.procedure)
            self.procedure, self._last_change = source.pop(), None


def _opens(menu: Step, item: Step) -> bool:
    return menu.action is not None and menu.role is Role.MENU and item.is_begun_by(menu.action)


def _inheriting(new: ProcedureStep, old: ProcedureStep) -> ProcedureStep:
    written = {name: getattr(old, name) for name in ("words", "note", "warning", "is_optional")}
    if new.any_label == old.any_label:
        written |= {"is_any_record": old.is_any_record, "picture": new.picture or old.picture}
    return new.but(**written)


def _paired(
    steps: Sequence[ProcedureStep], others: Sequence[ProcedureStep]
) -> list[tuple[ProcedureStep, ProcedureStep | None]]:
    """Each step with the first of the others, not yet taken, that does the same to any record."""
    left, pairs = [other for other in others if other.label], []
    for step in steps:
        twin = next((other for other in left if other.any_label == step.any_label), None)
        left = [other for other in left if other is not twin]
        pairs.append((step, twin))
    return pairs


def _lack(step: Step) -> str:
    if step.is_manual:
        return "" if step.words else "Say what to do here."
    return step.flaw and f"This step {step.flaw}. Say what to do, or record it again."


def _slip(steps: Sequence[Step], at: int) -> str:
    action, following = steps[at].action, steps[at + 1] if at + 1 < len(steps) else None
    if action is None:
        return ""
    if at and steps[at - 1].action == action and steps[at - 1].clues == steps[at].clues and not steps[at].is_any_row:
        return "This repeats the step before it."
    if action.role is Role.MENU and not (following and (following.is_begun_by(action) or following.flaw)):
        is_in_menu = following and following.clues and following.clues.layer == Layer.MENU
        is_chosen = following and (following.role is Role.MENU_ITEM or (is_in_menu and following.role is Role.ROW))
        return "" if is_chosen else "Nothing was chosen from this menu."
    if action.name in _BACKING_OUT and action.role in (Role.SHORTCUT, Role.BUTTON, Role.MENU_ITEM):
        return "This takes something back. If that was a slip, delete both."
    return ""
