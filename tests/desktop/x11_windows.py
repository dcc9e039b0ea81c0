"""What the X server knows of windows: where they are, and when they came and went."""

import contextlib
import select
import threading
import time
from typing import NamedTuple
from unittest import mock

from Xlib import X, display, error, protocol
from Xlib.protocol.event import ClientMessage

from assistant.capture.events import Rect


class Windows:
    def __init__(self, address):
        # python-xlib keeps one table of events for all servers, whose extensions have other numbers in each.
        with mock.patch.dict(protocol.display.Display.event_classes):
            self._display = display.Display(address)
        self._root = self._display.screen().root

    def close(self):
        self._display.close()

    def active(self):
        return next(iter(self._property(self._root, "_NET_ACTIVE_WINDOW")), None)

    def unmaximise(self, window):
        atom = self._display.get_atom
        removal = [0, atom("_NET_WM_STATE_MAXIMIZED_VERT"), atom("_NET_WM_STATE_MAXIMIZED_HORZ"), 2, 0]
        request = ClientMessage(window=window, client_type=atom("_NET_WM_STATE"), data=(32, removal))
        self._root.send_event(request, event_mask=X.SubstructureRedirectMask | X.SubstructureNotifyMask)
        self._display.sync()

    def corner_of(self, title, size):
        found = []
        for number in self._property(self._root, "_NET_CLIENT_LIST_STACKING"):
            with contextlib.suppress(error.XError):
                window = self._display.create_resource_object("window", number)
                box, corner = window.get_geometry(), self._root.translate_coords(window, 0, 0)
                misfit = abs(box.width - size[0]) + abs(box.height - size[1])
                # A frame that the toolkit draws itself lies evenly round what it reports.
                x, y = corner.x + (box.width - size[0]) // 2, corner.y + (box.height - size[1]) // 2
                found.append((self.title(window) != title, misfit, (x, y)))
        return min(found)[2]

    def popup_corner(self, size):
        for window in reversed(self._root.query_tree().children):
            with contextlib.suppress(error.XError):
                box = window.get_geometry()
                gap = box.height - size[1]  # A drop-down's list stands off its button.
                if box.width == size[0] and 0 <= gap < 10 and window.get_attributes().map_state == X.IsViewable:
                    return box.x, box.y + gap
        return None

    def title(self, window):
        return bytes(self._property(window, "_NET_WM_NAME")).decode(errors="replace")

    def _property(self, window, name):
        found = window.get_full_property(self._display.get_atom(name), X.AnyPropertyType)
        return found.value if found else ()


class Change(NamedTuple):
    time: float
    """On the monotonic clock."""
    title: str
    """Empty for a window that the window manager has framed."""
    place: Rect | None
    """None when the window went."""


class WindowLog(Windows):
    """The server reports each change, so that its time is exact and nothing is polled."""

    def __enter__(self):
        self.changes, self._showing, self._is_over = [], {}, False
        self._root.change_attributes(event_mask=X.SubstructureNotifyMask)
        self._display.sync()
        self._listener = threading.Thread(target=self._listen)
        self._listener.start()
        return self

    def __exit__(self, *_):
        self._is_over = True
        self._listener.join()
        self.close()

    def latest(self, title):
        found = (change for change in reversed(self.changes) if change.title.startswith(title))
        return next(found, Change(0.0, title, None))

    def _listen(self):
        while not self._is_over:
            if self._display.pending_events():
                with contextlib.suppress(error.XError):
                    self._note(self._display.next_event(), time.monotonic())
            else:
                select.select([self._display], [], [], 0.2)

    def _note(self, event, now):
        if event.type not in (X.MapNotify, X.ConfigureNotify, X.UnmapNotify):
            return
        before = self._showing.get(event.window.id)
        if event.type == X.UnmapNotify and before:
            self.changes.append(Change(now, self._showing.pop(event.window.id).title, None))
        elif event.type == X.MapNotify or (event.type == X.ConfigureNotify and before):
            box = event if before else event.window.get_geometry()
            title = before.title if before else self.title(event.window)
            change = Change(now, title, Rect(box.x, box.y, box.width, box.height))
            if not before or change.place != before.place:
                self._showing[event.window.id] = change
                self.changes.append(change)
