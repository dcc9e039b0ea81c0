"""The few questions that such a platform has to answer."""

from collections.abc import Hashable, Iterator
from dataclasses import dataclass, field
from typing import Any, NamedTuple, Protocol, TypeAlias

from assistant.capture.backend import Keys, Kind, Unanswered, Window
from assistant.capture.events import Rect, RunningApp

MOST_CHILDREN = 400
MOST_ROWS = 100


class Frozen(Unanswered):
    """The time-out ran out."""


@dataclass(frozen=True, slots=True)
class Element:
    """An element as it was when it was fetched."""

    identity: Hashable
    native: Any = field(compare=False, repr=False)
    process: int = field(compare=False)
    kind: Kind | None = field(compare=False)
    name: str = field(compare=False, repr=False)
    """The label, or the words of plain text. Never the value of a field or a choice."""
    place: Rect | None = field(compare=False)
    """Also when it is scrolled out of view."""
    address: str = field(default="", compare=False, repr=False)
    is_text: bool = field(default=False, compare=False)
    is_hidden: bool = field(default=False, compare=False)
    is_open: bool = field(default=False, compare=False)
    """Whether its menu or list has dropped down."""
    is_heading: bool = field(default=False, compare=False)
    has_parts: bool = field(default=False, compare=False)
    """Whether it may hold controls of their own, as a split button does, or a heading with a link."""
    is_item: bool = field(default=False, compare=False)
    """Whether it is a row if a list holds it, which is all that macOS tells of some lists' rows."""


Chain: TypeAlias = tuple[Element, ...]
"""An element and all that holds it, outermost first."""


class Scroll(NamedTuple):
    top: float
    view_height: float
    page_height: float


class WindowSystem(Protocol):
    """The window system's part of `backend.Screen`, which asks no application."""

    def active_window(self) -> Window | None: ...

    def window_at(self, x: int, y: int) -> Window | None: ...

    def windows(self) -> Iterator[Window]: ...

    def running(self) -> list[RunningApp]: ...


class Tree(Protocol):
    """Every method may raise Frozen, or Unanswered for an element that has gone."""

    pages_use_menus: bool
    """Whether a page's drop-down list is a menu like the browser's own."""

    def top(self, window: Window) -> Element: ...

    def title(self, main: Window) -> str: ...

    def at(self, window: Window, x: int, y: int) -> Element: ...

    def focused(self, window: Window) -> Element | None: ...

    def parent(self, element: Element) -> Element | None:
        """None at a top-level window or menu bar."""

    def children(self, element: Element) -> list[Element]:
        """At most MOST_CHILDREN."""

    def rows(self, holder: Element) -> list[Element] | None:
        """The children of a list outside a page, or those in view. None if that takes more than MOST_ROWS."""

    def fresh(self, element: Element) -> Element: ...

    def is_on(self, element: Element) -> bool | None:
        """This and the next four are as in `backend.Node`."""

    def is_default(self, button: Element) -> bool: ...

    def entry(self, choice: Element) -> str: ...

    def identifier(self, element: Element) -> str: ...

    def keys(self, item: Element) -> Keys: ...

    def cell(self, sheet: Element, row: int, column: int) -> Element: ...

    def scroll(self, page: Element) -> Scroll | None:
        """None if the browser does not say."""


def meet(one: Rect | None, other: Rect | None, slack: int = 0) -> bool:
    if one is None or other is None:
        return False
    is_level = one.y - slack < other.y + other.height and other.y - slack < one.y + one.height
    return is_level and one.x - slack < other.x + other.width and other.x - slack < one.x + one.width


def within(inner: Rect, outer: Rect, slack: int = 0) -> bool:
    right, bottom = outer.x + outer.width + slack, outer.y + outer.height + slack
    is_past_corner = inner.x >= outer.x - slack and inner.y >= outer.y - slack
    return is_past_corner and inner.x + inner.width <= right and inner.y + inner.height <= bottom
