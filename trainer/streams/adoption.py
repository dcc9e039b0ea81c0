"""Finds the taught tasks in the unlabelled history, where they would otherwise be learned as background.

Plain semi-supervised EM drifts: a goal becomes spare capacity for modelling whatever the history holds. So a goal
adopts no more tasks than its examples' common steps allow, only close matches, and no more of any action than its
examples use.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from trainer.runtime.arrays import Flags, Floats
from trainer.runtime.stream.chains import BORDER
from trainer.streams.activity import Activity
from trainer.streams.history import StepScores, posterior
from trainer.streams.marks import Marks

_ROUNDS = 3
_FIRST_CLAIM = 0.75
_SHARPNESS = 2.0  # The power of a goal's odds against the background, which favours close matches.
_EXAMPLE_WEIGHT = 5.0
_ALLOWANCE = 2.0
_LOOSE, _CLOSE = 0.45, 0.63


class Reading(NamedTuple):
    """Whose each step of the history is, and the counts that follow."""

    shares: StepScores
    counts: Floats  # (moves, owners)
    type_counts: Floats  # (moves, user types)


class Adoption:
    def __init__(self, activity: Activity, marks: Marks) -> None:
        self._activity = activity
        self._every_piece = np.ones(len(activity.history.person), dtype=bool)
        self._examples = activity.count(activity.shown, np.ones(len(activity.goal), dtype=bool))
        # Borders are guessed once, from how the examples begin and end. Iterating lets the background stop ending.
        only_background = np.eye(activity.goal_count + 1)[-1]
        shares = posterior(activity.history.chances(*self._examples), only_background)
        self._unadopted = Reading(shares, *activity.history.count(shares, self._every_piece, activity.type_count))

        actions = marks.actions
        self._occurrences = marks.occurrences()
        self._usual_part = actions.usual / np.maximum(actions.total, 1)
        self._allowed = _ALLOWANCE * (actions.usual + 0.1) / activity.examples_of
        self._is_new = actions.examples == 0
        self._novelty = ((actions.examples == 1).sum(axis=0) + 1) / activity.examples_of

    def read(self, chosen: Flags) -> Reading:
        """The history as the chosen examples see it."""
        activity, reading = self._activity, self._unadopted
        counts, type_counts = activity.count(activity.shown, chosen)
        wanted = self._occurrences * (counts[:, :-1].sum(axis=0) > 0)
        if not wanted.any():
            return reading
        shown = self._scaled(counts[:, :-1], self._usual_part)
        reading = reading._replace(counts=self._first_claim(shown, wanted))
        counts[:, :-1] = _EXAMPLE_WEIGHT * shown
        for _ in range(_ROUNDS):
            chances = activity.history.chances(counts + reading.counts, type_counts + reading.type_counts)
            for chance in chances:
                chance[..., :-1] *= (chance[..., :-1] / np.maximum(chance[..., -1:], 1e-30)) ** (_SHARPNESS - 1)
            prior = np.append(wanted, max(reading.shares.begin.sum() - wanted.sum(), wanted.mean()))
            found = posterior(chances, prior / prior.sum()).begin.sum(axis=(0, 1))[:-1]
            prior[:-1] *= np.minimum(1, wanted / (found + 1e-9)) ** 1.3
            reading = self.recount(posterior(chances, prior / prior.sum()), self._every_piece)
        return reading

    def recount(self, shares: StepScores, pieces: Flags) -> Reading:
        """Count some pieces, handing back to the background whatever a goal uses beyond its allowance."""
        moves = self._activity.moves
        counts, type_counts = self._activity.history.count(shares, pieces, self._activity.type_count)
        adopted = counts[:, :-1]
        tasks, used = adopted[moves.before == BORDER].sum(axis=0), moves.sum_by_after(adopted) + 1e-9
        kept = np.minimum(1, self._allowed * tasks / used)
        new = (used * kept * self._is_new).sum(axis=0) + 1e-9
        kept *= np.where(self._is_new, np.minimum(1, self._novelty * tasks / new), 1)
        return Reading(shares, _with_background(self._scaled(adopted, kept), counts), type_counts)

    def settle(self, whole: Floats, partial: Sequence[Floats]) -> Floats:
        """The history's final counts, from its reading by all examples and its readings with some left out.

        Where the adopted tasks resemble the examples only loosely, keep just what every reading agrees on.
        """
        adopted, shown = whole[:, :-1], self._examples[0][:, :-1]
        agreed = adopted
        for counts in partial:
            agreed = np.where(counts[:, :-1].any(axis=0), np.minimum(agreed, counts[:, :-1]), agreed)
        closeness = np.minimum(adopted / (adopted.sum(axis=0) + 1e-9), shown / (shown.sum(axis=0) + 1e-9)).sum(axis=0)
        if self._occurrences.any():
            closeness = (closeness + closeness[self._occurrences > 0].mean()) / 2
        trust = np.interp(closeness, (_LOOSE, _CLOSE), (0, 1))
        return _with_background(agreed + trust * (adopted - agreed), whole)

    def _first_claim(self, shown: Floats, wanted: Floats) -> Floats:
        """Take each goal's moves from the background, which would otherwise explain its tasks just as well.

        Even those of one example: it may show a second path, which the background would keep for good.
        """
        counts = self._unadopted.counts
        per_task = shown / np.maximum(shown[self._activity.moves.before == BORDER].sum(axis=0), 1e-9)
        claim = _FIRST_CLAIM * wanted * per_task
        claim *= np.minimum(1, counts[:, -1:] / (claim.sum(axis=1, keepdims=True) + 1e-9))
        return _with_background(claim, counts)

    def _scaled(self, counts: Floats, factor: Floats) -> Floats:
        """Scale each move by the smaller of its two actions' factors."""
        moves = self._activity.moves
        factor = np.vstack([np.ones_like(factor[BORDER]), factor[1:]])
        scaled: Floats = counts * np.minimum(factor[moves.before], factor[moves.after])
        return scaled


def _with_background(adopted: Floats, counts: Floats) -> Floats:
    return np.column_stack([adopted, np.maximum(counts.sum(axis=1) - adopted.sum(axis=1), 0)])
