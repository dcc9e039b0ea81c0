"""The training sequences of many models as flat arrays, and which of the models advance together."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np

from trainer.runtime.arrays import Floats, Ints, ranges
from trainer.trees.corpus import Corpus

_BATCH_CELLS = 2**20  # Cells x states; bounds a batch's tables, and leaves work to share among jobs.
# Roughly the nanoseconds of overhead in one iteration: of a batch, and of one step of a batch, a stack or a lone model.
_BATCH_COST, _STEP_COST, _STACK_COST, _LONE_COST = 70_000, 1000, 1500, 450


@dataclass(frozen=True, eq=False)
class Sequences:
    """Distinct sequences, in order of model and then longest first."""

    models: Ints  # (sequences,)
    lengths: Ints  # (sequences,)
    weights: Floats  # (sequences,) how often each occurs
    symbols: Ints  # (positions,) end to end

    @classmethod
    def of(cls, corpus: Corpus, episodes: Sequence[Ints]) -> tuple["Sequences", Ints]:
        """From each model's episodes: their actions, and which sequence each episode, end to end, has become."""
        longest_first = np.argsort(-corpus.lengths, kind="stable")
        places = np.argsort(longest_first)[corpus.first_copies[np.concatenate(episodes)]]
        models = np.repeat(np.arange(len(episodes)), list(map(len, episodes)))
        keys, sequences = np.unique(models * len(longest_first) + places, return_inverse=True)
        models, kept = keys // len(longest_first), longest_first[keys % len(longest_first)]
        weights = np.bincount(sequences).astype(float)
        return cls(models, corpus.lengths[kept], weights, corpus.actions[corpus.positions(kept)]), sequences

    @cached_property
    def starts(self) -> Ints:
        return np.cumsum(self.lengths) - self.lengths

    @cached_property
    def position_models(self) -> Ints:
        """The model of each position."""
        return np.repeat(self.models, self.lengths)

    @cached_property
    def firsts(self) -> Ints:
        """Each model's first sequence, and then the number of sequences."""
        return np.append(0, np.cumsum(np.bincount(self.models)))

    @cached_property
    def ranks(self) -> Ints:
        """Each sequence's place among those of its model."""
        return np.arange(len(self.models)) - self.firsts[self.models]

    def select(self, sequences: Ints, models: Ints) -> tuple["Sequences", Ints]:
        """These sequences as belonging to those models, and the positions that they were taken from."""
        positions = ranges(self.starts[sequences], self.lengths[sequences])
        return Sequences(models, self.lengths[sequences], self.weights[sequences], self.symbols[positions]), positions

    def of_models(self, models: Ints) -> tuple["Sequences", Ints]:
        """As `select`, for all the sequences of some models, which are numbered afresh."""
        counts = self.firsts[models + 1] - self.firsts[models]
        return self.select(ranges(self.firsts[models], counts), np.repeat(np.arange(len(models)), counts))


class BatchPlan(NamedTuple):
    """One batch."""

    models: Ints  # stack by stack, and in a stack those with the longest sequences first
    stack_sizes: Ints


def cell_cost(states: Any) -> Any:
    """Roughly the nanoseconds that one position takes in an iteration."""
    return 20 + states * (3 + states / 5)


def plan_batches(samples: Sequences, states: Ints) -> list[BatchPlan]:
    """A batch has similar numbers of states, and a stack in it similar amounts of data.

    The plans depend on the samples alone, so every number of jobs gives the same bits.
    """
    depths = samples.lengths[samples.firsts[:-1]]
    loads = np.bincount(samples.models, samples.lengths).astype(np.float64)
    cell_costs = cell_cost(states)
    memory, plans = (loads + 2 * states) * states, []
    for alike in _runs(np.arange(len(states)), cell_costs, loads + states, _BATCH_COST + _STEP_COST * depths):
        by_size = alike[np.argsort(-loads[alike], kind="stable")]
        for models in portions(by_size, memory[by_size], _BATCH_CELLS):
            stacks = list(_stacks(models, loads, depths, cell_costs[models].max()))
            plans.append(BatchPlan(np.concatenate(stacks), np.array(list(map(len, stacks)))))
    return plans


def portions(items: Ints, sizes: Floats, limit: int) -> list[Ints]:
    """Consecutive items, about `limit` at a time by their sizes."""
    numbers = (sizes.cumsum() - sizes) // limit
    return np.split(items, np.flatnonzero(numbers[1:] != numbers[:-1]) + 1)


def _stacks(models: Ints, loads: Floats, depths: Ints, cost: float) -> Iterator[Ints]:
    for stack in _runs(models, loads, np.full(len(loads), cost), _STACK_COST * (depths + 1)):
        padding = len(stack) * loads[stack[0]] - loads[stack].sum()
        stack = stack[np.argsort(-depths[stack], kind="stable")]
        if _STACK_COST * depths[stack[0]] + padding * cost < _LONE_COST * (depths[stack] + 5).sum():
            yield stack
        else:
            yield from stack[:, None]


def _runs(models: Ints, sizes: Floats, weights: Floats, overheads: Ints) -> Iterator[Ints]:
    """Largest first. A run ends where padding to its first size costs more than the overhead of another run."""
    models = models[np.argsort(-sizes[models], kind="stable")]
    while len(models):
        waste = ((sizes[models[0]] - sizes[models]) * weights[models]).cumsum()
        count = waste.searchsorted(overheads[models[0]])
        yield models[:count]
        models = models[count:]
