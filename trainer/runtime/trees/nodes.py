"""What a tree needs from the model in its nodes, once trained.

Actions are indices into the model's vocabulary; the index `len(vocabulary)` stands for every unknown action.
"""

from collections.abc import Sequence
from typing import ClassVar, Protocol, Self

from trainer.runtime.archive import Arrays
from trainer.runtime.arrays import Floats


class ForwardScorer(Protocol):
    """One node model per goal, following the same episode."""

    def reset(self) -> None:
        """Begin a new episode."""

    def update(self, action: int) -> Floats:
        """Each goal's log score for the whole episode so far, shape (goals,)."""

    def next_action(self, beliefs: Floats) -> int | None:
        """What most likely follows, given P(goal | episode so far)."""


class NodeModel(Protocol):
    kind: ClassVar[str]

    def to_arrays(self) -> Arrays: ...

    @classmethod
    def from_arrays(cls, arrays: Arrays, vocabulary_size: int) -> Self:
        """Check the arrays with `archive.require`: they come from a file."""


class ScoringModel(NodeModel, Protocol):
    """A node model that predicts with no help from the rest of the model, as the paper's do."""

    @classmethod
    def scorer(cls, models: Sequence[Self], vocabulary_size: int) -> ForwardScorer: ...
