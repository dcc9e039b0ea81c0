"""The X11 back end: input and windows from the X server, controls from AT-SPI."""

from collections.abc import Callable, Iterator
from typing import TYPE_CHECKING

from assistant.capture.backend import Screen, Window
from assistant.capture.linux.atspi.bus import Ref
from assistant.capture.linux.atspi.notices import Announcements
from assistant.capture.linux.windowed.pairing import Pairings
from assistant.capture.linux.windowed.popups import PlacedPopups
from assistant.capture.linux.windowed.screen import WindowedScreen
from assistant.capture.linux.x11.windows import WindowWatcher, X11Windows
from assistant.capture.signals import Highlighted, Signal

if TYPE_CHECKING:
    from assistant.capture.linux.x11.input import InputListener


class X11Backend:
    has_pointer = True
    limits = ""

    def __init__(self) -> None:
        self._watcher = WindowWatcher()
        self._announcements = Announcements()
        self._listener: InputListener | None = None

    def open_screen(self, timeout: float) -> Screen:
        return X11Screen(self._watcher, self._announcements, timeout)

    def listen(self, post: Callable[[Signal], None]) -> None:
        from assistant.capture.linux.x11.input import InputListener

        def hear(name: str, _source: Ref, is_on: bool) -> None:
            if name == "selected" and is_on:
                post(Highlighted())

        self._announcements.listen(post, ["object:state-changed:selected"], hear)
        self._watcher.post = post
        self._listener = InputListener(post)
        self._listener.start()
        self._listener.wait()

    def stop_listening(self) -> None:
        self._watcher.post = None
        self._announcements.close()
        if self._listener:
            self._listener.stop()


class X11Screen(WindowedScreen):
    def __init__(self, watcher: WindowWatcher, announcements: Announcements, timeout: float) -> None:
        super().__init__(announcements, timeout)
        self._watcher = watcher
        self._windows = self._display = X11Windows()
        self._pairings = Pairings(self.elements, self._windows, announcements, self.applications)
        self._popups = PlacedPopups(self.elements, self._windows, self._pairings)

    def popups(self) -> Iterator[Window]:
        return self._display.popups(self._watcher.popups)
