"""The way through a task, and where people left it."""

import itertools
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from enum import StrEnum

from assistant.study.design.steps import matches, step_key
from db.keys import ActionKey
from db.queries.study_traces import Control

_RAREST_WAY = 0.05
"""A path that fewer attempts take than this share, or only one, is nobody's standard."""


class Basis(StrEnum):
    GIVEN = "The protocol's shortest path."
    COMMONEST = "The commonest path to the commonest last step."
    TRAVELLED = "No whole path is common, so this follows the commonest next step."


class TaskPath:
    def __init__(self, steps: Sequence[str], key: ActionKey, basis: Basis) -> None:
        self.steps, self.basis = steps, basis
        self.has_end = basis is not Basis.TRAVELLED
        self._tokens = [key.token(step) for step in steps]
        self._keys = [step_key(step) for step in steps]
        alike = self._keys if basis is Basis.GIVEN else list(steps)
        self._repeated = {alike.index(step): count for step, count in Counter(alike).items() if count > 1}

    def distinct(self, steps: Sequence[Control]) -> int:
        """A step that the way itself repeats, such as a wizard's Next, is a new one as often as the way has it."""
        count = len(set(steps))
        for index, needed in self._repeated.items():
            taken = [control for control in steps if self.is_step(index, control)]
            count += max(0, min(needed, len(taken)) - len(set(taken)))
        return count

    def is_step(self, index: int, control: Control) -> bool:
        # By token too, because a name that is content may be stored unreadable.
        if self._tokens[index] in (control.token, control.family):
            return True
        return self.basis is Basis.GIVEN and matches(self._keys[index], step_key(control.label))


@dataclass
class Fork:
    """What the attempts that were on the way did when one of its steps was due."""

    kept: int = 0
    left: Counter[str | None] = field(default_factory=Counter)
    """By the action taken instead; None for those that ended here."""
    arrived_anyway: Counter[str | None] = field(default_factory=Counter)


def commonest_route(paths: Iterable[Sequence[Control]], key: ActionKey) -> TaskPath | None:
    """The most frequent path to the most frequent last step; of equals, the shortest."""
    counts = _without_repeats(paths)
    endings: Counter[str] = Counter()
    for path, count in counts.items():
        endings[path[-1]] += count
    best = min(counts, key=lambda path: (-endings[path[-1]], -counts[path], len(path), path), default=())
    return TaskPath(best, key, Basis.COMMONEST) if counts[best] >= _fewest(counts) else None


def travelled_route(paths: Iterable[Sequence[Control]], key: ActionKey) -> TaskPath | None:
    """The commonest first step, then the commonest next step of those who took it, for as long as enough go on."""
    counts = _without_repeats(paths)
    way: tuple[str, ...] = ()
    while True:
        onward: Counter[str] = Counter()
        for path, count in counts.items():
            if len(path) > len(way) and path[: len(way)] == way:
                onward[path[len(way)]] += count
        best = max(sorted(onward), key=onward.__getitem__, default="")
        if onward[best] < _fewest(counts):
            return TaskPath(way, key, Basis.TRAVELLED) if way else None
        way += (best,)


def forks(route: TaskPath, attempts: Iterable[tuple[Sequence[Control], bool]]) -> list[Fork]:
    """One for each step. An attempt is its steps and whether it arrived; repeating a step is not leaving."""
    found = [Fork() for _ in route.steps]
    for steps, arrived in attempts:
        index, previous, instead = 0, None, None
        for control in steps:
            if index == len(found):
                break
            if route.is_step(index, control):
                found[index].kept += 1
                index, previous = index + 1, control
            elif control != previous:
                instead = control.label
                break
        if index < len(found):
            found[index].left[instead] += 1
            found[index].arrived_anyway[instead] += arrived
    return found


def _without_repeats(paths: Iterable[Sequence[Control]]) -> Counter[tuple[str, ...]]:
    return Counter(tuple(control.label for control, _ in itertools.groupby(path)) for path in paths if path)


def _fewest(counts: Counter[tuple[str, ...]]) -> float:
    return max(2, _RAREST_WAY * counts.total())
