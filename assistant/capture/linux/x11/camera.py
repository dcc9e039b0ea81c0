"""Reads the pixels of single windows from the X server."""

from collections.abc import Hashable, Iterator
from typing import Any

import Xlib.error
from PIL import Image
from Xlib import X

from assistant.capture.backend import Unanswered, Window
from assistant.capture.events import Rect
from assistant.capture.linux.x11.windows import open_display
from assistant.capture.pictures.camera import StackedWindow

_ALL_PLANES = 0xFFFFFFFF
_MODES = {24: ("RGB", "BGRX"), 32: ("RGBA", "BGRa")}
_FRAME_DEPTH = 2
"""How deep a window manager nests a window in its frame."""


class X11Camera:
    def __init__(self) -> None:
        self._display = open_display()
        self._root = self._display.screen().root

    def layers(self) -> list[StackedWindow]:
        layers = []
        try:
            for window in self._root.query_tree().children:
                attributes = window.get_attributes()
                if attributes.map_state == X.IsViewable and attributes.win_class == X.InputOutput:
                    box = window.get_geometry()
                    place = Rect(box.x, box.y, box.width + 2 * box.border_width, box.height + 2 * box.border_width)
                    layers.append(StackedWindow(frozenset(_family(window, _FRAME_DEPTH)), place, self._process(window)))
        except Xlib.error.XError as error:
            raise Unanswered from error
        return layers

    def _process(self, window: Any) -> int:
        found = window.get_full_property(self._display.get_atom("_NET_WM_PID"), X.AnyPropertyType)
        return int(found.value[0]) if found and found.format == 32 and found.value else 0

    def sees_beneath(self) -> bool:
        """A compositor keeps each window's pixels apart."""
        name = f"_NET_WM_CM_S{self._display.get_default_screen()}"
        return bool(self._display.get_selection_owner(self._display.get_atom(name)))

    def grab(self, window: Window) -> tuple[Image.Image, Rect]:
        whole = window.place
        try:
            screen = self._root.get_geometry()
            if whole is None:
                raise Unanswered
            x, y = max(whole.x, 0), max(whole.y, 0)
            width = min(whole.x + whole.width, screen.width) - x
            height = min(whole.y + whole.height, screen.height) - y
            if min(width, height) <= 0:
                raise Unanswered
            drawable = self._display.create_resource_object("window", window.handle)
            reply = drawable.get_image(x - whole.x, y - whole.y, width, height, X.ZPixmap, _ALL_PLANES)
        except Xlib.error.XError as error:
            raise Unanswered from error
        if reply.depth not in _MODES or len(reply.data) != 4 * width * height:
            raise Unanswered
        mode, stored_as = _MODES[reply.depth]
        return Image.frombytes(mode, (width, height), reply.data, "raw", stored_as), Rect(x, y, width, height)


def _family(window: Any, depth: int) -> Iterator[Hashable]:
    yield window.id
    for child in window.query_tree().children if depth else ():
        yield from _family(child, depth - 1)
