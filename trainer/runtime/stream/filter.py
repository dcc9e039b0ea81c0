"""Forward filtering of an unbroken stream, in which tasks begin, end, stray, and are broken off and resumed."""

import numpy as np

from trainer.runtime.arrays import Floats
from trainer.runtime.stream.chains import BORDER
from trainer.runtime.stream.dynamics import INTERRUPTION, Dynamics

# Rows of the state. In the first, the previous action was a real step; in the next two, one and two strays followed it.
_PLAIN, _STRAYED, _WAITING = slice(0, 3), slice(1, 3), slice(3, 8)
_RECALL = 0.998  # How much is still known, an action later, of a task having been done.
_TINY = 1e-200
_sum = np.add.reduce  # ndarray.sum costs three times as much on arrays this small.


class StreamFilter:
    """Holds P(row, active owner | actions so far). The cost of an action does not depend on those before it.

    Each row beyond the plain ones stands for one moment at which a task may have been broken off, with which task
    that was and where it stood. The least likely moment gives way to the newest, which is the one approximation.
    """

    def __init__(self, dynamics: Dynamics) -> None:
        self._dynamics = dynamics
        self._interruption = np.full(len(dynamics.prior), INTERRUPTION)
        self.reset()

    def reset(self) -> None:
        owners = len(self._dynamics.prior)
        rows = _WAITING.stop
        self._mass = np.zeros((rows, owners))
        self._waiting = np.zeros_like(self._mass[_WAITING])
        self._places = np.full(rows, BORDER)  # Each row's latest real step; in a waiting row, the waiting task's.
        self._done = np.zeros(owners)
        self.active: Floats = np.zeros(owners)
        self.active[-1] = self._mass[0, -1] = 1.0

    @property
    def previous(self) -> int:
        return int(self._places.item(0))

    def update(self, action: int) -> Floats:
        """P(owner of this action | actions so far)."""
        dynamics, mass, places = self._dynamics, self._mass, self._places
        previous = places.item(0)
        end = dynamics.end[previous]
        going_on = dynamics.going_on(places, action)
        start = dynamics.start[action]
        if dynamics.repeat_change is not None:
            self._done = np.maximum(_RECALL * self._done, self.active * np.sqrt(end))
            scale = 1 + dynamics.repeat_change * self._done
            start = start * scale / scale.dot(dynamics.prior)

        # Each row's active owner goes on, or something new begins; after a stray, only by dropping the task.
        resumed = mass[_WAITING].dot(dynamics.resuming[previous])
        beginning = mass.dot(end)
        beginning[_STRAYED] = mass[_STRAYED].dot(self._interruption)
        beginning[_WAITING] -= resumed
        new = mass * going_on[0]
        new[_PLAIN] = mass[_PLAIN] * going_on[_PLAIN]
        new += beginning[:, None] * start
        new[0] = _sum(new[_PLAIN]) + resumed.dot(self._waiting * going_on[_WAITING])
        unfinished = dynamics.unfinished[previous]
        under_way = mass[0] * unfinished
        new[1] = under_way * dynamics.stray[action]
        new[2] = mass[1] * dynamics.stray[action]

        # The task under way may have been broken off just now.
        slot = _sum(new[_WAITING], 1).argmin()
        row = _WAITING.start + slot
        new[0] += new[row]
        broken_off = _sum(under_way) + _TINY
        new[row] = INTERRUPTION * broken_off * start
        self._waiting[slot] = under_way / (broken_off * unfinished)
        places[row] = previous
        places[_PLAIN] = action, previous, places[1]

        new /= _sum(new, None)
        self._mass = new
        active: Floats = _sum(new)
        self.active = active
        return active

    def drop(self, owner: int) -> None:
        """Give this owner's share to the background."""
        self._waiting[:, owner] = 0
        for shares in (self._mass, self.active[None]):
            shares[:, -1] += shares[:, owner]
            shares[:, owner] = 0
