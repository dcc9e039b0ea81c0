"""A private X11 desktop with a window manager, a compositor and a tray, driven by real input.

with Desktop() as desktop:
    desktop.start_mousepad()
    desktop.click("mousepad", "File")
"""

import contextlib
import functools
import os
import subprocess

from assistant.capture.events import Rect
from tests.desktop.applications import Applications
from tests.desktop.session import Session, wait_until
from tests.desktop.x11_windows import WindowLog, Windows

_WHEEL = {"up": 4, "down": 5, "left": 6, "right": 7}


class Desktop(Applications, Session):
    def __init__(self, scale=1, size=(1280, 900), tray=True, compositor=True, accessibility=True):
        """`size` is in logical pixels. Every place that the methods take or give is in device pixels."""
        super().__init__(accessibility)
        self.scale = scale
        self.size = (size[0] * scale, size[1] * scale)
        self._tray = tray
        self._compositor = compositor

    def xdotool(self, *arguments):
        return self.run("xdotool", *arguments).strip()

    def key(self, *keys):
        self.xdotool("key", *keys)

    def type(self, text):
        self.xdotool("type", "--", text)

    def shows(self, app, name, role=None):
        place = super().shows(app, name, role)
        if place and self.scale != 1 and self.tree.counts_logical_pixels(app, name, role):
            return Rect(*(self.scale * value for value in place))
        return place

    def click(self, app, name, role=None, **manner):
        """Click a control as a person would, and return its place. See `click_at` for the manner."""
        place = self.find(app, name, role)
        if app.lower() in ("writer", "calc") and manner.get("rest") != 0:
            # LibreOffice gives a toolbar's true place only once the pointer has been in its window.
            self.xdotool("mousemove", *centre(place))
            place = self.find(app, name, role)
        self.click_at(*centre(place), **manner)
        return place

    def click_at(self, x, y, button=1, rest=0.15, hold=0.08, times=1, holding=""):
        """The pointer rests for `rest` seconds, and the button is held for `hold`; a touchpad's tap has no hold.

        `holding` is a key that is down meanwhile, such as "ctrl".
        """
        pause = lambda seconds: ("sleep", seconds) if seconds else ()  # noqa: E731
        click = ("mousedown", button, *pause(hold), "mouseup", button)
        clicks = click + (*pause(hold), *click) * (times - 1)
        if holding:
            clicks = ("keydown", holding, *pause(hold), *clicks, "keyup", holding)
        self.xdotool("mousemove", x, y, *pause(rest), *clicks)

    def move(self, x, y):
        self.xdotool("mousemove", x, y)

    def drag(self, start, end, moves=12):
        way = [[a + (b - a) * move // moves for a, b in zip(start, end, strict=True)] for move in range(1, moves + 1)]
        gliding = [part for point in way for part in ("mousemove", *point, "sleep", 0.04)]
        self.xdotool("mousemove", *start, "mousedown", 1, "sleep", 0.15, *gliding, "sleep", 0.3, "mouseup", 1)

    def scroll(self, direction, notches=1):
        self.xdotool("click", "--repeat", notches, "--delay", 40, _WHEEL[direction])

    def arrange(self, place=None):
        """Put the active window at this place, or else over most of the screen. Returns its id."""
        place = place or Rect(0, 0, self.size[0], self.size[1] - 60)
        window = wait_until(self._windows.active, "an active window")
        self._windows.unmaximise(window)
        self.xdotool("windowsize", window, place.width, place.height, "windowmove", window, place.x, place.y)
        return window

    def focus(self, window):
        self.xdotool("windowactivate", "--sync", window)

    def on_screen(self, node, place):
        """Where a control is, given the place that its application tells."""
        return place

    def corner_of(self, title, size):
        """Where the window with this title, or else of this size, has its top left corner."""
        return self._windows.corner_of(title, size)

    def popup_corner(self, size):
        return self._windows.popup_corner(size)

    def watch_windows(self):
        """From now on, note each window that appears, moves or goes."""
        return self.cleanup.enter_context(WindowLog(self.env["DISPLAY"]))

    @functools.cached_property
    def _windows(self):
        return self.cleanup.enter_context(contextlib.closing(Windows(self.env["DISPLAY"])))

    def window(self, title):
        """Wait for a visible window whose title matches this regular expression, and return its id."""
        command = ["xdotool", "search", "--onlyvisible", "--name", title]
        search = lambda: subprocess.run(command, env=self.env, capture_output=True, text=True).stdout.split()  # noqa: E731
        return wait_until(search, f"the window {title!r}")[-1]

    def activate(self, title):
        self.focus(self.window(title))

    def screenshot(self, path):
        self.run("import", "-window", "root", path)
        return path

    def start_xvfb(self):
        """Returns the display's name."""
        reading, writing = os.pipe()
        screen = ("-screen", "0", "{}x{}x24".format(*self.size), "-dpi", "96")
        self.launch("Xvfb", "-displayfd", writing, *screen, "-nolisten", "tcp", "-noreset", pass_fds=[writing])
        os.close(writing)
        with os.fdopen(reading) as announced:
            return f":{int(announced.readline())}"

    def _start_display(self):
        self.env["DISPLAY"] = self.start_xvfb()
        self.env |= {"XDG_SESSION_TYPE": "x11", "GDK_BACKEND": "x11", "QT_QPA_PLATFORM": "xcb"}
        if self.scale != 1:
            self.env |= {"GDK_SCALE": str(self.scale), "QT_SCALE_FACTOR": str(self.scale)}
        ready = self.folder / "openbox-ready"
        self.launch("openbox", "--sm-disable", "--startup", f"touch {ready}")
        wait_until(ready.exists, "openbox")
        if self._compositor:
            self.launch("xcompmgr", "-n")
        if self._tray:
            self.launch("trayer", "--edge", "bottom", "--align", "right", "--widthtype", "pixel", "--width", "160")
            wait_until(self._has_tray, "the tray")

    def _has_tray(self):
        # Openbox may fall asleep on a request that came while it was starting; any event wakes it.
        self.run("xprop", "-root", "-format", "_WAKE", "8s", "-set", "_WAKE", "1")
        return "0x" in self.run("xprop", "-root", "_NET_CLIENT_LIST")


def centre(place):
    return place.x + place.width // 2, place.y + place.height // 2
