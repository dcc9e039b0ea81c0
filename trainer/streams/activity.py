"""Episodes as arrays: the examples of each goal, and the unlabelled history."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from trainer.runtime.arrays import Flags, Floats, Ints, sums
from trainer.runtime.episodes import Episode
from trainer.runtime.stream.counts import BORDER, FIRST_ACTION, UNKNOWN, Transitions, pair_keys, split_keys
from trainer.trees.corpus import Corpus

# These keep training and the tray's memory bounded however much was recorded.
MOST_HISTORY = 60_000
MOST_HISTORY_ACTIONS = 6_000
_PIECE = 100  # Runs of history are cut into pieces this long, which are then worked through side by side.
_LEAST_COUNT = 0.01


class Activity:
    """Every transition that occurs, or would if a task ended there, has a row; tables are (rows,) or (rows, classes).

    The history is a padded batch, (steps, pieces). At each step three *events* are possible: a task begins with the
    action, a task goes on to it, or a task has ended just before it. Arrays over them are (3, steps, pieces).
    """

    def __init__(self, episodes: Sequence[Episode], corpus: Corpus) -> None:
        """`corpus` holds the labelled `episodes`."""
        self.corpus = corpus
        examples = [episode for episode in episodes if episode.goal and len(episode.actions)]
        runs = _latest([episode for episode in episodes if not episode.goal and len(episode.actions)])
        # What the history holds just once stands for actions that were never seen at all.
        uses = Counter(action for run in runs for action in run.actions).most_common(MOST_HISTORY_ACTIONS)
        self.vocabulary = tuple(dict.fromkeys([*corpus.vocabulary, *(action for action, count in uses if count > 1)]))
        self.size = FIRST_ACTION + len(self.vocabulary)
        codes = {action: code for code, action in enumerate(self.vocabulary, FIRST_ACTION)}

        cuts = [(run, at) for run in runs for at in range(0, len(run.actions), _PIECE)]
        self.history = np.full((min(max((len(run.actions) for run in runs), default=1), _PIECE), len(cuts)), BORDER)
        for piece, (run, at) in enumerate(cuts):
            actions = run.actions[at : at + _PIECE]
            self.history[: len(actions), piece] = [codes.get(action, UNKNOWN) for action in actions]
        self.is_real = self.history != BORDER
        self.is_counted = self.is_real.copy()
        self.is_counted[0] = [at == 0 for _, at in cuts]  # A later piece's first action is no real beginning.
        values = [[attribute.code(run.profile) for attribute in corpus.attributes] for run, _ in cuts]
        self.piece_values = np.array(values, dtype=np.int64).reshape(len(cuts), len(corpus.attributes))
        self.example_profiles = [episode.profile for episode in examples]
        self.piece_profiles = [run.profile for run, _ in cuts]
        people = np.unique([each.user for each in (*examples, *(run for run, _ in cuts))], return_inverse=True)[1]
        self.example_person, self.piece_person = people[: len(examples)], people[len(examples) :]

        after = np.insert(corpus.actions + FIRST_ACTION, np.cumsum(corpus.lengths), BORDER)
        previous = np.vstack([np.full_like(self.history[:1], BORDER), self.history[:-1]])
        events = pair_keys(BORDER, self.history), pair_keys(previous, self.history), pair_keys(previous, BORDER)
        keys, rows = np.unique(np.append(pair_keys(np.roll(after, 1), after), events), return_inverse=True)
        self.before, self.after = split_keys(keys)
        self.example_rows, self.event_rows = rows[: len(after)], rows[len(after) :].reshape(3, *self.history.shape)
        self.example_of = np.repeat(np.arange(len(examples)), corpus.lengths + 1)  # For each of `example_rows`.

    def example_counts(self, chosen: Flags) -> Floats:
        return np.bincount(self.example_rows[chosen[self.example_of]], minlength=len(self.before)).astype(float)

    def event_counts(self, events: Floats, pieces: Flags | bool = True) -> Floats:
        """Expected counts, from the probability of each event."""
        return sums(self.event_rows.ravel(), (events * (self.is_counted & pieces)).ravel(), len(self.before))

    def transitions(self, rows: Ints, times: Floats) -> Transitions:
        counts = Transitions.pooled([Transitions(self.before[rows], self.after[rows], times)])
        return counts.where(counts.times > _LEAST_COUNT)

    def sum_by(self, actions: Ints, table: Floats) -> Floats:
        """For each row of a table, the sum of the rows that have the same one of `actions` (`before` or `after`)."""
        return np.column_stack([sums(actions, column, self.size)[actions] for column in table.T])

    def pieces_where(self, conditions: Sequence[tuple[int, int]]) -> Flags:
        return satisfying(self.piece_values, conditions)


def satisfying(values: Ints, conditions: Sequence[tuple[int, int]]) -> Flags:
    """Which rows of attribute codes have each (attribute, code) of the conditions."""
    attributes, codes = np.array(conditions, dtype=np.int64).reshape(-1, 2).T
    found: Flags = (values[:, attributes] == codes).all(axis=1)
    return found


def _latest(runs: Sequence[Episode]) -> list[Episode]:
    kept, room = [], MOST_HISTORY
    for run in reversed(runs):
        if room > 0:
            kept.append(replace(run, actions=run.actions[-room:]))
            room -= len(run.actions)
    return kept[::-1]
