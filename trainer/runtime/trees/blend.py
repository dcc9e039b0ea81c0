"""How `auto` turns its trees into calibrated beliefs.

A goal's score is a weighted sum of five terms: the log-likelihood in the person's leaf, that of the actions in any
order, log P(goal | attributes), and two logistic models, one heavily and one lightly regularised. The weights depend
on the step and are fitted on held-out people.
"""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Self, cast

import numpy as np
from numpy.typing import NDArray

from trainer.runtime.archive import Arrays, require, require_indices, require_numbers
from trainer.runtime.arrays import Floats, Ints
from trainer.runtime.episodes import Profile
from trainer.runtime.trees.chain import START, Chain, ChainSet
from trainer.runtime.trees.features import LASTING, StepFeatures, profile_features
from trainer.runtime.trees.ngram import COUNTED_STEPS, ORDER, InterpolatedNgram, contexts
from trainer.runtime.trees.tree import Node

PRIOR, LOGISTIC, TERMS = 2, 3, 5  # Places among the terms; the two log-likelihoods come first.
KNOTS = (1, 4, 16, 64)  # The steps that have weights of their own.


def knot_shares(steps: Ints) -> Floats:
    """How much each knot counts at each step, shape (steps, knots): linear in the step's logarithm."""
    return np.column_stack([np.interp(np.log(steps), np.log(KNOTS), knot) for knot in np.eye(len(KNOTS))])


@dataclass(frozen=True, eq=False)
class Blend:
    shared: Chain  # The transitions of all goals together.
    features: Ints  # (features,) keys
    coefficients: NDArray[np.float32]  # (features, 2, goals)
    weights: Floats  # (knots, terms)
    ngram: InterpolatedNgram

    @cached_property
    def rows(self) -> dict[int, int]:
        return {key: row for row, key in enumerate(self.features.tolist())}

    @cached_property
    def table(self) -> Floats:
        """The coefficients with one row a feature, and a last row of zeros for every unknown one."""
        table = np.zeros((len(self.features) + 1, math.prod(self.coefficients.shape[1:])))
        table[:-1] = self.coefficients.reshape(table[:-1].shape)
        return table

    @cached_property
    def step_weights(self) -> Floats:
        return knot_shares(np.arange(1, KNOTS[-1] + 1)) @ self.weights

    def to_arrays(self) -> Arrays:
        own: Arrays = {"features": self.features, "coefficients": self.coefficients, "weights": self.weights}
        return own | self.shared.to_arrays() | {f"vote_{name}": array for name, array in self.ngram.arrays().items()}

    @classmethod
    def from_arrays(cls, arrays: Arrays, vocabulary_size: int, goals: int, nodes: int) -> Self:
        features = arrays["features"]
        require(features.ndim == 1, "features")
        require_numbers(arrays["coefficients"], (len(features), TERMS - LOGISTIC, goals), "coefficients")
        require_numbers(arrays["weights"], (len(KNOTS), TERMS), "weights", least=0)
        ngram = InterpolatedNgram(*(arrays[f"vote_{name}"] for name in ("keys", "voters", "actions", "weights")))
        require(all(array.shape == (ngram.keys.size,) for array in ngram.arrays().values()), "ngram")
        require(ngram.keys.dtype == np.int64 and (np.diff(ngram.keys) >= 0).all(), "ngram")
        require_indices(ngram.nodes, nodes + 1, "ngram")
        require_indices(ngram.actions, vocabulary_size, "ngram")
        require_numbers(ngram.weights, ngram.keys.shape, "ngram", least=0)
        return cls(
            Chain.from_arrays(arrays, vocabulary_size), features, arrays["coefficients"], arrays["weights"], ngram
        )


class BlendScorer:
    """Follows one episode of one person. Its scores include the prior."""

    def __init__(
        self,
        blend: Blend,
        trees: Sequence[Node],
        profile: Profile,
        codes: list[int],
        log_prior: Floats,
        vocabulary_size: int,
    ) -> None:
        self._blend = blend
        goals = len(trees)
        ancestor_chains = [tree.ancestors(profile) for tree in trees]
        self._chains = ChainSet(
            blend.shared, [[cast(Chain, node.model) for node in own] for own in ancestor_chains], vocabulary_size
        )
        self._at_start = blend.table[[blend.rows.get(key, -1) for key in profile_features(codes)]].sum(axis=0)
        self._terms = np.zeros((TERMS, goals))
        self._terms[PRIOR] = log_prior
        self._evidence = self._terms[:PRIOR].reshape(-1)
        self._logistic = self._terms[LOGISTIC:].reshape(-1)
        # A node on the person's path is weighted by its goal's belief, other nodes by 0, all goals together by 1.
        self._node_weights = np.append(np.zeros(goals + 1), 1.0)
        weight_of = [
            goal if node in ancestor_chains[goal] else goals for goal, tree in enumerate(trees) for node in tree.nodes
        ]
        self._weight_of = np.array([*weight_of, goals + 1])
        self.reset()

    def reset(self) -> None:
        self._features = StepFeatures()
        self._lasting = self._at_start.copy()
        self._log_likelihoods = np.zeros(len(self._evidence))
        self._recent = [START] * ORDER
        self._step = 0

    def update(self, action: int) -> Floats:
        blend = self._blend
        self._step += 1
        self._log_likelihoods += np.log(np.array(self._chains.probabilities(self._recent[0], action), float))
        self._recent = [action, *self._recent[:-1]]
        # Successive actions are far from independent, so evidence grows more slowly than the log-likelihood does.
        np.multiply(self._log_likelihoods, self._step**-0.5, self._evidence)
        keys, values = self._features.update(action)
        rows = blend.table.take([blend.rows.get(key, -1) for key in keys], axis=0)
        amounts = np.array(values)
        self._lasting += amounts[:LASTING].dot(rows[:LASTING])
        np.add(self._lasting, amounts[LASTING:].dot(rows[LASTING:]), self._logistic)
        scores: Floats = blend.step_weights[min(self._step, KNOTS[-1]) - 1].dot(self._terms)
        return scores

    def next_action(self, beliefs: Floats) -> int | None:
        self._node_weights[: len(beliefs)] = beliefs
        keys = contexts(self._recent, min(self._step, COUNTED_STEPS))
        return self._blend.ngram.likeliest(keys, self._node_weights.take(self._weight_of))
