"""The training sequences of many models, as flat arrays."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from trainer.runtime.arrays import Floats, Ints, ranges
from trainer.trees.corpus import Corpus


@dataclass(frozen=True, eq=False)
class Samples:
    """Distinct sequences, in order of model and then longest first."""

    models: Ints  # (sequences,)
    lengths: Ints  # (sequences,)
    weights: Floats  # (sequences,) how often each occurs
    symbols: Ints  # (positions,) end to end

    @classmethod
    def of(cls, corpus: Corpus, episodes: Sequence[Ints]) -> tuple["Samples", Ints]:
        """From each model's episodes: their actions, and which sequence each episode, end to end, has become."""
        longest_first = np.argsort(-corpus.lengths, kind="stable")
        places = np.argsort(longest_first)[corpus.first_copies[np.concatenate(episodes)]]
        owners = np.repeat(np.arange(len(episodes)), list(map(len, episodes)))
        keys, sequences, counts = np.unique(
            owners * len(longest_first) + places, return_inverse=True, return_counts=True
        )
        models, kept = keys // len(longest_first), longest_first[keys % len(longest_first)]
        return cls(
            models, corpus.lengths[kept], counts.astype(float), corpus.actions[corpus.positions(kept)]
        ), sequences

    @cached_property
    def starts(self) -> Ints:
        return np.cumsum(self.lengths) - self.lengths

    @cached_property
    def owners(self) -> Ints:
        """The model of each position."""
        return np.repeat(self.models, self.lengths)

    @cached_property
    def firsts(self) -> Ints:
        """Each model's first sequence, and then the number of sequences."""
        return np.append(0, np.cumsum(np.bincount(self.models)))

    @cached_property
    def lanes(self) -> Ints:
        """Each sequence's place among those of its model."""
        return np.arange(len(self.models)) - self.firsts[self.models]

    def select(self, sequences: Ints, models: Ints) -> tuple["Samples", Ints]:
        """These sequences as belonging to those models, and the positions that they were taken from."""
        positions = ranges(self.starts[sequences], self.lengths[sequences])
        return Samples(models, self.lengths[sequences], self.weights[sequences], self.symbols[positions]), positions

    def of_models(self, models: Ints) -> tuple["Samples", Ints]:
        """As `select`, for all the sequences of some models, which are numbered afresh."""
        counts = self.firsts[models + 1] - self.firsts[models]
        return self.select(ranges(self.firsts[models], counts), np.repeat(np.arange(len(models)), counts))
