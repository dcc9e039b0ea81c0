"""What capture is told and what it reports."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from enum import StrEnum
from typing import NamedTuple, Protocol, TypeAlias

from assistant.capture.actions import Action
from assistant.capture.clues import Clues


class Rect(NamedTuple):
    """A place on the desktop, in device pixels."""

    x: int
    y: int
    width: int
    height: int

    @property
    def middle(self) -> tuple[int, int]:
        return self.x + self.width // 2, self.y + self.height // 2

    @classmethod
    def around(cls, places: "Sequence[Rect]") -> "Rect":
        left, top = min(each.x for each in places), min(each.y for each in places)
        right, bottom = max(each.x + each.width for each in places), max(each.y + each.height for each in places)
        return cls(left, top, right - left, bottom - top)

    def holds(self, x: int, y: int) -> bool:
        return self.x <= x < self.x + self.width and self.y <= y < self.y + self.height


@dataclass(frozen=True, slots=True)
class Policy:
    """What the person agreed to. The default records nothing."""

    apps: tuple[str, ...] = ()
    sites: tuple[str, ...] = ()
    read_pages: bool = False
    site_map: str = ""
    """Path of a researcher's site map, used when pages are read."""
    teaching: bool = False
    """Events then carry clues, and work that cannot be recorded is reported as Unheard."""
    pictures: bool = False
    """Each step is then followed by its Picture, where a safe one can be had."""
    follows_pages: bool = False
    """Each page reached on the chosen sites is then reported as a Visit."""
    hot_keys: tuple[str, ...] = ()
    """Foretask's own shortcuts, which are reported as HotKey wherever the focus is."""
    tells_keying: bool = False
    """That keys are being pressed is then reported as Keying, wherever the focus is."""


class EventKind(StrEnum):
    CLICK = "click"
    SHORTCUT = "shortcut"
    TYPING = "typing"
    SCROLL = "scroll"
    WINDOW = "window"
    UNKNOWN = "unknown"
    """A click whose control could not be told or has no name. Its action has the role UNKNOWN and the gesture."""
    PAGE = "page"
    """Numbers about the page being read: not an action."""


@dataclass(frozen=True, slots=True)
class Event:
    time: float
    """Seconds since the Unix epoch, stamped when the input arrived."""
    kind: EventKind
    action: Action
    numbers: Mapping[str, float] = field(default_factory=dict)
    aliases: tuple[Action, ...] = ()
    """What does the very same: the menu item of a shortcut and the reverse, or the button that Enter presses."""
    legacy: Action | None = None
    """The name from before gestures, values and captions, where it differs. It matches only steps without clues."""
    replaces_last: bool = False
    """The click reported last was only the start of this action: a double-click, a drag, or a corrected value."""
    point: tuple[int, int] | None = None
    """Where the pointer was pressed, which tells whether the ringed one of two twins was used. Never stored."""
    clues: Clues | None = None
    """While teaching, for whatever has a control."""
    address: str = field(default="", repr=False)
    """While teaching, that of the page, without its query."""


@dataclass(frozen=True, slots=True)
class Picture:
    """A window as it was at a step. It comes a moment after the event whose `time` it has."""

    time: float
    png: bytes = field(repr=False)
    control: Rect | None = None
    """In the picture's own pixels."""


@dataclass(frozen=True, slots=True)
class PageReached:
    """The page in front has another address or title. Both are content."""

    time: float
    address: str = field(repr=False)
    title: str = field(repr=False)


@dataclass(frozen=True, slots=True)
class HotKey:
    name: str


@dataclass(frozen=True, slots=True)
class Keying:
    """The person is at the keys, and should not be interrupted. At most once a second, and never stored."""


class GapReason(StrEnum):
    IDLE = "idle"
    SLEEP = "sleep"
    LOCK = "lock"
    LISTENER = "listener"
    PAUSE = "pause"


@dataclass(frozen=True, slots=True)
class Gap:
    """A stretch in which nothing could be recorded, reported when it ends."""

    reason: GapReason
    start: float
    end: float


@dataclass(frozen=True, slots=True)
class Health:
    """Reported whenever it changes."""

    listening: bool
    problem: str = ""
    """One line with the remedy, also when capture works only in part."""
    can_locate: bool = True
    dropped_events: int = 0


@dataclass(frozen=True, slots=True)
class Presence:
    """Whether a chosen application or site is in front. Reported when it changes, and never stored."""

    inside: bool


class Obstacle(StrEnum):
    APP_NOT_CHOSEN = "app not chosen"
    SITE_NOT_CHOSEN = "site not chosen"
    INACCESSIBLE = "inaccessible"
    PRIVATE = "private"
    """A private window, a password manager or a browser's own page: choosing it would not help."""


@dataclass(frozen=True, slots=True)
class Unheard:
    """While teaching, the person clicked where nothing can be recorded. Once for each stay there, and never stored."""

    obstacle: Obstacle
    name: str
    """The application or site, as it would be chosen."""
    message: str
    """One or two sentences: what is wrong, and the remedy."""


class Sight(StrEnum):
    """What a search for a control came to."""

    SHOWING = "showing"
    ABOVE = "above"
    BELOW = "below"
    """Scrolled out of view, as is ABOVE."""
    COVERED = "covered"
    """It is there, behind another window or an open menu."""
    CLOSED = "closed"
    """Its menu or dialog is not open."""
    ELSEWHERE = "elsewhere"
    """Its application or site is not on screen."""
    AMBIGUOUS = "ambiguous"
    MISSING = "missing"
    UNKNOWN = "unknown"
    """Nothing can be said: the application did not answer, or the step or this desktop has no places."""


@dataclass(frozen=True, slots=True)
class Location:
    sight: Sight = Sight.UNKNOWN
    place: Rect | None = None
    """What to ring; only when SHOWING. For an entry of a drop-down: the drop-down, and once it is open the entry."""
    drop: Rect | None = None
    """Where a drag ends."""
    scroller: Rect | None = None
    """The box to scroll, when ABOVE or BELOW; None if that is the whole page."""
    surround: Rect | None = None
    """The dialog or open menu that holds the control, which the hint's card keeps clear of."""
    value: str = ""
    """What the control is set to now, in the terms of `Action.value`; empty if unknown."""
    is_satisfied: bool = False
    """The state or value is reached already, or the tab is in front."""


@dataclass(frozen=True, slots=True)
class RunningApp:
    name: str
    is_browser: bool = False
    version: str = ""
    language: str = ""


Report: TypeAlias = Event | Gap | Health | Presence | Unheard | Picture | PageReached | HotKey | Keying


class Capture(Protocol):
    """No method blocks. Callbacks come on another thread."""

    def start(self, policy: Policy, report: Callable[[Report], None]) -> None: ...

    def set_policy(self, policy: Policy) -> None: ...

    def locate(self, action: Action, clues: Clues | None, answer: Callable[[Location], None]) -> None:
        """Find the control on screen. A name of ANY_NAME finds the list or area that holds such controls."""

    def running_apps(self, answer: Callable[[list[RunningApp]], None]) -> None: ...

    def stop(self) -> None: ...
