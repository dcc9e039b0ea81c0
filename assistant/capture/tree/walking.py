"""Goes up and down a tree, visiting only what shows."""

import contextlib
import itertools
from collections import deque
from collections.abc import Callable, Collection, Iterator
from dataclasses import replace

from assistant.capture.backend import Kind, Unanswered, Window
from assistant.capture.events import Rect
from assistant.capture.tree.element import MOST_ROWS, Chain, Element, Frozen, Tree, meet

_DEEPEST = 100
_MOST_OPENED = 1500
_ROW_KINDS = frozenset({Kind.ROW, Kind.CELL})
_OTHER_KINDS: dict[Kind | None, Kind] = {Kind.OPTION: Kind.TAB, Kind.MENU_ITEM: Kind.BUTTON}
"""What an element may turn out to be, given what holds it."""
# An open menu is a window of its own, so its entry is not looked into.
_LEAVES = frozenset(
    {Kind.BUTTON, Kind.CHECK_BOX, Kind.OPTION, Kind.SLIDER, Kind.LINK, Kind.MENU_ITEM}
    | {Kind.FIELD, Kind.TEXT_AREA, Kind.PASSWORD}
)
_IN_ROWS = _LEAVES | {Kind.CHOICE, Kind.TAB}


def ancestry(tree: Tree, element: Element) -> Chain:
    chain = [element]
    while parent := tree.parent(chain[-1]):
        if len(chain) == _DEEPEST:
            raise Unanswered  # Its top was not reached, so it may be in any page.
        chain.append(parent)
    return tuple(itertools.accumulate(reversed(chain), _held))


def children(tree: Tree, element: Element) -> list[Element]:
    return _ask(tree.children, element) or []


def rows(tree: Tree, holder: Element) -> list[Element] | None:
    """As `Tree.rows`."""
    return _ask(tree.rows, holder)


def _ask(question: Callable[[Element], list[Element] | None], holder: Element) -> list[Element] | None:
    """Nothing for an element that has gone meanwhile."""
    try:
        found = question(holder)
    except Frozen:
        raise
    except Unanswered:
        return []
    return found and [_held(holder, each) for each in found]


def _held(holder: Element, element: Element) -> Element:
    return replace(element, kind=Kind.ROW, is_text=False) if holder.kind is Kind.LIST and element.is_item else element


def walk(
    tree: Tree,
    window: Window,
    start: Chain,
    kinds: Collection[Kind],
    scrolled: bool = False,
    other_windows: Collection[Rect | None] = (),
    is_satisfied: Callable[[], bool] = lambda: True,
    most: int = _MOST_OPENED,
) -> Iterator[Chain]:
    """The showing descendants that may be of these kinds, nearest first. `most` elements are looked into.

    With `scrolled`, also those of a page that are out of view. Windows and dialogs within the window are looked into,
    as Office's panes and Store applications need, unless their place shows them to be among `other_windows`.
    Lists are slow to go through, so other controls than rows are sought in them last, unless the caller `is_satisfied`.
    """
    waiting, passed = deque([start]), deque[Chain]()
    opens_lists = wants_rows = not _ROW_KINDS.isdisjoint(kinds)
    for _ in range(most):
        if not (waiting or opens_lists or _IN_ROWS.isdisjoint(kinds) or is_satisfied()):
            waiting, opens_lists = passed, True
        if not waiting:
            return
        chain = waiting.popleft()
        is_in_page = any(each.kind is Kind.PAGE for each in chain)
        is_list = chain[-1].kind is Kind.LIST and not is_in_page
        if is_list and not opens_lists:
            passed.append(chain)
            continue
        found = (rows if is_list else children)(tree, chain[-1])
        if found is None and wants_rows:
            yield from _rows_in_view(tree, window, chain)
        for child in found or ():
            # A box of no size may still hold what shows, and so may a branch that has scrolled away.
            is_away = child.place and (child.is_hidden or not meet(child.place, window.place))
            is_wanted = not is_away or (scrolled and is_in_page)
            if not (is_wanted or (child.kind is Kind.ROW and child.is_open)):
                continue
            if is_wanted and child.place and _may_be(child, kinds):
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
        return not (element.address and set(kinds) <= {Kind.PAGE, Kind.MENU_BAR})
    return element.has_parts or (element.kind not in _LEAVES and not element.is_text)


def _rows_in_view(tree: Tree, window: Window, chain: Chain) -> Iterator[Chain]:
    """By pointing at them: an application would hang while it made every row of a long list."""
    place = chain[-1].place
    if place is None:
        return
    y, last = place.y + 4, chain[-1]
    for _ in range(MOST_ROWS):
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
