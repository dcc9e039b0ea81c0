"""The prefixes that `auto` learns its weights from."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from trainer.runtime.arrays import Ints, ranges
from trainer.trees.corpus import Corpus

# Help matters most early on, and later prefixes of an episode hardly differ from each other.
STEPS = np.array([*range(1, 11), 12, 15, 20, 27, 40, 64])


@dataclass(frozen=True, eq=False)
class Prefixes:
    """One row for each of STEPS that each of the episodes reaches."""

    corpus: Corpus
    episodes: Ints

    @classmethod
    def sample(cls, corpus: Corpus, episodes: Ints, most_rows: int, seed: int) -> "Prefixes":
        shuffled = np.random.default_rng(seed).permutation(episodes)
        count = np.searchsorted(np.cumsum(cls(corpus, shuffled).counts), most_rows) + 1
        return cls(corpus, np.sort(shuffled[:count]))

    @cached_property
    def counts(self) -> Ints:
        """The rows of each episode."""
        return np.searchsorted(STEPS, self.corpus.lengths[self.episodes], "right")

    @cached_property
    def lengths(self) -> Ints:
        """The longest prefix of each episode."""
        return STEPS[self.counts - 1]

    @cached_property
    def owners(self) -> Ints:
        """The place in `episodes` of each row's episode."""
        return np.repeat(np.arange(len(self.episodes)), self.counts)

    @cached_property
    def steps(self) -> Ints:
        return STEPS[ranges(np.zeros_like(self.counts), self.counts)]

    @cached_property
    def goals(self) -> Ints:
        return self.corpus.goals[self.episodes][self.owners]

    @cached_property
    def ends(self) -> Ints:
        """Where each row ends when the sequences are laid end to end."""
        return (np.cumsum(self.lengths) - self.lengths)[self.owners] + self.steps - 1

    def sequences(self) -> list[list[int]]:
        return [
            self.corpus.sequence(e)[:length].tolist() for e, length in zip(self.episodes, self.lengths, strict=True)
        ]
