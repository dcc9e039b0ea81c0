"""What a platform posts while it listens. Times are seconds since the Unix epoch."""

from collections.abc import Hashable
from dataclasses import dataclass, field
from enum import Enum, Flag, auto
from typing import NamedTuple, TypeAlias

from assistant.capture.events import GapReason


class Modifier(Flag):
    NONE = 0
    CTRL = auto()
    ALT = auto()
    SHIFT = auto()
    COMMAND = auto()
    """On macOS."""
    SUPER = auto()
    """The Windows key, whose shortcuts belong to the desktop."""
    ALT_GR = auto()
    """Whatever selects further characters: AltGr, Ctrl+Alt on Windows if that types one, Option alone on macOS."""


class Moved(NamedTuple):
    time: float
    x: int
    y: int


class Button(Enum):
    LEFT = auto()
    MIDDLE = auto()
    RIGHT = auto()


class Pressed(NamedTuple):
    time: float
    x: int
    y: int
    button: Button = Button.LEFT
    modifiers: Modifier = Modifier.NONE


class Released(NamedTuple):
    time: float
    x: int
    y: int


class Scrolled(NamedTuple):
    time: float
    x: int
    y: int


@dataclass(frozen=True, slots=True)
class Key:
    """A key went down. Modifier keys themselves are not posted."""

    time: float
    symbol: str = field(repr=False)
    """One of `keys.NAMED_KEYS`, or the key's character without modifiers in the current layout; empty if dead."""
    modifiers: Modifier = Modifier.NONE
    latin: str = field(default="", repr=False)
    """The same key's character on a US keyboard, which names shortcuts when the layout is not Latin."""


class Changed(NamedTuple):
    """The focus or the active window moved, a window or pop-up came or went, or a page loaded."""


class Highlighted(NamedTuple):
    """Another menu item or row was lit, which some toolkits do not count as a move of the focus."""


class Aimed(NamedTuple):
    """Without a pointer: this control was lit or focused. It is looked at now, since using it may remove it."""

    handle: Hashable
    is_gone: bool = False
    """It did not answer, and counts only if it was listed as a dialog's button."""


class Used(NamedTuple):
    """Without a pointer: the control last aimed at was used."""

    time: float


class Edited(NamedTuple):
    """Without a pointer: the focused text was changed by hand."""

    time: float


class Away(NamedTuple):
    """Sleep or a locked screen began or ended."""

    time: float
    reason: GapReason
    began: bool


class Broken(NamedTuple):
    """Listening has ended for good. The capture process exits and is started again."""

    problem: str


Signal: TypeAlias = (
    Moved | Pressed | Released | Scrolled | Key | Changed | Highlighted | Aimed | Used | Edited | Away | Broken
)
