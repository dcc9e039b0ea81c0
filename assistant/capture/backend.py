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
    TEXT = auto()
    """Plain text, or a box with no role, that was clicked."""
    SCROLL_BAR = auto()


class Keys(NamedTuple):
    shortcut: str = ""
    """Named as in a SHORTCUT action."""
    mnemonic: str = ""
    """The letter, in lower case, that chooses it in its open menu."""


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
    def takes_typing(self) -> bool: ...

    @property
    def contents(self) -> "Sequence[str | Node]":
        """Its plain texts and its other children, in reading order."""

    @property
    def is_heading(self) -> bool:
        """Of a section or, for a CELL, of a column."""

    @property
    def is_clickable(self) -> bool:
        """Whether it reacts to a click although it has no role."""

    @property
    def is_scroller(self) -> bool:
        """Whether its role says that it scrolls its contents."""

    @property
    def is_on(self) -> bool | None:
        """Ticked, pressed in or chosen. None for what has no such state."""

    @property
    def is_open(self) -> bool:
        """Whether its list has dropped down or, for a row, its branch is expanded."""

    @property
    def is_default(self) -> bool:
        """Whether Enter presses this button."""

    @property
    def entry(self) -> str:
        """What a CHOICE is set to. Empty if one can type in it."""

    @property
    def identifier(self) -> str:
        """The programmer's name for it."""

    @property
    def keys(self) -> Keys:
        """Of a menu or menu item."""

    @property
    def labelled(self) -> "Node | None":
        """The control that this is the label of."""

    @property
    def is_column(self) -> bool:
        """A field or cell that only shows one column of its row, as in the file managers of Windows and macOS."""

    @property
    def parent(self) -> "Node | None": ...

    @property
    def children(self) -> "Sequence[Node]":
        """Nothing for a sheet or a very long list."""

    def find(self, kinds: Collection[Kind]) -> "Sequence[Node]":
        """Its descendants of these kinds, showing or not. Only for a menu bar or a part of a page."""


@dataclass(frozen=True, slots=True)
class Control:
    kind: Kind
    name: str = field(default="", repr=False)
    """The label as the application gives it. Never the value of a field or a choice."""
    handle: Hashable = None
    """The platform's own reference."""
    address: str = field(default="", repr=False)
    """Of a PAGE."""
    is_on: bool | None = None
    """This and the next five are read only for the last of the ancestors. See Node."""
    is_open: bool = False
    is_default: bool = False
    keys: Keys = Keys()  # noqa: RUF009
    entry: str = field(default="", repr=False)
    group: str = field(default="", repr=False)
    """The caption of an OPTION's group."""
    is_inferred: bool = False
    """Its name or group is text that merely lies near it, or was cut from a record's, and so may be content."""
    legacy_name: str | None = field(default=None, repr=False)
    """Its name in the actions of format 1, where that differs."""
    is_stand_in: bool = False
    """Format 1 did not see it: it is plain text, or was reached through its label."""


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
    is_modal: bool = field(default=False, compare=False)
    """A dialog that is known to keep clicks from the windows beneath it."""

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
        """Of this element as it is now; None if it is another application's."""

    def node(self, handle: Hashable) -> Node:
        """This element as it is now."""

    def search(
        self, window: Window, kinds: Collection[Kind], wanted: Callable[[str], bool], scrolled: bool = False
    ) -> Iterator[Ancestors]:
        """The showing elements of these kinds whose own name is wanted; with `scrolled`, also those out of view.

        Never walks a sheet or a long list.
        """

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
