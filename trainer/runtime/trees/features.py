"""What the discriminative term of `auto` sees of an episode. Training and prediction both use this code."""

import math
from enum import IntEnum

from trainer.runtime.trees.chain import START

_BITS = 21  # Enough for any action, attribute or value index.
_EARLY_STEPS = 3


class FeatureKind(IntEnum):
    SEEN = 0  # The action has occurred.
    REPEATS = 1  # The logarithm of how often.
    MOVE = 2  # One action has followed another.
    EARLY = 3  # The second or third action.
    LATEST = 4
    PREVIOUS = 5
    LENGTH = 6  # The logarithm of the step.
    ALWAYS = 7
    ATTRIBUTE = 8


KIND_SHIFT = 2 * _BITS
_SEEN, _REPEATS, _MOVE, _EARLY, _LATEST, _PREVIOUS, _LENGTH, _ALWAYS, _ATTRIBUTE = (
    kind << KIND_SHIFT for kind in FeatureKind
)
LASTING = 3  # Of a step's features, this many add to the episode's totals; the others hold for that step alone.
PER_STEP = 6


def profile_features(codes: list[int]) -> list[int]:
    """The keys of the features that are 1 throughout an episode."""
    return [_ALWAYS, *(_ATTRIBUTE + (attribute << _BITS) + code for attribute, code in enumerate(codes) if code >= 0)]


class StepFeatures:
    def __init__(self) -> None:
        self._counts: dict[int, int] = {}
        self._moves: set[int] = set()
        self._previous = START
        self._step = 0

    def update(self, action: int) -> tuple[tuple[int, ...], tuple[float, ...]]:
        """The keys and the values of this step's features."""
        previous, self._previous = self._previous - START, action
        self._step = step = self._step + 1
        self._counts[action] = count = self._counts.get(action, 0) + 1
        move = _MOVE + (previous << _BITS) + action
        is_new_move = move not in self._moves
        self._moves.add(move)
        occurrence, amount = (_SEEN, 1.0) if count == 1 else (_REPEATS, math.log(count / (count - 1)))
        early = _EARLY + (min(step, _EARLY_STEPS) << _BITS) + action
        return (
            (occurrence + action, move, early, _LATEST + action, _PREVIOUS + previous, _LENGTH),
            (amount, float(is_new_move), float(1 < step <= _EARLY_STEPS), 1.0, 1.0, math.log(step)),
        )
