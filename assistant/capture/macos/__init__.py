"""macOS: the Accessibility API says which control; an event tap gives input, and the window server gives windows.

All three count in points from the top left corner of the main display, so here points stand for device pixels.
"""

from collections.abc import Callable

from AppKit import NSApplication, NSApplicationActivationPolicyProhibited

from assistant.capture.backend import Screen
from assistant.capture.macos import permission
from assistant.capture.macos.accessibility import Accessibility
from assistant.capture.macos.listener import MacListener
from assistant.capture.macos.window_system import MacWindowSystem
from assistant.capture.signals import Signal
from assistant.capture.tree.screen import TreeScreen


class MacBackend:
    has_pointer = True
    limits = ""

    def __init__(self) -> None:
        # Connects to the window server, without an icon in the Dock.
        NSApplication.sharedApplication().setActivationPolicy_(NSApplicationActivationPolicyProhibited)
        self._listener: MacListener | None = None

    def open_screen(self, timeout: float) -> Screen:
        return TreeScreen(MacWindowSystem(), Accessibility(timeout, self._follow))

    def listen(self, post: Callable[[Signal], None]) -> None:
        permission.require()
        self._listener = MacListener(post)
        self._listener.start()

    def stop_listening(self) -> None:
        listener, self._listener = self._listener, None
        if listener:
            listener.stop()

    def _follow(self, process: int) -> None:
        if listener := self._listener:
            listener.follow(process)
