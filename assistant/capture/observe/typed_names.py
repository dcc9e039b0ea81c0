"""Keeps typed text out of the names of forms and dialogs that repeat what is typed in them."""

from collections.abc import Hashable
from dataclasses import replace

from assistant.capture.backend import Ancestors, Control, Kind

_HOLDERS = (Kind.DIALOG, Kind.AREA, Kind.LIST)


class TypedNames:
    """What holds a field keeps the name that it had before the typing, until the person works elsewhere.

    Threads may share it.
    """

    def __init__(self) -> None:
        self.echoes: frozenset[str] = frozenset()
        """The names that those holders have taken since."""
        self._before: dict[Hashable, Control] = {}

    def note_field(self, field: Ancestors) -> None:
        self._before = {node.handle: node for node in field[:-1] if node.kind in _HOLDERS} | self._before

    def note_work(self, control: Ancestors) -> None:
        handles = {node.handle for node in control}
        self._before = {handle: node for handle, node in self._before.items() if handle in handles}
        self.echoes = self.echoes if self._before else frozenset()

    def restored(self, ancestors: Ancestors) -> Ancestors:
        before = self._before
        renamed = {node.name for node in ancestors if before.get(node.handle, node).name != node.name}
        if not renamed:
            return ancestors
        self.echoes |= renamed
        pairs = ((node, before.get(node.handle, node)) for node in ancestors)
        return tuple(replace(node, name=old.name, legacy_name=old.legacy_name) for node, old in pairs)
