"""A linear-chain conditional random field as a tree's node model.

Each action is labelled "this goal" or "the rest". A labelling scores the features of the actions that it gives to the
goal (the action, and the action with the one before it), plus a weight for each pair of neighbouring labels.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import ClassVar, Self

import numpy as np

from trainer.runtime.archive import Arrays, require, require_indices, require_numbers
from trainer.runtime.arrays import Floats, Ints

ANYTHING, START = -1, -2
"""Stand in a feature for the action before: whatever it was, and none."""
LABEL_WEIGHTS = 4


@dataclass(frozen=True, eq=False)
class Crf:
    kind: ClassVar[str] = "crf"

    features: Ints  # (features, 2) the action before, and the action
    weights: Floats  # (features,)
    label_weights: Floats  # (4,) begin in the goal, enter it, leave it, stay in it; staying out of it scores 0
    successors: Ints  # (actions, 2) an action, and what most often followed it in the goal's episodes

    @cached_property
    def successor_of(self) -> dict[int, int]:
        return dict(self.successors.tolist())

    def evidence(self, before: int, action: int) -> float:
        """The summed weight of one action's features."""
        return self._weight_of.get((ANYTHING, action), 0.0) + self._weight_of.get((before, action), 0.0)

    @cached_property
    def _weight_of(self) -> dict[tuple[int, int], float]:
        return dict(zip(map(tuple, self.features.tolist()), self.weights.tolist(), strict=True))

    def to_arrays(self) -> Arrays:
        return {name: getattr(self, name) for name in ("features", "weights", "label_weights", "successors")}

    @classmethod
    def from_arrays(cls, arrays: Arrays, vocabulary_size: int) -> Self:
        crf = cls(**arrays)
        require(crf.features.shape[1:] == crf.successors.shape[1:] == (2,), "CRF features")
        require_indices(crf.features - START, vocabulary_size - START, "CRF features")
        require_indices(crf.successors, vocabulary_size, "CRF successors")
        require_numbers(crf.weights, (len(crf.features),), "CRF weights")
        require_numbers(crf.label_weights, (LABEL_WEIGHTS,), "CRF label weights")
        return crf

    @classmethod
    def scorer(cls, models: Sequence[Self], vocabulary_size: int) -> "CrfScorer":
        return CrfScorer(models)


def carry(log_odds: Floats, label_weights: Floats) -> Floats:
    """The log-odds of the goal at the next action, before that action is seen. `label_weights` is (4, chains)."""
    _, enter, leave, stay = label_weights
    return np.asarray(np.logaddexp(log_odds + stay, enter) - np.logaddexp(log_odds + leave, 0))


def log_probability(log_odds: Floats) -> Floats:
    return -np.logaddexp(0, -log_odds)


class CrfScorer:
    """Filters one CRF a goal: the score is log P(the latest action belongs to the goal | the episode so far)."""

    def __init__(self, models: Sequence[Crf]) -> None:
        self._models = models
        self._label_weights = np.array([model.label_weights for model in models], dtype=float).T
        self.reset()

    def reset(self) -> None:
        self._latest = START
        self._carried: Floats = self._label_weights[0]

    def update(self, action: int) -> Floats:
        log_odds = self._carried + [model.evidence(self._latest, action) for model in self._models]
        self._latest, self._carried = action, carry(log_odds, self._label_weights)
        return log_probability(log_odds)

    def next_action(self, beliefs: Floats) -> int | None:
        """A CRF has no model of the actions, so this asks the likeliest goal that has seen the latest one go on."""
        followers = (self._models[goal].successor_of.get(self._latest) for goal in (-beliefs).argsort(kind="stable"))
        return next((action for action in followers if action is not None), None)
