"""Sparse counts of transitions between actions. BORDER stands before a task's first action and after its last."""

from collections.abc import Iterable
from typing import NamedTuple

import numpy as np

from trainer.runtime.arrays import Flags, Floats, Ints, distinct, sums
from trainer.runtime.trees.chain import START, Chain

BORDER, UNKNOWN, FIRST_ACTION = 0, 1, 2
_SHIFT = 32


def pair_keys(before: Ints | int, after: Ints | int) -> Ints:
    """One number for each transition, ordered by `before` and then by `after`."""
    return np.asarray(before * (1 << _SHIFT) + after, dtype=np.int64)


def split_keys(keys: Ints) -> tuple[Ints, Ints]:
    return keys >> _SHIFT, keys & ((1 << _SHIFT) - 1)


class Transitions(NamedTuple):
    """How often one action followed another; each array is (transitions,)."""

    before: Ints
    after: Ints
    times: Floats

    @classmethod
    def pooled(cls, parts: Iterable["Transitions"]) -> "Transitions":
        """The sum, with each transition once, in the order of `pair_keys`."""
        before, after, times = map(np.concatenate, zip(NO_TRANSITIONS, *parts, strict=True))
        keys = pair_keys(before, after)
        kept = distinct(keys)
        return cls(*split_keys(kept), sums(kept.searchsorted(keys), times, len(kept)))

    @classmethod
    def of_chain(cls, chain: Chain, codes: Ints) -> "Transitions":
        """A node's counts under other `codes`. An episode ended wherever an action was reached and not left."""
        before, after, times = chain.moves.T
        goes_on, actions = before != START, distinct(after)
        ends = sums(actions.searchsorted(after), times, len(actions))
        ends -= sums(actions.searchsorted(before[goes_on]), times[goes_on], len(actions) + 1)[:-1]
        return cls(
            np.append(np.where(goes_on, codes[before], BORDER), codes[actions]),
            np.append(codes[after], np.full(len(actions), BORDER)),
            np.append(times, ends.clip(min=0)),
        )

    @property
    def tasks(self) -> float:
        return float(self.times[self.before == BORDER].sum())

    def where(self, kept: Flags) -> "Transitions":
        return Transitions(self.before[kept], self.after[kept], self.times[kept])

    def scaled(self, factor: Floats | float) -> "Transitions":
        return self._replace(times=self.times * factor)

    def recoded(self, codes: Ints) -> "Transitions":
        return Transitions(codes[self.before], codes[self.after], self.times)

    def times_of(self, before: Ints, after: Ints) -> Floats:
        """The counts of these transitions, if this table is pooled."""
        keys, wanted = np.append(pair_keys(self.before, self.after), np.iinfo(np.int64).max), pair_keys(before, after)
        places = keys.searchsorted(wanted)
        found: Floats = np.append(self.times, 0)[places] * (keys[places] == wanted)
        return found


NO_TRANSITIONS = Transitions(np.zeros(0, np.int64), np.zeros(0, np.int64), np.zeros(0))
