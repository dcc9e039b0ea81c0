"""One node's training data as chains of features."""

from dataclasses import dataclass

import numpy as np

from trainer.runtime.arrays import Flags, Floats, Ints, ranges
from trainer.runtime.trees.crf import ANYTHING, START
from trainer.trees.corpus import Corpus
from trainer.trees.learner import Group

LONGEST_CHAIN = 32
"""A longer episode is trained on in pieces, so that one outlier cannot multiply the number of time steps."""


def feature_keys(corpus: Corpus, episodes: Ints) -> Ints:
    """The two features of every action of the episodes, shape (2, actions)."""
    actions, lengths = corpus.actions[corpus.positions(episodes)], corpus.lengths[episodes]
    before = np.roll(actions, 1)
    before[np.cumsum(lengths) - lengths] = START
    return np.stack([key_of(ANYTHING, actions, corpus), key_of(before, actions, corpus)])


def key_of(before: Ints | int, actions: Ints, corpus: Corpus) -> Ints:
    """One number for a feature, that sorts as the pair does."""
    return before * len(corpus.vocabulary) + actions


@dataclass(frozen=True, eq=False)
class Examples:
    """Equal episodes with the same label are merged, and counted in `importance`."""

    features: Ints  # (features, 2) as in `Crf`
    fired: Ints  # (2, actions) indices into `features`
    importance: Floats  # (actions,)
    lengths: Ints  # (chains,)
    is_goal: Flags  # (chains,)
    merged_lengths: Ints  # (merged episodes,)
    merged_into: Ints  # (episodes of the population,)

    @classmethod
    def of(cls, corpus: Corpus, group: Group) -> "Examples":
        labelled = 2 * corpus.first_copies[group.population] + (corpus.goals[group.population] == group.goal)
        merged, merged_into, copies = np.unique(labelled, return_inverse=True, return_counts=True)
        lengths = corpus.lengths[merged // 2]
        keys, fired = np.unique(feature_keys(corpus, merged // 2), return_inverse=True)

        step = ranges(np.zeros_like(lengths), lengths)
        episode = np.repeat(np.arange(len(lengths)), lengths)
        chain_end = np.minimum(lengths[episode], (step // LONGEST_CHAIN + 1) * LONGEST_CHAIN)
        opens = step % LONGEST_CHAIN == 0
        # The prefix of t actions is an example of weight 1/t, and an action's term counts in each prefix that holds it.
        harmonic = np.cumsum([0, *1 / np.arange(1, lengths.max() + 1)])
        return cls(
            features=np.column_stack(np.divmod(keys, len(corpus.vocabulary))),
            fired=fired.reshape(2, -1),
            importance=copies[episode] * (harmonic[chain_end] - harmonic[step]),
            lengths=(chain_end - step)[opens],
            is_goal=merged[episode[opens]] % 2 == 1,
            merged_lengths=lengths,
            merged_into=merged_into,
        )

    def by_episode(self, terms: Floats) -> Floats:
        """Weigh and sum the actions' terms, for each episode of the population."""
        sums = np.add.reduceat(terms * self.importance, np.cumsum(self.merged_lengths) - self.merged_lengths)
        return np.asarray(sums / np.bincount(self.merged_into))[self.merged_into]
