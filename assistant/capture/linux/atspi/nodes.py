"""Accessible objects as `backend.Node`s. Siblings are asked together, which costs little more than asking one."""

from collections.abc import Callable, Hashable, Sequence
from functools import cached_property
from typing import Any

from assistant.capture.backend import Ancestors, Kind, Unanswered
from assistant.capture.events import Rect
from assistant.capture.linux.atspi.bus import Ref, attribute, method
from assistant.capture.linux.atspi.elements import GTK_4, Elements, real
from assistant.capture.linux.atspi.roles import KINDS, AtspiRole, AtspiState
from assistant.capture.tree.ancestors import ancestors_of

_LABELLED_BY = 2
_DEEPEST = 100
_TEXTS = (AtspiRole.LABEL, AtspiRole.STATIC)
_MAY_BE_EDITABLE = (AtspiRole.SECTION, AtspiRole.PARAGRAPH)
_TEXT_KINDS = frozenset({Kind.FIELD, Kind.TEXT_AREA, Kind.PASSWORD})


def nodes_of(elements: Elements, refs: Sequence[Ref]) -> "list[AtspiNode]":
    """These are asked together."""
    siblings: list[AtspiNode] = []
    siblings += [AtspiNode(elements, *each, siblings) for each in zip(refs, elements.roles(refs), strict=True)]
    return siblings


def chain_to(elements: Elements, ref: Ref) -> "list[AtspiNode]":
    """From the top-level window down to the object."""
    chain = nodes_of(elements, elements.ancestry(ref))
    if not chain or not all(node.role for node in chain):
        raise Unanswered
    for holder, node in zip([None, *chain], chain, strict=False):
        node.parent = holder
    return chain


def ancestors(elements: Elements, ref: Ref, is_focus: bool = False) -> Ancestors:
    elements.forget_role(ref)  # A field can turn into a password field.
    chain = chain_to(elements, ref)
    kinds = [node.kind for node in chain]
    if Kind.PAGE in kinds and _TEXT_KINDS.isdisjoint(kinds):
        blocks = [node for node in chain if node.role in _MAY_BE_EDITABLE][-4:]
        editable = elements.having(AtspiState.EDITABLE, [node.ref for node in blocks])
        for node in blocks:
            node.kind = Kind.TEXT_AREA if [node.ref] == editable[:1] else node.kind
    if elements.toolkit(ref) == GTK_4:
        chain[0].kind = chain[0].kind or Kind.WINDOW  # Its file chooser has no role.
        if Kind.BUTTON in kinds and "GtkPathBar" in elements.bus.ask_all(_name(node.ref) for node in chain):
            for node in chain:
                node.kind = Kind.ROW if node.kind is Kind.BUTTON else node.kind
    return ancestors_of(chain, is_focus)


class AtspiNode:
    is_column = False

    def __init__(self, elements: Elements, ref: Ref, role: int, siblings: "list[AtspiNode]") -> None:
        self.ref, self.role = ref, role
        self.handle: Hashable = ref
        self._elements = elements
        self._siblings = siblings
        self._facts: dict[Callable[..., object], Any] = {}

    @cached_property
    def kind(self) -> Kind | None:
        role, kind = self.role, KINDS.get(self.role)
        if role == AtspiRole.TOGGLE_BUTTON and AtspiRole.FILE_CHOOSER in self._roles_above:
            return kind if AtspiRole.COMBO_BOX in self._roles_above else Kind.ROW  # The folders of GTK's path bar.
        if role == AtspiRole.COMBO_BOX and self._is_in_page and self._state & AtspiState.EDITABLE:
            return Kind.FIELD  # A search box with suggestions.
        if role == AtspiRole.TEXT and self._is_in_page and not self._state & AtspiState.EDITABLE:
            return None
        if role in (AtspiRole.TEXT, AtspiRole.ENTRY) and self._state & AtspiState.MULTI_LINE:
            return Kind.TEXT_AREA
        return kind

    @cached_property
    def name(self) -> str:
        if self.role == AtspiRole.POPUP_MENU:
            return ""  # Qt names it after the application or its window; the entry that opens it has the name.
        if self.role == AtspiRole.COMBO_BOX and not self._is_in_page:
            return ""  # GTK and Qt name a choice after its value.
        return self._given_name

    @cached_property
    def label(self) -> str:
        return next(filter(None, self._elements.names(self._related(_LABELLED_BY))), "")

    @cached_property
    def tooltip(self) -> str:
        return self._ask(attribute(self.ref, "Accessible.Description")) or self._office_name()

    @cached_property
    def address(self) -> str:
        return self._elements.address(self.ref) if self.kind is Kind.PAGE else ""

    @cached_property
    def place(self) -> Rect | None:
        place: Rect | None = self._fact(Elements.extents, self._siblings)
        return place

    @cached_property
    def is_text(self) -> bool:
        return self.role in _TEXTS

    @cached_property
    def parent(self) -> "AtspiNode | None":
        return chain_to(self._elements, self.ref)[-1].parent

    @cached_property
    def children(self) -> "list[AtspiNode]":
        children = nodes_of(self._elements, self._elements.children(self.ref))
        for child in children:
            child.parent = self
        return children

    @cached_property
    def _roles_above(self) -> frozenset[int]:
        parent = self.parent
        return parent._roles_above | {parent.role} if parent else frozenset()

    @property
    def _is_in_page(self) -> bool:
        return AtspiRole.DOCUMENT_WEB in self._roles_above

    @property
    def _given_name(self) -> str:
        is_control = self.role in KINDS
        alike = [each for each in self._siblings if each.role == self.role or (is_control and each.role in KINDS)]
        return str(self._fact(Elements.names, alike))

    @property
    def _state(self) -> int:
        return int(self._fact(Elements.states, [each for each in self._siblings if each.role == self.role]))

    def _fact(self, ask: Callable[[Elements, list[Ref]], Sequence[object]], together: "list[AtspiNode]") -> Any:
        if ask not in self._facts:
            for node, answer in zip(together, ask(self._elements, [each.ref for each in together]), strict=True):
                node._facts[ask] = answer
        return self._facts[ask]

    def _ask(self, question: Any) -> Any:
        return self._elements.bus.ask_all([question])[0]

    def _related(self, relation: int) -> list[Ref]:
        relations = self._ask(method(self.ref, "Accessible.GetRelationSet")) or ()
        return [ref for kind, targets in relations if kind == relation for ref in map(real, targets) if ref]

    def _office_name(self) -> str:
        """LibreOffice names only the panel round a toolbar's box, and leaves that panel out of the box's ancestry."""
        holder = self._elements.office_pane(self.ref)
        for _ in range(_DEEPEST):
            if holder is None or self.place is None:
                break
            is_in_toolbar = self._elements.kind(holder) is Kind.TOOLBAR
            holder = self._elements.child_at(holder, *self.place.middle)
            if is_in_toolbar:
                return self._elements.names([holder])[0] if holder else ""
        return ""


def _name(ref: Ref) -> Any:
    return attribute(ref, "Accessible.Name")
