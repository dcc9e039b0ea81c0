"""Baum-Welch (Baum and Egon, 1967) with Dirichlet smoothing, on batches of similar fits."""

import math
import threading

import numpy as np

from trainer.runtime.arrays import Floats, Ints
from trainer.trees.hmm.batching import Sequences, portions
from trainer.trees.hmm.forward_backward import PaddedBatch, Tables, workspace_cells
from trainer.trees.hmm.layout import Layout

SMOOTHING = 0.3  # The total pseudo-count of each distribution's symmetric Dirichlet prior.
_CHUNK_CELLS = 2**19  # Cells x states; bounds the memory of a fit, however many sequences it has.
_LEAST_UNSCALED = 1e-250  # Leaves room above the subnormal numbers, which are slow and imprecise.


def pseudo_counts(states: Ints, actions: Ints, vocabulary_size: int) -> Tables:
    """What is added to the expected counts of models with these numbers of states and of actions of their own."""
    has_state = np.arange(states.max()) < states[:, None]
    start = has_state * (SMOOTHING / states[:, None])
    symbols = (np.arange(actions.max() + 1) < actions[:, None]).astype(float)
    symbols[np.arange(len(actions)), actions] = vocabulary_size + 1 - actions
    emission = symbols[:, :, None] * (has_state[:, None] * (SMOOTHING / (vocabulary_size + 1)))
    return Tables(start, has_state[:, :, None] * start[:, None], emission)


class Workspace(threading.local):
    """Memory that a thread's batches use in turn, because touching fresh pages costs as much as an iteration."""

    def __init__(self) -> None:
        self._memory = np.empty(0)

    def of_shape(self, *shape: int) -> Floats:
        size = math.prod(shape)
        if size > len(self._memory):
            self._memory = np.empty(2 * size)
        return self._memory[:size].reshape(shape)


class FitBatch:
    """Several models and their sequences. `parameters` begins as a copy of `initial`.

    A step multiplies the forward probabilities by at least the smallest emission probability, which so bounds the
    steps between two rescalings. To train, give a `least_emission` that training cannot go below.
    """

    def __init__(
        self, samples: Sequences, stack_sizes: Ints, initial: Tables, workspace: Workspace, least_emission: float = 0.5
    ) -> None:
        models, _, states = initial.emission.shape
        emission_rows = np.vstack([initial.emission.reshape(-1, states), np.ones(states)])  # The last is for padding.
        self.parameters = Tables(
            initial.start.copy(), initial.transition.copy(), emission_rows[:-1].reshape(models, -1, states)
        )
        self._size = len(samples.symbols)
        layouts, self._positions = [], []
        cells = np.bincount(samples.ranks, samples.lengths) * states
        for ranks in portions(np.arange(len(cells)), cells, _CHUNK_CELLS):
            sequences = np.flatnonzero((samples.ranks >= ranks[0]) & (samples.ranks <= ranks[-1]))
            part, positions = samples.select(sequences, samples.models[sequences])
            layouts.append(Layout(part, stack_sizes, states))
            self._positions.append(positions)
        memory = workspace.of_shape(max(map(workspace_cells, layouts)), states)
        rescale_every = int(math.log(_LEAST_UNSCALED, emission_rows[emission_rows > 0].min(initial=least_emission)))
        self._chunks = [
            PaddedBatch(layout, self.parameters, emission_rows, memory, rescale_every) for layout in layouts
        ]

    def train(self, smoothing: Tables, iterations: int) -> None:
        for _ in range(iterations):
            counts = smoothing
            for chunk in self._chunks:
                expected = chunk.expected_counts()
                counts = Tables(*map(np.add, expected, counts, expected))
            normalise(counts, self.parameters)

    def step_log_likelihoods(self) -> Floats:
        """log P(symbol | the symbols before it), for all the samples' symbols end to end."""
        steps = np.empty(self._size)
        for chunk, positions in zip(self._chunks, self._positions, strict=True):
            steps[positions] = chunk.step_log_likelihoods()
        return steps


def normalise(counts: Tables, out: Tables) -> None:
    """Products with ones are several times faster than sums over short axes."""
    _, symbols, states = counts.emission.shape
    ones = np.ones((states, 1))
    totals = counts.start @ ones, counts.transition @ ones, np.ones((1, symbols)) @ counts.emission
    for table, total, target in zip(counts, totals, out, strict=True):
        np.multiply(table, 1 / (total + 1e-300), out=target)  # A padding state has no counts.
