"""A goal's marks: the actions and moves that its examples have in common, and what those say about it."""

from typing import NamedTuple

import numpy as np

from trainer.runtime.arrays import Flags, Floats, Ints
from trainer.runtime.stream.chains import BORDER
from trainer.streams.activity import Activity

_COMMON_SHARE = 0.3
_SLIPS = 0.35
_WORTH_ADOPTING = 0.15  # Tasks in the history, for each example.
# Each pair is the range over which a measure goes from no grounds at all to full grounds.
_CONTRAST = (0.25, 0.5)
_VARIETY = (0.45, 0.65)
_AGREEMENT = (0.7, 0.85)
_ENOUGH_EXAMPLES = (12, 40)
_VAGUE_CEILING = 0.65


class Usage(NamedTuple):
    """How each goal's examples use some things (actions or moves). Arrays are (things, goals)."""

    examples: Floats  # How many examples have it.
    usual: Floats  # Its uses, where doing it again and again counts once unless every example does.
    total: Floats

    @classmethod
    def of(cls, activity: Activity, things: Ints, size: int) -> "Usage":
        keys, uses = np.unique(activity.shown.example * size + things, return_counts=True)
        example, thing = np.divmod(keys, size)
        cells, shape = thing * activity.goal_count + activity.goal[example], (size, activity.goal_count)
        examples = np.bincount(cells, minlength=size * activity.goal_count).reshape(shape).astype(float)
        total = np.bincount(cells, uses, size * activity.goal_count).reshape(shape).astype(float)
        least = np.full(size * activity.goal_count, uses.max())
        np.minimum.at(least, cells, uses)
        return cls(examples, examples * np.where(examples == activity.examples_of, least.reshape(shape), 1), total)


class Marks:
    def __init__(self, activity: Activity) -> None:
        moves, history, shown = activity.moves, activity.history, activity.examples_of
        self._shown = shown
        self.actions = Usage.of(activity, activity.move_after, moves.size)
        of_moves = Usage.of(activity, activity.shown.row, len(moves) + 1)
        inner = np.flatnonzero((moves.before != BORDER) & (moves.after != BORDER))
        self._steps = Usage(*(np.vstack([a[1:], m[inner]]) for a, m in zip(self.actions, of_moves, strict=True)))
        self._in_history = np.concatenate([history.uses_of_action[1:], history.uses_of_move[inner]])[:, None]
        self._is_mark = self._steps.examples >= np.maximum(np.minimum(shown, 2), _COMMON_SHARE * shown)

        # The chance that a step of one example is in another of the same goal.
        having = self._steps.examples
        pairs = (having * (having - 1)).sum(axis=0) / (having.sum(axis=0) + 1e-9)
        self._agreement = np.where(shown > 1, pairs / np.maximum(shown - 1, 1), 1)
        self._clarity = self._measure_clarity()

    def occurrences(self) -> Floats:
        """How often each goal may occur in the history: no more often than its rarest mark."""
        bounds = self._in_history * (self._shown + (self._shown > 1)) / np.maximum(self._steps.usual, 1)
        occurrences = np.zeros(len(self._shown))
        for goal in np.flatnonzero(self._is_mark.any(axis=0)):
            own = bounds[self._is_mark[:, goal], goal]
            # The very rarest may be a slip, and the fewer the examples, the likelier that is.
            occurrences[goal] = np.quantile(own, _SLIPS / self._shown[goal])
        occurrences *= self._clarity
        return np.where(occurrences > _WORTH_ADOPTING * self._shown, occurrences, 0)

    def absent_from_history(self) -> Flags:
        """Goals whose marks the history lacks, and whose examples are enough to show their every path."""
        is_absent: Flags = (self.occurrences() == 0) & (self._shown > _ENOUGH_EXAMPLES[0])
        return is_absent

    def are_few_and_varied(self) -> bool:
        """Such examples give loose chains, which other work may fit too."""
        return bool(self._shown.max() <= _ENOUGH_EXAMPLES[0] and self._agreement.mean() < _AGREEMENT[0])

    def ceilings(self) -> Floats:
        """The most that each goal's confidence may be: a few unclear examples are no grounds for a hint."""
        grounds = np.maximum(self._clarity, np.interp(self._shown, _ENOUGH_EXAMPLES, (0, 1)))
        return np.interp(grounds, (0, 0.5), (_VAGUE_CEILING, 1))

    def _measure_clarity(self) -> Floats:
        """From 0 to 1: the examples are nearly the same, or they get somewhere and are unlike other goals' examples."""
        having, shown, own = self._steps.examples, self._shown, self._agreement
        size = having.sum(axis=0) + 1e-9
        # The chance that a step of one example is in one of another goal.
        elsewhere = (having.sum(axis=1, keepdims=True) - having) / np.maximum(shown.sum() - shown, 1)
        contrast = 1 - (having * elsewhere).sum(axis=0) / size / np.maximum(own, 1e-9)
        variety = size / (self._steps.total.sum(axis=0) + 1e-9)
        stands_out = np.minimum(np.interp(contrast, _CONTRAST, (0, 1)), np.interp(variety, _VARIETY, (0, 1)))
        clarity: Floats = np.maximum(np.interp(own, _AGREEMENT, (0, 1)), stands_out)
        return clarity
