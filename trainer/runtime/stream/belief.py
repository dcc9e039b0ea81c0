"""The chance that each goal is being pursued, in a stream with no borders; the rest is "none of them"."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING
from weakref import WeakKeyDictionary

from trainer.runtime.arrays import Floats
from trainer.runtime.episodes import Profile
from trainer.runtime.stream.chains import FIRST_ACTION, UNKNOWN
from trainer.runtime.stream.combined import CombinedModels
from trainer.runtime.stream.filter import StreamFilter
from trainer.runtime.stream.model import StreamModel

if TYPE_CHECKING:
    from trainer.runtime.model import Model

# Predicting a file follows many people with one model.
_LIBRARIES: WeakKeyDictionary[StreamModel, CombinedModels] = WeakKeyDictionary()


class Belief:
    """Runs the goals of several models together: the person's own first, then guides. The first model wins a name."""

    def __init__(self, models: Sequence[Model], profile: Profile) -> None:
        first = models[0].stream
        if len(models) > 1:
            library = CombinedModels([model.stream for model in models])
        else:
            library = _LIBRARIES.get(first) or _LIBRARIES.setdefault(first, CombinedModels([first]))
        typed_by = next((each for each in models[0].attributes if each.name == first.attribute), None)
        self.goals = library.goals
        self._library = library
        self._dynamics = library.dynamics(typed_by.code(profile) if typed_by else -1)
        self._filter = StreamFilter(self._dynamics)

    def reset(self) -> None:
        self._filter.reset()

    def update(self, action: str) -> Floats:
        """The calibrated probability of each goal."""
        beliefs = self._filter.update(self._library.codes.get(action, UNKNOWN))[:-1]
        leader = beliefs.argmax()
        raw = beliefs.item(leader)
        calibrated = self._library.calibrations[leader].apply(raw)
        if calibrated <= raw:
            return beliefs * (calibrated / raw if raw else 1.0)
        beliefs = beliefs * ((1 - calibrated) / (1 - raw))
        beliefs[leader] = calibrated
        return beliefs

    def next_action(self) -> str | None:
        """What the person will most likely do next."""
        code = self._dynamics.likeliest_after(self._filter.previous, self._filter.active)
        return self._library.vocabulary[code - FIRST_ACTION] if code >= FIRST_ACTION else None

    def drop(self, goal: str) -> None:
        if goal in self.goals:
            self._filter.drop(self.goals.index(goal))
