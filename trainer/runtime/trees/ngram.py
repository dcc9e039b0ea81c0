"""How `auto` predicts the next action: an interpolated n-gram over the nodes of all trees."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

from trainer.runtime.archive import Arrays
from trainer.runtime.arrays import Floats, Ints

ORDER = 4  # The most recent actions that a context holds.
COUNTED_STEPS = 12  # Up to here, the step's number is a context too.
CONTEXTS = ORDER + 2
_MULTIPLIER = 0x2545F4914F6CDD1D
_MASK = 2**62 - 1


def contexts(recent: Sequence[Any], step: Any) -> list[Any]:
    """Hashes of no action, of the latest 1 to ORDER actions, and of the latest action at this step.

    `recent` is latest first, padded with START, and `step` is at most COUNTED_STEPS. Takes numbers or arrays.
    """
    keys = [0 * step + 1]
    for action in recent:
        keys.append((keys[-1] + action + 2) * _MULTIPLIER & _MASK)
    return [*keys, (keys[1] - step) * _MULTIPLIER & _MASK]


@dataclass(frozen=True, eq=False)
class InterpolatedNgram:
    keys: Ints  # ascending contexts
    nodes: NDArray[np.int32]  # a node's place in the walk of all trees; one past the last is all goals together
    actions: NDArray[np.int32]
    weights: NDArray[np.float32]  # P(action | context, node) times the mixture weight of that kind of context

    def arrays(self) -> Arrays:
        """Under their names in a model file."""
        return {"keys": self.keys, "voters": self.nodes, "actions": self.actions, "weights": self.weights}

    def likeliest(self, keys: list[int], node_weights: Floats) -> int | None:
        """The likeliest action after these contexts, in the mixture of the nodes with these weights."""
        places, table = np.array(keys), self._table
        firsts, lasts = self.keys.searchsorted(places).tolist(), self.keys.searchsorted(places, "right").tolist()
        if firsts == lasts:
            return None
        found = np.concatenate([table[:, first:last] for first, last in zip(firsts, lasts, strict=True)], axis=1)
        return int(np.bincount(found[0], node_weights.take(found[1]) * found[2].view(np.float64)).argmax())

    @cached_property
    def _table(self) -> Ints:
        """Actions, nodes and the bits of the weights in one array, so that a context's entries are one slice."""
        return np.stack([self.actions, self.nodes, self.weights.astype(np.float64).view(np.int64)], dtype=np.int64)
