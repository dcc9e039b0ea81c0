"""Finds the attribute that most changes how people get about an application, whatever their goal.

Without it, a habit of one kind of user (always going back by the same button) looks like the mark of a task. A goal's
tree cannot find it from three examples, but the unlabelled history can.
"""

from collections.abc import Sequence

import numpy as np

from trainer.runtime.arrays import Floats, Ints
from trainer.runtime.episodes import Profile
from trainer.runtime.stream.chains import Moves
from trainer.runtime.trees.attributes import Attribute

_LEAST_PEOPLE = 10
_MOST_VALUES = 12
_PRIOR = 20.0
_LEAST_GAIN = 0.02  # Nats an action.


def choose_attribute(
    attributes: Sequence[Attribute], profiles: Sequence[Profile], person: Ints, item: Ints, rows: Ints, moves: Moves
) -> Attribute | None:
    """The attribute by which other people best predict each person's moves, if any helps.

    `profiles` and `person` have an entry for each item, and `item` and `rows` one for each move made.
    """
    candidates = [attribute for attribute in attributes if len(attribute.values) <= _MOST_VALUES]
    people, first_items = np.unique(person, return_index=True)
    if len(people) < _LEAST_PEOPLE or not candidates:
        return None
    has_row = rows < len(moves)
    keys, count = np.unique(person[item[has_row]] * len(moves) + rows[has_row], return_counts=True)
    who, row = np.divmod(keys, len(moves))
    before = moves.before[row]
    own_uses = _totals(who * moves.size + before, count)
    anyone = (_totals(row, count) - count + 1 / moves.size) / (_totals(before, count) - own_uses + 1)

    def gain(attribute: Attribute) -> float:
        value = np.array([attribute.code(profiles[first]) for first in first_items])[who] + 1
        made = _totals(value * len(moves) + row, count) - count
        uses = _totals(value * moves.size + before, count) - own_uses
        return float(count @ np.log((made / anyone + _PRIOR) / (uses + _PRIOR)) / count.sum())

    gains = [gain(attribute) for attribute in candidates]
    return candidates[int(np.argmax(gains))] if max(gains) > _LEAST_GAIN else None


def _totals(group: Ints, count: Ints) -> Floats:
    """For each entry, the sum over its group."""
    which = np.unique(group, return_inverse=True)[1]
    return np.bincount(which, count)[which].astype(float)
