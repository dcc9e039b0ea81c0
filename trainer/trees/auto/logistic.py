"""The discriminative term: multinomial logistic regression on what an episode has held so far."""

from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy.optimize import minimize
from scipy.sparse import csr_array

from trainer.runtime.arrays import Floats, Ints, ranges, softmax
from trainer.runtime.trees.features import KIND_SHIFT, LASTING, PER_STEP, FeatureKind, StepFeatures, profile_features
from trainer.trees.auto.prefixes import Prefixes

PENALTIES = (48.0, 3.0)  # Held-out people decide how much each of the two counts.
ITERATIONS = 20
MAX_COEFFICIENTS = 200_000
# How far a coefficient may stray from 0, against the others: features that are many and rare get less room.
_ROOM = {
    FeatureKind.MOVE: 0.5,
    FeatureKind.EARLY: 0.5,
    FeatureKind.PREVIOUS: 0.5,
    FeatureKind.ATTRIBUTE: 0.5,
    FeatureKind.LENGTH: 1.5,
    FeatureKind.ALWAYS: 10.0,
}


class DesignMatrix:
    """The features of every prefix, made once and shared by all folds."""

    def __init__(self, prefixes: Prefixes) -> None:
        self._prefixes = prefixes
        steps = [step for actions in prefixes.sequences() for step in map(StepFeatures().update, actions)]
        keys, values = np.array([keys for keys, _ in steps]), np.array([values for _, values in steps])
        profiles = [profile_features(codes) for codes in prefixes.corpus.values[prefixes.episodes].tolist()]
        self.features, columns = np.unique(np.concatenate([keys.ravel(), *profiles]), return_inverse=True)
        step_columns = columns[: keys.size].reshape(-1, PER_STEP)

        def table(values: Floats, columns: Ints, sizes: Any, width: int = len(self.features)) -> Any:
            cells = values.ravel().astype(np.float32), columns.ravel(), np.append(0, np.cumsum(sizes))
            return csr_array(cells, shape=(len(sizes), width))

        ends, lengths = prefixes.ends, prefixes.steps
        so_far = table(np.ones(lengths.sum()), ranges(ends - lengths + 1, lengths), lengths, len(steps))
        lasting = table(values[:, :LASTING], step_columns[:, :LASTING], np.full(len(steps), LASTING))
        passing = table(values[ends, LASTING:], step_columns[ends, LASTING:], np.full(len(ends), PER_STEP - LASTING))
        fixed = table(np.ones(len(columns) - keys.size), columns[keys.size :], list(map(len, profiles)))
        self._matrix = so_far @ lasting + passing + fixed[prefixes.owners]

    def fit(self, episodes: Ints, iterations: int | None) -> tuple[Ints, NDArray[np.float32]]:
        """From the prefixes of these episodes: the features kept, and coefficients (features, penalties, goals)."""
        rows = self._rows(episodes)
        matrix, goal_count = self._matrix[rows], len(self._prefixes.corpus.goal_names)
        support = np.bincount(matrix.indices, minlength=len(self.features))
        kept = np.sort(np.argsort(-support, kind="stable")[: min(MAX_COEFFICIENTS // goal_count, (support > 1).sum())])
        room = np.array([_ROOM.get(kind, 1.0) for kind in FeatureKind])[self.features[kept] >> KIND_SHIFT]
        matrix, coefficients, fits = matrix[:, kept], np.zeros((len(kept), goal_count)), []
        for penalty in PENALTIES:
            coefficients = _descend(matrix, self._prefixes.goals[rows], penalty / room**2, coefficients, iterations)
            fits.append(coefficients)
        return self.features[kept], np.stack(fits, axis=1).astype(np.float32)

    def scores(self, episodes: Ints, features: Ints, coefficients: NDArray[np.float32]) -> Floats:
        """Shape (rows of these episodes, penalties, goals)."""
        matrix = self._matrix[self._rows(episodes)][:, np.searchsorted(self.features, features)]
        return np.stack([matrix @ own for own in coefficients.transpose(1, 0, 2)], axis=1)

    def _rows(self, episodes: Ints) -> Ints:
        return np.flatnonzero(np.isin(self._prefixes.episodes, episodes)[self._prefixes.owners])


def _descend(matrix: Any, goals: Ints, penalties: Floats, start: Floats, iterations: int | None) -> Floats:
    # Dividing by each feature's curvature lets common and rare features converge together, in a few steps.
    curvature = np.bincount(matrix.indices, matrix.data**2, len(penalties)) / start.shape[1] + penalties
    scale, truth = curvature[:, None] ** -0.5, (np.arange(len(goals)), goals)

    def loss_and_gradient(scaled: Floats) -> tuple[float, Floats]:
        coefficients = scaled.reshape(start.shape) * scale
        errors = softmax(matrix @ coefficients.astype(np.float32))
        pull = penalties[:, None] * coefficients
        loss = np.vdot(pull, coefficients) / 2 - np.log(errors[truth] + 1e-30).sum(dtype=float)
        errors[truth] -= 1
        return float(loss), ((matrix.T @ errors + pull) * scale).ravel()

    options = {"maxiter": iterations or ITERATIONS, "maxcor": 5}
    found = minimize(loss_and_gradient, (start / scale).ravel(), jac=True, method="L-BFGS-B", options=options)
    fitted: Floats = found.x.reshape(start.shape) * scale
    return fitted
