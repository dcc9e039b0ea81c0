"""Blocks that describe a model: a goal's tree as a drawing, and its user types and confusions as tables."""

from collections.abc import Sequence

import numpy as np
from markupsafe import Markup
from numpy.typing import ArrayLike, NDArray

from trainer.report.charts import shortened
from trainer.report.page import MISSING, TEMPLATES, Cell, Chart, Details, Steps, Table, percent
from trainer.runtime.model import Model
from trainer.runtime.trees.describe import brief_steps, counted, lay_out, size, tree_summary, user_types
from trainer.runtime.trees.tree import Node

MOST_COLUMNS = 16
LETTERS_ACROSS = 80
LISTED_CONFUSIONS = 3
# In pixels. The browser sets the text, so its width is a generous guess.
_BOX_HEIGHT, _ROW_HEIGHT, _GAP, _PADDING, _LABEL_LETTER, _SIZE_LETTER = 44, 52, 32, 24, 8.0, 6.6
_LABEL_LETTERS = 36


def goal_details(model: Model, goal: str, is_open: bool) -> Details:
    root = model.goals[goal]
    rows: list[list[Cell | list[Steps]]] = [
        [
            Cell(own.who, f"{size(own.people, own.episodes)}, not split. {own.why_not_split}"),
            [Steps(brief_steps(path.actions), f"{path.episodes:,} of {own.episodes:,}") for path in own.paths],
        ]
        for own in user_types(root)
    ]
    table = Table(["User type", "Usual paths"], rows, text_columns=2)
    return Details(f"{goal}: {tree_summary(root)}", [tree_chart(root, goal), table], is_open)


def tree_chart(root: Node, goal: str) -> Chart:
    placed = lay_out(root)
    labels = [shortened(box.label, _LABEL_LETTERS) for box in placed]
    sizes = [counted(box.node.episodes, "episode") for box in placed]
    widths = [0] * (1 + max(box.depth for box in placed))
    for box, label, text in zip(placed, labels, sizes, strict=True):
        needed = _PADDING + round(max(len(label) * _LABEL_LETTER, len(text) * _SIZE_LETTER))
        widths[box.depth] = max(widths[box.depth], needed)

    boxes = []
    for box, label, text in zip(placed, labels, sizes, strict=True):
        x, y = sum(widths[: box.depth]) + _GAP * box.depth, box.row * _ROW_HEIGHT
        link = "" if box.parent is None else _link(x, placed[box.parent].row * _ROW_HEIGHT, y)
        shape = {"x": x, "y": y, "width": widths[box.depth], "link": link, "is_leaf": not box.node.children}
        boxes.append(shape | {"label": label, "title": box.label, "size": text})
    svg = TEMPLATES.get_template("tree.svg").render(
        boxes=boxes,
        width=sum(widths) + _GAP * (len(widths) - 1),
        height=max(box.row for box in placed) * _ROW_HEIGHT + _BOX_HEIGHT,
        box_height=_BOX_HEIGHT,
    )
    return Chart(Markup(svg), f"The tree of {goal}: {tree_summary(root)}.")


def _link(x: int, parent_y: float, y: float) -> str:
    """An elbow across the gap that ends at x."""
    return f"M{x - _GAP} {parent_y + _BOX_HEIGHT / 2:g}h{_GAP / 2:g}V{y + _BOX_HEIGHT / 2:g}H{x}"


def confusion_table(labels: Sequence[str], counts: ArrayLike, noun: str = "label") -> Table:
    """`counts[true, answered]`, as shares of each row. Too many labels for a grid get their commonest confusions."""
    table = np.asarray(counts, dtype=float)
    rows = {index: row / row.sum() for index, row in enumerate(table) if row.any()}
    if len(labels) > MOST_COLUMNS:
        return Table(
            [f"True {noun}", "Most often taken for", "Right"],
            [[labels[index], _mistakes(labels, row, index), percent(row[index])] for index, row in rows.items()],
            text_columns=2,
        )
    names = columns = list(labels)
    if sum(map(len, labels)) > LETTERS_ACROSS:
        columns = [str(number) for number in range(1, len(labels) + 1)]
        names = [f"{number}. {label}" for number, label in zip(columns, labels, strict=True)]
    return Table(
        [f"True {noun}", *columns],
        [
            [names[index], *(_cell(share, answer == index) for answer, share in enumerate(row))]
            for index, row in rows.items()
        ],
        f"Each row shows where the answers for one true {noun} went, and adds up to 100%.",
    )


def _cell(share: float, is_right: bool) -> Cell:
    text = "·" if not share else "<1%" if share < 0.01 else percent(share)
    return Cell(text, strong=is_right, shade=share)


def _mistakes(labels: Sequence[str], shares: NDArray[np.float64], truth: int) -> str:
    wrong = [index for index in np.argsort(-shares, kind="stable") if index != truth and shares[index]]
    return ", ".join(f"{labels[index]} ({percent(shares[index])})" for index in wrong[:LISTED_CONFUSIONS]) or MISSING
