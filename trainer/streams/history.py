"""Unlabelled activity, and what a set of chains makes of it (forward-backward over borders and owners)."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from trainer.runtime.arrays import Flags, Floats, Ints
from trainer.runtime.stream.chains import BORDER, Moves, SmoothedChains, add_up

_PIECE = 100  # Runs are cut into pieces this long, which are then worked through side by side.


class StepScores(NamedTuple):
    """A number for each (step, piece, owner) and each of the three things that an owner can do there."""

    begin: Floats
    go_on: Floats
    end_before: Floats


class History:
    """Arrays are (step, piece), or have an entry for each piece."""

    def __init__(self, runs: Sequence[Ints], people: Ints, user_types: Ints, moves: Moves) -> None:
        cuts = [(run, at) for run, actions in enumerate(runs) for at in range(0, len(actions), _PIECE)]
        self.actions = np.full((min(max(map(len, runs), default=1), _PIECE), len(cuts)), BORDER)
        for piece, (run, at) in enumerate(cuts):
            actions = runs[run][at : at + _PIECE]
            self.actions[: len(actions), piece] = actions
        run_of, offset = np.array(cuts, dtype=np.int64).reshape(-1, 2).T
        self.person, self.user_type = people[run_of], user_types[run_of]
        self.is_real = self.actions != BORDER
        self._opens_run = offset == 0
        self._moves = moves
        borders = np.full_like(self.actions, BORDER)
        previous = np.vstack([borders[:1], self.actions[:-1]])
        self._pairs = ((borders, self.actions), (previous, self.actions), (previous, borders))
        self._rows = [moves.rows(before, after) for before, after in self._pairs]
        follows = self.is_real & (previous != BORDER)
        self.uses_of_action = np.bincount(self.actions[self.is_real], minlength=moves.size)
        self.uses_of_move = np.bincount(self._rows[1][follows], minlength=len(moves) + 1)[:-1]

    def chances(self, counts: Floats, type_counts: Floats) -> StepScores:
        """The chance of each step under the chains that these counts give."""
        smoothing = SmoothedChains(self._moves, counts)
        steps = StepScores(*np.empty((3, *self.actions.shape, counts.shape[1])))
        for user_type in np.unique(self.user_type):
            chains = smoothing.chains(type_counts[:, user_type] if user_type >= 0 else None)
            pieces = self.user_type == user_type
            for chances, (before, after) in zip(steps, self._pairs, strict=True):
                chances[:, pieces] = chains.chance(before[:, pieces], after[:, pieces])
        # Past the end of a piece nothing happens, with certainty.
        steps.begin[~self.is_real], steps.go_on[~self.is_real], steps.end_before[~self.is_real] = 0, 1, 0
        return steps

    def count(self, shares: StepScores, pieces: Flags, type_count: int) -> tuple[Floats, Floats]:
        """Expected counts of each move in some pieces: (moves, owners) and (moves, user types)."""
        counted = self.is_real & pieces
        counted[0] &= self._opens_run  # A later piece's first action is no real beginning.
        rows = np.concatenate([rows[counted] for rows in self._rows])
        weights = np.concatenate([share[counted] for share in shares])
        user_type = np.tile(np.broadcast_to(self.user_type, counted.shape)[counted], 3)
        by_type = self._moves.tally(rows, user_type, type_count, weights.sum(axis=1))
        return add_up(rows, weights, len(self._moves) + 1)[:-1], by_type


def posterior(chances: StepScores, prior: Floats) -> StepScores:
    """The probability of each step given its whole piece, when a new task is each owner's with chance `prior`."""
    begin, go_on, end = chances.begin * prior, chances.go_on, chances.end_before
    before = np.zeros_like(begin)  # Filtered, as of the previous step.
    ended, scale = np.ones((2, *begin.shape[:2], 1))
    for step in range(len(begin)):
        if step:
            ended[step, :, 0] = np.einsum("po,po->p", before[step], end[step])
        now = before[step] * go_on[step] + ended[step] * begin[step]
        scale[step] = now.sum(axis=1, keepdims=True)
        if step + 1 < len(begin):
            before[step + 1] = now / scale[step]
    ahead, afresh = np.empty_like(begin), np.empty_like(scale)
    later = np.ones_like(begin[0])
    for step in reversed(range(len(begin))):
        ahead[step] = later / scale[step]
        afresh[step, :, 0] = np.einsum("po,po->p", begin[step], ahead[step])
        later = go_on[step] * ahead[step] + end[step] * afresh[step]
    return StepScores(ended * begin * ahead, before * go_on * ahead, before * end * afresh)
