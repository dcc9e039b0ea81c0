"""Which windows there are. Titles are not read here: that would need the Screen Recording permission."""

import functools
import subprocess
from collections.abc import Iterator
from typing import NamedTuple

import objc
from AppKit import NSBundle, NSRunningApplication, NSWindow, NSWorkspace
from Quartz import (
    CGDisplayBounds,
    CGMainDisplayID,
    CGWindowListCopyWindowInfo,
    kCGNullWindowID,
    kCGWindowListExcludeDesktopElements,
    kCGWindowListOptionOnScreenOnly,
)

from assistant.capture.backend import Window
from assistant.capture.events import Rect, RunningApp
from assistant.capture.tree.element import within
from assistant.processes import CHILD_FLAG, PRACTICE_APP

_NORMAL, _FLOATING, _MODAL_PANEL, _MAIN_MENU, _POPUP_MENU = 0, 3, 8, 24, 101  # kCG...WindowLevel
ABOVE_MENUS = _POPUP_MENU + 1
"""The level of the card and the ring. Qt's "stays on top" is only 8."""
_LOWEST_ACTIVE = 60
"""Lower windows are bubbles and status lines, which never take the keyboard."""
_PRACTICE_COMMANDS = (f"{CHILD_FLAG} practice", "demo --app-only")


class MenuBar(Window):
    """A window's stand-in for the menu bar: equal to that window, but in the bar's place."""

    __slots__ = ()

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Window) and (self.handle, self.process) == (other.handle, other.process)

    def __hash__(self) -> int:
        return hash(Window(self.handle, self.main, self.process, self.program))


class _Surface(NamedTuple):
    number: int
    process: int
    owner: str
    level: int
    place: Rect


class _Program(NamedTuple):
    name: str
    version: str = ""


def front_process() -> int:
    # Its successor, frontmostApplication, is updated only by the main thread's run loop, which does not run here.
    with objc.autorelease_pool():
        front = NSWorkspace.sharedWorkspace().activeApplication()
        return int(front["NSApplicationProcessIdentifier"]) if front else 0


def surfaces() -> list[_Surface]:
    """From the front."""
    options = kCGWindowListOptionOnScreenOnly | kCGWindowListExcludeDesktopElements
    with objc.autorelease_pool():
        return [
            _Surface(
                int(each["kCGWindowNumber"]),
                int(each["kCGWindowOwnerPID"]),
                str(each.get("kCGWindowOwnerName", "")),
                int(each["kCGWindowLayer"]),
                Rect(*(round(each["kCGWindowBounds"][side]) for side in ("X", "Y", "Width", "Height"))),
            )
            for each in CGWindowListCopyWindowInfo(options, kCGNullWindowID) or ()
            if each["kCGWindowLayer"] in (_NORMAL, _FLOATING, _MODAL_PANEL, _MAIN_MENU, _POPUP_MENU, ABOVE_MENUS)
            and each["kCGWindowAlpha"]
        ]


class MacWindowSystem:
    def active_window(self) -> Window | None:
        return _active(surfaces())

    def window_at(self, x: int, y: int) -> Window | None:
        # Unlike the list of windows, this knows which let clicks through, as the ring and most of the Dock's do.
        with objc.autorelease_pool():
            upwards = CGDisplayBounds(CGMainDisplayID()).size.height - y
            number = NSWindow.windowNumberAtPoint_belowWindowWithWindowNumber_((x, upwards), 0)
        showing = surfaces()
        return next((_window(each, showing) for each in showing if each.number == number), None)

    def windows(self) -> Iterator[Window]:
        showing = surfaces()
        # Menu bars come last, so that a window is found by its handle before its stand-in is.
        ordered = sorted(showing, key=lambda each: (each.level != _POPUP_MENU, each.level == _MAIN_MENU))
        return filter(None, (_window(each, showing) for each in ordered))

    def running(self) -> list[RunningApp]:
        programs = {_program(each.process, each.owner) for each in surfaces() if each.level == _NORMAL}
        return [RunningApp(name, version=version) for name, version in programs]


def _active(showing: list[_Surface]) -> Window | None:
    process = front_process()
    for each in showing:
        if each.process == process and each.level in (_NORMAL, _MODAL_PANEL) and each.place.height >= _LOWEST_ACTIVE:
            return _window(each, showing)
    # An application with no window open still has its menus.
    handle = ("application", process)
    return Window(handle, handle, process, _program(process, "").name) if process else None


def _window(surface: _Surface, showing: list[_Surface]) -> Window | None:
    if surface.level == _MAIN_MENU:
        active = _active(showing)
        return active and MenuBar(active.main, active.main, active.process, active.program, surface.place)
    is_popup, program = surface.level == _POPUP_MENU, _program(surface.process, surface.owner).name
    return Window(surface.number, _main(surface, showing), surface.process, program, surface.place, is_popup)


def _main(surface: _Surface, showing: list[_Surface]) -> object:
    """The window server does not say who owns a window. A sheet is known by lying in the middle of its owner."""
    behind = showing[showing.index(surface) + 1 :]
    owner = next((each for each in behind if each.process == surface.process and each.level == _NORMAL), None)
    if owner is None:
        return ("application", surface.process) if surface.level == _POPUP_MENU else surface.number
    is_centred = abs(surface.place.middle[0] - owner.place.middle[0]) <= 1 and surface.place.width < owner.place.width
    is_attached = within(surface.place, owner.place) and (is_centred or surface.place.height < _LOWEST_ACTIVE)
    return _main(owner, showing) if is_attached or surface.level != _NORMAL else surface.number


@functools.lru_cache(256)
def _program(process: int, owner: str) -> _Program:
    """By the bundle's file name, since the owner's name is translated: a password manager must be known everywhere."""
    with objc.autorelease_pool():
        application = NSRunningApplication.runningApplicationWithProcessIdentifier_(process)
        address = application and application.bundleURL()
        name = str(address.lastPathComponent()) if address else owner
        if name.casefold().startswith(("python", "foretask")):
            return _Program(PRACTICE_APP if _command_line(process).endswith(_PRACTICE_COMMANDS) else name)
        bundle = address and NSBundle.bundleWithURL_(address)
        version = bundle and bundle.objectForInfoDictionaryKey_("CFBundleShortVersionString")
        return _Program(name, str(version or ""))


def _command_line(process: int) -> str:
    command = ["/bin/ps", "-ww", "-o", "command=", "-p", str(process)]
    return subprocess.run(command, stdin=subprocess.DEVNULL, capture_output=True, errors="replace").stdout.strip()
