"""A neural network and a forest of decision trees, as the arrays that scikit-learn fitted."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from trainer.runtime.archive import require, require_indices, require_numbers
from trainer.runtime.arrays import Floats

LEAF = -1
_ROWS_AT_ONCE = 2048


def _in_pieces(compute: Callable[[Floats], Floats], inputs: Floats) -> Floats:
    """So that what is computed on the way stays small, however many frames there are."""
    starts = range(0, len(inputs), _ROWS_AT_ONCE)
    return np.concatenate([compute(inputs[start : start + _ROWS_AT_ONCE]) for start in starts])


@dataclass(frozen=True)
class Network:
    """Rectified layers and a linear output."""

    weights: tuple[Floats, ...]
    biases: tuple[Floats, ...]

    def __call__(self, inputs: Floats) -> Floats:
        return _in_pieces(self._outputs, inputs)

    def _outputs(self, inputs: Floats) -> Floats:
        for weights, biases in zip(self.weights[:-1], self.biases[:-1], strict=True):
            inputs = np.maximum(inputs @ weights + biases, 0)
        return inputs @ self.weights[-1] + self.biases[-1]

    def check(self, inputs: int, outputs: int) -> None:
        require(1 <= len(self.weights) <= 8, "number of layers")
        for weights, biases in zip(self.weights, self.biases, strict=True):
            require_numbers(weights, (inputs, len(biases)), "weights")
            inputs = len(biases)
            require_numbers(biases, (inputs,), "biases")
        require(inputs == outputs, "number of outputs")


@dataclass(frozen=True)
class Forest:
    """Nodes in depth-first order, so a node's left child comes straight after it."""

    roots: NDArray[np.int32]
    tested: NDArray[np.int32]
    """[node]: the input that it tests, or LEAF."""
    thresholds: NDArray[np.float32]
    targets: NDArray[np.int32]
    """[node]: its right child, or a leaf's row of `shares`."""
    shares: NDArray[np.float16]
    """[leaf, behaviour]"""

    def __call__(self, inputs: Floats) -> Floats:
        """P(behaviour | inputs), as [frame, behaviour]: the mean over the trees of their leaves' class shares."""
        return _in_pieces(self._mean_probabilities, inputs)

    def _mean_probabilities(self, inputs: Floats) -> Floats:
        nodes = np.repeat(self.roots, len(inputs))
        row_starts, flat = np.tile(np.arange(len(inputs)) * inputs.shape[1], len(self.roots)), inputs.ravel()
        descending = np.arange(len(nodes))
        while len(descending := descending[self.tested[nodes[descending]] != LEAF]):
            at = nodes[descending]
            goes_left = flat[row_starts[descending] + self.tested[at]] <= self.thresholds[at]
            nodes[descending] = np.where(goes_left, at + 1, self.targets[at])
        probabilities = self.shares[self.targets[nodes]].reshape(len(self.roots), len(inputs), -1)
        return probabilities.mean(axis=0, dtype=np.float64)  # type: ignore[no-any-return]

    def check(self, inputs: int, outputs: int) -> None:
        nodes, is_leaf = len(self.tested), self.tested == LEAF
        require(self.roots.ndim == 1 and 0 < len(self.roots) <= 2000, "number of trees")
        require(self.tested.shape == self.targets.shape == self.thresholds.shape == (nodes,), "nodes")
        require_indices(self.roots, nodes, "roots")
        require_indices(self.tested[~is_leaf], inputs, "tested inputs")
        require_indices(self.targets[is_leaf], len(self.shares), "leaves")
        require_indices(self.targets[~is_leaf], nodes, "children")
        require((self.targets > np.arange(nodes))[~is_leaf].all(), "order of nodes")
        require(self.shares.shape[1:] == (outputs,) and ((self.shares >= 0) & (self.shares <= 1)).all(), "shares")
