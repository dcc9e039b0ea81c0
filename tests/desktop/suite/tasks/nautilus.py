"""Files, GNOME's file manager, which uses GTK 4."""

import re
import tarfile

from tests.desktop.suite.application import Application
from tests.desktop.suite.sight import Control, record
from tests.desktop.suite.steps import choose, click, double_click, drag, fill, press, right_click, tick

CLIENTS = ("Acme", "Birch", "Cobalt", "Delta")


class Nautilus(Application):
    name, bus_name, landmark = "Nautilus", "org.gnome.Nautilus", "Outbox"

    def launch(self):
        for client in ("Abbey",) * self.is_colleague + CLIENTS:
            for paper in ("offer", "contract", "invoice"):
                self.save(f"Work/{client}/{paper}-draft.txt", f"{paper} for {client}\n")
        (self.files / "Outbox").mkdir()
        return self.desktop.launch("nautilus", self.files, env={"GSETTINGS_BACKEND": "memory", "GIO_USE_VFS": "local"})

    def other_work(self):
        return [
            [double_click("Outbox"), press("alt+Left")],
            [right_click("Outbox"), press("Escape")],
            [press("ctrl+t"), press("ctrl+w")],
            [press("ctrl+l"), press("Escape")],
            [click("Outbox")],
            [press("F5")],
        ]


@Nautilus.task("Pack a client's folder as tar.xz, and put it in the outbox", *CLIENTS)
def pack_folder(app, client):
    archive = app.files / "Outbox" / f"{client}-papers.tar.xz"
    steps = [
        right_click(record(client)),
        click("Compress"),
        fill(Control(role="text", inside=Control(role="dialog")), f"{client}-papers"),
        choose(Control(role="combo box"), ".tar.xz"),
        click("Create"),
        drag(record(archive.name), "Outbox"),
    ]

    def is_packed():
        if not archive.exists():
            return False
        with tarfile.open(archive, "r:xz") as packed:
            return f"{client}/offer-draft.txt" in packed.getnames()

    return steps, is_packed


@Nautilus.task("Rename all of a client's drafts to final", *CLIENTS)
def rename_drafts(app, client):
    steps = [
        double_click(record(client)),
        press("ctrl+a"),
        right_click("offer-draft.txt"),
        click("Rename"),
        tick(Control(re.compile("^Find and replace"), "checkbox")),
        fill(Control(role="text", beside="Existing Text"), "draft"),
        fill(Control(role="text", beside="Replace With"), "final"),
        click(Control(re.compile("Rename$"), "button")),
    ]
    return steps, lambda: len(list((app.files / client).glob("*-final.txt"))) == 3
