"""Thunar, Xfce's file manager (GTK 3), in its icon view."""

from assistant.capture.events import Rect
from tests.desktop.suite.application import Application
from tests.desktop.suite.sight import Control, record
from tests.desktop.suite.steps import CLOSE, choose, click, double_click, fill, glance, menu, press, right_click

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
        # The icons' places depend on the font, which GTK takes from here under Wayland.
        self.save(".config/glib-2.0/settings/keyfile", "[org/gnome/desktop/interface]\nfont-name='Sans 10'\n")
        return self.desktop.launch("thunar", self.files, env={"GSETTINGS_BACKEND": "keyfile"})

    def other_work(self):
        return [
            *map(glance, ("File", "Edit", "View", "Go", "Bookmarks")),
            *([click(self.icon(name)), press("ctrl+c")] for name in FILES),
            [right_click(self.icon("rota.txt")), click("Copy")],
            [right_click(BLANK), press("Escape")],
            [double_click(self.icon("Sent")), click("Back")],
            [click("Home"), click("Back")],
            menu("View", "Reload"),
            [*menu("Edit", "Select all Files"), click(BLANK)],
            [*menu("Edit", "Preferences"), click("Side Pane"), click("Close")],
        ]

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


@Thunar.task("Keep other people from reading a file", *FILES)
def make_private(app, name):
    steps = [
        click(app.icon(name)),
        *menu("File", "Properties"),
        click("Permissions"),
        choose(Control(role="combo box", beside=Control("Access", "label", nth=1)), Control("None", "menu item")),
        choose(Control(role="combo box", beside=Control("Access", "label", nth=2)), Control("None", "menu item")),
        click(CLOSE),
    ]
    return steps, lambda: (app.files / name).stat().st_mode & 0o777 == 0o600


@Thunar.task("Put the year before the names of two files", *zip(FILES, (*FILES[1:], FILES[0]), strict=True))
def rename_files(app, names):
    steps = [
        click(app.icon(names[0])),
        click(app.icon(names[1]), holding="ctrl"),
        *menu("Edit", "Rename"),
        choose(Control(role="combo box"), "Insert / Overwrite"),
        fill(Control(role="text", inside=Control(role="dialog")), "2027-"),
        click("Done"),
    ]
    return steps, lambda: {path.name[5:] for path in app.files.glob("2027-*")} == set(names)
