"""Searches an accessible tree a level at a time, visiting only what shows or can be scrolled into view.

AT-SPI's own search is used inside pages and toolbars alone: elsewhere it would walk every cell of a sheet.
"""

from collections.abc import Collection, Iterator
from typing import NamedTuple

from assistant.capture.backend import Kind
from assistant.capture.linux.atspi.bus import Ref
from assistant.capture.linux.atspi.elements import GTK_4, Elements
from assistant.capture.linux.atspi.roles import BLOCK_ROLES, KINDS, AtspiRole, AtspiState, roles_of

_DEEPEST = 60
_MOST_ROWS = 80
_MOST_ROWS_OF_CONTROLS = 40
_TALLEST_LINE = 100
_LEAVES = frozenset({Kind.BUTTON, Kind.CHECK_BOX, Kind.OPTION, Kind.FIELD, Kind.PASSWORD, Kind.SLIDER, Kind.LINK})
_BARE_ROLES = (AtspiRole.LABEL, AtspiRole.IMAGE, AtspiRole.ICON, AtspiRole.SEPARATOR, AtspiRole.SCROLL_BAR)
_LISTS_OF_CONTROLS = (AtspiRole.LIST, AtspiRole.LIST_BOX, AtspiRole.DIRECTORY_PANE)
_SCROLLERS = (AtspiRole.SCROLL_PANE, AtspiRole.VIEWPORT, AtspiRole.LIST_BOX)
_OPEN = AtspiState.SELECTED | AtspiState.EXPANDED | AtspiState.FOCUSED
_MENUS = (Kind.MENU, Kind.MENU_BAR)


class _Branch(NamedTuple):
    ref: Ref
    role: int
    is_scrolled: bool
    """What it holds may be out of view, and is wanted even so."""


def walk(elements: Elements, root: Ref, kinds: Collection[Kind], scrolled: bool = False) -> Iterator[list[Ref]]:
    """The descendants of these kinds, a few siblings at a time, nearest first."""
    roles, wants_rows = roles_of(kinds), not {Kind.ROW, Kind.CELL}.isdisjoint(kinds)
    level = [_Branch(root, elements.roles([root])[0], False)]
    for _ in range(_DEEPEST):
        opened = []
        for branch in level:
            kind = KINDS.get(branch.role)
            if kind is Kind.PAGE and set(kinds) == {Kind.PAGE}:
                continue
            state = AtspiState.VISIBLE if scrolled and kind is Kind.PAGE else AtspiState.SHOWING
            found = elements.matches(branch.ref, roles, state) if kind in (Kind.PAGE, Kind.TOOLBAR) else None
            if found is not None:
                yield found
            elif kind is not Kind.LIST or wants_rows or branch.role in _LISTS_OF_CONTROLS:
                opened.append(branch)
        families = elements.children_of([branch.ref for branch in opened])
        for branch, children in zip(opened, families, strict=True):
            if KINDS.get(branch.role) is Kind.LIST and wants_rows and not children:
                yield list(_rows_in_view(elements, branch.ref))
            elif KINDS.get(branch.role) is Kind.LIST and not wants_rows and len(children) > _MOST_ROWS_OF_CONTROLS:
                children.clear()
        everyone = [child for children in families for child in children]
        states = dict(zip(everyone, _states(elements, everyone), strict=True))
        families = [
            [child for child in children if _is_reachable(branch, states[child], scrolled)]
            for branch, children in zip(opened, families, strict=True)
        ]
        elements.roles([child for children in families for child in children])
        level = []
        for branch, children in zip(opened, families, strict=True):
            found_roles = elements.roles(children)
            if wanted := [child for child, role in zip(children, found_roles, strict=True) if role in roles]:
                yield wanted
            for child, role in zip(children, found_roles, strict=True):
                if _is_worth_opening(branch, role, states[child], kinds, elements.toolkit(child) == GTK_4):
                    level.append(_Branch(child, role, scrolled and (branch.is_scrolled or role in _SCROLLERS)))
        if not level:
            return


def _states(elements: Elements, refs: list[Ref]) -> list[int]:
    """In GTK 4 all that is listed claims to be visible, and only its size tells. A stack's page has none at all."""
    if not refs or elements.toolkit(refs[0]) != GTK_4:
        return elements.states(refs)
    return [AtspiState.SHOWING | _OPEN if has_size else 0 for has_size in elements.have_size(refs)]


def _is_reachable(holder: _Branch, state: int, scrolled: bool) -> bool:
    if state & AtspiState.SHOWING:
        return True
    is_row = scrolled and KINDS.get(holder.role) is Kind.LIST and state != 0  # Qt's are not even visible.
    return is_row or (holder.is_scrolled and bool(state & AtspiState.VISIBLE))


def _is_worth_opening(holder: _Branch, role: int, state: int, kinds: Collection[Kind], is_gtk_4: bool) -> bool:
    kind = KINDS.get(role)
    if kind is Kind.MENU:
        return bool(state & _OPEN if KINDS.get(holder.role) in _MENUS else state & AtspiState.SHOWING)
    if kind is Kind.TAB:
        return bool(state & (AtspiState.SELECTED | AtspiState.FOCUSED))
    if kind in (Kind.CHOICE, Kind.PAGE):
        return bool(state & AtspiState.SHOWING)
    if kind is Kind.CELL:
        return is_gtk_4 or Kind.CHECK_BOX in kinds
    if kind is Kind.DOCUMENT:
        return Kind.LIST in kinds
    if kind is Kind.BUTTON and is_gtk_4:  # A menu's button holds another, which has the label.
        return Kind.BUTTON in kinds and KINDS.get(holder.role) is not Kind.BUTTON
    return kind not in _LEAVES and role not in _BARE_ROLES


def descend(elements: Elements, root: Ref, x: int, y: int) -> Ref:
    """The innermost object at a point, in the toolkit's own pixels."""
    seen = {root}
    while len(seen) < _DEEPEST:
        child = elements.child_at(root, x, y)
        (role,) = elements.roles([root]) if child is None or child in seen else (0,)
        if role == AtspiRole.PAGE_TAB_LIST:
            # GTK looks for a point in its tabs' labels only.
            chosen = elements.having(AtspiState.SELECTED, elements.children(root))
            child = _holding(elements, [page for tab in chosen for page in elements.children(tab)], x, y)
        elif role == AtspiRole.PANEL:
            # LibreOffice does not look into the GTK widgets within its own.
            child = _holding(elements, elements.children(root), x, y)
        if child is None or child in seen:
            break
        seen.add(child)
        root = child
        if elements.kind(root) is Kind.TAB:
            return _holding(elements, elements.children(root), x, y, Kind.BUTTON) or root
    return root


def popover_at(elements: Elements, top: Ref, x: int, y: int) -> Ref | None:
    """GTK 3 draws a popover within its window, and answers for a point with what lies beneath."""
    later = elements.children(top)[:0:-1]
    return _holding(elements, elements.having(AtspiState.MODAL, later), x, y)


def entry_at(elements: Elements, choice: Ref, x: int, y: int) -> Ref | None:
    """In the open list that a drop-down holds."""
    lists = [each for each in elements.children(choice) if elements.kind(each) in (Kind.MENU, Kind.LIST)]
    shown = _holding(elements, lists, x, y)
    entries = elements.matches(shown, roles_of({Kind.MENU_ITEM, Kind.ROW}), AtspiState.SHOWING) if shown else None
    return _holding(elements, entries or [], x, y)


def refine(elements: Elements, rough: Ref, x: int, y: int) -> Ref:
    """Chromium's first answer for a point in a page is rough, and may be the list or row that holds a link."""
    for _ in range(_DEEPEST):
        is_leaf = elements.kind(rough) in _LEAVES | {Kind.CHOICE} or elements.roles([rough]) == [AtspiRole.STATIC]
        child = None if is_leaf else _holding(elements, elements.children(rough), x, y)
        if child is None:
            break
        rough = child
    return _control_over(elements, rough, x, y) or rough


def _control_over(elements: Elements, block: Ref, x: int, y: int) -> Ref | None:
    """A link or button may float over a neighbouring heading or line, whose box then holds the point too."""
    if elements.roles([block])[0] not in (AtspiRole.HEADING, *BLOCK_ROLES):
        return None
    (box,), holders = elements.extents([block]), elements.ancestry(block)[:-1]
    if box is None or box.height > _TALLEST_LINE or any(elements.kind(each) in _LEAVES for each in holders):
        return None
    near = elements.matches(holders[-1], roles_of(_LEAVES), AtspiState.SHOWING, _MOST_ROWS) if holders else None
    return _holding(elements, near or [], x, y)


def _holding(elements: Elements, refs: list[Ref], x: int, y: int, kind: Kind | None = None) -> Ref | None:
    held = [ref for ref, box in zip(refs, elements.extents(refs), strict=True) if box and box.holds(x, y)]
    return next((ref for ref in elements.showing(held) if kind is None or elements.kind(ref) is kind), None)


def _rows_in_view(elements: Elements, long_list: Ref) -> Iterator[Ref]:
    (box,) = elements.extents([long_list])
    if box is None:
        return
    y = box.y + 2
    for _ in range(_MOST_ROWS):
        row = elements.child_at(long_list, box.x + min(box.width // 4, 60), y)
        place = elements.extents([row])[0] if row else None
        if row and place:
            yield row
        y = max(y + 8, place.y + place.height + 4) if place else y + 16
        if y >= box.y + box.height:
            return
