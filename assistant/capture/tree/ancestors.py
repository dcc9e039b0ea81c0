"""Turns a chain of elements into ancestors that read the same on every platform."""

from assistant.capture.backend import NAMED_BY_CONTENTS, Ancestors, Control, Kind
from assistant.capture.tree import walking
from assistant.capture.tree.element import Chain, Element, Tree

_ROW_KINDS = (Kind.ROW, Kind.CELL)


def ancestors_of(tree: Tree, chain: Chain, is_focus: bool = False) -> Ancestors:
    kept = [(each, kind) for each, kind in zip(chain, _kinds(chain, is_focus), strict=True) if kind]
    nodes = []
    for element, kind in kept:
        name = element.name
        if kind is Kind.MENU:
            name = ""  # It may be called "Context", or after the application. The entry that opens it has the name.
        elif not name and kind in NAMED_BY_CONTENTS and element == kept[-1][0]:
            name = _text_within(tree, element)
        nodes.append(Control(kind, name, element, element.address))
    return tuple(nodes)


def _kinds(chain: Chain, is_focus: bool) -> list[Kind | None]:
    """Where an element's own role does not tell its kind."""
    kinds = [element.kind for element in chain]
    for index in range(1, len(chain)):
        above, is_native = kinds[index - 1], Kind.PAGE not in kinds[:index]
        if above is Kind.TAB_LIST and kinds[index] is Kind.OPTION:
            kinds[index] = Kind.TAB
        elif above is Kind.LIST and chain[index].is_text and is_native:
            kinds[index] = Kind.ROW
        elif above in _ROW_KINDS and kinds[index] is Kind.FIELD and is_native and not is_focus:
            kinds[index] = None  # File managers draw each column as a field.
    # Tabs may hold their whole page, not only their labels.
    last = chain[-1].place
    for index, (element, kind) in enumerate(zip(chain[:-1], kinds, strict=False)):
        if kind is Kind.TAB and not (element.place and last and element.place.holds(*last.middle)):
            kinds[index] = None
    for index, kind in enumerate(kinds[:-1]):
        if kind is Kind.TAB_LIST and next(filter(None, kinds[index + 1 :]), Kind.TAB) is not Kind.TAB:
            kinds[index] = None
    return kinds


def _text_within(tree: Tree, element: Element) -> str:
    level = [element]
    for _ in range(3):
        level = [child for parent in level[:3] for child in walking.children(tree, parent)[:6]]
        if name := next((each.name for each in level if each.is_text and any(map(str.isalnum, each.name))), ""):
            return name
        level = [each for each in level if each.kind in (None, Kind.CELL)]
    return ""
