"""Which windows there are. None of these calls sends a message, so a frozen application cannot hold them up."""

import ctypes
import os
import re
from collections.abc import Callable, Hashable, Iterator
from ctypes.wintypes import DWORD, POINT, RECT
from pathlib import PureWindowsPath

from assistant.capture.backend import Window
from assistant.capture.events import Rect, RunningApp
from assistant.capture.windows import programs
from assistant.capture.windows.win32 import GA_ROOT, GWL_EXSTYLE, GWL_STYLE, WS_EX_TRANSPARENT, Api
from assistant.processes import PRACTICE_APP

_GW_OWNER = 4
_WS_POPUP, _WS_CAPTION = 0x80000000, 0x00C00000
_WS_EX_TOOLWINDOW, _WS_EX_NOACTIVATE = 0x80, 0x08000000
_DWMWA_CLOAKED = 14
_MENU_CLASSES = ("#32768", "ComboLBox")
_EXPLORER_CLASSES = ("CabinetWClass", "#32770", "OperationStatusWindow")  # Folders, dialogs, and copying.
_DECORATION_CLASS = re.compile("tooltip|^SysShadow$|^MSO_BORDEREFFECT", re.IGNORECASE)
# One executable runs several applications, and the end of a window's title says which.
_HOST = re.compile(r"(pythonw?[\d.]*|javaw?)\.exe", re.IGNORECASE)
_OFFICE_TITLE = re.compile(r"LibreOffice (Writer|Calc|Impress|Draw|Math|Base)$")
_TITLE_SEPARATOR = re.compile(" [-–—] ")


class Win32WindowSystem:
    def __init__(self, api: Api) -> None:
        self._api = api

    def active_window(self) -> Window | None:
        handle = self._api.GetForegroundWindow()
        return self._window(handle) if handle else None

    def window_at(self, x: int, y: int) -> Window | None:
        handle = self._api.GetAncestor(self._api.WindowFromPoint(POINT(x, y)), GA_ROOT)
        window = self._window(handle) if handle else None
        return window if window and window.program and not self._is_in_title_bar(handle, y) else None

    def windows(self) -> Iterator[Window]:
        handles: list[int] = []

        def note(handle: int, _: int) -> bool:
            handles.append(handle)
            return True

        self._api.EnumWindows(self._api.WNDENUMPROC(note), 0)
        showing = [self._window(handle) for handle in handles if self._shows(handle)]
        return iter(sorted((window for window in showing if window.place), key=lambda window: not window.is_popup))

    def running(self) -> list[RunningApp]:
        mains = (window for window in self.windows() if not window.is_transient and self._is_on_taskbar(window.handle))
        processes = {window.program: window.process for window in mains if window.program}
        return [RunningApp(program, version=self._version(process)) for program, process in processes.items()]

    def class_of(self, handle: Hashable) -> str:
        return self._text(self._api.GetClassNameW, handle)

    def is_hung(self, window: Window) -> bool:
        return bool(self._api.IsHungAppWindow(window.handle))

    def is_out_of_reach(self, window: Window) -> bool:
        """Windows hides an administrator's input and controls from other programs."""
        return programs.is_elevated(self._api, window.process) and not programs.is_elevated(self._api, os.getpid())

    def _version(self, process: int) -> str:
        executable = programs.executable_of(self._api, process)
        return "" if _HOST.fullmatch(PureWindowsPath(executable).name) else programs.version_of(self._api, executable)

    def _window(self, handle: int) -> Window:
        process, front = self._process(handle), self._api.GetForegroundWindow()
        main = self._main(handle)
        is_popup = bool(front) and handle != front and self._looks_like_popup(handle)
        if is_popup and main == handle and process == self._process(front):
            main = self._main(front)  # A menu often has no owner.
        is_popup = is_popup and main == self._main(front)
        box = RECT()
        self._api.GetWindowRect(handle, box)
        size = (box.right - box.left, box.bottom - box.top)
        place = Rect(box.left, box.top, *size) if min(size) > 0 else None
        # A prompt for a password is another program's, even when it makes the window that asked its owner.
        named = main if is_popup or process == self._process(main) else handle
        return Window(handle, named, process, self._program(named), place, is_popup)

    def _main(self, handle: int) -> int:
        while (owner := self._api.GetWindow(handle, _GW_OWNER)) and self._api.IsWindowVisible(owner):
            handle = owner
        return handle

    def _program(self, main: int) -> str:
        """Nothing for the desktop and the taskbar, whose buttons name other applications' documents."""
        # A Store application's window is a frame that belongs to Windows.
        inner = self._api.FindWindowExW(main, None, "Windows.UI.Core.CoreWindow", None)
        name = PureWindowsPath(programs.executable_of(self._api, self._process(inner or main))).name
        if name.casefold() == "explorer.exe":
            return name if self.class_of(main) in _EXPLORER_CLASSES else ""
        if name.casefold() == "soffice.bin":
            module = _OFFICE_TITLE.search(self._title(main))
            return module[0] if module else name
        if name.casefold().startswith("foretask"):
            return PRACTICE_APP if self._title(main) == PRACTICE_APP else "Foretask"
        return _TITLE_SEPARATOR.split(self._title(main))[-1] if _HOST.fullmatch(name) else name

    def _process(self, handle: int) -> int:
        process = DWORD()
        self._api.GetWindowThreadProcessId(handle, process)
        return process.value

    def _looks_like_popup(self, handle: int) -> bool:
        style, extended = (self._api.GetWindowLongW(handle, which) for which in (GWL_STYLE, GWL_EXSTYLE))
        is_bare = style & _WS_POPUP and style & _WS_CAPTION != _WS_CAPTION
        return bool(is_bare and extended & (_WS_EX_TOOLWINDOW | _WS_EX_NOACTIVATE)) or (
            self.class_of(handle) in _MENU_CLASSES
        )

    def _shows(self, handle: int) -> bool:
        if not self._api.IsWindowVisible(handle) or self._api.IsIconic(handle):
            return False
        cloaked = DWORD()  # As on another virtual desktop.
        self._api.DwmGetWindowAttribute(handle, _DWMWA_CLOAKED, cloaked, ctypes.sizeof(cloaked))
        is_see_through = self._api.GetWindowLongW(handle, GWL_EXSTYLE) & WS_EX_TRANSPARENT
        return not (cloaked.value or is_see_through or _DECORATION_CLASS.search(self.class_of(handle)))

    def _is_on_taskbar(self, handle: Hashable) -> bool:
        return not self._api.GetWindowLongW(handle, GWL_EXSTYLE) & _WS_EX_TOOLWINDOW

    def _is_in_title_bar(self, handle: int, y: int) -> bool:
        """Above the client area, unless a menu bar is there too."""
        corner = POINT()
        self._api.ClientToScreen(handle, corner)
        return bool(y < corner.y and not self._api.GetMenu(handle))

    def _title(self, handle: int) -> str:
        return self._text(self._api.InternalGetWindowText, handle)

    @staticmethod
    def _text(function: Callable[..., int], handle: Hashable) -> str:
        text = ctypes.create_unicode_buffer(512)
        function(handle, text, len(text))
        return text.value
