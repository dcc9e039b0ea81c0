"""A tree while it is being grown and pruned."""

from collections.abc import Iterator
from dataclasses import dataclass, field

import numpy as np

from trainer.runtime.trees.nodes import NodeModel
from trainer.runtime.trees.tree import Node, Stop, UsualPath
from trainer.trees.corpus import Corpus
from trainer.trees.learner import Group
from trainer.trees.paths import usual_paths

MIN_EPISODES = 20  # The paper's least number of sequences in a node that may split.


@dataclass(eq=False)
class Branch:
    group: Group
    model: NodeModel
    attribute: int | None = None
    children: dict[int, "Branch"] = field(default_factory=dict)  # by value code
    stop: Stop | None = None

    def walk(self) -> Iterator["Branch"]:
        """Parents first, in the order of `Node.walk`."""
        yield self
        for child in self.children.values():
            yield from child.walk()

    def collapse(self, reason: Stop) -> None:
        self.attribute, self.children, self.stop = None, {}, reason

    def finished(self, corpus: Corpus) -> Node:
        episodes = self.group.episodes
        split = None if self.attribute is None else corpus.attributes[self.attribute]
        children = (
            {split.values[code]: child.finished(corpus) for code, child in self.children.items()} if split else {}
        )
        people = len(np.unique(corpus.users[episodes]))
        return Node(self.model, people, len(episodes), _usual_paths(corpus, self.group), split, children, self.stop)


def root_groups(corpus: Corpus) -> list[Group]:
    everyone = np.arange(len(corpus.goals))
    return [Group(goal, np.flatnonzero(corpus.goals == goal), everyone) for goal in range(len(corpus.goal_names))]


def reason_to_stop(corpus: Corpus, group: Group) -> Stop | None:
    """The two stopping rules that need no fit."""
    values = corpus.values.take(group.episodes, 0)
    if not ((values >= 0) & (values < values.max(axis=0))).any():
        return Stop.NO_ATTRIBUTE
    return Stop.TOO_FEW if len(group.episodes) < MIN_EPISODES else None


def possible_splits(corpus: Corpus, group: Group) -> dict[int, dict[int, Group]]:
    """The children by value, for each attribute with two values here. One used higher up has only one left."""
    splits = {}
    for attribute, own in enumerate(corpus.values.take(group.episodes, 0).T.copy()):
        codes = sorted(set(own.tolist()) - {-1})
        if len(codes) > 1:
            everyones = corpus.values[:, attribute]
            splits[attribute] = {
                code: Group(group.goal, group.episodes[own == code], group.population, (everyones, code))
                for code in codes
            }
    return splits


def _usual_paths(corpus: Corpus, group: Group) -> tuple[UsualPath, ...]:
    copies = corpus.first_copies[group.episodes].tolist()
    paths = {copy: tuple(map(corpus.vocabulary.__getitem__, corpus.sequence(copy).tolist())) for copy in set(copies)}
    return usual_paths(map(paths.__getitem__, copies))
