"""Semi-supervised EM: finds the taught tasks in the history, where they would otherwise be learned as background.

Plain EM drifts, because a goal becomes spare capacity for whatever the history holds. So a goal's prior is fixed by
how often its signature steps occur, close matches are favoured, and EM stops early.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from trainer.runtime.arrays import Flags, Floats, Ints, sums
from trainer.runtime.stream.constants import Tuned
from trainer.runtime.stream.counts import BORDER
from trainer.runtime.stream.model import BackgroundNode
from trainer.streams.activity import Activity
from trainer.streams.history import GO_ON, posterior, shared_chain

_GOALS_AT_ONCE = 16  # Bounds the memory of an E-step.
_LEAST_SHARE = 1e-3


class Adopted(NamedTuple):
    """The posterior of the history: sparse for each goal that is found in it, and the rest."""

    goals: dict[int, tuple[Ints, Floats]]  # Places among the flattened events, and P(event, goal) there.
    background: Floats  # (3, steps, pieces)


def adopt(activity: Activity, borders: Floats, user_types: Sequence[BackgroundNode], chosen: Flags) -> Adopted:
    """Read the history by the `chosen` examples. `borders` is the first guess at P(event)."""
    occurrences = estimate_occurrences(activity, chosen) if user_types else np.zeros(0)
    present = np.flatnonzero(occurrences)
    if not len(present):
        return Adopted({}, borders)
    chains = _LiftedChains(activity, borders, user_types, chosen)
    goals, taken, totals = {}, np.zeros(borders.size), []
    for group in np.array_split(present, -(-len(present) // _GOALS_AT_ONCE)):
        events = _run_em(activity, chains, chosen, group, occurrences[group]).reshape(borders.size, -1)
        totals.append(events.sum(axis=1))
        # Similar goals differ in their few examples by accident, which a sharp division would make a habit.
        shares = events[:, :-1] ** Tuned.softness
        shares *= (events[:, :-1].sum(axis=1) / (shares.sum(axis=1) + 1e-30))[:, None]
        taken += shares.sum(axis=1)
        for goal, column in zip(group.tolist(), shares.T * np.tile(activity.is_counted.ravel(), 3), strict=True):
            places = np.flatnonzero(column > _LEAST_SHARE)
            goals[goal] = places, column[places]
    return Adopted(goals, (np.mean(totals, axis=0) - taken).clip(0).reshape(borders.shape))


def estimate_occurrences(activity: Activity, chosen: Flags) -> Floats:
    """How many tasks of each goal the history holds: no more than it has of the rarest signature step.

    A step here is an action or a pair of actions, and a signature step is one that the goal's examples share.
    """
    corpus, size = activity.corpus, activity.size + len(activity.before)
    is_chosen = chosen[activity.example_of]
    rows, example = activity.example_rows[is_chosen], activity.example_of[is_chosen]
    is_action = activity.after[rows] != BORDER
    is_pair = is_action & (activity.before[rows] != BORDER)
    steps = np.append(activity.after[rows[is_action]], activity.size + rows[is_pair])
    example, steps = np.divmod(np.unique(np.append(example[is_action], example[is_pair]) * size + steps), size)
    cells, having = np.unique(corpus.goals[example] * size + steps, return_counts=True)
    goal, step = np.divmod(cells, size)
    shown = np.bincount(corpus.goals[chosen], minlength=len(corpus.goal_names))
    pairs = activity.size + activity.event_rows[GO_ON, 1:][activity.is_real[1:]]
    in_history = np.bincount(np.append(activity.history[activity.is_real], pairs), minlength=size)

    is_signature = having >= np.maximum(np.minimum(shown, 2), Tuned.signature_share * shown)[goal]
    bounds = (in_history[step] * shown[goal] / having)[is_signature]
    occurrences = np.zeros(len(shown))
    for number, own in enumerate(np.split(bounds, goal[is_signature].searchsorted(np.arange(1, len(shown))))):
        if own.any():  # The very rarest may be a slip, and the fewer the examples, the likelier that is.
            occurrences[number] = np.quantile(own, Tuned.signature_slips / shown[number])

    # Discount by P(a step is in another goal's example) / P(it is in another example of its own goal).
    in_others = (sums(step, having, size)[step] - having) / np.maximum(shown.sum() - shown, 1)[goal]
    in_own = np.where(shown[goal] > 1, (having - 1) / np.maximum(shown - 1, 1)[goal], 1)
    overlap = sums(goal, having * in_others, len(shown)) / (sums(goal, having * in_own, len(shown)) + 1e-9)
    occurrences *= (1 - overlap).clip(0)
    return np.where(occurrences > Tuned.least_occurrences * shown, occurrences, 0)


class _LiftedChains:
    """Each class's chain as the user type's chain of all activity, times the class's likelihood ratios.

    An application's layout and a user type's habits are thus learned from everything, and do not pass for a task's.
    """

    def __init__(self, activity: Activity, borders: Floats, user_types: Sequence[BackgroundNode], chosen: Flags):
        self._activity = activity
        self.history_counts = activity.event_counts(borders)
        self._shared = shared_chain(activity, self.history_counts + activity.example_counts(chosen))
        by_type, self._type_of_piece = {user_types[0].conditions: self._shared}, np.zeros_like(activity.piece_person)
        for number, (conditions, smoothing) in enumerate(user_types[1:], 1):
            pieces = activity.pieces_where(conditions)
            counts = activity.event_counts(borders, pieces)
            departures = sums(activity.before, counts, activity.size)[activity.before]
            by_type[conditions] = smoothing(counts, departures, by_type[conditions[:-1]])
            self._type_of_piece[pieces] = number
        self._by_type = list(by_type.values())

    def probabilities(self, counts: Floats) -> Floats:
        """P(event | class), shape (3, steps, pieces, classes), from counts of shape (rows, classes)."""
        activity, action, transition = self._activity, Tuned.action_strength, Tuned.transition_strength
        departures = activity.sum_by(activity.before, counts)
        expected = activity.sum_by(activity.after, departures * self._shared[:, None])
        ratio = (activity.sum_by(activity.after, counts) + action) / (expected + action)
        ratio *= (counts + transition) / (departures * self._lifted(self._shared, ratio) + transition)
        found = np.empty((*activity.event_rows.shape, counts.shape[1]))
        for number in np.unique(self._type_of_piece):
            pieces = self._type_of_piece == number
            found[:, :, pieces] = self._lifted(self._by_type[number], ratio)[activity.event_rows[:, :, pieces]]
        return found

    def _lifted(self, chain: Floats, ratio: Floats) -> Floats:
        """Transitions without a row keep a ratio of 1."""
        activity = self._activity
        lifted: Floats = chain[:, None] * ratio / (1 + activity.sum_by(activity.before, chain[:, None] * (ratio - 1)))
        return lifted


def _run_em(activity: Activity, chains: _LiftedChains, chosen: Flags, goals: Ints, occurrences: Floats) -> Floats:
    """P(event, class) for these goals and, last, the background."""
    shown = np.column_stack([activity.example_counts(chosen & (activity.corpus.goals == goal)) for goal in goals])
    opens = activity.before == BORDER
    tasks = shown[opens].sum(axis=0)
    counts = np.column_stack([np.zeros_like(shown), chains.history_counts])
    for _ in range(Tuned.rounds):
        prior = np.append(occurrences, max(counts[opens].sum() - occurrences.sum(), occurrences.mean()))
        counts[:, :-1] += Tuned.example_weight * shown * np.maximum(1, Tuned.least_examples / tasks)
        probabilities = chains.probabilities(counts)
        probabilities[..., :-1] *= (probabilities[..., :-1] / probabilities[..., -1:]) ** (Tuned.sharpness - 1)
        events = posterior(activity, probabilities, prior / prior.sum())
        counts = np.column_stack([activity.event_counts(each) for each in np.moveaxis(events, -1, 0)])
    return events
