"""A step's words where there is no live ring to point at its control."""

import re

from assistant.engine.hints.step import Step

_NAME_OR_RING = re.compile(r"(“[^”]*”)|\bringed ")


def words_without_ring(step: Step, is_marked: bool) -> str:
    """`is_marked` says that a picture marks the control. Names and the author's own words stay as they are."""
    return step.words or _NAME_OR_RING.sub(lambda found: found[1] or "marked " * is_marked, step.text)


def needs_ring(step: Step) -> bool:
    """Whether only the ring tells which control it means."""
    return words_without_ring(step, False) != step.text
