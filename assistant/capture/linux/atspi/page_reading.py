"""Reads a page's text, links and scroll position from the accessibility tree."""

from typing import NamedTuple

from assistant.capture.backend import Unanswered
from assistant.capture.events import Rect
from assistant.capture.linux.atspi.bus import Ref, attribute, method
from assistant.capture.linux.atspi.elements import Elements
from assistant.capture.linux.atspi.roles import AtspiRole
from assistant.capture.pages.meter import MAX_TEXT, RawPage

_MOST_BLOCKS = 5000
_BLOCKS_READ = 400
_ENDS = 4
_MOST_READINGS = 3
_EMBEDDED = "\ufffc"
# Plain text is read through the block that holds it, and what a person entered is not read at all.
_NOT_BLOCKS = (
    AtspiRole.STATIC,
    AtspiRole.TEXT,
    AtspiRole.ENTRY,
    AtspiRole.PASSWORD_TEXT,
    AtspiRole.SPIN_BUTTON,
    AtspiRole.COMBO_BOX,
    AtspiRole.MENU_ITEM,
)
_BLOCKS = frozenset(range(1, max(AtspiRole))) - set(_NOT_BLOCKS)


class _Text(NamedTuple):
    text: str
    length: int
    link_length: int
    ends: list[Ref]
    """The first and last blocks, whose places tell how far the page has scrolled."""


class AtspiPageReader:
    def __init__(self, elements: Elements) -> None:
        self._elements = elements
        self._remembered: tuple[object, _Text] | None = None

    def read(self, page: Ref, address: str) -> RawPage:
        children = self._elements.children(page)
        outer = [*children[:_ENDS], *children[-_ENDS:]]
        # The text is read again only when the page has changed its address or its build.
        (characters,) = self._elements.bus.ask_all([attribute(page, "Text.CharacterCount")])
        tallest = max((box.height for box in self._elements.extents(outer) if box), default=0)
        build = (page, address, characters, children[-1:], tallest)
        if self._remembered is None or self._remembered[0] != build:
            self._remembered = (build, self._read_text(page))
        text = self._remembered[1]
        view, *parts = self._steady_extents([page, *outer, *text.ends])
        if view is None:
            raise Unanswered
        boxes = [view, *filter(None, parts)]
        top, bottom = min(box.y for box in boxes), max(box.y + box.height for box in boxes)
        return RawPage(address, text.text, text.length, text.link_length, view.y - top, view.height, bottom - top)

    def _steady_extents(self, elements: list[Ref]) -> list[Rect | None]:
        """Places read partly before and partly after a scroll would stretch the page, so two readings must agree."""
        earlier = self._elements.extents(elements)
        for _ in range(_MOST_READINGS):
            if (later := self._elements.extents(elements)) == earlier:
                return later
            earlier = later
        raise Unanswered

    def _read_text(self, page: Ref) -> _Text:
        blocks = [page, *(self._elements.matches(page, _BLOCKS, most=_MOST_BLOCKS) or ())]
        links = set(self._elements.matches(page, [AtspiRole.LINK], most=_MOST_BLOCKS) or ())
        step = -(-len(blocks) // _BLOCKS_READ)  # Of a long page, an even sample.
        sample = blocks[::step]
        answers = self._elements.bus.ask_all(method(block, "Text.GetText", "ii", 0, -1) for block in sample)
        texts = [(answer or "").replace(_EMBEDDED, "") for answer in answers]
        link_length = sum(len(text) for block, text in zip(sample, texts, strict=True) if block in links)
        whole = " ".join(filter(None, texts))
        return _Text(
            whole[:MAX_TEXT], step * sum(map(len, texts)), step * link_length, blocks[1:_ENDS] + blocks[-_ENDS:]
        )
