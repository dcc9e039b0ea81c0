"""Reduces what a browser shows to a few numbers. The text, its words and the address never leave this process."""

import math
import re
from collections import Counter, deque
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from typing import TypeAlias
from urllib.parse import parse_qs

from assistant.capture.pages.site_map import PageKind, SiteMap

MAX_TEXT = 20_000
"""Characters from the top of a page that are enough to tell its theme."""
REMEMBERED_VISITS = 16
NO_VISIT = 0

_CHARACTERS_READ_PER_SECOND = 24  # 240 words a minute, six characters a word.
_KEYWORDS = 50
_SEARCH_PARAMETERS = frozenset({"q", "query", "search", "search_query", "s", "k", "keyword", "keywords", "wd"})
_SEARCH_PATH = re.compile(r"(?<!/)/search(/|\.\w+$|$)", re.IGNORECASE)
# Short words are mostly grammar. Chinese and Japanese leave no spaces, so each pair of characters stands for a word.
_WORD = re.compile(r"[^\W\d_\u3040-\u9fff]{5,}")
_CHARACTER_PAIR = re.compile(r"(?=([\u3040-\u9fff]{2}))")

Theme: TypeAlias = Mapping[str, float]
"""Keyword weights, scaled to unit length."""


@dataclass(frozen=True, slots=True)
class RawPage:
    """One look at the page in front. The three heights share any one unit."""

    address: str = field(repr=False)
    text: str = field(repr=False)
    """The page's text from the top, links included; MAX_TEXT characters are enough."""
    text_length: int
    """Characters in the whole page (an estimate will do), links included."""
    link_length: int
    """How many of those characters are inside links."""
    scroll_top: float
    view_height: float
    page_height: float


class PageMeter:
    """Follows one person's pages, remembering the page in front and the latest themes in memory only."""

    def __init__(self, site_map: SiteMap | None = None) -> None:
        self._site_map = site_map or SiteMap()
        self._visit = NO_VISIT
        self._themes: deque[Theme] = deque(maxlen=REMEMBERED_VISITS + 1)
        self._page: RawPage | None = None
        self._reported: dict[str, float] = {"visit": NO_VISIT}

    def measure(self, page: RawPage | None) -> dict[str, float] | None:
        """The numbers for a PAGE event, or None if nothing changed. No page means that none is in front now.

        `visit` counts the pages opened; `kind` is a PageKind; `top` and `bottom` bound the part in view, as shares of
        the page; `reading` is the seconds it takes to read it all. When the theme is new, `distance_N` is its cosine
        distance from the theme N visits earlier.
        """
        if page is None:
            return self._if_changed({"visit": NO_VISIT}, {})
        if (fuller := self._page) and _is_same_visit(fuller, page) and page.text_length < fuller.text_length:
            # A page that is being left loses its text, and with it its height, before its address.
            if not page.text_length:
                return None
            page = replace(page, text=fuller.text, text_length=fuller.text_length, link_length=fuller.link_length)
        listed = self._site_map.find(page.address)
        distances = self._follow_theme(page, listed.keywords)
        height = max(page.page_height, page.view_height, 1)
        top = min(max(page.scroll_top, 0), height - page.view_height)
        reading = listed.reading_seconds or _roughly(page.text_length / _CHARACTERS_READ_PER_SECOND)
        numbers = {
            "visit": self._visit,
            "kind": int(listed.kind or _kind_of(page)),
            "top": round(top / height, 3),
            "bottom": round((top + page.view_height) / height, 3),
            "reading": reading,
        }
        return self._if_changed(numbers, distances)

    def _if_changed(self, numbers: dict[str, float], distances: dict[str, float]) -> dict[str, float] | None:
        if numbers == self._reported and not distances:
            return None
        self._reported = numbers
        return numbers | distances

    def _follow_theme(self, page: RawPage, keywords: tuple[str, ...]) -> dict[str, float]:
        earlier_page, self._page = self._page, page
        is_same_visit = earlier_page is not None and _is_same_visit(earlier_page, page)
        if earlier_page and is_same_visit and page.text == earlier_page.text:
            return {}
        theme = _theme_of(Counter(keywords) if keywords else _count_words(page.text[:MAX_TEXT]))
        if not is_same_visit:
            self._visit += 1
            self._themes.appendleft(theme)
        elif theme == self._themes[0]:
            return {}
        self._themes[0] = theme  # Text often arrives after the address.
        earlier = list(self._themes)[1:]
        return {f"distance_{back}": _distance(theme, other) for back, other in enumerate(earlier, 1)}


def _is_same_visit(one: RawPage, other: RawPage) -> bool:
    return _without_anchor(one.address) == _without_anchor(other.address)


def _without_anchor(address: str) -> str:
    """An anchor is a place in the same page, unless it is a single-page application's route."""
    page, _, anchor = address.partition("#")
    return address if anchor.startswith(("/", "!")) else page


def _kind_of(page: RawPage) -> PageKind:
    path, _, query = _without_anchor(page.address).partition("?")
    if _SEARCH_PATH.search(path) or not _SEARCH_PARAMETERS.isdisjoint(parse_qs(query)):
        return PageKind.SEARCH
    return PageKind.CONTENTS if 2 * page.link_length > page.text_length else PageKind.ARTICLE


def _roughly(seconds: float) -> float:
    """Two significant figures: an exact length could identify the page."""
    return float(f"{seconds:.2g}")


def _count_words(text: str) -> Counter[str]:
    return Counter(_WORD.findall(text.casefold()) + _CHARACTER_PAIR.findall(text))


def _theme_of(counts: Counter[str]) -> Theme:
    keywords = dict(counts.most_common(_KEYWORDS))
    length = math.hypot(*keywords.values())
    return {word: count / length for word, count in keywords.items()}


def _distance(one: Theme, other: Theme) -> float:
    if one == other:
        return 0.0
    return round(1 - sum(weight * other.get(word, 0) for word, weight in one.items()), 2)
