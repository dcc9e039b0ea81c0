"""Foretask on GNOME and KDE as a person uses it, and one task for each toolkit to teach it there."""

import sys
import time
from collections.abc import Callable
from pathlib import Path
from typing import NamedTuple

from tests.desktop.foretask import APP, Foretask

TYPED = "quince"
_PAGE = """<!doctype html><title>Orders</title><style>button, input { margin: 8px; padding: 8px }</style>
<button onclick="order.showModal()">New order</button>
<dialog id=order aria-label="Order"><p><label>Fruit <input id=fruit></label></p>
<label><input type=checkbox id=gift> Gift</label>
<button onclick="document.title = `Ordered ${fruit.value} ${gift.checked}`; order.close()">Place order</button>
</dialog>"""


class TraylessForetask(Foretask):
    """Its windows are XWayland's, and a small bar stands in for the tray's icon."""

    def __init__(self, desktop, *arguments, **settings):
        self._log = desktop.watch_windows()
        super().__init__(desktop, *arguments, **settings)

    def start_teaching(self, name):
        self.click("Open Foretask")
        self.desktop.activate("^Foretask$")
        self.click("Teach a task")
        self.desktop.activate("^Teach a task")
        self.desktop.type(name)
        self.desktop.key("Return")
        self.wait_for("Do the task now")
        self.close_window()

    def wait_until_recording(self):
        self.desktop.find(APP, "Pause", "button")

    def close_window(self):
        self.desktop.activate("^Foretask$")
        self.desktop.key("ctrl+w")
        self.desktop.wait_until(lambda: self.desktop.active_title() != APP, "the window to close")

    @property
    def ring(self):
        return self._log.latest("Foretask ring").place


class Task(NamedTuple):
    app: str
    """As it is chosen in Foretask."""
    bus_name: str
    start: Callable
    """Starts the application afresh; returns its process and a function that tells whether the task is done."""
    steps: list
    """A control's name and role, with the text to type there if there is any; or a shortcut."""
    sites: tuple = ()


def _start_mousepad(desktop):
    document = desktop.home / "fruit.txt"
    document.write_text("plum\n")
    settings = desktop.home / "mousepad" / "glib-2.0/settings/keyfile"
    settings.parent.mkdir(parents=True, exist_ok=True)
    settings.write_text("[org/xfce/mousepad/preferences/window]\ntoolbar-visible=true\n")
    own = {"GSETTINGS_BACKEND": "keyfile", "XDG_CONFIG_HOME": str(desktop.home / "mousepad")}
    process = desktop.launch("mousepad", "--disable-server", document, env=own)
    desktop.find("mousepad", "File", "menu")
    return process, lambda: (desktop.home / f"{TYPED}.txt").exists()


def _start_qt(desktop):
    process = desktop.launch(
        sys.executable, Path(__file__).with_name("wayland_sample.py"), env={"QT_QPA_PLATFORM": "wayland"}
    )
    desktop.find("Orders", "Order", "menu")
    return process, lambda: f"Ordered {TYPED}" in process.log()


def _start_writer(desktop):
    process = desktop.start_writer()
    return process, lambda: desktop.shows("Writer", f"{TYPED}-1", "table")


def _start_chromium(desktop):
    site = desktop.serve({"index.html": _PAGE}, host="orders.test")
    process = desktop.start_chromium(site, "--ozone-platform=wayland", "--hide-crash-restore-bubble")
    desktop.find("chromium", "New order")
    return process, lambda: desktop.active_title().startswith(f"Ordered {TYPED} true")


TASKS = {
    "GTK 3": Task(
        "Mousepad",
        "mousepad",
        _start_mousepad,
        [
            ("Document", "menu"),
            ("Line Ending", "menu"),
            ("Mac (CR)", "menu item"),
            "ctrl+a",
            ("Copy", "button"),
            ("Save As", "button"),
            ("", "text", f"{TYPED}.txt"),
            ("Save", "button"),
        ],
    ),
    "Qt": Task(
        "Orders",
        "Orders",
        _start_qt,
        [
            ("Clear basket", "button"),
            ("Order", "menu"),
            ("Fruit", "menu item"),
            ("Name", "text", TYPED),
            ("Gift", "check box"),
            ("OK", "button"),
            "ctrl+k",
            ("Send order", "button"),
        ],
    ),
    "LibreOffice": Task(
        "Writer",
        "Writer",
        _start_writer,
        [
            ("Italic", "button"),
            ("Bold", "button"),
            "ctrl+e",
            ("Table", "menu"),
            ("Insert Table", "menu item"),
            ("", "text", TYPED),
            ("Heading", "check box"),
            ("Insert", "button"),
        ],
    ),
    "Chromium": Task(
        "Chromium",
        "chromium",
        _start_chromium,
        [
            ("Reload", "button"),
            ("Chromium", "button"),
            ("Find and edit", "menu item"),
            ("Find… Ctrl+F", "menu item"),
            ("Close find bar", "button"),
            "ctrl+0",
            ("New order", "button"),
            ("Fruit", "entry", TYPED),
            ("Gift", "check box"),
            ("Place order", "button"),
        ],
        ("orders.test",),
    ),
}


def teach_and_follow(desktop, task, note=lambda *_: None):
    """Teach the task once and begin it again; from the first hint on, click only in the ring.

    Returns Foretask, and the number of steps that were done by the hints.
    """
    steps = [step for step in task.steps if desktop.hears_keys or not isinstance(step, str)]
    # A low threshold, since this is about capture and the overlay and not about the model.
    foretask = TraylessForetask(desktop, apps=(task.app,), sites=task.sites, threshold=0.3)
    foretask.start_teaching("Order fruit")
    process, is_done = task.start(desktop)
    for step in steps:
        _do(desktop, task, step)
        note(step)
    desktop.wait_until(is_done, "the example's result")
    foretask.click("Finish", "button")
    foretask.approve()
    foretask.wait_until_trained()

    desktop.end(process)
    (desktop.home / f"{TYPED}.txt").unlink(missing_ok=True)
    process, is_done = task.start(desktop)
    assert not is_done()
    unaided = 3
    for step in steps[:unaided]:
        _do(desktop, task, step)
    for step in steps[unaided:]:
        if isinstance(step, str):
            foretask.wait_for(f"Press {step.title()}")
            desktop.key(step)
            continue
        foretask.wait_for_ring(task.bus_name, *step[:2])
        note(step)
        foretask.click_in_ring()
        _type(desktop, step)
    desktop.wait_until(is_done, "the task's result")
    foretask.wait_until_quiet()
    return foretask, len(steps) - unaided


def follow_demo(desktop):
    """File an invoice by the ring. Returns the number of rings."""
    foretask, mail = TraylessForetask(desktop, "demo"), "Practice Mail"
    foretask.wait_for("Ready. Foretask is watching.")
    desktop.activate(f"^{mail}")
    desktop.click(mail, "Invoice 1043")
    desktop.click(mail, "Mark as paid")
    steps = [("Message", "menu"), ("Move to Invoices",)]
    for step in steps:
        foretask.wait_for_ring(mail, *step)
        foretask.click_in_ring()
    desktop.wait_until(lambda: not desktop.shows(mail, "Invoice 1043"), "the invoice to be filed")
    return len(steps)


def _do(desktop, task, step):
    if isinstance(step, str):
        time.sleep(0.25)  # As a hand does.
        desktop.key(step)
    else:
        desktop.click(task.bus_name, *step[:2], hold=0.15)
        _type(desktop, step)


def _type(desktop, step):
    for text in step[2:]:
        desktop.key("End", *["BackSpace"] * 10)
        desktop.type(text)
