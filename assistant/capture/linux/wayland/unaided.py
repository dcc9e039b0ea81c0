"""Wayland without a helper. It hears no input, not even XWayland's, and works from what applications announce."""

import contextlib
from collections import deque
from collections.abc import Callable, Iterator

from assistant.capture.backend import Ancestors, Kind, Screen, Unanswered, Unavailable, Window
from assistant.capture.events import Rect, RunningApp
from assistant.capture.linux.atspi.bus import ROOT, Ref
from assistant.capture.linux.atspi.notices import Announcements
from assistant.capture.linux.atspi.roles import AtspiRole, AtspiState
from assistant.capture.linux.atspi.screen import AccessibleScreen, ref_of
from assistant.capture.linux.wayland.helper import Helper
from assistant.capture.linux.wayland.uses import EVENTS, UseWatcher
from assistant.capture.signals import Broken, Signal

_HIDDEN = "shortcuts, toolbar clicks and where controls are, so hints have no ring"
NO_HELPER = f"This Wayland desktop hides {_HIDDEN}. GNOME, KDE and X11 show them."
_HELPER_STOPPED = f"Until Foretask’s helper runs, Wayland hides {_HIDDEN}. `foretask doctor` says how to start it."
_HELPER_STARTED = "Foretask’s helper has started; recording begins again with it."


class UnaidedBackend:
    has_pointer = False

    def __init__(self, helper: Helper | None) -> None:
        """`helper` is the one that this desktop could run, but does not."""
        self.limits = _HELPER_STOPPED if helper else NO_HELPER
        self._helper = helper
        self._announcements = Announcements()
        self._watcher: UseWatcher | None = None
        self._selected: deque[Ref] = deque(maxlen=4)

    def open_screen(self, timeout: float) -> Screen:
        return UnaidedScreen(self._announcements, timeout, self._selected)

    def listen(self, post: Callable[[Signal], None]) -> None:
        watcher = self._watcher = UseWatcher(post)

        def hear(name: str, source: Ref, is_on: bool) -> None:
            if name == "Activate" and self._helper and self._helper.is_running():
                post(Broken(_HELPER_STARTED))
            if name == "selected" and is_on:
                self._selected.append(source)
            watcher.hear(name, source, is_on)

        if self._helper and self._helper.is_running():
            raise Unavailable(_HELPER_STARTED)
        self._announcements.listen(post, EVENTS, hear)

    def stop_listening(self) -> None:
        self._announcements.close()
        if self._watcher:
            self._watcher.stop()


class UnaidedScreen(AccessibleScreen):
    def __init__(self, announcements: Announcements, timeout: float, selected: deque[Ref] | None = None) -> None:
        """`selected` holds what was lit lately."""
        super().__init__(announcements, timeout)
        self._selected = deque() if selected is None else selected
        self._active: Window | None = None
        self._searched_at = -1

    def active_window(self) -> Window | None:
        active = self._announcements.active or self._with_open_menu()
        if active is None and not self._announcements.has_heard_of_windows:
            if self._searched_at != self._announcements.count:
                self._searched_at, self._active = self._announcements.count, self._search_active()
            return self._active
        if active is None:
            return None
        if self._active is None or self._active.handle != active:
            self._active = self._describe(active)
        return self._active

    def window_at(self, x: int, y: int) -> Window | None:
        return None

    def popups(self) -> Iterator[Window]:
        return iter(())

    def windows(self) -> Iterator[Window]:
        return iter(())

    def control_at(self, window: Window, x: int, y: int) -> Ancestors:
        raise Unanswered

    def place(self, window: Window, ancestors: Ancestors) -> Rect | None:
        return None

    def top_level(self, window: Window, main: bool = False) -> Ref:
        return self.woken(ref_of(window.main if main else window.handle))

    def running(self) -> list[RunningApp]:
        found = []
        for root, process in self.applications().items():
            with contextlib.suppress(Unanswered):
                frames = self._frames(root)
                found += [self.running_app(self._program(frame), process, root) for frame in frames]
        return found

    def _with_open_menu(self) -> Ref | None:
        """On GNOME a GTK 3 window is no longer active while one of its menus is open."""
        for ref in reversed(self._selected.copy()):
            with contextlib.suppress(Unanswered):
                is_in_menu = self.elements.kind(ref) in (Kind.MENU, Kind.MENU_ITEM)
                if is_in_menu and self.elements.having(AtspiState.SELECTED, [ref]):
                    return self.elements.ancestry(ref)[0]
        return None

    def _search_active(self) -> Window | None:
        """For a window that was in front before listening began."""
        for root in self.applications():
            with contextlib.suppress(Unanswered):
                for top in self.elements.having(AtspiState.ACTIVE, self.elements.children(root)):
                    return self._describe(top)
        return None

    def _describe(self, top: Ref) -> Window:
        root, main = Ref(top.app, ROOT), top
        if self.elements.roles([top]) != [AtspiRole.FRAME] or not self.elements.names([top])[0]:
            earlier = ref_of(self._active.main) if self._active else None
            main = earlier if earlier and earlier.app == top.app else next(iter(self._frames(root)), top)
        return Window(top, main, self.applications().get(root, 0), self._program(main))

    def _frames(self, root: Ref) -> list[Ref]:
        tops = [top for top in self.elements.children(root) if self.elements.kind(top) is Kind.WINDOW]
        return [top for top, name in zip(tops, self.elements.names(tops), strict=True) if name]

    def _program(self, main: Ref) -> str:
        (program,) = self.elements.names([Ref(main.app, ROOT)])
        # All of LibreOffice is one program, whose titles end in "LibreOffice Writer" and the like.
        return f"libreoffice {self.elements.names([main])[0].rpartition(' ')[2]}" if program == "soffice" else program
