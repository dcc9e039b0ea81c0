"""The probability that each goal is being pursued, in a stream with no borders; the rest is "none of them"."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING
from weakref import WeakKeyDictionary

from trainer.runtime.arrays import Floats
from trainer.runtime.episodes import Profile
from trainer.runtime.stream.combined import CombinedModels
from trainer.runtime.stream.counts import FIRST_ACTION, UNKNOWN

if TYPE_CHECKING:
    from trainer.runtime.model import Model

# Predicting a file follows many people with one model.
_COMBINED: WeakKeyDictionary[Model, CombinedModels] = WeakKeyDictionary()


class Belief:
    """Runs the goals of several models together: the person's own first, then guides. The first model wins a name."""

    def __init__(self, models: Sequence[Model], profile: Profile) -> None:
        if len(models) > 1:
            self._models = CombinedModels(models)
        else:
            self._models = _COMBINED.get(models[0]) or _COMBINED.setdefault(models[0], CombinedModels(models))
        self.goals = self._models.goals
        self._filter = self._models.filter(profile)

    def reset(self) -> None:
        self._filter.reset()

    def update(self, action: str) -> Floats:
        """The calibrated probability of each goal."""
        beliefs = self._filter.update(self._models.codes.get(action, UNKNOWN))[: len(self.goals)]
        leader = beliefs.argmax()
        raw = beliefs.item(leader)
        calibrated = self._models.calibrations[leader].apply(raw)
        if calibrated <= raw:
            return beliefs * (calibrated / raw if raw else 1.0)
        beliefs = beliefs * ((1 - calibrated) / (1 - raw))
        beliefs[leader] = calibrated
        return beliefs

    def next_action(self) -> str | None:
        """What the person will most likely do next."""
        return self._models.vocabulary[self._filter.next_action() - FIRST_ACTION]

    def drop(self, goal: str) -> None:
        if goal in self.goals:
            number = self.goals.index(goal)
            self._filter.drop(number)
            self._filter.drop(len(self.goals) + number)  # Its look-alike would hold back the next go at it.
