"""What a display knows of its windows."""

from collections.abc import Iterator
from typing import Protocol

from assistant.capture.backend import Window
from assistant.capture.events import Rect


class WindowList(Protocol):
    """No application is asked. A window's handle is a number."""

    def active(self) -> Window | None: ...

    def at(self, x: int, y: int) -> Window | None: ...

    def showing(self) -> Iterator[Window]:
        """From the front, without pop-ups."""

    def applications(self) -> Iterator[Window]: ...

    def outline(self, number: int) -> tuple[Rect, str]:
        """A window's place and title."""
