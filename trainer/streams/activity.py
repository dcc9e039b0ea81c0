"""Episodes as arrays: the examples of each goal, and the unlabelled history."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from itertools import chain
from typing import NamedTuple

import numpy as np

from trainer.runtime.arrays import Flags, Floats, Ints
from trainer.runtime.episodes import Episode
from trainer.runtime.stream.chains import BORDER, FIRST_ACTION, UNKNOWN, Moves
from trainer.runtime.trees.attributes import Attribute
from trainer.streams.history import History
from trainer.streams.routes import Witnesses
from trainer.streams.user_types import choose_attribute

USUAL_EXAMPLES = 3
_FEW_EXAMPLES = 8
# These keep training and the tray's memory bounded however much was recorded.
_MOST_HISTORY = 60_000
_MOST_HISTORY_CELLS = 900_000  # Actions times owners.
_MOST_ACTIONS = 6_000
_MOST_MOVES = 24_000
_MOST_CELLS = 5_000_000
_ONE_USE = 1e-3


class MovesMade(NamedTuple):
    """An entry for each move of each example, its beginning and end included."""

    example: Ints
    row: Ints


class Activity:
    def __init__(self, episodes: Sequence[Episode], goals: Sequence[str], attributes: Sequence[Attribute]) -> None:
        goal_codes = {goal: code for code, goal in enumerate(goals)}
        examples = [episode for episode in episodes if episode.goal in goal_codes and len(episode.actions)]
        unlabelled = [episode for episode in episodes if not episode.goal and len(episode.actions)]
        runs = _latest(unlabelled, min(_MOST_HISTORY, _MOST_HISTORY_CELLS // (len(goals) + 1)))
        kept = [*examples, *runs]
        self.goal_count = len(goals)
        self.goal = np.array([goal_codes[episode.goal or ""] for episode in examples])
        self.examples_of = np.bincount(self.goal, minlength=len(goals))
        person = np.unique([episode.user for episode in kept], return_inverse=True)[1]
        self.person = person[: len(examples)]

        lengths = np.array([len(episode.actions) for episode in kept])
        item = np.repeat(np.arange(len(kept)), lengths + 1)
        # A step that a goal always takes must outrank one that is merely frequent.
        rank = np.append(1 / self.examples_of[self.goal], np.zeros(len(runs)))[item] + _ONE_USE
        self.vocabulary, after = self._encode(kept, lengths, rank)
        before = np.roll(after, 1)
        self.moves = self._choose_moves(before, after, rank)
        rows = self.moves.rows(before, after)
        sequences = [actions[:-1] for actions in np.split(after, np.cumsum(lengths + 1)[:-1])]
        self.examples = sequences[: len(examples)]

        profiles = [episode.profile for episode in kept]
        chosen = choose_attribute(attributes, profiles, person, item, rows, self.moves) if runs else None
        self.attribute = chosen.name if chosen else None
        self.type_count = len(chosen.values) if chosen else 0
        user_type = np.array([chosen.code(profile) if chosen else -1 for profile in profiles])
        self.user_type = user_type[: len(examples)]
        self.history = History(
            sequences[len(examples) :], person[len(examples) :], user_type[len(examples) :], self.moves
        )
        in_example = item < len(examples)
        self.move_after = after[in_example]
        self.shown = MovesMade(item[in_example], rows[in_example])
        self.meant = self._without_slips(examples)

    def count(self, made: MovesMade, chosen: Flags) -> tuple[Floats, Floats]:
        """Counts of each move in the chosen examples: (moves, owners) and (moves, user types).

        A task shown only once or twice weighs as much as one shown the usual three times.
        """
        shown = np.bincount(self.goal[chosen], minlength=self.goal_count)
        weight = (chosen * np.maximum(1, USUAL_EXAMPLES / np.maximum(shown, 1))[self.goal])[made.example]
        by_owner = self.moves.tally(made.row, self.goal[made.example], self.goal_count + 1, weight)
        return by_owner, self.moves.tally(made.row, self.user_type[made.example], self.type_count, weight)

    def _without_slips(self, examples: Sequence[Episode]) -> MovesMade:
        """Among a few examples, one slip would count as a usual step. Among many, slips are worth learning."""
        codes = {action: code for code, action in enumerate(self.vocabulary, FIRST_ACTION)}
        is_scarce = self.examples_of <= _FEW_EXAMPLES
        is_kept = ~is_scarce[self.goal[self.shown.example]]
        parts = [(self.shown.example[is_kept], self.shown.row[is_kept])]
        for goal in np.flatnonzero(is_scarce):
            own = np.flatnonzero(self.goal == goal).tolist()
            witnesses = Witnesses(Counter(tuple(examples[at].actions) for at in own))
            for at in own:
                steps = [codes.get(step, UNKNOWN) for step in witnesses.straighten(examples[at].actions)]
                rows = self.moves.rows(np.array([BORDER, *steps]), np.array([*steps, BORDER]))
                parts.append((np.full(len(rows), at), rows))
        return MovesMade(*map(np.concatenate, zip(*parts, strict=True)))

    def _encode(self, kept: Sequence[Episode], lengths: Ints, rank: Floats) -> tuple[tuple[str, ...], Ints]:
        """The vocabulary, and all actions end to end with a border after each episode."""
        actions = list(chain.from_iterable(episode.actions for episode in kept))
        codes = {action: code for code, action in enumerate(dict.fromkeys(actions))}
        coded = np.fromiter(map(codes.__getitem__, actions), np.int64, len(actions))
        is_action = np.ones(len(rank), dtype=bool)
        is_action[np.cumsum(lengths + 1) - 1] = False
        worth = np.bincount(coded, rank[is_action]).astype(float)
        # What the history holds just once stands for actions that were never seen at all.
        known = _best(worth, min(_MOST_ACTIONS, _MOST_CELLS // 3 // (self.goal_count + 1)), least=_ONE_USE)
        recoded = np.full(len(codes), UNKNOWN)
        recoded[known] = FIRST_ACTION + np.arange(len(known))
        after = np.full(len(rank), BORDER)
        after[is_action] = recoded[coded]
        names = list(codes)
        return tuple(names[code] for code in known), after

    def _choose_moves(self, before: Ints, after: Ints, rank: Floats) -> Moves:
        size = FIRST_ACTION + len(self.vocabulary)
        keys, which = np.unique(before * size + after, return_inverse=True)
        worth = np.bincount(which, rank).astype(float)
        best = keys[_best(worth, min(_MOST_MOVES, _MOST_CELLS // (self.goal_count + 1)), least=0)]
        return Moves(*np.divmod(best, size), size)


def _latest(runs: Sequence[Episode], room: int) -> list[Episode]:
    kept = []
    for run in reversed(runs):
        if room > 0:
            kept.append(replace(run, actions=run.actions[-room:]))
            room -= len(run.actions)
    return kept[::-1]


def _best(worth: Floats, most: int, least: float) -> Ints:
    """The indices of the greatest values, in their first order."""
    order = np.argsort(-worth, kind="stable")[:most]
    return np.sort(order[worth[order] > least])
