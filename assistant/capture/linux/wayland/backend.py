"""The back end for GNOME and KDE under Wayland: input and windows from the helper, controls from AT-SPI."""

from collections.abc import Callable

from assistant.capture.backend import Screen, Unavailable
from assistant.capture.events import Policy
from assistant.capture.linux.atspi.bus import Ref
from assistant.capture.linux.atspi.notices import Announcements
from assistant.capture.linux.wayland.helper import Helper, Link
from assistant.capture.linux.wayland.messages import MessageReader
from assistant.capture.linux.wayland.programs import Programs
from assistant.capture.linux.wayland.screen import CompositorScreen
from assistant.capture.linux.wayland.untold_keys import UntoldKeys
from assistant.capture.linux.wayland.uses import EVENTS, UseWatcher
from assistant.capture.linux.wayland.windows import CompositorWindows, Stack
from assistant.capture.observe.privacy import Consent
from assistant.capture.signals import Broken, Highlighted, Signal

_LOST = "Foretask’s helper in the desktop has stopped; trying again."
_SILENT = "Foretask’s helper in the desktop does not answer. `foretask helper remove` records menus without it."


class CompositorBackend:
    has_pointer = True
    limits = ""

    def __init__(self, helper: Helper) -> None:
        self._helper = helper
        self._announcements = Announcements()
        self._windows = CompositorWindows()
        self._consent = Consent(Policy())
        self._listening: tuple[Link, Programs, UseWatcher] | None = None

    def open_screen(self, timeout: float) -> Screen:
        return CompositorScreen(self._windows, self._announcements, timeout)

    def restrict(self, consent: Consent) -> None:
        self._consent = consent
        if self._listening:
            self._listening[1].adopt(consent)

    def listen(self, post: Callable[[Signal], None]) -> None:
        keys = UntoldKeys(post, self._helper.hears_keys)
        programs, uses = Programs(self._consent), UseWatcher(keys.post_inferred)

        def hear(name: str, source: Ref, is_on: bool) -> None:
            if name == "selected" and is_on:
                post(Highlighted())
            if (front := self._windows.active()) and self._consent.app_of(front):
                uses.hear(name, source, is_on)

        self._announcements.listen(post, EVENTS, hear)
        reader = MessageReader(self._windows, programs, keys.post_heard)
        try:
            link = self._helper.connect(reader.hear, lambda: post(Broken(_LOST)))
        except OSError as error:
            raise Unavailable(_LOST) from error
        if not programs.start(link.choose):
            link.close()
            raise Unavailable(_SILENT)
        self._listening = (link, programs, uses)

    def stop_listening(self) -> None:
        self._announcements.close()
        if self._listening:
            (link, programs, uses), self._listening = self._listening, None
            link.close()
            programs.stop()
            uses.stop()
        self._windows.stack = Stack()
