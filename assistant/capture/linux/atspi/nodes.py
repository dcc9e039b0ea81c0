"""Accessible objects as `backend.Node`s. Siblings are asked together, which costs little more than asking one."""

import itertools
from collections.abc import Callable, Collection, Hashable, Sequence
from functools import cached_property
from typing import Any, TypeAlias

from assistant.capture.backend import Ancestors, Keys, Kind, Unanswered
from assistant.capture.events import Rect
from assistant.capture.linux.atspi.bus import Ref, attribute, method
from assistant.capture.linux.atspi.elements import FIREFOX, GTK_4, Elements, real
from assistant.capture.linux.atspi.roles import BLOCK_ROLES, KINDS, TEXT_ROLES, AtspiRole, AtspiState, roles_of
from assistant.capture.naming import labels
from assistant.capture.tree import surroundings, typed_text
from assistant.capture.tree.ancestors import ancestors_of

_LABEL_FOR, _LABELLED_BY = 1, 2
_DEEPEST = 100
_LONGEST_TEXT = 200
_LONGEST_PLAIN_NAME = 40
_LABELLED_ROLES = (AtspiRole.CHECK_BOX, AtspiRole.RADIO_BUTTON, AtspiRole.ENTRY, AtspiRole.COMBO_BOX)
_EMBEDDED = "\ufffc"
_TOGGLES = (AtspiRole.RADIO_BUTTON, AtspiRole.CHECK_MENU_ITEM)
_TEXT_KINDS = frozenset({Kind.FIELD, Kind.TEXT_AREA, Kind.PASSWORD})


def nodes_of(elements: Elements, refs: Sequence[Ref]) -> "list[AtspiNode]":
    """These are asked together."""
    siblings: list[AtspiNode] = []
    siblings += [AtspiNode(elements, *each, siblings) for each in zip(refs, elements.roles(refs), strict=True)]
    return siblings


def chain_to(elements: Elements, ref: Ref, seen: "Seen | None" = None) -> "list[AtspiNode]":
    """From the top-level window down to the object. What one search has `seen` is not asked about again."""
    seen, refs = {} if seen is None else seen, elements.ancestry(ref)
    seen |= {node.ref: node for node in nodes_of(elements, [each for each in refs if each not in seen])}
    chain = [seen[each] for each in refs]
    if not chain or not all(node.role for node in chain):
        raise Unanswered
    for holder, node in zip([None, *chain], chain, strict=False):
        node.parent = holder
    return chain


def ancestors(elements: Elements, ref: Ref, seen: "Seen | None" = None) -> Ancestors:
    if seen is None or KINDS.get(elements.roles([ref])[0]) in _TEXT_KINDS:
        elements.forget_role(ref)  # A field can turn into a password field.
        (seen or {}).pop(ref, None)
    chain = chain_to(elements, ref, seen)
    kinds = [node.kind for node in chain]
    if Kind.PAGE in kinds and _TEXT_KINDS.isdisjoint(kinds):
        blocks = [node for node in chain if node.role in BLOCK_ROLES][-4:]
        if editable := next((node for node in blocks if node.state & AtspiState.EDITABLE), None):
            editable.kind = Kind.TEXT_AREA
    if elements.toolkit(ref) == GTK_4:
        chain[0].kind = chain[0].kind or Kind.WINDOW  # Its file chooser has no role.
        if Kind.BUTTON in kinds and "GtkPathBar" in elements.bus.ask_all(_name(node.ref) for node in chain):
            for node in chain:
                node.kind = Kind.ROW if node.kind is Kind.BUTTON else node.kind
    return ancestors_of(chain)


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
        if role == AtspiRole.TOGGLE_BUTTON and not self._is_in_page and AtspiRole.COMBO_BOX not in self._roles_above:
            # LibreOffice builds its drop-downs from a wide button, which has a label but no name.
            is_wide = not self._given_name and self.place and self.place.width > 2.5 * self.place.height
            return Kind.CHOICE if is_wide and self._elements.toolkit(self.ref) != GTK_4 else kind
        if role == AtspiRole.COMBO_BOX and self._is_in_page and self.state & AtspiState.EDITABLE:
            return Kind.FIELD  # A search box with suggestions.
        if role == AtspiRole.TEXT and self._is_in_page and not self.state & AtspiState.EDITABLE:
            return None
        if self._is_value_of_choice:
            return None
        if role in (AtspiRole.TEXT, AtspiRole.ENTRY) and self.state & AtspiState.MULTI_LINE:
            return Kind.TEXT_AREA
        if role == AtspiRole.TABLE_CELL and not self._is_in_page and not self._given_name:
            return Kind.CHECK_BOX if self._action == "toggle" else kind
        if role == AtspiRole.SECTION and self._elements.toolkit(self.ref) == FIREFOX and self._given_name:
            # It keeps the role that a region had before a script wrote its heading.
            attributes = self._ask(method(self.ref, "Accessible.GetAttributes")) or {}
            return Kind.AREA if attributes.get("xml-roles") in ("region", "form") else kind
        if role == AtspiRole.ICON and self.parent and self.parent.role == AtspiRole.LAYERED_PANE:
            return Kind.ROW
        if role == AtspiRole.LAYERED_PANE and [each.role for each in self.children[:1]] == [AtspiRole.ICON]:
            return Kind.LIST  # GTK's view of icons.
        return kind

    @cached_property
    def name(self) -> str:
        if self.role == AtspiRole.POPUP_MENU:
            return ""  # Qt names it after the application or its window; the entry that opens it has the name.
        if self.role == AtspiRole.COMBO_BOX and not self._is_in_page:
            return ""  # GTK and Qt name a choice after its value.
        if self.kind is Kind.CHOICE and self._is_in_page and any(map(self._holds, self._related(_LABELLED_BY))):
            return ""  # A page's script may label it with its own value too.
        name = self._given_name or self._own_text
        if name and self._is_in_page:
            name = self._without_typed_text(name)
        if len(name) > _LONGEST_PLAIN_NAME and self.role in _LABELLED_ROLES and self._is_in_page:
            # A page may show a tooltip within a label, and it is part of the name for as long as it shows.
            tied = nodes_of(self._elements, self._related(_LABELLED_BY))
            tips = (ref for each in tied for ref in self._elements.matches(each.ref, [AtspiRole.TOOL_TIP]) or ())
            for tip in nodes_of(self._elements, list(tips)):
                name = " ".join(name.replace(tip.name or surroundings.text_within(tip), "").split())
        return name

    @cached_property
    def label(self) -> str:
        tied = self._related(_LABELLED_BY)
        if self._is_in_page:
            return next(
                filter(None, (chain_to(self._elements, each)[-1].name for each in tied if not self._holds(each))), ""
            )
        return next(filter(None, self._elements.names(tied)), "")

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
        return self.role in TEXT_ROLES or bool(self._own_text)

    @property
    def takes_typing(self) -> bool:
        return bool(self.state & AtspiState.EDITABLE)

    @cached_property
    def contents(self) -> "list[str | AtspiNode]":
        if self._elements.toolkit(self.ref) == FIREFOX:  # Its text has a mark in the place of each child.
            texts = (self._ask(method(self.ref, "Text.GetText", "ii", 0, -1)) or "").split(_EMBEDDED)
            return [part for pair in itertools.zip_longest(texts, self.children) for part in pair if part]
        return [
            each._given_name if each.role == AtspiRole.STATIC and not each.children else each for each in self.children
        ]

    def may_be_named(self, wanted: Callable[[str], bool]) -> bool:
        """A quick test for a search. Its name is at most shorter than the one that it gives."""
        return not self._given_name or wanted(self._given_name) or not self._is_in_page

    @property
    def is_heading(self) -> bool:
        return self.role in (AtspiRole.HEADING, AtspiRole.COLUMN_HEADER, AtspiRole.TABLE_COLUMN_HEADER)

    @property
    def is_scroller(self) -> bool:
        return self.role in (AtspiRole.SCROLL_PANE, AtspiRole.VIEWPORT)

    @property
    def is_clickable(self) -> bool:
        return self._is_in_page and self._action == "click"

    @property
    def is_on(self) -> bool | None:
        state = self.state
        if self.role == AtspiRole.PAGE_TAB:
            return bool(state & AtspiState.SELECTED)
        if self.kind is Kind.BUTTON and self._elements.toolkit(self.ref) == "Chromium" and not self._is_in_page:
            return None  # Any of its own buttons passes for a toggle while it is held down.
        if self.role == AtspiRole.TOGGLE_BUTTON:
            is_menu_button = state & AtspiState.HAS_POPUP or (self.parent and self.parent.kind is Kind.BUTTON)
            return (
                None
                if is_menu_button
                else bool(state & (AtspiState.CHECKED | AtspiState.PRESSED | AtspiState.EXPANDED))
            )
        is_toggle = (
            self.kind is Kind.CHECK_BOX
            or self.role in _TOGGLES
            or (state & AtspiState.CHECKABLE and self.role != AtspiRole.RADIO_MENU_ITEM)
        )
        return bool(state & AtspiState.CHECKED) if is_toggle else None

    @property
    def is_open(self) -> bool:
        return bool(self.state & AtspiState.EXPANDED)

    @property
    def is_default(self) -> bool:
        return bool(self.state & AtspiState.IS_DEFAULT)

    @cached_property
    def entry(self) -> str:
        if self.state & AtspiState.EDITABLE or any(each.kind in _TEXT_KINDS for each in self.children):
            return ""
        if not self._is_in_page and self._given_name and self._given_name != self.label:
            return self._given_name
        for holder in (self, *(each for each in self.children if each.kind in (Kind.MENU, Kind.LIST))):
            if chosen := real(self._ask(method(holder.ref, "Selection.GetSelectedChild", "i", 0))):
                return self._elements.names([chosen])[0]
        value = next((each for each in self.children if each._is_value_of_choice), self)
        shown = self._ask(method(value.ref, "Text.GetText", "ii", 0, _LONGEST_TEXT)) or ""
        holders = (self, *(each for each in self.children[:1] if each.kind is Kind.BUTTON))  # GTK 4's is on its button.
        return shown.replace(_EMBEDDED, "").strip() or next(filter(None, map(surroundings.text_within, holders)), "")

    @cached_property
    def identifier(self) -> str:
        questions = (method(self.ref, "Accessible.GetAttributes"), attribute(self.ref, "Accessible.AccessibleId"))
        attributes, given = self._elements.bus.ask_all(questions)
        return str((attributes or {}).get("id") or given or "")

    @property
    def keys(self) -> Keys:
        """ATK gives "mnemonic;path;shortcut". Qt gives the shortcut, or else the mnemonic with Alt."""
        if self._elements.toolkit(self.ref) == GTK_4:
            return Keys()  # It gives the space bar for every item.
        together = [each for each in self._siblings if each.role == self.role]
        first, *others = str(self._fact(_key_bindings, together)).split(";", 2)
        mnemonic = labels.shortcut(first).removeprefix("Alt+").casefold()
        is_in_bar = first.startswith(("<Alt>", "Alt+")) and self.parent and self.parent.kind is Kind.MENU_BAR
        shortcut = first if is_in_bar or not (others or len(mnemonic) == 1) else others[-1] if others[1:] else ""
        return Keys(labels.shortcut(shortcut), mnemonic if len(mnemonic) == 1 else "")

    @cached_property
    def labelled(self) -> "AtspiNode | None":
        if self.role == AtspiRole.LIST_ITEM and self._elements.toolkit(self.ref) == GTK_4:
            switches = self._walk({AtspiRole.CHECK_BOX, AtspiRole.SWITCH}, depth=3)  # A row of preferences.
            return next((each for each in switches if each.name == self.name), None)
        controls = self._related(_LABEL_FOR) if self.role == AtspiRole.LABEL else ()
        return chain_to(self._elements, controls[0])[-1] if controls else None

    def find(self, kinds: Collection[Kind]) -> "list[AtspiNode]":
        found = self._elements.matches(self.ref, roles_of(kinds))
        return self._walk(roles_of(kinds), depth=6) if found is None else nodes_of(self._elements, found)

    def _without_typed_text(self, name: str) -> str:
        if self.kind in typed_text.TITLED_KINDS:
            return name
        if self.kind in typed_text.LABELLED_KINDS:
            return typed_text.of_labelled(name, self)
        if self.takes_typing:
            return "" if self.role in TEXT_ROLES else name
        is_leaf = self.role == AtspiRole.STATIC and self._elements.toolkit(self.ref) != FIREFOX
        holds_field = not is_leaf and self._elements.matches(self.ref, (), AtspiState.EDITABLE, most=1)
        return typed_text.of_holder(name, self) if holds_field else name

    def _walk(self, roles: Collection[int], depth: int) -> "list[AtspiNode]":
        found, level = [], [self]
        for _ in range(depth):
            families = self._elements.children_of([each.ref for each in level])
            level = nodes_of(self._elements, [child for children in families for child in children])
            found += [each for each in level if each.role in roles]
        return found

    @cached_property
    def _own_text(self) -> str:
        """Firefox gives text no node of its own. What a person can edit is not read."""
        is_block = self.role in (*BLOCK_ROLES, AtspiRole.STATIC, AtspiRole.LABEL)
        if not is_block or self._elements.toolkit(self.ref) != FIREFOX or self.state & AtspiState.EDITABLE:
            return ""
        return str(self._fact(_texts, [each for each in self._siblings if each.role == self.role]))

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
    def _is_value_of_choice(self) -> bool:
        """A page's own drop-down may show its value in a field that takes no typing."""
        is_in_choice = self.role == AtspiRole.ENTRY and self.parent and self.parent.role == AtspiRole.COMBO_BOX
        return bool(is_in_choice and self._is_in_page and not self.takes_typing)

    def _holds(self, other: Ref) -> bool:
        return self.ref in self._elements.ancestry(other)

    @property
    def _given_name(self) -> str:
        is_control = self.role in KINDS
        alike = [each for each in self._siblings if each.role == self.role or (is_control and each.role in KINDS)]
        return str(self._fact(Elements.names, alike))

    @property
    def state(self) -> int:
        return int(self._fact(Elements.states, [each for each in self._siblings if each.role == self.role]))

    @property
    def _action(self) -> str:
        return str(self._fact(_actions, [each for each in self._siblings if each.role == self.role]))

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


Seen: TypeAlias = dict[Ref, AtspiNode]


def _name(ref: Ref) -> Any:
    return attribute(ref, "Accessible.Name")


def _key_bindings(elements: Elements, refs: list[Ref]) -> list[str]:
    return [keys or "" for keys in elements.bus.ask_all(method(ref, "Action.GetKeyBinding", "i", 0) for ref in refs)]


def _actions(elements: Elements, refs: list[Ref]) -> list[str]:
    return [name or "" for name in elements.bus.ask_all(method(ref, "Action.GetName", "i", 0) for ref in refs)]


def _texts(elements: Elements, refs: list[Ref]) -> list[str]:
    texts = elements.bus.ask_all(method(ref, "Text.GetText", "ii", 0, -1) for ref in refs)
    return [(text or "")[:_LONGEST_TEXT].replace(_EMBEDDED, "").strip() for text in texts]
