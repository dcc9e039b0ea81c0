"""The forward-backward algorithm for many sequences of many models at once (Rabiner, 1989, with scaling).

Slicing an array costs as much as the arithmetic of a thin step, so each pass is prepared once, as a list of calls on
views of the workspace. A padding cell holds a symbol that every state emits with probability 1.
"""

from collections.abc import Callable
from functools import cached_property
from typing import Any, NamedTuple, TypeAlias

import numpy as np
from scipy.sparse import csc_array

from trainer.runtime.arrays import Floats, Ints, ranges
from trainer.trees.hmm.batching import Sequences

_Calls: TypeAlias = list[tuple[Callable[..., Any], Floats, Floats, Floats]]  # A function, its operands and its output.


class Tables(NamedTuple):
    """Parameters or counts of several models, padded with zeros to one size."""

    start: Floats  # (models, states)
    transition: Floats  # (models, states, states)
    emission: Floats  # (models, symbols, states)


class PaddedRows(NamedTuple):
    """One entry for each cell of the first step."""

    models: Ints
    weights: Floats  # 0 for an empty slot
    last_cells: Ints


class Layout:
    def __init__(self, samples: Sequences, stack_sizes: Ints) -> None:
        self.samples, self.stack_sizes = samples, stack_sizes
        self.first_models = stack_sizes.cumsum() - stack_sizes
        self._stacks = np.arange(len(stack_sizes)).repeat(stack_sizes)[samples.models]
        self._places = samples.models - self.first_models[self._stacks]
        # These three have the shape (steps, stacks).
        self.heights = self._envelope(samples.lengths - 1, self._places + 1)
        self.widths = self._envelope(samples.lengths - 1, samples.ranks + 1)
        sizes = self.heights * self.widths
        self.firsts, self.size = sizes.cumsum().reshape(sizes.shape) - sizes, int(sizes.sum())
        self.steps = ranges(np.zeros_like(samples.lengths), samples.lengths)
        self.cells = self._cell(
            self.steps, *(own.repeat(samples.lengths) for own in (self._stacks, self._places, samples.ranks))
        )
        self._transition_counts = np.bincount(samples.models, samples.lengths - 1, stack_sizes.sum()).astype(np.int64)
        self.most_transitions = np.maximum.reduceat(
            self._transition_counts, self.first_models
        )  # of a model, in each stack
        self.room = max(self.size, int(self.most_transitions @ stack_sizes)) + 1

    def slots(self) -> PaddedRows:
        samples, sizes = self.samples, self.heights[0] * self.widths[0]
        stacks = np.arange(len(sizes)).repeat(sizes)
        places, slots = np.divmod(np.arange(len(stacks)) - self.firsts[0][stacks], self.widths[0][stacks])
        lengths = np.minimum(
            self._envelope(self._places, samples.lengths)[places, stacks],
            self._envelope(samples.ranks, samples.lengths)[slots, stacks],
        )
        weights = np.zeros(len(stacks))
        weights[self.cells[samples.starts]] = samples.weights
        return PaddedRows(self.first_models[stacks] + places, weights, self._cell(lengths - 1, stacks, places, slots))

    def transitions(self) -> Ints:
        """The cells before and after each move, model by model. -1 fills a model up to its stack's `most_transitions`."""
        rooms = self.most_transitions.repeat(self.stack_sizes)
        transitions = np.full((2, rooms.sum()), -1)
        filled, later = ranges(rooms.cumsum() - rooms, self._transition_counts), np.flatnonzero(self.steps)
        transitions[0][filled], transitions[1][filled] = self.cells[later - 1], self.cells[later]
        return transitions

    def _cell(self, steps: Ints, stacks: Ints, places: Ints, slots: Ints) -> Ints:
        blocks = steps * len(self.stack_sizes) + stacks
        cells: Ints = self.firsts.take(blocks) + places * self.widths.take(blocks) + slots
        return cells

    def _envelope(self, keys: Ints, values: Ints) -> Ints:
        """For each key and stack, the largest value among the stack's sequences with that key or a later one."""
        stacks = len(self.stack_sizes)
        largest = np.zeros((keys.max() + 1, stacks), dtype=np.int64)
        np.maximum.at(largest.ravel(), keys * stacks + self._stacks, values)
        return np.maximum.accumulate(largest[::-1])[::-1]


class PaddedBatch:
    """Reads `parameters`, which its owner changes in place. `workspace`, (3, layout.room, states), may be shared."""

    def __init__(
        self, layout: Layout, parameters: Tables, emission_rows: Floats, workspace: Floats, rescale_every: int
    ) -> None:
        samples = layout.samples
        self._layout, self._parameters, self._emission_rows = layout, parameters, emission_rows
        self._workspace = workspace
        self._forward, self._backward, self._emitted = workspace[:, : layout.size]
        self._ones = np.ones(workspace.shape[2])
        self._scales = np.ones(layout.size)
        self._symbols = np.full(layout.size, len(emission_rows) - 1)
        self._symbols[layout.cells] = samples.position_models * parameters.emission.shape[1] + samples.symbols
        self._slots = layout.slots()
        self._reversed = np.empty_like(parameters.transition)  # BLAS is slower on a transposed view than on a copy.
        self._forward_pass, self._backward_pass = self._prepare_passes(rescale_every)

    def step_log_likelihoods(self) -> Floats:
        """log P(symbol | the symbols before it), for all the samples' symbols end to end."""
        self._run_forward()
        cells = self._layout.cells
        totals = self._forward.dot(self._ones)[cells]
        before = totals.take(np.arange(-1, len(cells) - 1))
        before[self._layout.samples.starts] = 1
        steps: Floats = np.log(totals * self._scales[cells] / before)
        return steps

    def expected_counts(self) -> Tables:
        """The arrays are the caller's to change, until the next call."""
        self._run_forward()
        # Starting from weight / likelihood makes forward x backward the weighted posterior of each state.
        _, weights, ends = self._slots
        self._backward[ends] = (weights / self._forward.take(ends, 0).dot(self._ones))[:, None]
        self._reversed[:] = self._parameters.transition.mT
        _run(self._backward_pass)
        self._backward *= self._forward
        sums, symbols = self._posterior_sums @ self._backward, len(self._emission_rows)

        forward, backward, emitted = self._workspace
        (sources, targets), products, transitions = self._transition_products
        forward[-1] = emitted[-1] = 0
        forward.take(sources, 0, backward[: len(sources)], "wrap")
        emitted.take(targets, 0, forward[: len(targets)], "wrap")
        _run(products)
        transitions *= self._parameters.transition
        return Tables(sums[symbols:], transitions, sums[: symbols - 1].reshape(self._parameters.emission.shape))

    def _run_forward(self) -> None:
        self._emission_rows.take(self._symbols, 0, self._emitted, "clip")
        self._parameters.start.take(self._slots.models, 0, self._forward[: len(self._slots.models)], "clip")
        _run(self._forward_pass)

    def _prepare_passes(self, rescale_every: int) -> tuple[_Calls, _Calls]:
        layout, forward, backward, emitted = self._layout, self._forward, self._backward, self._emitted
        forward_steps: list[_Calls] = [[] for _ in layout.firsts]
        backward_steps: list[_Calls] = [[] for _ in forward_steps]
        for stack, model in enumerate(layout.first_models.tolist()):
            self._add_transitions(stack, model, forward_steps, backward_steps)
        borders = [*layout.firsts[:, 0].tolist(), layout.size]
        for step, calls in enumerate(forward_steps):
            cells = slice(borders[step], borders[step + 1])
            filtered, own = forward[cells], emitted[cells]
            calls.append((np.multiply, filtered, own, filtered))
            backward_steps[step].append((np.multiply, own, backward[cells], own))
            if (step + 1) % rescale_every == 0:
                scale = self._scales[cells]
                calls.append((np.ndarray.dot, filtered, self._ones, scale))
                calls += [(np.divide, rows, scale[:, None], rows) for rows in (filtered, own)]
        return (
            [call for calls in forward_steps for call in calls],
            [call for calls in backward_steps[1:] for call in calls][::-1],
        )

    def _add_transitions(
        self, stack: int, model: int, forward_steps: list[_Calls], backward_steps: list[_Calls]
    ) -> None:
        layout, forward, backward, emitted = self._layout, self._forward, self._backward, self._emitted
        depth = np.count_nonzero(layout.heights[:, stack])
        firsts, heights, widths = (
            own[:depth, stack].tolist() for own in (layout.firsts, layout.heights, layout.widths)
        )
        transitions, reverses = self._parameters.transition[model:], self._reversed[model:]
        alone, alone_reversed = transitions[0], reverses[0]
        for step in range(1, depth):
            before, now, high, wide = firsts[step - 1], firsts[step], heights[step], widths[step]
            if high == 1:  # `dot` does the same product as `matmul` with a third of the overhead.
                earlier, later = slice(before, before + wide), slice(now, now + wide)
                forward_steps[step].append((np.ndarray.dot, forward[earlier], alone, forward[later]))
                backward_steps[step].append((np.ndarray.dot, emitted[later], alone_reversed, backward[earlier]))
            else:
                corner, own = self._block(before, high, widths[step - 1])[:, :, :wide], transitions[:high]
                block = self._block(now, high, wide)
                forward_steps[step].append((np.matmul, corner[0], own, block[0]))
                backward_steps[step].append((np.matmul, block[2], reverses[:high], corner[1]))

    def _block(self, first: int, high: int, wide: int) -> Floats:
        return self._workspace[:, first : first + high * wide].reshape(3, high, wide, len(self._ones))

    @cached_property
    def _transition_products(self) -> tuple[Ints, _Calls, Floats]:
        """The cells to gather, and one product for each stack that sums its gathered transitions into the last array."""
        layout, transitions = self._layout, np.empty_like(self._parameters.transition)
        products: _Calls = []
        first = 0
        for model, high, wide in np.column_stack(
            [layout.first_models, layout.stack_sizes, layout.most_transitions]
        ).tolist():
            block = self._block(first, high, wide)
            products.append((np.matmul, block[1].mT, block[0], transitions[model : model + high]))
            first += high * wide
        return layout.transitions(), products, transitions

    @cached_property
    def _posterior_sums(self) -> Any:
        """Adds each cell to its symbol's row and, at the first step, to its model's row below those."""
        symbols, slots = len(self._emission_rows), len(self._slots.models)
        twice = np.column_stack([self._symbols[:slots], symbols + self._slots.models]).ravel()
        rows = np.concatenate([twice, self._symbols[slots:]])
        borders = np.concatenate([np.arange(0, len(twice), 2), np.arange(len(twice), len(rows) + 1)])
        shape = symbols + len(self._parameters.start), self._layout.size
        return csc_array((np.ones(len(rows)), rows, borders), shape=shape)


def _run(calls: _Calls) -> None:
    for function, left, right, out in calls:
        function(left, right, out)
