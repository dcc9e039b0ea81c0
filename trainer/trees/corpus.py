"""Labelled episodes as arrays."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import chain, pairwise

import numpy as np

from trainer.runtime.arrays import Ints, ranges
from trainer.runtime.episodes import Episode
from trainer.runtime.trees.attributes import Attribute
from trainer.runtime.trees.chain import START
from trainer.splits import units
from trainer.trees.binning import code_profiles


@dataclass(frozen=True, eq=False)
class Corpus:
    vocabulary: tuple[str, ...]
    goal_names: tuple[str, ...]
    attributes: tuple[Attribute, ...]
    actions: Ints  # (positions,) all episodes end to end, as indices into the vocabulary
    lengths: Ints  # (episodes,)
    goals: Ints  # (episodes,)
    users: Ints  # (episodes,)
    values: Ints  # (episodes, attributes), -1 where missing

    @classmethod
    def of(cls, episodes: Sequence[Episode]) -> "Corpus":
        """Every episode must have a goal and an action."""
        actions = list(chain.from_iterable(episode.actions for episode in episodes))
        vocabulary, action_codes = _number(actions)
        goal_names, goals = _number([episode.goal or "" for episode in episodes])
        _, users = _number([episode.user for episode in episodes])
        attributes, values = code_profiles([episode.profile for episode in episodes])
        lengths = np.array([len(episode.actions) for episode in episodes])
        return cls(vocabulary, goal_names, attributes, action_codes, lengths, goals, users, values)

    @cached_property
    def starts(self) -> Ints:
        return np.cumsum(self.lengths) - self.lengths

    @cached_property
    def before(self) -> Ints:
        """The action before each position, or START."""
        before = np.roll(self.actions, 1)
        before[self.starts] = START
        return before

    @cached_property
    def units(self) -> Ints:
        """What each episode is held out with: its person, or only itself when there is one person."""
        return units(self.users)

    @cached_property
    def first_copies(self) -> Ints:
        """For each episode, the first one with exactly the same actions."""
        first: dict[bytes, int] = {}
        packed, borders = self.actions.tobytes(), [0, *(self.lengths.cumsum() * self.actions.itemsize).tolist()]
        return np.array([first.setdefault(packed[a:b], episode) for episode, (a, b) in enumerate(pairwise(borders))])

    def without_attributes(self) -> "Corpus":
        return replace(self, attributes=(), values=self.values[:, :0])

    def sequence(self, episode: int) -> Ints:
        start = self.starts[episode]
        return self.actions[start : start + self.lengths[episode]]

    def positions(self, episodes: Ints) -> Ints:
        """Where these episodes' actions are, in order."""
        return ranges(self.starts[episodes], self.lengths[episodes])


def _number(names: Sequence[str]) -> tuple[tuple[str, ...], Ints]:
    distinct = tuple(sorted(set(names)))
    numbers = {name: number for number, name in enumerate(distinct)}
    return distinct, np.fromiter(map(numbers.__getitem__, names), np.int64, len(names))
