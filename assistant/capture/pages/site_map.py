"""A researcher's description of a site: each page's kind, theme keywords and reading time."""

import math
import re
from collections.abc import Mapping
from enum import IntEnum
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple
from urllib.parse import unquote

from assistant.errors import UserError

if TYPE_CHECKING:
    from db.tabular.tables import FileTable

_DESCRIPTIONS = ("kind", "keywords", "reading_seconds")


class PageKind(IntEnum):
    """The values are stored with page events."""

    ARTICLE = 1
    CONTENTS = 2
    SEARCH = 3


class ListedPage(NamedTuple):
    """Whatever is left out is derived from the page itself."""

    kind: PageKind | None = None
    keywords: tuple[str, ...] = ()
    reading_seconds: float | None = None


class SiteMap:
    """Pages by address. An address that ends in * stands for all that begin so; the longest match wins."""

    def __init__(self, pages: Mapping[str, ListedPage] | None = None) -> None:
        self._pages = {_plain(address): page for address, page in (pages or {}).items()}
        self._beginnings = sorted((key[:-1] for key in self._pages if key.endswith("*")), key=len, reverse=True)

    @classmethod
    def load(cls, path: str) -> "SiteMap":
        """Read a table of `address` and any of `kind`, `keywords` and `reading_seconds`. No path gives no pages."""
        if not path:
            return cls()
        from db.tabular.tables import read_table  # Capture is always resident, and seldom has a site map.

        table = read_table(Path(path).expanduser(), ["address"], _DESCRIPTIONS)
        if table.columns.keys().isdisjoint(_DESCRIPTIONS):
            raise UserError(f"{path} needs at least one of these columns: {', '.join(_DESCRIPTIONS)}.")
        times = table.numbers("reading_seconds") if "reading_seconds" in table.columns else [math.nan] * len(table)
        pages: dict[str, ListedPage] = {}
        for row, address in enumerate(table.filled("address")):
            page = _listed_page(table, row, times[row])
            if pages.setdefault(_plain(address), page) != page:
                raise table.error(row, f'"{address}" is described differently in an earlier row.')
        return cls(pages)

    def find(self, address: str) -> ListedPage:
        plain = _plain(address)
        for candidate in (plain, _plain(plain.partition("?")[0])):
            if candidate in self._pages:
                return self._pages[candidate]
        beginning = next((start for start in self._beginnings if f"{plain}/".startswith(start)), None)
        return ListedPage() if beginning is None else self._pages[f"{beginning}*"]


def _listed_page(table: "FileTable", row: int, seconds: float) -> ListedPage:
    kind, keywords = (table.columns[name][row] if name in table.columns else "" for name in ("kind", "keywords"))
    if kind and kind.upper() not in PageKind.__members__:
        raise table.error(row, f'the kind "{kind}" is not article, contents or search.')
    if seconds <= 0:
        raise table.error(row, "a reading time must be above zero, or empty.")
    return ListedPage(
        PageKind[kind.upper()] if kind else None,
        tuple(re.findall(r"[^\s,;|]+", keywords.casefold())),
        None if math.isnan(seconds) else seconds,
    )


def _plain(address: str) -> str:
    """Without the parts that people leave out when they type an address."""
    bare = re.sub(r"^(\w+://)?(www\.)?|#(?![/!]).*$", "", address.strip().casefold())
    return unquote(bare).rstrip("/")
