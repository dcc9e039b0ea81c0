"""The discriminative trackers, `auto`'s ensemble and the paper's perceptron, on arrays that scikit-learn fitted."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from trainer.runtime.archive import require, require_indices, require_numbers
from trainer.runtime.arrays import Floats, Ints, softmax
from trainer.runtime.behaviour.frames import by_step, session_means, starts_of
from trainer.runtime.behaviour.lattice import Lattice, uniform_switches
from trainer.runtime.behaviour.markov import check_exit_probability

LEAF = -1
_ROWS_AT_ONCE = 2048
_LEAST_OUTPUT = 0.01  # Outputs fitted by squared error can fall below zero.
_DECAY = np.array([[0.5], [0.82], [1.0]])
"""The decay of a frame's weight with each later frame, in the means over about three frames, ten, and the session."""
_LEAST_PROBABILITY = 1e-6


def _in_pieces(compute: Callable[[Floats], Floats], inputs: Floats) -> Floats:
    """So that what is computed on the way stays small, however many frames there are."""
    return np.concatenate([compute(inputs[at : at + _ROWS_AT_ONCE]) for at in range(0, len(inputs), _ROWS_AT_ONCE)])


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


def with_history(scaled: Floats, lengths: Ints) -> Floats:
    """Each frame, the one before, the size of the change, three running means and whether it opens its session."""
    starts = starts_of(lengths)
    previous = np.roll(scaled, 1, axis=0)
    previous[starts] = scaled[starts]
    means = np.repeat(scaled[:, None], len(_DECAY), axis=1)
    total_weight = np.ones_like(_DECAY)
    for position, _, rows in by_step(lengths):
        total_weight = total_weight * _DECAY * (position > 0) + 1
        if position:
            means[rows] = means[rows - 1] + (means[rows] - means[rows - 1]) / total_weight
    is_first = np.zeros((len(scaled), 1))
    is_first[starts] = 1
    return np.hstack([scaled, previous, np.abs(scaled - previous), means.reshape(len(scaled), -1), is_first])


def with_previous(history: Floats, previous: Ints, behaviours: int) -> Floats:
    """`history` and the behaviour at the frame before, where -1 means that it is unknown."""
    return np.hstack([history, previous[:, None] == np.arange(behaviours)])


@dataclass(frozen=True)
class Ensemble:
    """P(behaviour | frames so far) is the mean of the forest's, the network's and the switching chain's."""

    forest: Forest
    network: Network
    switching: Network
    """P(behaviour | the behaviour before, history): the transitions of a Markov chain, driven by the frames."""

    def classify(self, scaled: Floats, lengths: Ints) -> Floats:
        """The frames' geometric mean, because their product would count the shared history many times over."""
        return softmax(session_means(np.log(self._classify_frames(with_history(scaled, lengths))), lengths))

    def filtered(self, scaled: Floats, lengths: Ints) -> Floats:
        history = with_history(scaled, lengths)
        frame_probabilities = self._classify_frames(history)
        return (
            2 * frame_probabilities + self._lattice(history, lengths, np.zeros_like(frame_probabilities)).filtered()
        ) / 3

    def best_path(self, scaled: Floats, lengths: Ints) -> Ints:
        history = with_history(scaled, lengths)
        return self._lattice(history, lengths, np.log(self._classify_frames(history))).best_path()

    def _classify_frames(self, history: Floats) -> Floats:
        probabilities = self.forest(history) + softmax(self.network(history)) + _LEAST_PROBABILITY
        return probabilities / probabilities.sum(axis=1, keepdims=True)  # type: ignore[no-any-return]

    def _lattice(self, history: Floats, lengths: Ints, log_emission: Floats) -> Lattice:
        behaviours = log_emission.shape[1]

        def after(previous: int, frames: Floats) -> Floats:
            inputs = with_previous(frames, np.full(len(frames), previous), behaviours)
            return softmax(self.switching(inputs)) + _LEAST_PROBABILITY

        switches = np.stack([after(previous, history) for previous in range(behaviours)], axis=1)
        return Lattice.stateless(lengths, after(-1, history[starts_of(lengths)]), switches, log_emission)

    def check(self, features: int, behaviours: int) -> None:
        inputs = (3 + len(_DECAY)) * features + 1
        self.forest.check(inputs, behaviours)
        self.network.check(inputs, behaviours)
        self.switching.check(inputs + behaviours, behaviours)


@dataclass(frozen=True)
class Perceptron:
    """Judges each frame alone; its outputs stand for the emission probabilities."""

    network: Network
    exit_probability: Floats

    def classify(self, scaled: Floats, lengths: Ints) -> Floats:
        """The paper's equation 1."""
        return softmax(np.add.reduceat(self._log_emission(scaled), starts_of(lengths)))

    def filtered(self, scaled: Floats, lengths: Ints) -> Floats:
        return self._lattice(scaled, lengths).filtered()

    def best_path(self, scaled: Floats, lengths: Ints) -> Ints:
        return self._lattice(scaled, lengths).best_path()

    def _log_emission(self, scaled: Floats) -> Floats:
        return np.log(self.network(scaled).clip(_LEAST_OUTPUT, 1))  # type: ignore[no-any-return]

    def _lattice(self, scaled: Floats, lengths: Ints) -> Lattice:
        return Lattice.stateless(lengths, *uniform_switches(self.exit_probability, lengths), self._log_emission(scaled))

    def check(self, features: int, behaviours: int) -> None:
        self.network.check(features, behaviours)
        check_exit_probability(self.exit_probability, behaviours)
