"""Where the symbols of many sequences of many models lie, so that a time step is a few matrix products.

A *cell* is one vector over the states. A *stack* is several models whose products are made in one call. At each time
step a stack has one block of (height, width) cells: a row for each model, a column for each sequence. The longest
sequences come first in both directions, so those that go on fill a corner of the block. Unused cells are padding.

In the first `shared_steps` steps, a model's sequences that begin alike share their cells, as in a trie. A cell's
products are then made once for all its children, in an extra block of *parent* cells.
"""

from typing import NamedTuple

import numpy as np

from trainer.runtime.arrays import Flags, Ints, ranges
from trainer.trees.hmm.batching import Sequences, cell_cost

# Roughly the nanoseconds that a shared step adds to an iteration: in all, and for each number in its cells.
_SHARING_COST, _GATHER_COST = 20_000, 1.0


class Blocks(NamedTuple):
    """Cells numbered by step and then by stack. The arrays have the shape (steps, stacks)."""

    firsts: Ints
    widths: Ints
    borders: list[int]  # each step's first cell, and then the number of cells

    @classmethod
    def of(cls, heights: Ints, widths: Ints) -> "Blocks":
        sizes = heights * widths
        firsts = sizes.cumsum().reshape(sizes.shape) - sizes
        return cls(firsts, widths, [*firsts[:, 0].tolist(), int(sizes.sum())])

    def cells(self, blocks: Ints, rows: Ints, columns: Ints) -> Ints:
        """`blocks` is step x stacks + stack."""
        cells: Ints = self.firsts.take(blocks) + rows * self.widths.take(blocks) + columns
        return cells


class Layout:
    """A position is one symbol of one sequence. Its parent is the position before it."""

    def __init__(self, sequences: Sequences, stack_sizes: Ints, states: int) -> None:
        self.sequences, self.stack_sizes = sequences, stack_sizes
        self.first_models = stack_sizes.cumsum() - stack_sizes
        lengths, count = sequences.lengths, len(stack_sizes)
        self._stacks = np.arange(count).repeat(stack_sizes)[sequences.models]
        self._rows = sequences.models - self.first_models[self._stacks]
        steps = ranges(np.zeros_like(lengths), lengths)
        blocks, rows = steps * count + self._stacks.repeat(lengths), self._rows.repeat(lengths)
        self.shared_steps, columns, is_new = _share_prefixes(sequences, states)

        self.heights = self._envelope(lengths - 1, self._rows + 1)
        widths = self._envelope(lengths - 1, sequences.ranks + 1)
        self.corner_widths = widths.copy()  # at each step, of the cells of the step before that go on
        head = np.flatnonzero(steps <= self.shared_steps)
        later = head[steps[head] > 0]
        widths[: self.shared_steps + 1] = self.corner_widths[: self.shared_steps + 1] = 0
        np.maximum.at(widths.ravel(), blocks[head], columns[head] + 1)
        np.maximum.at(self.corner_widths.ravel(), blocks[later], columns[later - 1] + 1)
        self.blocks = Blocks.of(self.heights, widths)
        self.parent_blocks = Blocks.of(*(own[: self.shared_steps + 1] for own in (self.heights, self.corner_widths)))
        self.size, self.parents_size = self.blocks.borders[-1], self.parent_blocks.borders[-1]

        self.cells = self.blocks.cells(blocks, rows, columns)
        self.end_cells = self._end_cells()
        # Here the parent cells come first in the numbering, and the others follow.
        targets = self.cells + self.parents_size
        targets[later] = self.parent_blocks.cells(blocks[later], rows[later], columns[later - 1])
        self._list_transitions(np.flatnonzero(is_new[:-1] & (steps[1:] > 0)), targets)

        new = later[is_new[later]]
        is_first = is_new[new - 1]
        self.parents = np.zeros(self.size, dtype=np.int64)  # of each cell that follows a shared step
        self.parents[self.cells[new]] = targets[new]
        self.first_children = np.full(self.parents_size, self.size)  # of each parent cell; `size` for none
        self.first_children[targets[new[is_first]]] = self.cells[new[is_first]]
        self.other_children = np.sort(self.cells[new[~is_first]])

    def early_ends(self) -> tuple[Ints, Ints]:
        """The sequences that end in a shared step, inside the corner that goes on; and the parent cell of each."""
        lengths = self.sequences.lengths
        ended = np.flatnonzero(lengths <= min(self.shared_steps, len(self.heights) - 1))
        blocks, rows = lengths[ended] * len(self.stack_sizes) + self._stacks[ended], self._rows[ended]
        columns = self.end_cells[ended] - self.blocks.cells(blocks - len(self.stack_sizes), rows, 0 * rows)
        inside = (rows < self.heights.take(blocks)) & (columns < self.corner_widths.take(blocks))
        return ended[inside], self.parent_blocks.cells(blocks[inside], rows[inside], columns[inside])

    def _end_cells(self) -> Ints:
        """Each sequence's last cell. After the shared steps, it runs on through padding while its column lasts."""
        lengths, ranks, stacks = self.sequences.lengths, self.sequences.ranks, self._stacks
        padded = np.minimum(*(self._envelope(keys, lengths)[keys, stacks] for keys in (self._rows, ranks)))
        after_padding = self.blocks.cells((padded - 1) * len(self.stack_sizes) + stacks, self._rows, ranks)
        return np.where(lengths > self.shared_steps, after_padding, self.cells[lengths.cumsum() - 1])

    def _list_transitions(self, sources: Ints, targets: Ints) -> None:
        """The cells before and after each transition, model by model, padded to the most in the model's stack."""
        counts = np.bincount(self.sequences.position_models[sources], minlength=self.stack_sizes.sum())
        self.most_transitions = np.maximum.reduceat(counts, self.first_models)
        rooms = self.most_transitions.repeat(self.stack_sizes)
        self.sources, self.targets = (
            np.zeros(rooms.sum(), np.int64),
            np.full(rooms.sum(), self.parents_size + self.size),
        )
        filled = ranges(rooms.cumsum() - rooms, counts)
        self.sources[filled], self.targets[filled] = self.cells[sources], targets[sources + 1]

    def _envelope(self, keys: Ints, values: Ints) -> Ints:
        """For each key and stack, the largest value among the stack's sequences with that key or a later one."""
        stacks = len(self.stack_sizes)
        largest = np.zeros((keys.max() + 1, stacks), dtype=np.int64)
        np.maximum.at(largest.ravel(), keys * stacks + self._stacks, values)
        return np.maximum.accumulate(largest[::-1])[::-1].copy()


def _share_prefixes(sequences: Sequences, states: int) -> tuple[int, Ints, Flags]:
    """For how many steps sharing pays; each position's column; and whether it is the first position in its cell.

    A sequence's last symbol keeps a cell of its own, from which the backward pass starts.
    """
    lengths, ranks = sequences.lengths, sequences.ranks
    columns, is_new = ranks.repeat(lengths), np.ones(len(sequences.symbols), dtype=bool)
    running, prefixes, symbols = np.arange(len(lengths)), sequences.models, int(sequences.symbols.max()) + 1
    step = 0
    while True:
        positions, goes_on = sequences.starts[running] + step, lengths[running] > step + 1
        keys = np.where(goes_on, prefixes * symbols + sequences.symbols[positions], -1 - running)
        _, firsts, prefixes = np.unique(keys, return_index=True, return_inverse=True)
        if (len(running) - len(firsts)) * cell_cost(states) <= _SHARING_COST + len(firsts) * states * _GATHER_COST:
            return step, columns, is_new
        order, first = np.arange(len(running)), firsts[prefixes]
        is_new[positions] = is_first = first == order
        numbers = is_first.cumsum()
        columns[positions] = numbers[first] - numbers[order - ranks[running]]
        running, prefixes, step = running[goes_on], prefixes[goes_on], step + 1
