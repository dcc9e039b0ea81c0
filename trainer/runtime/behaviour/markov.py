"""The paper's four Markov models: a chain or a Gaussian HMM for each behaviour, over one stream or several."""

import math
from dataclasses import dataclass
from functools import reduce

import numpy as np

from trainer.runtime.archive import require, require_indices, require_numbers
from trainer.runtime.arrays import Floats, Ints, softmax
from trainer.runtime.behaviour.frames import by_step, starts_of
from trainer.runtime.behaviour.lattice import Lattice, uniform_switches

MAX_JOINT_STATES = 256
_LEAST_PROBABILITY = 1e-12


@dataclass(frozen=True)
class Stream:
    """Every behaviour's model of one group of features."""

    columns: Ints
    initial: Floats
    """[behaviour, state]: P(first state | behaviour)."""
    transition: Floats
    """[behaviour, state, next state]: P(next state | state, behaviour)."""
    means: Floats
    """[behaviour, state, feature]"""
    variances: Floats | None
    """Like `means`. None in a Markov chain, where a frame is seen as the state with the nearest mean."""

    def log_emission(self, scaled: Floats) -> Floats:
        """log P(frame | behaviour, state), as [frame, behaviour, state]."""
        values = scaled[:, self.columns]
        variances = np.ones_like(self.means) if self.variances is None else self.variances
        distances = (
            np.tensordot(values**2, 1 / variances, (1, 2))
            - 2 * np.tensordot(values, self.means / variances, (1, 2))
            + (self.means**2 / variances).sum(axis=2)
        )
        if self.variances is None:
            return np.where(distances.argmin(axis=2)[..., None] == np.arange(self.initial.shape[1]), 0.0, -np.inf)
        return -0.5 * (distances + np.log(2 * np.pi * variances).sum(axis=2))  # type: ignore[no-any-return]

    def forward(self, log_emission: Floats, lengths: Ints) -> tuple[Floats, Floats]:
        """P(state | frames so far) [frame, behaviour, state], and log P(session | behaviour) [session, behaviour]."""
        peak = log_emission.max(axis=2)
        filtered = np.exp(log_emission - peak[..., None])
        totals = np.empty_like(peak)
        for position, _, rows in by_step(lengths):
            predicted = (
                (filtered[rows - 1].swapaxes(0, 1) @ self.transition).swapaxes(0, 1) if position else self.initial
            )
            joint = predicted * filtered[rows]
            totals[rows] = joint.sum(axis=2)
            filtered[rows] = joint / totals[rows, :, None]
        return filtered, np.add.reduceat(np.log(totals) + peak, starts_of(lengths))

    def check(self, features: int, behaviours: int) -> None:
        states = self.initial.shape[1]
        require_indices(self.columns, features, "stream columns")
        require(self.columns.ndim == 1 and states > 0, "stream")
        require_numbers(self.initial, (behaviours, states), "initial", least=_LEAST_PROBABILITY)
        require_numbers(self.transition, (behaviours, states, states), "transition", least=_LEAST_PROBABILITY)
        require_numbers(self.means, (behaviours, states, len(self.columns)), "means")
        if self.variances is not None:
            require_numbers(self.variances, self.means.shape, "variances", least=_LEAST_PROBABILITY)


@dataclass(frozen=True)
class MarkovModels:
    streams: tuple[Stream, ...]
    exit_probability: Floats
    """[behaviour]: the probability that it ends after any one frame."""

    def log_likelihoods(self, scaled: Floats, lengths: Ints) -> Floats:
        """log P(session | behaviour): the product over streams of the paper's equation 2."""
        return reduce(np.add, (stream.forward(stream.log_emission(scaled), lengths)[1] for stream in self.streams))

    def classify(self, scaled: Floats, lengths: Ints) -> Floats:
        return softmax(self.log_likelihoods(scaled, lengths))

    def filtered(self, scaled: Floats, lengths: Ints) -> Floats:
        return self._lattice(scaled, lengths).filtered()

    def best_path(self, scaled: Floats, lengths: Ints) -> Ints:
        return self._lattice(scaled, lengths).best_path()

    def _lattice(self, scaled: Floats, lengths: Ints) -> Lattice:
        """Streams move freely inside a behaviour and leave it together: one chain over the product of their states."""
        behaviours = range(len(self.exit_probability))
        log_emission = [stream.log_emission(scaled) for stream in self.streams]
        return Lattice(
            lengths,
            *uniform_switches(self.exit_probability, lengths),
            np.array([reduce(np.kron, [stream.initial[each] for stream in self.streams]) for each in behaviours]),
            np.array([reduce(np.kron, [stream.transition[each] for stream in self.streams]) for each in behaviours]),
            lambda rows: reduce(_outer_sum, [part[rows] for part in log_emission]),
        )

    def check(self, features: int, behaviours: int) -> None:
        check_exit_probability(self.exit_probability, behaviours)
        for stream in self.streams:
            stream.check(features, behaviours)
        joint_states = math.prod(stream.initial.shape[1] for stream in self.streams)
        require(self.streams and joint_states <= MAX_JOINT_STATES, "number of states")


def check_exit_probability(exits: Floats, behaviours: int) -> None:
    require(exits.shape == (behaviours,) and ((exits >= _LEAST_PROBABILITY) & (exits < 1)).all(), "exit probability")


def _outer_sum(one: Floats, other: Floats) -> Floats:
    return (one[..., None] + other[..., None, :]).reshape(*one.shape[:2], -1)
