"""The elements of Windows and macOS as `backend.Node`s."""

from collections.abc import Collection, Hashable, Sequence
from functools import cached_property

from assistant.capture.backend import Keys, Kind, Node
from assistant.capture.tree import typed_text, walking
from assistant.capture.tree.element import Element, Tree
from assistant.capture.tree.surroundings import holders

_TEXT_KINDS = (Kind.FIELD, Kind.TEXT_AREA, Kind.PASSWORD)
_DEEPEST_FIND = 6
_WIDEST_FIND = 200


class TreeNode:
    is_clickable = is_scroller = False
    labelled = None

    def __init__(self, tree: Tree, element: Element) -> None:
        self._tree, self._element = tree, element
        self.handle: Hashable = element
        self.kind, self.place, self.address = element.kind, element.place, element.address
        self.takes_typing = element.kind in _TEXT_KINDS
        self.label = self.tooltip = ""  # Both systems give these as the name.
        self.is_text = element.is_text
        self.is_column = element.kind is Kind.FIELD or (element.kind is Kind.CELL and not element.name)
        self.is_open, self.is_heading = element.is_open, element.is_heading

    @cached_property
    def name(self) -> str:
        if self.kind is Kind.MENU:
            return ""  # It may be called "Context", or after the application. The entry that opens it has the name.
        name = self._element.name
        is_plain = self.is_text and not self.is_heading
        if (
            not name
            or is_plain
            or self.kind in typed_text.TITLED_KINDS
            or all(each.kind is not Kind.PAGE for each in holders(self))
        ):
            return name
        if self.kind in typed_text.LABELLED_KINDS:
            return typed_text.of_labelled(name, self)
        return typed_text.of_holder(name, self) if self.find(_TEXT_KINDS) else name

    @cached_property
    def contents(self) -> Sequence[str | Node]:
        return [each.name if each.is_text and not each.is_heading else each for each in self.children]

    @cached_property
    def is_on(self) -> bool | None:
        return self._tree.is_on(self._element)

    @cached_property
    def is_default(self) -> bool:
        return self._tree.is_default(self._element)

    @cached_property
    def entry(self) -> str:
        return self._tree.entry(self._element)

    @cached_property
    def identifier(self) -> str:
        return self._tree.identifier(self._element)

    @cached_property
    def keys(self) -> Keys:
        return self._tree.keys(self._element)

    @cached_property
    def parent(self) -> Node | None:
        parent = self._tree.parent(self._element)
        return TreeNode(self._tree, parent) if parent else None

    @cached_property
    def children(self) -> Sequence[Node]:
        around = {each.kind for each in holders(self)} if self.kind is Kind.LIST else None
        if around is None or Kind.PAGE in around:
            found: list[Element] | None = walking.children(self._tree, self._element)
        else:
            found = None if Kind.DOCUMENT in around else walking.rows(self._tree, self._element)
        return [TreeNode(self._tree, child) for child in found or ()]

    def find(self, kinds: Collection[Kind]) -> Sequence[Node]:
        found: list[Node] = []
        level: Sequence[Node] = [self]
        for _ in range(_DEEPEST_FIND):
            level = [child for each in level[:_WIDEST_FIND] if not each.is_text for child in each.children]
            found += [each for each in level if each.kind in kinds]
        return found
