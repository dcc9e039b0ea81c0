"""What the tree search needs from a way of training node models."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple, Protocol

from trainer.runtime.arrays import Floats, Ints
from trainer.runtime.trees.nodes import NodeModel
from trainer.trees.corpus import Corpus


@dataclass(eq=False)
class Group:
    """The training data of one node, as sorted episode indices."""

    goal: int
    episodes: Ints  # of this goal; never empty
    among: Ints  # of every goal
    condition: tuple[Ints, int] | None = None  # an attribute's code for each episode of the corpus, and the one wanted

    @cached_property
    def population(self) -> Ints:
        """Every goal's episodes from the people whose attributes lead here. Most candidate nodes are never asked."""
        if self.condition is None:
            return self.among
        codes, wanted = self.condition
        return self.among.compress(codes[self.among] == wanted)


class Fitted(NamedTuple):
    """A node model, and the terms of the log-likelihood that it was trained on: one for each of `episodes`."""

    model: NodeModel
    episodes: Ints
    log_likelihoods: Floats


class NodeLearner(Protocol):
    """Is given many nodes at once so that it can batch them; `trainer.parallel.in_parallel` shares out the work."""

    @property
    def uses_prior(self) -> bool:
        """False when a node's score is already a probability of its goal."""

    def fit(self, corpus: Corpus, groups: Sequence[Group]) -> list[Fitted]: ...

    def prefix_scores(self, corpus: Corpus, models: Sequence[NodeModel], episodes: Sequence[Ints]) -> list[Floats]:
        """For each model, its `ForwardScorer`'s log score after every action of its episodes, shape (actions,)."""
