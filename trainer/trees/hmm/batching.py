"""Which fits advance together: similar ones, for as long as the calls saved outweigh the padding added."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from trainer.runtime.arrays import Floats, Ints
from trainer.trees.hmm.samples import Samples

_BATCH_CELLS = 2**20  # Cells x states; bounds a batch's tables, and leaves work to share among jobs.
# Roughly the nanoseconds of overhead in one iteration: of a batch, and of one step of a batch, a band or a lone model.
_BATCH_COST, _STEP_COST, _BAND_COST, _LONE_COST = 150_000, 1500, 3000, 900


class BatchPlan(NamedTuple):
    """One batch."""

    models: Ints  # band by band, and in a band those with the longest sequences first
    band_sizes: Ints


def plan_batches(samples: Samples, states: Ints) -> list[BatchPlan]:
    """A batch has similar numbers of states, and a band in it similar amounts of data.

    The plans depend on the samples alone, so every number of jobs gives the same bits.
    """
    depths = samples.lengths[samples.firsts[:-1]]
    rows = np.bincount(samples.models, samples.lengths).astype(np.float64)
    cell_costs = 20 + states * (3 + states / 5)  # in nanoseconds
    loads, plans = (rows + 2 * states) * states, []
    for alike in _runs(np.arange(len(states)), cell_costs, rows + states, _BATCH_COST + _STEP_COST * depths):
        by_size = alike[np.argsort(-rows[alike], kind="stable")]
        for models in portions(by_size, loads[by_size], _BATCH_CELLS):
            bands = list(_bands(models, rows, depths, cell_costs[models].max()))
            plans.append(BatchPlan(np.concatenate(bands), np.array(list(map(len, bands)))))
    return plans


def portions(items: Ints, sizes: Floats, limit: int) -> list[Ints]:
    """Consecutive items, about `limit` at a time by their sizes."""
    numbers = (sizes.cumsum() - sizes) // limit
    return np.split(items, np.flatnonzero(numbers[1:] != numbers[:-1]) + 1)


def _bands(models: Ints, rows: Floats, depths: Ints, cell_cost: float) -> Iterator[Ints]:
    for band in _runs(models, rows, np.full(len(rows), cell_cost), _BAND_COST * (depths + 1)):
        padding = len(band) * rows[band[0]] - rows[band].sum()
        band = band[np.argsort(-depths[band], kind="stable")]
        if _BAND_COST * depths[band[0]] + padding * cell_cost < _LONE_COST * (depths[band] + 5).sum():
            yield band
        else:
            yield from band[:, None]


def _runs(models: Ints, sizes: Floats, weights: Floats, overheads: Ints) -> Iterator[Ints]:
    """Largest first. A run ends where padding to its first size costs more than the overhead of another run."""
    models = models[np.argsort(-sizes[models], kind="stable")]
    while len(models):
        waste = ((sizes[models[0]] - sizes[models]) * weights[models]).cumsum()
        count = waste.searchsorted(overheads[models[0]])
        yield models[:count]
        models = models[count:]
