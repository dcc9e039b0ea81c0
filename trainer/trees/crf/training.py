"""Maximum a posteriori weights for several CRFs in one run of L-BFGS."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from scipy.optimize import minimize

from trainer.runtime.arrays import Floats
from trainer.runtime.trees.crf import LABEL_WEIGHTS
from trainer.trees.crf.chains import Likelihood, Timetable, likelihood
from trainer.trees.crf.examples import Examples

_TOLERANCE = 1e-4
# A typical p(1 - p), and less for the rare label changes: only the speed of convergence depends on these.
_FEATURE_CURVATURE = 0.05
_LABEL_CURVATURE = (0.05, 0.002, 0.002, 0.1)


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
        self._timetable = timetable = Timetable(np.concatenate([problem.lengths for problem in problems]))
        fired = [problem.fired + start for problem, start in zip(problems, [0, *self._ends[:-1]], strict=True)]
        self._fired = np.hstack(fired).take(timetable.positions, axis=1)
        self._importance = np.concatenate([problem.importance for problem in problems])[timetable.positions]
        self._is_goal = np.concatenate([problem.is_goal for problem in problems])[timetable.order]
        chain_ends = np.repeat(self._ends, [len(problem.lengths) for problem in problems])[timetable.order]
        self._labels = chain_ends + np.arange(-LABEL_WEIGHTS, 0)[:, None]

    def __call__(self, parameters: Floats) -> tuple[float, Floats]:
        terms, by_evidence, by_labels = self._likelihood(parameters)
        loss = parameters @ parameters / (2 * self._variance) - terms @ self._importance
        return float(loss), parameters / self._variance - self._gather(by_evidence, by_labels)

    def curvature(self) -> Floats:
        """A rough diagonal of the Hessian."""
        chain_importance = np.bincount(self._timetable.chains, self._importance)[self._timetable.order]
        data = self._gather(_FEATURE_CURVATURE * self._importance, np.outer(_LABEL_CURVATURE, chain_importance))
        return 1 / self._variance + data

    def solutions(self, parameters: Floats) -> list[Solution]:
        terms = np.empty_like(self._importance)
        terms[self._timetable.positions] = self._likelihood(parameters).terms
        borders = np.cumsum([len(problem.importance) for problem in self._problems])[:-1]
        return [
            Solution(own[:-LABEL_WEIGHTS], own[-LABEL_WEIGHTS:], own_terms)
            for own, own_terms in zip(np.split(parameters, self._ends[:-1]), np.split(terms, borders), strict=True)
        ]

    def _likelihood(self, parameters: Floats) -> Likelihood:
        evidence = parameters[self._fired[0]] + parameters[self._fired[1]]
        return likelihood(self._timetable, evidence, parameters[self._labels], self._is_goal, self._importance)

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
