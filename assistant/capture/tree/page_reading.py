"""Reads a page's text, links and scroll position."""

from typing import NamedTuple

from assistant.capture.backend import Kind, Unanswered
from assistant.capture.pages.meter import MAX_TEXT, RawPage
from assistant.capture.tree import walking
from assistant.capture.tree.element import Element, Scroll, Tree

_MOST_OPENED = 600
# What a person entered is not read, nor a frame, which may be another site's.
_NOT_READ = frozenset({Kind.FIELD, Kind.TEXT_AREA, Kind.PASSWORD, Kind.CHOICE, Kind.PAGE})


class _Text(NamedTuple):
    text: str
    length: int
    link_length: int


class PageReader:
    def __init__(self, tree: Tree) -> None:
        self._tree = tree
        self._remembered: tuple[object, _Text] | None = None

    def read(self, page: Element) -> RawPage:
        now = self._tree.fresh(page)
        if now.place is None or now.address != page.address:
            raise Unanswered
        blocks = self._tree.children(now)
        places = [now.place, *(block.place for block in blocks if block.place)]
        top, bottom = min(place.y for place in places), max(place.y + place.height for place in places)
        scroll = self._tree.scroll(now) or Scroll(now.place.y - top, now.place.height, bottom - top)
        # The text is read again only when the page has changed its address or its build.
        build = (now, now.address, len(blocks), round(scroll.page_height))
        if self._remembered is None or self._remembered[0] != build:
            self._remembered = (build, self._read_text(blocks, top, scroll.page_height))
        return RawPage(now.address, *self._remembered[1], *scroll)

    def _read_text(self, blocks: list[Element], top: int, height: float) -> _Text:
        waiting = blocks[::-1]
        texts, link_length, opened, reached = [], 0, 0, top
        while waiting and opened < _MOST_OPENED:
            element = waiting.pop()
            if element.is_text or (element.kind is Kind.LINK and element.name):
                texts.append(element.name)
                link_length += 0 if element.is_text else len(element.name)
                reached = max(reached, element.place.y + element.place.height) if element.place else reached
            elif element.kind not in _NOT_READ:
                opened += 1
                waiting += reversed(walking.children(self._tree, element))
        # The rest of a long page is taken to be as dense as its beginning.
        scale = max(height / (reached - top), 1) if waiting and reached > top else 1
        return _Text(" ".join(texts)[:MAX_TEXT], round(scale * sum(map(len, texts))), round(scale * link_length))
