"""A goal's tree in plain words, and its layout, for the terminal, the report and the window alike."""

from collections.abc import Sequence
from itertools import groupby
from typing import NamedTuple

from trainer.runtime.trees.tree import Node, Stop, UsualPath

EVERYONE = "Everyone"
SHOWN_STEPS = 12
_STOP_REASONS = {
    Stop.SINGLE_MODEL: "This method fits one model for everyone.",
    Stop.NO_ATTRIBUTE: "There is no attribute on which these people differ.",
    Stop.TOO_FEW: "There are too few people to compare.",
    Stop.NO_DIFFERENCE: "No attribute makes this goal's model clearly better.",
    Stop.PRUNED: "The best split did not hold up on held-out people.",
}


class UserType(NamedTuple):
    """A leaf of a goal's tree."""

    who: str
    people: int
    episodes: int
    paths: tuple[UsualPath, ...]
    why_not_split: str


class Box(NamedTuple):
    """A node's place in a tree that grows from left to right. Each leaf has a row; a parent is centred on its own."""

    node: Node
    label: str
    depth: int
    row: float
    parent: int | None  # an index into the same list


def user_types(root: Node) -> list[UserType]:
    return [
        UserType(who(conditions), node.people, node.episodes, node.paths, why_not_split(node))
        for conditions, node in root.walk()
        if not node.children
    ]


def who(conditions: Sequence[tuple[str, str]]) -> str:
    """Such as "People whose device is phone and age is over 60"."""
    if not conditions:
        return EVERYONE
    return "People whose " + listed([f"{attribute} is {value}" for attribute, value in conditions])


def why_not_split(node: Node) -> str:
    """A sentence; empty for a node that did split."""
    if node.stop is None:
        return ""
    if node.people == 1 and node.stop in (Stop.NO_ATTRIBUTE, Stop.TOO_FEW):
        return "There is only one person, so nobody to compare with."
    return _STOP_REASONS[node.stop]


def tree_summary(root: Node) -> str:
    """Such as "3 user types, by device and age"."""
    nodes = [node for _, node in root.walk()]
    attributes = list(dict.fromkeys(node.attribute for node in nodes if node.attribute is not None))
    types = counted(sum(not node.children for node in nodes), "user type")
    return f"{types}, by {listed(attributes)}" if attributes else types


def size(people: int, episodes: int) -> str:
    return f"{counted(episodes, 'episode')} by {counted(people, 'person', 'people')}"


def brief_steps(actions: Sequence[str]) -> list[str]:
    """A path short enough to read: a repeated action is counted, and a long path is cut."""
    runs = [(action, len(list(run))) for action, run in groupby(actions)]
    steps = [action if count == 1 else f"{action} ×{count}" for action, count in runs]
    return steps if len(steps) <= SHOWN_STEPS else [*steps[:SHOWN_STEPS], "…"]


def lay_out(root: Node) -> list[Box]:
    """Every node, parents first."""
    boxes: list[Box] = []

    def place(node: Node, label: str, depth: int, parent: int | None, first_row: int) -> int:
        index, row = len(boxes), first_row
        boxes.append(Box(node, label, depth, first_row, parent))
        child_rows = []
        for value, child in node.children.items():
            child_index = len(boxes)
            row = place(child, f"{node.attribute}: {value}", depth + 1, index, row)
            child_rows.append(boxes[child_index].row)
        if child_rows:
            boxes[index] = boxes[index]._replace(row=(child_rows[0] + child_rows[-1]) / 2)
        return max(row, first_row + 1)

    place(root, EVERYONE, 0, None, 0)
    return boxes


def counted(count: int, one: str, several: str = "") -> str:
    return f"{count:,} {one if count == 1 else several or one + 's'}"


def listed(names: Sequence[str]) -> str:
    return f"{', '.join(names[:-1])} and {names[-1]}" if len(names) > 1 else "".join(names)
