"""What the X server knows about windows. No application is asked, so a frozen one delays nothing."""

import contextlib
import os
import threading
from collections.abc import Callable, Iterator
from typing import Any

import Xlib.display
import Xlib.error
import Xlib.threaded
from Xlib import X

from assistant.capture.backend import Unanswered, Unavailable, Window
from assistant.capture.events import Rect
from assistant.capture.signals import Changed, Signal

NO_DISPLAY = "There is no display: start Foretask from a desktop session, or set DISPLAY."
_GONE = (Xlib.error.BadWindow, Xlib.error.BadDrawable, Xlib.error.BadMatch)
_NOT_POPUPS = tuple(f"_NET_WM_WINDOW_TYPE_{name}" for name in ("TOOLTIP", "NOTIFICATION", "DND", "DOCK"))
_DRAG_ICON = ("_NET_WM_WINDOW_TYPE_DND",)
_UTILITY = ("_NET_WM_WINDOW_TYPE_UTILITY",)
_NOT_APPLICATIONS = ("_NET_WM_WINDOW_TYPE_DOCK", "_NET_WM_WINDOW_TYPE_DESKTOP")
_DEEPEST = 8


def open_display() -> Any:
    try:
        display = Xlib.display.Display()
    except (Xlib.error.DisplayError, Xlib.error.ConnectionClosedError, OSError, OverflowError) as error:
        raise Unavailable(NO_DISPLAY) from error
    display.set_error_handler(lambda *_: None)
    return display


def is_xwayland() -> bool:
    if not os.environ.get("DISPLAY"):
        return False
    with contextlib.closing(open_display()) as display:
        return "XWAYLAND" in display.list_extensions()


class WindowWatcher:
    """Keeps the list of open pop-ups, which window managers do not, and tells when windows come and go."""

    def __init__(self) -> None:
        self.post: Callable[[Signal], None] | None = None
        self._display = open_display()
        root = self._display.screen().root
        root.change_attributes(event_mask=X.SubstructureNotifyMask | X.PropertyChangeMask)
        self.popups: tuple[int, ...] = ()
        for window in root.query_tree().children:
            with contextlib.suppress(*_GONE):
                attributes = window.get_attributes()
                if attributes.override_redirect and attributes.map_state == X.IsViewable:
                    self.popups = (window.id, *self.popups)
        threading.Thread(target=self._run, daemon=True).start()

    def _run(self) -> None:
        active = self._display.get_atom("_NET_ACTIVE_WINDOW")
        while True:
            try:
                event = self._display.next_event()
            except Xlib.error.ConnectionClosedError as error:
                raise Unavailable(NO_DISPLAY) from error
            if event.type in (X.MapNotify, X.UnmapNotify):
                others = tuple(popup for popup in self.popups if popup != event.window.id)
                self.popups = (event.window.id, *others) if event.type == X.MapNotify and event.override else others
            elif event.type != X.ConfigureNotify and not (event.type == X.PropertyNotify and event.atom == active):
                continue
            if post := self.post:
                post(Changed())


class X11Windows:
    """For one thread."""

    def __init__(self) -> None:
        self._display = open_display()
        self._root = self._display.screen().root

    def active(self) -> Window | None:
        with contextlib.suppress(*_GONE):
            for number in self._numbers(self._root, "_NET_ACTIVE_WINDOW")[:1]:
                return self._describe(self._window(number)) if number else None
        return None

    def at(self, x: int, y: int) -> Window | None:
        window = self._root
        try:
            for depth in range(_DEEPEST):
                window = window.translate_coords(self._root, x, y).child
                if not window:
                    break
                if depth == 0 and window.get_attributes().override_redirect:
                    if self._has_type(window, _DRAG_ICON):
                        return next((each for each in self.showing() if each.place and each.place.holds(x, y)), None)
                    return self._describe(window, is_popup=True)
                if self._numbers(window, "WM_STATE"):
                    return self._describe(window)
        except _GONE as error:
            raise Unanswered from error
        return None

    def popups(self, numbers: tuple[int, ...]) -> Iterator[Window]:
        for number in numbers:
            with contextlib.suppress(*_GONE):
                if not self._has_type(self._window(number), _NOT_POPUPS):
                    popup = self._describe(self._window(number), is_popup=True)
                    if self._has_type(self._window(number), _UTILITY) and not self._is_mozillas_popup(number):
                        continue  # Mozilla's programs alone give their menus this type.
                    if popup.program and popup.place and popup.place.x + popup.place.width > 0:
                        yield popup

    def showing(self) -> Iterator[Window]:
        """From the front, without pop-ups."""
        for number in reversed(self._numbers(self._root, "_NET_CLIENT_LIST_STACKING")):
            with contextlib.suppress(*_GONE):
                if self._window(number).get_attributes().map_state == X.IsViewable:
                    yield self._describe(self._window(number))

    def applications(self) -> Iterator[Window]:
        """Also those that are minimised or on another workspace."""
        for number in self._numbers(self._root, "_NET_CLIENT_LIST"):
            with contextlib.suppress(*_GONE):
                if not self._has_type(self._window(number), _NOT_APPLICATIONS):
                    yield self._describe(self._window(number))

    def outline(self, number: int) -> tuple[Rect, str]:
        """A window's place and title."""
        try:
            window = self._window(number)
            title = window.get_full_property(self._display.get_atom("_NET_WM_NAME"), X.AnyPropertyType)
            return self._place(window), bytes(title.value).decode(errors="replace") if title else ""
        except _GONE as error:
            raise Unanswered from error

    def can_record(self) -> bool:
        return bool(self._display.has_extension("RECORD"))

    def has_tray(self) -> bool:
        name = f"_NET_SYSTEM_TRAY_S{self._display.get_default_screen()}"
        return bool(self._display.get_selection_owner(self._display.get_atom(name)))

    def _describe(self, window: Any, is_popup: bool = False) -> Window:
        process = next(iter(self._numbers(window, "_NET_WM_PID")), 0)
        main = window
        for _ in range(_DEEPEST):
            owners = [owner for owner in self._numbers(main, "WM_TRANSIENT_FOR") if owner not in (0, self._root.id)]
            if not owners or self._numbers(self._window(owners[0]), "_NET_WM_PID") != [process]:
                break  # Another program's prompt is not part of the window that it covers.
            main = self._window(owners[0])
        if is_popup and main is window and (active := self.active()) and active.process == process:
            return Window(window.id, active.main, process, active.program, self._place(window), is_popup)
        classes = main.get_full_property(self._display.get_atom("WM_CLASS"), X.AnyPropertyType, 64)
        program = bytes(classes.value).rstrip(b"\0").rpartition(b"\0")[2].decode(errors="replace") if classes else ""
        states = () if main is window or is_popup else self._numbers(window, "_NET_WM_STATE")
        is_modal = self._display.get_atom("_NET_WM_STATE_MODAL") in states
        return Window(window.id, main.id, process, program, self._place(window), is_popup, is_modal)

    def _is_mozillas_popup(self, number: int) -> bool:
        role = self._window(number).get_full_property(self._display.get_atom("WM_WINDOW_ROLE"), X.AnyPropertyType)
        return bool(role) and bytes(role.value) == b"Popup"

    def _place(self, window: Any) -> Rect:
        size, origin = window.get_geometry(), self._root.translate_coords(window, 0, 0)
        return Rect(origin.x, origin.y, size.width, size.height)

    def _has_type(self, window: Any, names: tuple[str, ...]) -> bool:
        return not {*self._numbers(window, "_NET_WM_WINDOW_TYPE")}.isdisjoint(map(self._display.get_atom, names))

    def _numbers(self, window: Any, name: str) -> list[int]:
        found = window.get_full_property(self._display.get_atom(name), X.AnyPropertyType, 256)
        return list(found.value) if found and found.format == 32 else []

    def _window(self, number: int) -> Any:
        return self._display.create_resource_object("window", number)
