"""A goal's attribute-driven tree (Antwarg, Rokach and Shapira, 2012). Its leaves are the user types."""

from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, field, replace
from enum import StrEnum
from functools import cached_property
from typing import NamedTuple

from trainer.runtime.episodes import Profile
from trainer.runtime.trees.attributes import Attribute
from trainer.runtime.trees.nodes import NodeModel


class Stop(StrEnum):
    """Why a node has no children."""

    SINGLE_MODEL = "single-model"  # The method grows no tree.
    NO_ATTRIBUTE = "no-attribute"  # No attribute is left on which these people differ.
    TOO_FEW = "too-few"  # Too few episodes or people.
    NO_DIFFERENCE = "no-difference"  # No attribute explains the episodes better.
    PRUNED = "pruned"  # The best split did not hold up on held-out people.


class UsualPath(NamedTuple):
    actions: tuple[str, ...]
    episodes: int


@dataclass(frozen=True, eq=False)
class Node:
    model: NodeModel
    people: int
    episodes: int
    paths: tuple[UsualPath, ...]
    split: Attribute | None = None
    children: Mapping[str, "Node"] = field(default_factory=dict)
    stop: Stop | None = None

    @property
    def attribute(self) -> str | None:
        return self.split.name if self.split else None

    @cached_property
    def nodes(self) -> tuple["Node", ...]:
        """This node and all below it, in the order of `walk`."""
        return tuple(node for _, node in self.walk())

    def ancestors(self, profile: Profile) -> list["Node"]:
        """The nodes from here down to the profile's own. A missing or unseen value stops at the parent."""
        value = self.split.value(profile) if self.split else None
        child = None if value is None else self.children.get(value)
        return [self, *child.ancestors(profile)] if child else [self]

    def leaf(self, profile: Profile) -> "Node":
        return self.ancestors(profile)[-1]

    def user_type(self, profile: Profile) -> tuple[str, ...]:
        """The value of each branch on the way down to the profile's node."""
        return tuple(str(node.split.value(profile)) for node in self.ancestors(profile)[:-1] if node.split)

    def walk(
        self, conditions: tuple[tuple[str, str], ...] = ()
    ) -> Iterator[tuple[tuple[tuple[str, str], ...], "Node"]]:
        """Every node, parents first, with the (attribute, value) pairs that lead to it."""
        yield conditions, self
        if self.split:
            for value, child in self.children.items():
                yield from child.walk((*conditions, (self.split.name, value)))

    def renamed(self, actions: Callable[[str], str]) -> "Node":
        return replace(
            self,
            paths=tuple(UsualPath(tuple(map(actions, path.actions)), path.episodes) for path in self.paths),
            children={value: child.renamed(actions) for value, child in self.children.items()},
        )
