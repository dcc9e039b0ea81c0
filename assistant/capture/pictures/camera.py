"""What a platform provides for pictures."""

from collections.abc import Hashable
from typing import NamedTuple, Protocol

from PIL import Image

from assistant.capture.backend import Window
from assistant.capture.events import Rect


class StackedWindow(NamedTuple):
    """Anything that is drawn on the desktop, be it only a tooltip or a notification."""

    handles: frozenset[Hashable]
    """Its own, and those of the windows that it frames."""
    place: Rect
    """With its title bar."""
    process: int
    """Of a tooltip or a menu; otherwise it may be 0."""


class Camera(Protocol):
    """For one thread. Its methods raise Unanswered."""

    def layers(self) -> list[StackedWindow]:
        """From the back."""

    def sees_beneath(self) -> bool:
        """Whether a window's pixels are its own also where another covers it."""

    def grab(self, window: Window) -> tuple[Image.Image, Rect]:
        """The part of the window that is on the screen, as RGB or RGBA, and where that is."""
