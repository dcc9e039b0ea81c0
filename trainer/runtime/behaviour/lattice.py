"""Behaviour models joined into one chain (Bidel et al., section 4.3), and the two ways to decode it."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from trainer.runtime.arrays import Floats, Ints
from trainer.runtime.behaviour.frames import by_step


@dataclass(frozen=True)
class Lattice:
    """A hidden state is a behaviour and a state inside it. Every probability here must be above zero."""

    lengths: Ints
    """[session]"""
    start: Floats
    """[session, behaviour]: P(first behaviour)."""
    switches: Floats
    """[frame, before, after]: P(behaviour `after` at that frame | behaviour `before`)."""
    initial: Floats
    """[behaviour, state]: P(state | the behaviour begins)."""
    transition: Floats
    """[behaviour, state, next state]: P(next state | state, the behaviour goes on)."""
    log_emission: Callable[[Ints], Floats]
    """Frame numbers -> log P(frame | behaviour, state), as [frame, behaviour, state]."""

    @classmethod
    def stateless(cls, lengths: Ints, start: Floats, switches: Floats, log_emission: Floats) -> "Lattice":
        """Behaviours with no states inside; `log_emission` is [frame, behaviour]."""
        one_state = np.ones((log_emission.shape[1], 1))
        return cls(lengths, start, switches, one_state, one_state[..., None], lambda rows: log_emission[rows, :, None])

    def filtered(self) -> Floats:
        """P(behaviour | this frame and the session's earlier ones), as [frame, behaviour]."""
        found = np.empty(self.switches.shape[:2])
        belief = np.empty((0, *self.initial.shape))
        for position, sessions, rows in by_step(self.lengths):
            if position == 0:
                belief = self.start[sessions, :, None] * self.initial
            else:
                belief = self._predict(belief[: len(rows)], self.switches[rows])
            log_emission = self.log_emission(rows)
            belief *= np.exp(log_emission - log_emission.max(axis=(1, 2), keepdims=True))
            belief /= belief.sum(axis=(1, 2), keepdims=True)
            found[rows] = belief.sum(axis=2)
        return found

    def _predict(self, belief: Floats, switches: Floats) -> Floats:
        staying = (belief.swapaxes(0, 1) @ self.transition).swapaxes(0, 1) * switches.diagonal(0, 1, 2)[..., None]
        arriving = belief.sum(axis=2)[:, None] @ (switches * (1 - np.eye(len(self.initial))))
        return staying + arriving.swapaxes(1, 2) * self.initial  # type: ignore[no-any-return]

    def best_path(self) -> Ints:
        """The behaviour at each frame on the likeliest path of states through its whole session (Viterbi)."""
        states = self.initial.shape[1]
        steps = list(by_step(self.lengths))
        scores = np.log(self.start[..., None] * self.initial)
        came_from = np.zeros((len(self.switches), self.initial.size), dtype=np.uint16)
        for position, sessions, rows in steps:
            if position:
                scores[sessions], came_from[rows] = self._extend(scores[sessions], np.log(self.switches[rows]))
            scores[sessions] += self.log_emission(rows)
        state = scores.reshape(len(scores), -1).argmax(axis=1)
        path = np.empty(len(came_from), dtype=np.int64)
        for _, sessions, rows in reversed(steps):
            path[rows] = state[sessions] // states
            state[sessions] = came_from[rows, state[sessions]]
        return path

    def _extend(self, scores: Floats, switches: Floats) -> tuple[Floats, Ints]:
        """The best score of reaching each state, and the state before it, numbered across behaviours."""
        behaviours, states = self.initial.shape
        offsets = np.arange(behaviours) * states
        inside = scores[..., None] + np.log(self.transition)
        staying = inside.max(axis=2) + switches.diagonal(0, 1, 2)[..., None]
        across = np.where(np.eye(behaviours), -np.inf, scores.max(axis=2)[..., None] + switches)
        arriving = across.max(axis=1)[..., None] + np.log(self.initial)
        left_from = np.take_along_axis(scores.argmax(axis=2) + offsets, across.argmax(axis=1), axis=1)
        before = np.where(staying >= arriving, inside.argmax(axis=2) + offsets[:, None], left_from[..., None])
        return np.maximum(staying, arriving), before.reshape(len(scores), -1)


def uniform_switches(exits: Floats, lengths: Ints) -> tuple[Floats, Floats]:
    """A lattice's start and switches when each behaviour ends with probability `exits` and any other follows."""
    count = len(exits)
    switches = np.where(np.eye(count), 1 - exits[:, None], exits[:, None] / (count - 1))
    return np.full((len(lengths), count), 1 / count), np.broadcast_to(switches, (lengths.sum(), count, count))
