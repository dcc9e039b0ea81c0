"""Uses the real tray application as a person would, and reads its overlay off the screen."""

import re
import subprocess
from pathlib import Path

from assistant.capture.events import Rect
from assistant.home import Home
from assistant.settings import Settings, save_settings
from db.queries.goals import list_goals
from db.store import Store
from tests.desktop.x11 import centre

APP = "Foretask"
UNHURRIED = {"rest": 0.4, "hold": 0.15}
"""These tests are not about quick clicks, and must pass on a machine that is busy with others."""


class Foretask:
    def __init__(self, desktop, *arguments, **settings):
        """With settings, it starts as if the first run were over."""
        self.desktop = desktop
        self.home = Home(Path(desktop.env["FORETASK_HOME"]))
        if settings:
            save_settings(Settings(consented=True, **settings), self.home.create().settings)
        self.process = desktop.foretask(*arguments)

    def click(self, name, role=None):
        self.desktop.click(APP, name, role)

    def says(self, text):
        return self.desktop.shows(APP, text, "label")

    def wait_for(self, text):
        self.desktop.find(APP, text, "label")

    def choose(self, *keys):
        """Open the tray's menu and go through it by keyboard: Qt keeps it out of the accessibility tree."""
        icon = self.desktop.wait_until(self._tray_icon, "the tray icon")
        self.desktop.click_at(*centre(icon), button=3)
        menu = lambda: self._place("--onlyvisible", "--pid", str(self.process.pid), taller_than=150)  # noqa: E731
        self.desktop.wait_until(menu, "the tray's menu")
        self.desktop.xdotool("key", "--delay", 200, *keys)

    def start_teaching(self, name, pictures=False):
        self.choose("t")
        self.desktop.activate("^Teach a task")
        self.desktop.type(name)
        if pictures:
            self.click("Take a picture of the window at each step")
        self.desktop.key("Return")
        self.wait_for("Do the task now")

    def wait_until_recording(self):
        self.choose("a")
        self.wait_for("Recording")
        self.desktop.activate("^Foretask$")
        self.desktop.key("ctrl+w")

    def teach(self, name, *demonstrations, steps, approves=False):
        """Each demonstration is a function that does the task once. Returns when the model knows the task."""
        self.start_teaching(name)
        for number, demonstrate in enumerate(demonstrations, 1):
            self.desktop.wait_until(lambda: not self.says(f"{steps} steps so far"), "the next example")
            demonstrate()
            self.wait_for(f"{steps} steps so far")
            self.click("Finish" if number == len(demonstrations) else "Finish and repeat")
        self.desktop.wait_until(lambda: not self._place("--onlyvisible", "--name", "^Foretask teaching"), "the end")
        self.approve() if approves else self.leave_review()
        self.wait_until_trained()

    def review(self):
        """Wait for the review that opens on Finish."""
        self.desktop.find(APP, "Approve", "button")
        self.desktop.activate("^Review the steps")

    def approve(self):
        self._end_review("ctrl+Return")

    def leave_review(self):
        self._end_review("ctrl+w")

    def _end_review(self, key):
        self.review()
        self.desktop.key(key)
        self.desktop.wait_until(lambda: not self._place("--onlyvisible", "--name", "^Review the steps"), "its end")

    def wait_until_trained(self):
        def is_settled():
            children = subprocess.run(["pgrep", "-P", str(self.process.pid), "-f", "child job"], capture_output=True)
            return self.home.model.exists() and not children.stdout

        self.desktop.wait_until(is_settled, "training")

    def examples(self):
        with Store.open(self.home.store) as store:
            return dict(list_goals(store))

    @property
    def ring(self):
        return self._place("--onlyvisible", "--name", "^Foretask ring")

    @property
    def card(self):
        return self._place("--onlyvisible", "--name", "^Foretask hint")

    def wait_for_ring(self, app, name, role=None):
        """Wait until the ring fits closely round this control, as an independent reader of the screen finds it."""

        def fits():
            ring, control = self.ring, self.desktop.shows(app, name, role)
            slack = 5 * self.desktop.scale
            return ring and control and all(0 <= gap <= slack for gap in _gaps(ring, control))

        self.desktop.wait_until(fits, f"the ring round {name!r}")

    def click_in_ring(self):
        self.desktop.click_at(*centre(self.desktop.wait_until(lambda: self.ring, "the ring")), **UNHURRIED)

    def wait_until_quiet(self):
        self.desktop.wait_until(lambda: not (self.card or self.ring), "the overlay to go")

    def _tray_icon(self):
        panel = self._place("--class", "trayer")
        return panel and self._place("--onlyvisible", "--pid", str(self.process.pid), inside=panel)

    def _place(self, *criteria, inside=None, taller_than=10):
        def run(*command):
            return subprocess.run(command, env=self.desktop.env, capture_output=True, text=True).stdout

        for window in reversed(run("xdotool", "search", *criteria).split()):
            numbers = re.findall(r"(?:Absolute upper-left .|Width|Height): +(-?\d+)", run("xwininfo", "-id", window))
            place = numbers and Rect(*map(int, numbers))
            if place and place.height > taller_than and (inside is None or min(_gaps(inside, place)) >= 0):
                return place
        return None


def _gaps(outer, inner):
    right, bottom = outer.x + outer.width - inner.x - inner.width, outer.y + outer.height - inner.y - inner.height
    return inner.x - outer.x, inner.y - outer.y, right, bottom
