"""Private GNOME and KDE desktops under Wayland, with the methods of the X11 `Desktop`.

Where windows are is asked of each compositor's own scripting, not of Foretask's helper, so that tests can judge that.
"""

import contextlib
import json
import os
import re
import shutil
import sys
import time
from typing import NamedTuple
from unittest import mock

from jeepney import DBusAddress, DBusErrorResponse, HeaderFields, message_bus, new_method_call, new_method_return
from jeepney.io.blocking import open_dbus_connection
from jeepney.wrappers import unwrap_msg
from Xlib import XK

from assistant.capture.events import Rect
from tests.desktop.session import PATIENCE, wait_until
from tests.desktop.x11 import Desktop, centre
from tests.desktop.x11_windows import WindowLog

_MODIFIERS = {"ctrl": "Control_L", "alt": "Alt_L", "shift": "Shift_L", "super": "Super_L"}
_BUTTONS = {1: 0x110, 2: 0x112, 3: 0x111}
_WHEEL = {"up": (0, -1), "down": (0, 1), "left": (1, -1), "right": (1, 1)}


class Surface(NamedTuple):
    id: object
    title: str
    process: int
    frame: Rect
    buffer: Rect
    is_popup: bool
    is_x11: bool
    is_active: bool


def _misfit(surface, size):
    return min(abs(box.width - size[0]) + abs(box.height - size[1]) for box in (surface.frame, surface.buffer))


def _corner(surface, size):
    frame = surface.frame
    border = (frame.width - size[0]) // 2
    is_buffer = tuple(size) == surface.buffer[2:]
    return surface.buffer[:2] if is_buffer else (frame.x + border, frame.y + frame.height - border - size[1])


class RingLog(WindowLog):
    """Under XWayland a ring is four strips. This tells of it as of one window."""

    def latest(self, title):
        if not title.endswith(("ring", "drop", "area")):
            return super().latest(title)
        top, bottom = super().latest(f"{title}, top"), super().latest(f"{title}, bottom")
        if not (top.place and bottom.place and bottom.place.y > top.place.y):
            return top._replace(place=None)
        return bottom._replace(place=top.place._replace(height=bottom.place.y + bottom.place.height - top.place.y))


class CompositorDesktop(Desktop):
    def __init__(self, size=(1024, 768), helper=True, command=(sys.executable, "-P", "-m", "assistant")):
        super().__init__(size=size)
        self._has_helper, self._command = helper, command
        self._lineages, self._seen = {}, (0.0, [])

    def surfaces(self):
        """From the front."""
        rows = self._list_surfaces()
        return [Surface(*row[:3], Rect(*map(int, row[3])), Rect(*map(int, row[4])), *row[5:]) for row in reversed(rows)]

    def window(self, title):
        def search():
            return next((each.id for each in self.surfaces() if re.search(title, each.title)), None)

        return wait_until(search, f"the window {title!r}")

    def shows(self, app, name, role=None):
        place = super().shows(app, name, role)
        return place and self.on_screen(self.tree.node(app, name, role), place)

    def on_screen(self, node, place):
        """An application counts from its window's corner. None while the compositor does not show that window."""
        try:
            return self._on_screen(node, place)
        except DBusErrorResponse:
            return None

    def corner_of(self, title, size):
        windows = [each for each in self._lately_seen() if not each.is_popup]
        return _corner(min(windows, key=lambda each: (each.title != title, _misfit(each, size))), size)

    def popup_corner(self, size):
        return next(
            (_corner(each, size) for each in self._lately_seen() if each.is_popup and not _misfit(each, size)), None
        )

    def watch_windows(self):
        with mock.patch.dict(os.environ, XAUTHORITY=self.env.get("XAUTHORITY", "")):
            return self.cleanup.enter_context(RingLog(self.env["DISPLAY"]))

    def _on_screen(self, node, place):
        if node not in self._lineages:
            self._lineages[node] = self.tree.lineage(node)
        process, toolkit, nodes, roles = self._lineages[node]
        top = nodes[-1]
        own = [each for each in self._lately_seen() if each.process == process]
        if all(each.is_x11 for each in own):
            return place
        if toolkit == "gtk" and ("menu" in roles[1:] or roles[-1] == "window"):
            # GTK 3 misplaces its pop-ups, but knows where things are within them.
            x, y, *_ = self.tree.call(node, "GetExtents", "u", (1,), "Component")
            width = place.width if "menu" in roles[1:] else self.tree.extents(top).width
            popups = [each for each in own if each.is_popup and width in (each.frame.width, each.buffer.width)]
            return place._replace(x=popups[0].buffer.x + x, y=popups[0].buffer.y + y) if popups else None
        title, box = self.tree.get(top, "Name"), self.tree.extents(top)
        windows = [each for each in own if not each.is_popup]
        fitting = [each for each in windows if box and _misfit(each, box[2:]) < 80]
        window = min(fitting, key=lambda each: (each.title != title, _misfit(each, box[2:])), default=None)
        if window and roles[-2:] == ["root pane", "frame"] and (pane := self.tree.extents(nodes[-2])):
            # LibreOffice forgets where its own pane is, which is at the bottom of the window.
            x, y = window.frame.x, window.frame.y + window.frame.height - pane.height
            return place._replace(x=x + place.x - pane.x, y=y + place.y - pane.y)
        if window:
            x, y = _corner(window, box[2:])
            return place._replace(x=x + place.x - box.x, y=y + place.y - box.y)
        if toolkit == "gtk" or not windows:
            return None
        window = next((each for each in windows if each.is_active), windows[0])  # A menu or bubble counts from it.
        return place._replace(x=window.buffer.x + place.x, y=window.buffer.y + place.y)

    def _lately_seen(self):
        if time.monotonic() - self._seen[0] > 0.1:
            self._seen = (time.monotonic(), self.surfaces())
        return self._seen[1]

    def active_title(self):
        return next((each.title for each in self.surfaces() if each.is_active), "")

    def click(self, app, name, role=None, **manner):
        """A window is in the accessibility tree before it is placed, so aim until the control holds still."""
        aimed = None
        while (place := self.find(app, name, role)) != aimed:
            self.move(*centre(aimed := place))
            time.sleep(0.25)
        self.click_at(*centre(place), **manner)
        return place

    def click_at(self, x, y, button=1, rest=0.3, hold=0.08, times=1, holding=""):
        self.move(x, y)
        time.sleep(rest)
        with self._holding([holding] if holding else []):
            for number in range(times):
                time.sleep(hold * bool(number or holding))
                self._button(button, True)
                time.sleep(hold)
                self._button(button, False)

    def drag(self, start, end, moves=12):
        self.move(*start)
        self._button(1, True)
        time.sleep(0.15)
        for move in range(1, moves + 1):
            self.move(*(a + (b - a) * move // moves for a, b in zip(start, end, strict=True)))
            time.sleep(0.04)
        time.sleep(0.3)
        self._button(1, False)

    def key(self, *keys):
        for key in keys:
            with self._holding(key.split("+")):
                pass

    def call(self, address, method, signature=None, *arguments):
        message = new_method_call(address, method, signature, arguments)
        return unwrap_msg(self.bus.send_and_get_reply(message, timeout=PATIENCE))

    def foretask(self, *arguments, **options):
        return self.launch(*self._command, *arguments, env=self._own_settings, **options)

    def install_helper(self):
        process = self.foretask("helper", "install")
        assert process.wait() == 0, process.log()
        return process.log()

    @contextlib.contextmanager
    def _holding(self, keys):
        for key in keys:
            self._key(_MODIFIERS.get(key, key), True)
        yield
        for key in reversed(keys):
            self._key(_MODIFIERS.get(key, key), False)

    def _start_display(self):
        self.env |= {"XDG_SESSION_TYPE": "wayland", "LIBGL_ALWAYS_SOFTWARE": "1", "LP_NUM_THREADS": "1"}
        # For the compositor and Foretask. The applications of the suite clear those in the home folder.
        self.config, self.data = self.folder / "config", self.folder / "data"
        folders = {"XDG_CONFIG_HOME": str(self.config), "XDG_DATA_HOME": str(self.data)}
        self._own_settings = folders | {"GSETTINGS_BACKEND": "keyfile"}

    def start_accessibility(self):
        """The compositor needs the session bus, so it starts later than an X server."""
        super().start_accessibility()
        self._start_compositor()


class GnomeDesktop(CompositorDesktop):
    _SHELL = DBusAddress("/org/gnome/Shell", "org.gnome.Shell", "org.gnome.Shell")
    hears_keys = True
    _REMOTE = "org.gnome.Mutter.RemoteDesktop"
    _SETTINGS = """[org/gnome/shell]
welcome-dialog-last-shown-version='999'
[org/gnome/desktop/interface]
enable-animations=false
enable-hot-corners=false
[org/gnome/desktop/session]
idle-delay=uint32 0
[org/gnome/desktop/background]
picture-uri=''
"""

    def evaluate(self, script):
        is_done, answer = self.call(self._SHELL, "Eval", "s", script)
        assert is_done, answer
        return json.loads(answer or "null")

    def move(self, x, y):
        """Motion to a place would need a PipeWire stream. Relative motion is not accelerated, so it is exact."""
        self.call(self._input, "NotifyPointerMotionRelative", "dd", x - self._pointer[0], y - self._pointer[1])
        self._pointer = (min(max(x, 0), self.size[0] - 1), min(max(y, 0), self.size[1] - 1))

    def glide(self, points, pause):
        for point in points:
            self.move(*point)
            time.sleep(pause)

    def scroll(self, direction, notches=1):
        for _ in range(notches):
            self.call(self._input, "NotifyPointerAxisDiscrete", "ui", *_WHEEL[direction])
            time.sleep(0.04)

    def type(self, text):
        for character in text:
            self.key({"\n": "Return", "\t": "Tab", "+": "plus"}.get(character, character))

    def arrange(self, place=None):
        place = place or Rect(0, 0, *self.size)
        window = wait_until(lambda: self.evaluate("global.display.focus_window?.get_id()"), "an active window")
        self._with_window(window, "w.unmaximize(3)")
        time.sleep(0.3)
        self._with_window(window, "w.move_resize_frame(false, {}, {}, {}, {})".format(*place))
        return window

    def focus(self, window):
        self._with_window(window, "Main.activateWindow(w)")

    def screenshot(self, path):
        camera = DBusAddress("/org/gnome/Shell/Screenshot", "org.gnome.Shell", "org.gnome.Shell.Screenshot")
        self.call(camera, "Screenshot", "bbs", True, False, str(path))
        return path

    def is_helper_watching(self):
        return self.evaluate("Boolean(Main.extensionManager.lookup('helper@foretask').stateObj._watcher)")

    def start_helper(self):
        self.log_in()

    def log_in(self):
        """Start the Shell, or start it anew as a new login would."""
        if hasattr(self, "compositor"):
            self.end(self.compositor)
        options = ("--headless", "--wayland", "--sm-disable", "--unsafe-mode", "--wayland-display", "wayland-0")
        self.compositor = self.launch(
            "gnome-shell", *options, "--virtual-monitor", "{}x{}".format(*self.size), env=self._own_settings
        )
        wait_until(lambda: "GNOME Shell started" in self.compositor.log(), "GNOME Shell")
        self.env |= {
            "WAYLAND_DISPLAY": "wayland-0",
            "DISPLAY": re.search(r"Using public X11 display (:\d+)", self.compositor.log())[1],
            "XAUTHORITY": str(max((self.folder / "run").glob(".mutter-Xwaylandauth.*"), key=os.path.getmtime)),
        }
        # As a whole session does. Without it, Qt 5 joins the accessibility bus only now and then.
        self.run("xprop", "-root", "-format", "AT_SPI_BUS", "8s", "-set", "AT_SPI_BUS", self.accessibility_bus)
        manager = DBusAddress("/org/gnome/Mutter/RemoteDesktop", self._REMOTE, self._REMOTE)
        self._input = DBusAddress(self.call(manager, "CreateSession")[0], self._REMOTE, f"{self._REMOTE}.Session")
        self.call(self._input, "Start")
        # Devices are made at first use, and an application misses what comes before it has bound them.
        self.key("shift")
        self._pointer = (0, 0)
        while self.evaluate("global.get_pointer()")[:2] != [0, 0]:
            self.move(-9999, -9999)
            time.sleep(0.1)
        self.evaluate("Main.messageTray.bannerBlocked = true")
        leave = "!Main.layoutManager._startingUp && (Main.overview.hide(), Main.modalCount === 0)"
        wait_until(lambda: self.evaluate(leave), "the overview to close")

    def _start_compositor(self):
        from assistant.capture.linux.wayland.gnome import UUID, extension_files

        self.env |= {"XDG_CURRENT_DESKTOP": "GNOME"}
        settings = self.config / "glib-2.0/settings/keyfile"
        settings.parent.mkdir(parents=True)
        enabled = f"[org/gnome/shell]\nenabled-extensions=['{UUID}']\n" * self._has_helper
        settings.write_text(self._SETTINGS + enabled)
        if self._has_helper:  # As `foretask helper install` left it at an earlier login.
            version = int(re.search(r"\d+", self.run("gnome-shell", "--version"))[0])
            folder = self.data / "gnome-shell/extensions" / UUID
            folder.mkdir(parents=True)
            for path, text in extension_files(version).items():
                (folder / path.name).write_text(text, encoding="utf-8")
        self.log_in()

    def _list_surfaces(self):
        return self.evaluate("""global.get_window_actors().filter(each => each.visible && each.width > 1)
            .map(({meta_window: w}) => [
            w.get_id(), w.title ?? '', w.get_pid(),
            ...[w.get_frame_rect(), w.get_buffer_rect()].map(r => [r.x, r.y, r.width, r.height]),
            w.window_type >= Meta.WindowType.DROPDOWN_MENU, w.get_client_type() === 1, w.has_focus()])""")

    def _with_window(self, window, script):
        windows = "global.get_window_actors().map(each => each.meta_window)"
        self.evaluate(f"{windows}.filter(w => w.get_id() === {window}).forEach(w => {script})")

    def _button(self, button, is_down):
        self.call(self._input, "NotifyPointerButton", "ib", _BUTTONS[button], is_down)

    def _key(self, name, is_down):
        symbol = XK.string_to_keysym(name) or ord(name) + (0x01000000 if ord(name) > 0xFF else 0)
        self.call(self._input, "NotifyKeyboardKeysym", "ub", symbol, is_down)
        time.sleep(0.012)


class KwinDesktop(CompositorDesktop):
    """KWin 5 in a window on Xvfb, which gives it input. There is no Plasma shell."""

    hears_keys = False
    SCRIPTING = DBusAddress("/Scripting", "org.kde.KWin", "org.kde.kwin.Scripting")

    def evaluate(self, expression):
        self._scripts += 1
        script = self.folder / f"question-{self._scripts}.js"
        script.write_text(
            f'callDBus("{self._answers.unique_name}", "/", "a.b", "Answer", JSON.stringify([{expression}]))'
        )
        self.call(self.SCRIPTING, "loadScript", "ss", str(script), script.name)
        self.call(self.SCRIPTING, "start")
        while (answer := self._answers.receive(timeout=PATIENCE)).header.fields.get(HeaderFields.member) != "Answer":
            pass
        self._answers.send(new_method_return(answer))
        self.call(self.SCRIPTING, "unloadScript", "s", script.name)
        return json.loads(answer.body[0])[0]

    def is_helper_watching(self):
        """Its script is named after the connection that it serves, and the bus numbers those from one."""
        names = (f"foretask:1.{number}" for number in range(200))
        return any(self.call(self.SCRIPTING, "isScriptLoaded", "s", name)[0] for name in names)

    def start_helper(self):
        """KWin does not look for new effects in its first twenty seconds."""
        wait_until(lambda: "is running" in self.install_helper(), "KWin to find the effect")

    def xdotool(self, *arguments):
        return self.run("env", f"DISPLAY={self._outer}", "xdotool", *arguments).strip()

    def glide(self, points, pause):
        self.xdotool(*(part for point in points for part in ("mousemove", *point, "sleep", pause)))

    def type(self, text):
        self.xdotool("type", "--delay", 40, "--", text)

    def arrange(self, place=None):
        place = place or Rect(0, 0, *self.size)
        window = wait_until(lambda: next((each.id for each in self.surfaces() if each.is_active), None), "a window")
        self._with_window(window, f"(w.setMaximize(false, false), w.frameGeometry = {json.dumps(place._asdict())})")
        return window

    def focus(self, window):
        self._with_window(window, "workspace.activeClient = w")

    def screenshot(self, path):
        self.run("import", "-display", self._outer, "-window", "root", path)
        return path

    def _start_compositor(self):
        self._outer, self._scripts = self.start_xvfb(), 0
        self._answers = self.cleanup.enter_context(open_dbus_connection(self.env["DBUS_SESSION_BUS_ADDRESS"]))
        self.env |= {"XDG_CURRENT_DESKTOP": "KDE", "KDE_FULL_SESSION": "true", "KDE_SESSION_VERSION": "5"}
        if self._has_helper:  # First, since KWin does not look for new effects in its first twenty seconds.
            self.install_helper()
        # Debian marks the program with a capability that it can do without, and that a container does not have.
        program = shutil.copy(shutil.which("kwin_wayland"), self.folder)
        inner, size = self.folder / "inner-display", ("--width", self.size[0], "--height", self.size[1])
        options = ("--x11-display", self._outer, *size, "--socket", "wayland-0", "--xwayland", "--no-lockscreen")
        # Without a GPU KWin paints with QPainter, and then loads no scripted effect unless it is made to.
        painting = {"KWIN_COMPOSE": "Q", "KWIN_EFFECTS_FORCE_ANIMATIONS": "1", "QT_FORCE_STDERR_LOGGING": "1"}
        self.compositor = self.launch(
            program, *options, f"sh -c 'echo $DISPLAY >{inner}'", env=painting | self._own_settings
        )
        display = wait_until(lambda: inner.exists() and inner.read_text().strip(), "KWin")
        self.env |= {"DISPLAY": display, "WAYLAND_DISPLAY": "wayland-0"}
        wait_until(lambda: self.call(message_bus, "NameHasOwner", "s", "org.kde.KWin")[0], "KWin on the bus")

    def _list_surfaces(self):
        return self.evaluate("""workspace.clientList().sort((a, b) => a.stackingOrder - b.stackingOrder).map(w => [
            String(w.internalId), w.caption, w.pid,
            ...[w.frameGeometry, w.bufferGeometry].map(r => [r.x, r.y, r.width, r.height]),
            w.popupWindow, w.windowId > 0, w.active])""")

    def _with_window(self, window, script):
        self.evaluate(f"workspace.clientList().filter(w => String(w.internalId) === '{window}').forEach(w => {script})")

    def _button(self, button, is_down):
        self.xdotool("mousedown" if is_down else "mouseup", button)

    def _key(self, name, is_down):
        self.xdotool("keydown" if is_down else "keyup", name)
