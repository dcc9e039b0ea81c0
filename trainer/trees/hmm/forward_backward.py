"""The forward-backward algorithm for many sequences of many models at once (Rabiner, 1989, with scaling).

With A the transition matrix, and e(c) each state's probability of emitting the symbol of cell c:

    forward(c) = forward(parent of c) A ∘ e(c)
    backward(c) = A Σ e(d) ∘ backward(d), over the children d of c; or weight / likelihood where a sequence ends

So forward ∘ backward is the posterior of each state, summed over the weighted sequences through the cell. In padding,
e is 1. Slicing an array costs as much as the arithmetic of a thin step, so each pass is prepared once, as a list of
calls on views of the workspace.
"""

from collections.abc import Callable
from typing import Any, NamedTuple, TypeAlias

import numpy as np
from scipy.sparse import csc_array

from trainer.runtime.arrays import Floats, ranges
from trainer.trees.hmm.layout import Layout

_Calls: TypeAlias = list[tuple[Callable[..., Any], tuple[Any, ...]]]
_dot, _take = np.ndarray.dot, np.ndarray.take  # `dot` does the same product as `matmul` with a third of the overhead.
_TRANSITIONS_AT_ONCE = 768  # Of one model: few enough to stay in the cache from gathering to multiplying.


class Tables(NamedTuple):
    """Parameters or counts of several models, padded with zeros to one size."""

    start: Floats  # (models, states)
    transition: Floats  # (models, states, states)
    emission: Floats  # (models, symbols, states)


def workspace_cells(layout: Layout) -> int:
    """The forward, backward, parent and emission cells, and one of zeros."""
    return layout.size + _backward_cells(layout) + layout.parents_size + layout.size + 1


def _backward_cells(layout: Layout) -> int:
    """Their memory later holds both sides of some transitions of one stack at a time."""
    return max(layout.size, 2 * int((layout.most_transitions * layout.stack_sizes).max()))


class PaddedBatch:
    """Reads `parameters`, which the caller changes in place. `workspace`, (cells, states), may be shared."""

    def __init__(
        self, layout: Layout, parameters: Tables, emission_rows: Floats, workspace: Floats, rescale_every: int
    ) -> None:
        sequences, size = layout.sequences, layout.size
        self._layout, self._parameters, self._emission_rows = layout, parameters, emission_rows
        self._workspace = workspace = workspace[: workspace_cells(layout)]
        self._forward, self._backward = workspace[:size], workspace[size : 2 * size]
        self._parents, self._emitted = workspace[-layout.parents_size - size - 1 : -size - 1], workspace[-size - 1 :]
        self._ones, self._scales = np.ones(workspace.shape[1]), np.ones(size)
        self._symbols = np.full(size, len(emission_rows) - 1)
        self._symbols[layout.cells] = sequences.position_models * parameters.emission.shape[1] + sequences.symbols
        heights = layout.heights[0]
        self._first_models = ranges(layout.first_models, heights).repeat(layout.blocks.widths[0].repeat(heights))
        self._reversed = np.empty_like(parameters.transition)  # BLAS is slower on a transposed view than on a copy.
        self._transition_counts = np.empty_like(parameters.transition)
        self._forward_pass, self._backward_pass = self._prepare_passes(rescale_every)
        self._count_transitions, self._posterior_sums = self._prepare_counting(), self._summing_matrix()

    def step_log_likelihoods(self) -> Floats:
        """log P(symbol | the symbols before it), for all the sequences' symbols end to end."""
        _run(self._forward_pass)
        cells = self._layout.cells
        totals = self._forward.dot(self._ones)[cells]
        before = totals.take(np.arange(-1, len(cells) - 1))
        before[self._layout.sequences.starts] = 1
        steps: Floats = np.log(totals * self._scales[cells] / before)
        return steps

    def expected_counts(self) -> Tables:
        """The E-step. The arrays are the caller's to change, until the next call."""
        layout, ends, symbols = self._layout, self._layout.end_cells, len(self._emission_rows)
        _run(self._forward_pass)
        if len(layout.stack_sizes) < len(self._reversed):  # Only models that are stacked have padding.
            self._backward.fill(0)
        self._emitted[-1] = 0
        self._backward[ends] = (layout.sequences.weights / self._forward.take(ends, 0).dot(self._ones))[:, None]
        self._reversed[:] = self._parameters.transition.mT
        _run(self._backward_pass)
        self._backward *= self._forward
        sums = self._posterior_sums @ self._backward
        _run(self._count_transitions)
        return Tables(
            sums[symbols:], self._transition_counts, sums[: symbols - 1].reshape(self._parameters.emission.shape)
        )

    def _prepare_passes(self, rescale_every: int) -> tuple[_Calls, _Calls]:
        """The backward pass turns each emission cell e into e ∘ backward."""
        layout, forward, backward, emitted = self._layout, self._forward, self._backward, self._emitted
        forward_steps: list[_Calls] = [[] for _ in layout.heights]
        backward_steps: list[_Calls] = [[] for _ in layout.heights]  # These are made in reverse order.
        for stack in range(len(layout.stack_sizes)):
            self._add_products(stack, forward_steps, backward_steps)
        self._add_branching(forward_steps, backward_steps)
        borders = layout.blocks.borders
        forward_steps[0] += [
            (_take, (self._emission_rows, self._symbols, 0, emitted[:-1], "clip")),
            (_take, (self._parameters.start, self._first_models, 0, forward[: borders[1]], "clip")),
        ]
        for step, calls in enumerate(forward_steps):
            cells = slice(borders[step], borders[step + 1])
            filtered, own = forward[cells], emitted[cells]
            calls.append((np.multiply, (filtered, own, filtered)))
            backward_steps[step].append((np.multiply, (own, backward[cells], own)))
            if (step + 1) % rescale_every == 0:
                scale = self._scales[cells]
                calls.append((_dot, (filtered, self._ones, scale)))
                calls += [(np.divide, (rows, scale[:, None], rows)) for rows in (filtered, own)]
        return (
            [call for calls in forward_steps for call in calls],
            [call for calls in backward_steps[1:] for call in calls][::-1],
        )

    def _add_products(self, stack: int, forward_steps: list[_Calls], backward_steps: list[_Calls]) -> None:
        """The products with A that lead one stack into each step."""
        layout, forward, backward, states = self._layout, self._forward, self._backward, len(self._ones)
        firsts, widths, parents, heights, corners = (
            own[:, stack].tolist()
            for own in (*layout.blocks[:2], layout.parent_blocks.firsts, layout.heights, layout.corner_widths)
        )
        model = layout.first_models[stack]
        transitions, reverses = self._parameters.transition[model:], self._reversed[model:]
        transition, reverse = transitions[0], reverses[0]
        for step in range(1, len(heights) - heights.count(0)):
            before, high, wide = firsts[step - 1], heights[step], corners[step]
            if step <= layout.shared_steps:
                predicted = summed = self._parents[parents[step] : parents[step] + high * wide]
            else:
                cells = slice(firsts[step], firsts[step] + high * wide)
                predicted, summed = forward[cells], self._emitted[cells]
            if high == 1:
                cells = slice(before, before + wide)
                forward_steps[step].append((_dot, (forward[cells], transition, predicted)))
                backward_steps[step].append((_dot, (summed, reverse, backward[cells])))
            else:
                cells, block, corner = slice(before, before + high * widths[step - 1]), (high, -1, states), slice(wide)
                earlier, onward = forward[cells].reshape(block)[:, corner], backward[cells].reshape(block)[:, corner]
                forward_steps[step].append((np.matmul, (earlier, transitions[:high], predicted.reshape(block))))
                backward_steps[step].append((np.matmul, (summed.reshape(block), reverses[:high], onward)))

    def _add_branching(self, forward_steps: list[_Calls], backward_steps: list[_Calls]) -> None:
        """After a shared step, each cell copies its parent's prediction, and each parent sums over its children.

        A product would overwrite the backward value of a sequence that ends inside the corner. A maps a constant
        vector to itself, so that value is passed in as if it were a child's.
        """
        layout, states = self._layout, len(self._ones)
        if not layout.shared_steps:
            return
        ended, ended_parents = layout.early_ends()
        parents = np.concatenate([layout.parents[layout.other_children], ended_parents])
        first_emitted = len(self._workspace) - len(self._emitted)
        terms = np.concatenate([first_emitted + layout.other_children, layout.size + layout.end_cells[ended]])
        order = parents.argsort()
        terms, targets = terms[order], (parents[order, None] * states + np.arange(states)).ravel()
        borders, parent_borders = layout.blocks.borders, layout.parent_blocks.borders
        term_borders = parents[order].searchsorted(parent_borders).tolist()
        gathered, sums = np.empty((np.diff(term_borders).max(), states)), self._parents.ravel()
        for step in range(1, layout.shared_steps + 1):
            cells, own = slice(*borders[step : step + 2]), slice(*parent_borders[step : step + 2])
            first, last = term_borders[step : step + 2]
            layout.parents[cells].clip(own.start, out=layout.parents[cells])  # Padding copies any parent of its step.
            forward_steps[step].append((_take, (self._parents, layout.parents[cells], 0, self._forward[cells], "clip")))
            backward_steps[step] += [
                (np.add.at, (sums, targets[first * states : last * states], gathered[: last - first].ravel())),
                (_take, (self._workspace, terms[first:last], 0, gathered[: last - first], "clip")),
                (_take, (self._emitted, layout.first_children[own], 0, self._parents[own], "clip")),
            ]

    def _prepare_counting(self) -> _Calls:
        """Expected transitions: A ∘ Σ forward(c)ᵀ (e ∘ backward summed over the children of c), by stack."""
        layout, counts, states = self._layout, self._transition_counts, len(self._ones)
        spare, weighted = self._workspace[layout.size :], self._workspace[layout.size + _backward_cells(layout) :]
        calls: _Calls = []
        first, partial = 0, np.empty_like(counts)
        stacks = np.column_stack([layout.first_models, layout.stack_sizes, layout.most_transitions])
        for model, high, wide in stacks.tolist():
            cells, first = slice(first, first + high * wide), first + high * wide
            sources, targets = (own[cells].reshape(high, wide) for own in (layout.sources, layout.targets))
            total = counts[model : model + high]
            for start in range(0, wide or 1, _TRANSITIONS_AT_ONCE):
                before, after = (own[:, start : start + _TRANSITIONS_AT_ONCE].copy() for own in (sources, targets))
                left, right = spare[: 2 * before.size].reshape(2, *before.shape, states)
                calls += [
                    (_take, (self._forward, before, 0, left, "clip")),
                    (_take, (weighted, after, 0, right, "clip")),
                    (np.matmul, (left.mT, right, partial[:high] if start else total)),
                ]
                if start:
                    calls.append((np.add, (total, partial[:high], total)))
        return [*calls, (np.multiply, (counts, self._parameters.transition, counts))]

    def _summing_matrix(self) -> Any:
        """Adds each cell to its symbol's row and, at the first step, to its model's row below those."""
        symbols, first_cells = len(self._emission_rows), len(self._first_models)
        twice = np.column_stack([self._symbols[:first_cells], symbols + self._first_models]).ravel()
        rows = np.concatenate([twice, self._symbols[first_cells:]])
        borders = np.concatenate([np.arange(0, len(twice), 2), np.arange(len(twice), len(rows) + 1)])
        shape = symbols + len(self._parameters.start), self._layout.size
        return csc_array((np.ones(len(rows)), rows, borders), shape=shape)


def _run(calls: _Calls) -> None:
    for function, arguments in calls:
        function(*arguments)
