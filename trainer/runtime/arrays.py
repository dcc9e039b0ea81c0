"""Array types and the few array operations that several models share."""

from typing import TypeAlias

import numpy as np
from numpy.typing import NDArray

Floats: TypeAlias = NDArray[np.float64]
Ints: TypeAlias = NDArray[np.int64]
Flags: TypeAlias = NDArray[np.bool_]


def softmax(scores: Floats) -> Floats:
    """Probabilities along the last axis, from log scores."""
    weights: Floats = np.exp(scores - scores.max(axis=-1, keepdims=True))
    weights /= weights.sum(axis=-1, keepdims=True)
    return weights


def distinct(values: Ints) -> Ints:
    """Sorted. `np.unique` would import `numpy.ma`, a mebibyte that the tray has no other use for."""
    ordered = np.sort(values)
    is_new: Flags = np.diff(ordered, prepend=ordered[:1] - 1) != 0
    return ordered[is_new]


def sums(groups: Ints, values: Floats | Ints, size: int) -> Floats:
    """The sum of the values in each of `size` groups. `np.bincount` gives integers when there are no values."""
    return np.bincount(groups, values, size).astype(float, copy=False)


def ranges(starts: Ints, lengths: Ints) -> Ints:
    """The ranges start..start+length, end to end."""
    places: Ints = np.repeat(starts - (np.cumsum(lengths) - lengths), lengths) + np.arange(lengths.sum())
    return places


def running_sums(values: Floats, lengths: Ints) -> Floats:
    """Cumulative sums along the first axis, starting afresh with each of the consecutive runs of `lengths` rows."""
    sums = np.cumsum(values, axis=0)
    starts = np.cumsum(lengths) - lengths
    sums -= np.repeat(sums[starts] - values[starts], lengths, axis=0)
    return sums
