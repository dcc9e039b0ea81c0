"""Practice Mail on a real desktop, with real input."""

import os
import subprocess
import sys
import time

from assistant.capture.process.supervisor import CaptureProcess
from assistant.processes import PRACTICE_APP, child_command, own_command
from tests.contract.hearing import Hearing

_REST, _HOLD = 0.2, 0.15


class _Real:
    """Controls are found by the back end itself. That a click there did its work shows in the next step."""

    reads_states = True
    _first_step = f"{PRACTICE_APP}: button New message"

    def listen(self, *apps):
        capture = CaptureProcess(self._capture_command())
        self._cleanup.callback(capture.stop)
        self._hearing = Hearing(capture, *apps)
        assert self._hearing.health.listening, self._hearing.health.problem
        self._hearing.find(self._first_step)
        return self._hearing

    def click(self, canonical):
        place = self._hearing.find(canonical)
        self.click_at(place.x + place.width // 2, place.y + place.height // 2)


class X11Desktop(_Real):
    command = "Ctrl"

    def __init__(self, cleanup):
        from tests.desktop.x11 import Desktop

        self._cleanup = cleanup
        self._desktop = cleanup.enter_context(Desktop(tray=False, compositor=False))
        self._desktop.foretask("demo", "--app-only")
        self._desktop.activate(PRACTICE_APP)

    def click_at(self, x, y):
        self._desktop.click_at(x, y, rest=_REST, hold=_HOLD)

    def press(self, keys):
        self._desktop.key(keys.lower())

    def type(self, text):
        self._desktop.type(text)

    def _capture_command(self):
        return ["env", "-i", *map("=".join, self._desktop.env.items()), *child_command("capture")]


class OwnDesktop(_Real):
    """The screen of the Windows or Mac machine that runs the tests."""

    command = "Cmd" if sys.platform == "darwin" else "Ctrl"
    _rest, _hold = _REST, _HOLD

    def __init__(self, cleanup):
        from pynput import keyboard, mouse

        if sys.platform == "win32":
            from assistant.capture.windows import WindowsBackend

            WindowsBackend()  # So that this process, too, counts device pixels.
        self._cleanup = cleanup
        self._keyboard, self._mouse = keyboard.Controller(), mouse.Controller()
        self._keys, self._button = keyboard.Key, mouse.Button.left
        self._command = own_command("demo", "--app-only")

    def use(self, command, first_step):
        """Another application than Practice Mail."""
        self._command, self._first_step = command, first_step

    def listen(self, *apps):
        environment = {name: value for name, value in os.environ.items() if name != "QT_QPA_PLATFORM"}
        application = self._cleanup.enter_context(subprocess.Popen(self._command, env=environment))
        self._cleanup.callback(application.kill)
        return super().listen(*apps)

    def click_at(self, x, y):
        self._mouse.position = (x, y)
        time.sleep(self._rest)
        self._mouse.press(self._button)
        time.sleep(self._hold)
        self._mouse.release(self._button)

    def press(self, keys):
        *modifiers, key = keys.lower().split("+")
        with self._keyboard.pressed(*(self._keys[name] for name in modifiers)):
            self._keyboard.tap(key)

    def type(self, text):
        self._keyboard.type(text)

    def _capture_command(self):
        return None


class WineDesktop(OwnDesktop):
    """Wine takes a second or more to tell what is under the pointer."""

    _rest, _hold = 3, 3
    reads_states = False

    def click(self, canonical):
        self._hold = _HOLD if ": choice" in canonical else WineDesktop._hold  # A long press would close its list again.
        super().click(canonical)

    def _capture_command(self):
        return [sys.executable, "-m", "tests.contract.wine.capture"]
