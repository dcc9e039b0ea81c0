"""What a platform provides. It reports facts; naming, privacy, typing runs, shortcuts and gaps are decided above it.

Every coordinate is in device pixels of the whole desktop, and may be negative.
"""

from collections.abc import Callable, Collection, Hashable, Iterator, Sequence
from dataclasses import dataclass, field
from enum import Enum, auto
from typing import NamedTuple, Protocol, TypeAlias

from assistant.capture.events import Rect, RunningApp
from assistant.capture.pages.meter import RawPage
from assistant.capture.signals import Signal


class Unanswered(Exception):
    """The application is frozen or busy, or the window or control has gone."""


class Inaccessible(Unanswered):
    """The application shows nothing to assistive technology. The message is the remedy."""


class Unavailable(Exception):
    """Capture cannot work on this desktop now. The message is one line with the remedy."""


class Kind(Enum):
    """What an element is. Elements of no kind here, such as layout boxes, are left out of the ancestors."""

    WINDOW = auto()
    DIALOG = auto()
    MENU_BAR = auto()
    MENU = auto()
    MENU_ITEM = auto()
    TOOLBAR = auto()
    BUTTON = auto()
    CHECK_BOX = auto()
    OPTION = auto()
    CHOICE = auto()
    FIELD = auto()
    TEXT_AREA = auto()
    """A field with several lines."""
    PASSWORD = auto()
    SLIDER = auto()
    TAB_LIST = auto()
    TAB = auto()
    LINK = auto()
    LIST = auto()
    """Also a table, a tree or a sheet."""
    ROW = auto()
    CELL = auto()
    AREA = auto()
    """A form, landmark or other part of a page."""
    DOCUMENT = auto()
    PAGE = auto()
    """A web page, or a frame within one."""


class Node(Protocol):
    """An element of an application's accessibility tree, as the rules in `tree` see it on every platform.

    Each fact is read when it is first needed, and then kept. Reading one may raise Unanswered.
    """

    @property
    def handle(self) -> Hashable:
        """The platform's own reference."""

    @property
    def kind(self) -> Kind | None: ...

    @property
    def name(self) -> str:
        """Its own label, or the words of plain text. Never the value of a field or a choice."""

    @property
    def label(self) -> str:
        """The text of the label that the application has tied to it."""

    @property
    def tooltip(self) -> str: ...

    @property
    def address(self) -> str:
        """Of a PAGE."""

    @property
    def place(self) -> Rect | None:
        """In the toolkit's own pixels, and also when it is scrolled out of view. `Screen.place` gives the true one."""

    @property
    def is_text(self) -> bool: ...

    @property
    def is_column(self) -> bool:
        """A field that only shows one column of its row, as in the file managers of Windows and macOS."""

    @property
    def parent(self) -> "Node | None": ...

    @property
    def children(self) -> "Sequence[Node]":
        """Nothing for a sheet or a very long list."""


@dataclass(frozen=True, slots=True)
class Control:
    kind: Kind
    name: str = field(default="", repr=False)
    """The label as the application gives it. Never the value of a field or a choice."""
    handle: Hashable = None
    """The platform's own reference."""
    address: str = field(default="", repr=False)
    """Of a PAGE."""


Ancestors: TypeAlias = tuple[Control, ...]
"""An element and what holds it, outermost first. A menu item's holds the menus that lead to it."""


@dataclass(frozen=True, slots=True)
class Window:
    handle: Hashable
    main: Hashable
    """The handle of the main window that owns this dialog or pop-up; a main window's own."""
    process: int
    program: str
    """The main window's program: its class, executable or bundle name. See `applications.everyday_name`."""
    place: Rect | None = field(default=None, compare=False)
    is_popup: bool = False
    """An open menu or drop-down list."""

    @property
    def is_transient(self) -> bool:
        return self.handle != self.main


class Screen(Protocol):
    """Questions about the desktop. Each thread opens its own.

    The first four ask no application, except under Wayland. Whatever asks one raises Unanswered within the screen's
    time-out, and at once for an application that is known to be frozen.
    """

    def active_window(self) -> Window | None: ...

    def window_at(self, x: int, y: int) -> Window | None:
        """The window that a click there reaches; None on the desktop or a title bar."""

    def popups(self) -> Iterator[Window]:
        """The open menus and drop-down lists, from the front."""

    def windows(self) -> Iterator[Window]:
        """The showing windows from the front, so pop-ups come first. Tooltips are left out."""

    def title(self, window: Window) -> str:
        """The main window's title as a screen reader hears it, which is where browsers mark private windows.

        Empty if it is not to be had just now.
        """

    def control_at(self, window: Window, x: int, y: int) -> Ancestors: ...

    def focus(self, window: Window) -> Ancestors | None:
        """None when in doubt."""

    def ancestors(self, window: Window, handle: Hashable) -> Ancestors | None:
        """Of the element that an Aimed signal names; None if it is another application's. Unused with a pointer."""

    def search(self, window: Window, kinds: Collection[Kind], wanted: Callable[[str], bool]) -> Iterator[Ancestors]:
        """The showing elements of these kinds whose name is wanted. Never walks a sheet or a long list."""

    def cell(self, sheet: Ancestors, row: int, column: int) -> Ancestors:
        """Counted from zero."""

    def place(self, window: Window, ancestors: Ancestors) -> Rect | None:
        """Where the last element is now; None if it does not show."""

    def page(self, window: Window) -> Ancestors | None:
        """The page of a browser's front tab."""

    def read_page(self, page: Ancestors) -> RawPage: ...

    def running(self) -> list[RunningApp]:
        """The programs that have windows, each under its `Window.program`."""


class Check(NamedTuple):
    name: str
    ok: bool
    message: str
    """One line; when something is wrong, it holds the remedy."""


class Backend(Protocol):
    """Made in the capture process; the constructor and the methods may raise Unavailable."""

    has_pointer: bool
    """False where input and places are hidden (Wayland): Aimed, Used and Edited then stand in for input signals."""
    limits: str
    """One line on what this platform cannot do, or nothing."""

    def open_screen(self, timeout: float) -> Screen: ...

    def listen(self, post: Callable[[Signal], None]) -> None:
        """Switch accessibility on and return once signals flow. `post` never blocks: call it straight from a hook.

        Keys and clicks must be posted in the order in which they happened.
        """

    def stop_listening(self) -> None:
        """`listen` may be called again."""
