"""Keeps what was just typed or opened out of the names of the forms and dialogs that repeat it."""

import re
from collections.abc import Hashable
from dataclasses import replace

from assistant.capture.backend import Ancestors, Control, Kind

_HOLDERS = (Kind.DIALOG, Kind.AREA, Kind.LIST)
_TITLED = (Kind.DIALOG, Kind.AREA)
_SHORTEST_RECORD = 3


class Echoes:
    """Otherwise the steps of a task would differ with each record that it is done on. Threads may share it."""

    def __init__(self) -> None:
        self.names: frozenset[str] = frozenset()
        """The names that holders have taken while a field in them was typed in."""
        self.may_show_typing = False
        """A field was used since the last link or row, so any heading may repeat its text."""
        self._before: dict[Hashable, Control] = {}
        self._record: re.Pattern[str] | None = None

    def note_field(self, field: Ancestors) -> None:
        """What holds it keeps the name that it has now, until the person works elsewhere."""
        self.may_show_typing = True
        self._before = {node.handle: node for node in field[:-1] if node.kind in _HOLDERS} | self._before

    def note_click(self, control: Ancestors) -> None:
        handles = {node.handle for node in control}
        self._before = {handle: node for handle, node in self._before.items() if handle in handles}
        self.names = self.names if self._before else frozenset()
        kinds, name = {node.kind for node in control}, control[-1].name.strip() if control else ""
        self.may_show_typing &= kinds.isdisjoint({Kind.LINK, Kind.ROW})
        is_listed = Kind.DIALOG not in kinds and not kinds.isdisjoint({Kind.ROW, Kind.CELL})
        if is_listed and control[-1].kind in (Kind.ROW, Kind.CELL, Kind.LINK) and len(name) >= _SHORTEST_RECORD:
            self._record = re.compile(rf"[(\[“„«\"']?(?<!\w){re.escape(name)}(?!\w)[)\]”“»\"']?")

    def removed_from(self, ancestors: Ancestors) -> Ancestors:
        return tuple(map(self._without_echo, ancestors))

    def _without_echo(self, node: Control) -> Control:
        old = self._before.get(node.handle)
        if old and node.name not in (old.name, old.legacy_name):
            self.names |= {node.name}
        if old:
            return replace(node, name=old.name, legacy_name=old.legacy_name, is_inferred=old.is_inferred)
        if self._record and node.kind in _TITLED and self._record.search(node.name):
            rest = " ".join(self._record.sub("", node.name).split()).strip(" -–—:")
            return replace(node, name=rest, legacy_name=node.name, is_inferred=True) if rest else node
        return node
