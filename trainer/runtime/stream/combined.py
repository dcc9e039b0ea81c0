"""Lays the sparse counts of several stream models side by side, over one vocabulary and one background."""

from collections.abc import Sequence

import numpy as np

from trainer.runtime.arrays import Floats, Ints
from trainer.runtime.stream.chains import BORDER, FIRST_ACTION, UNKNOWN, Moves
from trainer.runtime.stream.dynamics import Dynamics
from trainer.runtime.stream.model import MoveCounts, StreamModel

_GUIDE_EXAMPLES = 10.0  # How many people showed a guide's task says nothing about how often it is done here.


class CombinedModels:
    """The background and the user types are the first model's."""

    def __init__(self, models: Sequence[StreamModel]) -> None:
        sources: dict[str, StreamModel] = {}
        for model in models:
            sources |= {goal: model for goal in model.goals if goal not in sources}
        self.goals = tuple(sources)
        self.calibrations = [model.calibration[goal] for goal, model in sources.items()]
        self.vocabulary = tuple(dict.fromkeys(action for model in models for action in model.vocabulary))
        self.codes = {action: code for code, action in enumerate(self.vocabulary, FIRST_ACTION)}

        own, columns = models[0], {goal: column for column, goal in enumerate(self.goals)}
        tables = [self._recoded(model, model.counts) for model in models]
        self._moves = Moves(
            np.concatenate([table.before for table in tables]),
            np.concatenate([table.after for table in tables]),
            FIRST_ACTION + len(self.vocabulary),
        )
        self._counts = np.zeros((len(self._moves), len(self.goals) + 1))
        for model, table in zip(models, tables, strict=True):
            owners = [columns[goal] if sources[goal] is model else -1 for goal in model.goals]
            owner = np.array([*owners, len(self.goals) if model is own else -1])[table.column]
            kept = owner >= 0
            np.add.at(self._counts, (self._moves.rows(table.before, table.after)[kept], owner[kept]), table.times[kept])
        for goal, model in sources.items():
            if model is not own and own.history:
                self._fit_in(columns[goal], model.goals[goal].routes_for(())[0].actions)

        self._history = own.history
        self._type_counts = self._recoded(own, own.type_counts)
        self._repeat = np.array([*(own.repeat if model is own else 1.0 for model in sources.values()), 1.0])
        self._dynamics: dict[int, Dynamics] = {}

    def dynamics(self, user_type: int) -> Dynamics:
        """For people with this value of the first model's attribute; -1 for anyone."""
        if user_type not in self._dynamics:
            own = self._counts_of_type(user_type)
            self._dynamics[user_type] = Dynamics(self._moves, self._counts, own, self._history, self._repeat)
        return self._dynamics[user_type]

    def _counts_of_type(self, user_type: int) -> Floats | None:
        table = self._type_counts
        own = table.column == user_type
        rows = self._moves.rows(table.before[own], table.after[own])
        return np.bincount(rows, table.times[own], len(self._moves) + 1)[:-1].astype(float) if own.any() else None

    def _recoded(self, model: StreamModel, table: MoveCounts) -> MoveCounts:
        codes = np.array([BORDER, UNKNOWN, *(self.codes[action] for action in model.vocabulary)])
        return table._replace(before=codes[table.before], after=codes[table.after])

    def _fit_in(self, column: int, route: Sequence[str]) -> None:
        """Hand a guide's goal the times its route was followed here, which the background would otherwise claim."""
        goal, background = self._counts[:, column], self._counts[:, -1]
        goal *= _GUIDE_EXAMPLES / max(goal[self._moves.before == BORDER].sum(), _GUIDE_EXAMPLES)
        steps: Ints = np.array([BORDER, *(self.codes.get(action, UNKNOWN) for action in route), BORDER])
        rows = self._moves.rows(steps[:-1], steps[1:])
        if len(route) > 1 and (rows < len(self._moves)).all():
            # A slip breaks a move but leaves its actions, so the rarest move would undercount.
            uses = self._moves.sum_by_after(background[:, None])[steps[1:-1]]
            followed = min(uses.min(), 1.5 * background[rows[1:-1]].min())
            goal[rows] += followed
            background[rows] = np.maximum(background[rows] - followed, 0)
            background[rows[0]] += followed  # Its first action is still not enough by itself.
