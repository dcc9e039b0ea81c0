"""The checks of smoke.py that need a desktop."""

import configparser
import shlex
from contextlib import contextmanager
from functools import partial
from pathlib import Path

from tests.desktop.foretask import APP, Foretask
from tests.desktop.wayland import WaylandDesktop
from tests.desktop.wayland_compositors import GnomeDesktop, KwinDesktop
from tests.desktop.x11 import Desktop

MAIL = "Practice Mail"


@contextmanager
def using(installed, kind=Desktop):
    with kind() as desktop:
        desktop.foretask = partial(desktop.launch, str(installed.command))
        yield desktop


def check_demo(installed):
    """Needs every process: the tray, the demo, the practice application, capture and training."""
    with using(installed) as desktop:
        foretask = Foretask(desktop)
        foretask.click("Try the demo")
        foretask.wait_for("Ready. Foretask is watching.")
        desktop.click(MAIL, "Invoice 1043")
        desktop.click(MAIL, "Mark as paid")
        foretask.wait_for_ring(MAIL, "Message", "menu")
        assert foretask.says("Open the “Message” menu")
        assert "Traceback" not in foretask.process.log()


def check_start_at_login(installed):
    with using(installed) as desktop:
        foretask = Foretask(desktop, apps=(MAIL,))
        foretask.choose("s")
        desktop.activate("^Foretask$")
        foretask.click("General", "page tab")
        foretask.click("Start Foretask when I log in", "check box")
        entry = configparser.ConfigParser(interpolation=None)
        desktop.wait_until(lambda: entry.read(desktop.home / ".config/autostart/foretask.desktop"), "the login entry")
        desktop.end(foretask.process)

        foretask.process = desktop.launch(*shlex.split(entry["Desktop Entry"]["Exec"]))
        foretask.choose("s")
        desktop.window("^Foretask$")


def check_other_programs(installed):
    """A program that Foretask starts gets the person's own search path, and nothing that points into Foretask."""
    installed("study new .")
    protocol, seen = Path("protocol.toml").absolute(), Path("seen").absolute()
    start = f'start = ["sh", "-c", "env > part && mv part {seen}"]'
    protocol.write_text(protocol.read_text().replace(f'start = "{MAIL}"', start))
    with using(installed) as desktop:
        desktop.foretask("study", "run", protocol, "--pilot", env={"LD_LIBRARY_PATH": "/opt/own"})
        desktop.click(APP, "Run the first now")
        desktop.wait_until(seen.exists, "the start command")
    variables = seen.read_text().splitlines()
    assert "LD_LIBRARY_PATH=/opt/own" in variables
    assert not [each for each in variables if "/_internal" in each or each.startswith("_PYI_")]


def check_wayland(installed):
    with using(installed, WaylandDesktop) as desktop:
        desktop.foretask()
        desktop.find(APP, "Try the demo")


def check_helpers(installed):
    """The package carries both desktops' helpers, and each runs."""
    for kind in (GnomeDesktop, KwinDesktop):
        with kind(helper=False, command=[installed.command]) as desktop:
            desktop.install_helper()
            desktop.start_helper()
            recording = desktop.foretask("record", "--app", "Mousepad")
            desktop.wait_until(lambda recording=recording: "Recording" in recording.log(), "the recording")
            desktop.wait_until(desktop.is_helper_watching, "the helper")


CHECKS = [check_demo, check_start_at_login, check_other_programs, check_wayland, check_helpers]
