"""The windows that the helper has told of. No application is asked, so a frozen one delays nothing."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from typing import NamedTuple

from assistant.capture.backend import Unanswered, Window
from assistant.capture.events import Rect

_DEEPEST = 8
_SMALLEST_POPUP = 8
"""Anything thinner is no menu, but such as a part of a ring or a program's hidden window."""


class Program(NamedTuple):
    process: int
    name: str
    """As under X11, so that a task taught there is the same task."""
    is_own: bool = False


@dataclass(frozen=True, slots=True)
class Surface:
    """A window as the compositor sees it, in device pixels. Of one that was not chosen, only the frame is known."""

    number: int
    frame: Rect
    """With the title bar, without shadows."""
    buffer: Rect
    """What the application draws: with its own shadows, without a title bar that the compositor adds."""
    program: Program = Program(0, "")  # noqa: RUF009
    parent: int | None = None
    title: str = field(default="", repr=False)
    is_popup: bool = False
    is_modal: bool = False

    @property
    def content(self) -> Rect:
        """What belongs to both."""
        frame, buffer = self.frame, self.buffer
        left, top = max(frame.x, buffer.x), max(frame.y, buffer.y)
        right = min(frame.x + frame.width, buffer.x + buffer.width)
        return Rect(left, top, right - left, min(frame.y + frame.height, buffer.y + buffer.height) - top)


class Stack(NamedTuple):
    surfaces: Mapping[int, Surface] = {}
    """From the front."""
    active: int | None = None
    scale: float = 1
    """Device pixels to one of the compositor's."""


class CompositorWindows:
    """Threads may share it: `stack` is only ever replaced."""

    def __init__(self) -> None:
        self.stack = Stack()

    def active(self) -> Window | None:
        stack = self.stack
        return next((_describe(stack, each) for each in stack.surfaces.values() if each.number == stack.active), None)

    def at(self, x: int, y: int) -> Window | None:
        stack = self.stack
        hit = next((each for each in stack.surfaces.values() if each.frame.holds(x, y)), None)
        return _describe(stack, hit) if hit and hit.buffer.holds(x, y) else None

    def popups(self) -> Iterator[Window]:
        stack = self.stack
        for each in stack.surfaces.values():
            if each.is_popup and not each.program.is_own and min(each.frame[2:]) >= _SMALLEST_POPUP:
                yield _describe(stack, each)

    def showing(self) -> Iterator[Window]:
        stack = self.stack
        return (_describe(stack, each) for each in stack.surfaces.values() if not each.is_popup and each.program.name)

    def applications(self) -> Iterator[Window]:
        return self.showing()

    def outline(self, number: int) -> tuple[Rect, str]:
        surface = self.surface(number)
        return surface.content, surface.title

    def surface(self, number: object) -> Surface:
        if not isinstance(number, int) or (surface := self.stack.surfaces.get(number)) is None:
            raise Unanswered
        return surface

    def owner(self, popup: Window) -> Window:
        """The main window or dialog that a pop-up was opened from."""
        stack = self.stack
        holder = next((each for each in _lineage(stack, self.surface(popup.handle)) if not each.is_popup), None)
        if holder is None:
            raise Unanswered
        return _describe(stack, holder)


def _lineage(stack: Stack, surface: Surface) -> list[Surface]:
    """The window and those that own it. Another program's prompt is not part of the window that it covers."""
    lineage = [surface]
    while len(lineage) < _DEEPEST:
        last = lineage[-1]
        number = stack.active if last.is_popup and last.parent is None else last.parent  # X11 pop-ups may name none.
        parent = stack.surfaces.get(number) if number is not None else None
        if parent is None or parent in lineage or parent.program.process != surface.program.process:
            break
        lineage.append(parent)
    return lineage


def _describe(stack: Stack, surface: Surface) -> Window:
    main = _lineage(stack, surface)[-1]
    place = surface.buffer if surface.is_popup else surface.content
    kind = (surface.is_popup, surface.is_modal)
    return Window(surface.number, main.number, surface.program.process, main.program.name, place, *kind)
