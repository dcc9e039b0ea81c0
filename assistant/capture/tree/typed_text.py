"""Keeps typed text out of names.

A browser names a cell, row, link, heading or label after all that it holds, the text in its fields included. No field
is ever read, so such a name is cut where the first field begins.
"""

import itertools
from collections.abc import Iterable, Iterator, Sequence

from assistant.capture.backend import Kind, Node

LABELLED_KINDS = (Kind.CHECK_BOX, Kind.OPTION, Kind.FIELD, Kind.TEXT_AREA, Kind.PASSWORD, Kind.CHOICE)
"""Named by a label, and not by what they hold."""
TITLED_KINDS = (Kind.WINDOW, Kind.PAGE, Kind.DIALOG, Kind.AREA, Kind.LIST, Kind.TAB_LIST, Kind.TOOLBAR, Kind.MENU)
"""Never named by what they hold."""
_MOST_PARTS = 60
_NEXT_ON_ITS_LINE = 4


def of_holder(name: str, holder: Node) -> str:
    """The name of something that is known to hold a field."""
    return _cut(name, list(itertools.takewhile(bool, _parts(holder.contents, holder))))


def of_labelled(name: str, control: Node) -> str:
    """A control's label may hold another field, as in "Other: ____"."""
    label = control.parent
    if label is None or not (label.is_text or control.kind in (Kind.CHECK_BOX, Kind.OPTION)):
        return name
    line: Sequence[str | Node] = label.contents
    if not label.is_text:
        rest = itertools.dropwhile(lambda each: isinstance(each, str) or each.handle != control.handle, line)
        line = list(itertools.islice(rest, _NEXT_ON_ITS_LINE))
    parts = list(_parts(line, control))
    if "" not in parts or not (label.is_text or parts[0]):
        return name
    return _cut(name, parts[: parts.index("")])


def _cut(name: str, texts: Sequence[str]) -> str:
    """To the end of the texts that come before a field. A name that lacks the first was not made from them."""
    name, end = " ".join(name.split()), 0
    for text in texts:
        if (start := name.find(text, end)) < 0:
            return name[:end] or name
        end = start + len(text)
    return name[:end]


def _parts(contents: Iterable[str | Node], own: Node) -> Iterator[str]:
    """Each text in reading order, and an empty one for each field but `own`."""
    waiting = list(contents)[::-1]
    for _ in range(_MOST_PARTS):
        part = waiting.pop() if waiting else None
        if isinstance(part, str):
            yield from [" ".join(part.split())] if any(map(str.isalnum, part)) else []
        elif part and part.handle != own.handle:
            yield from [""] if part.takes_typing else []
            waiting += [] if part.takes_typing or part.kind is Kind.CHOICE else list(part.contents)[::-1]
