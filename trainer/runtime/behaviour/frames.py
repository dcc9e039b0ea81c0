"""What every behaviour model learns from and answers about, and the common scale of its features."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import NamedTuple, TypeAlias

import numpy as np
from numpy.typing import NDArray

from trainer.runtime.archive import require_numbers
from trainer.runtime.arrays import Flags, Floats, Ints, ranges

LIMIT = 5.0
"""Standard deviations."""
_SMALLEST_UNIT, _LARGEST = 1e-100, 1e100
_KNEE = 4.0
Names: TypeAlias = NDArray[np.str_]

DEFAULT_SECONDS = 60.0
UNLABELLED = ""
_SESSIONS_AT_ONCE = 512


@dataclass(frozen=True)
class Frames:
    """Sessions of frames, end to end."""

    features: tuple[str, ...]
    values: Floats
    """[frame, feature]; NaN is a missing value."""
    labels: Names
    """[frame]"""
    lengths: Ints
    """[session]"""
    users: Names
    """[session]"""
    seconds: float = DEFAULT_SECONDS
    """The length of one frame."""

    @property
    def starts(self) -> Ints:
        return starts_of(self.lengths)

    @property
    def behaviours(self) -> tuple[str, ...]:
        return tuple(sorted(set(self.labels.tolist()) - {UNLABELLED}))

    @property
    def labelled_sessions(self) -> Flags:
        return np.logical_or.reduceat(self.labels != UNLABELLED, self.starts)

    def select(self, sessions: Ints) -> "Frames":
        lengths, users = self.lengths[sessions], self.users[sessions]
        rows = ranges(self.starts[sessions], lengths)
        return replace(self, values=self.values[rows], labels=self.labels[rows], lengths=lengths, users=users)

    def cut(self, longest: int | None = None) -> "Frames":
        """The same frames, with a new session wherever the label changes and after every `longest` frames."""
        is_start = np.append(True, self.labels[1:] != self.labels[:-1])
        is_start[self.starts] = True
        if longest:
            is_start |= (np.arange(len(is_start)) - np.flatnonzero(is_start)[np.cumsum(is_start) - 1]) % longest == 0
        starts = np.flatnonzero(is_start)
        users = np.repeat(self.users, self.lengths)[starts]
        return replace(self, lengths=np.diff(starts, append=len(is_start)), users=users)

    def recordings(self) -> "Frames":
        """Every stretch under one label as a session of its own: the paper's homogeneous sessions."""
        stretches = self.cut()
        return stretches.select(np.flatnonzero(stretches.labels[stretches.starts] != UNLABELLED))

    def joined(self, groups: Ints) -> "Frames":
        """The same frames, with neighbouring sessions of one group as one session."""
        firsts = np.flatnonzero(np.append(True, groups[1:] != groups[:-1]))
        return replace(self, lengths=np.add.reduceat(self.lengths, firsts), users=self.users[firsts])


class TimeSlice(NamedTuple):
    """The frames at one position of several sessions."""

    position: int
    sessions: Ints
    rows: Ints


def starts_of(lengths: Ints) -> Ints:
    return np.cumsum(lengths) - lengths


def session_means(values: Floats, lengths: Ints) -> Floats:
    return np.add.reduceat(values, starts_of(lengths)) / lengths[:, None]


def by_step(lengths: Ints) -> Iterator[TimeSlice]:
    """Walk many sessions side by side, so that a recursion over time costs one array operation a position."""
    starts, longest_first = starts_of(lengths), np.argsort(-lengths, kind="stable")
    for first in range(0, len(lengths), _SESSIONS_AT_ONCE):
        batch = longest_first[first : first + _SESSIONS_AT_ONCE]
        still_going = np.searchsorted(-lengths[batch], -np.arange(lengths[batch[0]]))
        for position, count in enumerate(still_going.tolist()):
            yield TimeSlice(position, batch[:count], starts[batch[:count]] + position)


@dataclass(frozen=True)
class Scaling:
    """(asinh(value / unit) - centre) * gain: linear near zero and logarithmic far from it."""

    unit: Floats
    centre: Floats
    gain: Floats

    @classmethod
    def of(cls, values: Floats) -> "Scaling":
        unit = np.array([_unit(column[~np.isnan(column)]) for column in values.T])
        compressed = np.ma.masked_invalid(_compressed(values, unit))
        spread = np.ma.filled(compressed.std(axis=0), 0)
        gain = np.divide(1, spread, out=np.zeros_like(spread), where=spread > 1e-10)
        return cls(unit, np.ma.filled(compressed.mean(axis=0), 0), gain)

    def __call__(self, values: Floats) -> Floats:
        """A missing value becomes the mean."""
        scaled: Floats = (_compressed(values, self.unit) - self.centre) * self.gain
        return np.nan_to_num(scaled).clip(-LIMIT, LIMIT)

    def check(self, features: int) -> None:
        require_numbers(self.unit, (features,), "units", least=_SMALLEST_UNIT)
        require_numbers(self.centre, (features,), "centres")
        require_numbers(self.gain, (features,), "gains")


def _compressed(values: Floats, unit: Floats) -> Floats:
    return np.arcsinh(values.clip(-_LARGEST, _LARGEST) / unit)  # type: ignore[no-any-return]


def _unit(column: Floats) -> float:
    """Counts and durations are skewed, so they are compressed early; signed values only in their far tails."""
    if not column.any():
        return 1.0
    typical = np.median(np.abs(column[column != 0]).clip(max=_LARGEST))
    return float(np.clip(typical * _KNEE if column.min() < 0 else typical / _KNEE, _SMALLEST_UNIT, 1e12))
