"""An author's review of one task: every change to its procedure, with undo, until it is approved."""

from collections.abc import Collection, Hashable, Mapping, Sequence
from functools import partial
from itertools import takewhile
from typing import Any

from assistant.capture.actions import Role
from assistant.capture.clues import Layer
from assistant.engine.hints.step import Illustration, Step
from assistant.engine.procedures.drafting import Illustrated, are_opposites, draft_procedure
from assistant.engine.procedures.paper import needs_ring
from assistant.engine.procedures.procedure import MAX_STEPS, Procedure, ProcedureStep, StepPicture, picture_name
from assistant.engine.procedures.starting import checked_start
from assistant.engine.procedures.stored import stored_procedures, unapproved_procedure
from assistant.engine.tasks import Edit
from assistant.errors import UserError
from db.queries.procedures import UNAPPROVED, read_procedure_picture, write_procedure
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
        approved = stored_procedures(store).get(task)
        if (stored := approved or unapproved_procedure(store, task)) is None:
            return cls(task, *draft_procedure(store, task, author))
        pngs = {name: png for name in stored.picture_names if (png := read_procedure_picture(store, name))}
        review = cls(task, Illustrated(stored, pngs), author, is_approved=approved is not None)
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
            _lack(step, own) or ("" if own in seen or own.words or own.note else _put_back(own) or _slip(steps, at))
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
        """Put what was just recorded in a step's place. The step that is most like it keeps what was written.

        A slip never does. If there are only slips, a step with anything written stays, after them.
        """
        old, new = self.procedure.steps[index], self._numbered(steps)
        in_place = [*(step.as_step() for step in new), *self.steps[index + 1 :]]
        fitness = [(step.any_label == old.any_label, not _slip(in_place, at)) for at, step in enumerate(new)]
        heir = max(range(len(new)), key=lambda at: (fitness[at], at))
        if not any(fitness[heir]) and (old.words or old.note or old.warning):
            self.insert(index, steps, pngs)
            return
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
        self.set_pictures({index: picture})

    def set_pictures(self, pictures: Mapping[int, Illustration | None]) -> None:
        """By the step's index. One Undo takes them all back."""
        steps = list(self.procedure.steps)
        for index, picture in pictures.items():
            mark = StepPicture(name=picture_name(picture.png), control=picture.control) if picture else None
            if mark and picture:
                self._pngs[mark.name] = picture.png
            steps[index] = steps[index].but(picture=mark)
        self._splice(0, len(steps), steps)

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

    def undo(self, selected: int = 0) -> int:
        """Returns the step to select now: the selected one where steps only moved, else one that changed."""
        return self._go_back(self._past, self._future, selected)

    def redo(self, selected: int = 0) -> int:
        return self._go_back(self._future, self._past, selected)

    def approval(self) -> Edit:
        """Only the pictures as they look now are stored, and those that were taught are erased."""
        if blank := [number for number, step in enumerate(self.procedure.steps, 1) if not (step.label or step.words)]:
            raise UserError(f"Step {blank[0]} is a manual step without words. Say what to do there, or delete it.")
        asked = self.procedure.as_asked().labels
        if not asked:
            raise UserError("A task needs at least one recorded step.")
        steps = tuple(step.but(was_put_back=False) for step in self.procedure.steps)
        procedure = self.procedure.but(steps=steps, deleted=self._deleted, start=checked_start(self.procedure.start))
        document = procedure.model_dump(mode="json", exclude_defaults=True)
        return self._storing(document, {*asked, *self._kept, *procedure.deleted})

    def postponement(self) -> Edit:
        """Keeps a first review's edits for the next one, unapproved. Pictures are stored as approval stores them."""
        document = self.procedure.but(deleted=self._deleted).model_dump(mode="json", exclude_defaults=True)
        return self._storing({UNAPPROVED: document}, ())

    @property
    def _kept(self) -> set[str]:
        return {label for step in self.procedure.steps for label in (step.label, step.any_label)}

    @property
    def _deleted(self) -> tuple[str, ...]:
        # Other ways through the application may need a menu that this one opened by mistake.
        shown = [
            step for step in self._opened.steps if step.label and not (step.action and step.action.role is Role.MENU)
        ]
        kept = self._kept
        gone = (label for step in shown for label in (step.label, step.any_label if step.is_any_record else step.label))
        return tuple(label for label in dict.fromkeys((*self._opened.deleted, *gone)) if label not in kept)

    def _storing(self, document: Mapping[str, Any], labels: Collection[str]) -> Edit:
        pngs = {name: self._pngs[name] for name in self.procedure.picture_names if name in self._pngs}
        return Edit(
            partial(write_procedure, task=self.task, person=self._person, document=document, pngs=pngs, labels=labels)
        )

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

    def _go_back(self, source: list[Procedure], target: list[Procedure], selected: int) -> int:
        before = self.procedure.steps
        if source:
            target.append(self.procedure)
            self.procedure, self._last_change = source.pop(), None
        after = self.procedure.steps
        # By identity, since two steps may be equal.
        if sorted(map(id, before)) == sorted(map(id, after)):
            return list(map(id, after)).index(id(before[selected]))
        changed = [at for at, (old, new) in enumerate(zip(before, after, strict=False)) if old is not new]
        if len(before) == len(after) and selected in changed:
            return selected
        return min(changed[0] if changed else len(before), len(after) - 1)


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


def _lack(step: Step, own: ProcedureStep) -> str:
    if step.is_manual:
        return "" if step.words else "Say what to do here."
    if step.flaw:
        return f"This step {step.flaw}. Say what to do, or record it again."
    if needs_ring(step) and not (own.picture and own.picture.control):
        return "Say in Words which control this is. A document has no ring, and no picture marks it."
    return ""


def _put_back(step: ProcedureStep) -> str:
    return "You changed this and changed it back. If that was a slip, delete it." if step.was_put_back else ""


def _slip(steps: Sequence[Step], at: int) -> str:
    action, following = steps[at].action, steps[at + 1] if at + 1 < len(steps) else None
    if action is None:
        return ""
    if at and steps[at - 1].action == action and steps[at - 1].clues == steps[at].clues and not steps[at].is_any_row:
        return "This repeats the step before it."
    same_form = takewhile(lambda step: step.fills_in, reversed(steps[:at]))
    if any(are_opposites(step.action, action) and step.clues == steps[at].clues for step in same_form):
        return "This takes back an earlier step. If that was a slip, delete both."
    if action.role is Role.MENU and not (following and (following.is_begun_by(action) or following.flaw)):
        is_in_menu = following and following.clues and following.clues.layer == Layer.MENU
        is_chosen = following and (following.role is Role.MENU_ITEM or (is_in_menu and following.role is Role.ROW))
        return "" if is_chosen else "Nothing was chosen from this menu."
    if action.name in _BACKING_OUT and action.role in (Role.SHORTCUT, Role.BUTTON, Role.MENU_ITEM):
        return "This takes something back. If that was a slip, delete both."
    return ""
