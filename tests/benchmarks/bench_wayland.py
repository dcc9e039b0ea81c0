"""GNOME and KDE: a task taught and finished by the ring in each toolkit, and what the helper costs the compositor."""

import contextlib
import os
import statistics
import tempfile
import time
from pathlib import Path
from unittest import mock

from tests.benchmarks.figure import Figure
from tests.desktop.listening import Listening
from tests.desktop.wayland_compositors import GnomeDesktop, KwinDesktop
from tests.desktop.wayland_tasks import TASKS, follow_demo, teach_and_follow

DESKTOPS = {"GNOME": GnomeDesktop, "KDE": KwinDesktop}
RATE, SECONDS, ROUNDS = 125, 3, 5
"""An ordinary mouse reports 125 times a second."""


def run(data):
    for name, kind in DESKTOPS.items():
        share = helper_cost(kind)
        yield Figure(f"{name}: the helper's share of a core, {RATE} moves a second", 100 * share, "%", "under 2")
        with _fresh(kind) as desktop:
            yield Figure(f"{name}: rings followed in the demo", follow_demo(desktop), "")
        for toolkit, task in TASKS.items():
            with _fresh(kind) as desktop:
                yield Figure(f"{name}, {toolkit}: steps done by the hints", teach_and_follow(desktop, task)[1], "")


@contextlib.contextmanager
def _fresh(kind):
    with tempfile.TemporaryDirectory() as home, mock.patch.dict(os.environ, FORETASK_HOME=home), kind() as desktop:
        yield desktop


def helper_cost(kind, rate=RATE):
    """The compositor's processor time for the same moves with and without a recording, by turns; the median gap."""
    with _fresh(kind) as desktop:
        desktop.start_mousepad()
        gaps = []
        for _ in range(ROUNDS):
            idle = _cost_of_moving(desktop, rate)
            listening = Listening(desktop, "Mousepad")
            desktop.wait_until(desktop.is_helper_watching)
            time.sleep(1)
            gaps.append(_cost_of_moving(desktop, rate) - idle)
            listening.capture.stop()
            desktop.wait_until(lambda: not desktop.is_helper_watching())
        return statistics.median(gaps) / SECONDS


def _cost_of_moving(desktop, rate):
    def used():
        """By the main thread, where the helper runs."""
        return int(Path(f"/proc/{desktop.compositor.pid}/schedstat").read_text().split()[0]) / 1e9

    before = used()
    desktop.glide([(400 + step % 100, 400) for step in range(rate * SECONDS)], 1 / rate)
    return used() - before
