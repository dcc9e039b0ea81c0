"""Carrying one picture's black-out over to the task's other pictures."""

from collections.abc import Iterator, Sequence
from functools import reduce
from typing import NamedTuple

from assistant.engine.hints.step import Box, Illustration, Step
from assistant.engine.procedures.aligning import shift_between, shifted_into
from assistant.engine.procedures.pictures import blacked_out, picture_size


class BlackOut(NamedTuple):
    step: int
    original: Illustration
    boxes: Sequence[Box]
    is_same_window: bool

    def applied(self) -> Illustration:
        return reduce(blacked_out, self.boxes, self.original)


def other_black_outs(steps: Sequence[Step], index: int, png: bytes, boxes: Sequence[Box]) -> Iterator[BlackOut]:
    """`boxes` were drawn on `png`, the picture of the step at `index`."""
    own, own_size = steps[index].action, picture_size(png)
    for at, step in enumerate(steps):
        if at == index or not (picture := step.picture and step.picture()):
            continue
        size = picture_size(picture.png)
        is_alike = size == own_size and bool(own and step.action and own.app == step.action.app)
        shift = (0, 0) if is_alike else shift_between(png, picture.png)
        if moved := shifted_into(boxes, shift or (0, 0), size):
            yield BlackOut(at, picture, moved, shift is not None)
