"""Searches an accessible tree, visiting only what shows.

AT-SPI's own search is used inside pages and toolbars alone: elsewhere it would walk every cell of a sheet.
"""

from collections.abc import Collection, Iterator

from assistant.capture.backend import Kind
from assistant.capture.linux.atspi.bus import Ref, method
from assistant.capture.linux.atspi.elements import Elements, real
from assistant.capture.linux.atspi.roles import KINDS, AtspiRole, AtspiState

_ALL, _ANY = 1, 2
_DOCUMENT_ORDER = 1
_DEEPEST = 60
_MOST_MATCHES = 1000
_MOST_ROWS = 80
_LEAVES = frozenset({Kind.BUTTON, Kind.CHECK_BOX, Kind.OPTION, Kind.FIELD, Kind.PASSWORD, Kind.SLIDER, Kind.LINK})
_OPEN = AtspiState.SELECTED | AtspiState.EXPANDED | AtspiState.FOCUSED
_MENUS = (Kind.MENU, Kind.MENU_BAR)


def matches(
    elements: Elements, root: Ref, roles: Collection[int], state: int = 0, most: int = _MOST_MATCHES
) -> list[Ref]:
    """The application's own search for descendants in this state that have one of these roles."""
    bits = sum(1 << role for role in set(roles))
    words = [(bits >> shift & 0xFFFFFFFF ^ 1 << 31) - (1 << 31) for shift in range(0, 160, 32)]
    rule: tuple[object, ...] = ([int(state), 0], _ALL, {}, _ALL, words, _ANY, [], _ALL, False)
    question = method(root, "Collection.GetMatches", "(aiia{ss}iaiiasib)uib", rule, _DOCUMENT_ORDER, most, True)
    return [ref for ref in map(real, elements.bus.ask_all([question])[0] or ()) if ref]


def walk(elements: Elements, root: Ref, kinds: Collection[Kind], depth: int = 0) -> Iterator[list[Ref]]:
    """The showing descendants of these kinds, a few siblings at a time."""
    root_kind = elements.kind(root)
    if root_kind is Kind.PAGE:
        if set(kinds) != {Kind.PAGE}:
            yield matches(elements, root, _roles_of(kinds), AtspiState.SHOWING)
        return
    if root_kind is Kind.TOOLBAR:
        yield matches(elements, root, _roles_of(kinds), AtspiState.SHOWING)
        return
    if root_kind is Kind.LIST and {Kind.ROW, Kind.CELL}.isdisjoint(kinds):
        return
    children = elements.children(root)
    if root_kind is Kind.LIST and not children:
        yield list(_rows_in_view(elements, root))
        return
    showing = [
        (ref, state)
        for ref, state in zip(children, elements.states(children), strict=True)
        if state & AtspiState.SHOWING
    ]
    found = [KINDS.get(role) for role in elements.roles([ref for ref, _ in showing])]
    if wanted := [ref for (ref, _), kind in zip(showing, found, strict=True) if kind in kinds]:
        yield wanted
    for (ref, state), kind in zip(showing, found, strict=True):
        is_closed = kind is Kind.MENU and root_kind in _MENUS and not state & _OPEN
        is_beside_the_point = kind is Kind.DOCUMENT and Kind.LIST not in kinds
        if not (kind in _LEAVES or is_closed or is_beside_the_point) and depth < _DEEPEST:
            yield from walk(elements, ref, kinds, depth + 1)


def _roles_of(kinds: Collection[Kind]) -> list[int]:
    return [role for role, kind in KINDS.items() if kind in kinds]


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


def refine(elements: Elements, rough: Ref, x: int, y: int) -> Ref:
    """Chromium's first answer for a point in a page is rough, and may be the list or row that holds a link."""
    for _ in range(_DEEPEST):
        is_leaf = elements.kind(rough) in _LEAVES | {Kind.CHOICE} or elements.roles([rough]) == [AtspiRole.STATIC]
        child = None if is_leaf else _holding(elements, elements.children(rough), x, y)
        if child is None:
            break
        rough = child
    return rough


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
