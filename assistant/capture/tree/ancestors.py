"""Turns a chain of nodes into ancestors that read the same on every platform. These rules decide identities."""

import re
from collections.abc import Sequence

from assistant.capture.backend import Ancestors, Control, Kind, Node

_ROW_KINDS = (Kind.ROW, Kind.CELL)
_NAMED_BY_CONTENTS = (*_ROW_KINDS, Kind.TAB, Kind.BUTTON, Kind.LINK, Kind.MENU_ITEM, Kind.CHECK_BOX)
_NAMED_BY_LABEL = (Kind.FIELD, Kind.PASSWORD, Kind.CHOICE, Kind.SLIDER)
_LIST_MARKER = re.compile(r"\W*|\w{1,3}[.)]\s*")


def ancestors_of(chain: Sequence[Node], is_focus: bool = False) -> Ancestors:
    """`chain` runs from a window down to the element that was hit, or has the focus."""
    kept = [(node, kind) for node, kind in zip(chain, _kinds(chain, is_focus), strict=True) if kind]
    controls = []
    for node, kind in kept:
        is_wanted = node is kept[-1][0] or kind in (Kind.LIST, Kind.CHOICE)
        controls.append(Control(kind, name_of(node, kind) if is_wanted else node.name, node.handle, node.address))
    return tuple(controls)


def name_of(node: Node, kind: Kind | None) -> str:
    """Its own name, or else its label, the text within it or its tooltip."""
    if node.name:
        return node.name
    if kind in _NAMED_BY_CONTENTS:
        return text_within(node) or node.tooltip
    if kind in _NAMED_BY_LABEL:
        return node.label or node.tooltip
    return node.label if kind in (Kind.TEXT_AREA, Kind.LIST) else ""


def text_within(node: Node) -> str:
    """Only plain text counts: a tab may hold a whole page, and a row a field."""
    level: Sequence[Node] = [node]
    for _ in range(5):
        level = [child for parent in level[:4] for child in parent.children[:6]]
        texts = (each.name for each in level if each.is_text or each.kind in (Kind.CELL, Kind.LINK))
        if name := next((text for text in texts if not _LIST_MARKER.fullmatch(text)), ""):
            return name
        level = [each for each in level if each.kind in (None, Kind.CELL)]
    return ""


def _kinds(chain: Sequence[Node], is_focus: bool) -> list[Kind | None]:
    """Where an element's own role does not tell its kind."""
    kinds = [node.kind for node in chain]
    for index in range(1, len(chain)):
        above, is_native = kinds[index - 1], Kind.PAGE not in kinds[:index]
        if above is Kind.TAB_LIST and kinds[index] is Kind.OPTION and is_native:
            kinds[index] = Kind.TAB
        elif above is Kind.LIST and is_native and chain[index].is_text:
            kinds[index] = Kind.ROW
        elif above in _ROW_KINDS and is_native and chain[index].is_column and not is_focus:
            kinds[index] = None
    if Kind.PAGE in kinds[: kinds.index(Kind.TAB_LIST) if Kind.TAB_LIST in kinds else None]:
        return kinds
    # Tabs may hold their whole page, not only their labels.
    for index, kind in enumerate(kinds[:-1]):
        if kind is Kind.TAB:
            tab, inner = chain[index].place, chain[index + 1].place
            kinds[index] = kind if tab and inner and tab.holds(*inner.middle) else None
    for index, kind in enumerate(kinds[:-1]):
        if kind is Kind.TAB_LIST and next(filter(None, kinds[index + 1 :]), None) is not Kind.TAB:
            kinds[index] = None
    return kinds
