"""A model's trees as `foretask show` prints them."""

import re
from collections.abc import Iterator
from typing import Any

from trainer.runtime.model import Model
from trainer.runtime.trees.describe import brief_steps, counted, listed, size, tree_summary, why_not_split
from trainer.runtime.trees.tree import Node

# A name from a file must not be able to move the cursor or start a line of its own.
_CONTROL_CHARACTERS = re.compile(r"[\x00-\x1f\x7f-\x9f]")


def outline(model: Model) -> str:
    names = [attribute.name for attribute in model.attributes]
    lines = [
        f"Method {model.method}: {counted(len(model.goals), 'goal')}, {counted(len(model.vocabulary), 'action')}.",
        f"Attributes: {listed(names) or 'none on which people differ'}.",
    ]
    for goal, root in model.goals.items():
        lines += ["", f"{goal} ({size(root.people, root.episodes)}; {tree_summary(root)})", *_below(root, "")]
    return "\n".join(_CONTROL_CHARACTERS.sub(" ", line) for line in lines)


def outline_document(model: Model) -> dict[str, Any]:
    """The same as JSON values."""
    return {
        "method": model.method,
        "attributes": {attribute.name: list(attribute.values) for attribute in model.attributes},
        "goals": {goal: _node_document(root) for goal, root in model.goals.items()},
    }


def _below(node: Node, indent: str) -> Iterator[str]:
    if not node.children:
        for path in node.paths:
            yield f"{indent}  {path.episodes} of {node.episodes}: {' → '.join(brief_steps(path.actions))}"
        yield f"{indent}  Not split. {why_not_split(node)}"
    for number, (value, child) in enumerate(node.children.items(), 1):
        fork, trunk = ("└─", "   ") if number == len(node.children) else ("├─", "│  ")
        yield f"{indent}{fork} {node.attribute} is {value} ({size(child.people, child.episodes)})"
        yield from _below(child, indent + trunk)


def _node_document(node: Node) -> dict[str, Any]:
    return {
        "attribute": node.attribute,
        "children": {value: _node_document(child) for value, child in node.children.items()},
        "people": node.people,
        "episodes": node.episodes,
        "paths": [{"actions": list(path.actions), "episodes": path.episodes} for path in node.paths],
        "stop": node.stop,
    }
