"""Learns ordinary work where there is history but no example, so that guides can be told apart from it."""

from collections.abc import Mapping, Sequence

import numpy as np

from trainer.runtime.episodes import Episode
from trainer.runtime.stream.chains import BORDER
from trainer.runtime.stream.model import MoveCounts, StreamModel
from trainer.streams.activity import Activity
from trainer.streams.adoption import Adoption
from trainer.streams.marks import Marks

_OTHER_OPENINGS = 6.0  # Even if the history lacks it, a task's first action is not enough by itself.


def fit_background(history: Sequence[Episode], routes: Mapping[str, Sequence[str]]) -> StreamModel:
    """A stream model without goals. The guides' usual `routes` show only how pieces of work begin and end."""
    examples = [Episode("", goal, actions) for goal, actions in routes.items()]
    activity = Activity([*examples, *history], list(routes), ())
    reading = Adoption(activity, Marks(activity)).read(np.zeros(len(examples), dtype=bool))
    counts = reading.counts[:, -1:]
    first_actions = np.unique([example[0] for example in activity.examples])
    counts[activity.moves.rows(np.full_like(first_actions, BORDER), first_actions)] += _OTHER_OPENINGS
    return StreamModel(
        goals={},
        vocabulary=activity.vocabulary,
        counts=MoveCounts.of(activity.moves, counts),
        history=int(activity.history.is_real.sum()),
        attribute=None,
        type_counts=MoveCounts.of(activity.moves, reading.type_counts),
        repeat=1.0,
        calibration={},
        curve=(),
        recognition={},
    )
