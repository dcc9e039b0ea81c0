"""Finding where one picture's window lies in another, which may be cropped or have a dialog that sticks out."""

import io
from collections import Counter
from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray
from PIL import Image

from assistant.engine.hints.step import Box

_STRIP = 64
_MOST_STRIPS = 24
_FEWEST_EDGES = 8
_FEWEST_VOTES = 3
_CONTRAST = 64
"""Each picture has its own palette, so only strong edges are the same in two."""


def shift_between(one: bytes, other: bytes) -> tuple[int, int] | None:
    """How far right and down the first PNG's content lies in the second. None if it is not found there.

    Strips of pixels that are rich in edges, such as a line through a menu bar, are sought and vote on the shift.
    """
    edges, others = _edges(one), _edges(other)
    sought, width = others.tobytes(), others.shape[1]
    columns = edges.shape[1] // _STRIP
    richness = edges[:, : columns * _STRIP].reshape(len(edges), columns, _STRIP).sum(axis=2)
    rich = np.argwhere(richness >= _FEWEST_EDGES).tolist()
    votes = Counter[tuple[int, int]]()
    for y, column in rich[:: len(rich) // _MOST_STRIPS + 1]:
        x = column * _STRIP
        if (at := sought.find(edges[y, x : x + _STRIP].tobytes())) >= 0:
            votes[at % width - x, at // width - y] += 1
    return next((shift for shift, count in votes.most_common(1) if count >= _FEWEST_VOTES), None)


def shifted_into(boxes: Sequence[Box], shift: tuple[int, int], size: tuple[int, int]) -> list[Box]:
    """Those that still touch a picture of this size."""
    moved = [(x + shift[0], y + shift[1], width, height) for x, y, width, height in boxes]
    return [(x, y, width, height) for x, y, width, height in moved if -width < x < size[0] and -height < y < size[1]]


def _edges(png: bytes) -> NDArray[np.bool_]:
    grey = np.asarray(Image.open(io.BytesIO(png), formats=["PNG"]).convert("L"), np.int16)
    return np.abs(np.diff(grey, axis=1)) > _CONTRAST
