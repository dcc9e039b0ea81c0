"""Fitting the blend's weights to held-out prefixes, so that a confidence means what it says."""

import numpy as np

from trainer.runtime.arrays import Floats, Ints, softmax
from trainer.runtime.trees.blend import KNOTS, PRIOR, TERMS, knot_shares

_PULL = 0.5  # Toward Bayes' rule alone; keeps the weights finite when every held-out prefix is right.
_SMOOTHNESS = 5.0  # Between neighbouring knots; carries the weights on to steps that no episode reached.
_LEAST = 0.01  # Evidence that did not help on held-out data still ranks the goals.
_DOUBTED_PEOPLE = 3


def blend_scores(terms: Floats, steps: Ints, weights: Floats) -> Floats:
    """From terms of shape (rows, terms, goals) to scores of shape (rows, goals)."""
    return ((knot_shares(steps) @ weights)[:, None] @ terms)[:, 0]


def fit_weights(terms: Floats, steps: Ints, goals: Ints) -> Floats:
    """The weights, none negative, that give the true goals the highest probability; by projected Newton steps."""
    usual = np.tile((np.arange(TERMS) <= PRIOR).astype(float), len(KNOTS))
    differences = np.kron(np.diff(np.eye(len(KNOTS)), axis=0), np.eye(TERMS))
    penalty = _PULL * np.eye(len(usual)) + _SMOOTHNESS * differences.T @ differences
    margins = terms - terms[np.arange(len(goals)), :, goals][:, :, None]
    shares = knot_shares(steps)

    def loss(weights: Floats) -> tuple[float, Floats]:
        beliefs = softmax(((shares @ weights.reshape(-1, TERMS))[:, None] @ margins)[:, 0])
        surprise = -np.log(beliefs[np.arange(len(goals)), goals] + 1e-300).sum()
        return surprise + (weights - usual) @ penalty @ (weights - usual) / 2, beliefs

    weights: Floats = usual / 4
    best, beliefs = loss(weights)
    for _ in range(30):
        weighted = margins * beliefs[:, None]
        means = weighted.sum(axis=2)
        covariances = weighted @ margins.transpose(0, 2, 1) - means[:, :, None] * means[:, None]
        gradient = (shares.T @ means).ravel() + penalty @ (weights - usual)
        hessian = (
            np.einsum("rk,rl,rab->kalb", shares, shares, covariances, optimize=True).reshape(penalty.shape) + penalty
        )
        is_free = (weights > 0) | (gradient < 0)
        step = np.zeros(len(weights))
        step[is_free] = np.linalg.solve(hessian[is_free][:, is_free], gradient[is_free])
        for length in 0.5 ** np.arange(12):
            tried = np.maximum(weights - length * step, 0)
            value, tried_beliefs = loss(tried)
            if value < best - 1e-3:
                best, beliefs, weights = value, tried_beliefs, tried
                break
        else:
            break
    by_knot: Floats = np.maximum(weights, _LEAST * usual).reshape(len(KNOTS), TERMS)
    return by_knot


def caution(people: int) -> float:
    """What the weights are multiplied by: a calibration on a handful of people is itself unsure."""
    return people / (people + _DOUBTED_PEOPLE)
