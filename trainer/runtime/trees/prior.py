"""P(goal | attributes), before any action."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from trainer.runtime.archive import require_numbers
from trainer.runtime.arrays import Floats, Ints, softmax
from trainer.runtime.trees.attributes import Attribute


@dataclass(frozen=True, eq=False)
class GoalPrior:
    """Log-linear: a goal's score is its base plus one weight for each attribute value that the profile has."""

    base: Floats  # (goals,)
    weights: tuple[Floats, ...]  # for each attribute (values, goals)

    def log_probabilities(self, codes: Ints) -> Floats:
        """From value codes, shape (profiles, attributes) and -1 where missing, to shape (profiles, goals)."""
        scores = np.tile(self.base, (len(codes), 1))
        for weights, column in zip(self.weights, codes.T, strict=True):
            scores += weights[column] * (column >= 0)[:, None]
        return np.log(np.maximum(softmax(scores), 1e-300))

    def to_array(self) -> Floats:
        return np.vstack([self.base, *self.weights])

    @classmethod
    def from_array(cls, array: Floats, attributes: Sequence[Attribute], goals: int) -> "GoalPrior":
        """For use inside `archive.validating`."""
        ends = np.cumsum([1, *(len(attribute.values) for attribute in attributes)])
        require_numbers(array, (ends[-1], goals), "prior")
        base, *weights = np.split(array.astype(float), ends[:-1])
        return cls(base[0], tuple(weights))
