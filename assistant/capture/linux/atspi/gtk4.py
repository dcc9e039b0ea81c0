"""Finding things in GTK 4, which knows no places on screen and keeps its pop-ups within their buttons."""

from assistant.capture.backend import Unanswered
from assistant.capture.linux.atspi.bus import Ref
from assistant.capture.linux.atspi.elements import Elements

_STEP = 4
"""Less than the padding of a button or a field."""
_GAP = 8
"""A drop-down's list has this much of its window between itself and its button, at most."""
_DEEPEST = 60


def widget_at(elements: Elements, root: Ref, x: int, y: int) -> Ref:
    """GTK answers with nothing for a button's icon or a field's text, so the padding to their left is asked."""
    for left in range(x, -1, -_STEP):
        if widget := elements.child_at(root, left, y):
            if left == x or ((box := elements.extents([widget])[0]) and box.holds(x, y)):
                return widget
            break
    raise Unanswered


def popover(elements: Elements, root: Ref, size: tuple[int, int], depth: int = 0) -> Ref | None:
    """Its size is all that it shares with its window on screen."""
    children = elements.showing(elements.children(root)) if depth < _DEEPEST else []
    for child, box in zip(children, elements.extents(children), strict=True):
        fits = box and box.width == size[0] and 0 <= size[1] - box.height <= _GAP
        if box and (found := child if fits else popover(elements, child, size, depth + 1)):
            return found
    return None
