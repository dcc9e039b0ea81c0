"""Grows a pair of actions into a whole routine, by what most of its occurrences do next and did before."""

from collections.abc import Mapping
from typing import NamedTuple

import numpy as np

from trainer.runtime.arrays import Floats, Ints

BREAK = 0  # The code between runs, and at both ends of the text.
WINDOW = 3  # A step may come after this many strays, less one.
LEAST_OCCURRENCES = 3

_MAJORITY = 0.6
_LEAST_COMPLETE = 0.78
_MOST_STEPS = 200
_MISSING = -1


class Grown(NamedTuple):
    steps: list[int]
    first: Ints  # The position in the text of each occurrence's first action,
    last: Ints  # and of its last.


def grow(text: Ints, frequency: Floats, seeds: Ints) -> Grown:
    """`seeds` are the positions of one pair of actions in `text`; `frequency` is each action's share of the text."""
    growth = _Growth(text, frequency, seeds)
    growth.extend(+1)
    growth.extend(-1)
    # A routine done again and again is a circle. It begins where each batch of repeats begins.
    if np.mean(growth.first[1:] - growth.last[:-1] <= WINDOW) > _MAJORITY:
        openers = np.flatnonzero(np.append(True, np.diff(seeds) > 2 * len(growth.steps)))
        borders = {opener: _batch_start(text, seeds[opener], growth.steps) for opener in openers.tolist()}
        growth = _Growth(text, frequency, seeds)
        growth.extend(-1, {opener: border for opener, border in borders.items() if border is not None})
        growth.extend(+1)
    return growth.complete_occurrences()


def _batch_start(text: Ints, seed: int, steps: list[int]) -> int | None:
    """The first of the routine's own actions that lead up to a seed, unless they go back over a whole repeat."""
    start = seed
    for position in range(seed - 1, seed - len(steps) - 2 * WINDOW, -1):
        if text[position] == BREAK or start - position > WINDOW:
            return start
        if text[position] in steps:
            start = position
    return None


class _Growth:
    def __init__(self, text: Ints, frequency: Floats, seeds: Ints) -> None:
        self._text, self._seeds = text, seeds
        at_random = 1 - (1 - frequency) ** WINDOW
        self._least_support = np.maximum(len(seeds) * (_MAJORITY + (1 - _MAJORITY) * at_random), LEAST_OCCURRENCES)
        self.steps = [int(text[seeds[0]]), int(text[seeds[0] + 1])]
        self.first, self.last = seeds, seeds + 1
        self._information = -np.log(np.maximum(frequency, 1e-12))
        self._found = np.full(len(seeds), self._information[self.steps].sum())

    def extend(self, direction: int, borders: Mapping[int, int] | None = None) -> None:
        """Add steps at one end while most occurrences agree, and until some have reached their `borders`."""
        while len(self.steps) < _MOST_STEPS:
            if borders and self._has_reached(list(borders), np.array(list(borders.values()))):
                return
            edge = self.last if direction > 0 else self.first
            ahead = self._ahead(edge, direction)
            step = self._agreed_step(ahead)
            if step is None:
                return
            matches = ahead == step
            self._found += matches.any(axis=1) * self._information[step]
            edge = edge + direction * matches.any(axis=1) * (matches.argmax(axis=1) + 1)
            if direction > 0:
                self.steps, self.last = [*self.steps, step], edge
            else:
                self.steps, self.first = [step, *self.steps], edge

    def complete_occurrences(self) -> Grown:
        """A rare step counts for more: the same menu and the same OK round another command are not the routine."""
        is_complete = self._found >= _LEAST_COMPLETE * self._information[self.steps].sum()
        return Grown(self.steps, self.first[is_complete], self.last[is_complete])

    def _has_reached(self, openers: list[int], borders: Ints) -> bool:
        """An untidy opener may lose its way, so it is enough that the other occurrences have come as far."""
        is_as_far = np.median(self._seeds - self.first) >= self._seeds[openers] - borders
        return bool(np.mean(is_as_far | (self.first[openers] <= borders)) > 0.5)

    def _ahead(self, edge: Ints, direction: int) -> Ints:
        """(occurrences, WINDOW): the actions beyond each edge, up to a break or the neighbouring occurrence."""
        positions = edge[:, None] + direction * np.arange(1, WINDOW + 1)
        ahead = self._text.take(positions, mode="clip")
        if direction > 0:
            is_taken = positions >= np.append(self.first[1:], len(self._text))[:, None]
        else:
            is_taken = positions <= np.append(-1, self.last[:-1])[:, None]
        return np.where(np.logical_or.accumulate(is_taken | (ahead == BREAK), axis=1), _MISSING, ahead)

    def _agreed_step(self, ahead: Ints) -> int | None:
        """Of the actions that enough occurrences have ahead, the one that comes soonest."""
        is_first = ahead != _MISSING
        for offset in range(1, WINDOW):
            is_first[:, offset] &= (ahead[:, :offset] != ahead[:, offset : offset + 1]).all(axis=1)
        actions, which, support = np.unique(ahead[is_first], return_inverse=True, return_counts=True)
        is_agreed = support >= self._least_support[actions]
        if not is_agreed.any():
            return None
        delay = np.bincount(which, np.nonzero(is_first)[1]) / support
        return int(actions[is_agreed][delay[is_agreed].argmin()])
