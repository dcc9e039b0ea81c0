"""A Markov chain of actions for each goal and for the background, smoothed from sparse counts.

A chain's *owner* is a goal or, in the last column, the background. BORDER stands before a task's first action and
after its last, so starting and ending are moves like any other.
"""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from trainer.runtime.arrays import Floats, Ints, distinct

BORDER, UNKNOWN, FIRST_ACTION = 0, 1, 2

# Pseudo-counts that hold each estimate to the more general one beneath it.
_SHARED_PRIOR = 1.0
_TYPE_LIFT_PRIOR = 0.3
_TYPE_MOVE_PRIOR = 15.0
_LIFT_PRIOR = 0.45
_MOVE_PRIOR = 2.0


class Moves:
    """The (action, next action) pairs that have a row, sorted; among them, beginning and ending with any action."""

    def __init__(self, before: Ints, after: Ints, size: int) -> None:
        self.size = size
        self._keys = distinct(np.concatenate([before * size + after, np.arange(size), np.arange(size) * size]))
        self.before, self.after = np.divmod(self._keys, size)
        self.first_row = np.searchsorted(self.before, np.arange(size + 1))
        self._padded_keys = np.append(self._keys, -1)

    def __len__(self) -> int:
        return len(self._keys)

    def rows(self, before: Ints, after: Ints | int) -> Ints:
        """The row of each pair, or one past the last row for a pair that has none."""
        keys = before * self.size + after
        rows = self._keys.searchsorted(keys)
        rows[self._padded_keys[rows] != keys] = len(self._keys)
        return rows

    def tally(self, rows: Ints, columns: Ints, width: int, weights: Floats) -> Floats:
        """Add weights into a (moves, width) table, passing over pairs without a row and negative columns."""
        cells = np.bincount(rows * (width + 1) + columns + 1, weights, (len(self) + 1) * (width + 1))
        return cells.reshape(-1, width + 1)[:-1, 1:].astype(float)

    def sum_by_before(self, values: Floats) -> Floats:
        return np.add.reduceat(values, self.first_row[:-1])

    def sum_by_after(self, values: Floats) -> Floats:
        return add_up(self.after, values, self.size)


def add_up(rows: Ints, values: Floats, size: int) -> Floats:
    """Sum the rows of a matrix into `size` rows."""
    width = values.shape[1]
    cells = rows[:, None] * width + np.arange(width)
    return np.bincount(cells.ravel(), values.ravel(), size * width).reshape(size, width).astype(float)


@dataclass(frozen=True)
class Chains:
    """P(after | before, owner) = extra[row of the pair] + backoff[before] * base[after], which stays sparse."""

    moves: Moves
    extra: Floats  # (moves + 1, owners); the last row is zero.
    backoff: Floats  # (actions, owners)
    base: Floats  # (actions, owners)

    @classmethod
    def of(cls, moves: Moves, chances: Floats, backoff: Floats, base: Floats) -> "Chains":
        """From the whole chance of each move that has a row."""
        return cls(moves, _padded(chances - backoff[moves.before] * base[moves.after]), backoff, base)

    def chance(self, before: Ints, after: Ints | int) -> Floats:
        rows = self.moves.rows(before, after)
        return self.extra.take(rows, 0) + self.backoff.take(before, 0) * self.base.take(after, 0)

    def of_each_move(self) -> Floats:
        return self.extra[:-1] + self.backoff[self.moves.before] * self.base[self.moves.after]


class Tilt(NamedTuple):
    """How many times likelier an owner makes something than the shared chain does."""

    action: Floats  # (actions, owners)
    move: Floats  # (moves, owners)


class SmoothedChains:
    """Each owner's chain is the chain shared by everyone, tilted toward the actions and moves that the owner favours.

    How an application is laid out is thus learned from all activity, and a few examples need only show what is
    particular to their goal. A user type changes the shared chain, not the tilts.
    """

    def __init__(self, moves: Moves, counts: Floats) -> None:
        """`counts` is (moves, owners)."""
        total = counts.sum(axis=1, keepdims=True)
        frequency = moves.sum_by_after(total) + 0.5
        uses = moves.sum_by_before(total) + _SHARED_PRIOR
        self._shared = Chains(
            moves, _padded(total / uses[moves.before]), _SHARED_PRIOR / uses, frequency / frequency.sum()
        )
        self._tilt = _tilt(self._shared, counts, _LIFT_PRIOR, _MOVE_PRIOR)

    def chains(self, type_counts: Floats | None = None) -> Chains:
        """For people whose own moves, over all owners, were `type_counts`; by default for anyone."""
        shared = self._shared
        if type_counts is not None:
            moves, counts = shared.moves, type_counts[:, None]
            lift = _tilt(shared, counts, _TYPE_LIFT_PRIOR, _MOVE_PRIOR).action
            usual = _tilted(shared, Tilt(lift, lift[moves.after]))
            uses = moves.sum_by_before(counts) + _TYPE_MOVE_PRIOR
            extra = (counts + _TYPE_MOVE_PRIOR * usual.extra[:-1]) / uses[moves.before]
            shared = Chains(moves, _padded(extra), usual.backoff * _TYPE_MOVE_PRIOR / uses, usual.base)
        return _tilted(shared, self._tilt)


def _tilt(shared: Chains, counts: Floats, lift_prior: float, move_prior: float) -> Tilt:
    """Observed over expected counts, first of each action and then of each move."""
    moves = shared.moves
    uses = moves.sum_by_before(counts)
    expected = moves.sum_by_after(shared.extra[:-1] * uses[moves.before]) + shared.base * (shared.backoff.T @ uses)
    lift = (moves.sum_by_after(counts) + lift_prior) / (expected + lift_prior)
    move_lift = lift[moves.after]
    expected = _tilted(shared, Tilt(lift, move_lift)).of_each_move() * uses[moves.before]
    return Tilt(lift, move_lift * (counts + move_prior) / (expected + move_prior))


def _tilted(shared: Chains, tilt: Tilt) -> Chains:
    moves = shared.moves
    base = shared.base * tilt.action
    extra = shared.of_each_move() * tilt.move - shared.backoff[moves.before] * base[moves.after]
    total = moves.sum_by_before(extra) + shared.backoff * base.sum(axis=0)
    return Chains(moves, _padded(extra / total[moves.before]), shared.backoff / total, base)


def _padded(rows: Floats) -> Floats:
    return np.vstack([rows, np.zeros(rows.shape[1])])
