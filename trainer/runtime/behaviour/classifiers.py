"""The discriminative trackers: the default ensemble over a frame and its past, and the paper's perceptron."""

from dataclasses import dataclass

import numpy as np

from trainer.runtime.arrays import Floats, Ints, softmax
from trainer.runtime.behaviour.frames import by_step, session_means, starts_of
from trainer.runtime.behaviour.lattice import Lattice, uniform_switches
from trainer.runtime.behaviour.learners import Forest, Network
from trainer.runtime.behaviour.markov import check_exit_probability

_LEAST_OUTPUT = 0.01  # Outputs fitted by squared error can fall below zero.
_DECAY = np.array([[0.5], [0.82], [1.0]])
"""The decay of a frame's weight with each later frame, in the means over about three frames, ten, and the session."""
_LEAST_PROBABILITY = 1e-6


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
