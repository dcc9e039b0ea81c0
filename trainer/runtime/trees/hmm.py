"""The paper's node model: a discrete hidden Markov model over the actions that its node has seen."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import ClassVar, Self

import numpy as np

from trainer.runtime.archive import Arrays, require, require_indices, require_numbers
from trainer.runtime.arrays import Floats, Ints

MAX_STATES = 128
_LEAST_PROBABILITY = 1e-30


@dataclass(frozen=True, eq=False)
class Hmm:
    kind: ClassVar[str] = "hmm"

    actions: Ints  # (symbols - 1,) ascending indices into the vocabulary
    start: Floats  # (states,)
    transition: Floats  # (states, states)
    emission: Floats  # (states, symbols); all other actions share the last column equally

    def symbols(self, actions: Ints) -> Ints:
        """The emission column of each action."""
        places = np.searchsorted(self.actions, actions)
        return np.where(self.actions.take(places, mode="clip") == actions, places, len(self.actions))

    def action_emission(self, vocabulary_size: int) -> Floats:
        """As `emission`, but the last column is the probability of one other action."""
        emission = self.emission.copy()
        emission[:, -1] /= vocabulary_size + 1 - len(self.actions)
        return emission

    def to_arrays(self) -> Arrays:
        return {"actions": self.actions, "start": self.start, "transition": self.transition, "emission": self.emission}

    @classmethod
    def from_arrays(cls, arrays: Arrays, vocabulary_size: int) -> Self:
        hmm = cls(**arrays)
        (states,), (known,) = hmm.start.shape, hmm.actions.shape
        require_indices(hmm.actions, vocabulary_size, "actions")
        require(0 < states <= MAX_STATES and known and (np.diff(hmm.actions) > 0).all(), "states or actions")
        for table, columns in (hmm.start[None], states), (hmm.transition, states), (hmm.emission, known + 1):
            require_numbers(table, (len(table), columns), "probabilities", least=_LEAST_PROBABILITY)
            require(abs(table.sum(axis=1) - 1).max() < 1e-6, "probabilities")
        require(len(hmm.transition) == len(hmm.emission) == states, "states")
        return hmm

    @classmethod
    def scorer(cls, models: Sequence["Hmm"], vocabulary_size: int) -> "HmmScorer":
        return HmmScorer(models, vocabulary_size)


class HmmScorer:
    """The forward algorithm in every goal's HMM at once, padded to the largest number of states."""

    def __init__(self, models: Sequence[Hmm], vocabulary_size: int) -> None:
        states = max(len(model.start) for model in models)
        firsts = np.cumsum([0, *(len(model.actions) + 1 for model in models)])
        self._models = models
        self._start = np.zeros((len(models), 1, states))
        self._transition = np.zeros((len(models), states, states))
        self._emission = np.zeros((firsts[-1], 1, states))
        self._rows = np.empty((vocabulary_size + 1, len(models)), dtype=np.int32)
        for goal, model in enumerate(models):
            own = len(model.start)
            self._start[goal, 0, :own] = model.start
            self._transition[goal, :own, :own] = model.transition
            self._emission[firsts[goal] : firsts[goal + 1], 0, :own] = model.action_emission(vocabulary_size).T
            self._rows[:, goal] = firsts[goal] + model.symbols(np.arange(vocabulary_size + 1))
        self.reset()

    def reset(self) -> None:
        self._predicted = self._start  # P(next state | actions so far)
        self._log_likelihoods: Floats = np.zeros(len(self._models))

    def update(self, action: int) -> Floats:
        filtered = self._predicted * self._emission.take(self._rows[action], axis=0)
        evidence = filtered.sum(axis=2, keepdims=True)
        self._predicted = (filtered / evidence) @ self._transition
        self._log_likelihoods += np.log(evidence[:, 0, 0])
        return self._log_likelihoods.copy()

    def next_action(self, beliefs: Floats) -> int:
        """As published: from the likeliest goal alone."""
        goal = int(beliefs.argmax())
        model = self._models[goal]
        return int(model.actions[(self._predicted[goal, 0, : len(model.start)] @ model.emission[:, :-1]).argmax()])
