"""How far a person has come along each way of doing a task, judged by what they do."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import replace
from enum import Enum, auto

from assistant.capture.actions import Action, Role
from assistant.engine.hints.phrases import wrong_choice
from assistant.engine.hints.step import Deed, Step, Way, is_editing_key

# What each departure from a way costs, in quarters of a nat; whole numbers keep ties exact.
_UNITS_PER_NAT = 4
STRAY_COST = 12
_SKIP_COST = 9
_RETURN_COST = 4

_SURE_SHARE = 0.6
_LEAST_SHARE = 0.2
_MOST_ALTERNATIVES = 3

_ONLY_A_MEANS = frozenset({Role.MENU, Role.FIELD, Role.DOCUMENT, Role.UNKNOWN, Role.TAB})
"""Leaving these out is no departure: a shortcut needs no menu, and a tab may be in front already."""
_FOR_A_BUTTON = frozenset({Role.BUTTON, Role.SHORTCUT, Role.UNKNOWN})
_CHOSEN_BY_NAME = frozenset({Role.ROW, Role.CELL, Role.OPTION})


class Verdict(Enum):
    STEP = auto()
    NEUTRAL = auto()
    """Neither a step nor a stray: the start of a step, a correction of text, a scroll."""
    WRONG_CHOICE = auto()
    STRAY = auto()


class Progress:
    def __init__(self, way: Way) -> None:
        self.steps = way.steps
        self.position = 0
        """The index of the step that is due."""
        self.cost = round(-_UNITS_PER_NAT * math.log(way.share))
        """How badly this way explains what was done."""
        self.owed: set[int] = set()
        """Earlier steps that were left out or undone, and that the screen has not shown to be satisfied."""
        self.mistakes: dict[int, str] = {}
        """The steps known to be unsatisfied, each with what to say of it."""
        self._may_have_commanded = False
        """Since the last step, something was done that may have stood for a button."""

    @property
    def remaining(self) -> int:
        return len(self.steps) - self.position

    @property
    def due(self) -> Step | None:
        return self.steps[self.position] if self.remaining else None

    def hear(self, deed: Deed, may_return: bool) -> Verdict:
        """With `may_return`, doing an earlier step again goes back to it."""
        due, action = self.due, deed.action
        if due and deed.does(due):
            self.settle(self.position)
            return Verdict.STEP
        if action and self._is_neutral(deed, action):
            return Verdict.NEUTRAL
        earlier = next((at for at in reversed(range(self.position)) if deed.does(self.steps[at])), None)
        if earlier is not None and earlier in self.owed:
            self.redo(earlier)
            return Verdict.STEP
        if self._jump(deed, is_cautious=earlier is not None):
            return Verdict.STEP
        if earlier is not None and may_return and not self.steps[earlier].fills_in:
            self.cost += _RETURN_COST
            self.redo(earlier)
            return Verdict.STEP
        if earlier is not None and (self.steps[earlier].fills_in or earlier == self.position - 1):
            return Verdict.NEUTRAL
        if action and (wrong := next(self._spoiled_by(action), None)) is not None:
            self.cost += STRAY_COST
            self.fault(wrong, wrong_choice(action))
            return Verdict.WRONG_CHOICE
        if deed.replaces_last:
            return Verdict.NEUTRAL
        self.cost += STRAY_COST
        self._may_have_commanded |= action is None or action.role in _FOR_A_BUTTON
        if action and due and _is_other_item(action, due.action):
            self.fault(self.position, wrong_choice(action))
        return Verdict.STRAY

    def settle(self, index: int) -> None:
        """That step is done, satisfied or skipped."""
        self.owed.discard(index)
        self.mistakes.pop(index, None)
        self.position = max(self.position, index + 1)
        self._may_have_commanded = False

    def redo(self, index: int) -> None:
        """A step that leads somewhere, such as one that opens a dialog, takes the person back to the one after it."""
        if not self.steps[index].fills_in:
            self.go_to(index)
        self.settle(index)

    def go_to(self, index: int) -> None:
        self.position = index
        self.owed = {at for at in self.owed if at < index}
        self.mistakes = {at: text for at, text in self.mistakes.items() if at < index}

    def fault(self, index: int, correction: str) -> None:
        self.mistakes[index] = correction
        if index < self.position:
            self.owed.add(index)

    def _is_neutral(self, deed: Deed, action: Action) -> bool:
        near = [self.steps[at] for at in (*self.owed, self.position) if at < len(self.steps)]
        if any(step.is_begun_by(action) for step in near):
            return True
        if any(map(deed.does, self.steps[self.position : self.position + 3])):
            return False
        if action.role is Role.SHORTCUT:
            return is_editing_key(action) and self.position > 0 and self.steps[self.position - 1].role is Role.TYPING
        # The fields of a form may be filled in any order.
        return any(step.fills_in and step.is_begun_by(action) for step in self.steps)

    def _jump(self, deed: Deed, is_cautious: bool) -> bool:
        """Go on from a later step. One that any work may hold is believed only if nothing that matters lies before."""
        later = next((at for at in range(self.position + 1, len(self.steps)) if deed.does(self.steps[at])), None)
        if later is None:
            return False
        step = self.steps[later]
        skipped = [at for at in range(self.position, later) if _matters(self.steps[at])]
        leading = [at for at in skipped if not self.steps[at].fills_in]
        is_common = is_cautious or step.is_any_row or not _matters(step) or not step.has_place
        is_last = later == len(self.steps) - 1
        if (skipped and is_common and not (is_last and not leading)) or (is_last and len(leading) > 1):
            return False
        if not self._may_have_commanded and _leaves_dialog_undone(self.steps, later, leading):
            return False
        self.cost += _SKIP_COST * min(len(skipped), 2)
        self.owed |= {at for at in skipped if self.steps[at].fills_in or at in self.mistakes}
        self.settle(later)
        return True

    def _spoiled_by(self, action: Action) -> Iterator[int]:
        """The steps whose control, or whose list, this action sets to something else."""
        for at in range(min(self.position, len(self.steps) - 1), -1, -1):
            wanted = self.steps[at].action
            if wanted is None or wanted.role is not action.role or self.steps[at].is_any_row:
                continue
            if wanted.value:
                if action.value not in ("", wanted.value) and action.control.canonical == wanted.control.canonical:
                    yield at
            elif wanted.role in _CHOSEN_BY_NAME and at >= self.position - 1 and action.name != wanted.name:
                sibling = replace(action.control, name=wanted.name)
                if sibling.canonical == wanted.control.canonical:
                    yield at


class Ways(list[Progress]):
    """All the ways of a task, and which of them the person is on."""

    @property
    def best(self) -> Progress:
        """Doing its step costs it nothing and shortens it, while no other gets cheaper. So following it finishes."""
        return min(self, key=lambda way: (way.cost, way.remaining))

    def rivals(self) -> list[Progress]:
        """The unfinished ways that explain what was done nearly as well as the best, which comes first."""
        best = self.best
        near = (way for way in self if way.remaining and way.cost < best.cost + STRAY_COST)
        alike = (way for way in near if bool(way.position) == bool(best.position))
        return sorted(alike, key=lambda way: (way.cost, way.remaining))

    def next_steps(self) -> tuple[Step, ...]:
        """The best way's step, then its rivals' steps if it is unsure."""
        weights: dict[str, tuple[Step, float]] = {}
        least = self.best.cost
        for way in self.rivals():
            step = way.steps[way.position]
            weights.setdefault(step.token, (step, math.exp((least - way.cost) / _UNITS_PER_NAT)))
        total = sum(weight for _, weight in weights.values())
        (first, weight), *others = weights.values()
        if weight >= _SURE_SHARE * total:
            return (first,)
        return (first, *(step for step, weight in others if weight >= _LEAST_SHARE * total))[:_MOST_ALTERNATIVES]

    def quicker(self) -> tuple[Step, ...]:
        """The differing stretch of the first shorter way that has not yet parted from the present one."""
        own = self.best.steps
        for other in (way.steps for way in self if len(way.steps) < len(own)):
            fork = _common_start(own, other)
            stretch = other[fork : len(other) - _common_start(own[fork:][::-1], other[fork:][::-1])]
            if fork >= self.best.position and stretch:
                return stretch
        return ()


def _common_start(one: Sequence[Step], other: Sequence[Step]) -> int:
    pairs = enumerate(zip(one, other, strict=False))
    return next((at for at, (a, b) in pairs if a.token != b.token), min(len(one), len(other)))


def _leaves_dialog_undone(steps: Sequence[Step], later: int, skipped: Sequence[int]) -> bool:
    """Whether that step is the last in its dialog, such as Close, and a button before it there was not pressed."""
    dialog = steps[later].dialog
    is_last = steps[later].role is Role.BUTTON and all(each.dialog != dialog for each in steps[later + 1 :][:1])
    return (
        bool(dialog) and is_last and any(steps[at].role is Role.BUTTON and steps[at].dialog == dialog for at in skipped)
    )


def _is_other_item(done: Action, wanted: Action | None) -> bool:
    """Of the same menu."""
    is_item = wanted is not None and done.role is wanted.role is Role.MENU_ITEM
    return is_item and wanted is not None and (done.app, done.path) == (wanted.app, wanted.path)


def _matters(step: Step) -> bool:
    return not step.is_optional and step.role not in _ONLY_A_MEANS
