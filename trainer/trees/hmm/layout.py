"""Where the symbols of many sequences of many models lie, so that a time step is a few matrix products.

Models form bands. At each step a band has one block of (models, lanes) cells. A model's sequences lie in its lanes
longest first, and the models with the longest come first, so a band's next block is a corner of this one. Cells are
numbered by step and then by band; those that no sequence reaches are padding.
"""

from typing import NamedTuple

import numpy as np

from trainer.runtime.arrays import Floats, Ints, ranges
from trainer.trees.hmm.samples import Samples


class PaddedRows(NamedTuple):
    """One entry for each cell of the first step."""

    models: Ints
    weights: Floats  # 0 for an empty lane
    last_cells: Ints


class Layout:
    def __init__(self, samples: Samples, band_sizes: Ints) -> None:
        self.samples, self.band_sizes = samples, band_sizes
        self.first_models = band_sizes.cumsum() - band_sizes
        self._bands = np.arange(len(band_sizes)).repeat(band_sizes)[samples.models]
        self._places = samples.models - self.first_models[self._bands]
        # These three have the shape (steps, bands).
        self.heights = self._envelope(samples.lengths - 1, self._places + 1)
        self.widths = self._envelope(samples.lengths - 1, samples.lanes + 1)
        sizes = self.heights * self.widths
        self.firsts, self.size = sizes.cumsum().reshape(sizes.shape) - sizes, int(sizes.sum())
        self.steps = ranges(np.zeros_like(samples.lengths), samples.lengths)
        self.cells = self._cell(
            self.steps, *(own.repeat(samples.lengths) for own in (self._bands, self._places, samples.lanes))
        )
        self._move_counts = np.bincount(samples.models, samples.lengths - 1, band_sizes.sum()).astype(np.int64)
        self.most_moves = np.maximum.reduceat(self._move_counts, self.first_models)  # of a model, in each band
        self.room = max(self.size, int(self.most_moves @ band_sizes)) + 1

    def lanes(self) -> PaddedRows:
        samples, sizes = self.samples, self.heights[0] * self.widths[0]
        bands = np.arange(len(sizes)).repeat(sizes)
        places, lanes = np.divmod(np.arange(len(bands)) - self.firsts[0][bands], self.widths[0][bands])
        lengths = np.minimum(
            self._envelope(self._places, samples.lengths)[places, bands],
            self._envelope(samples.lanes, samples.lengths)[lanes, bands],
        )
        weights = np.zeros(len(bands))
        weights[self.cells[samples.starts]] = samples.weights
        return PaddedRows(self.first_models[bands] + places, weights, self._cell(lengths - 1, bands, places, lanes))

    def moves(self) -> Ints:
        """The cells before and after each move, model by model. -1 fills a model up to its band's `most_moves`."""
        rooms = self.most_moves.repeat(self.band_sizes)
        moves = np.full((2, rooms.sum()), -1)
        filled, later = ranges(rooms.cumsum() - rooms, self._move_counts), np.flatnonzero(self.steps)
        moves[0][filled], moves[1][filled] = self.cells[later - 1], self.cells[later]
        return moves

    def _cell(self, steps: Ints, bands: Ints, places: Ints, lanes: Ints) -> Ints:
        blocks = steps * len(self.band_sizes) + bands
        cells: Ints = self.firsts.take(blocks) + places * self.widths.take(blocks) + lanes
        return cells

    def _envelope(self, keys: Ints, values: Ints) -> Ints:
        """For each key and band, the largest value among the band's sequences with that key or a later one."""
        bands = len(self.band_sizes)
        largest = np.zeros((keys.max() + 1, bands), dtype=np.int64)
        np.maximum.at(largest.ravel(), keys * bands + self._bands, values)
        return np.maximum.accumulate(largest[::-1])[::-1]
