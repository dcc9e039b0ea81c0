"""Tells which way a control has been scrolled out of view."""

from typing import NamedTuple

from assistant.capture.backend import Kind, Node
from assistant.capture.tree.surroundings import holders

_LOWEST_VIEW = 30
_OPENERS = (Kind.MENU, Kind.MENU_ITEM, Kind.CHOICE, Kind.BUTTON)


class OutOfView(NamedTuple):
    scroller: Node
    is_below: bool


def out_of_view(node: Node) -> OutOfView | None:
    """The box to scroll first. Ask only about a control that does not show: a page's boxes may overflow freely."""
    if node.place is None:
        return _by_order(node)
    found, y = None, node.place.middle[1]
    around = list(holders(node))
    page = next((each.place for each in around if each.kind is Kind.PAGE), None)
    for holder in around:
        view = holder.place
        if holder.kind in _OPENERS or holder.parent is None:
            break
        if view is None or view.height < _LOWEST_VIEW:
            continue
        # A box that is as tall as the page, and has moved with it, only overflows.
        is_overflowing = page is not None and view.height > 0.95 * page.height and not page.holds(*view.middle)
        if not is_overflowing and not view.y <= y < view.y + view.height:
            found, y = OutOfView(holder, y >= view.y), view.middle[1]
    return found


def _by_order(node: Node) -> OutOfView | None:
    """GTK 3 gives no place for what is out of view, so its siblings must tell."""
    scroller = next((each for each in holders(node) if each.is_scroller or each.kind is Kind.LIST), None)
    while node.parent and node.parent.place is None:
        node = node.parent
    siblings = node.parent.children if node.parent else ()
    handles = [each.handle for each in siblings]
    shown = [(index, each.place.y) for index, each in enumerate(siblings) if each.place]
    if scroller is None or not shown or node.handle not in handles:
        return None
    is_reversed = shown[0][1] > shown[-1][1]
    return OutOfView(scroller, (handles.index(node.handle) > shown[-1][0]) != is_reversed)
