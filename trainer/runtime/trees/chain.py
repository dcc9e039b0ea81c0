"""The node model of `auto`: an HMM with one state for each action, held as sparse counts.

Its states can be seen, so counting is the whole of Baum-Welch. What makes it trustworthy is the smoothing: a node
is smoothed toward its parent, a root toward its goal's action frequencies and the transitions of all goals.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import ClassVar, NamedTuple, Self, TypeVar

import numpy as np

from trainer.runtime.archive import Arrays, require, require_indices
from trainer.runtime.arrays import Floats, Ints

START = -1  # The action before the first.
Number = TypeVar("Number", float, Floats)

ACTION_STRENGTH = 3.0
SHARED_STRENGTH = 3.0
OWN_ACTION_SHARE = 0.3  # Of a root's fallback; the rest is the transitions of all goals.


def smoothed(count: Number, total: Number, strength: float, fallback: Number) -> Number:
    """The posterior mean under a Dirichlet prior worth `strength` observations of `fallback`."""
    return (count + strength * fallback) / (total + strength)


class Smoothing(NamedTuple):
    strength: float  # The weight of the parent's distribution, in observations.
    share: float = 0.0  # The parent's least weight in the mixture, however many observations there are.

    def __call__(self, count: Floats, total: Floats, parent: Floats) -> Floats:
        return (1 - self.share) * smoothed(count, total, self.strength, parent) + self.share * parent


class Tallies(NamedTuple):
    moves: dict[tuple[int, int], int]
    departures: dict[int, int]
    arrivals: dict[int, int]
    total: int


@dataclass(frozen=True, eq=False)
class Chain:
    kind: ClassVar[str] = "chain"

    moves: Ints  # (moves, 3): the action before, the action after, how often
    smoothing: Smoothing

    @cached_property
    def tallies(self) -> Tallies:
        tallies = Tallies({}, {}, {}, int(self.moves[:, 2].sum()))
        for before, after, count in self.moves.tolist():
            tallies.moves[before, after] = count
            tallies.departures[before] = tallies.departures.get(before, 0) + count
            tallies.arrivals[after] = tallies.arrivals.get(after, 0) + count
        return tallies

    def to_arrays(self) -> Arrays:
        return {"moves": self.moves.astype(np.int32), "smoothing": np.array(self.smoothing)}

    @classmethod
    def from_arrays(cls, arrays: Arrays, vocabulary_size: int) -> Self:
        moves = arrays["moves"]
        require(moves.ndim == 2 and moves.shape[1] == 3 and (moves[:, 2] > 0).all(), "moves")
        require_indices(moves[:, 0] - START, vocabulary_size + 1, "moves")
        require_indices(moves[:, 1], vocabulary_size, "moves")
        smoothing = Smoothing(*map(float, arrays["smoothing"]))
        require(0.01 <= smoothing.strength <= 1e6 and 0 <= smoothing.share <= 1, "smoothing")
        return cls(moves, smoothing)


class ChainSet:
    """For each goal, the chains from its root down to one person's leaf."""

    def __init__(self, shared: Chain, ancestor_chains: Sequence[Sequence[Chain]], vocabulary_size: int) -> None:
        self._shared = shared.tallies
        self._any_action = 1 / (vocabulary_size + 1)
        self._goals = [
            (
                root.tallies.arrivals,
                1 / (root.tallies.total + ACTION_STRENGTH),
                [(chain.tallies.moves, chain.tallies.departures, *chain.smoothing) for chain in (root, *below)],
            )
            for root, *below in ancestor_chains
        ]

    def probabilities(self, before: int, after: int) -> list[float]:
        """P(after | before, goal, leaf) for each goal, and then P(after | goal) for each.

        The loop spells out `Smoothing`, because calls would double its time.
        """
        shared, move = self._shared, (before, after)
        common = smoothed(shared.arrivals.get(after, 0), shared.total, ACTION_STRENGTH, self._any_action)
        common_move = smoothed(shared.moves.get(move, 0), shared.departures.get(before, 0), SHARED_STRENGTH, common)
        imagined, from_all = ACTION_STRENGTH * common, (1 - OWN_ACTION_SHARE) * common_move
        probabilities, frequencies = [], []
        for arrivals, scale, ancestors in self._goals:
            frequency = (arrivals.get(after, 0) + imagined) * scale
            frequencies.append(frequency)
            probability = OWN_ACTION_SHARE * frequency + from_all
            for moves, departures, strength, kept in ancestors:
                if before not in departures:
                    break
                own = (moves.get(move, 0) + strength * probability) / (departures[before] + strength)
                probability = own + kept * (probability - own)
            probabilities.append(probability)
        return probabilities + frequencies
