"""The forward-backward algorithm for many sequences of many models at once (Rabiner, 1989, with scaling).

Slicing an array costs as much as the arithmetic of a thin step, so each pass is prepared once, as a list of calls on
views of the workspace. A padding cell holds a symbol that every state emits with probability 1.
"""

from collections.abc import Callable
from functools import cached_property
from typing import Any, NamedTuple, TypeAlias

import numpy as np
from scipy.sparse import csc_array

from trainer.runtime.arrays import Floats, Ints
from trainer.trees.hmm.layout import Layout

_Calls: TypeAlias = list[tuple[Callable[..., Any], Floats, Floats, Floats]]  # A function, its operands and its output.


class Tables(NamedTuple):
    """Parameters or counts of several models, padded with zeros to one size."""

    start: Floats  # (models, states)
    transition: Floats  # (models, states, states)
    emission: Floats  # (models, symbols, states)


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
        self._symbols[layout.cells] = samples.owners * parameters.emission.shape[1] + samples.symbols
        self._lanes = layout.lanes()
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
        _, weights, ends = self._lanes
        self._backward[ends] = (weights / self._forward.take(ends, 0).dot(self._ones))[:, None]
        self._reversed[:] = self._parameters.transition.mT
        _run(self._backward_pass)
        self._backward *= self._forward
        sums, symbols = self._posterior_sums @ self._backward, len(self._emission_rows)

        forward, backward, emitted = self._workspace
        (sources, targets), products, moves = self._move_products
        forward[-1] = emitted[-1] = 0
        forward.take(sources, 0, backward[: len(sources)], "wrap")
        emitted.take(targets, 0, forward[: len(targets)], "wrap")
        _run(products)
        moves *= self._parameters.transition
        return Tables(sums[symbols:], moves, sums[: symbols - 1].reshape(self._parameters.emission.shape))

    def _run_forward(self) -> None:
        self._emission_rows.take(self._symbols, 0, self._emitted, "clip")
        self._parameters.start.take(self._lanes.models, 0, self._forward[: len(self._lanes.models)], "clip")
        _run(self._forward_pass)

    def _prepare_passes(self, rescale_every: int) -> tuple[_Calls, _Calls]:
        layout, forward, backward, emitted = self._layout, self._forward, self._backward, self._emitted
        forward_steps: list[_Calls] = [[] for _ in layout.firsts]
        backward_steps: list[_Calls] = [[] for _ in forward_steps]
        for band, model in enumerate(layout.first_models.tolist()):
            self._add_transitions(band, model, forward_steps, backward_steps)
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
        self, band: int, model: int, forward_steps: list[_Calls], backward_steps: list[_Calls]
    ) -> None:
        layout, forward, backward, emitted = self._layout, self._forward, self._backward, self._emitted
        depth = np.count_nonzero(layout.heights[:, band])
        firsts, heights, widths = (own[:depth, band].tolist() for own in (layout.firsts, layout.heights, layout.widths))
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
    def _move_products(self) -> tuple[Ints, _Calls, Floats]:
        """The cells to gather, and one product for each band that sums its gathered moves into the last array."""
        layout, moves = self._layout, np.empty_like(self._parameters.transition)
        products: _Calls = []
        first = 0
        for model, high, wide in np.column_stack([layout.first_models, layout.band_sizes, layout.most_moves]).tolist():
            block = self._block(first, high, wide)
            products.append((np.matmul, block[1].mT, block[0], moves[model : model + high]))
            first += high * wide
        return layout.moves(), products, moves

    @cached_property
    def _posterior_sums(self) -> Any:
        """Adds each cell to its symbol's row and, at the first step, to its model's row below those."""
        symbols, lanes = len(self._emission_rows), len(self._lanes.models)
        twice = np.column_stack([self._symbols[:lanes], symbols + self._lanes.models]).ravel()
        rows = np.concatenate([twice, self._symbols[lanes:]])
        borders = np.concatenate([np.arange(0, len(twice), 2), np.arange(len(twice), len(rows) + 1)])
        shape = symbols + len(self._parameters.start), self._layout.size
        return csc_array((np.ones(len(rows)), rows, borders), shape=shape)


def _run(calls: _Calls) -> None:
    for function, left, right, out in calls:
        function(left, right, out)
