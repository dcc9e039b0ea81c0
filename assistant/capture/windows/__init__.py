"""Windows: UI Automation says which control; low-level hooks give input, and the window manager gives windows."""

from collections.abc import Callable

from assistant.capture.backend import Screen
from assistant.capture.signals import Signal
from assistant.capture.tree.screen import TreeScreen
from assistant.capture.windows import win32
from assistant.capture.windows.automation import Automation
from assistant.capture.windows.listener import WindowsListener
from assistant.capture.windows.window_system import Win32WindowSystem


class WindowsBackend:
    has_pointer = True
    limits = ""

    def __init__(self) -> None:
        self._api = win32.load()
        # Otherwise hooks would give device pixels, and windows their places in scaled ones.
        self._api.SetProcessDpiAwarenessContext(win32.DPI_AWARENESS_CONTEXT_PER_MONITOR_AWARE_V2)
        self._listener: WindowsListener | None = None

    def open_screen(self, timeout: float) -> Screen:
        window_system = Win32WindowSystem(self._api)
        return TreeScreen(window_system, Automation(window_system, timeout))

    def listen(self, post: Callable[[Signal], None]) -> None:
        self._listener = WindowsListener(self._api, post)
        self._listener.start()

    def stop_listening(self) -> None:
        if self._listener:
            self._listener.stop()
            self._listener = None
