"""Thunar, Xfce's file manager (GTK 3), in its icon view."""

from assistant.capture.events import Rect
from tests.desktop.suite.application import Application
from tests.desktop.suite.sight import Control, record
from tests.desktop.suite.steps import (
    click,
    double_click,
    right_click,
)

FILES = ("budget.txt", "minutes.txt", "rota.txt", "tender.txt")
FOLDERS = ("Archive", "Drafts", "Sent", "Drafts")
VIEW = Control("Icon view")
BLANK = Control("Icon view", spot=(0.5, 0.7))
_ICON_PITCH = 91


class Thunar(Application):
    name = bus_name = "Thunar"
    landmark = VIEW

    def launch(self):
        for name in (*FILES, *(f"{folder}/old.txt" for folder in FOLDERS), *["Admin/keys.txt"] * self.is_colleague):
            self.save(f"Work/{name}", name)
        return self.desktop.launch("thunar", self.files)

    def icon(self, name):
        """The icon view exposes no icons, so their places come from its layout: one row, folders first, by name."""
        names = [path.name for path in sorted(self.files.iterdir(), key=lambda path: (path.is_file(), path.name))]
        left = 8 + _ICON_PITCH * names.index(name)
        return record("Icon view", part=lambda view: Rect(view.x + left, view.y + 12, 80, 60))


@Thunar.task("Move a file into a folder", *zip(FILES, FOLDERS, strict=True))
def move_file(app, wanted):
    name, folder = wanted
    steps = [
        right_click(app.icon(name)),
        click("Cut"),
        double_click(app.icon(folder)),
        right_click(BLANK),
        click("Paste"),
        click("Open Parent"),
    ]
    return steps, lambda: (app.files / folder / name).exists() and not (app.files / name).exists()
