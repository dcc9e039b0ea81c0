"""A confusion matrix as a shaded table, which unlike a picture can be searched, copied and read aloud."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import ArrayLike, NDArray

from trainer.report.page import MISSING, Cell, Table, percent

MOST_COLUMNS = 16
LETTERS_ACROSS = 80
LISTED_CONFUSIONS = 3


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
