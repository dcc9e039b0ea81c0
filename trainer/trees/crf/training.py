"""A node's training examples, and maximum a posteriori weights for several CRFs in one run of L-BFGS."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from scipy.optimize import minimize

from trainer.runtime.arrays import Flags, Floats, Ints, ranges
from trainer.runtime.trees.crf import ANYTHING, LABEL_WEIGHTS, START
from trainer.trees.corpus import Corpus
from trainer.trees.crf.chains import Likelihood, PackedChains, likelihood
from trainer.trees.learner import Group

LONGEST_CHAIN = 32
"""A longer episode is trained on in pieces, so that one outlier cannot multiply the number of time steps."""
_TOLERANCE = 1e-4
# A typical p(1 - p), and less for the rare label changes: only the speed of convergence depends on these.
_FEATURE_CURVATURE = 0.05
_LABEL_CURVATURE = (0.05, 0.002, 0.002, 0.1)


def feature_keys(corpus: Corpus, episodes: Ints) -> Ints:
    """The two features of every action of the episodes, shape (2, actions)."""
    actions, lengths = corpus.actions[corpus.positions(episodes)], corpus.lengths[episodes]
    before = np.roll(actions, 1)
    before[np.cumsum(lengths) - lengths] = START
    return np.stack([key_of(ANYTHING, actions, corpus), key_of(before, actions, corpus)])


def key_of(before: Ints | int, actions: Ints, corpus: Corpus) -> Ints:
    """One number for a feature, that sorts as the pair does."""
    return before * len(corpus.vocabulary) + actions


@dataclass(frozen=True, eq=False)
class Examples:
    """Equal episodes with the same label are merged, and counted in `term_weights`."""

    features: Ints  # (features, 2) as in `Crf`
    fired: Ints  # (2, actions) indices into `features`
    term_weights: Floats  # (actions,)
    lengths: Ints  # (chains,)
    is_goal: Flags  # (chains,)
    merged_lengths: Ints  # (merged episodes,)
    merged_into: Ints  # (episodes of the population,)

    @classmethod
    def of(cls, corpus: Corpus, group: Group) -> "Examples":
        labelled = 2 * corpus.first_copies[group.population] + (corpus.goals[group.population] == group.goal)
        merged, merged_into, copies = np.unique(labelled, return_inverse=True, return_counts=True)
        lengths = corpus.lengths[merged // 2]
        keys, fired = np.unique(feature_keys(corpus, merged // 2), return_inverse=True)

        step = ranges(np.zeros_like(lengths), lengths)
        episode = np.repeat(np.arange(len(lengths)), lengths)
        chain_end = np.minimum(lengths[episode], (step // LONGEST_CHAIN + 1) * LONGEST_CHAIN)
        opens = step % LONGEST_CHAIN == 0
        # The prefix of t actions is an example of weight 1/t, and an action's term counts in each prefix that holds it.
        harmonic = np.cumsum([0, *1 / np.arange(1, lengths.max() + 1)])
        return cls(
            features=np.column_stack(np.divmod(keys, len(corpus.vocabulary))),
            fired=fired.reshape(2, -1),
            term_weights=copies[episode] * (harmonic[chain_end] - harmonic[step]),
            lengths=(chain_end - step)[opens],
            is_goal=merged[episode[opens]] % 2 == 1,
            merged_lengths=lengths,
            merged_into=merged_into,
        )

    def by_episode(self, terms: Floats) -> Floats:
        """Weigh and sum the actions' terms, for each episode of the population."""
        sums = np.add.reduceat(terms * self.term_weights, np.cumsum(self.merged_lengths) - self.merged_lengths)
        return np.asarray(sums / np.bincount(self.merged_into))[self.merged_into]


class Solution(NamedTuple):
    weights: Floats
    label_weights: Floats
    terms: Floats


class Objective:
    """The negative log posterior of independent CRFs. The parameters are each one's weights, then its label weights."""

    def __init__(self, problems: Sequence[Examples], variance: float) -> None:
        self._variance = variance
        self._problems = problems
        self._ends = np.cumsum([len(problem.features) + LABEL_WEIGHTS for problem in problems])
        self.size = int(self._ends[-1])
        self._packed = packed = PackedChains(np.concatenate([problem.lengths for problem in problems]))
        fired = [problem.fired + start for problem, start in zip(problems, [0, *self._ends[:-1]], strict=True)]
        self._fired = np.hstack(fired).take(packed.positions, axis=1)
        self._term_weights = np.concatenate([problem.term_weights for problem in problems])[packed.positions]
        self._is_goal = np.concatenate([problem.is_goal for problem in problems])[packed.order]
        chain_ends = np.repeat(self._ends, [len(problem.lengths) for problem in problems])[packed.order]
        self._labels = chain_ends + np.arange(-LABEL_WEIGHTS, 0)[:, None]

    def __call__(self, parameters: Floats) -> tuple[float, Floats]:
        terms, evidence_gradient, by_labels = self._likelihood(parameters)
        loss = parameters @ parameters / (2 * self._variance) - terms @ self._term_weights
        return float(loss), parameters / self._variance - self._gather(evidence_gradient, by_labels)

    def curvature(self) -> Floats:
        """A rough diagonal of the Hessian."""
        chain_importance = np.bincount(self._packed.chains, self._term_weights)[self._packed.order]
        data = self._gather(_FEATURE_CURVATURE * self._term_weights, np.outer(_LABEL_CURVATURE, chain_importance))
        return 1 / self._variance + data

    def solutions(self, parameters: Floats) -> list[Solution]:
        terms = np.empty_like(self._term_weights)
        terms[self._packed.positions] = self._likelihood(parameters).terms
        borders = np.cumsum([len(problem.term_weights) for problem in self._problems])[:-1]
        return [
            Solution(own[:-LABEL_WEIGHTS], own[-LABEL_WEIGHTS:], own_terms)
            for own, own_terms in zip(np.split(parameters, self._ends[:-1]), np.split(terms, borders), strict=True)
        ]

    def _likelihood(self, parameters: Floats) -> Likelihood:
        evidence = parameters[self._fired[0]] + parameters[self._fired[1]]
        return likelihood(self._packed, evidence, parameters[self._labels], self._is_goal, self._term_weights)

    def _gather(self, by_action: Floats, by_label: Floats) -> Floats:
        sums = np.bincount(self._labels.ravel(), by_label.ravel(), self.size).astype(float, copy=False)
        for fired in self._fired:
            sums += np.bincount(fired, by_action, self.size)
        return sums


def solve(problems: Sequence[Examples], variance: float, iterations: int) -> list[Solution]:
    objective = Objective(problems, variance)
    # Features fire once or thousands of times; on a common scale L-BFGS needs far fewer iterations.
    scale = objective.curvature() ** -0.5

    def scaled(point: Floats) -> tuple[float, Floats]:
        loss, gradient = objective(point * scale)
        return loss, gradient * scale

    options = {"maxiter": iterations, "maxcor": 5, "ftol": _TOLERANCE}
    found = minimize(scaled, np.zeros(objective.size), jac=True, method="L-BFGS-B", options=options)
    return objective.solutions(found.x * scale)
