"""The paper's measures (section 5), and two for tracking frame by frame."""

from collections.abc import Iterable, Sequence
from typing import NamedTuple

import numpy as np

from trainer.runtime.arrays import Floats, Ints
from trainer.runtime.behaviour.frames import Names
from trainer.runtime.errors import TrainerError

_PAPERS_PAIRS = (("scanning", "exploring"), ("searching", "wandering"))


class EditCounts(NamedTuple):
    """What turns the true sequence of behaviours, `length` long, into the tracked one."""

    length: int
    substitutions: int
    deletions: int
    insertions: int

    @property
    def shares(self) -> tuple[float, float, float, float]:
        """Correct, substituted, deleted and inserted, as in the paper's Table 2."""
        substituted, deleted, inserted = (count / self.length for count in self[1:])
        return 1 - substituted - deleted, substituted, deleted, inserted


def count_edits(true: Names, tracked: Names) -> EditCounts:
    """Unit costs, with runs of one label collapsed. Of equally short edits, the one with the fewest matches counts."""
    true, tracked = _collapsed(true), _collapsed(tracked)
    edit = len(tracked) + 1  # Costs are edits * edit + insertions, so that fewer insertions win a tie.
    inserting = np.arange(len(tracked) + 1) * (edit + 1)
    costs = inserting
    for label in true:
        reached = costs + edit
        reached[1:] = np.minimum(reached[1:], costs[:-1] + edit * (tracked != label))
        costs = np.minimum.accumulate(reached - inserting) + inserting
    edits, insertions = divmod(int(costs[-1]), edit)
    deletions = len(true) - len(tracked) + insertions
    return EditCounts(len(true), edits - insertions - deletions, deletions, insertions)


def _collapsed(labels: Names) -> Names:
    return np.compress(np.append(True, labels[1:] != labels[:-1]), labels)


def count_confusions(behaviours: Sequence[str], true: Names, answered: Names) -> Ints:
    """[true, answered], for sorted `behaviours`."""
    counts = np.zeros((len(behaviours), len(behaviours)), dtype=np.int64)
    np.add.at(counts, (np.searchsorted(behaviours, true), np.searchsorted(behaviours, answered)), 1)
    return counts


def similar_pairs(behaviours: Sequence[str], given: Sequence[Sequence[str]]) -> Sequence[Sequence[str]]:
    """Those given, if each names two of the behaviours; without any, the paper's."""
    known = {name.casefold() for name in behaviours}
    for pair in given:
        if len(pair) != 2 or not known.issuperset(name.casefold() for name in pair):
            raise TrainerError(f"{','.join(pair)!r} is not two of the labels, which are: {', '.join(behaviours)}.")
    return given or _PAPERS_PAIRS


def credit_for(behaviours: Sequence[str], similar: Iterable[Sequence[str]]) -> Floats:
    """What each answer earns: all when right, and half for taking one of a similar pair for the other."""
    credit = np.zeros((len(behaviours), len(behaviours)))
    for pair in similar:
        is_in_pair = np.isin([name.casefold() for name in behaviours], [name.casefold() for name in pair])
        credit[np.outer(is_in_pair, is_in_pair)] = 0.5
    np.fill_diagonal(credit, 1)
    return credit


def accuracy(confusions: Ints, credit: Floats | None = None) -> float:
    return float((np.trace(confusions) if credit is None else (confusions * credit).sum()) / confusions.sum())


def mean_recall(confusions: Ints) -> float:
    totals = confusions.sum(axis=1)
    return float((confusions.diagonal()[totals > 0] / totals[totals > 0]).mean())


def count_changes(labels: Names, starts: Ints) -> int:
    """Changes of label inside sessions."""
    return int(np.delete(labels != np.roll(labels, 1), starts).sum())
