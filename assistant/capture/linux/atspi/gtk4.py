"""Finding things in GTK 4, which knows no places on screen and keeps its pop-ups within their buttons."""

import contextlib
from collections.abc import Sequence

from assistant.capture.backend import Unanswered
from assistant.capture.linux.atspi.bus import Ref
from assistant.capture.linux.atspi.elements import Elements

_STEP = 4
"""Less than the padding of a button or a field."""
_GAP = 8
"""A drop-down's list has this much of its window between itself and its button, at most."""


def widget_at(elements: Elements, root: Ref, x: int, y: int) -> Ref:
    """GTK answers with nothing for a button's icon or a field's text, so the padding to their left is asked."""
    for left in range(x, -1, -_STEP):
        if widget := elements.child_at(root, left, y):
            if left == x or ((box := elements.extents([widget])[0]) and box.holds(x, y)):
                return widget
            break
    raise Unanswered


def popover(elements: Elements, root: Ref, size: tuple[int, int], announced: Sequence[Ref]) -> Ref | None:
    """Its size is all that it shares with its window on screen. Most hold the focus, which saves a long search."""
    holders: list[Ref] = []
    for ref in reversed(announced):
        with contextlib.suppress(Unanswered):
            holders += chain[1:] if (chain := elements.ancestry(ref))[:1] == [root] else []
    if found := _of_size(elements, list(dict.fromkeys(holders)), size)[0]:
        return found
    level = [root]
    while level and not found:
        children = [child for family in elements.children_of(level) for child in family]
        found, level = _of_size(elements, children, size)
    return found


def _of_size(elements: Elements, refs: list[Ref], size: tuple[int, int]) -> tuple[Ref | None, list[Ref]]:
    """The first that shows at this size, and all that have any."""
    boxes = {ref: box for ref, box in zip(refs, elements.extents(refs), strict=True) if box}
    fitting = [ref for ref, box in boxes.items() if box.width == size[0] and 0 <= size[1] - box.height <= _GAP]
    return next(iter(elements.showing(fitting)), None), list(boxes)
