"""A model's trees as text and JSON for `foretask show`, and as HTML for notebooks."""

import re
from collections.abc import Iterator, Sequence
from html import escape
from typing import TYPE_CHECKING, Any

from trainer.runtime.trees.describe import brief_steps, counted, listed, size, tree_summary, user_types, why_not_split
from trainer.runtime.trees.transitions import transition_table, transitions
from trainer.runtime.trees.tree import Node

if TYPE_CHECKING:
    from trainer.runtime.model import Model

# A name from a file must not be able to move the cursor or start a line of its own.
_CONTROL_CHARACTERS = re.compile(r"[\x00-\x1f\x7f-\x9f]")
_OPEN_GOALS = 10


def outline(model: "Model") -> str:
    lines = _heading(model)
    for goal, root in model.goals.items():
        lines += [
            "",
            f"{goal} ({size(root.people, root.episodes)}; {tree_summary(root)})",
            *_below(root, model.vocabulary, ""),
        ]
    return "\n".join(_CONTROL_CHARACTERS.sub(" ", line) for line in lines)


def outline_document(model: "Model") -> dict[str, Any]:
    """The same as JSON values."""
    return {
        "method": model.method,
        "attributes": {attribute.name: list(attribute.values) for attribute in model.attributes},
        "goals": {goal: _node_document(root, model.vocabulary) for goal, root in model.goals.items()},
    }


def outline_html(model: "Model") -> str:
    """A table of user types for each goal. The notebook styles it; the class keeps `$` in names from being TeX."""
    parts = [f"<p>{escape(' '.join(_heading(model)))}</p>"]
    for goal, root in model.goals.items():
        parts += [
            f"<details{' open' * (len(model.goals) <= _OPEN_GOALS)}>"
            f"<summary><b>{escape(goal)}</b>: {escape(tree_summary(root))}</summary><table>",
            _html_row("th", "User type", "Learned from", "Usual path"),
        ]
        for own in user_types(root):
            paths = [f"{' → '.join(brief_steps(path.actions))} ({path.episodes:,})" for path in own.paths[:1]]
            parts.append(_html_row("td", own.who, size(own.people, own.episodes), *paths))
        parts.append("</table></details>")
    return f'<div class="tex2jax_ignore mathjax_ignore">{"".join(parts)}</div>'


def _html_row(tag: str, *cells: str) -> str:
    return "<tr>" + "".join(f'<{tag} style="text-align:left">{escape(cell)}</{tag}>' for cell in cells) + "</tr>"


def _heading(model: "Model") -> list[str]:
    return [
        f"Method {model.method}: {counted(len(model.goals), 'goal')}, {counted(len(model.vocabulary), 'action')}.",
        f"Attributes: {listed([attribute.name for attribute in model.attributes]) or 'none on which people differ'}.",
    ]


def _below(node: Node, vocabulary: Sequence[str], indent: str) -> Iterator[str]:
    if not node.children:
        for path in node.paths:
            yield f"{indent}  {path.episodes} of {node.episodes}: {' → '.join(brief_steps(path.actions))}"
        yield f"{indent}  Not split. {why_not_split(node)}"
    yield from (f"{indent}{'│' if node.children else ' '} {line}" for line in _matrix_lines(node, vocabulary))
    for number, (value, child) in enumerate(node.children.items(), 1):
        fork, trunk = ("└─", "   ") if number == len(node.children) else ("├─", "│  ")
        yield f"{indent}{fork} {node.attribute} is {value} ({size(child.people, child.episodes)})"
        yield from _below(child, vocabulary, indent + trunk)


def _matrix_lines(node: Node, vocabulary: Sequence[str]) -> Iterator[str]:
    """Names come last on a line, so that wide characters cannot shift the columns."""
    if table := transition_table(node, vocabulary):
        names = ["(start)", *(f"{number}. {action}" for number, action in enumerate(table.actions, 1))]
        for cells, name in zip([table.header, *table.cells()], ["P(column | row)", *names], strict=True):
            yield f"{' '.join(cell.rjust(4) for cell in cells).ljust(5 * len(cells))} {name}"


def _node_document(node: Node, vocabulary: Sequence[str]) -> dict[str, Any]:
    rows = transitions(node, vocabulary)
    return {
        "attribute": node.attribute,
        "children": {value: _node_document(child, vocabulary) for value, child in node.children.items()},
        "people": node.people,
        "episodes": node.episodes,
        "paths": [{"actions": list(path.actions), "episodes": path.episodes} for path in node.paths],
        "stop": node.stop,
        "start": rows.pop(None, None),
        "transitions": rows or None,
    }
