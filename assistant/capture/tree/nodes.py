"""The elements of Windows and macOS as `backend.Node`s."""

from collections.abc import Hashable, Sequence
from functools import cached_property

from assistant.capture.backend import Kind, Node
from assistant.capture.tree import walking
from assistant.capture.tree.element import Element, Tree


class TreeNode:
    def __init__(self, tree: Tree, element: Element) -> None:
        self._tree, self._element = tree, element
        self.handle: Hashable = element
        self.kind, self.place, self.address = element.kind, element.place, element.address
        # A menu may be called "Context", or after the application. The entry that opens it has the name.
        self.name = "" if element.kind is Kind.MENU else element.name
        self.label = self.tooltip = ""  # Both systems give these as the name.
        self.is_text, self.is_column = element.is_text, element.kind is Kind.FIELD

    @cached_property
    def parent(self) -> Node | None:
        parent = self._tree.parent(self._element)
        return TreeNode(self._tree, parent) if parent else None

    @cached_property
    def children(self) -> Sequence[Node]:
        return [TreeNode(self._tree, child) for child in walking.children(self._tree, self._element)]
