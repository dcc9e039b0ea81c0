"""Goes up and down a tree, visiting only what shows."""

import contextlib
from collections import deque
from collections.abc import Collection, Iterator

from assistant.capture.backend import Kind, Unanswered, Window
from assistant.capture.events import Rect
from assistant.capture.tree.element import Chain, Element, Frozen, Tree, meet

_DEEPEST = 100
_MOST_OPENED = 1500
_MOST_ROWS = 80
_ROW_KINDS = frozenset({Kind.ROW, Kind.CELL})
_OTHER_KINDS: dict[Kind | None, Kind] = {Kind.OPTION: Kind.TAB, Kind.MENU_ITEM: Kind.BUTTON}
"""What an element may turn out to be, given what holds it."""
# An open menu is a window of its own, so its entry is not looked into.
_LEAVES = frozenset(
    {Kind.BUTTON, Kind.CHECK_BOX, Kind.OPTION, Kind.SLIDER, Kind.LINK, Kind.MENU_ITEM}
    | {Kind.FIELD, Kind.TEXT_AREA, Kind.PASSWORD}
)


def ancestry(tree: Tree, element: Element) -> Chain:
    chain = [element]
    while parent := tree.parent(chain[-1]):
        if len(chain) == _DEEPEST:
            raise Unanswered  # Its top was not reached, so it may be in any page.
        chain.append(parent)
    return tuple(reversed(chain))


def children(tree: Tree, element: Element) -> list[Element]:
    """Nothing for an element that has gone meanwhile."""
    try:
        return tree.children(element)
    except Frozen:
        raise
    except Unanswered:
        return []


def walk(
    tree: Tree,
    window: Window,
    start: Chain,
    kinds: Collection[Kind],
    most: int = _MOST_OPENED,
    scrolled: bool = False,
    other_windows: Collection[Rect | None] = (),
) -> Iterator[Chain]:
    """The showing descendants that may be of these kinds, nearest first. `most` elements are looked into.

    With `scrolled`, also those of a page that are out of view. Windows and dialogs within the window are looked into,
    as Office's panes and Store applications need, unless their place shows them to be among `other_windows`.
    """
    waiting = deque([start])
    for _ in range(most):
        if not waiting:
            return
        chain = waiting.popleft()
        if chain[-1].kind is Kind.LIST and all(each.kind is not Kind.PAGE for each in chain):
            if not _ROW_KINDS.isdisjoint(kinds):
                yield from _rows_in_view(tree, window, chain)
            continue
        is_all_wanted = scrolled and any(each.kind is Kind.PAGE for each in chain)
        for child in children(tree, chain[-1]):
            # A box of no size may still hold what shows.
            if child.place and not is_all_wanted and (child.is_hidden or not meet(child.place, window.place)):
                continue
            if child.place and _may_be(child, kinds):
                yield (*chain, child)
            is_own_window = child.kind in (Kind.WINDOW, Kind.DIALOG) and child.place in other_windows
            if _is_worth_opening(child, kinds) and not is_own_window:
                waiting.append((*chain, child))


def _may_be(element: Element, kinds: Collection[Kind]) -> bool:
    return element.kind in kinds or (Kind.TEXT if element.is_text else _OTHER_KINDS.get(element.kind)) in kinds


def _is_worth_opening(element: Element, kinds: Collection[Kind]) -> bool:
    if element.kind is Kind.DOCUMENT:
        return Kind.LIST in kinds
    if element.kind is Kind.PAGE:
        return not set(kinds) <= {Kind.PAGE, Kind.MENU_BAR}
    return element.has_parts or (element.kind not in _LEAVES and not element.is_text)


def _rows_in_view(tree: Tree, window: Window, chain: Chain) -> Iterator[Chain]:
    """By pointing at them: an application would hang while it made every row of a long list."""
    place = chain[-1].place
    if place is None:
        return
    y, last = place.y + 4, chain[-1]
    for _ in range(_MOST_ROWS):
        if y >= place.y + place.height:
            return
        row = tree.at(window, place.x + min(place.width // 4, 60), y)
        if row == chain[-1] or row == last or row.place is None or row.place.height >= place.height:
            y += 12
            continue
        with contextlib.suppress(ValueError):
            found = ancestry(tree, row)
            yield chain + found[found.index(chain[-1]) + 1 :]
        y, last = max(y + 8, row.place.y + row.place.height + 4), row
