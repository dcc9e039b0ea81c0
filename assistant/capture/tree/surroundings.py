"""What the text round a control says about it: its label, its caption, its row and its column."""

import itertools
from collections.abc import Iterator, Sequence

from assistant.capture.backend import Kind, Node
from assistant.capture.events import Rect
from assistant.capture.naming import labels

_BOUNDARIES = (Kind.WINDOW, Kind.DIALOG, Kind.PAGE, Kind.DOCUMENT, Kind.MENU, Kind.TOOLBAR)
_TOGGLES = (Kind.CHECK_BOX, Kind.OPTION)
_LABEL_LEVELS = 4
"""How many boxes may lie between a control and the one that also holds its label."""
_MOST_SIBLINGS = 60
_SLACK = 4
_LINE_GAP = 24


def holders(node: Node) -> Iterator[Node]:
    """From the innermost."""
    while parent := node.parent:
        yield (node := parent)


def text_within(node: Node) -> str:
    """Only plain text counts: a tab may hold a whole page, and a row a field."""
    level: Sequence[Node] = [node]
    for _ in range(5):
        level = [child for parent in level[:4] for child in parent.children[:6]]
        texts = (each.name for each in level if each.is_text or each.kind in (Kind.CELL, Kind.LINK))
        if name := next(filter(_is_wording, texts), ""):
            return name
        level = [each for each in level if each.kind in (None, Kind.CELL)]
    return ""


def nearest_label(node: Node) -> str:
    """The text beside a control or just above it, with no other control between them."""
    box = node.place
    for inner, holder in itertools.islice(_levels(node), _LABEL_LEVELS if box else 0):
        # GTK's tables have no rows, and a box in one goes by the cell beside it.
        is_cell = holder.kind is Kind.LIST and node.kind is Kind.CHECK_BOX and inner.kind is not Kind.ROW
        if box is None or (holder.kind in (Kind.LIST, Kind.TOOLBAR) and not is_cell):
            break
        siblings = holder.children[: None if is_cell else _MOST_SIBLINGS]
        others = [(each, each.place) for each in siblings if each.handle != inner.handle]
        others = [(each, at) for each, at in others if not (is_cell and each.kind is Kind.CHECK_BOX)]
        level = [(each, at) for each, at in others if at and _is_level(at, box) and not _is_ornament(each)]
        before = [(box.x - at.x - at.width, each) for each, at in level if at.x + at.width <= box.x + _SLACK]
        after = [(at.x, each) for each, at in level if at.x > box.x and node.kind in _TOGGLES]
        above = [(box.y - at.y - at.height, each) for each, at in others if at and _is_just_above(at, box)]
        for side in (after, before, [] if node.kind in (*_TOGGLES, Kind.BUTTON) or before else above):
            if side and (text := _plain_text(min(side, key=lambda each: each[0])[1])):
                return text
        if before:
            break
        if holder.is_text and _is_label(holder.name):
            return holder.name  # Firefox gives text no node of its own.
    return ""


def caption(node: Node, most_levels: int = 12) -> str:
    """The legend, group title or heading that a control stands under; for an option or list, also a line of text."""
    for level, (inner, holder) in enumerate(itertools.islice(_levels(node), most_levels)):
        if (
            holder.kind is None
            and not holder.is_text
            and _is_label(name := labels.wording(holder.name) or holder.label)
        ):
            return name
        takes_text = level < _LABEL_LEVELS and node.kind in (*_TOGGLES, Kind.LIST)
        earlier = _preceding(inner, holder, by_place=takes_text)
        for index, each in enumerate(earlier):
            if heading := _heading(each, depth=3 if index < 3 else 0):
                return heading
            # Text that follows another option is that one's label.
            is_taken = any(other.kind in _TOGGLES and not other.name for other in earlier[index + 1 : index + 2])
            if takes_text and not is_taken and index < 8 and not each.labelled and (text := _plain_text(each)):
                return text
    return ""


def row_text(node: Node) -> str:
    """The first text in the row that holds a control, or else on its line."""
    box = node.place
    for inner, holder in itertools.islice(_levels(node), _LABEL_LEVELS + 1):
        if holder.kind is Kind.ROW:
            return text_within(holder)
        if box and holder.kind is not Kind.CELL:
            others = [each for each in holder.children if each.handle != inner.handle]
            line = [(at.x, each) for each in others if (at := each.place) and _is_level(at, box) and at.x < box.x]
            texts = (_plain_text(each) for _, each in sorted(line, key=lambda each: each[0]))
            if text := next(filter(None, texts), ""):
                return text
        if holder.kind is Kind.LIST:
            break
    return ""


def column_heading(node: Node) -> str:
    """Where the table has rows, of which the first holds the headings."""
    cell = next((each for each in (node, *itertools.islice(holders(node), 4)) if each.kind is Kind.CELL), None)
    table = cell and next((each for each in holders(cell) if each.kind is Kind.LIST), None)
    if not (cell and table and cell.parent and cell.parent.kind is Kind.ROW):
        return ""
    groups = ([each] if each.kind else each.children for each in table.children[:3])
    first = next((each for group in groups for each in group[:1] if each.kind is Kind.ROW), None)
    cells = [each.handle for each in cell.parent.children]
    if first is None or first.handle == cell.parent.handle or len(first.children) != len(cells):
        return ""
    heading = first.children[cells.index(cell.handle)] if cell.handle in cells else None
    return heading.name if heading and heading.is_heading else ""


def neighbours(node: Node) -> Iterator[Node]:
    """The other controls of its kind in its bar, list or group."""
    for depth, (inner, holder) in enumerate(itertools.islice(_levels(node), 3)):
        level = [each for each in holder.children[:_MOST_SIBLINGS] if each.handle != inner.handle]
        for _ in range(depth):
            level = [child for each in level[:6] for child in ([each] if each.kind is node.kind else each.children[:6])]
        yield from (each for each in level if each.kind is node.kind)


def _levels(node: Node) -> Iterator[tuple[Node, Node]]:
    """Each holder with its child that leads to the node, as far as the dialog, page or window."""
    for holder in holders(node):
        yield node, holder
        if holder.kind in _BOUNDARIES:
            return
        node = holder


def _preceding(node: Node, holder: Node, by_place: bool) -> list[Node]:
    """The nearest first. GTK lists a grid's children in no useful order."""
    siblings = list(holder.children)
    if by_place and len(siblings) <= _MOST_SIBLINGS and (box := node.place):
        placed = [(at, each) for each in siblings if (at := each.place) and each.handle != node.handle]
        earlier = [(at, each) for at, each in placed if (at.x < box.x if _is_level(at, box) else at.y < box.y)]
        # Another column of a dialog has captions of its own.
        earlier = [(at, each) for at, each in earlier if _is_level(at, box) or at.x + at.width > box.x - _LINE_GAP]
        earlier = [(at, each) for at, each in earlier if at.x < box.x + max(box.width, _LINE_GAP)]
        return [each for at, each in sorted(earlier, key=lambda each: (-each[0].middle[1] // 10, -each[0].x))]
    return list(itertools.takewhile(lambda each: each.handle != node.handle, siblings))[::-1]


def _heading(node: Node, depth: int) -> str:
    """Also of a box that holds little but a heading. One that holds more is a section of its own."""
    if node.is_heading and node.kind is None:
        return node.name or text_within(node)
    children = node.children if depth and node.kind in (None, Kind.BUTTON) and not node.is_text else ()
    return _heading(children[0], depth - 1) if 0 < len(children) <= 1 + (node.kind is Kind.BUTTON) else ""


def _plain_text(node: Node, depth: int = 3) -> str:
    """The first text of a label or of a box that holds no control."""
    if node.is_text or (node.kind is Kind.CELL and node.name):
        return node.name if _is_label(node.name) else ""
    children = node.children if node.kind in (None, Kind.CELL) and depth and not labels.wording(node.name) else ()
    if len(children) > 4 or any(child.kind not in (None, Kind.CELL) for child in children):
        return ""
    return next(filter(None, (_plain_text(child, depth - 1) for child in children)), "")


def _is_ornament(node: Node) -> bool:
    """Such as an icon or a spacer."""
    return node.kind is None and not (node.is_text or node.children)


def _is_level(one: Rect, other: Rect) -> bool:
    low, high = sorted((one, other), key=lambda each: each.height)
    return high.y <= low.middle[1] < high.y + high.height and one.height <= 4 * max(other.height, _LINE_GAP)


def _is_just_above(text: Rect, box: Rect) -> bool:
    is_in_line = text.x < box.x + box.width and box.x < text.x + text.width
    return is_in_line and -_SLACK <= box.y - text.y - text.height <= _LINE_GAP


def _is_label(text: str) -> bool:
    return len(text) <= labels.LONGEST_LABEL and any(map(str.isalpha, text))


def _is_wording(text: str) -> bool:
    """Not a bullet or the number of a list item."""
    return any(map(str.isalnum, text)) and not (len(text.strip()) <= 4 and text.strip()[-1] in ".)")
